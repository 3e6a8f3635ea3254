// How a body turns when no torque acts on it: its angular momentum stays, and its spin wanders by Euler's equations.

import package::core::math::{NO_TURN, ZERO, compose, inverse, reciprocal, rotation_by, symmetric, unrotate};

// A body's inertia in its own axes, scaled to about one.
struct Inertia {
    tensor: mat3x3f,
    inverted: mat3x3f,
}

// How a body turns, and the spin that it ends with, in its own axes.
struct Tumble {
    turn: vec4f,
    spin: vec3f,
}

// The spin of a body that is even, kinematic, or locked about some axis never wanders.
fn is_uneven(body: Body) -> bool {
    let is_even = all(body.inertia_diagonal == body.inertia_diagonal.yzx) && all(body.inertia_products == ZERO);
    return !is_even && !has(body.flags, KINEMATIC | (LOCKS & ~7u));
}

fn inertia_of(body: Body) -> Inertia {
    let tensor = symmetric(body.inertia_diagonal, body.inertia_products) * (1.0 / (body.outer * body.outer));
    return Inertia(tensor, inverse(tensor));
}

// The spin that keeps the momentum of `spin` once the body has turned by `turn`. All are in the body's axes.
fn spin_after(inertia: Inertia, turn: vec4f, spin: vec3f) -> vec3f {
    return inertia.inverted * unrotate(turn, inertia.tensor * spin);
}

// Each part of the time is a step of the implicit midpoint rule, with a turn by the Cayley map of the middle spin.
// That keeps both energy and angular momentum, and converges however thin the body is.
fn tumble(inertia: Inertia, spin: vec3f, time: f32) -> Tumble {
    let angle = length(spin) * time;
    if angle > TUMBLE_PARTS {
        return Tumble(rotation_by(spin * time), spin);
    }
    let parts = clamp(ceil(angle / TUMBLE_ANGLE), 1.0, TUMBLE_PARTS);
    // The factor is tan(x) / x, by which a steady spin turns through its true angle.
    let squared = (angle / parts / 2.0) * (angle / parts / 2.0);
    let half_time = time / parts / 2.0 * (1.0 + squared / 3.0 * (1.0 + 0.4 * squared));
    var whole = Tumble(NO_TURN, spin);
    for (var part = 0u; part < u32(parts); part++) {
        var middle = whole.spin;
        for (var i = 0u; i < 5u; i++) {
            middle = whole.spin + inertia.inverted * cross(inertia.tensor * middle, middle) * half_time;
        }
        whole = Tumble(compose(whole.turn, normalize(vec4f(middle * half_time, 1.0))), 2.0 * middle - whole.spin);
    }
    return whole;
}

// The factor that gives `spin` the energy of `before`. It makes up for what `tumble` leaves unsettled.
fn restoring(inertia: Inertia, before: vec3f, spin: vec3f) -> f32 {
    let reached = dot(spin, inertia.tensor * spin);
    return select(1.0, sqrt(dot(before, inertia.tensor * before) * reciprocal(reached)), reached > 1e-20);
}
