//! Where two pieces touch: the outline of each, cut to the face of the other, as seen along the normal.

use std::hint::select_unpredictable;

use glam::{Vec3, Vec4};

use super::{Cylinder, Facet, Piece, cylinder::circle_crossing};
use crate::{geometry::math::closest_points, layout::*};

/// Contact points. Each is a point on `b`, with the gap above it in `w`.
pub struct Patch {
    points: [Vec4; 8],
    count: usize,
    normal: Vec3,
    /// Points with a wider gap are left out.
    reach: f32,
    size: f32,
}

impl Patch {
    pub fn new(normal: Vec3, reach: f32, size: f32) -> Self {
        Self { points: [Vec4::ZERO; 8], count: 0, normal, reach, size }
    }

    pub fn points(&self) -> &[Vec4] {
        &self.points[..self.count]
    }

    pub fn least_gap(&self) -> f32 {
        self.points().iter().map(|point| point.w).fold(HUGE, f32::min)
    }

    pub fn add(&mut self, point: Vec3, gap: f32) {
        if gap > self.reach {
            return;
        }
        let apart = |other: &Vec4| (other.truncate() - point).cross(self.normal).length();
        if let Some(twin) = self.points().iter().position(|other| apart(other) < WELD * self.size) {
            if gap < self.points[twin].w - SLOP * self.size {
                self.points[twin] = point.extend(gap);
            }
            return;
        }
        if self.count == self.points.len() {
            self.reduce();
        }
        self.points[self.count] = point.extend(gap);
        self.count += 1;
    }

    /// Keeps the deepest point, the one farthest from it, and the one farthest to each side of those two.
    pub fn reduce(&mut self) {
        if self.count <= 4 {
            return;
        }
        let first = self.keep(0, |point| -point.w);
        let second = self.keep(1, |point| point.truncate().distance(first));
        let sideways = self.normal.cross(second - first).normalize_or_zero();
        self.keep(2, |point| sideways.dot(point.truncate()));
        self.keep(3, |point| -sideways.dot(point.truncate()));
        self.count = 4;
    }

    /// Moves the best of the points from `place` on to `place`. Near ties go to the earlier, whatever the rounding.
    fn keep(&mut self, place: usize, score: impl Fn(Vec4) -> f32) -> Vec3 {
        let beats =
            |next: usize, best: usize| score(self.points[next]) > score(self.points[best]) + 0.1 * SLOP * self.size;
        let best = (place..self.count).fold(place, |best, next| if beats(next, best) { next } else { best });
        self.points.swap(place, best);
        self.points[place].truncate()
    }
}

/// Adds the points where `a` and `b` face each other. With `plane`, `b` counts as the plane through that point.
pub fn clip(a: &Piece, b: &Piece, plane: Option<Vec3>, patch: &mut Patch) {
    let normal = patch.normal;
    let facet_a = (!a.is_round()).then(|| a.facet_toward(-normal));
    if let Some(corner) = plane {
        return cut(a, facet_a, (b, None), Facet { normal, corner, sides: &[] }, 1.0, patch);
    }
    let facet_b = (!b.is_round()).then(|| b.facet_toward(normal));
    match (facet_a, facet_b) {
        (None, None) => side_by_side(a, b, patch),
        _ => {
            facet_b.inspect(|&onto| cut(a, facet_a, (b, b.cylinder()), onto, 1.0, patch));
            facet_a.inspect(|&onto| cut(b, facet_b, (a, a.cylinder()), onto, -1.0, patch));
        }
    }
}

/// The shares of a segment at which it enters and leaves a face. It misses if they are in the wrong order.
type Span = (f32, f32);

const MISSED: Span = (2.0, 1.0);

/// What is left of a span inside a border, which the segment starts `depth` within and goes `rate` further into.
#[inline]
fn narrowed((enters, leaves): Span, depth: f32, rate: f32) -> Span {
    // Which case holds is a matter of chance, so it is chosen without a branch.
    let (starts_out, ends_out, share) = (depth < 0.0, depth + rate < 0.0, -depth / rate);
    let enters = select_unpredictable(starts_out & (share > enters), share, enters);
    let leaves = select_unpredictable(ends_out & (share < leaves), share, leaves);
    (select_unpredictable(starts_out & ends_out, MISSED.0, enters), leaves)
}

