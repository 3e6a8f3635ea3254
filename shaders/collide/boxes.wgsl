// The gap between two boxes, from their fifteen separating axes.

import package::collide::gap::Query;
import package::collide::piece::{Gap, Piece, over_face, place, support};
import package::core::math::{UP, ZERO, closest_points, square, unit_or};

// A unit axis turned to point from b toward a, with the separation along it in w.
fn measure_boxes(a: Piece, b: Piece, axis: vec3f) -> vec4f {
    let between = dot(axis, a.position - b.position);
    let widths = dot(abs(axis * a.map) + abs(axis * b.map), vec3f(1.0));
    return vec4f(select(-axis, axis, between >= 0.0), abs(between) - widths);
}

fn wider(best: vec4f, next: vec4f) -> vec4f {
    return select(best, next, next.w > best.w);
}

fn widest_of(a: Piece, b: Piece, axes: mat3x3f) -> vec4f {
    return wider(wider(measure_boxes(a, b, axes[0]), measure_boxes(a, b, axes[1])), measure_boxes(a, b, axes[2]));
}

fn unit_columns(map: mat3x3f) -> mat3x3f {
    return mat3x3f(normalize(map[0]), normalize(map[1]), normalize(map[2]));
}

// Of the four edges along the stored axis `axis`, the one farthest along `direction`.
fn outermost_edge(piece: Piece, axis: vec3f, direction: vec3f) -> mat2x3f {
    let corner = select(vec3f(-1.0), vec3f(1.0), (direction * piece.map >= ZERO) & (axis == ZERO));
    return mat2x3f(place(piece, corner), 2.0 * (piece.map * axis));
}

fn stored_axis(index: u32) -> vec3f {
    return vec3f(vec3u(index) == vec3u(0u, 1u, 2u));
}

fn two_boxes(a: Piece, b: Piece, query: Query) -> Gap {
    let axes_a = unit_columns(a.map);
    let axes_b = unit_columns(b.map);
    let face_b = widest_of(a, b, axes_b).xyz;
    var best = over_face(a, face_b, support(b, face_b));
    let face_a = widest_of(a, b, axes_a);
    if face_a.w > best.separation + query.slop {
        best = Gap(face_a.xyz, face_a.w, support(b, face_a.xyz), false);
    }
    if best.separation > query.limit {
        return best;
    }

    var crossing = vec4f(ZERO, best.separation + query.slop);
    var chosen = NONE;
    for (var n = 0u; n < 9u; n++) {
        let across = cross(axes_a * stored_axis(n / 3u), axes_b * stored_axis(n % 3u));
        let next = measure_boxes(a, b, unit_or(across, UP));
        if square(across) > 1e-6 && next.w > crossing.w {
            crossing = next;
            chosen = n;
        }
    }
    if chosen == NONE {
        return best;
    }
    let edge_a = outermost_edge(a, stored_axis(chosen / 3u), -crossing.xyz);
    let edge_b = outermost_edge(b, stored_axis(chosen % 3u), crossing.xyz);
    return Gap(crossing.xyz, crossing.w, closest_points(edge_a[0], edge_a[1], edge_b[0], edge_b[1])[1], false);
}
