// Restitution, as a whole collision at the instant that the bodies meet. `src/cpu/solve/bounce.rs` derives it.

import package::core::math::{least4, reciprocal};
import package::solve::constraint::{
    apply_push, at_points, bounce_delay, end_a, end_b, free_parting, manifold, parting, push_of, settle, slide,
};
import package::solve::state::{solver_states, solver_velocities};

// Whether the bodies have been in contact since an earlier step, and overlap more than their approach explains.
fn is_jammed(gaps: vec4f) -> bool {
    let explained = min(at_points(parting()), vec4f()) * (1.5 * params.h);
    return manifold.age > 1.5 * params.dt && least4(gaps - explained) < -SLOP * length(manifold.anchor_a);
}

// Returns whether the bodies bounced.
fn bounce(entry: ContactEntry, mobility: mat3x3f, gaps: vec4f) -> bool {
    let weight = abs(dot(manifold.normal, params.gravity));
    // Warm starts count where they slow the approach, and where they only undo a substep's fall.
    let held = manifold.normal * max(parting().x - free_parting(entry).x, -weight * params.h);
    end_a.linear = solver_states[entry.a].free_linear + held;
    end_a.angular = solver_states[entry.a].free_angular;
    end_b.linear = solver_states[entry.b].free_linear;
    end_b.angular = solver_states[entry.b].free_angular;
    let bounced = collide(mobility, gaps, dot(manifold.normal, solver_states[entry.b].fall - solver_states[entry.a].fall), weight);
    end_a.linear = with_change(solver_velocities[entry.a].linear, end_a.linear - (solver_states[entry.a].free_linear + held), bounced);
    end_a.angular = with_change(solver_velocities[entry.a].angular, end_a.angular - solver_states[entry.a].free_angular, bounced);
    end_b.linear = with_change(solver_velocities[entry.b].linear, end_b.linear - solver_states[entry.b].free_linear, bounced);
    end_b.angular = with_change(solver_velocities[entry.b].angular, end_b.angular - solver_states[entry.b].free_angular, bounced);
    return bounced;
}

fn with_change(velocity: vec3f, change: vec3f, is_changed: bool) -> vec3f {
    return select(velocity, velocity + change, is_changed);
}

// Applies a collision, if there is one. `acceleration` is that of the bodies toward each other, and `weight` is gravity
// along the normal.
fn collide(mobility: mat3x3f, gaps: vec4f, acceleration: f32, weight: f32) -> bool {
    let before = parting();
    let open = max(gaps, vec4f());
    let closing = -at_points(before);
    let hits = open < closing * params.h;
    let stop = push_of(settle(mobility, vec4f(), select(vec4f(-UNUSED), vec4f(), hits), BOUNCE_SWEEPS));
    if stop.x <= 0.0 {
        return false;
    }
    let delay = least4(select(vec4f(params.h), open / max(closing, vec4f(1e-20)), hits));
    let speed = -dot(stop, before) / stop.x;

    let b = acceleration * (params.h / 2.0 - delay);
    let kept = manifold.restitution * manifold.restitution * (speed * speed - 2.0 * b * speed);
    let rebound = sqrt(b * b + max(kept, 0.0)) - b;
    // A hop that would be over within the step is no bounce.
    if kept <= 0.0 || rebound <= max(LEAST_BOUNCE, max(weight, acceleration) * params.dt / 2.0) {
        return false;
    }

    let pushed = stop * ((speed + rebound) * stop.x * reciprocal(dot(stop, mobility * stop)));
    apply_push(pushed);
    let slid = slide(vec2f(), vec2f(), 0.0, manifold.friction * pushed.x);
    manifold.total_impulse += pushed.x;
    if HAS_IMPACTS {
        manifold.impact_speed = max(manifold.impact_speed, speed);
        manifold.friction_impulse = select(manifold.friction_impulse, vec3f(slid.xy, pushed.x), params.gauged > 0u);
        manifold.grip = select(manifold.grip, pushed.yzx, params.gauged > 0u);
    }
    bounce_delay = delay;
    return true;
}
