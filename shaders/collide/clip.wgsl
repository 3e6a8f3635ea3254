// Where two pieces touch: the outline of each, cut to the face of the other, as seen along the normal.

import package::collide::cylinder::{Cylinder, cap_toward, circle_crossing, cylinder_of, cylinder_outline, is_cap};
import package::collide::piece::{Facet, Piece, facet_toward, is_cylinder, is_round, segment_of, side_of};
import package::core::math::{ZERO, closest_points, reciprocal, rejected, square, unit_or};

// How many contact points have been found, and what decides whether another counts.
struct Patch {
    count: u32,
    normal: vec3f,
    // Points with a wider gap are left out.
    reach: f32,
    size: f32,
}

var<private> found: Patch;
// Each is a point on b, with the gap above it in w. FXC cannot write by a run-time index to an array in a struct.
var<private> found_points: array<vec4f, 8>;

fn least_gap() -> f32 {
    var least = HUGE;
    for (var i = 0u; i < found.count; i++) {
        least = min(least, found_points[i].w);
    }
    return least;
}

fn add_point(point: vec3f, gap: f32) {
    if gap > found.reach {
        return;
    }
    for (var i = 0u; i < found.count; i++) {
        if length(cross(found_points[i].xyz - point, found.normal)) < WELD * found.size {
            if gap < found_points[i].w - SLOP * found.size {
                found_points[i] = vec4f(point, gap);
            }
            return;
        }
    }
    if found.count == 8u {
        reduce_points();
    }
    found_points[found.count] = vec4f(point, gap);
    found.count++;
}

// Keeps the deepest point, the one farthest from it, and the one farthest to each side of those two.
// Near ties go to the earlier, whatever the rounding.
fn reduce_points() {
    if found.count <= 4u {
        return;
    }
    for (var kept = 0u; kept < 4u; kept++) {
        let first = found_points[0].xyz;
        let sideways = unit_or(cross(found.normal, found_points[1].xyz - first), ZERO) * select(1.0, -1.0, kept == 3u);
        var best = kept;
        var to_beat = -HUGE;
        for (var i = kept; i < found.count; i++) {
            let point = found_points[i];
            let score = select(select(dot(sideways, point.xyz), distance(point.xyz, first), kept == 1u), -point.w, kept == 0u);
            if score > to_beat {
                best = i;
                to_beat = score + 0.1 * SLOP * found.size;
            }
        }
        let winner = found_points[best];
        found_points[best] = found_points[kept];
        found_points[kept] = winner;
    }
    found.count = 4u;
}

// Adds the points where a and b face each other. With `is_plane`, b counts as the plane through `corner`.
fn clip(a: Piece, b: Piece, is_plane: bool, corner: vec3f) {
    var facet_a = Facet();
    var facet_b = Facet(select(ZERO, found.normal, is_plane), corner, 0u, 0u);
    if !is_round(a) {
        facet_a = facet_toward(a, -found.normal);
    }
    if !is_plane && !is_round(b) {
        facet_b = facet_toward(b, found.normal);
    }
    if !is_plane && is_round(a) && is_round(b) {
        side_by_side(a, b);
        return;
    }
    // A round piece's facet has no normal, so nothing is cut to it.
    cut(a, facet_a, b, facet_b, 1.0);
    if !is_plane {
        cut(b, facet_b, a, facet_a, -1.0);
    }
}

// A span is the shares of a segment at which it enters and leaves a face. It misses if they are in the wrong order.
const WHOLE = vec2f(0.0, 1.0);
const MISSED = vec2f(2.0, 1.0);

// What is left of a span inside a border, which the segment starts `depth` within and goes `rate` further into.
fn narrowed(span: vec2f, depth: f32, rate: f32) -> vec2f {
    if depth < 0.0 {
        return vec2f(max(span.x, select(MISSED.x, -depth * reciprocal(rate), depth + rate >= 0.0)), span.y);
    }
    if depth + rate < 0.0 {
        return vec2f(span.x, min(span.y, -depth / rate));
    }
    return span;
}

