// Where a piece at the origin, moved along a line, first touches another.

import package::collide::boxes::wider;
import package::collide::cylinder::{PLANES_ON_LINE, cylinder_of, facet_on_line};
import package::collide::gap::{Query, find_gap};
import package::collide::piece::{Piece, buries, facet_of, facet_toward, is_cylinder, moved, side_of};
import package::core::math::{UP, ZERO};

struct Touch {
    // Minus the depth if they overlap at the start, and HUGE for a miss.
    distance: f32,
    // From b toward a.
    normal: vec3f,
    // On b.
    point: vec3f,
}

const MISS = Touch(HUGE, ZERO, ZERO);

// How far a cast has come. Once no steps are left, `touch` is its result.
struct Cast {
    touch: Touch,
    flown: f32,
    steps_left: u32,
}

const NEW_CAST = Cast(MISS, 0.0, CAST_STEPS);

// Takes one step of a cast. Lengths within `tolerance` count as zero. What touches at the start is hit only by going
// further in.
fn advance_cast(so_far: Cast, a: Piece, b: Piece, direction: vec3f, reach: f32, tolerance: f32) -> Cast {
    let is_buried = buries(b, UP * tolerance);
    let is_ray = a.kind == SPHERE && a.radius == 0.0 && !is_buried;
    if is_ray && b.kind == TRIANGLE {
        return ended(ray_and_triangle(b, direction, tolerance));
    }
    if is_ray && (b.kind == BOX || b.kind == HULL) {
        return ended(ray_and_faces(b, direction, tolerance));
    }
    return close_in(so_far, a, b, direction, reach, select(tolerance, 0.0, is_buried));
}

fn ended(touch: Touch) -> Cast {
    return Cast(touch, 0.0, 0u);
}

// Where a ray straight down from the origin meets a plane, a cylinder or a polytope from outside.
fn under_foot(b: Piece, tolerance: f32) -> Touch {
    var touch = MISS;
    if b.kind == TRIANGLE {
        touch = ray_and_triangle(b, -UP, tolerance);
    } else if b.kind != PLANE {
        touch = ray_and_faces(b, -UP, tolerance);
    } else if b.map[1].y > 1e-3 {
        let fall = -dot(b.map[1], b.position) / b.map[1].y;
        touch = Touch(fall, b.map[1], -UP * fall);
    }
    touch.distance = select(HUGE, touch.distance, touch.distance > 0.0);
    return touch;
}

fn ray_and_triangle(b: Piece, direction: vec3f, tolerance: f32) -> Touch {
    let facet = facet_toward(b, -direction);
    let height = -dot(facet.normal, facet.corner);
    let descent = -dot(facet.normal, direction);
    var within = height >= -tolerance && descent >= 1e-9;
    let flown = max(height, 0.0) / max(descent, 1e-9);
    for (var i = 0u; i < facet.side_count; i++) {
        let side = side_of(b, facet, i);
        within = within && dot(normalize(cross(facet.normal, side[1])), direction * flown - side[0]) >= -tolerance;
    }
    return Touch(select(HUGE, flown, within), facet.normal, direction * flown);
}

// The ray is inside from the last face that it enters to the first that it leaves.
fn ray_and_faces(b: Piece, direction: vec3f, tolerance: f32) -> Touch {
    var enters = -HUGE;
    var leaves = HUGE;
    // Each is a face's normal, and the origin's height over it.
    var entry = vec4f(UP, -HUGE);
    var nearest = entry;
    for (var i = 0u; i < select(b.polytope.face_count, PLANES_ON_LINE, is_cylinder(b)); i++) {
        var facet = facet_of(b, i);
        if is_cylinder(b) {
            facet = facet_on_line(cylinder_of(b), i, ZERO, direction);
        }
        let face = vec4f(facet.normal, -dot(facet.normal, facet.corner));
        let descent = -dot(facet.normal, direction);
        nearest = wider(nearest, face);
        if descent <= 1e-9 {
            leaves = min(leaves, (face.w - tolerance) / min(descent, -1e-9));
        } else if face.w / descent > enters {
            enters = face.w / descent;
            entry = face;
        }
    }
    if nearest.w < -tolerance {
        return Touch(nearest.w, nearest.xyz, -nearest.xyz * nearest.w);
    }
    let flown = max(enters, 0.0);
    return Touch(select(HUGE, flown, entry.w >= -tolerance && flown <= leaves), entry.xyz, direction * flown);
}

// Moves up to the plane that parts them: a step of Newton's method on a convex distance.
fn close_in(so_far: Cast, a: Piece, b: Piece, direction: vec3f, reach: f32, tolerance: f32) -> Cast {
    let flown = so_far.flown;
    let gap = find_gap(a, moved(b, -direction * flown), Query(HUGE, tolerance, 0u));
    let point = gap.point + direction * flown;
    if so_far.steps_left == CAST_STEPS && gap.separation < -tolerance {
        return ended(Touch(gap.separation, gap.normal, point));
    }
    let closing = -dot(direction, gap.normal);
    if closing <= 1e-6 || reach == 0.0 {
        return ended(MISS);
    }
    if gap.separation <= tolerance + ROUNDING * flown {
        return ended(Touch(max(flown + gap.separation / max(closing, 0.1), 0.0), gap.normal, point));
    }
    let next = flown + gap.separation / closing;
    return Cast(MISS, next, flag(next <= reach, so_far.steps_left - 1u));
}
