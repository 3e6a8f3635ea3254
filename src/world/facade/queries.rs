//! Rays, casts, overlap tests and sensors.

use crate::{
    Event, EventKind, Hits, Query, Result, Scenery, Ticket, World, ZoneId,
    blocking::block_on,
    layout::{COUNTS_PARTICLES, COUNTS_PEOPLE, Probe},
    world::queries::{self, Asked},
};

impl World {
    /// Answers a batch of queries against all bodies, and waits for the GPU to do so.
    /// [`scenery`](Self::scenery) answers at once, and leaves out dynamic bodies.
    ///
    /// ```
    /// use rockfall::{Backend, Body, Query, Scene, Shape, World};
    ///
    /// let mut world = World::new(&Scene::new().body(Body::dynamic(Shape::sphere(1.0))), Backend::Cpu)?;
    /// let hits = world.query(&[Query::ray([0.0, 5.0, 0.0], [0.0, -1.0, 0.0])])?;
    /// assert_eq!(hits.first(0).map(|hit| hit.distance), Some(4.0));
    /// # Ok::<(), rockfall::Error>(())
    /// ```
    pub fn query(&mut self, queries: &[Query]) -> Result<Hits> {
        block_on(self.query_async(queries))
    }

    /// The [twin](crate#in-a-browser) of [`query`](Self::query).
    pub async fn query_async(&mut self, queries: &[Query]) -> Result<Hits> {
        let ticket = self.begin_query(queries)?;
        self.wait_async().await?;
        Ok(ticket.hits().unwrap_or_default())
    }

    /// As [`query`](Self::query), without waiting.
    pub fn begin_query(&mut self, queries: &[Query]) -> Result<Ticket> {
        let ticket = Ticket::new(queries);
        self.ask(queries::probes(queries, &self.bodies.registry, self.context.origin)?, Some(&ticket))?;
        self.engine.dispatch().map(|()| ticket)
    }

    /// Adds an event for each of the scene's [sensors](crate::Scene::ray), with what it sees now; and once a step has been
    /// taken, for each [gauge](crate::Gauge) and each zone that [counts particles](crate::Zone::count_particles). If there
    /// are any, it waits for the GPU.
    pub fn sense(&mut self) -> Result<()> {
        block_on(self.sense_async())
    }

    /// The [twin](crate#in-a-browser) of [`sense`](Self::sense).
    pub async fn sense_async(&mut self) -> Result<()> {
        let step = self.context.steps;
        if !self.queries.sensors.is_empty() {
            let hits = self.query_async(&self.queries.sensor_queries()).await?;
            self.events.unread.extend(self.queries.sensor_events(&hits, step));
        }
        if self.gauges.all.is_empty() && !self.events.members.in_use || step == 0 {
            return Ok(());
        }
        self.wait_async().await?;
        self.events.unread.extend(self.gauges.read(step, self.context.settings.rate));
        let registry = &self.bodies.registry;
        for (&slot, _) in registry.scenery.iter().filter(|(_, (record, _))| record.is(COUNTS_PARTICLES | COUNTS_PEOPLE))
        {
            let (zone, name) = (ZoneId(registry.id(slot)), registry.occupant(slot).name().clone());
            let [particles, people] = self.events.members.count(zone);
            let kind = EventKind::ZoneCount { zone, name, particles, people };
            self.events.unread.push(Event { step, kind });
        }
        Ok(())
    }

    /// The fixed and kinematic bodies, characters included, for queries that are answered at once.
    pub fn scenery(&mut self) -> Result<Scenery<'_>> {
        self.send_geometry()?;
        self.bodies.kinematics.refresh(self.context.steps, &self.context.settings, &self.baker.geometry);
        Ok(Scenery { context: &self.context, bodies: &self.bodies, geometry: &self.baker.geometry })
    }

    /// Queues probes, to go with the next step or wait.
    pub(super) fn query_batch(&mut self, probes: Vec<Probe>) -> Result<Asked> {
        self.ask(probes, None)
    }

    fn ask(&mut self, probes: Vec<Probe>, ticket: Option<&Ticket>) -> Result<Asked> {
        if probes.is_empty() {
            return Ok(Asked::nothing());
        }
        self.pooled(|world| {
            world.send_all()?;
            let when = (world.step_params(), world.context.steps);
            let asked = world.queries.ask((probes, ticket), when, &mut world.engine)?;
            world.take_replies();
            Ok(asked)
        })
    }
}
