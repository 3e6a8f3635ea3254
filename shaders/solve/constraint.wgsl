// Solves one contact. `src/cpu/solve/constraint.rs` describes the three numbers that stand for its points.

import package::core::math::{ZERO, absolute, free_axes, least4, most3, ratio, reciprocal, shortened, sum4, tangents};
import package::generated::writable_manifolds::{load_manifold, store_impulses, store_rolling};
import package::solve::bounce::{bounce, is_jammed};
import package::solve::state::{belt_velocity, solver_poses, solver_states, solver_velocities, world_inverse_inertia};

const PUSHING = 0u;
const RELAXING = 1u;

// One body, as a contact sees it.
struct End {
    arm: vec3f,
    flags: u32,
    inverse_mass: vec3f,
    inverse_inertia: mat3x3f,
    // The solve changes these two.
    linear: vec3f,
    angular: vec3f,
    // How far the end of `arm` has moved in this step, and how far the body has turned.
    shift: vec3f,
    turning: vec3f,
}

var<private> manifold: Manifold;
var<private> across: mat2x3f;
var<private> end_a: End;
var<private> end_b: End;
// The seconds into the substep at which the bodies bounced, or negative if they did not.
var<private> bounce_delay: f32 = -1.0;

// With `shares` above one, the body counts with only that share of its mass.
fn end_of(body: u32, arm: vec3f, shares: f32) -> End {
    let velocity = solver_velocities[body];
    let pose = solver_poses[body];
    let inverse_mass = select(ZERO, vec3f(velocity.inverse_mass * shares), free_axes(velocity.flags) != ZERO);
    let shift = pose.shift + cross(pose.delta_rotation, arm);
    return End(arm, velocity.flags, inverse_mass, world_inverse_inertia(pose) * shares, velocity.linear, velocity.angular, shift, pose.delta_rotation);
}

fn apply(impulse: vec3f, torque: vec3f) {
    end_a.linear += end_a.inverse_mass * impulse;
    end_a.angular += end_a.inverse_inertia * (cross(end_a.arm, impulse) + torque);
    end_b.linear -= end_b.inverse_mass * impulse;
    end_b.angular -= end_b.inverse_inertia * (cross(end_b.arm, impulse) + torque);
}

fn apply_torque(torque: vec3f) {
    end_a.angular += end_a.inverse_inertia * torque;
    end_b.angular -= end_b.inverse_inertia * torque;
}

fn relative_velocity() -> vec3f {
    return (end_a.linear - end_b.linear) + cross(end_a.angular, end_a.arm) - cross(end_b.angular, end_b.arm);
}

fn relative_spin() -> vec3f {
    return end_a.angular - end_b.angular;
}

// The relative velocity and spin that a unit impulse along `direction` gives.
fn response(direction: vec3f) -> mat2x3f {
    let spin_a = end_a.inverse_inertia * cross(end_a.arm, direction);
    let spin_b = end_b.inverse_inertia * cross(end_b.arm, direction);
    let linear = (end_a.inverse_mass + end_b.inverse_mass) * direction;
    return mat2x3f(linear + cross(spin_a, end_a.arm) + cross(spin_b, end_b.arm), spin_a + spin_b);
}

fn reduced(linear: vec3f, angular: vec3f) -> vec3f {
    return vec3f(dot(manifold.normal, linear), -dot(across[1], angular), dot(across[0], angular));
}

fn parting() -> vec3f {
    return reduced(relative_velocity(), relative_spin());
}

// As `parting`, without the impulses that contacts carry from substep to substep.
fn free_parting(entry: ContactEntry) -> vec3f {
    let spin_a = solver_states[entry.a].free_angular;
    let spin_b = solver_states[entry.b].free_angular;
    let linear = solver_states[entry.a].free_linear - solver_states[entry.b].free_linear;
    return reduced(linear + cross(spin_a, end_a.arm) - cross(spin_b, end_b.arm), spin_a - spin_b);
}

fn at_points(of_contact: vec3f) -> vec4f {
    return of_contact.x + manifold.u * of_contact.y + manifold.v * of_contact.z;
}

fn push_of(impulses: vec4f) -> vec3f {
    return vec3f(sum4(impulses), dot(impulses, manifold.u), dot(impulses, manifold.v));
}

// The torque of a push about the contact's centre.
fn tilt_of(pushed: vec3f) -> vec3f {
    return across[0] * pushed.z - across[1] * pushed.y;
}

