//! Queries against everything, which the backend answers.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock, Weak},
};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Event, EventKind, Hits, World, registry::Registry};
use crate::{
    BodyId, Query, Result, bake,
    layout::*,
    scene::{Form, check::Check, limits},
};

/// Hits in their order, each with its body's id.
type Answer = OnceLock<Vec<(BodyId, RawHit)>>;

/// A survey that has been asked for. Dropping it drops its answer.
#[derive(Debug, Default)]
pub struct Asked(pub Arc<Answer>);

impl Asked {
    /// Sure to be there once the world has taken more than its lag of steps since.
    pub fn answer(&self) -> Option<&[(BodyId, RawHit)]> {
        self.0.get().map(Vec::as_slice)
    }
}

/// A batch of queries that is on its way.
#[derive(Debug)]
pub struct Ticket {
    asked: Asked,
    origins: Vec<DVec3>,
}

impl Ticket {
    /// The hits, once they have come back. The world takes them in whenever it steps, waits or is
    /// [polled](World::poll); they are of the instant at which the queries were made, however late they come.
    pub fn hits(&self) -> Option<Hits> {
        self.asked.answer().map(|raw| Hits::new(raw, &self.origins))
    }
}

#[derive(Default)]
pub struct Surveys {
    waiting: BTreeMap<u64, Weak<Answer>>,
    issued: u64,
}

impl Surveys {
    pub fn answer(&mut self, ticket: u64, mut raw: Vec<RawHit>, registry: &Registry) {
        if let Some(answer) = self.waiting.remove(&ticket).and_then(|answer| answer.upgrade()) {
            raw.par_sort_unstable_by(RawHit::order);
            raw.dedup_by_key(|hit| (hit.probe, hit.slot, hit.part));
            answer.get_or_init(|| {
                raw.into_iter()
                    .map(|hit| (BodyId(if hit.slot == NONE { u64::MAX } else { registry.id(hit.slot) }), hit))
                    .collect()
            });
        }
    }
}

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
        let ticket = self.begin_query(queries)?;
        self.wait()?;
        Ok(ticket.hits().unwrap_or_default())
    }

    /// As [`query`](Self::query), without waiting.
    pub fn begin_query(&mut self, queries: &[Query]) -> Result<Ticket> {
        Check::new("query", "").within("count", queries.len() as f64, 0.0..=limits::BODIES as f64)?;
        let probes = queries.iter().map(|query| probe(query, &self.registry, self.origin)).collect::<Result<_>>()?;
        let asked = self.survey(probes)?;
        self.engine.dispatch()?;
        Ok(Ticket { asked, origins: queries.iter().map(|query| query.origin).collect() })
    }

    /// Queues probes, to go with the next step or wait.
    pub(super) fn survey(&mut self, probes: Vec<Probe>) -> Result<Asked> {
        if probes.is_empty() {
            return Ok(Asked(Arc::new(Vec::new().into())));
        }
        self.send_all()?;
        let (asked, ticket) = (Asked::default(), self.surveys.issued);
        self.surveys.issued += 1;
        self.surveys.waiting.insert(ticket, Arc::downgrade(&asked.0));
        let params = Params { dt: 0.0, ..self.step_params() };
        self.engine.run_errand(Errand::Survey(Survey { ticket, params, probes }))?;
        self.take_replies();
        Ok(asked)
    }

    /// Asks each of the scene's [sensors](crate::Scene::ray) what it sees now, and adds an event for each.
    /// If there are any, it waits for the GPU.
    pub fn sense(&mut self) -> Result<()> {
        if self.rays.is_empty() {
            return Ok(());
        }
        let queries: Vec<_> = self.rays.iter().map(|(_, query)| query.clone()).collect();
        let hits = self.query(&queries)?;
        let seen = self
            .rays
            .iter()
            .enumerate()
            .map(|(index, (name, _))| EventKind::Ray { name: name.clone(), hit: hits.first(index) });
        self.log.unread.extend(seen.map(|kind| Event { step: self.steps, kind }));
        Ok(())
    }
}

pub(super) fn probe(query: &Query, registry: &Registry, origin: DVec3) -> Result<Probe> {
    query.validate(Check::new("query", ""))?;
    let (kind, half, radius) = match query.shape.as_ref().map(|shape| &shape.0) {
        Some(&Form::Sphere { radius }) => (SPHERE, Vec3::ZERO, radius),
        Some(&Form::Capsule { radius, height }) => (CAPSULE, Vec3::Y * (height / 2.0 - radius), radius),
        Some(&Form::Box { size }) => (BOX, size / 2.0, 0.0),
        _ => (SPHERE, Vec3::ZERO, 0.0),
    };
    let (tile, offset) = bake::split(query.origin - origin);
    Ok(Probe {
        tile,
        offset,
        kind,
        half,
        radius,
        rotation: if kind == SPHERE { Default::default() } else { query.rotation.normalize() },
        mask: query.mask,
        direction: query.unit_direction().unwrap_or_default(),
        reach: query.reach(),
        ignore: query.ignore.map_or(Ok(NONE), |id| registry.body(id).map(|(slot, _)| slot))?,
        mode: if query.every { PROBE_EVERY } else { PROBE_FIRST },
        ..Probe::default()
    })
}
