//! A cylinder in place: its surface, and the normals that it has toward points, lines and other cylinders' rims.

use glam::{Vec2, Vec3};

use super::{Facet, Gap, Piece};
use crate::{geometry::math::closest_points, layout::*};

#[derive(Clone, Copy)]
pub struct Cylinder {
    pub centre: Vec3,
    pub axis: Vec3,
    /// A unit vector at right angles to the axis.
    across: Vec3,
    pub half: f32,
    pub radius: f32,
}

/// An outward normal, and the point of the surface that has it.
pub type Tangency = (Vec3, Vec3);

/// `direction` or its opposite, whichever points the way of `like`.
fn toward(direction: Vec3, like: Vec3) -> Vec3 {
    if direction.dot(like) >= 0.0 { direction } else { -direction }
}

impl Cylinder {
    pub fn of(piece: &Piece) -> Self {
        let (radius, half) = (piece.map.x_axis.length(), piece.map.y_axis.length());
        Self { centre: piece.position, axis: piece.map.y_axis / half, across: piece.map.x_axis / radius, half, radius }
    }

    /// The unit vector from the axis that is nearest to `direction`.
    pub fn radial(&self, direction: Vec3) -> Vec3 {
        let other = self.axis.cross(self.across);
        let flat = Vec2::new(self.across.dot(direction), other.dot(direction)).normalize_or(Vec2::X);
        self.across * flat.x + other * flat.y
    }

    /// The centre of the cap that faces `direction`.
    pub fn cap(&self, direction: Vec3) -> Vec3 {
        self.centre + toward(self.axis, direction) * self.half
    }

