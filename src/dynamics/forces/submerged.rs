//! The part of a piece that lies under a plane.

use std::f32::consts::PI;

use glam::{Mat3, Vec3};

use crate::{
    geometry::collide::{Cylinder, Piece},
    layout::*,
    portable::Cubed,
};

#[derive(Clone, Copy)]
pub struct Submerged {
    pub volume: f32,
    /// The volume times its centroid.
    pub moment: Vec3,
    /// ∫ g gᵀ dA over the waterline's area, with g = (-z, 1, x): how fast the volume and its torques fall
    /// as the piece turns about x, rises, and turns about z.
    pub waterplane: Mat3,
}

impl Default for Submerged {
    fn default() -> Self {
        Self { volume: 0.0, moment: Vec3::ZERO, waterplane: Mat3::ZERO }
    }
}

/// g gᵀ at a point.
fn lever(point: Vec3) -> Mat3 {
    let g = Vec3::new(-point.z, 1.0, point.x);
    Mat3::from_cols(g * g.x, g * g.y, g * g.z)
}

/// The part of `body`, in place as `piece` about the origin, where `up` · point < `level`.
pub fn under(geometry: &Geometry, body: &Body, piece: &Piece, up: Vec3, level: f32) -> Submerged {
    if !body.is(COMPOUND) {
        return convex(body.volume, piece, up, level);
    }
    geometry.own_parts(body).fold(Submerged::default(), |total, (_, row)| {
        let part = Piece::new(geometry, body, row, Vec3::ZERO);
        let (at, volume) = (part.position, geometry.get::<Part>(row).volume);
        let wet = convex(volume, &part.moved(-at), up, level - up.dot(at));
        // Takes g about the part's centre to g about the body's.
        let moved = Mat3::from_cols(Vec3::X, Vec3::new(-at.z, 1.0, at.x), Vec3::Z);
        Submerged {
            volume: total.volume + wet.volume,
            moment: total.moment + wet.moment + at * wet.volume,
            waterplane: total.waterplane + moved * wet.waterplane * moved.transpose(),
        }
    })
}

fn convex(volume: f32, piece: &Piece, up: Vec3, level: f32) -> Submerged {
    if level >= piece.reach(up) {
        Submerged { volume, ..Submerged::default() }
    } else if level <= -piece.reach(-up) {
        Submerged::default()
    } else if piece.kind == SPHERE {
        ball(Vec3::ZERO, piece.radius, up, level)
    } else if piece.kind == CAPSULE {
        capsule(piece, up, level)
    } else if piece.kind == CYLINDER {
        cylinder(&Cylinder::of(piece), up, level)
    } else {
        polytope(piece, up, level)
    }
}

fn ball(centre: Vec3, radius: f32, up: Vec3, level: f32) -> Submerged {
    let depth = (level - up.dot(centre) + radius).clamp(0.0, 2.0 * radius);
    let (volume, area) = (PI * depth * depth * (radius - depth / 3.0), PI * depth * (2.0 * radius - depth));
    Submerged { volume, moment: centre * volume - up * (area * area / (4.0 * PI)), waterplane: lever(centre) * area }
}

/// A capsule is summed as two caps and a row of discs. That is exact when it lies level, and smooth as it tilts.
fn capsule(piece: &Piece, up: Vec3, level: f32) -> Submerged {
    let (radius, (start, along)) = (piece.radius, piece.segment());
    let (length, rise) = (along.length(), up.dot(along));
    let steepness = if length > 0.0 { rise.abs() / length } else { 0.0 };
    let mut total = Submerged::default();
    let mut add = |part: Submerged, weight: f32| {
        total.volume += part.volume * weight;
        total.moment += part.moment * weight;
        total.waterplane += part.waterplane * weight;
    };
    // A cap is half a ball when level, and a squashed one about its own middle when upright.
    let squash = 1.0 - steepness / 2.0;
    for (end, outward) in [(start, -1.0), (start + along, 1.0)] {
        let centre = end + along.normalize_or_zero() * (outward * radius * (0.375 + 0.125 * steepness));
        let mut cap = ball(centre, radius, up, up.dot(centre) + (level - up.dot(centre)) / squash);
        cap.waterplane /= squash;
        add(cap, 0.5);
    }
    // A disc is wet as a circle is, over the height that its tilt and its thickness span.
    let slices = SLICES as f32;
    let across = up - along.normalize_or_zero() * up.dot(along.normalize_or_zero());
    let span = (radius * radius * across.length_squared() + (0.65 * rise / slices).powi(2)).sqrt().max(1e-3 * radius);
    for slice in 0..SLICES {
        let centre = start + along * ((slice as f32 + 0.5) / slices);
        let x = ((level - up.dot(centre)) / span).clamp(-1.0, 1.0);
        let chord = (1.0 - x * x).sqrt();
        let volume = libm::acosf(-x) + x * chord;
        let moment = centre * volume - across * (2.0 / 3.0 * chord.cubed() * radius * radius / span);
        add(
            Submerged { volume, moment, waterplane: lever(centre) * (2.0 * chord / span) },
            radius * radius * length / slices,
        );
    }
    total
}

