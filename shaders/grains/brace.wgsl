// A substep of the contacts between grains and bodies. `src/cpu/grains/brace.rs` gives the reasoning.

@group(0) @binding(4) var<storage, read> geometry: array<vec4u>;
@group(0) @binding(5) var<storage, read> grains_before: array<Grain>;
@group(0) @binding(6) var<storage, read_write> grains_after: array<Grain>;
@group(0) @binding(7) var<storage, read_write> walls: array<Wall>;
@group(0) @binding(8) var<storage, read_write> shoves: array<AtomicShove>;

// A body, as a wall sees it.
struct Brace {
    arm: vec3f,
    is_dynamic: bool,
    shares: f32,
    inverse_mass: vec3f,
    inverse_inertia: mat3x3f,
    // At the contact.
    velocity: vec3f,
    spin: vec3f,
}

var<private> held: Grain;
var<private> held_mass: f32;
var<private> held_walks: bool;
// An agent's legs have pushed in this substep.
var<private> has_strode: bool;

// One thread per grain: the thread of its first wall solves all of them, and the others return.
fn brace(first: u32) {
    let index = walls[first].grain;
    if index == NONE || (first > 0u && walls[first - 1u].grain == index) {
        return;
    }
    held = grains_after[index];
    held_mass = mass_of(held, family_of(held));
    held_walks = walks(family_of(held));
    has_strode = false;
    var end = first;
    var used = 0u;
    for (; end < plan.walls && walls[end].grain == index; end++) {
        used += u32(walls[end].flags != 0u);
        held.velocity += push_direction(walls[end]) * (walls[end].pressure / held_mass);
    }
    var touches = 0u;
    for (var n = 0u; n < min(used, 2u) * (end - first); n++) {
        let place = first + n % (end - first);
        if walls[place].flags != 0u {
            touches += u32(solve_wall(place, n < end - first));
        }
    }
    held.state = with_touches(held.state, touches_of(held) + touches);
    let grain = finished(held, grains_before[index]);
    for (var place = first; place < end; place++) {
        if has(walls[place].flags, WALL_BOUNCED) {
            walls[place].flags &= ~WALL_BOUNCED;
            walls[place].pressure = 0.0;
        }
        walls[place].gap += dot(walls[place].normal, between(grain, grains_before[index]));
    }
    grains_after[index] = grain;
}

// The ground bears an agent straight up, so that it does not slide down a slope.
fn push_direction(wall: Wall) -> vec3f {
    return select(wall.normal, UP, held_walks && wall.normal.y > GROUND);
}

// The speed of the body's share at the contact, per unit of impulse along `direction`.
fn mobility_of(side: Brace, direction: vec3f) -> f32 {
    let lever = cross(side.arm, direction);
    return side.shares * (dot(direction, side.inverse_mass * direction) + dot(lever, side.inverse_inertia * lever));
}

// Returns whether it may push in the next substep.
fn solve_wall(place: u32, first: bool) -> bool {
    let wall = walls[place];
    let body = solver_velocities[solver_indices[wall.slot]];
    let pose = solver_poses[solver_indices[wall.slot]];
    let is_dynamic = has(body.flags, DYNAMIC);
    if !first && (is_dynamic || has(wall.flags, WALL_BOUNCED)) {
        return false;
    }
    if !is_tame(body.linear) || !is_tame(body.angular) {
        return false;
    }
    let side = Brace(
        wall.arm,
        is_dynamic,
        f32(max(atomicLoad(&shoves[wall.slot].shares), 1u)),
        free_axes(body.flags) * body.inverse_mass,
        world_inverse_inertia(pose),
        body.linear + cross(body.angular, wall.arm),
        body.angular,
    );
    let gap = wall.gap - dot(wall.normal, pose.shift + cross(pose.turn, wall.arm));
    if held_walks && wall.normal.y > GROUND && gap < FOOTING && !has_strode {
        has_strode = true;
        recoil(wall.slot, side, stride(side), ZERO);
    }
    let along = push_direction(wall);
    let own = dot(wall.normal, along) / held_mass;
    // As it would be without this wall.
    let closing = dot(wall.normal, side.velocity - held.velocity) + wall.pressure * own;
    let near = first && gap < GRAIN_TOUCH * held.radius + 2.0 * max(closing, 0.0) * params.h;
    if near && is_dynamic {
        atomicAdd(&shoves[wall.slot].next_shares, 1u);
    }
    let softness = f32(is_dynamic) * YIELD * wall.pressure * own;
    let least = select(min(-gap * PUSH / params.h - softness, WALL_PUSH_SPEED), -gap / params.h, gap > 0.0);
    let is_impact = first && !held_walks && touches_of(held) == 0u && wall.pressure == 0.0 && closing + least > 0.0;
    let bounces = is_impact && wall.restitution * closing > least_bounce();
    let push = max(closing + select(least, wall.restitution * closing, bounces), 0.0) / (own + mobility_of(side, along));
    held.velocity += along * ((push - wall.pressure) / held_mass);
    walls[place].pressure = push;
    if push == 0.0 {
        walls[place].grip = select(wall.grip, ZERO, first);
        return near;
    }
    if bounces {
        walls[place].flags |= WALL_BOUNCED;
        held.position += in_ticks(wall.normal * (-(1.0 + wall.restitution) * max(gap, 0.0)));
    }
    var rubbed = mat2x3f();
    if first && !held_walks {
        rubbed = rub(place, side, push);
    }
    recoil(wall.slot, side, along * push + rubbed[0], rubbed[1]);
    return near;
}

