//! Adding and removing bodies.

use std::{collections::BTreeSet, sync::Arc};

use super::{Occupant, World};
use crate::{
    Body, BodyId, Result,
    bake::{self, Section, body::Spread},
    layout::{self, Birth, EDIT_REMOVE, Edit, FIXED, KINEMATIC, WITH_EDITS},
    scene::{Motion, check::Check, fracture::Cut, random::Random},
};

/// The most bodies in one errand.
const BATCH: usize = 1 << 17;

impl World {
    /// Adds one body. For a definition with a grid or pieces, use [`spawn_all`](Self::spawn_all).
    pub fn spawn(&mut self, body: Body) -> Result<BodyId> {
        body.check().that(
            body.slots() == 1,
            "grid.count",
            "must make one body here; `spawn_all` takes grids and pieces",
        )?;
        Ok(self.spawn_all([body])?[0])
    }

    /// Adds bodies and grids of bodies, and returns their ids in order. If one is invalid, none is added.
    pub fn spawn_all(&mut self, bodies: impl IntoIterator<Item = Body>) -> Result<Vec<BodyId>> {
        let definitions: Vec<_> = bodies.into_iter().map(Arc::new).collect();
        definitions.iter().try_for_each(|definition| definition.validate())?;
        if definitions.iter().any(|definition| definition.guidance.is_some()) {
            let coming: BTreeSet<_> =
                definitions.iter().flat_map(|definition| definition.names()).map(|(name, _)| name).collect();
            definitions.iter().try_for_each(|body| self.check_targets(&body.guidance, body.check(), &coming))?;
        }
        self.add_all(&definitions)
    }

    /// Adds valid definitions. All that can fail for their own sake comes before any is added.
    pub(super) fn add_all(&mut self, definitions: &[Arc<Body>]) -> Result<Vec<BodyId>> {
        self.make_room(definitions.iter().map(|definition| definition.slots()).sum())?;
        let cuts = (0..)
            .zip(definitions)
            .map(|(index, definition)| self.cut(definition, index))
            .collect::<Result<Vec<_>>>()?;
        let bonds = |(definition, cut): (&Arc<Body>, &Option<Cut>)| {
            cut.as_ref().map(|cut| cut.faces.len() as u64 * definition.copies())
        };
        definitions
            .iter()
            .zip(&cuts)
            .filter_map(bonds)
            .reduce(u64::saturating_add)
            .map_or(Ok(()), |bonds| self.room_for_joints(bonds))?;
        let mut ids = Vec::new();
        for (definition, cut) in definitions.iter().zip(&cuts) {
            if let Some(cut) = cut {
                ids.extend(self.add_pieces(definition, cut)?);
            } else {
                let (BodyId(first), _) = self.add_at(definition, Spread::of(definition))?;
                ids.extend((first..first + definition.copies()).map(BodyId));
            }
        }
        Ok(ids)
    }

    /// Adds copies, for which there is room, and returns the first one's id and their outer radius.
    pub(super) fn add_at(&mut self, definition: &Arc<Body>, spread: Spread) -> Result<(BodyId, f32)> {
        let (first, slots) = self.registry.insert(&Occupant::Body(definition.clone()), spread.count as usize);
        let ids = (first..first + spread.count).map(BodyId);
        let (steering, flags) = self.registry.guides.assign(&slots, &definition.guidance);
        let template = self.baker.template(definition);
        let template = layout::Body { steering, flags: template.flags | flags, ..template };
        self.scale.add(&template, spread.count);
        if let Some(lifetime) = definition.lifetime {
            self.timeline.expire(self.steps + self.settings.step_at(lifetime), ids);
        }
        let births =
            bake::body::births(definition, spread, self.origin, Random::new(self.settings.seed, self.definitions));
        self.definitions += 1;
        self.place(&template, births.zip(slots).map(|(birth, slot)| Birth { slot, ..birth }))?;
        Ok((BodyId(first), template.outer))
    }

    pub(super) fn place(&mut self, template: &layout::Body, births: impl Iterator<Item = Birth>) -> Result<()> {
        let mut model = None;
        for birth in births {
            if template.is(FIXED) {
                self.registry.set_record(birth.slot, birth.records(template).0, &self.baker.geometry);
                self.baker.invalidate(Section::FixedTree);
            } else if template.is(KINEMATIC) {
                self.kinematics.insert(birth.slot, birth.records(template), self.steps);
            }
            if self.births.births.len() == BATCH {
                self.send()?;
                model = None;
            }
            let model = *model.get_or_insert_with(|| {
                self.births.templates.push(*template);
                self.births.templates.len() as u32 - 1
            });
            self.births.births.push(Birth { model, ..birth });
        }
        Ok(())
    }

    /// Readies the backend for `more` things, whose records the caller is about to write.
    pub(super) fn make_room(&mut self, more: u64) -> Result<()> {
        let slots = self.registry.slots_after(more);
        Check::new("world", "").room_for(slots)?;
        self.engine.release_geometry();
        self.params.flags |= WITH_EDITS;
        self.engine.reserve_slots(slots as u32)
    }

    /// Removes bodies. If one of the ids is stale, none is removed.
    pub fn remove_all(&mut self, ids: impl IntoIterator<Item = BodyId>) -> Result<()> {
        let ids: Vec<_> = ids.into_iter().collect();
        ids.iter().try_for_each(|&id| self.registry.body(id).map(drop))?;
        ids.into_iter().try_for_each(|id| if self.contains(id) { self.remove(id) } else { Ok(()) })
    }

    /// Removes a body. What rested on it wakes, and its contacts and its stays in zones get their end events.
    pub fn remove(&mut self, id: BodyId) -> Result<()> {
        let (slot, body) = self.registry.body(id)?;
        if body.motion == Motion::Fixed {
            self.baker.invalidate(Section::FixedTree);
        }
        self.vacate(slot);
        Ok(())
    }

    pub(super) fn vacate(&mut self, slot: u32) {
        self.registry.remove(slot, self.steps);
        self.ties.release(slot, self.steps);
        self.params.flags |= WITH_EDITS;
        self.queue(Edit { kind: EDIT_REMOVE, slot, ..Edit::default() });
    }
}
