//! Adding the copies of releases, once the statics that they start above are in place.

use std::{collections::HashMap, sync::Arc};

use glam::{DVec2, DVec3, I64Vec3, Quat, Vec3};

use super::Spawner;
use crate::{
    Area, Body, BodyId, Release, Result,
    bake::{self, body::Spread},
    geometry::probes,
    layout::{BodySpawn, FIXED, NONE, PLANE, PROBE_FIRST, Probe, SPHERE},
    scene::{
        crowd::{in_world, region::Region},
        random::Random,
    },
};

/// Places that are tried for one copy before its area is taken to be full.
const TRIES: u32 = 2000;
/// Metres above the highest static from which the ground is looked for. A plane may rise above its own position.
const HEADROOM: f32 = 1e4;

/// The copies of one size, and their centres from the world's origin.
type Batch = (Arc<Body>, Vec<DVec3>);

impl Spawner<'_> {
    /// Sets the next ids aside for a release.
    pub(super) fn keep_ids_for(&mut self, definition: &Arc<Body>) -> impl Iterator<Item = BodyId> + use<> {
        let first = self.context.next_id;
        self.context.next_id += definition.copies();
        self.bodies.to_release.push((first, definition.clone()));
        (first..self.context.next_id).map(BodyId)
    }

    /// Adds all the releases that wait, or none. The tree of statics must be up to date.
    pub fn release_waiting(&mut self) -> Result<()> {
        let waiting = std::mem::take(&mut self.bodies.to_release);
        self.make_room(waiting.iter().map(|(_, definition)| definition.copies()).sum())?;
        let mut sizes = Vec::new();
        for (_, definition) in &waiting {
            let Some(release) = &definition.release else { continue };
            let with_radius = |body: Body| (f64::from(self.baker.shaped(&body.shape).outer), Arc::new(body));
            sizes.push((release, definition.sizes(release)?.into_iter().map(with_radius).collect::<Vec<_>>()));
        }
        let largest = sizes.iter().flat_map(|(_, sizes)| sizes).map(|(radius, _)| *radius).fold(0.0, f64::max);
        let mut taken = Taken { cell: 2.0 * largest, balls: HashMap::new() };
        let placed = sizes.iter().map(|(release, sizes)| self.find_places(release, sizes, &mut taken));
        let placed = placed.collect::<Result<Vec<_>>>()?;

        let next_id = self.context.next_id;
        let outcome = waiting.iter().zip(placed).try_for_each(|((first, _), batches)| {
            self.context.next_id = *first;
            batches.into_iter().try_for_each(|batch| self.add_batch(batch))
        });
        self.context.next_id = next_id;
        outcome
    }

    fn add_batch(&mut self, (definition, centres): Batch) -> Result<()> {
        let spawns = bake::body::spawns(&definition, Spread::of(&definition), DVec3::ZERO, self.context.next_stream());
        let placed = spawns.zip(&centres).map(|(spawn, &centre)| {
            let (tile, offset) = bake::split(centre);
            BodySpawn { tile, offset, ..spawn }
        });
        self.add_spawns(&definition, centres.len() as u64, placed).map(drop)
    }

    /// Each size comes with the radius of the ball around it.
    fn find_places(&mut self, release: &Release, sizes: &[(f64, Arc<Body>)], taken: &mut Taken) -> Result<Vec<Batch>> {
        let (mut random, points, top) = (self.context.next_stream(), Points::new(&release.area), self.top_of_statics());
        let (mut batches, mut placed) = (Vec::new(), 0);
        for (radius, body) in sizes {
            let mut centres = Vec::new();
            for _ in 0..body.copies() {
                let mut is_over_ground = false;
                let attempt = |_| {
                    let above = (in_world(points.draw(&mut random), 0.0) - self.context.origin).with_y(top.into());
                    // The second ray is short, and so precise.
                    let ground = self.ground_under(self.ground_under(above, body.mask)? + DVec3::Y * 0.1, body.mask)?;
                    is_over_ground = true;
                    Some(ground + DVec3::Y * release.height)
                        .filter(|&at| release.independent || taken.take(at, *radius))
                };
                centres.push((0..TRIES).find_map(attempt).ok_or_else(|| {
                    match is_over_ground {
                        true => body.check().fault(
                            "release.count",
                            format!(
                                "is {}, and only {placed} fit apart in the area; widen it, or make them `independent`",
                                release.count
                            ),
                        ),
                        false => body
                            .check()
                            .fault("release.area", "has no static under it; it is in (east, north), which is (x, -z)"),
                    }
                })?);
                placed += 1;
            }
            batches.push((body.clone(), centres));
        }
        Ok(batches)
    }

    fn top_of_statics(&self) -> f32 {
        let statics = self.bodies.registry.scenery.values().filter(|(record, _)| record.is(FIXED));
        let tops = statics.map(|(record, leaf)| if record.kind == PLANE { record.position().y } else { leaf.high.y });
        tops.reduce(f32::max).unwrap_or(0.0) + HEADROOM
    }

    /// The first point of a static on these layers, straight down from a point that is in none.
    fn ground_under(&self, from: DVec3, mask: u32) -> Option<DVec3> {
        let ((tile, offset), geometry) = (bake::split(from), &*self.baker.geometry);
        let ray = Probe { tile, offset, mask, rotation: Quat::IDENTITY, direction: Vec3::NEG_Y, ..Probe::default() };
        let ray = Probe { kind: SPHERE, mode: PROBE_FIRST, reach: 1e9, ignore: NONE, ..ray };
        let statics = [geometry.tree(self.context.sections.fixed_tree)];
        let hits = probes::search(geometry, &ray, statics, |slot| (self.bodies.registry.record(slot), Vec3::ZERO));
        hits.first().filter(|hit| hit.distance >= 0.0).map(|hit| from - DVec3::Y * f64::from(hit.distance))
    }
}

