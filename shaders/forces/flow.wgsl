// The velocity of air and water at a body.

import package::core::math::{ZERO, rotate, sin_cos, unrotate};
import package::core::motion::relative_to;
import package::forces::zones::Subject;
import package::generated::geometry::{load_gust, load_lattice, load_point};

// The sine and cosine of a wave that stands at `turns`, and moves on by `phase_per_step`.
fn wave(turns: f32, phase: u32, phase_per_step: u32) -> vec2f {
    return sin_cos(fract(turns) + f32((phase + phase_per_step * params.step) >> 8u) / 16777216.0);
}

fn wind_at(subject: Subject, zone: Body, effects: Effects) -> vec3f {
    var wind = effects.wind + field_at(subject, zone, effects.wind_field);
    for (var i = 0u; i < select(GUSTS, 0u, effects.gusts == NONE); i++) {
        let gust = load_gust(effects.gusts + i * GUST_ROWS);
        let turns = dot(gust.turns_per_metre, relative_to(subject.body, zone));
        wind += gust.amplitude * wave(turns, gust.phase, gust.phase_per_step).x;
    }
    return wind;
}

// Interpolates the lattice at `row`, which may be NONE.
fn field_at(subject: Subject, zone: Body, row: u32) -> vec3f {
    if row == NONE {
        return ZERO;
    }
    let lattice = load_lattice(row);
    let last = lattice.count - 1u;
    let local = unrotate(zone.rotation, relative_to(subject.body, zone));
    let at = clamp((local - lattice.first_point) / lattice.spacing, ZERO, vec3f(last));
    var velocity = ZERO;
    for (var bits = 0u; bits < 8u; bits++) {
        let upper = vec3u(bits, bits >> 1u, bits >> 2u) & vec3u(1u);
        let cell = min(vec3u(at) + upper, last);
        let index = cell.x + lattice.count.x * (cell.y + lattice.count.y * cell.z);
        let weights = abs(1.0 - vec3f(upper) - fract(at));
        velocity += load_point(lattice.vectors + index).at * (weights.x * weights.y * weights.z);
    }
    return rotate(zone.rotation, velocity);
}
