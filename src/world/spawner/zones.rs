//! Adding and replacing zones.

use std::sync::Arc;

use super::Spawner;
use crate::{
    Result, Zone, ZoneId,
    bake::Section,
    layout::{Body, BodySpawn},
    world::Occupant,
};

impl Spawner<'_> {
    pub fn add_zone(&mut self, zone: Zone) -> Result<ZoneId> {
        zone.validate()?;
        self.make_room(1)?;
        let zone = Arc::new(zone);
        let (id, slots) = self.bodies.registry.insert(&Occupant::Zone(zone.clone()), 1, &mut self.context.next_id);
        self.place_zone(slots[0], &zone)?;
        Ok(ZoneId(id))
    }

    /// Gives a slot's zone a new, valid definition. All that is queued for the slot must have been sent.
    pub fn replace_zone(&mut self, slot: u32, zone: Zone) -> Result<()> {
        self.make_room(0)?;
        let (zone, registry) = (Arc::new(zone), &mut self.bodies.registry);
        registry.clear_effects(registry.record(slot).effects());
        registry.replace_zone(slot, zone.clone());
        self.place_zone(slot, &zone)
    }

    fn place_zone(&mut self, slot: u32, zone: &Arc<Zone>) -> Result<()> {
        let record = self.baker.zone(zone, self.bodies.registry.add_effects(zone), self.context.origin);
        self.bodies.registry.set_record(slot, record, &self.baker.geometry);
        self.baker.invalidate(Section::Effects);
        self.baker.invalidate(Section::ZoneTree);
        let Body { tile, offset, rotation, .. } = record;
        self.place(&record, [BodySpawn { slot, tile, offset, rotation, ..BodySpawn::default() }].into_iter())
    }
}
