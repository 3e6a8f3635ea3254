// Lists the pairs whose bounds overlap, in no particular order, and counts them by owner.

import package::collide::piece::{part_count, part_row, piece_of, reach_along};
import package::core::buffers::{bodies, buckets, counters, grid, motions};
import package::core::freedom::is_driven;
import package::core::grid::{ENTRY_ASLEEP, bucket_of, cell_at, cells_per_metre, key_of};
import package::core::math::{UP, ZERO, rotate};
import package::core::motion::{effects_index, may_collide, point_relative_to, position_of, relative_to, slack_of, travel_of};
import package::core::parts::{has_parts, next_part, search_parts};
import package::core::tables::is_ignored;
import package::core::tree::{boxes_overlap, next_item, search_tree};

@group(0) @binding(4) var<storage, read> aabbs: array<Aabb>;
@group(0) @binding(5) var<storage, read> old_pairs: array<Pair>;
@group(0) @binding(6) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(7) var<storage, read_write> offsets: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read> joints: array<Joint>;
@group(0) @binding(9) var<storage, read_write> marks: array<AtomicMarks>;

// Until the pairs are sorted, `manifold` is a pair's place among its owner's.
fn append(a: u32, b: u32, part: u32, flags: u32) {
    let index = atomicAdd(&counters.pairs, 1u);
    if index < capacities.pairs {
        pairs[index] = Pair(a, b, part, flags, NONE, atomicAdd(&offsets[a], 1u));
    }
}

// The bounds of one part of a compound.
fn reach_of_part(slot: u32, own: u32) -> Aabb {
    let body = bodies[slot];
    let piece = piece_of(body, part_row(body, own), ZERO);
    let travel = travel_of(body, motions[slot]);
    let pad = ROUNDING * (abs(position_of(body)) + body.outer) + MARGIN * body.inner + slack_of(body, motions[slot]);
    var reach = array<f32, 6>();
    for (var i = 0u; i < 6u; i++) {
        reach[i] = reach_along(piece, vec3f(vec3u(i % 3u) == vec3u(0u, 1u, 2u)) * select(1.0, -1.0, i < 3u));
    }
    let low = min(travel, ZERO) - (vec3f(reach[0], reach[1], reach[2]) + pad);
    let high = max(travel, ZERO) + (vec3f(reach[3], reach[4], reach[5]) + pad);
    return Aabb(position_of(body) + low, 0u, position_of(body) + high, 0u);
}

// Adds a pair for each triangle or part of one body that is in reach of the other.
fn add(a: u32, whole: Aabb, b: u32) {
    let other = bodies[b];
    if !may_collide(bodies[a], other) || is_ignored(a, b) {
        return;
    }
    let flags = flag(!has(other.flags, DYNAMIC), PAIR_ANCHORED);
    if !HAS_HULLS || (!has_parts(other) && !has(bodies[a].flags, COMPOUND)) {
        append(a, b, 0u, flags);
        return;
    }
    let back = -travel_of(other, motions[b]);
    let pad = slack_of(other, motions[b]);
    let count = part_count(bodies[a]);
    for (var own = min(count, 1u); own <= count; own++) {
        var reach = whole;
        if own > 0u {
            reach = reach_of_part(a, own);
        }
        let low = reach.low - position_of(other) + min(back, ZERO) - pad;
        let high = reach.high - position_of(other) + max(back, ZERO) + pad;
        let centre = point_relative_to(bodies[a], piece_of(bodies[a], part_row(bodies[a], own), ZERO).position, other);
        var parts = search_parts(other, low, high, centre);
        if !has_parts(other) && (other.kind == PLANE || length(min(max(ZERO, low), high)) <= other.outer) {
            append(a, b, 0u, flags | (own << OWN_SHIFT));
        }
        for (var part = next_part(&parts); part != NONE; part = next_part(&parts)) {
            append(a, b, part, flags | (own << OWN_SHIFT));
        }
    }
}

