// Restitution, as a whole collision at the instant that the bodies meet. `src/cpu/solve/bounce.rs` derives it.

import package::core::math::{least4, reciprocal};
import package::solve::constraint::{apply_push, at_points, bounce_delay, manifold, parting, push_of, settle, slide};

// Returns whether the bodies bounced.
fn bounce(mobility: mat3x3f, gaps: vec4f) -> bool {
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

    let b = manifold.closing_acceleration * (params.h / 2.0 - delay);
    let kept = manifold.restitution * manifold.restitution * (speed * speed - 2.0 * b * speed);
    let rebound = sqrt(b * b + max(kept, 0.0)) - b;
    // A hop that would be over within the step is no bounce.
    if kept <= 0.0 || rebound <= length(params.gravity) * params.dt / 2.0 {
        return false;
    }

    let pushed = stop * ((speed + rebound) * stop.x * reciprocal(dot(stop, mobility * stop)));
    apply_push(pushed);
    slide(vec2f(), vec2f(), 0.0, manifold.friction * pushed.x);
    manifold.total_impulse += pushed.x;
    bounce_delay = delay;
    return true;
}
