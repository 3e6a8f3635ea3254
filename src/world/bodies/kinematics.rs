//! Where the kinematic bodies are, worked out on the host from their edits so that queries need not wait.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::{
    Settings, bake,
    dynamics::{edits, motion},
    geometry::{aabbs, tree},
    layout::*,
    portable::{Unit, precise_rotation_by},
    world::scenery::solid::Solid,
};

#[derive(Clone, Default)]
pub struct Kinematics {
    pub tracks: BTreeMap<u32, Track>,
    /// Of all the tracks, with the step count that it holds for.
    pub tree: Vec<Node>,
    pub planted: Option<u64>,
    /// No point of any of them moves faster, in m/s.
    pub fastest: f32,
}

/// Each pose is found from the last edit in one go, so that it does not depend on how often it is asked for.
#[derive(Clone)]
pub struct Track {
    pub edited: (Body, BodyMotion),
    pub edited_at: u64,
    /// As of the last `refresh`.
    pub now: (Body, BodyMotion),
}

impl Track {
    /// Its velocity and spin from the next step on.
    fn motion(&self, settings: &Settings) -> (Vec3, Vec3) {
        let (body, motion) = &self.edited;
        let params = Params { up: -settings.gravity.normalize_or_zero(), ..Params::default() };
        (motion::start_velocity(body, motion, &params), motion::start_spin(body, motion))
    }

    fn at(&self, steps: u64, settings: &Settings) -> (Body, BodyMotion) {
        let ((body, motion), (linear, angular)) = (&self.edited, self.motion(settings));
        if steps == self.edited_at {
            return self.edited;
        }
        let time = (steps - self.edited_at) as f64 / settings.rate;
        let place = body.tile.as_dvec3() + body.offset.as_dvec3() + linear.as_dvec3() * time;
        let (tile, offset) =
            bake::split(place.map(|along| along.clamp(-f64::from(FARTHEST_TILE), FARTHEST_TILE.into())));
        let rotation = (precise_rotation_by(angular.as_dvec3() * time).as_quat() * body.rotation).unit();
        (Body { tile, offset, rotation, ..*body }, BodyMotion { linear, angular, ..*motion })
    }
}

impl Kinematics {
    pub fn insert(&mut self, slot: u32, records: (Body, BodyMotion), steps: u64) {
        self.tracks.insert(slot, Track { edited: records, edited_at: steps, now: records });
        self.planted = None;
    }

    /// Follows an edit of any slot.
    pub fn edit(&mut self, edit: &Edit, templates: &[Body], steps: u64, settings: &Settings) {
        let Some(track) = self.tracks.get_mut(&edit.slot) else { return };
        let (mut body, mut motion) = track.at(steps, settings);
        edits::apply(edit, templates, &mut body, &mut motion, &mut RenderPose::default());
        self.insert(edit.slot, (body, motion), steps);
        if !body.is(KINEMATIC) {
            self.tracks.remove(&edit.slot);
        }
    }

    /// Starts the driven tracks afresh from where they are, before the gravity that they are driven across changes.
    pub fn restart(&mut self, steps: u64, settings: &Settings) {
        for track in self.tracks.values_mut().filter(|track| track.edited.0.is(DRIVEN)) {
            (track.edited, track.edited_at) = (track.at(steps, settings), steps);
        }
    }

    pub fn refresh(&mut self, steps: u64, settings: &Settings, geometry: &Geometry) {
        if self.planted.replace(steps) != Some(steps) {
            self.tracks.values_mut().for_each(|track| track.now = track.at(steps, settings));
            self.tree = tree::build(
                self.tracks.iter().map(|(&slot, track)| aabbs::leaf(slot, &track.now.0, geometry)).collect(),
            );
            let speed = |track: &Track| {
                let (linear, angular) = track.motion(settings);
                motion::surface_speed(&track.now.0, linear, angular)
            };
            self.fastest = self.tracks.values().map(speed).fold(0.0, f32::max);
        }
    }

    pub fn fastest(&self) -> f32 {
        self.fastest
    }

    pub fn count(&self) -> usize {
        self.tracks.len()
    }

    /// As `get`, with no need of a `refresh`.
    pub fn at(&self, slot: u32, steps: u64, settings: &Settings) -> (Body, BodyMotion) {
        self.tracks[&slot].at(steps, settings)
    }

    pub fn solid(&self, slot: u32, settings: &Settings) -> Option<Solid> {
        let track = self.tracks.get(&slot)?;
        let (velocity, spin) = track.motion(settings);
        Some(Solid { velocity, spin, ..Solid::still(slot, &track.now.0) })
    }

    pub fn tree(&self) -> &[Node] {
        &self.tree
    }

    pub fn get(&self, slot: u32) -> Option<&(Body, BodyMotion)> {
        self.tracks.get(&slot).map(|track| &track.now)
    }
}
