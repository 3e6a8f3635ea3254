// The part of a piece that lies under a plane.

import package::collide::cylinder::{Cylinder, cylinder_of, pointing, radial};
import package::collide::piece::{
    Piece, ends_of, facet_of, is_cylinder, moved, part_count, part_row, piece_of, place, reach_along, segment_of,
};
import package::core::math::{PI, UP, ZERO, angle_of, sin_cos, unit_or};
import package::forces::zones::Subject;
import package::generated::geometry::load_part;

struct Submerged {
    volume: f32,
    // The volume times its centroid.
    moment: vec3f,
    // ∫ g gᵀ dA over the waterline's area, with g = (-z, 1, x).
    waterplane: mat3x3f,
}

// g gᵀ at a point.
fn lever(point: vec3f) -> mat3x3f {
    let g = vec3f(-point.z, 1.0, point.x);
    return mat3x3f(g * g.x, g * g.y, g * g.z);
}

fn plus(total: Submerged, part: Submerged, weight: f32) -> Submerged {
    return Submerged(total.volume + part.volume * weight, total.moment + part.moment * weight, total.waterplane + part.waterplane * weight);
}

// The part of a body under a water's surface, and the volume of it that is also under the water's bed.
struct Immersion {
    wet: Submerged,
    under_bed: f32,
}

// The surface is at up · point = level, and the bed at y = bed.
fn immerse(subject: Subject, surface_up: vec3f, surface_level: f32, bed: f32) -> Immersion {
    @if(FOR_PARTICLES) let count = 0u;
    @if(!FOR_PARTICLES) let count = part_count(subject.body);
    var total = Immersion();
    // One loop takes each part against both planes, since each call is compiled as a copy.
    for (var i = 2u * min(count, 1u); i < 2u * count + 2u; i++) {
        let own = i / 2u;
        let is_bed = i % 2u == 1u;
        var piece = subject.piece;
        var volume = subject.body.volume;
        if own > 0u {
            piece = piece_of(subject.body, part_row(subject.body, own), ZERO);
            volume = load_part(part_row(subject.body, own)).volume;
        }
        let at = piece.position;
        let up = select(surface_up, UP, is_bed);
        let wet = wet_convex(volume, moved(piece, -at), up, select(surface_level, bed, is_bed) - dot(up, at));
        if is_bed {
            total.under_bed += wet.volume;
        } else {
            // Takes g about the part's centre to g about the body's.
            let carry = mat3x3f(1.0, 0.0, 0.0, -at.z, 1.0, at.x, 0.0, 0.0, 1.0);
            let waterplane = carry * wet.waterplane * transpose(carry);
            total.wet = plus(total.wet, Submerged(wet.volume, wet.moment + at * wet.volume, waterplane), 1.0);
        }
    }
    return total;
}

fn wet_convex(volume: f32, piece: Piece, up: vec3f, level: f32) -> Submerged {
    if level >= reach_along(piece, up) {
        return Submerged(volume, ZERO, mat3x3f());
    }
    if level <= -reach_along(piece, -up) {
        return Submerged();
    }
    if piece.kind == SPHERE {
        return wet_ball(ZERO, piece.radius, up, level);
    }
    @if(!FOR_PARTICLES) if is_cylinder(piece) {
        return wet_cylinder(cylinder_of(piece), up, level);
    }
    @if(!FOR_PARTICLES) if piece.kind != CAPSULE {
        return wet_polytope(piece, up, level);
    }
    return wet_capsule(piece, up, level);
}

fn wet_ball(centre: vec3f, radius: f32, up: vec3f, level: f32) -> Submerged {
    let depth = clamp(level - dot(up, centre) + radius, 0.0, 2.0 * radius);
    let volume = PI * depth * depth * (radius - depth / 3.0);
    let area = PI * depth * (2.0 * radius - depth);
    return Submerged(volume, centre * volume - up * (area * area / (4.0 * PI)), lever(centre) * area);
}

// A capsule is summed as two caps and a row of discs. That is exact when it lies level, and smooth as it tilts.
fn wet_capsule(piece: Piece, up: vec3f, level: f32) -> Submerged {
    let radius = piece.radius;
    let core = segment_of(piece);
    let axis = unit_or(core[1], ZERO);
    let steepness = abs(dot(up, axis));
    var total = Submerged();

    // A cap is half a ball when level, and a squashed one about its own middle when upright.
    let squash = 1.0 - steepness / 2.0;
    for (var end = 0u; end < 2u; end++) {
        let centre = (piece.map[1] + axis * (radius * (0.375 + 0.125 * steepness))) * select(-1.0, 1.0, end == 1u);
        var cap = wet_ball(centre, radius, up, dot(up, centre) + (level - dot(up, centre)) / squash);
        cap.waterplane *= 1.0 / squash;
        total = plus(total, cap, 0.5);
    }

    // A disc is wet as a circle is, over the height that its tilt and its thickness span.
    let slices = f32(SLICES);
    let across = up - axis * dot(up, axis);
    let span = max(length(vec2f(radius * length(across), 0.65 * dot(up, core[1]) / slices)), 1e-3 * radius);
    for (var slice = 0u; slice < SLICES; slice++) {
        let centre = core[0] + core[1] * ((f32(slice) + 0.5) / slices);
        let x = clamp((level - dot(up, centre)) / span, -1.0, 1.0);
        let chord = sqrt(max(1.0 - x * x, 0.0));
        let volume = angle_of(-x, chord) + x * chord;
        let moment = centre * volume - across * (2.0 / 3.0 * chord * chord * chord * radius * radius / span);
        let disc = Submerged(volume, moment, lever(centre) * (2.0 * chord / span));
        total = plus(total, disc, radius * radius * length(core[1]) / slices);
    }
    return total;
}

