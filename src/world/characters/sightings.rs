//! What the characters know of dynamic bodies. It comes from query batches, a fixed number of steps late, so that
//! nothing waits for the GPU and a run repeats.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    sync::Arc,
};

use glam::{DVec3, Vec3};

use super::Characters;
use crate::{
    BodyId,
    bake::Baker,
    layout::*,
    scene::Motion,
    world::{
        bodies::Bodies,
        context::Context,
        queries::Asked,
        scenery::solid::{Solid, centre_of},
    },
};

/// Query batches on their way at once.
const OVERLAPPING: u64 = 3;

#[derive(Clone, Default)]
pub struct Sightings {
    pub coming: VecDeque<Lookout>,
    /// The latest, by each character's slot.
    pub views: BTreeMap<u32, View>,
}

#[derive(Clone)]
pub struct Lookout {
    pub step: u64,
    /// The character of each probe, and where it stood.
    pub watchers: Vec<(BodyId, DVec3)>,
    pub asked: Asked,
    /// Slots that have been teleported or turned since.
    pub void: BTreeSet<u32>,
}

/// The dynamic bodies around a character at one instant. Places are from the world's origin.
#[derive(Clone)]
pub struct View {
    pub step: u64,
    pub from: DVec3,
    pub bodies: Vec<(BodyId, Solid)>,
}

impl Sightings {
    pub fn forget(&mut self, slot: u32) {
        self.coming.iter_mut().for_each(|lookout| lookout.void.extend([slot]));
        self.views.values_mut().for_each(|view| view.bodies.retain(|(_, solid)| solid.slot != slot));
    }
}

/// Steps from one query batch to the next.
fn query_period(context: &Context) -> u64 {
    (context.settings.lag() + 1).div_ceil(OVERLAPPING)
}

impl Characters {
    /// A ball around all that a character may touch before the answer is replaced, and a little of what lies behind
    /// that.
    fn lookout_probe(&self, slot: u32, bodies: &Bodies, context: &Context) -> Probe {
        let ((body, _), state) = (bodies.kinematics.at(slot, context.steps, &context.settings), &self.states[&slot]);
        let seconds = ((context.settings.lag() + 1 + query_period(context)) as f64 / context.settings.rate) as f32;
        let speed = state.drive.length() + (state.velocity + state.carried).length();
        let travel = (speed + 0.5 * context.settings.gravity.length() * seconds) * seconds;
        let radius = 3.0 * body.outer + travel.min(20.0 * body.outer);
        let Body { tile, offset, mask, .. } = body;
        Probe {
            tile,
            offset,
            mask,
            radius,
            kind: SPHERE,
            direction: Vec3::Y,
            ignore: slot,
            mode: PROBE_EVERY,
            ..Probe::default()
        }
    }

    /// The probes of the query batch to start before the coming step, if one is due.
    pub fn lookout_probes(&self, bodies: &Bodies, context: &Context) -> Option<Vec<Probe>> {
        let any_dynamic = bodies.registry.moving > bodies.kinematics.count();
        let is_due = any_dynamic && context.steps.is_multiple_of(query_period(context));
        is_due.then(|| self.states.keys().map(|&slot| self.lookout_probe(slot, bodies, context)).collect())
    }

    /// Keeps the query batch that has just been started with those probes, until its answer is due.
    pub fn await_query_batch(&mut self, probes: &[Probe], asked: Asked, bodies: &Bodies, step: u64) {
        let watcher = |probe: &Probe| (bodies.registry.body_id(probe.ignore), centre_of(&probe.body()));
        let watchers = probes.iter().map(watcher).collect();
        self.sightings.coming.push_back(Lookout { step, watchers, asked, void: BTreeSet::new() });
    }

    /// Replaces each character's view, if the answer to a query batch is due.
    pub fn take_in_query_batch(&mut self, bodies: &Bodies, context: &Context, baker: &mut Baker) {
        let is_due = |lookout: &mut Lookout| context.steps > lookout.step + context.settings.lag();
        let Some(lookout) = self.sightings.coming.pop_front_if(is_due) else { return };
        let view = |&(_, from): &(BodyId, DVec3)| View { step: lookout.step, from, bodies: Vec::new() };
        let mut views: Vec<_> = lookout.watchers.iter().map(view).collect();
        let (mut templates, mut seen) = (HashMap::new(), BTreeSet::new());
        for &(id, hit) in lookout.asked.answer().unwrap_or_default() {
            let Ok((slot, definition)) = bodies.registry.body(id) else { continue };
            if definition.motion == Motion::Dynamic && !lookout.void.contains(&slot) && seen.insert((hit.probe, slot)) {
                let template = *templates.entry(Arc::as_ptr(definition)).or_insert_with(|| baker.template(definition));
                let (view, body) = (&mut views[hit.probe as usize], Body { rotation: hit.rotation, ..template });
                let centre = view.from + hit.position.as_dvec3();
                view.bodies.push((id, Solid { centre, velocity: hit.velocity, ..Solid::still(slot, &body) }));
            }
        }
        let slots = lookout.watchers.iter().map(|&(id, _)| bodies.registry.body(id).ok().map(|(slot, _)| slot));
        self.sightings.views = slots.zip(views).filter_map(|(slot, view)| Some((slot?, view))).collect();
    }

    /// Gives a new character a first view, of the bodies that are being added with it.
    pub(super) fn sight_newborn(&mut self, slot: u32, bodies: &Bodies, context: &Context) {
        let probe = self.lookout_probe(slot, bodies, context);
        let (own, BodySpawns { templates, spawns }) =
            (Body { layers: u32::MAX, mask: probe.mask, ..probe.body() }, &bodies.spawns);
        let edited: BTreeSet<_> = bodies.edits.iter().map(|edit| edit.slot).collect();
        let near = spawns.iter().filter(|spawn| {
            let (template, away) =
                (&templates[spawn.model as usize], (spawn.tile - own.tile).as_vec3() + spawn.offset - own.offset);
            template.is(DYNAMIC) && away.length() < own.outer + template.outer && template.may_collide(&own)
        });
        let seen = near.filter(|spawn| !edited.contains(&spawn.slot)).map(|spawn| {
            let (body, _) = spawn.records(&templates[spawn.model as usize]);
            (bodies.registry.body_id(spawn.slot), Solid { velocity: spawn.linear, ..Solid::still(spawn.slot, &body) })
        });
        let view = View { step: context.steps, from: centre_of(&own), bodies: seen.collect() };
        self.sightings.views.insert(slot, view);
    }
}