    /// A cap, whose corner is the point of its rim that is farthest along `direction`; or the plane that touches the side
    /// along a line, whose corner is the middle of that line.
    pub fn facet_toward(&self, direction: Vec3) -> Facet<'static> {
        if self.axis.dot(direction).abs() > std::f32::consts::FRAC_1_SQRT_2 {
            let corner = self.cap(direction) + self.radial(direction + self.across * LEVEL_CAP) * self.radius;
            return Facet { normal: toward(self.axis, direction), corner, sides: &[] };
        }
        self.side(direction)
    }

    fn side(&self, direction: Vec3) -> Facet<'static> {
        let normal = self.radial(direction);
        Facet { normal, corner: self.centre + normal * self.radius, sides: &[] }
    }

    pub fn is_cap(&self, facet: &Facet) -> bool {
        self.axis.dot(facet.normal).abs() > 0.5
    }

    /// A side of the polygon in a cap that starts at the facet's corner: its tail, and the way from there to its head.
    pub fn cap_chord(&self, cap: &Facet, index: u32) -> (Vec3, Vec3) {
        let centre = self.cap(cap.normal);
        let [tail, head] = [index, index + 1].map(|corner| {
            let (sin, cos) = libm::sincosf(std::f32::consts::TAU * corner as f32 / CAP_CORNERS as f32);
            (cap.corner - centre) * cos + cap.normal.cross(cap.corner - centre) * sin
        });
        (centre + tail, head - tail)
    }

    /// Planes around it that cut a line where it does: its caps, and those that touch its side where the line crosses.
    pub fn facets_on(&self, from: Vec3, direction: Vec3) -> [Facet<'static>; 4] {
        let [start, along] = [from - self.centre, direction].map(|vector| vector.reject_from_normalized(self.axis));
        let (nearest, inside) = circle_crossing(start, along, self.radius);
        let cap = |normal: Vec3| Facet { normal, corner: self.cap(normal), sides: &[] };
        let side = |sign: f32| self.side(start + along * (nearest + sign * inside.max(0.0)));
        [cap(self.axis), cap(-self.axis), side(-1.0), side(1.0)]
    }

    /// The gap to a point. One that is inside leaves through the side.
    pub fn gap_to(&self, point: Vec3) -> Gap {
        let (out, height) = (self.radial(point - self.centre), self.axis.dot(point - self.centre));
        let away = out.dot(point - self.centre) - self.radius;
        let beyond = out * away.max(0.0) + self.axis * (height - height.clamp(-self.half, self.half));
        let (normal, separation) = if beyond == Vec3::ZERO { (out, away) } else { beyond.normalize_and_length() };
        Gap { normal, separation, point: point - normal * separation, on_face: false }
    }

    /// Where the side and the rim face a segment's line. Seen along the line, a rim is an ellipse and the line a point.
    pub fn facing_line(&self, (tail, along): (Vec3, Vec3)) -> [Tangency; 2] {
        let (line, from_centre) = (along.normalize(), tail - self.centre);
        let crossing = self.axis.cross(line);
        let major = if crossing.length_squared() > 1e-8 { crossing } else { self.across };
        let x = toward(major.reject_from_normalized(line).normalize(), from_centre);
        let y = toward(line.cross(x), from_centre);
        let (cap, minor) = (self.cap(y), toward(self.axis.cross(x), y));

        // In radii, the ellipse is (cos t, b sin t). Newton's method on tan t comes down from infinity to the nearest point.
        let b = minor.dot(y).max(1e-4);
        let (target, k) = (Vec2::new(x.dot(tail - cap), b * y.dot(tail - cap)) / self.radius, 1.0 - b * b);
        let step = |t: Vec2, _| (target + Vec2::new(-k, k) * t * t * t).max(Vec2::ZERO).normalize_or(Vec2::X);
        let t = (0..RIM_STEPS).fold(Vec2::Y, step);

        let reach = self.axis * self.half;
        let on_axis = closest_points(tail, along, self.centre - reach, 2.0 * reach).1;
        let on_rim = cap + (x * t.x + minor * t.y) * self.radius;
        [(x, on_axis + x * self.radius), ((x * (b * t.x) + y * t.y).normalize(), on_rim)]
    }

    /// Where the rim about `cap` faces `other`'s rim about `other_cap`. Newton's method on their distance goes round the
    /// other rim from the radial direction `start`.
    pub fn facing_rim(&self, cap: Vec3, other: &Self, other_cap: Vec3, start: Vec3) -> Tangency {
        let nearest = |theirs: Vec3| {
            let point = other_cap + theirs * other.radius;
            let ours = self.radial(point - cap);
            (ours, point - cap - ours * self.radius, self.axis.cross(ours), other.axis.cross(theirs))
        };
        let step = |theirs: Vec3, _| {
            let (ours, between, our_tangent, their_tangent) = nearest(theirs);
            let following = our_tangent.dot(their_tangent).powi(2) / (1.0 + between.dot(ours) / self.radius).max(1e-3);
            let curvature = (1.0 - between.dot(theirs) / other.radius - following).max(1e-4);
            let turn = (-between.dot(their_tangent) / (curvature * other.radius)).clamp(-0.7, 0.7);
            (theirs + their_tangent * turn).normalize()
        };
        let (ours, between, our_tangent, their_tangent) = nearest((0..RIM_STEPS).fold(start, step));
        // Both lie along the normal, and the longer has the less error.
        let across = our_tangent.cross(their_tangent) * self.radius.min(other.radius);
        let normal =
            if across.length_squared() > between.length_squared() { across } else { between }.normalize_or(ours);
        (toward(normal, ours + (cap - self.centre) / self.half), cap + ours * self.radius)
    }
}

/// For the line from `start` along `along`, in the plane of a circle about the origin: the share of `along` at which it
/// is nearest, and the share to either side that is inside. That is negative for a miss.
pub fn circle_crossing(start: Vec3, along: Vec3, radius: f32) -> (f32, f32) {
    let length = along.length().max(1e-9 * radius);
    let nearest = -start.dot(along) / (length * length);
    let spare = radius * radius - (start + along * nearest).length_squared();
    (nearest, if spare >= 0.0 { spare.sqrt() / length } else { -1.0 })
}