fn pair_joints(index: u32) {
    let joint = joints[index];
    if (joint.flags & (JOINT_ALIVE | JOINT_BROKEN)) != JOINT_ALIVE || !has(bodies[joint.a].flags, DYNAMIC) {
        return;
    }
    if has(joint.flags, JOINT_SEVERED) {
        atomicMax(&marks[joint.a].wake, flag(has(bodies[joint.a].flags, ASLEEP), WAKE_DEPTH));
        atomicMax(&marks[joint.b].wake, flag(has(bodies[joint.b].flags, ASLEEP), WAKE_DEPTH));
    }
    let anchored = joint.a == joint.b || !has(bodies[joint.b].flags, DYNAMIC);
    append(joint.a, joint.b, JOINT_PART | flag(!has(joint.flags, JOINT_COLLIDES), JOINT_APART) | index, flag(anchored, PAIR_ANCHORED));
    if is_driven(joint.turn) || is_driven(joint.travel) {
        atomicOr(&marks[joint.a].flags, MARK_RESTLESS);
        atomicOr(&marks[joint.b].flags, MARK_RESTLESS);
    }
}

fn add_moving(own: Aabb, near: Aabb) {
    let slot = own.index & ~ENTRY_ASLEEP;
    let other = near.index & ~ENTRY_ASLEEP;
    let is_dynamic = has(bodies[slot].flags, DYNAMIC);
    let other_is_dynamic = has(bodies[other].flags, DYNAMIC);
    let outer = bodies[slot].outer;
    let smaller = outer < bodies[other].outer || (outer == bodies[other].outer && slot < other);
    let owns = !other_is_dynamic || (is_dynamic && smaller);
    if is_dynamic || other_is_dynamic {
        let reach = Aabb(select(near.low, own.low, owns), 0u, select(near.high, own.high, owns), 0u);
        add(select(other, slot, owns), reach, select(slot, other, owns));
    }
}

// A body searches its own level and the coarser ones. A sleeper leaves its own to the bodies that are awake.
fn search_moving(place: u32) {
    let own = grid[place];
    let own_level = own.key >> 27u;
    let asleep = has(own.index, ENTRY_ASLEEP);
    var levels = select(plan.levels, plan.awake_levels & ~(1u << own_level), asleep) & (NONE << own_level);
    for (; levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let first = cell_at(own.low * cells_per_metre(level) - 0.5);
        let span = vec3u(cell_at(own.high * cells_per_metre(level) + 0.5) - first + 1);
        for (var n = 0u; n < span.x * span.y * span.z; n++) {
            let cell = first + vec3i(vec3u(n % span.x, n / span.x % span.y, n / (span.x * span.y)));
            let bucket = bucket_of(cell, level);
            let key = key_of(cell, level);
            let end = buckets[bucket + 1u];
            for (var i = buckets[bucket]; i < end; i++) {
                let near = grid[i];
                // A sleeper's index is above that of any body that is awake.
                let is_mine = select(level > own_level || near.index > own.index, !has(near.index, ENTRY_ASLEEP), asleep);
                if near.key == key && is_mine && boxes_overlap(own.low, own.high, near.low, near.high) {
                    add_moving(own, near);
                }
            }
        }
    }
}

fn keep_sleeping(index: u32) {
    let old = old_pairs[index];
    if old.manifold != NONE && old.part < JOINT_PART && has(bodies[old.a].flags & bodies[old.b].flags, ASLEEP) {
        append(old.a, old.b, old.part, (old.flags >> OWN_SHIFT) << OWN_SHIFT);
    }
}

fn search_fixed(slot: u32) {
    let body = bodies[slot];
    if !has(body.flags, MOVING) || body.kind == MESH {
        return;
    }
    let reach = aabbs[slot];
    let motion = motions[slot];

    // A plane is cheap, so it is taken even if only a deflection could reach it.
    let plane_reach = body.outer + MARGIN * body.inner + length(travel_of(body, motion)) + slack_of(body, motion);
    var statics = search_tree(select(NONE, params.fixed_tree, has(body.flags, DYNAMIC)), reach.low, reach.high);
    for (var near = next_item(&statics); near != NONE; near = next_item(&statics)) {
        let other = bodies[near];
        if other.kind != PLANE || dot(rotate(other.rotation, UP), relative_to(body, other)) < plane_reach {
            add(slot, reach, near);
        }
    }

    // Reaches back over the last step, to find a zone that the body went right through.
    let watched = has(params.flags, WITH_ZONE_EVENTS) && has(body.layers, params.event_layers);
    var zones = search_tree(params.zone_tree, reach.low + min(-motion.shift, ZERO), reach.high + max(-motion.shift, ZERO));
    for (var near = next_item(&zones); near != NONE; near = next_item(&zones)) {
        if has(bodies[near].mask, body.layers) && (watched || (effects_index(bodies[near]) != NONE && has(body.flags, DYNAMIC))) {
            append(slot, near, 0u, PAIR_ZONE);
        }
    }
}