// For a segment in the plane of a cylinder's facet. Its side is a narrow strip, for segments that run along it.
fn span_on_cylinder(own: Cylinder, onto: Facet, tail: vec3f, along: vec3f, allowance: f32) -> vec2f {
    if is_cap(onto) {
        let crossing = circle_crossing(tail - cap_toward(own, onto.normal), along, own.radius + allowance);
        return vec2f(max(crossing.x - crossing.y, 0.0), min(crossing.x + crossing.y, 1.0));
    }
    let strip = mat2x3f(own.axis, cross(own.axis, onto.normal));
    let half = vec2f(own.half + allowance, SIDE_WIDTH * own.radius);
    let start = (tail - onto.corner) * strip;
    let rate = along * strip;
    var span = select(MISSED, WHOLE, abs(rate.y) < 0.1 * abs(rate.x));
    span = narrowed(narrowed(span, half.x + start.x, rate.x), half.x - start.x, -rate.x);
    return narrowed(narrowed(span, half.y + start.y, rate.y), half.y - start.y, -rate.y);
}

// Cuts the outline of `piece` to the face `onto` of `other`. `side` is 1 if `piece` is a, and -1 if it is b.
fn cut(piece: Piece, outline: Facet, other: Piece, onto: Facet, side: f32) {
    let up = found.normal * side;
    let squareness = dot(up, onto.normal);
    if squareness < STEEPEST {
        return;
    }
    let allowance = 0.1 * SLOP * found.size;
    let onto_cylinder = is_cylinder(other) && onto.side_count > 0u;
    for (var i = 0u; i < max(outline.side_count, 1u); i++) {
        var line = segment_of(piece);
        if is_cylinder(piece) {
            line = cylinder_outline(cylinder_of(piece), outline, i);
        } else if !is_round(piece) {
            line = side_of(piece, outline, i);
        }
        var span = WHOLE;
        if onto_cylinder {
            let rises = onto.normal * mat2x3f(line[0] - onto.corner, line[1]) / squareness;
            span = span_on_cylinder(cylinder_of(other), onto, line[0] - up * rises.x, line[1] - up * rises.y, allowance);
        }
        for (var j = 0u; j < select(onto.side_count, 0u, onto_cylinder); j++) {
            let border = side_of(other, onto, j);
            let inward = normalize(cross(up, border[1]));
            span = narrowed(span, dot(inward, line[0] - border[0]) + allowance, dot(inward, line[1]));
        }
        let with_head = is_round(piece) || (is_cylinder(piece) && !is_cap(outline));
        let ends = select(0u, select(1u, 2u, span.y < 1.0 || with_head), span.x <= span.y);
        for (var end = 0u; end < ends; end++) {
            var point = line[0] + line[1] * select(span.x, span.y, end == 1u);
            var height = dot(onto.normal, point - onto.corner) / squareness;
            // A point beside the line of contact would keep a cylinder from rolling, so it is moved on to that.
            if onto_cylinder && !is_cap(onto) {
                let own = cylinder_of(other);
                let aside = rejected(point - up * height - onto.corner, own.axis);
                let sag = square(aside) / (2.0 * own.radius);
                point += up * sag - aside;
                height += sag;
            }
            add_point(point - up * select(piece.radius, height, side > 0.0), height - piece.radius);
        }
    }
}

// The ends of the stretch along which two capsules lie against each other.
fn side_by_side(a: Piece, b: Piece) {
    let core_a = segment_of(a);
    let core_b = segment_of(b);
    for (var end = 0u; end < 2u; end++) {
        let on_b = closest_points(core_a[0] + core_a[1] * f32(end), ZERO, core_b[0], core_b[1])[1];
        let between = closest_points(on_b, ZERO, core_a[0], core_a[1])[1] - on_b;
        if length(cross(between, found.normal)) < 0.1 * (a.radius + b.radius) {
            add_point(on_b + found.normal * b.radius, length(between) - a.radius - b.radius);
        }
    }
}
