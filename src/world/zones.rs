//! Adding, changing and asking about zones.

use std::sync::Arc;

use glam::DVec3;

use super::{Occupant, World};
use crate::{
    BodyId, Result, Zone, ZoneId,
    bake::{self, Section},
    geometry::collide::{self, Piece, Query},
    layout::*,
    scene::{check::Check, limits},
};

impl World {
    /// Adds a zone. Bodies that it acts on wake.
    pub fn add_zone(&mut self, zone: Zone) -> Result<ZoneId> {
        zone.validate()?;
        self.make_room(1)?;
        let zone = Arc::new(zone);
        let (id, slots) = self.registry.insert(&Occupant::Zone(zone.clone()), 1);
        self.place_zone(slots[0], &zone)?;
        Ok(ZoneId(id))
    }

    /// Gives a zone a new definition. A body that is inside both before and after gets no event.
    pub fn replace_zone(&mut self, id: ZoneId, zone: Zone) -> Result<()> {
        let (slot, old) = self.registry.zone(id)?;
        zone.validate()?;
        if zone.is_trigger() && !old.is_trigger() {
            self.wake_all()?;
        }
        // Its old record may still be on its way, or have edits to come.
        self.send()?;
        self.make_room(0)?;
        let zone = Arc::new(zone);
        self.registry.clear_effects(self.registry.record(slot).effects);
        self.registry.replace_zone(slot, zone.clone());
        self.place_zone(slot, &zone)
    }

    fn place_zone(&mut self, slot: u32, zone: &Arc<Zone>) -> Result<()> {
        let record = self.baker.zone(zone, self.registry.add_effects(zone), self.origin);
        self.registry.set_record(slot, record, &self.baker.geometry);
        self.baker.invalidate(Section::Effects);
        let Body { tile, offset, rotation, .. } = record;
        self.place(&record, [Birth { slot, tile, offset, rotation, ..Birth::default() }].into_iter())
    }

    /// Moves a zone's centre, with its fields, gusts and waves. Its `attract` point stays where it is.
    pub fn move_zone(&mut self, id: ZoneId, position: impl Into<DVec3>) -> Result<()> {
        let (position, (slot, zone)) = (position.into(), self.registry.zone(id)?);
        Check::new("zone", &zone.name).vector("position", position, limits::COORDINATE)?;
        let (tile, value) = bake::split(position - self.origin);
        self.displace(Edit { kind: EDIT_POSITION, slot, tile, value, ..Edit::default() });
        Ok(())
    }

    /// Removes a zone. The bodies inside get their exit events.
    pub fn remove_zone(&mut self, id: ZoneId) -> Result<()> {
        let (slot, _) = self.registry.zone(id)?;
        self.baker.invalidate(Section::ZoneTree);
        self.vacate(slot);
        Ok(())
    }

    /// The zones of this name, oldest first.
    pub fn zones_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = ZoneId> + 'a {
        self.registry
            .named(name)
            .filter(|(_, occupant)| matches!(occupant, Occupant::Zone(_)))
            .map(|(id, _)| ZoneId(id))
    }

    /// The moving bodies whose shapes overlap a zone now, in id order. This reads every body back;
    /// [`bodies_reported_in`](Self::bodies_reported_in) does not wait.
    pub fn bodies_in(&mut self, id: ZoneId) -> Result<Vec<BodyId>> {
        let zone = *self.registry.record(self.registry.zone(id)?.0);
        self.wait()?;
        let overlaps = |body: &Body| {
            let (a, b) = Piece::both(&self.baker.geometry, body, &zone, 0);
            collide::find_gap(&a, &b, Query { limit: 0.0, slop: SLOP * body.inner, seed: 0 }).separation < 0.0
        };
        let noticed = |body: &Body| body.is(MOVING) && body.kind != MESH && body.layers & zone.mask != 0;
        let bodies = self.all::<Body>()?;
        let inside =
            (0..).zip(&*bodies).filter(|(_, body)| noticed(body) && (zone.kind == EVERYWHERE || overlaps(body)));
        let mut ids: Vec<_> = inside.map(|(slot, _)| BodyId(self.registry.id(slot))).collect();
        ids.sort();
        Ok(ids)
    }

    /// The bodies that the events so far have in a zone: entered, and not yet left. It needs
    /// [`listen`](Self::listen), and never waits for the GPU.
    pub fn bodies_reported_in(&self, id: ZoneId) -> Result<impl Iterator<Item = BodyId>> {
        let (_, zone) = self.registry.zone(id)?;
        Check::new("zone", &zone.name).that(self.filter.zones, "events.zones", "must be on, to know who is inside")?;
        Ok(self.log.inside(id))
    }
}