fn apply_push(pushed: vec3f) {
    apply(manifold.normal * pushed.x, tilt_of(pushed));
}

// The matrix that takes a push to the change it makes in `parting`.
fn find_mobility() -> mat3x3f {
    let moved = response(manifold.normal);
    let pushed = reduced(moved[0], moved[1]);
    let inverse_inertia = end_a.inverse_inertia + end_b.inverse_inertia;
    let first = reduced(ZERO, inverse_inertia * -across[1]);
    let second = reduced(ZERO, inverse_inertia * across[0]);
    return mat3x3f(pushed, vec3f(pushed.y, first.yz), vec3f(pushed.z, second.yz));
}

// Each point's change of speed under its own unit impulse.
fn own_mobilities(m: mat3x3f) -> vec4f {
    let u = manifold.u;
    let v = manifold.v;
    return m[0].x + u * (2.0 * m[0].y + u * m[1].y + 2.0 * v * m[1].z) + v * (2.0 * m[0].z + v * m[2].z);
}

// The impulses, none negative, that bring each point's speed apart up to `least`. One step for all the points
// at once, which is exact for a hit that is square on, is followed by sweeps of projected Gauss-Seidel.
fn settle(mobility: mat3x3f, start: vec4f, least: vec4f, sweeps: u32) -> vec4f {
    let own = own_mobilities(mobility);
    let masses = vec4f(reciprocal(own.x), reciprocal(own.y), reciprocal(own.z), reciprocal(own.w));
    // Column i is what a unit impulse at point i does to all four.
    let first = at_points(mobility * vec3f(1.0, manifold.u.x, manifold.v.x));
    let second = at_points(mobility * vec3f(1.0, manifold.u.y, manifold.v.y));
    let third = at_points(mobility * vec3f(1.0, manifold.u.z, manifold.v.z));
    let fourth = at_points(mobility * vec3f(1.0, manifold.u.w, manifold.v.w));
    var short = select(vec4f(-UNUSED), least - at_points(parting()), manifold.separations < vec4f(UNUSED / 2.0));
    var change = max(masses * short, -start);
    let effect = at_points(mobility * push_of(change));
    let share = ratio(dot(change, short), dot(change, effect));
    var impulses = start + change * share;
    short -= effect * share;
    for (var i = 0u; i < sweeps; i++) {
        change.x = max(masses.x * short.x, -impulses.x);
        short -= first * change.x;
        change.y = max(masses.y * short.y, -impulses.y);
        short -= second * change.y;
        change.z = max(masses.z * short.z, -impulses.z);
        short -= third * change.z;
        change.w = max(masses.w * short.w, -impulses.w);
        short -= fourth * change.w;
        impulses += change;
    }
    return impulses;
}

fn solve_points(entry: ContactEntry, sweep: u32) {
    let moved = reduced(end_a.shift - end_b.shift, end_a.turning - end_b.turning);
    let gaps = manifold.separations + at_points(moved) - manifold.rest_offset;
    let old = manifold.impulses;
    let unloaded = all(old == vec4f());
    let may_bounce = HAS_RESTITUTION && unloaded && manifold.restitution > 0.0 && !is_jammed(gaps);
    // An open gap may close within the substep, and no further.
    var least = -max(gaps, vec4f()) / params.h;
    if sweep == PUSHING {
        least -= min(gaps, vec4f()) * (PUSH / params.h);
    } else {
        // What has not yet landed, or may bounce, is left for the next push.
        least = select(least, vec4f(-UNUSED), (gaps > vec4f(select(0.0, -UNUSED, may_bounce))) & (old == vec4f()));
    }
    if unloaded && all(at_points(parting()) >= least) {
        return;
    }
    let mobility = find_mobility();
    if sweep == PUSHING {
        if may_bounce && bounce(entry, mobility, gaps) {
            return;
        }
        least = min(least - YIELD * old * own_mobilities(mobility), vec4f(MAX_PUSH_SPEED));
    }
    manifold.impulses = settle(mobility, old, least, POINT_SWEEPS);
    if HAS_IMPACTS {
        let landed = (old == vec4f()) & (manifold.impulses > vec4f());
        if any(landed) {
            // What only other contacts' warm starts drive at it is pressure, and no blow.
            let opening = max(at_points(parting()), at_points(free_parting(entry)));
            manifold.impact_speed = max(manifold.impact_speed, -least4(select(vec4f(), opening, landed)));
        }
    }
    apply_push(push_of(manifold.impulses - old));
}