// Gives a body the reverse of an impulse and an angular impulse on the grain.
fn recoil(slot: u32, side: Brace, impulse: vec3f, torque: vec3f) {
    if side.is_dynamic {
        add_shove(slot, 0u, -side.inverse_mass * impulse);
        add_shove(slot, 6u, -(side.inverse_inertia * (cross(side.arm, impulse) + torque)));
    }
}

// Applies the push of an agent's legs against the ground, and returns its impulse.
fn stride(side: Brace) -> vec3f {
    let short = with_y(wanted_velocity(held) + side.velocity - held.velocity, 0.0);
    let change = shortened(short * min(params.h / STRIDE_TIME, 1.0), STRIDE_PUSH * params.h);
    let impulse = change / (1.0 / held_mass + mobility_of(side, unit_or(change, ZERO)));
    held.velocity += impulse / held_mass;
    return impulse;
}

// Applies friction and rolling friction, and returns their impulse and angular impulse on the grain.
fn rub(place: u32, side: Brace, push: f32) -> mat2x3f {
    let wall = walls[place];
    let arm = -wall.normal * held.radius;
    let inertia = 0.4 * held_mass * held.radius * held.radius;
    let limit = wall.friction * push;
    let sliding = held.velocity - side.velocity - wall.normal * dot(wall.normal, held.velocity - side.velocity);
    let grip = wall.grip - wall.normal * dot(wall.normal, wall.grip);
    let pull = grip * (PUSH / params.h);

    let stop = shortened(-held_mass * (sliding + cross(side.spin, arm) + pull), limit);
    let give = 1.0 + inertia * side.shares * (side.inverse_inertia[0].x + side.inverse_inertia[1].y + side.inverse_inertia[2].z);
    let torque = shortened(((side.spin - held.spin) * inertia - cross(arm, stop)) / give, wall.rolling_arm * push);
    held.spin += torque / inertia;

    let slip = sliding + cross(held.spin, arm);
    let yielding = mobility_of(side, unit_or(slip + pull, ZERO));
    let friction = shortened(-(slip + pull) / (3.5 / held_mass + yielding), limit);
    held.velocity += friction / held_mass;
    held.spin += cross(arm, friction) / inertia;
    walls[place].grip = shortened(grip + (slip + friction * (3.5 / held_mass)) * params.h, limit * yielding * params.h / PUSH);
    return mat2x3f(friction, torque);
}

fn add_shove(slot: u32, first: u32, value: vec3f) {
    let words = to_words(value);
    for (var axis = 0u; axis < 3u; axis++) {
        if words.high[axis] != 0 {
            atomicAdd(&shoves[slot].sums[first + axis], words.high[axis]);
        }
        atomicAdd(&shoves[slot].sums[first + 3u + axis], words.low[axis]);
    }
}

fn take_words(slot: u32, first: u32) -> vec3i {
    let x = atomicExchange(&shoves[slot].sums[first], 0);
    let y = atomicExchange(&shoves[slot].sums[first + 1u], 0);
    return vec3i(x, y, atomicExchange(&shoves[slot].sums[first + 2u], 0));
}

fn take_shove(slot: u32, first: u32) -> vec3f {
    return from_words(Words(take_words(slot, first), take_words(slot, first + 3u)));
}

fn gather_shoves(slot: u32) {
    let body = solver_indices[slot];
    if !has(solver_velocities[body].flags, DYNAMIC) {
        return;
    }
    let linear = take_shove(slot, 0u);
    let angular = take_shove(slot, 6u);
    solver_velocities[body].linear += linear;
    solver_velocities[body].angular += angular;
    change_free_velocity(body, linear, angular);
    atomicStore(&shoves[slot].shares, atomicExchange(&shoves[slot].next_shares, 0u));
}
