// The warm start: applies the impulses that contacts and joints had in the last step. They do not depend on each
// other, so each body gathers its own, in the order of their colours.

import package::core::adjacency::adjacency_index;
import package::core::manifold::carried_impulse;
import package::core::math::ZERO;
import package::generated::writable_manifolds::load_manifold;
import package::solve::{contact_entries, store_velocity};
import package::solve::constraint::{End, end_of};
import package::solve::joint::joints;
import package::solve::overflow::{add_to_split_body, marks, shares_of, slots_of};
import package::solve::state::{solver_states, solver_velocities};

@group(0) @binding(10) var<storage, read> adjacency: array<u32>;

// The impulse on one of a contact's bodies, and its moment about that body's centre.
fn impulse_on(word: u32) -> mat2x3f {
    let index = word >> ADJACENT_SHIFT;
    let is_b = has(word, ADJACENT_AS_B);
    let side = select(1.0, -1.0, is_b);
    if HAS_JOINTS && has(word, ADJACENT_JOINT) {
        return mat2x3f(joints[index].given, select(joints[index].given_a, joints[index].given_b, is_b)) * side;
    }
    let contact = load_manifold(index);
    if all(contact.impulses == vec4f()) {
        return mat2x3f();
    }
    let carried = carried_impulse(contact);
    return mat2x3f(carried[0], select(carried[1], carried[2], is_b)) * side;
}

fn warmed_end(body: u32, carried: mat2x3f, shares: f32) -> End {
    var end = end_of(body, ZERO, shares);
    end.linear += end.inverse_mass * carried[0];
    end.angular += end.inverse_inertia * carried[1];
    return end;
}

fn warm(body: u32) {
    var carried = mat2x3f();
    let is_dynamic = has(solver_velocities[body].flags, DYNAMIC);
    for (var left = flag(is_dynamic, marks[solver_states[body].slot].colours); left != 0u; left &= left - 1u) {
        carried += impulse_on(adjacency[adjacency_index(body, firstTrailingBit(left))]);
    }
    store_velocity(body, warmed_end(body, carried, 1.0));
}

fn warm_overflow(at: u32) {
    let entry = contact_entries[at];
    let word = select((entry.joint << ADJACENT_SHIFT) | ADJACENT_JOINT, at << ADJACENT_SHIFT, entry.joint == NONE);
    let slots = slots_of(at);
    let shares = shares_of(slots);
    add_to_split_body(slots.x, entry.a, warmed_end(entry.a, impulse_on(word), shares.x));
    add_to_split_body(slots.y, entry.b, warmed_end(entry.b, impulse_on(word | ADJACENT_AS_B), shares.y));
}
