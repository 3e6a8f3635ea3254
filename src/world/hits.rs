//! The answers to queries.

use std::collections::HashSet;

use glam::{DVec3, Vec3};

use crate::{Body, BodyId, Material, layout::RawHit, portable::Rotate, scene::Form};

/// Where a [`Query`](crate::Query) meets a body.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it meets.
    pub body: BodyId,
    /// How far it goes first, in metres.
    pub distance: f32,
    /// On the body's surface.
    pub point: DVec3,
    /// Out of the body at that point.
    pub normal: Vec3,
    /// Whether it starts inside the body. Then `distance` is 0, and the shortest way out is `depth` along `normal`.
    pub inside: bool,
    /// In metres; zero unless it starts inside.
    pub depth: f32,
    /// The same as `point`, in the axes of the body's shape as it stood then; zero for a particle or a person.
    pub local_point: DVec3,
    /// Which triangle of a mesh or part of a compound, by its index in the list that the shape was made from. Of a height field,
    /// it is twice the index of the cell at the least x and z of the triangle's square, and one more for the farther half.
    pub part: Option<u32>,
    /// What the body is made of, or the type of ground there.
    pub material: Material,
}

impl Hit {
    /// `origin` is where the query starts.
    pub(super) fn new((body, definition): (BodyId, &Body), raw: &RawHit, origin: DVec3) -> Self {
        let (distance, depth, inside) = (raw.distance.max(0.0), (-raw.distance).max(0.0), raw.distance < 0.0);
        let own = || definition.shape.centre() + (raw.rotation.inverse().rotate(raw.point - raw.position)).as_dvec3();
        let part = raw.part.checked_sub(1).filter(|_| !definition.is_particle);
        Self {
            body,
            distance,
            point: origin + raw.point.as_dvec3(),
            normal: raw.normal,
            inside,
            depth,
            local_point: if definition.is_particle { DVec3::ZERO } else { own() },
            part: if let Form::Mesh(mesh) = &definition.shape.0 {
                part.map(|kept| mesh.given_index(kept))
            } else {
                part
            },
            material: definition
                .shape
                .terrain()
                .and_then(|field| field.material_at(own()))
                .unwrap_or(definition.material),
        }
    }
}

/// The hits of a batch of queries, by each query's index in the batch.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hits {
    hits: Vec<Hit>,
    /// Where each query's hits end.
    ends: Vec<usize>,
}

impl Hits {
    /// `raw` is in order. A body that is hit in several parts counts once. Each query is its origin, and whether it
    /// wants every hit.
    pub(super) fn new<'a>(
        raw: &[(BodyId, RawHit)],
        queries: &[(DVec3, bool)],
        definition: impl Fn(BodyId, &RawHit) -> Option<&'a Body>,
    ) -> Self {
        let mut all = Self::default();
        for group in raw.chunk_by(|(_, a), (_, b)| a.probe == b.probe) {
            let (query, mut seen) = (group[0].1.probe as usize, HashSet::new());
            all.ends.resize(query, all.hits.len());
            let (origin, every) = queries[query];
            let group = if every { group } else { &group[..1] };
            let distinct = group.iter().filter(|(body, _)| group.len() == 1 || seen.insert(*body));
            all.hits.extend(
                distinct.filter_map(|(body, raw)| Some(Hit::new((*body, definition(*body, raw)?), raw, origin))),
            );
        }
        all.ends.resize(queries.len(), all.hits.len());
        all
    }

    /// A query's hits, nearest first: one at most, unless it asked for [`every`](crate::Query::every) body.
    pub fn of(&self, query: usize) -> &[Hit] {
        let Some(&end) = self.ends.get(query) else { return &[] };
        &self.hits[query.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    /// A query's nearest hit.
    pub fn first(&self, query: usize) -> Option<Hit> {
        self.of(query).first().copied()
    }

    /// Each query's hits in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Hit]> {
        (0..self.ends.len()).map(|query| self.of(query))
    }
}
