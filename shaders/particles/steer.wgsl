// Gives each agent the velocity that it wants. `src/cpu/particles/steer.rs` gives the model.

import package::core::math::{ZERO, hash, square, unit_or, with_y};
import package::events::report;
import package::generated::geometry::{geometry, load_chart};
import package::particles::cell_search::{is_truly_near, next_near, search_cells};
import package::particles::packed::{kind_of, pack_particle};
import package::particles::particle::{
    agent_spin, between, centre_of, family_of, free_speed, midway, round_seed, walks, wanted_velocity,
};
import package::particles::stored::{block_of, identity_of, lane_of, load_particle, particles, tags};
import package::particles::work::{due_word, work};

// The word of a flow field at a point.
fn field_word(field: u32, point: vec3f) -> u32 {
    let chart = load_chart(params.chart);
    let cell = vec2u(clamp((point - chart.corner).xz / chart.cell, vec2f(), vec2f(vec2u(chart.columns, chart.rows) - 1u)));
    let index = cell.y * chart.columns + cell.x;
    return geometry[params.chart + 2u + field * chart.stride + index / 4u][index % 4u];
}

// Another agent without the words that its own thread is writing.
fn neighbour(other: u32) -> Particle {
    return Particle(particles[other].position, tags[block_of(other)].traits[lane_of(other)].radius, particles[other].velocity, 0u, ZERO, 0u);
}

fn steer_agents(index: u32) {
    var agent = load_particle(index);
    if !walks(family_of(agent)) {
        return;
    }
    let identity = identity_of(index);
    let word = field_word(family_of(agent).field, centre_of(agent, identity));
    let way = unit_or(vec3f(f32(word & 4095u) - 2048.0, 0.0, f32((word >> 12u) & 4095u) - 2048.0), ZERO);
    let heading = unit_or(wanted_velocity(agent), way);
    let aside = vec3f(way.z, 0.0, -way.x);
    // One that is dead ahead is passed on a side that chance picks.
    let toss = select(-1e-3, 1e-3, (hash(round_seed() ^ hash(identity.serial)) & 1u) == 0u);
    var dodge = 0.0;
    var clear = HUGE;
    var search = search_cells(midway(agent, identity), SIGHT, SIGHT, AGENTS, 0u);
    for (var near = next_near(&search); near != NONE; near = next_near(&search)) {
        let other = neighbour(near);
        let to = between(other, agent);
        let level = with_y(to, 0.0);
        let is_seen = square(level) < 0.95 * SIGHT * SIGHT && abs(to.y) < SIGHT;
        if !is_seen || max(dot(level, heading), dot(level, way)) <= 0.0 || !is_truly_near(identity, identity_of(near)) {
            continue;
        }
        let apart = length(level);
        let width = agent.radius + other.radius;
        if dot(level, heading) > 0.0 && abs(cross(level, heading).y) < width {
            clear = min(clear, apart - width);
        }
        let velocity = with_y(other.velocity, 0.0);
        let foreseen = apart + dot(velocity - agent.velocity, level) * (FORESIGHT / apart);
        let opposed = (1.0 - dot(way, velocity) / max(length(velocity), SHUFFLE)) / 2.0;
        let side = select(1.0, -1.0, dot(level + velocity * FORESIGHT, aside) + toss < 0.0);
        dodge -= side * DODGE * (1.0 + opposed) * exp(max(min(width - foreseen, 0.0) / DODGE_RANGE, -30.0));
    }
    let aim = unit_or(way + aside * dodge, ZERO);
    // Told to turn right round, it must pick a side.
    let turned = unit_or(mix(heading, select(aim, aside, dot(aim, heading) < -0.95), min(params.dt / TURNING_TIME, 1.0)), aside);
    agent.spin = agent_spin(turned * min(max(clear / TIME_GAP, SHUFFLE), free_speed(agent)), free_speed(agent));
    let packed = pack_particle(agent);
    particles[index].low = packed.low;
    particles[index].high = packed.high;
    let goal = word >> 24u;
    if goal != 0u {
        tags[block_of(index)].traits[lane_of(index)].kind = kind_of(agent) | ARRIVED;
        atomicOr(&work[block_of(index)].due[lane_of(index)], (goal - 1u) << 8u);
    }
}

fn report_arrivals(index: u32) {
    let agent = load_particle(index);
    if has(agent.state, ARRIVED) {
        report(RawEvent(ZERO, 0.0, ZERO, EVENT_ARRIVE, identity_of(index).serial, agent.family, extractBits(due_word(index), 8u, 8u), 0u, ZERO, 0.0));
    }
}
