// The second half of the narrowphase: each contact's points, with the impulses that it had in the last step.

import package::collide::clip::{add_point, clip, found, found_points, least_gap, reduce_points};
import package::collide::piece::{Piece, facet_of, has_cap_at, may_be_flat, piece_of};
import package::core::buffers::motions;
import package::core::context::{PairContext, carries, context_of, followed, piece_a, piece_b, reach_of, tolerance_of};
import package::core::manifold::{moved_by, warmed};
import package::core::math::{ZERO, reciprocal, sum4, tangents, unit_or};
import package::core::motion::{point_relative_to, relative_to};
import package::core::surfaces::{own_surface, paired, surface_of};
import package::generated::fresh_manifolds::{load_fresh_manifold, store_fresh_manifold};
import package::generated::old_manifolds::load_old_manifold;
import package::generated::writable_manifolds::{load_manifold, store_manifold};

@group(0) @binding(4) var<storage, read> axes: array<Axis>;
@group(0) @binding(6) var<storage, read> pairs: array<Pair>;
@group(0) @binding(7) var<storage, read> contact_entries: array<ContactEntry>;

// Writes the points of a contact that is not reused, or for a joint, a contact with none. Within a solve, it is run
// again on the tracked ones.
fn find_manifolds(at: u32) {
    let index = contact_entries[at].pair;
    let pair = pairs[index];
    if pair.part >= JOINT_PART {
        var manifold = Manifold();
        manifold.a = pair.a;
        manifold.b = pair.b;
        manifold.separations = vec4f(UNUSED);
        store_fresh_manifold(at, manifold);
    } else if !has(pair.flags, PAIR_REUSED) {
        let context = context_of(pair, false);
        let ours = piece_a(context, axes[index].time);
        let theirs = piece_b(context);
        // What needs no points waits in memory while they are found, which spares registers.
        store_fresh_manifold(at, without_points(context, axes[index], ours, theirs));
        find_points(context, axes[index], ours, theirs);
        store_fresh_manifold(at, with_points(load_fresh_manifold(at)));
    }
}

// Gives a contact what it had in the last step.
fn recall_manifolds(at: u32) {
    let pair = pairs[contact_entries[at].pair];
    if pair.part >= JOINT_PART {
        return;
    }
    let context = context_of(pair, false);
    var manifold = Manifold();
    if pair.previous != NONE {
        manifold = followed(context, load_old_manifold(pair.previous));
    }
    if !has(pair.flags, PAIR_REUSED) {
        manifold = warmed(load_manifold(at), manifold);
    }
    if at < plan.segments[DORMANT].x {
        manifold.impact_speed = 0.0;
        manifold.total_impulse = 0.0;
        manifold.age += params.dt;
        manifold.rest_offset = clamp(next_rest_offset(manifold), 0.0, MAX_REST_OFFSET * context.size);
    }
    store_manifold(at, manifold);
}

// Moves the offset toward the one at which the load-bearing points just touch.
fn next_rest_offset(manifold: Manifold) -> f32 {
    let share = min(params.dt / REST_TIME, 0.1);
    let borne = sum4(manifold.impulses);
    if borne <= 0.0 {
        return manifold.rest_offset * (1.0 - share);
    }
    let sunk = -dot(manifold.impulses, manifold.separations) / borne;
    let youth = select(1.0, saturate(2.0 - 2.0 * manifold.age / SETTLING_TIME), sunk > 0.0);
    let is_level = abs(dot(manifold.normal, params.up)) > LEVEL;
    return manifold.rest_offset + sunk * select(youth * share, min(params.dt / LEVEL_REST_TIME, 0.1), is_level);
}

fn find_points(context: PairContext, axis: Axis, a: Piece, b: Piece) {
    let closed = -axis.time * dot(context.own.travel, axis.normal);
    let least = axis.separation - closed;
    found.count = 0u;
    found.normal = axis.normal;
    found.reach = max(reach_of(context, context.own, axis.normal) - closed, least + MARGIN * context.size);
    found.size = context.size;
    if has(context.pair.flags, PAIR_IDLE) {
        return;
    }
    if !HAS_ROUND_SHAPES || (a.kind != SPHERE && b.kind != SPHERE) {
        let is_plane = context.b.kind == PLANE || has(context.pair.flags, PAIR_WHOLE_PLANE);
        clip(a, b, is_plane, axis.point);
    }
    // The faces that were cut may miss the nearest point, as when two edges cross.
    if !has(context.pair.flags, PAIR_FACE_ONLY) && least_gap() > least + 2.0 * tolerance_of(context, SLOP) {
        add_point(axis.point, least);
    }
    reduce_points();
}

