//! Queries against everything, which the backend answers.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock, OnceLock, Weak},
};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Event, EventKind, Hits, bodies::registry::Registry, particles::families::Families};
use crate::{
    BodyId, Query, Result,
    backend::Engine,
    bake,
    layout::*,
    portable::Unit,
    scene::{check::Check, limits},
};

/// Hits in their order, each with its body's id.
type Answer = OnceLock<Vec<(BodyId, RawHit)>>;

/// A query batch that has been asked for. Dropping it drops its answer.
#[derive(Clone, Debug)]
pub struct Asked(pub Arc<Answer>);

/// Nothing has been asked, so no answer comes. It is shared, since a step must not allocate.
impl Default for Asked {
    fn default() -> Self {
        static NEVER: LazyLock<Arc<Answer>> = LazyLock::new(Arc::default);
        Self(NEVER.clone())
    }
}

impl Asked {
    /// A query batch of no probes, which has its answer at once.
    pub fn nothing() -> Self {
        Self(Arc::new(Vec::new().into()))
    }

    /// Sure to be there once the world has taken more than its lag of steps since.
    pub fn answer(&self) -> Option<&[(BodyId, RawHit)]> {
        self.0.get().map(Vec::as_slice)
    }
}

/// Where each of a user's queries starts and whether it wants every hit; and their hits.
#[derive(Debug)]
struct Order(Vec<(DVec3, bool)>, OnceLock<Hits>);

/// A batch of queries that is on its way.
#[derive(Debug)]
pub struct Ticket(Arc<Order>);

impl Ticket {
    pub(super) fn new(queries: &[Query]) -> Self {
        let hits = if queries.is_empty() { Hits::default().into() } else { OnceLock::new() };
        Self(Arc::new(Order(queries.iter().map(|query| (query.origin, query.every)).collect(), hits)))
    }

    /// The hits, once they have come back. The world takes them in whenever it steps, waits or is
    /// [polled](crate::World::poll); they are of the instant at which the queries were made, however late they come. Those of
    /// a step that is [undone](crate::World::rewind) first never do.
    pub fn hits(&self) -> Option<Hits> {
        self.0.1.get().cloned()
    }
}

/// The queries that the backend has been asked.
#[derive(Clone)]
pub struct Queries {
    /// The scene's sensors, by name.
    pub sensors: Vec<(Arc<str>, Query)>,
    /// Where the answer to each ticket goes, and the step count at which it was asked.
    waiting: BTreeMap<u64, (Weak<Answer>, Weak<Order>, u64)>,
    pub issued: u64,
}

impl Queries {
    pub fn new(sensors: Vec<(Arc<str>, Query)>) -> Self {
        Self { sensors, waiting: BTreeMap::new(), issued: 0 }
    }

    /// Queues probes on a backend that has been sent all that has changed. `params` are those of the next step.
    pub fn ask(
        &mut self,
        (probes, user): (Vec<Probe>, Option<&Ticket>),
        (params, steps): (Params, u64),
        engine: &mut Engine,
    ) -> Result<Asked> {
        let (asked, ticket) = (Asked(Arc::default()), self.issued);
        self.issued += 1;
        self.waiting.insert(
            ticket,
            (Arc::downgrade(&asked.0), user.map(|own| Arc::downgrade(&own.0)).unwrap_or_default(), steps),
        );
        engine.run_command(Command::QueryBatch(QueryBatch { ticket, params: Params { dt: 0.0, ..params }, probes }))?;
        Ok(asked)
    }

    pub fn sensor_queries(&self) -> Vec<Query> {
        self.sensors.iter().map(|(_, query)| query.clone()).collect()
    }

    /// An event for each sensor, from the hits of their queries.
    pub fn sensor_events(&self, hits: &Hits, step: u64) -> impl Iterator<Item = Event> {
        let seen = self.sensors.iter().enumerate();
        seen.map(move |(index, (name, _))| Event {
            step,
            kind: EventKind::Ray { name: name.clone(), hit: hits.first(index) },
        })
    }

    pub fn answer(&mut self, ticket: u64, mut raw: Vec<RawHit>, registry: &Registry, families: &Families) {
        let Some((answer, order, steps)) = self.waiting.remove(&ticket) else { return };
        let id = |hit: &RawHit| match hit.slot {
            NONE => BodyId(u64::MAX),
            PARTICLE_HIT.. => families.id_at(steps, hit.slot - PARTICLE_HIT, hit.part),
            slot => registry.body_id(slot),
        };
        raw.par_sort_unstable_by(RawHit::order);
        raw.dedup_by_key(|hit| (hit.probe, hit.slot, hit.part));
        let hits: Vec<_> = raw.into_iter().map(|hit| (id(&hit), hit)).collect();
        let definition = |_, hit: &RawHit| match hit.slot {
            PARTICLE_HIT.. => families.lineage_at(steps, hit.slot - PARTICLE_HIT).map(|lineage| &*lineage.body),
            slot => registry.definition(slot),
        };
        order.upgrade().inspect(|order| _ = order.1.get_or_init(|| Hits::new(&hits, &order.0, definition)));
        answer.upgrade().inspect(|answer| _ = answer.set(hits));
    }
}

pub(super) fn probes(queries: &[Query], registry: &Registry, origin: DVec3) -> Result<Vec<Probe>> {
    Check::new("query", "").within("count", queries.len() as f64, 0.0..=limits::BODIES as f64)?;
    queries.iter().map(|query| probe(query, registry, origin)).collect()
}

/// Checks a query, and gives it in the backends' form.
pub(super) fn probe(query: &Query, registry: &Registry, origin: DVec3) -> Result<Probe> {
    query.validate(Check::new("query", ""))?;
    let primitive = query.shape.as_ref().and_then(|shape| shape.primitive());
    let (kind, half, radius) = primitive.map_or((SPHERE, Vec3::ZERO, 0.0), |own| (own.kind, own.half, own.radius));
    let (tile, offset) = bake::split(query.origin - origin);
    Ok(Probe {
        tile,
        offset,
        kind,
        half,
        radius,
        rotation: if kind == SPHERE { Default::default() } else { query.rotation.unit() },
        mask: query.mask,
        direction: query.unit_direction().unwrap_or_default(),
        reach: query.reach(),
        ignore: query.ignore.map_or(Ok(NONE), |id| registry.body(id).map(|(slot, _)| slot))?,
        mode: if query.every { PROBE_EVERY } else { PROBE_FIRST },
        particles: if query.particles { HITS_GRAINS } else { 0 } | if query.people { HITS_PEOPLE } else { 0 },
        ..Probe::default()
    })
}
