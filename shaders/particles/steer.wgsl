// Gives each agent the velocity that it wants. `src/cpu/particles/steer.rs` gives the model.

import package::core::buffers::counters;
import package::core::math::{ZERO, hash, square, unit_or, with_y};
import package::generated::geometry::{geometry, load_chart};
import package::particles::particle::{
    agent_spin, between, family_of, free_speed, midway, offset_of, round_seed, walks, wanted_velocity,
};
import package::particles::rows::{block_around, is_truly_near, row_of, wrapped};

@group(0) @binding(4) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(5) var<storage, read_write> tags: array<Tag>;
@group(0) @binding(6) var<storage, read_write> events: array<RawEvent>;

// The word of a flow field at a point.
fn field_word(field: u32, point: vec3f) -> u32 {
    let chart = load_chart(params.chart);
    let cell = vec2u(clamp((point - chart.corner).xz / chart.cell, vec2f(), vec2f(vec2u(chart.columns, chart.rows) - 1u)));
    let index = cell.y * chart.columns + cell.x;
    return geometry[params.chart + 2u + field * chart.stride + index / 4u][index % 4u];
}

fn word_under(agent: Particle, tag: Tag) -> u32 {
    return field_word(family_of(agent).field, vec3f(tag.anchor) + offset_of(agent, tag));
}

// Another agent without its `spin`, which its own thread is writing.
fn neighbour(other: u32) -> Particle {
    return Particle(particles[other].position, particles[other].radius, particles[other].velocity, particles[other].state, ZERO, 0u);
}

fn steer_agents(index: u32) {
    let agent = particles[index];
    if !walks(family_of(agent)) {
        return;
    }
    let tag = tags[index];
    let word = word_under(agent, tag);
    let way = unit_or(vec3f(f32(word & 4095u) - 2048.0, 0.0, f32((word >> 12u) & 4095u) - 2048.0), ZERO);
    let heading = unit_or(wanted_velocity(agent), way);
    let aside = vec3f(way.z, 0.0, -way.x);
    // One that is dead ahead is passed on a side that chance picks.
    let toss = select(-1e-3, 1e-3, (hash(round_seed() ^ hash(tag.serial)) & 1u) == 0u);
    var dodge = 0.0;
    var clear = HUGE;
    let block = block_around(midway(agent, tag), SIGHT, AGENTS);
    for (var n = 0u; n < block.span.z; n++) {
        let row = row_of(block, n);
        for (var i = row.first; i < row.end; i++) {
            let other = neighbour(wrapped(i));
            let to = between(other, agent);
            let level = with_y(to, 0.0);
            let is_seen = (other.state & PARTICLE_KEY) == row.key && square(level) < 0.95 * SIGHT * SIGHT && abs(to.y) < SIGHT;
            if !is_seen || max(dot(level, heading), dot(level, way)) <= 0.0 || !is_truly_near(tag.anchor, tags[wrapped(i)].anchor) {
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
    }
    let aim = unit_or(way + aside * dodge, ZERO);
    // Told to turn right round, it must pick a side.
    let turned = unit_or(mix(heading, select(aim, aside, dot(aim, heading) < -0.95), min(params.dt / TURNING_TIME, 1.0)), aside);
    particles[index].spin = agent_spin(turned * min(max(clear / TIME_GAP, SHUFFLE), free_speed(agent)), free_speed(agent));
}

// An agent that has arrived goes with the next sort, so its tag's `was` is free to hold its goal.
fn set_reached_goal(index: u32, goal: u32) {
    tags[index].was = goal;
}

fn reached_goal(index: u32) -> u32 {
    return tags[index].was;
}

fn mark_arrivals(index: u32) {
    let agent = particles[index];
    if !walks(family_of(agent)) {
        return;
    }
    let goal = word_under(agent, tags[index]) >> 24u;
    if goal != 0u {
        particles[index].state = agent.state | ARRIVED;
        set_reached_goal(index, goal - 1u);
    }
}

fn report_arrivals(index: u32) {
    if has(particles[index].state, ARRIVED) {
        let place = atomicAdd(&counters.events, 1u);
        if place < capacities.events {
            events[place] = RawEvent(ZERO, 0.0, ZERO, EVENT_ARRIVE, tags[index].serial, particles[index].family, reached_goal(index), 0u, 0.0, 0u, 0u, 0u);
        }
    }
}