fn chord_at(x: f32, radius: f32) -> f32 {
    return 2.0 * sqrt(max(radius * radius - x * x, 0.0));
}

// In the section through its axis, with x across and y along it, the waterline crosses a rectangle. What lies before
// the waterline in x is wet from cap to cap. The rest is summed in slices, which are closer at its ends.
fn wet_cylinder(own: Cylinder, up: vec3f, level: f32) -> Submerged {
    let section = mat2x3f(radial(own, up), pointing(own.axis, up));
    let rise = max(up * section, vec2f(1e-6));
    // The waterline is at `centre` + w × `slope`.
    let centre = rise * level;
    let slope = vec2f(rise.y, -rise.x);
    let first = max((-own.radius - centre.x) / rise.y, (centre.y - own.half) / rise.x);
    let last = min((own.radius - centre.x) / rise.y, (centre.y + own.half) / rise.x);

    let x = centre.x + first * slope.x;
    let edge = chord_at(x, own.radius);
    let segment = own.radius * own.radius * angle_of(-x / own.radius, edge / (2.0 * own.radius)) + x * edge / 2.0;
    var total = Submerged(2.0 * own.half * segment, section[0] * (-own.half * edge * edge * edge / 6.0), mat3x3f());
    for (var slice = 0u; slice < SLICES; slice++) {
        let spread = sin_cos(((f32(slice) + 0.5) / f32(SLICES) - 0.5) / 2.0);
        let at = centre + slope * ((first + last + (last - first) * spread.x) / 2.0);
        let width = chord_at(at.x, own.radius);
        let area = width * (last - first) * spread.y * PI / (2.0 * f32(SLICES));
        let volume = area * rise.y * (at.y + own.half);
        // Two Gauss points integrate a quadratic along the chord.
        let aside = cross(section[1], section[0]) * (width / sqrt(12.0));
        let waterplane = (lever(section * at + aside) + lever(section * at - aside)) * (area / 2.0);
        total = plus(total, Submerged(volume, section * vec2f(at.x, (at.y - own.half) / 2.0) * volume, waterplane), 1.0);
    }
    return total;
}

fn tetrahedron(apex: vec3f, a: vec3f, b: vec3f, c: vec3f) -> Submerged {
    let volume = dot(a - apex, cross(b - apex, c - apex)) / 6.0;
    return Submerged(volume, (apex + a + b + c) * (volume / 4.0), mat3x3f());
}

// Sums tetrahedra from a point of the plane to the wet part of each face. The waterline's own face adds none.
fn wet_polytope(piece: Piece, up: vec3f, level: f32) -> Submerged {
    let apex = up * level;
    var total = Submerged();
    for (var i = 0u; i < piece.polytope.face_count; i++) {
        let facet = facet_of(piece, i);
        var pivot = ZERO;
        var wet_sides = 0u;
        var leaves = ZERO;
        var enters = ZERO;
        var crossings = 0u;
        for (var j = 0u; j < facet.side_count; j++) {
            let side = ends_of(piece, facet, j);
            var tail = place(piece, side[0]);
            var head = place(piece, side[1]);
            let at_tail = dot(up, tail) - level;
            let at_head = dot(up, head) - level;
            if at_tail >= 0.0 && at_head >= 0.0 {
                continue;
            }
            if at_head >= 0.0 {
                head = mix(tail, head, at_tail / (at_tail - at_head));
                leaves = head;
                crossings |= 1u;
            } else if at_tail >= 0.0 {
                tail = mix(tail, head, at_tail / (at_tail - at_head));
                enters = tail;
                crossings |= 2u;
            }
            pivot = select(pivot, tail, wet_sides == 0u);
            wet_sides++;
            total = plus(total, tetrahedron(apex, pivot, tail, head), 1.0);
        }
        if crossings == 3u {
            total = plus(total, tetrahedron(apex, pivot, leaves, enters), 1.0);
            // The midpoints of a triangle's sides integrate a quadratic exactly.
            let area = dot(up, cross(enters - apex, leaves - apex)) / 2.0;
            let midpoints = lever((apex + enters) / 2.0) + lever((apex + leaves) / 2.0) + lever((enters + leaves) / 2.0);
            total.waterplane += midpoints * (area / 3.0);
        }
    }
    return total;
}
