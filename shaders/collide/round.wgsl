// Gaps of spheres and capsules, whose cores are segments.

import package::collide::gap::Query;
import package::collide::piece::{Gap, Piece, edge_of, normal_across, place, segment_of, separation_along};
import package::collide::polytopes::widest_face;
import package::core::math::{UP, ZERO, closest_points, hash, reciprocal, square, unit_or};

fn two_round(a: Piece, b: Piece, seed: u32) -> Gap {
    let core_a = segment_of(a);
    let core_b = segment_of(b);
    let nearest = closest_points(core_a[0], core_a[1], core_b[0], core_b[1]);
    let apart = distance(nearest[0], nearest[1]);
    var normal = (nearest[0] - nearest[1]) * reciprocal(apart);
    if apart <= 1e-4 * a.radius {
        normal = any_across(core_a[1], core_b[1], seed);
    }
    return Gap(normal, apart - a.radius - b.radius, nearest[1] + normal * b.radius, false);
}

// A direction at right angles to two segments that meet, taken from `seed` where they leave a choice.
fn any_across(d: vec3f, e: vec3f, seed: u32) -> vec3f {
    let random = vec3f((vec3u(hash(seed)) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 511.5;
    let across = cross(d, e);
    if square(across) > 1e-6 * square(d) * square(e) {
        return normalize(across);
    }
    return unit_or(cross(select(e, d, square(d) > square(e)), random), normalize(random));
}

fn round_and_polytope(a: Piece, b: Piece, query: Query) -> Gap {
    var best = widest_face(a, b, -HUGE);
    if best.separation > query.limit {
        return best;
    }
    let face_separation = best.separation + CURVED_SLOP * query.slop;
    let core = segment_of(a);
    var nearest = mat2x3f();
    var least = HUGE;
    var along = UP;
    for (var i = 0u; i < b.polytope.edge_count; i++) {
        let edge = edge_of(b, i);
        let points = closest_points(core[0], core[1], place(b, edge.tail), b.map * edge.along);
        if square(points[0] - points[1]) < least {
            nearest = points;
            along = b.map * edge.along;
            least = square(points[0] - points[1]);
        }
        // Only a core that passes through the polytope needs these.
        if face_separation < -a.radius + query.slop {
            let normal = normal_across(b, edge, core[1]);
            let separation = dot(normal, core[0] - points[1]) - a.radius;
            if any(normal != ZERO) && separation > max(face_separation, best.separation) {
                best = Gap(normal, separation, points[1], false);
            }
        }
    }
    if sqrt(least) > 1e-4 * a.radius {
        // Rounding tilts the normal along its edge, and a long edge makes much of that.
        let apart = nearest[0] - nearest[1];
        let tilt = along * (dot(apart, along) / square(along));
        let is_rounding = length(tilt) < min(2.0 * ROUNDING * length(along), 0.1 * length(apart));
        let normal = normalize(select(apart, apart - tilt, is_rounding));
        let separation = separation_along(a, b, normal);
        if separation > max(face_separation, best.separation) {
            best = Gap(normal, separation, nearest[1], false);
        }
    }
    return best;
}
