// Homing: turns each homing body's velocity toward its quarry. `src/cpu/steer.rs` gives the reasoning.

import package::core::aim::{steering_of, way_to};
import package::core::buffers::{bodies, motions};
import package::core::math::{ZERO, free_axes, square, tangents, unit_or};
import package::core::motion::start_velocity;

// By slot: a new velocity, or zero. None is applied until all have aimed.
@group(0) @binding(4) var<storage, read_write> scratch: array<vec3f>;

fn take_aim(slot: u32) {
    if has(bodies[slot].flags, HOMING) {
        scratch[slot] = aim(slot, bodies[slot]);
    }
}

fn aim(slot: u32, body: Body) -> vec3f {
    let steering = steering_of(body);
    if steering.quarry == NONE {
        return ZERO;
    }
    let free = free_axes(body.flags);
    let way = way_to(body, steering.quarry, steering.quarry_point) * free;
    var fleeing = ZERO;
    if steering.quarry != AT_POINT {
        let quarry = bodies[steering.quarry];
        fleeing = select(start_velocity(quarry, motions[steering.quarry]), quarry.drive, has(quarry.flags, HAS_INPUT)) * free;
    }
    let wanted = unit_or(way + fleeing * (steering.lead * time_to_meet(way, fleeing, steering.speed)), ZERO);
    let heading = unit_or(motions[slot].linear * free, wanted);
    if all(wanted == ZERO) || dot(heading, wanted) >= steering.turn_cosine {
        return wanted * steering.speed;
    }
    let across = wanted - heading * dot(heading, wanted);
    let axes = tangents(heading);
    let spare = select(axes[1], axes[0], square(axes[0] * free) >= square(axes[1] * free));
    let side = select(spare * free, across, square(across) > 1e-8);
    return (heading * steering.turn_cosine + unit_or(side, ZERO) * steering.turn_sine) * steering.speed;
}

fn time_to_meet(way: vec3f, fleeing: vec3f, speed: f32) -> f32 {
    let receding = dot(unit_or(way, ZERO), fleeing);
    let discriminant = receding * receding + speed * speed - square(fleeing);
    let closing = sqrt(max(discriminant, 0.0)) - receding;
    return length(way) / select(speed, closing, discriminant >= 0.0 && closing > 1e-3 * speed);
}
