// A cylinder in place: its surface, and the normals that it has toward points, lines and other cylinders' rims.

import package::collide::piece::{Facet, Gap, Piece};
import package::core::math::{ZERO, closest_points, rejected, sin_cos, square, unit_or};

struct Cylinder {
    centre: vec3f,
    axis: vec3f,
    // A unit vector at right angles to the axis.
    across: vec3f,
    half: f32,
    radius: f32,
}

// An outward normal, and the point of the surface that has it.
struct Tangency {
    normal: vec3f,
    point: vec3f,
}

// `direction` or its opposite, whichever points the way of `like`.
fn pointing(direction: vec3f, like: vec3f) -> vec3f {
    return select(-direction, direction, dot(direction, like) >= 0.0);
}

fn cylinder_of(piece: Piece) -> Cylinder {
    let radius = length(piece.map[0]);
    let half = length(piece.map[1]);
    return Cylinder(piece.position, piece.map[1] / half, piece.map[0] / radius, half, radius);
}

fn unit_or_x(v: vec2f) -> vec2f {
    return unit_or(vec3f(v, 0.0), vec3f(1.0, 0.0, 0.0)).xy;
}

// The unit vector from the axis that is nearest to `direction`.
fn radial(own: Cylinder, direction: vec3f) -> vec3f {
    let plane = mat2x3f(own.across, cross(own.axis, own.across));
    return plane * unit_or_x(direction * plane);
}

// The centre of the cap that faces `direction`.
fn cap_toward(own: Cylinder, direction: vec3f) -> vec3f {
    return own.centre + pointing(own.axis, direction) * own.half;
}

// A cap, whose corner is the point of its rim that is farthest along `direction`; or the plane that touches the side
// along a line, whose corner is the middle of that line. `cylinder_outline` gives the sides of either.
fn cylinder_facet(own: Cylinder, direction: vec3f) -> Facet {
    if abs(dot(own.axis, direction)) > sqrt(0.5) {
        let corner = cap_toward(own, direction) + radial(own, direction + own.across * LEVEL_CAP) * own.radius;
        return Facet(pointing(own.axis, direction), corner, 0u, CAP_CORNERS);
    }
    return side_toward(own, direction);
}

fn side_toward(own: Cylinder, direction: vec3f) -> Facet {
    let normal = radial(own, direction);
    return Facet(normal, own.centre + normal * own.radius, 0u, 1u);
}

fn is_cap(facet: Facet) -> bool {
    return facet.side_count == CAP_CORNERS;
}

// A side of the polygon in a cap that starts at the facet's corner, or the side's line: its tail, and the way from
// there to its head.
fn cylinder_outline(own: Cylinder, facet: Facet, index: u32) -> mat2x3f {
    if !is_cap(facet) {
        return mat2x3f(facet.corner - own.axis * own.half, own.axis * (2.0 * own.half));
    }
    let centre = cap_toward(own, facet.normal);
    let arms = mat2x3f(cross(facet.normal, facet.corner - centre), facet.corner - centre);
    let tail = arms * sin_cos(f32(index) / f32(CAP_CORNERS));
    return mat2x3f(centre + tail, arms * sin_cos(f32(index + 1u) / f32(CAP_CORNERS)) - tail);
}

const PLANES_ON_LINE = 4u;

// Planes around it that cut a line where it does: its caps, and those that touch its side where the line crosses.
fn facet_on_line(own: Cylinder, index: u32, origin: vec3f, direction: vec3f) -> Facet {
    let way = select(1.0, -1.0, index % 2u == 1u);
    if index < 2u {
        return Facet(own.axis * way, own.centre + own.axis * (way * own.half), 0u, 0u);
    }
    let start = rejected(origin - own.centre, own.axis);
    let along = rejected(direction, own.axis);
    let crossing = circle_crossing(start, along, own.radius);
    return side_toward(own, start + along * (crossing.x - way * max(crossing.y, 0.0)));
}

