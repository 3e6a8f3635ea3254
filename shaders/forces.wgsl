// Gathers gravity, forces, drag and the effects of zones into each body's load.
// `src/cpu/forces/` gives the reasoning, and `docs/zones.md` the formulas.

import package::collide::piece::piece_of;
import package::core::buffers::{bodies, motions};
import package::core::math::{ZERO, decay_under_drag, gain_under_drag, shortened};
import package::core::motion::{effects_index, inverse_inertia_of, is_active, position_of, start_spin, start_velocity};
import package::core::tables::find_row;
import package::forces::zones::{Near, Pull, Subject, feel_zones, pull};
import package::generated::geometry::{load_extras, load_weight};

@group(0) @binding(4) var<storage, read> pairs: array<Pair>;
@group(0) @binding(5) var<storage, read> offsets: array<u32>;
@group(0) @binding(6) var<storage, read_write> marks: array<Marks>;
@group(0) @binding(7) var<storage, read_write> loads: array<Load>;
@group(0) @binding(8) var<storage, read_write> force_items: array<ForceItem>;

// The user's own kernel follows this one, and answers in the same record.
fn gather_force_inputs(slot: u32) {
    let body = bodies[slot];
    let mass = select(0.0, body.mass, has(body.flags, DYNAMIC));
    force_items[slot] = ForceItem(position_of(body), mass, body.rotation, motions[slot].linear, body.layers, motions[slot].angular, slot, ZERO, 0u, ZERO, 0u);
}

// The force and the torque of the characters that stand on a body.
fn weight_on(slot: u32, body: Body) -> mat2x3f {
    let row = find_row(params.weight_table, params.weights, WEIGHT_ROWS, vec2u(slot, 0u));
    if row == NONE {
        return mat2x3f();
    }
    let weight = load_weight(row);
    let force = params.gravity * min(weight.mass, MOST_WEIGHT * body.mass);
    return mat2x3f(force, cross(shortened(weight.point - position_of(body), body.outer), force));
}

fn find_loads(slot: u32) {
    var body = bodies[slot];
    var is_restless = false;
    if HAS_OWN_FORCE {
        is_restless = any(force_items[slot].force != ZERO) || any(force_items[slot].torque != ZERO);
        marks[slot].wake = max(marks[slot].wake, u32(is_restless && has(body.flags, ASLEEP)));
        body.force += force_items[slot].force;
        body.torque += force_items[slot].torque;
    }
    if !is_active(body, marks[slot]) {
        loads[slot] = Load();
        return;
    }
    if HAS_WEIGHTS {
        let weight = weight_on(slot, body);
        body.force += weight[0];
        body.torque += weight[1];
    }
    var gravity = params.gravity;
    if HAS_EXTRAS {
        let extras = load_extras(params.extras_table + slot);
        gravity *= extras.gravity_scale;
        is_restless = is_restless || has(extras.traits, SLEEPLESS);
    }
    pull = Pull(gravity + body.force / body.mass, body.drag, ZERO, body.angular_drag, false);
    if any(body.torque != ZERO) {
        pull.angular_acceleration = inverse_inertia_of(body) * body.torque;
    }
    if HAS_ZONES {
        feel_zones(Subject(slot, body, piece_of(body, 0u, ZERO), start_velocity(body, motions[slot]), start_spin(body, motions[slot])));
    }
    if pull.unsteady || is_restless {
        marks[slot].flags |= MARK_RESTLESS;
    }
    loads[slot] = Load(
        pull.acceleration * gain_under_drag(pull.drag, params.h),
        decay_under_drag(pull.drag, params.h),
        pull.angular_acceleration * gain_under_drag(pull.angular_drag, params.h),
        decay_under_drag(pull.angular_drag, params.h),
        pull.acceleration - params.up * select(0.0, dot(params.up, pull.acceleration), has(marks[slot].flags, MARK_SUPPORTED)),
        0u,
        start_velocity(body, motions[slot]),
        0u,
        start_spin(body, motions[slot]),
        0u,
    );
}

// A cursor is the index of one of the body's pairs.
fn zone_from(subject: Subject, cursor: u32) -> Near {
    for (var i = max(cursor, offsets[subject.index]); i < offsets[subject.index + 1u]; i++) {
        if has(pairs[i].flags, PAIR_ZONE) && effects_index(bodies[pairs[i].b]) != NONE {
            return Near(pairs[i].b, has(pairs[i].flags, PAIR_INSIDE), i + 1u);
        }
    }
    return Near(NONE, false, 0u);
}
