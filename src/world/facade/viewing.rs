//! What the renderer and the viewer read of a world.

use glam::{DVec3, Quat, Vec3};

pub use crate::backend::viewing::{ContactList, List, ParticleList};
#[cfg(feature = "viewer")]
pub use crate::backend::{FetchedParticles, viewing::LatestContacts};
use crate::{
    BodyId, Query, Result, Settings, Storey, World, Zone, ZoneId,
    layout::{Aabb, HazardCell, Joint, RenderPose, ZONE},
    scene::{Motion, check::Check},
    world::{Occupant, crowd::Routes},
};

/// A joint where it is now, in the world's coordinates. Each pair of values is of `a` and of `b`.
pub struct PlacedJoint {
    pub record: Joint,
    /// The world's centre is taken to be its anchor.
    pub centres: [DVec3; 2],
    pub anchors: [DVec3; 2],
    pub axes: [Quat; 2],
}

impl World {
    /// The joints and bonds that hold. If there are any, this reads them and the poses back.
    pub(crate) async fn placed_joints(&mut self) -> Result<Vec<PlacedJoint>> {
        if self.joints.alive.is_empty() {
            return Ok(Vec::new());
        }
        let poses = self.render_poses().await?.into_owned();
        let placed = |joint: &Joint| {
            let end = |slot: u32, anchor: Vec3, frame: Quat| {
                let RenderPose { position, rotation, .. } = poses[slot as usize];
                let centre = self.context.origin + position.as_dvec3();
                (centre, centre + (rotation * anchor).as_dvec3(), rotation * frame)
            };
            let in_world = self.context.origin + joint.tile.as_dvec3() + joint.anchor_b.as_dvec3();
            let [frame_a, frame_b] = joint.frames();
            let a = end(joint.a, joint.anchor_a, frame_a);
            let b = match joint.a == joint.b {
                true => (in_world, in_world, frame_b),
                false => end(joint.b, joint.anchor_b, frame_b),
            };
            PlacedJoint { record: *joint, centres: [a.0, b.0], anchors: [a.1, b.1], axes: [a.2, b.2] }
        };
        let joints = self.engine.read::<Joint>(0, self.joints.all.len() as u32).await?;
        Ok(joints.iter().filter(|joint| joint.holds()).map(placed).collect())
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.context.settings
    }

    pub(crate) fn occupants(&self) -> impl Iterator<Item = (u32, &Occupant)> {
        self.bodies.registry.occupants()
    }

    /// `None` for an empty slot.
    pub(crate) fn occupant_at(&self, slot: u32) -> Option<&Occupant> {
        self.bodies.registry.slots.get(slot as usize).filter(|own| own.alive).map(|own| &own.occupant)
    }

    /// The slots whose occupants have changed since a mark, unless that is too long ago; and the mark of now.
    pub(crate) fn changes_since(&self, mark: Option<u64>) -> (Option<&[u32]>, u64) {
        let journal = &self.bodies.registry.journal;
        (mark.and_then(|mark| journal.since(mark)), journal.end())
    }

    pub(crate) async fn render_poses(&mut self) -> Result<std::borrow::Cow<'_, [RenderPose]>> {
        self.wait_async().await?;
        self.bodies.read(&self.engine).await
    }

    /// `None` if there are no particles.
    pub(crate) fn particle_list(&mut self) -> Result<Option<ParticleList>> {
        if self.particles.is_empty() {
            return Ok(None);
        }
        self.send_all()?;
        let params = self.step_params();
        self.engine.particle_list(params, &self.particles.table()).map(Some)
    }

    /// Each emitter's centre, from the world's origin, and the size of its box.
    pub(crate) fn emitter_boxes(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.emitters
            .sources
            .values()
            .map(|source| [(source.position - self.context.origin).as_vec3(), source.definition.size])
    }

    /// Each family's largest particle, as a body.
    pub(crate) fn particle_kinds(&self) -> impl Iterator<Item = &crate::Body> {
        self.particles.iter().map(|(_, lineage)| &*lineage.body)
    }

    /// Lets the backend's buffers catch up with the spawns and edits since the last step. It does not wait.
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.send()?;
        self.engine.dispatch()
    }

    /// The crowd's floors and flow fields.
    pub(crate) fn routes(&self) -> Option<&Routes> {
        self.crowd.as_ref().map(|crowd| &crowd.routes)
    }

    /// Each storey of the crowd, from the lowest up.
    pub(crate) fn storeys(&self) -> Vec<Storey> {
        let mut storeys: Vec<_> = self.crowd.iter().flat_map(|crowd| crowd.definition.all_storeys()).collect();
        storeys.sort_by(|a, b| a.elevation.total_cmp(&b.elevation));
        storeys
    }

    pub(crate) fn elevation_of(&self, name: &str) -> Result<f64> {
        let storeys = self.storeys();
        let found = storeys.iter().find(|storey| &*storey.name == name).map(|storey| storey.elevation);
        found.ok_or_else(|| {
            Check::new("picture", "").unknown("storey", name, storeys.iter().map(|storey| &*storey.name))
        })
    }

    /// The queries of the scene's sensors.
    pub(crate) fn sensors(&self) -> Vec<Query> {
        self.queries.sensor_queries()
    }

    /// The dynamic bodies that move faster than `speed`. This reads the poses back.
    pub(crate) async fn faster_than(&mut self, speed: f32) -> Result<Vec<BodyId>> {
        let poses = self.render_poses().await?.into_owned();
        let fast = |&(slot, occupant): &(u32, &Occupant)| {
            occupant.motion() == Motion::Dynamic && poses[slot as usize].speed > speed
        };
        Ok(self.bodies.registry.occupants().filter(fast).map(|(slot, _)| self.id_at(slot)).collect())
    }

    /// The contacts of the last step. It must have been waited for.
    pub(crate) fn contact_list(&mut self) -> ContactList<'_> {
        self.engine.contact_list()
    }

    /// What each slot could reach in the last step.
    pub(crate) fn aabb_list(&self) -> List<'_, Aabb> {
        self.engine.aabb_list()
    }

    /// Each height field's slot and definition, and its centre from the world's origin.
    pub(crate) fn terrains(&self) -> impl Iterator<Item = (u32, &crate::Body, Vec3)> {
        self.bodies.registry.terrains().map(|(slot, body)| (slot, body, self.bodies.registry.record(slot).position()))
    }

    /// The slot of the height field that hazards are mapped on, and the map's cells.
    pub(crate) fn hazard_list(&self) -> Option<(u32, List<'_, HazardCell>)> {
        self.mapped_terrain().map(|(slot, _)| (slot, self.engine.hazard_list()))
    }

    pub(crate) fn slot_count(&self) -> u32 {
        self.bodies.registry.slot_count()
    }

    /// In metres: the edge of the smallest cells of the GPU's grid.
    pub(crate) fn finest_cell(&self) -> f32 {
        self.context.scale.finest_cell()
    }

    /// Each zone's definition, placed where the zone is now.
    pub(crate) fn zones(&self) -> impl Iterator<Item = (ZoneId, Zone)> {
        self.bodies.registry.records().filter(|(_, record)| record.is(ZONE)).filter_map(|(slot, record)| {
            let Occupant::Zone(zone) = self.bodies.registry.occupant(slot) else { return None };
            let position = self.context.origin + record.tile.as_dvec3() + record.offset.as_dvec3();
            Some((ZoneId(self.bodies.registry.id(slot)), Zone { position, ..Zone::clone(zone) }))
        })
    }
}

