//! Reading every state back without waiting, so that the next steps overlap it.

use std::sync::Arc;

use glam::DVec3;

use super::{
    BodyState, Occupant,
    bodies::registry::Registry,
    context::Context,
    particles::{self, families::Families},
};
use crate::{
    BodyId,
    backend::{Engine, FetchedParticles},
    layout::*,
};

/// A state, its definition, the factor that the definition's shape is scaled by, and for a particle its contacts and
/// pressure, if they were asked for.
pub type Entry<'a> = (BodyState, &'a Arc<crate::Body>, f32, (u32, f32));

/// All that is in a world at one step. The world takes in what arrives whenever it steps or waits.
pub struct Readout {
    origin: DVec3,
    /// For each slot: its id, and its index in `definitions`.
    slots: Vec<(BodyId, u32)>,
    definitions: Vec<Arc<crate::Body>>,
    statics: Vec<(u32, Body)>,
    families: Families,
    bodies: Fetched<Body>,
    motions: Fetched<BodyMotion>,
    particles: FetchedParticles,
    /// In seconds.
    substep: f32,
}

impl Readout {
    /// Asks for the lists of a backend that has been sent all new bodies and edits.
    pub fn begin(
        registry: &Registry,
        families: &Families,
        context: &Context,
        engine: &mut Engine,
        with_stresses: bool,
    ) -> Self {
        let mut definitions = Vec::<Arc<_>>::new();
        let slots = registry.slots.iter().map(|slot| {
            if let Occupant::Body(body) = &slot.occupant
                && !definitions.last().is_some_and(|last| Arc::ptr_eq(last, body))
            {
                definitions.push(body.clone());
            }
            (BodyId(slot.id), definitions.len().saturating_sub(1) as u32)
        });
        let slots: Vec<_> = slots.collect();
        let statics = registry.records().filter(|(_, body)| body.is(FIXED)).map(|(slot, body)| (slot, *body)).collect();
        let (count, origin, substep) = (registry.slot_count(), context.origin, context.scale.substep);
        let (bodies, motions, particles) =
            (engine.fetch(count), engine.fetch(count), engine.fetch_particles(with_stresses));
        Self { origin, slots, definitions, statics, families: families.clone(), bodies, motions, particles, substep }
    }

    /// Lists arrive in the order that they were asked for.
    pub fn has_arrived(&self) -> bool {
        self.particles.has_arrived()
    }

    fn entry(&self, slot: u32, body: &Body, motion: &BodyMotion) -> Entry<'_> {
        let (id, definition) = self.slots[slot as usize];
        (BodyState::new(id, self.origin, body, motion), &self.definitions[definition as usize], 1.0, (0, 0.0))
    }

    pub fn statics(&self) -> Vec<Entry<'_>> {
        in_id_order(self.statics.iter().map(|(slot, body)| self.entry(*slot, body, &BodyMotion::default())))
    }

    /// All but the statics and zones.
    pub fn moving(&self) -> Vec<Entry<'_>> {
        let slots = (0..).zip(self.bodies.records().zip(self.motions.records()));
        let moving = slots.filter(|(_, (body, _))| body.is(MOVING));
        let (table, all) = (self.families.table(), self.particles.buffers());
        let stresses = particles::stresses(&all, &table, self.substep);
        let particles =
            all.old_particles.iter().zip(&all.old_tags).zip(stresses).filter_map(|((particle, tag), stress)| {
                let state = particles::describe(particle, tag, &self.families, &table, self.origin)?;
                let lineage = self.families.get(particle.family)?;
                let state = if table[particle.family as usize].walks() {
                    particles::agent_as_body(state)
                } else {
                    state.into()
                };
                Some((state, &lineage.body, particle.radius / lineage.definition.radii.range().1, stress))
            });
        in_id_order(moving.map(|(slot, (body, motion))| self.entry(slot, &body, &motion)).chain(particles))
    }
}

fn in_id_order<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Vec<Entry<'a>> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_unstable_by_key(|(state, ..)| state.id);
    entries
}
