//! Parts of a floor plan.

use std::sync::Arc;

use glam::DVec2;

use super::{
    region::{HAIRLINE, Region},
    wkt::{self, Polygon},
};
use crate::{
    Result,
    scene::{check::Check, limits},
};

/// A part of the floor plan: polygons, which may have holes and may overlap. Plan (u, v) is world (u, 0, -v).
#[derive(Debug, Clone)]
pub struct Area(pub(crate) Arc<[Polygon]>);

/// m²: a ring may cross itself in a loop of up to this, as a slip of the pen does.
const SMALL_LOOP: f64 = 0.01;

pub type Segment = [DVec2; 2];

pub fn segments(polygon: &Polygon) -> impl Iterator<Item = Segment> + Clone {
    polygon.iter().flat_map(|ring| ring.windows(2).map(|ends| [ends[0], ends[1]])).filter(|[from, to]| from != to)
}

/// The shares of two segments at which their lines cross.
pub fn crossing([p, p_end]: Segment, [q, q_end]: Segment) -> Option<(f64, f64)> {
    let (d, e) = (p_end - p, q_end - q);
    let skew = d.perp_dot(e);
    (skew.abs() > 1e-12 * d.length() * e.length()).then(|| ((q - p).perp_dot(e) / skew, (q - p).perp_dot(d) / skew))
}

/// Visits each two segments whose spans of u come within `margin` of each other.
pub fn for_neighbours(segments: &[Segment], margin: f64, mut visit: impl FnMut(usize, usize)) {
    let span =
        |index: usize| (segments[index][0].x.min(segments[index][1].x), segments[index][0].x.max(segments[index][1].x));
    let mut order: Vec<_> = (0..segments.len()).collect();
    order.sort_by(|&a, &b| span(a).0.total_cmp(&span(b).0));
    for (place, &first) in order.iter().enumerate() {
        order[place + 1..]
            .iter()
            .take_while(|&&other| span(other).0 <= span(first).1 + margin)
            .for_each(|&other| visit(first, other));
    }
}

impl Area {
    /// From well-known text: a `POLYGON`, a `MULTIPOLYGON`, or a `GEOMETRYCOLLECTION` of them, in metres.
    pub fn wkt(text: &str) -> Result<Self> {
        Self::new(
            wkt::polygons(text)
                .map_err(|problem| Check::new("area", "").fault("wkt", format!("is invalid: {problem}")))?,
        )
    }

    /// Between two opposite corners.
    pub fn rectangle(from: impl Into<DVec2>, to: impl Into<DVec2>) -> Result<Self> {
        let (from, to) = (from.into(), to.into());
        Self::new(vec![vec![vec![from, from.with_x(to.x), to, to.with_x(from.x), from]]])
    }

    pub(crate) fn new(mut polygons: Vec<Polygon>) -> Result<Self> {
        let fault = |problem: &str, at: DVec2| {
            Check::new("area", "").fault("wkt", format!("is invalid: {problem} at ({} {})", at.x, at.y))
        };
        polygons.iter_mut().for_each(|polygon| polygon.retain(|ring| !ring.is_empty()));
        polygons.retain(|polygon| !polygon.is_empty());
        Check::new("area", "")
            .within("wkt", polygons.iter().flatten().map(Vec::len).sum::<usize>() as f64, 1.0..=limits::PLAN_POINTS)
            .map_err(|_| {
                Check::new("area", "")
                    .fault("wkt", format!("must have a polygon, and at most {} points", limits::PLAN_POINTS))
            })?;
        for ring in polygons.iter_mut().flatten() {
            if let Some(&far) = ring.iter().find(|point| !point.abs().cmple(DVec2::splat(limits::COORDINATE)).all()) {
                return Err(fault("a point is out of range", far));
            }
            let last = ring.len() - 1;
            if ring[0].distance(ring[last]) > HAIRLINE {
                return Err(fault("a ring does not end where it starts,", ring[0]));
            }
            ring[last] = ring[0];
            ring.dedup();
            large_loop(ring).map_or(Ok(()), |at| Err(fault("an outline crosses itself", at)))?;
        }
        let first = polygons[0][0][0];
        polygons.retain(|polygon| swept(&polygon[0]).last().is_some_and(|area| area.abs() > 1e-9));
        if polygons.is_empty() {
            return Err(fault("a polygon has no area", first));
        }
        Ok(Self(polygons.into()))
    }

    /// The lowest and highest corner.
    pub(crate) fn extent(&self) -> [DVec2; 2] {
        self.0.iter().flatten().flatten().fold([DVec2::MAX, DVec2::MIN], |[low, high], &at| [low.min(at), high.max(at)])
    }

    /// For many points, a `Region` is quicker.
    pub(crate) fn contains(&self, point: DVec2) -> bool {
        Region::new(self).contains(point)
    }
}

/// The signed area that the line from a ring's first point has swept on reaching each point.
fn swept(ring: &[DVec2]) -> Vec<f64> {
    let mut areas = vec![0.0];
    for ends in ring.windows(2) {
        areas.push(areas[areas.len() - 1] + (ends[0] - ring[0]).perp_dot(ends[1] - ring[0]) / 2.0);
    }
    areas
}

/// A point at which a ring crosses itself with a real area on each side, so that its inside is in doubt.
fn large_loop(ring: &[DVec2]) -> Option<DVec2> {
    let (sides, areas): (Vec<_>, _) = (ring.windows(2).map(|ends| [ends[0], ends[1]]).collect(), swept(ring));
    let (is_within, mut found) = (|share: f64| (1e-6..1.0 - 1e-6).contains(&share), None);
    for_neighbours(&sides, 0.0, |a, b| {
        let (a, b) = (a.min(b), a.max(b));
        if let Some((share, _)) = crossing(sides[a], sides[b]).filter(|&(a, b)| is_within(a) && is_within(b)) {
            let at = sides[a][0].lerp(sides[a][1], share);
            let fan = |from: DVec2, to: DVec2| (from - ring[0]).perp_dot(to - ring[0]) / 2.0;
            let inner = fan(at, ring[a + 1]) + (areas[b] - areas[a + 1]) + fan(ring[b], at);
            found = found.or((inner.abs().min((areas[sides.len()] - inner).abs()) > SMALL_LOOP).then_some(at));
        }
    });
    found
}
