// Arcade bounces: replaces the velocity that a body leaves a hit with. `src/cpu/rebound.rs` gives the reasoning.

import package::core::aim::{steering_of, way_to};
import package::core::buffers::bodies;
import package::core::math::{ZERO, free_axes, least4, unit_or};
import package::generated::manifolds::load_manifold;

@group(0) @binding(4) var<storage, read> loads: array<Load>;
@group(0) @binding(5) var<storage, read> pairs: array<Pair>;
@group(0) @binding(6) var<storage, read> offsets: array<u32>;
@group(0) @binding(7) var<storage, read_write> marks: array<AtomicMarks>;
@group(0) @binding(8) var<storage, read_write> motions: array<BodyMotion>;

// Bidding for colours is over, so a body's first bid is free to hold a claim: a pair's index, above any bid.
const CLAIM = 15u << 28u;

fn claim(slot: u32, pair: u32) {
    atomicMax(&marks[slot].bids[0], CLAIM | pair);
}

// The last pair that has claimed a body, or NONE.
fn claimant(slot: u32) -> u32 {
    let word = atomicLoad(&marks[slot].bids[0]);
    return select(NONE, word & ~CLAIM, word >= CLAIM);
}

fn pushed(pair: Pair) -> bool {
    return has(pair.flags, PAIR_CONTACT) && load_manifold(pair.manifold).total_impulse > 0.0;
}

// Of the pairs in which a body is `b`, it heeds the last.
fn claim_rebounds(index: u32) {
    let pair = pairs[index];
    if has(bodies[pair.b].flags, BOUNCY) && pushed(pair) {
        claim(pair.b, index);
    }
}

fn rebound(slot: u32) {
    if !has(bodies[slot].flags, BOUNCY) || !has(motions[slot].flags, DYNAMIC) {
        return;
    }
    let body = bodies[slot];
    let load = loads[slot];
    let free = free_axes(body.flags);
    let acceleration = (load.kick * free - load.start * (1.0 - load.decay)) / params.h;
    var velocity = load.start + acceleration * (params.h / 2.0);
    var time = -1.0;
    var touched = false;
    var away = ZERO;
    var paddle = vec4f();
    let as_b = claimant(slot);
    let end = offsets[slot + 1u];
    for (var i = offsets[slot]; i < end + u32(as_b != NONE); i++) {
        let pair = pairs[select(i, as_b, i == end)];
        if !pushed(pair) {
            continue;
        }
        let manifold = load_manifold(pair.manifold);
        let normal = unit_or(manifold.normal * free, ZERO) * select(-1.0, 1.0, pair.a == slot);
        touched = true;
        away = normal;
        let closing = -dot(velocity, normal);
        if closing <= -min(dot(acceleration, normal), 0.0) * params.dt + 1e-6 {
            continue;
        }
        if time < 0.0 {
            time = clamp(least4(manifold.separations) / closing, 0.0, params.dt);
            velocity += acceleration * time;
        }
        velocity = reflect(velocity, normal);
        if has(pair.flags, PAIR_ANCHORED) {
            paddle = vec4f(normal, dot(normal, motions[pair.b].linear + cross(motions[pair.b].angular, manifold.anchor_b)));
        }
    }
    if !touched {
        return;
    }
    let steering = steering_of(body);
    if time < 0.0 {
        let solved = motions[slot].linear;
        motions[slot].linear = unit_or(solved, away) * max(length(solved), steering.min_speed);
        return;
    }
    var direction = unit_or(velocity, away);
    if steering.toward != NONE {
        let way = way_to(body, steering.toward, steering.toward_point) - load.start * time;
        direction = unit_or(mix(direction, unit_or(way * free, direction), steering.bias), direction);
    }
    velocity = direction * max(length(velocity), steering.min_speed);
    if paddle.w > 0.0 {
        velocity += paddle.xyz * max(paddle.w - dot(paddle.xyz, velocity), 0.0);
    }
    motions[slot].linear = velocity + acceleration * (params.dt - time - params.h / 2.0);
}