#[cfg(feature = "viewer")]
impl World {
    /// Changes whenever the occupants do, and when a family of particles is added.
    pub(crate) fn revision(&self) -> u64 {
        self.bodies.registry.revision + self.particles.numbered
    }

    /// The contacts of the last step that has been submitted. It does not wait.
    pub(crate) fn latest_contacts(&self) -> LatestContacts<'_> {
        self.engine.latest_contacts()
    }

    /// The joints and bonds that hold a body, each with its name and the body at its other end.
    pub(crate) fn joints_on(&self, id: BodyId) -> Result<Vec<(crate::JointId, &str, Option<BodyId>)>> {
        let slot = self.slot(id)?;
        let other = |slots: [u32; 2]| slots.into_iter().find(|&end| end != slot).and_then(|end| self.body_in_slot(end));
        Ok(self.joints.holding(slot, u64::MAX).map(|joint| (joint.id, &*joint.name, other(joint.slots))).collect())
    }

    /// Bodies, statics, zones, joints, particles and people, about.
    pub(crate) fn thing_count(&self) -> u64 {
        u64::from(self.slot_count()) + self.joints.all.len() as u64 + self.particles_born()
    }

    /// Asks for a copy of the particles and people with their contacts. It does not wait.
    pub(crate) fn fetch_particles(&mut self) -> Result<FetchedParticles> {
        self.send()?;
        Ok(self.engine.fetch_particles(true))
    }

    /// The state of one of a copy that has arrived, and how many things press on it.
    pub(crate) fn find_particle(&self, fetched: &FetchedParticles, id: BodyId) -> Option<(crate::BodyState, u32)> {
        use crate::world::particles::{agent_as_body, describe, stresses};
        let (all, table) = (fetched.buffers(), self.particles.table());
        let states = all
            .old_particles
            .iter()
            .zip(&all.old_tags)
            .map(|(own, tag)| describe(own, tag, &self.particles, &table, self.context.origin));
        let (index, state) =
            states.enumerate().find_map(|(index, state)| Some((index, state.filter(|state| state.id == id)?)))?;
        let state =
            if table[all.old_particles[index].family as usize].walks() { agent_as_body(state) } else { state.into() };
        Some((state, stresses(&all, &table, self.context.scale.substep)[index].0))
    }

    /// What the backend's particles are, since it counts people among them.
    pub(crate) fn particles_noun(&self) -> &'static str {
        match [true, false].map(|agents| self.particles.has_any(agents)) {
            [true, true] => "people and particles",
            [true, false] => "people",
            _ => "particles",
        }
    }

    /// The characters, and the bodies whose definitions have a `drive`.
    pub(crate) fn drivable(&self) -> impl Iterator<Item = BodyId> {
        let drivable =
            |occupant: &Occupant| matches!(occupant, Occupant::Body(body) if body.drive.is_some() || body.is_character);
        self.bodies
            .registry
            .occupants()
            .filter(move |(_, occupant)| drivable(occupant))
            .map(|(slot, _)| self.id_at(slot))
    }

    /// A character's present drive, or the one in a body's definition.
    pub(crate) fn drive_of(&self, id: BodyId) -> Result<Option<Vec3>> {
        let (slot, body) = self.bodies.registry.body(id)?;
        Ok(self.characters.drive(slot).or(body.drive))
    }
}
