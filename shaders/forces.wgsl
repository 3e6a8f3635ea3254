// Gathers gravity, forces, drag and the effects of zones into each body's load.
// `src/cpu/forces/` gives the reasoning, and `docs/zones.md` the formulas.

import package::collide::piece::piece_of;
import package::core::buffers::{bodies, motions};
import package::core::math::{ZERO, decay_under_drag, gain_under_drag};
import package::core::motion::{effects_index, inverse_inertia_of, is_active, start_spin, start_velocity};
import package::forces::zones::{Near, Pull, Subject, feel_zones, pull};

@group(0) @binding(4) var<storage, read> pairs: array<Pair>;
@group(0) @binding(5) var<storage, read> offsets: array<u32>;
@group(0) @binding(6) var<storage, read_write> marks: array<Marks>;
@group(0) @binding(7) var<storage, read_write> loads: array<Load>;

fn find_loads(slot: u32) {
    let body = bodies[slot];
    if !is_active(body, marks[slot]) {
        loads[slot] = Load();
        return;
    }
    pull = Pull(params.gravity + body.force / body.mass, body.drag, ZERO, body.angular_drag, false);
    if any(body.torque != ZERO) {
        pull.angular_acceleration = inverse_inertia_of(body) * body.torque;
    }
    if HAS_ZONES {
        feel_zones(Subject(slot, body, piece_of(body, 0u, ZERO), start_velocity(body, motions[slot]), start_spin(body, motions[slot])));
    }
    if pull.unsteady {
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