/// Draws points evenly from an area, however thin it is.
struct Points {
    /// Each triangle, after the sum of the areas up to and including its own.
    triangles: Vec<(f64, [DVec2; 3])>,
}

impl Points {
    fn new(area: &Area) -> Self {
        let halves = Region::new(area).trapezoids().into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        let summed = halves.scan(0.0, |sum, [a, b, c]| {
            *sum += (b - a).perp_dot(c - a).abs();
            Some((*sum, [a, b, c]))
        });
        Self { triangles: summed.collect() }
    }

    fn draw(&self, random: &mut Random) -> DVec2 {
        let [share, u, v] = [(); 3].map(|()| (random.bits() >> 11) as f64 / (1_u64 << 53) as f64);
        let Some((total, _)) = self.triangles.last() else { return DVec2::ZERO };
        let (_, [a, b, c]) = self.triangles[self.triangles.partition_point(|(sum, _)| *sum < share * total)];
        if u + v <= 1.0 { a + (b - a) * u + (c - a) * v } else { a + (b - a) * (1.0 - u) + (c - a) * (1.0 - v) }
    }
}

/// The balls around the copies so far, by their cell in a grid that the largest just fits.
struct Taken {
    cell: f64,
    balls: HashMap<I64Vec3, Vec<(DVec3, f64)>>,
}

impl Taken {
    /// Adds a ball if it overlaps no other.
    fn take(&mut self, centre: DVec3, radius: f64) -> bool {
        let own = (centre / self.cell).floor().as_i64vec3();
        let cells = (0..27).filter_map(|n| self.balls.get(&(own + I64Vec3::new(n % 3, n / 3 % 3, n / 9) - 1)));
        let is_free = cells.flatten().all(|(other, reach)| centre.distance(*other) >= radius + reach);
        if is_free {
            self.balls.entry(own).or_default().push((centre, radius));
        }
        is_free
    }
}
