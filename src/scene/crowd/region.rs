//! An area that is ready for many questions: what is inside, where its walls are, and how its floor is tiled.

use std::collections::BTreeMap;

use glam::DVec2;

use super::area::{Area, Segment, crossing, for_neighbours, segments};

/// Metres. Polygons that come this near each other are joined, as rooms that were drawn one by one are meant to be.
pub const HAIRLINE: f64 = 2e-3;

pub struct Region {
    /// In the order of their polygons.
    sides: Vec<Segment>,
    polygon_of: Vec<u32>,
    /// The sides that cross each of some equal bands of v.
    bands: Vec<Vec<u32>>,
    pub extent: [DVec2; 2],
}

/// The sides of a region's polygons, cut where they meet.
#[derive(Default)]
pub struct Outline {
    pub walls: Vec<Segment>,
    /// Those that a hairline parts from another polygon.
    pub cracks: Vec<Segment>,
}

fn u_at([from, to]: Segment, v: f64) -> f64 {
    from.x + (v - from.y) * (to.x - from.x) / (to.y - from.y)
}

/// The share of a segment at which it is nearest to a point, and how near.
fn nearest_on([from, to]: Segment, point: DVec2) -> (f64, f64) {
    let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
    (share, from.lerp(to, share).distance(point))
}

impl Region {
    pub fn new(area: &Area) -> Self {
        let owned = (0..).zip(&*area.0).flat_map(|(index, polygon)| segments(polygon).map(move |side| (side, index)));
        let (sides, polygon_of): (Vec<_>, Vec<_>) = owned.unzip();
        let bands = vec![Vec::new(); 1 + sides.len().isqrt()];
        let mut region = Self { sides, polygon_of, bands, extent: area.extent() };
        for (index, [from, to]) in (0..).zip(&region.sides) {
            let bands = region.band_at(from.y.min(to.y))..=region.band_at(from.y.max(to.y));
            region.bands[bands].iter_mut().for_each(|band| band.push(index));
        }
        region
    }

    pub fn sides(&self) -> &[Segment] {
        &self.sides
    }

    fn band_at(&self, v: f64) -> usize {
        let [low, high] = self.extent;
        (((v - low.y) / (high.y - low.y) * self.bands.len() as f64) as usize).min(self.bands.len() - 1)
    }

    /// The sides that cross the line at `v`: each one's polygon, the u at which it does, and its index.
    fn crossings(&self, v: f64) -> impl Iterator<Item = (u32, f64, usize)> {
        let band = self.bands[self.band_at(v)].iter().map(|&index| index as usize);
        let crossed = band.filter(move |&index| (self.sides[index][0].y > v) != (self.sides[index][1].y > v));
        crossed.map(move |index| (self.polygon_of[index], u_at(self.sides[index], v), index))
    }

    /// The polygons that hold a point, each by the even-odd rule.
    fn holders(&self, point: DVec2) -> Vec<u32> {
        let mut holders = Vec::new();
        for (polygon, ..) in self.crossings(point.y).filter(|&(_, u, _)| u <= point.x) {
            if holders.pop_if(|last| *last == polygon).is_none() {
                holders.push(polygon);
            }
        }
        holders
    }

    pub fn contains(&self, point: DVec2) -> bool {
        !self.holders(point).is_empty()
    }

    pub fn is_within(&self, distance: f64, point: DVec2) -> bool {
        let mut near = self.bands[self.band_at(point.y - distance)..=self.band_at(point.y + distance)].iter().flatten();
        self.contains(point)
            || distance > 0.0 && near.any(|&side| nearest_on(self.sides[side as usize], point).1 <= distance)
    }

    pub fn outline(&self) -> Outline {
        let mut cuts = vec![vec![0.0, 1.0]; self.sides.len()];
        for_neighbours(&self.sides, HAIRLINE, |a, b| {
            for (cut, by) in [(a, b), (b, a)] {
                let crossed =
                    crossing(self.sides[cut], self.sides[by]).filter(|(_, other)| (0.0..=1.0).contains(other));
                let touched = self.sides[by].map(|end| nearest_on(self.sides[cut], end));
                let touched = touched.into_iter().filter(|&(_, distance)| distance < HAIRLINE);
                cuts[cut]
                    .extend(touched.chain(crossed).map(|(share, _)| share).filter(|share| (0.0..1.0).contains(share)));
            }
        });
        let mut outline = Outline::default();
        for ((&[first, last], own), cuts) in self.sides.iter().zip(&self.polygon_of).zip(&mut cuts) {
            cuts.sort_by(f64::total_cmp);
            let pieces = cuts.windows(2).map(|shares| [first.lerp(last, shares[0]), first.lerp(last, shares[1])]);
            for [from, to] in pieces.filter(|[from, to]| from.distance(*to) > 1e-6) {
                let beside = |by: f64| self.holders(from.midpoint(to) + (last - first).normalize().perp() * by);
                let (left, right) = (beside(HAIRLINE), beside(-HAIRLINE));
                let is_joined = !left.is_empty() && !right.is_empty() && left.iter().chain(&right).any(|at| at != own);
                // A spike has floor on neither side. A slit in one polygon has it on both, and is a thin wall.
                if !is_joined && (left.contains(own) || right.contains(own)) {
                    outline.walls.push([from, to]);
                } else if is_joined && (beside(1e-7).is_empty() || beside(-1e-7).is_empty()) {
                    outline.cracks.push([from, to]);
                }
            }
        }
        outline
    }

    /// Trapezoids that cover each polygon, anticlockwise. Their boxes fit them more tightly than a fan's would.
    pub fn trapezoids(&self) -> Vec<[DVec2; 4]> {
        let mut levels: Vec<_> = self.sides.iter().map(|[from, _]| from.y).collect();
        for_neighbours(&self.sides, 0.0, |a, b| {
            let is_within = |share: f64| (0.0..1.0).contains(&share);
            let crossed = crossing(self.sides[a], self.sides[b]).filter(|&(a, b)| is_within(a) && is_within(b));
            let crossed = crossed.filter(|_| self.polygon_of[a] == self.polygon_of[b]);
            levels.extend(crossed.map(|(share, _)| self.sides[a][0].lerp(self.sides[a][1], share).y));
        });
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        // By its left and right side, the v at which each trapezoid that goes on began.
        let (mut open, mut trapezoids) = (BTreeMap::new(), Vec::new());
        for (index, &v) in levels.iter().enumerate() {
            let mut ends: Vec<_> =
                levels.get(index + 1).into_iter().flat_map(|&next| self.crossings(v.midpoint(next))).collect();
            ends.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            let pairs = ends.as_chunks().0.iter().map(|[left, right]| (left.2, right.2));
            let going_on = pairs.map(|pair| (pair, open.remove(&pair).unwrap_or(v))).collect();
            for ((left, right), start) in std::mem::replace(&mut open, going_on) {
                let corner = |(side, v): (usize, f64)| DVec2::new(u_at(self.sides[side], v), v);
                trapezoids.push([(left, start), (right, start), (right, v), (left, v)].map(corner));
            }
        }
        trapezoids
    }
}