// Changes a sliding impulse toward the one that gives the speed `wanted`, within `limit`, and applies the change.
// `softness` is the share of the impulse that it lets go. Returns the impulse, and in z the most speed per unit of it.
fn slide(old: vec2f, wanted: vec2f, softness: f32, limit: f32) -> vec3f {
    let mobility = mat2x2f(response(across[0])[0] * across, response(across[1])[0] * across);
    let speed = relative_velocity() * across - wanted + softness * (mobility * old);
    // One mass for both tangents keeps the impulse of a sliding contact opposite to its velocity.
    let spread = length(vec2f((mobility[0].x - mobility[1].y) / 2.0, mobility[0].y));
    let most = (mobility[0].x + mobility[1].y) / 2.0 + spread;
    let mass = reciprocal(most);
    var impulse = old;
    for (var i = 0u; i < POINT_SWEEPS; i++) {
        impulse = shortened(vec3f(impulse - mass * (speed + mobility * (impulse - old)), 0.0), limit).xy;
    }
    apply(across * (impulse - old), ZERO);
    return vec3f(impulse, most);
}

// While it grips, friction is a soft spring like the normal's, back to where the grip began.
// A conveyor takes that place along at the velocity `belt`.
fn solve_friction(sweep: u32, was_loaded: bool, belt: vec2f) {
    let borne = sum4(manifold.impulses);
    let inverse_inertia = end_a.inverse_inertia + end_b.inverse_inertia;

    if HAS_ROLLING_FRICTION && manifold.rolling_arm > 0.0 {
        let mass = reciprocal(most3(absolute(inverse_inertia) * vec3f(1.0)));
        let rolling = shortened(manifold.rolling_impulse - relative_spin() * mass, manifold.rolling_arm * borne);
        apply_torque(rolling - manifold.rolling_impulse);
        manifold.rolling_impulse = rolling;
    }

    let moved = vec3f((end_a.shift - end_b.shift) * across, dot(manifold.normal, end_a.turning - end_b.turning));
    let stretch = select(ZERO, manifold.grip - moved, was_loaded);
    let wanted = select(ZERO, stretch * (PUSH / params.h), sweep == PUSHING);
    let softness = select(0.0, YIELD, sweep == PUSHING);

    let old = manifold.friction_impulse;
    let limit = manifold.friction * dot(manifold.impulses, sqrt(manifold.u * manifold.u + manifold.v * manifold.v));
    let mass = reciprocal(dot(manifold.normal, inverse_inertia * manifold.normal));
    let unbounded = old.z * (1.0 - softness) + mass * (wanted.z - dot(manifold.normal, relative_spin()));
    let twist = max(min(unbounded, limit), -limit);
    apply_torque(manifold.normal * (twist - old.z));

    let sliding = slide(old.xy, wanted.xy + belt, softness, manifold.friction * borne);
    manifold.friction_impulse = vec3f(sliding.xy, twist);

    // A grip is dragged along, to where its spring gives no more than friction can.
    let reach = (YIELD / PUSH * params.h) * vec2f(manifold.friction * borne * sliding.z, limit * reciprocal(mass));
    manifold.grip = moved + vec3f(shortened(vec3f(stretch.xy, 0.0), reach.x).xy, max(min(stretch.z, reach.y), -reach.y));
    if HAS_CONVEYORS && sweep == PUSHING {
        manifold.grip += vec3f(belt * params.h, 0.0);
    }
}

// Solves the contact at `at` and stores its impulses. Returns whether it did anything to its bodies.
fn solve_contact(at: u32, entry: ContactEntry, sweep: u32, shares: vec2f) -> bool {
    manifold = load_manifold(at);
    let was_loaded = any(manifold.impulses != vec4f());
    end_a = end_of(entry.a, manifold.anchor_a, shares.x);
    end_b = end_of(entry.b, manifold.anchor_b, shares.y);
    across = tangents(manifold.normal);
    solve_points(entry, sweep);
    if was_loaded || any(manifold.impulses != vec4f()) {
        solve_friction(sweep, was_loaded, belt_velocity(entry.b, end_b.flags) * across);
    } else if bounce_delay < 0.0 {
        return false;
    }
    if sweep == RELAXING {
        manifold.total_impulse += sum4(manifold.impulses);
    }
    store_impulses(at, manifold);
    if HAS_ROLLING_FRICTION && manifold.rolling_arm > 0.0 {
        store_rolling(at, manifold);
    }
    return true;
}
