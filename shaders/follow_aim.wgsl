// Gives each homing body the velocity that `steer.wgsl` chose for it.

import package::core::math::ZERO;

@group(0) @binding(4) var<storage, read> scratch: array<vec3f>;
@group(0) @binding(5) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(6) var<storage, read_write> motions: array<BodyMotion>;

fn follow_aim(slot: u32) {
    if has(bodies[slot].flags, HOMING) && any(scratch[slot] != ZERO) {
        motions[slot].linear = scratch[slot];
        bodies[slot].flags &= ~ASLEEP;
        bodies[slot].still_time = 0.0;
    }
}