// The friction, restitution and rolling friction of a contact.
fn coefficients_of(context: PairContext, axis: Axis) -> vec3f {
    let a = own_surface(context.a, context.pair.a);
    let b = surface_of(context.b, context.pair.b, point_relative_to(context.a, axis.point, context.b));
    return paired(a.material, b.material, vec3f(sqrt(a.coefficients.x * b.coefficients.x), max(a.coefficients.yz, b.coefficients.yz)));
}

// Its anchors and separations are those of a point at the origin of the pieces. With no points to place, its `u` holds
// the lead.
fn without_points(context: PairContext, axis: Axis, ours: Piece, theirs: Piece) -> Manifold {
    let radii = vec2f(ours.radius, theirs.radius);
    let a = context.a;
    let b = context.b;
    let is_tracked = has(context.pair.flags, PAIR_TRACKED);
    var manifold = Manifold();
    manifold.a = context.pair.a;
    manifold.b = context.pair.b;
    let bouncy = has(a.flags | b.flags, BOUNCY);
    let coefficients = coefficients_of(context, axis);
    manifold.friction = select(coefficients.x, 0.0, bouncy);
    manifold.restitution = select(coefficients.y, 1.0, bouncy);
    manifold.normal = axis.normal;
    manifold.anchor_a = -context.own.travel * axis.time;
    manifold.separations = vec4f(dot(manifold.anchor_a, axis.normal));
    manifold.u = vec4f(context.lead, 0.0);
    // What rides on a turning face follows an arc. The face's velocity half way along it points along the chord.
    let rides = carries(context) && may_be_flat(theirs, axis.normal) && has(context.pair.flags, PAIR_LOADED);
    let ridden = select(ZERO, context.step.travel * select(0.5, 0.5 * params.h / params.dt, is_tracked), rides);
    manifold.anchor_b = ridden - relative_to(b, a);
    let round_radius = select(max(radii.x, radii.y), min(radii.x, radii.y), all(radii > vec2f()));
    let rolling_friction = coefficients.z;
    manifold.rolling_arm = rolling_friction * round_radius;
    if HAS_ROLLING_FRICTION && rolling_friction > 0.0 && round_radius == 0.0 {
        manifold.rolling_arm = rolling_friction * rolling_radius(context);
    }
    // A cap's points must follow its deepest one round the rim, so they are found again after the least motion.
    let on_cap = has_cap_at(ours, axis.normal) || has_cap_at(theirs, axis.normal);
    // One that lasts only a substep is not worth keeping.
    manifold.drift = select(select(0.0, (REUSE - SLOP) * context.size, on_cap), UNUSED, is_tracked);
    return manifold;
}

// Adds the points that have been found, and takes back what the lead did to their gaps.
fn with_points(bare: Manifold) -> Manifold {
    // Friction acts amid the points that are nearest to touching.
    let least = least_gap();
    var centre = vec4f();
    var total = 0.0;
    for (var i = 0u; i < found.count; i++) {
        let weight = max(1.0 - (found_points[i].w - least) / (MARGIN * found.size), 0.0);
        centre += found_points[i] * weight;
        total += weight;
    }
    centre *= reciprocal(total);

    var manifold = bare;
    manifold.anchor_a += centre.xyz + bare.normal * centre.w;
    manifold.anchor_b += centre.xyz;
    manifold.drift = select(UNUSED, bare.drift, total > 0.0);
    let across = tangents(bare.normal);
    let points = mat4x4f(found_points[0] - centre, found_points[1] - centre, found_points[2] - centre, found_points[3] - centre);
    let used = vec4u(0u, 1u, 2u, 3u) < vec4u(found.count);
    let gaps = vec4f(found_points[0].w, found_points[1].w, found_points[2].w, found_points[3].w);
    manifold.u = select(vec4f(), vec4f(across[0], 0.0) * points, used);
    manifold.v = select(vec4f(), vec4f(across[1], 0.0) * points, used);
    manifold.separations = select(vec4f(UNUSED), bare.separations + gaps, used);
    manifold.separations -= moved_by(manifold, mat2x3f(ZERO, bare.u.xyz), mat2x3f()).opened;
    return manifold;
}

// The inner radius of a's section across the axis that it rolls about; of a wheel, that is not half its width.
fn rolling_radius(context: PairContext) -> f32 {
    let axis = unit_or(motions[context.pair.a].angular - motions[context.pair.b].angular, ZERO);
    let whole = piece_of(context.a, 0u, ZERO);
    var least = HUGE;
    for (var i = 0u; i < whole.polytope.face_count; i++) {
        let facet = facet_of(whole, i);
        let along = dot(facet.normal, axis);
        least = min(least, dot(facet.normal, facet.corner) * inverseSqrt(max(1.0 - along * along, 1e-6)));
    }
    return least;
}
