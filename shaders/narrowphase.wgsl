// The first half of the narrowphase: which pairs need a contact, and along what normal. Within a solve, it is run
// again on the tracked pairs.

import package::collide::gap::{Query, sweep};
import package::collide::piece::{facet_toward, lies_under, moved};
import package::core::buffers::motions;
import package::core::context::{
    PairContext, close_flag, context_of, followed, piece_a, piece_b, reach_of, tolerance_of,
};
import package::core::math::{ZERO, least4};
import package::core::motion::{bears, relative_to};
import package::generated::old_manifolds::load_old_manifold;

@group(0) @binding(4) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(5) var<storage, read_write> axes: array<Axis>;

struct Finding {
    flags: u32,
    axis: Axis,
}

// Whether a joint keeps a pair's bodies from colliding. Such joints sort last among a pair's parts.
fn is_tied_apart(index: u32) -> bool {
    var last = index;
    while params.joints > 0u && last + 1u < plan.pairs && pairs[last + 1u].a == pairs[index].a && pairs[last + 1u].b == pairs[index].b {
        last++;
    }
    return pairs[last].part >= (JOINT_PART | JOINT_APART);
}

fn find_axes(index: u32) {
    let is_joint = pairs[index].part >= JOINT_PART;
    let is_again = has(pairs[index].flags, PAIR_TRACKED);
    if !is_again && (is_joint || is_tied_apart(index)) {
        pairs[index].flags = (pairs[index].flags & ~PAIR_FACING) | flag(is_joint, PAIR_CONTACT | PAIR_CLOSE | PAIR_LOADED);
        axes[index] = Axis();
        return;
    }
    let pair = pairs[index];
    let context = context_of(pair, !has(pair.flags, PAIR_ZONE));
    let disturbed = has(context.a.flags | context.b.flags, DISTURBED);
    let resting = has(context.a.flags, ASLEEP) && has(context.b.flags, ASLEEP | FIXED | ZONE) && !disturbed;
    var finding = Finding();
    var settled = resting && !is_again && !has(pair.flags, PAIR_ZONE);
    var touched = false;
    var loaded = false;

    if pair.previous != NONE && !is_again {
        let old = load_old_manifold(pair.previous);
        let now = followed(context, old);
        touched = least4(old.separations) < TOUCH * context.size;
        loaded = old.total_impulse > 0.0;
        settled = !disturbed && now.drift + length(context.step.travel) + context.step.swing < REUSE * context.size;
        let axis = Axis(old.normal, least4(now.separations), ZERO, 0.0);
        finding = Finding(PAIR_CONTACT | PAIR_REUSED | (pair.flags & PAIR_FACING) | close_flag(context, axis), axis);
    } else if context.b.kind == EVERYWHERE || (resting && has(pair.flags, PAIR_ZONE) && has(pair.flags, PAIR_WAS_INSIDE)) {
        finding.flags = PAIR_INSIDE;
        settled = true;
    }
    if !settled {
        finding = look_afresh(context, disturbed);
        finding.flags |= select(flag(is_again, PAIR_IDLE), context.pair.flags & PAIR_TRACKED, finding.flags != 0u);
    }

    let parted = touched && (!has(finding.flags, PAIR_CONTACT) || finding.axis.separation >= TOUCH * context.size);
    pairs[index].flags = (pair.flags & ~select(PAIR_FACING, PAIR_OF_SUBSTEP, is_again)) | finding.flags | flag(parted, PAIR_PARTED) | flag(loaded, PAIR_LOADED);
    axes[index] = finding.axis;
}

// A zone is swept back over the last step, and anything else forward. A tracked pair that may meet later in the step,
// though not in this substep, is idle.
fn look_afresh(context: PairContext, disturbed: bool) -> Finding {
    let pair = context.pair;
    let is_zone = has(pair.flags, PAIR_ZONE);
    let path = select(context.own.travel, -motions[pair.a].shift, is_zone);
    let limit = select(context.step.margin + length(context.step.travel), length(path), is_zone);
    let none = Finding(0u, Axis(ZERO, UNUSED, ZERO, 0.0));
    if context.b.kind < PLANE && length(relative_to(context.b, context.a)) > context.a.outer + context.b.outer + limit {
        return none;
    }
    let a = piece_a(context, 0.0);
    let b = piece_b(context);
    let query = Query(limit, tolerance_of(context, SLOP), (pair.a * 0x9e3779b9u) ^ pair.b);
    let may_cross = has(params.flags, WITH_ZONE_EVENTS) && !has(pair.flags, PAIR_WAS_INSIDE) && !disturbed;
    let swept = sweep(a, b, select(path, ZERO, is_zone && !may_cross), query);

    if is_zone {
        let met = !swept.missed && -dot(path, swept.gap.normal) * (1.0 - swept.time) > swept.gap.separation + query.slop;
        let is_inside = swept.time == 0.0 && swept.gap.separation < 0.0;
        return Finding(select(flag(may_cross && met, PAIR_CROSSED), PAIR_INSIDE, is_inside), Axis());
    }
    let gap = swept.gap;
    let time = swept.time;
    let axis = Axis(gap.normal, gap.separation - time * dot(path, gap.normal), gap.point, time);
    // What a one-way body already bears may sink in as far as its load takes it.
    if !bears(context.b, gap.normal, select(0.0, -axis.separation / context.size, pair.previous == NONE)) {
        return none;
    }
    // A path that misses needs no contact, unless turning could still close the gap.
    if axis.separation >= select(reach_of(context, context.own, gap.normal), context.own.swing, swept.missed) {
        if has(pair.flags, PAIR_TRACKED) && axis.separation < reach_of(context, context.step, gap.normal) {
            return Finding(PAIR_CONTACT | PAIR_IDLE | close_flag(context, axis), axis);
        }
        return none;
    }
    var facing = has(params.flags, WITH_SEAMS) && has(pair.flags, PAIR_ANCHORED) && gap.on_face;
    if facing && b.kind != PLANE {
        facing = lies_under(b, facet_toward(b, gap.normal), moved(a, path * time), tolerance_of(context, SEAM));
    }
    return Finding(PAIR_CONTACT | close_flag(context, axis) | flag(facing, PAIR_FACING), axis);
}
