// What follows from a manifold's points and impulses.

import package::core::math::{ZERO, sum4, tangents};

// What motions do to a manifold, to first order.
struct Moved {
    // How far its centre on a moves against that on b.
    shift: vec3f,
    // How far each point opens, and how far the surfaces slip and twist.
    opened: vec4f,
    slipped: vec3f,
}

// Each motion is a body's shift and its `delta_rotation`.
fn moved_by(contact: Manifold, a: mat2x3f, b: mat2x3f) -> Moved {
    let shift = a[0] + cross(a[1], contact.anchor_a) - b[0] - cross(b[1], contact.anchor_b);
    let flat = tangents(contact.normal);
    let tilt = (a[1] - b[1]) * flat;
    let opened = dot(contact.normal, shift) - contact.u * tilt.y + contact.v * tilt.x;
    return Moved(shift, opened, vec3f(shift * flat, dot(contact.normal, a[1] - b[1])));
}

fn has_points(contact: Manifold) -> bool {
    return contact.separations.x < UNUSED / 2.0;
}

// The impulse that it gives a in each substep, and that impulse's moments about the centres of a and b.
fn carried_impulse(contact: Manifold) -> mat3x3f {
    let flat = tangents(contact.normal);
    let impulse = contact.normal * sum4(contact.impulses) + flat * contact.friction_impulse.xy;
    let tilt = flat[0] * dot(contact.impulses, contact.v) - flat[1] * dot(contact.impulses, contact.u);
    let torque = tilt + contact.normal * contact.friction_impulse.z + select(ZERO, contact.rolling_impulse, HAS_ROLLING_FRICTION);
    return mat3x3f(impulse, cross(contact.anchor_a, impulse) + torque, cross(contact.anchor_b, impulse) + torque);
}

// Each old point hands its impulse to the nearest new one, so that the load is kept whole.
fn warmed(fresh: Manifold, old: Manifold) -> Manifold {
    let used = fresh.separations < vec4f(UNUSED / 2.0);
    if dot(old.normal, fresh.normal) <= ALIKE || !used.x {
        return fresh;
    }
    var warm = fresh;
    let flat = tangents(fresh.normal);
    let old_flat = tangents(old.normal);
    for (var i = 0u; i < 4u; i++) {
        let was = (old.anchor_a + old_flat * vec2f(old.u[i], old.v[i]) - fresh.anchor_a) * flat;
        let apart = select(vec4f(HUGE), (fresh.u - was.x) * (fresh.u - was.x) + (fresh.v - was.y) * (fresh.v - was.y), used);
        let low = select(vec2u(0u, 2u), vec2u(1u, 3u), apart.yw < apart.xz);
        let nearest = select(low.x, low.y, min(apart.z, apart.w) < min(apart.x, apart.y));
        warm.impulses += select(vec4f(), vec4f(old.impulses[i]), vec4u(0u, 1u, 2u, 3u) == vec4u(nearest));
    }
    warm.friction_impulse = vec3f((old_flat * old.friction_impulse.xy) * flat, old.friction_impulse.z);
    warm.grip = vec3f((old_flat * old.grip.xy) * flat, old.grip.z);
    warm.rolling_impulse = old.rolling_impulse;
    warm.rest_offset = old.rest_offset;
    warm.age = old.age;
    warm.total_impulse = old.total_impulse;
    return warm;
}
