//! Adding, changing and asking about zones.

use glam::DVec3;

use crate::{
    BodyId, Result, World, Zone, ZoneId,
    blocking::block_on,
    layout::{EDIT_WAKE, Edit},
    scene::check::Check,
};

impl World {
    /// Adds a zone. Bodies that it acts on wake.
    pub fn add_zone(&mut self, zone: Zone) -> Result<ZoneId> {
        self.spawner().add_zone(zone)
    }

    /// Gives a zone a new definition. A body that is inside both before and after gets no event.
    pub fn replace_zone(&mut self, id: ZoneId, zone: Zone) -> Result<()> {
        let (slot, old) = self.bodies.registry.zone(id)?;
        zone.validate()?;
        if zone.is_trigger() && !old.is_trigger() {
            self.broadcast(Edit { kind: EDIT_WAKE, ..Edit::default() })?;
        }
        // Its old record may still be on its way, or have edits to come.
        self.send()?;
        self.spawner().replace_zone(slot, zone)
    }

    /// Moves a zone's centre, with its fields, gusts and waves. Its `attract` point stays where it is.
    pub fn move_zone(&mut self, id: ZoneId, position: impl Into<DVec3>) -> Result<()> {
        let edit = self.bodies.zone_position_edit(id, position.into(), self.context.origin)?;
        self.characters.displaced(&edit);
        self.bodies.displace(edit, &self.context, &mut self.baker);
        Ok(())
    }

    /// Removes a zone. The bodies inside get their exit events.
    pub fn remove_zone(&mut self, id: ZoneId) -> Result<()> {
        self.vacate(self.bodies.registry.zone(id)?.0);
        Ok(())
    }

    /// The zones of this name, oldest first.
    pub fn zones_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = ZoneId> + 'a {
        self.bodies.registry.zones_named(name)
    }

    /// The moving bodies whose shapes overlap a zone now, in id order. This reads every body back;
    /// [`bodies_reported_in`](Self::bodies_reported_in) does not wait.
    pub fn bodies_in(&mut self, id: ZoneId) -> Result<Vec<BodyId>> {
        block_on(self.bodies_in_async(id))
    }

    /// The [twin](crate#in-a-browser) of [`bodies_in`](Self::bodies_in).
    pub async fn bodies_in_async(&mut self, id: ZoneId) -> Result<Vec<BodyId>> {
        let (slot, _) = self.bodies.registry.zone(id)?;
        self.wait_async().await?;
        self.bodies.in_zone(slot, &self.engine, &self.baker.geometry).await
    }

    /// How many particles had their centres in a zone that [counts them](Zone::count_particles), at the end of the last
    /// step. On the GPU, this waits for the steps so far.
    pub fn particles_in(&mut self, id: ZoneId) -> Result<u64> {
        block_on(self.particles_in_async(id))
    }

    /// The [twin](crate#in-a-browser) of [`particles_in`](Self::particles_in).
    pub async fn particles_in_async(&mut self, id: ZoneId) -> Result<u64> {
        let (_, zone) = self.bodies.registry.zone(id)?;
        Check::new("zone", &zone.name).that(
            zone.notices_particles(),
            "count_particles",
            "must be on, to count them",
        )?;
        self.wait_async().await?;
        Ok(self.events.members.count(id)[0])
    }

    /// The same for the people in a zone that [counts them](Zone::count_people).
    pub fn people_in(&mut self, id: ZoneId) -> Result<u64> {
        block_on(self.people_in_async(id))
    }

    /// The [twin](crate#in-a-browser) of [`people_in`](Self::people_in).
    pub async fn people_in_async(&mut self, id: ZoneId) -> Result<u64> {
        let (_, zone) = self.bodies.registry.zone(id)?;
        Check::new("zone", &zone.name).that(zone.notices_people(), "count_people", "must be on, to count them")?;
        self.wait_async().await?;
        Ok(self.events.members.count(id)[1])
    }

    /// The bodies that the events so far have in a zone: entered, and not yet left. It needs
    /// [`listen`](Self::listen), and never waits for the GPU.
    pub fn bodies_reported_in(&self, id: ZoneId) -> Result<impl Iterator<Item = BodyId>> {
        let (_, zone) = self.bodies.registry.zone(id)?;
        Check::new("zone", &zone.name).that(
            self.events.filter.zones,
            "events.zones",
            "must be on, to know who is inside",
        )?;
        Ok(self.events.inside(id))
    }
}
