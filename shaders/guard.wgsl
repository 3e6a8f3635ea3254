// The last defence against tunnelling: cuts short the shifts of the dynamic bodies that need it.

import package::collide::piece::{part_row, piece_of};
import package::core::buffers::{bodies, grid, motions};
import package::core::grid::ENTRY_ASLEEP;
import package::core::grid_search::{next_entry, search_grid};
import package::core::math::{ZERO, chord, closest_points};
import package::core::motion::{may_collide, relative_to, rotation_of, slack_of};
import package::core::paths::{Path, box_around, share_before_ball, stop_path};
import package::core::tables::is_ignored;
import package::core::tree::parts_of;
import package::generated::geometry::load_node;

@group(0) @binding(4) var<storage, read_write> marks: array<AtomicMarks>;
@group(0) @binding(5) var<storage, read> loads: array<Load>;
// The shift that each slot may take. The guard reads other bodies' motions, so it leaves them alone.
@group(0) @binding(6) var<storage, read_write> scratch: array<vec3f>;

fn guard_bodies(slot: u32) {
    let motion = motions[slot];
    let told = atomicLoad(&marks[slot].flags);
    let swing = select(0.0, length(motion.delta_rotation) * bodies[slot].outer, has(bodies[slot].flags, COMPOUND));
    let is_slow = length(motion.shift) + swing < GUARDED_SHIFT * bodies[slot].inner;
    var shift = motion.shift;
    if has(motion.flags, DYNAMIC) && (!is_slow || has(told, MARK_DEEP | MARK_NEAR_MOVER)) {
        let expected = loads[slot].start * params.dt;
        // One that was only slowed, and went less than its size, has passed nothing.
        let nearest = select(closest_points(shift, ZERO, ZERO, expected)[1], expected, length(shift) > bodies[slot].inner);
        let allowed = STRUCK * bodies[slot].inner + slack_of(bodies[slot], BodyMotion());
        let is_struck = distance(shift, nearest) > allowed && may_be_held(bodies[slot].flags, told);
        shift = guarded_shift(slot, select(KINEMATIC, MOVING, is_struck));
    }
    scratch[slot] = shift;
}

// Whether it can be stopped for the sake of another dynamic body. That would tear joints, and could leave it behind a
// wall that moves, or a part of a compound inside any.
fn may_be_held(flags: u32, told: u32) -> bool {
    return (flags & (DYNAMIC | COMPOUND)) == DYNAMIC && !has(told, MARK_JOINTED | MARK_NEAR_MOVER);
}

fn guarded_shift(slot: u32, obstacles: u32) -> vec3f {
    var parts = 0u;
    if has(bodies[slot].flags, COMPOUND) {
        parts = (load_node(parts_of(bodies[slot])).span + 1u) / 2u;
    }
    var shift = motions[slot].shift;
    var is_blocked = false;
    // Stopping one part moves the others, so they all meet the fixed faces once more.
    for (var own = min(parts, 1u); own <= 2u * parts; own++) {
        let body = bodies[slot];
        let piece = piece_of(body, part_row(body, own - flag(own > parts, parts)), ZERO);
        let path = Path(piece.position, piece.position + chord(rotation_of(motions[slot]), piece.position) + shift, piece.inner);
        let stop = stop_path(body, slot, path, flag(own <= parts, obstacles));
        shift += select(stop.end - path.end, ZERO, stop.end == path.end);
        is_blocked = is_blocked || (stop.slot != NONE && has(bodies[flag(stop.slot != NONE, stop.slot)].flags, DYNAMIC));
    }
    if is_blocked {
        hold_strikers(slot, shift);
    }
    return shift;
}

// What struck a body that has been stopped would run on through it. A far larger one is left to.
fn hold_strikers(slot: u32, shift: vec3f) {
    let body = bodies[slot];
    let around = box_around(body, Path(ZERO, shift, body.inner));
    var moving = search_grid(around[0], around[1]);
    for (var entry = next_entry(&moving); entry != NONE; entry = next_entry(&moving)) {
        let near = grid[entry].index & ~ENTRY_ASLEEP;
        let other = bodies[near];
        let told = atomicLoad(&marks[near].flags) & ((1u << MARK_HELD_SHIFT) - 1u);
        let start = relative_to(other, body);
        let share = share_before_ball(shift, body.inner, Path(start, start + motions[near].shift, other.inner));
        let is_loose = may_be_held(other.flags, told) && may_collide(body, other) && !is_ignored(slot, near);
        if near != slot && is_loose && other.outer < 2.0 * body.outer && share < 1.0 {
            atomicMax(&marks[near].flags, (u32((1.0 - share) * MARK_HELD_WHOLE) << MARK_HELD_SHIFT) | told);
        }
    }
}