/// For a segment in the plane of a cylinder's facet. Its side is a narrow strip, for segments that run along it.
fn span_on_cylinder(cylinder: &Cylinder, onto: &Facet, (tail, along): (Vec3, Vec3), allowance: f32) -> Span {
    if cylinder.is_cap(onto) {
        let (nearest, inside) = circle_crossing(tail - cylinder.cap(onto.normal), along, cylinder.radius + allowance);
        return ((nearest - inside).max(0.0), (nearest + inside).min(1.0));
    }
    let sideways = cylinder.axis.cross(onto.normal);
    let slab = |span: Span, (across, half): (Vec3, f32)| {
        let (place, rate) = (across.dot(tail - onto.corner), across.dot(along));
        narrowed(narrowed(span, half + place, rate), half - place, -rate)
    };
    let whole = if sideways.dot(along).abs() < 0.1 * cylinder.axis.dot(along).abs() { (0.0, 1.0) } else { MISSED };
    [(cylinder.axis, cylinder.half + allowance), (sideways, SIDE_WIDTH * cylinder.radius)].into_iter().fold(whole, slab)
}

/// Cuts the outline of `piece` to the face `onto` of `other`. `sign` is 1 if `piece` is `a`, and -1 if it is `b`.
fn cut(
    piece: &Piece,
    outline: Option<Facet>,
    (other, cylinder): (&Piece, Option<Cylinder>),
    onto: Facet,
    sign: f32,
    patch: &mut Patch,
) {
    let up = patch.normal * sign;
    let squareness = up.dot(onto.normal);
    if squareness < STEEPEST {
        return;
    }
    let allowance = 0.1 * SLOP * patch.size;
    let rise = |vector: Vec3| onto.normal.dot(vector) / squareness;
    // The borders of all but the largest faces are found once, for all the segments.
    let border = |(corner, side): (Vec3, Vec3)| (corner, up.cross(side).normalize());
    let mut borders = [(Vec3::ZERO, Vec3::ZERO); 8];
    let (early, later) = onto.sides.split_at(onto.sides.len().min(borders.len()));
    borders.iter_mut().zip(other.sides(&Facet { sides: early, ..onto })).for_each(|(own, side)| *own = border(side));
    let mut cut_segment = |(tail, along): (Vec3, Vec3), with_head: bool| {
        let flat = (tail - up * rise(tail - onto.corner), along - up * rise(along));
        let (mut enters, mut leaves) =
            cylinder.map_or((0.0, 1.0), |own| span_on_cylinder(&own, &onto, flat, allowance));
        let more = other.sides(&Facet { sides: later, ..onto }).map(border);
        for (corner, inward) in borders[..early.len()].iter().copied().chain(more) {
            (enters, leaves) = narrowed((enters, leaves), inward.dot(tail - corner) + allowance, inward.dot(along));
        }
        let mut add = |share: f32| {
            let mut point = tail + along * share;
            let mut height = rise(point - onto.corner);
            // A point beside the line of contact would keep a cylinder from rolling, so it is moved on to that.
            if let Some(own) = cylinder.filter(|own| !own.is_cap(&onto)) {
                let aside = (point - up * height - onto.corner).reject_from_normalized(own.axis);
                let sag = aside.length_squared() / (2.0 * own.radius);
                (point, height) = (point - aside + up * sag, height + sag);
            }
            patch.add(point - up * if sign > 0.0 { height } else { piece.radius }, height - piece.radius);
        };
        if enters <= leaves {
            add(enters);
            if leaves < 1.0 || with_head {
                add(leaves);
            }
        }
    };
    match (outline, piece.cylinder()) {
        (Some(facet), Some(own)) if own.is_cap(&facet) => {
            (0..CAP_CORNERS).for_each(|index| cut_segment(own.cap_chord(&facet, index), false));
        }
        (Some(facet), Some(_)) => cut_segment((facet.corner - piece.map.y_axis, 2.0 * piece.map.y_axis), true),
        (Some(facet), None) => piece.sides(&facet).for_each(|side| cut_segment(side, false)),
        (None, _) => cut_segment(piece.segment(), true),
    }
}

/// The ends of the stretch along which two capsules lie against each other.
fn side_by_side(a: &Piece, b: &Piece, patch: &mut Patch) {
    let ((p, d), (q, e)) = (a.segment(), b.segment());
    for end in [p, p + d] {
        let on_b = closest_points(end, Vec3::ZERO, q, e).1;
        let between = closest_points(on_b, Vec3::ZERO, p, d).1 - on_b;
        if between.cross(patch.normal).length() < 0.1 * (a.radius + b.radius) {
            patch.add(on_b + patch.normal * b.radius, between.length() - a.radius - b.radius);
        }
    }
}
