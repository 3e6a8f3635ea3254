// Gives each agent the velocity that it wants. `src/cpu/particles/steer.rs` gives the model.

import package::core::math::{PI, ZERO};
import package::particles::cell_search::{is_truly_near, next_near, search_cells};
import package::particles::packed::{kind_of, pack_particle};
import package::particles::particle::{agent_spin, centre_of, cross2, family_of, free_speed, midway, narrowed, walks};
import package::particles::route::{Route, find_route, unit_or_zero};
import package::particles::stored::{agents, block_of, identity_of, lane_of, load_particle, old_agents, particles, tags};
import package::particles::work::old_index;

// What an agent makes of the others that it sees.
struct Sighting {
    // The weight of those ahead.
    crowd: f32,
    // The m/s that those in its path leave it.
    limit: f32,
    // The tangent that it would veer to the right by, and the part of that which is for those who come the other way.
    dodge: f32,
    sidestep: f32,
    // The most that is passed on to it, if it stays at a goal.
    urge: f32,
    // Metres to the nearest beside it, on its left and on its right.
    room: vec2f,
    // It is pressed against someone whom it does not queue behind; and that one is in its way.
    is_squeezing: bool,
    is_barred: bool,
}

var<private> walker: Particle;
var<private> mind: Agent;
var<private> route: Route;
var<private> sighting: Sighting;

fn right_of(way: vec2f) -> vec2f {
    return vec2f(-way.y, way.x);
}

fn steer_agents(index: u32) {
    walker = load_particle(index);
    if !walks(family_of(walker)) {
        agents[index] = Agent();
        return;
    }
    mind = old_agents[old_index(index)];
    mind.reached = 0u;
    // It decides at once when it is new, has been edited or ends its delay.
    let beat = identity_of(index).serial + params.step * params.rounds + params.round;
    if mind.pace == 0.0 || mind.delay == 1u || beat % decision_period() == 0u {
        steer(index);
    }
    mind.delay -= min(mind.delay, u32(params.round == 0u));
    agents[index] = mind;
}

// In rounds.
fn decision_period() -> u32 {
    return u32(max(REACTION_TIME / params.dt + 0.5, 1.0));
}

fn steer(index: u32) {
    let family = family_of(walker);
    let identity = identity_of(index);
    var agent = mind;
    route = find_route(&agent, family.field, centre_of(walker, identity), family.stretch + walker.radius);
    mind = agent;
    sighting = Sighting(0.0, HUGE, 0.0, 0.0, 0.0, vec2f(HUGE), false, false);
    let heading = unit_or_zero(route.way + right_of(route.way) * mind.veer);
    let expected = min(max(dot(walker.velocity.xz, route.way), 0.0) + EDGING, free_speed(walker) * mind.pace);
    let focus = midway(walker, identity) + vec3f(route.way.x, 0.0, route.way.y) * SIGHT_LEAD;
    var search = search_cells(focus, 1.05 * SIGHT, 1.05 * SIGHT, AGENTS, 0u);
    for (var other = next_near(&search); other != NONE; other = next_near(&search)) {
        let apart = vec3f(particles[other].position - walker.position) / TICKS;
        let square = dot(apart.xz, apart.xz);
        let is_seen = square + (SIGHT_LEAD - 2.0 * dot(apart.xz, route.way)) * SIGHT_LEAD < SIGHT * SIGHT;
        if is_seen && square > 0.0 && abs(apart.y) <= SIGHT_HEIGHT && is_truly_near(identity, identity_of(other)) {
            heed(other, apart.xz, heading, expected);
        }
    }
    let wanted = decide(f32(decision_period()) * params.dt);
    walker.spin = agent_spin(vec3f(wanted.x, 0.0, wanted.y), free_speed(walker));
    walker.state = insertBits(walker.state, u32(mind.turn * TURN_STEPS + 0.5), STILL_SHIFT, 3u) | flag(route.leaves, ARRIVED);
    let packed = pack_particle(walker);
    particles[index].low = packed.low;
    particles[index].high = packed.high;
    tags[block_of(index)].traits[lane_of(index)].kind = kind_of(walker);
}