// The gap to a point. One that is inside leaves through the side.
fn gap_to_point(own: Cylinder, point: vec3f) -> Gap {
    let outward = radial(own, point - own.centre);
    let height = dot(own.axis, point - own.centre);
    let away = dot(outward, point - own.centre) - own.radius;
    let beyond = outward * max(away, 0.0) + own.axis * (height - clamp(height, -own.half, own.half));
    let normal = unit_or(beyond, outward);
    let separation = select(length(beyond), away, all(beyond == ZERO));
    return Gap(normal, separation, point - normal * separation, false);
}

// Where the side, or else the rim, faces a segment's line. Seen along the line, a rim is an ellipse and the line a point.
fn facing_line(own: Cylinder, segment: mat2x3f, is_side: bool) -> Tangency {
    let line = normalize(segment[1]);
    let crossing = cross(own.axis, line);
    let x = pointing(normalize(rejected(select(own.across, crossing, square(crossing) > 1e-8), line)), segment[0] - own.centre);
    if is_side {
        let reach = own.axis * own.half;
        return Tangency(x, closest_points(segment[0], segment[1], own.centre - reach, 2.0 * reach)[1] + x * own.radius);
    }
    let y = pointing(cross(line, x), segment[0] - own.centre);
    let cap = cap_toward(own, y);
    let minor = pointing(cross(own.axis, x), y);

    // In radii, the ellipse is (cos t, b sin t). Newton's method on tan t comes down from infinity to the nearest point.
    let b = max(dot(minor, y), 1e-4);
    let aim = vec2f(dot(x, segment[0] - cap), b * dot(y, segment[0] - cap)) / own.radius;
    let k = 1.0 - b * b;
    var t = vec2f(0.0, 1.0);
    for (var i = 0u; i < RIM_STEPS; i++) {
        t = unit_or_x(max(aim + vec2f(-k, k) * t * t * t, vec2f()));
    }
    return Tangency(normalize(x * (b * t.x) + y * t.y), cap + (x * t.x + minor * t.y) * own.radius);
}

// Where the rim about `cap` faces `other`'s rim about `other_cap`. Newton's method on their distance goes round the
// other rim from the radial direction `start`.
fn facing_rim(own: Cylinder, cap: vec3f, other: Cylinder, other_cap: vec3f, start: vec3f) -> Tangency {
    var theirs = start;
    var ours = ZERO;
    var between = ZERO;
    for (var i = 0u;; i++) {
        let point = other_cap + theirs * other.radius;
        ours = radial(own, point - cap);
        between = point - cap - ours * own.radius;
        if i == RIM_STEPS {
            break;
        }
        let tangent = cross(other.axis, theirs);
        let likeness = dot(cross(own.axis, ours), tangent);
        let following = likeness * likeness / max(1.0 + dot(between, ours) / own.radius, 1e-3);
        let curvature = max(1.0 - dot(between, theirs) / other.radius - following, 1e-4);
        theirs = normalize(theirs + tangent * clamp(-dot(between, tangent) / (curvature * other.radius), -0.7, 0.7));
    }
    // Both lie along the normal, and the longer has the less error.
    let across = cross(cross(own.axis, ours), cross(other.axis, theirs)) * min(own.radius, other.radius);
    let normal = unit_or(select(between, across, square(across) > square(between)), ours);
    return Tangency(pointing(normal, ours + (cap - own.centre) / own.half), cap + ours * own.radius);
}

// For the line from `start` along `along`, in the plane of a circle about the origin: the share of `along` at which it
// is nearest, and the share to either side that is inside. That is negative for a miss.
fn circle_crossing(start: vec3f, along: vec3f, radius: f32) -> vec2f {
    let span = max(length(along), 1e-9 * radius);
    let nearest = -dot(start, along) / (span * span);
    let spare = radius * radius - square(start + along * nearest);
    return vec2f(nearest, select(-1.0, sqrt(max(spare, 0.0)) / span, spare >= 0.0));
}
