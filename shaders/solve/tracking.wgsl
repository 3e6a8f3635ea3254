// Gives a tracked contact the manifold that has been found for the coming substep. `src/cpu/solve/tracking.rs` gives
// the reasoning.

import package::core::buffers::tracked;
import package::core::manifold::{carried_impulse, has_points, moved_by, warmed};
import package::core::math::{ZERO, free_axes};
import package::generated::fresh_manifolds::load_fresh_manifold;
import package::generated::writable_manifolds::{load_manifold, store_manifold};
import package::solve::state::{solver_poses, solver_velocities, world_inverse_inertia};
import package::solve::sums::add_to_renewal;

@group(0) @binding(4) var<storage, read> contact_entries: array<ContactEntry>;
@group(0) @binding(5) var<storage, read_write> marks: array<AtomicMarks>;

fn renew_manifolds(listed: u32) {
    let at = tracked[listed].at;
    let entry = contact_entries[at];
    let old = load_manifold(at);
    let contact = renewed(old, load_fresh_manifold(at), entry);
    store_manifold(at, contact);

    let change = carried_impulse(contact) - carried_impulse(old);
    let is_split = at >= plan.segments[OVERFLOW_COLOUR].x && at < plan.segments[OVERFLOW_COLOUR].y;
    let shares = flag(is_split, u32(has_points(contact)) - u32(has_points(old)));
    give_again(entry.a, old.a, change[0], change[1], shares);
    give_again(entry.b, old.b, -change[0], -change[2], shares);
}

fn renewed(old: Manifold, fresh: Manifold, entry: ContactEntry) -> Manifold {
    var contact = old;
    if !has_points(fresh) {
        // It keeps its place and normal, for the events of a blow earlier in the step.
        contact.separations = fresh.separations;
        contact.impulses = vec4f();
        contact.friction_impulse = ZERO;
        contact.rolling_impulse = ZERO;
        return contact;
    }
    let a = mat2x3f(solver_poses[entry.a].shift, solver_poses[entry.a].delta_rotation);
    let b = mat2x3f(solver_poses[entry.b].shift, solver_poses[entry.b].delta_rotation);
    contact.grip -= moved_by(old, a, b).slipped;
    contact = warmed(fresh, contact);
    let so_far = moved_by(contact, a, b);
    contact.separations -= so_far.opened;
    contact.grip += so_far.slipped;
    contact.total_impulse = old.total_impulse;
    contact.impact_speed = old.impact_speed;
    return contact;
}

// `shares` is the change in the count of the body's contacts that split its mass. It wraps.
fn give_again(body: u32, slot: u32, impulse: vec3f, moment: vec3f, shares: u32) {
    let velocity = solver_velocities[body];
    if has(velocity.flags, DYNAMIC) {
        add_to_renewal(body, 0u, free_axes(velocity.flags) * impulse * velocity.inverse_mass);
        add_to_renewal(body, 6u, world_inverse_inertia(solver_poses[body]) * moment);
        atomicAdd(&marks[slot].overflow_contacts, shares);
    }
}