// It reads none of the words that the other's own thread is writing.
fn heed(other: u32, to: vec2f, heading: vec2f, expected: f32) {
    let radius = tags[block_of(other)].traits[lane_of(other)].radius;
    let theirs = &old_agents[old_index(other)];
    let their_way = (*theirs).way.xz;
    let ahead = dot(to, route.way);
    let right = cross2(route.way, to);
    let apart = max(length(to), 1e-6);
    let full = radius + walker.radius;
    let is_in_view = dot(to, route.to_wall) <= route.wall_distance + 0.5 * radius;
    let alignment = dot(their_way, route.way);
    let away = dot(their_way, to);
    if mind.stays_by != 0u && is_in_view && apart < URGE_REACH && away < 0.0 {
        sighting.urge = max(sighting.urge, select((*theirs).urge - URGE_LOSS, URGE, (*theirs).stays_by == 0u));
    }
    let is_opposed = alignment <= OPPOSED;
    let nearness = max(1.0 - dot(to, to) / (DENSITY_REACH * DENSITY_REACH), 0.0);
    let weight = nearness * saturate(0.5 + 1.5 * ahead / apart) * (radius * radius / (USUAL_RADIUS * USUAL_RADIUS));
    sighting.crowd += f32(is_in_view) * weight * select(1.0, OPPOSED_WEIGHT, is_opposed);

    let queues = alignment > ALIGNED;
    if queues && abs(ahead) < full {
        let beside = abs(right) - sqrt(max(full * full - ahead * ahead, 0.0));
        sighting.room = min(sighting.room, select(vec2f(HUGE, beside), vec2f(beside, HUGE), right < 0.0));
    }

    // Of two who go along together, the one behind gives way.
    let goes_along = !is_opposed && any(their_way != vec2f());
    if goes_along && ahead + away <= 0.0 {
        sighting.is_squeezing |= apart < full + 0.2 * BERTH && ahead > -0.34 * apart;
        return;
    }
    sighting.is_barred |= !queues && apart < full + BERTH && ahead > 0.0;
    sighting.is_squeezing |= sighting.is_barred;

    let width = full * select(narrowed(max((*theirs).turn, mind.turn)), 1.0, queues);
    let along = dot(to, heading);
    let across = cross2(to, heading);
    if along > 0.0 && abs(across) < width {
        let least = select(select(EDGING, max(SHUFFLE, EDGING * (mind.turn - 1.0)), goes_along), SHUFFLE, queues);
        sighting.limit = min(sighting.limit, max((along - sqrt(max(width * width - across * across, 0.0))) / TIME_GAP, least));
    }

    // Along its way, and to the right of it.
    let velocity = particles[other].velocity.xz;
    let closing = vec2f(expected - dot(velocity, route.way), cross2(velocity, route.way));
    let approach = dot(closing, vec2f(ahead, right)) / apart;
    if is_in_view && ahead > 0.0 && approach > 0.0 {
        let time = min(max(apart - full, 0.0) / max(approach, 1e-6), FORESIGHT);
        // Of two who meet head on, each keeps to its right.
        let miss = right - closing.y * time - select(1e-3, BERTH / 2.0, is_opposed);
        let urgency = 1.0 - time / FORESIGHT;
        let away_from = max(1.0 - abs(miss) / (full + BERTH), 0.0) * select(-urgency, urgency, miss < 0.0);
        let dodge = select(away_from, away_from * OPPOSED_DODGE + KEEP_RIGHT * urgency, is_opposed);
        sighting.dodge += DODGE * dodge;
        sighting.sidestep += f32(is_opposed) * dodge;
    }
}

// Brings what the agent keeps in mind up to date, and returns the velocity that it wants.
fn decide(dt: f32) -> vec2f {
    let way = route.way;
    mind.urge = max(max(mind.urge, sighting.urge) - dt, 0.0);
    if all(way == vec2f()) || (route.is_at_goal && mind.urge == 0.0) {
        mind.way = ZERO;
        mind.veer = 0.0;
        mind.turn = 0.0;
        return unit_or_zero(walker.spin.xz) * (STANDING / 2.0);
    }
    if !sighting.is_squeezing {
        mind.turn = max(mind.turn - dt / SHOULDER_TIME, 0.0);
    } else if mind.turn < 1.0 {
        mind.turn = min(mind.turn + dt / SHOULDER_TIME, 1.0);
    } else {
        let is_stuck = dot(walker.velocity.xz, way) < EDGING / 2.0;
        mind.turn = clamp(mind.turn + select(-1.0, f32(is_stuck), sighting.is_barred) * dt / PATIENCE, 1.0, 2.0);
    }
    mind.way = vec3f(way.x, 0.0, way.y);
    // It does not veer into a wall, and goes straight on once it has lost patience.
    let wall_room = max(route.wall_distance - walker.radius, 0.0);
    let patience = min(2.0 - mind.turn, 1.0);
    let toward_wall = saturate(dot(right_of(way), route.to_wall) * sign(sighting.dodge));
    let most_veer = MOST_VEER * patience * (1.0 - toward_wall * max(1.0 - wall_room / (2.0 * BERTH), 0.0));
    mind.veer += (clamp(sighting.dodge, -most_veer, most_veer) - mind.veer) * min(dt / TURNING_TIME, 1.0);

    let density = max(sighting.crowd, 0.01) / (PI / 4.0 * DENSITY_REACH * DENSITY_REACH);
    let share = max(1.0 - exp(max(-WEIDMANN_GAMMA * (1.0 / density - 1.0 / JAM_DENSITY), -30.0)), 0.0);
    let least = max(f32(sighting.is_squeezing) * EDGING * min(mind.turn, 1.0), SHUFFLE);
    let most = free_speed(walker) * mind.pace * select(1.0, URGE_PACE, route.is_at_goal);
    let speed = min(min(max(free_speed(walker) * share * sqrt(mind.pace), least), sighting.limit), most);
    let beside = max(sighting.room, vec2f()) / TIME_GAP;
    let sidestep = clamp(min(SIDESTEP, most) * clamp(sighting.sidestep, -1.0, 1.0) * (1.0 - share), -beside.x, beside.y);
    let wanted = normalize(way + right_of(way) * mind.veer) * speed + right_of(way) * sidestep;
    // It goes no faster toward a wall than its way does, or than there is room for.
    let room = wall_room / TIME_GAP;
    return wanted - route.to_wall * max(dot(wanted, route.to_wall) - max(room, speed * dot(way, route.to_wall)), 0.0);
}