/// In the section through its axis, with x across and y along it, the waterline crosses a rectangle. What lies before
/// the waterline in x is wet from cap to cap. The rest is summed in slices, which are closer at its ends.
fn cylinder(own: &Cylinder, up: Vec3, level: f32) -> Submerged {
    let (radius, half) = (own.radius, own.half);
    let (across, axis) = (own.radial(up), (own.cap(up) - own.centre) / half);
    let (sin, cos) = (up.dot(across).max(1e-6), up.dot(axis).max(1e-6));
    // The waterline is at x = level × sin + w × cos, y = level × cos - w × sin.
    let first = ((-radius - level * sin) / cos).max((level * cos - half) / sin);
    let last = ((radius - level * sin) / cos).min((level * cos + half) / sin);
    let chord = |x: f32| 2.0 * (radius * radius - x * x).max(0.0).sqrt();

    let x = level * sin + first * cos;
    let segment = radius * radius * libm::atan2f(chord(x) / 2.0, -x) + x * chord(x) / 2.0;
    let moment = across * (-half * chord(x).cubed() / 6.0);
    let mut total = Submerged { volume: 2.0 * half * segment, moment, waterplane: Mat3::ZERO };
    for slice in 0..SLICES {
        let (place, spacing) = libm::sincosf(PI * ((slice as f32 + 0.5) / SLICES as f32 - 0.5));
        let w = (first + last + (last - first) * place) / 2.0;
        let (x, y) = (level * sin + w * cos, level * cos - w * sin);
        let area = chord(x) * (last - first) * spacing * PI / (2.0 * SLICES as f32);
        let volume = area * cos * (y + half);
        total.volume += volume;
        total.moment += (across * x + axis * ((y - half) / 2.0)) * volume;
        // Two Gauss points integrate a quadratic along the chord.
        let (middle, aside) = (across * x + axis * y, axis.cross(across) * (chord(x) / 12_f32.sqrt()));
        total.waterplane += (lever(middle + aside) + lever(middle - aside)) * (area / 2.0);
    }
    total
}

/// Sums tetrahedra from a point of the plane to the wet part of each face. The waterline's own face adds none.
fn polytope(piece: &Piece, up: Vec3, level: f32) -> Submerged {
    let apex = up * level;
    let mut total = Submerged::default();
    for facet in piece.facets() {
        let mut pivot = None;
        let mut add = |from: Vec3, to: Vec3| {
            let pivot: Vec3 = *pivot.get_or_insert(from);
            let volume = (pivot - apex).dot((from - apex).cross(to - apex)) / 6.0;
            total.volume += volume;
            total.moment += (apex + pivot + from + to) * (volume / 4.0);
        };
        let (mut leaves, mut enters) = (None, None);
        for side in facet.sides {
            let [tail, head] = side.map(|corner| piece.place(piece.corners()[usize::from(corner)].at));
            let (at_tail, at_head) = (up.dot(tail) - level, up.dot(head) - level);
            let crossing = || tail.lerp(head, at_tail / (at_tail - at_head));
            match (at_tail < 0.0, at_head < 0.0) {
                (true, true) => add(tail, head),
                (true, false) => add(tail, *leaves.insert(crossing())),
                (false, true) => add(*enters.insert(crossing()), head),
                (false, false) => {}
            }
        }
        if let (Some(leaves), Some(enters)) = (leaves, enters) {
            add(leaves, enters);
            // The midpoints of a triangle's sides integrate a quadratic exactly.
            let area = up.dot((enters - apex).cross(leaves - apex)) / 2.0;
            let midpoints =
                lever(apex.midpoint(enters)) + lever(apex.midpoint(leaves)) + lever(enters.midpoint(leaves));
            total.waterplane += midpoints * (area / 3.0);
        }
    }
    total
}
