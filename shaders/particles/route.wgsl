// Where an agent's flow field sends it, and whether it has arrived. `src/layout/chart.rs` describes the tables.

import package::core::buffers::bodies;
import package::core::motion::position_of;
import package::generated::geometry::{geometry, load_chart, load_crowdtables, load_flowfield, load_goalentry, load_stairentry};

// What a chart and a flow field say at an agent's feet.
struct Bearing {
    way: vec2f,
    // The unit vector toward the nearest wall, or zero; and the metres to it.
    to_wall: vec2f,
    wall_distance: f32,
    detour: f32,
    // Each of these two is one more than an index, or zero.
    goal: u32,
    stair: u32,
    // The feet are beyond the chart, and the rest is of its nearest cell.
    is_beyond: bool,
}

struct Route {
    // Zero if it has nowhere to go yet.
    way: vec2f,
    to_wall: vec2f,
    wall_distance: f32,
    // It is within a goal at which it stays; it has reached one at which it leaves.
    is_at_goal: bool,
    leaves: bool,
}

fn unit_or_zero(v: vec2f) -> vec2f {
    return v * inverseSqrt(max(dot(v, v), 1e-30));
}

fn chart_word(row: u32, index: u32) -> u32 {
    return geometry[row + index / 4u][index % 4u];
}

fn from_bytes(word: u32) -> vec2f {
    return vec2f(bitcast<vec2i>(vec2u(word << 24u, word << 16u)) >> vec2u(24u));
}

fn height_off(chart: Chart, cell: u32, height: f32) -> f32 {
    return abs(bitcast<f32>(chart_word(chart.cells, 2u * cell)) - height);
}

fn bearing_at(field: FlowField, feet: vec3f) -> Bearing {
    let chart = load_chart(field.chart);
    let count = vec2f(vec2u(chart.columns, chart.rows));
    let place = (feet.xz - chart.corner) / chart.size;
    let root = vec2u(clamp(place, vec2f(), count - 1.0));
    var centre = chart.corner + (vec2f(root) + 0.5) * chart.size;
    var half = chart.size / 2.0;
    var node = chart_word(chart.nodes, root.y * chart.columns + root.x);
    while node < LEAF {
        let upper = feet.xz >= centre;
        half /= 2.0;
        centre += select(vec2f(-half), vec2f(half), upper);
        node = chart_word(chart.nodes, node + u32(upper.x) + 2u * u32(upper.y));
    }
    if node == NONE {
        return Bearing();
    }
    var cell = node & ~LEAF;
    while !has(chart_word(chart.cells, 2u * cell + 1u), LAST_CELL) && height_off(chart, cell + 1u, feet.y) < height_off(chart, cell, feet.y) {
        cell++;
    }
    let traits = chart_word(chart.cells, 2u * cell + 1u);
    let word = chart_word(field.words, cell);
    let wall = from_bytes(traits) / WALL_STEPS;
    let detour_root = f32((word >> 16u) & FAR) / DETOUR_STEPS;
    return Bearing(
        unit_or_zero(from_bytes(word)),
        unit_or_zero(wall),
        dot(centre + wall - feet.xz, unit_or_zero(wall)),
        detour_root * detour_root,
        word >> 24u,
        (traits & ~LAST_CELL) >> 16u,
        any(place < vec2f()) || any(place > count),
    );
}

// Also sets the agent's pace, and notes its arrival. `legs` is from its feet to its centre.
fn find_route(agent: ptr<function, Agent>, family_field: u32, centre: vec3f, legs: f32) -> Route {
    let tables = load_crowdtables(params.chart);
    let field = select((*agent).own_field - 1u, family_field, (*agent).own_field == 0u);
    let bearing = bearing_at(load_flowfield(tables.fields + field), centre - vec3f(0.0, legs, 0.0));
    var route = Route(bearing.way, bearing.to_wall, bearing.wall_distance, false, false);
    let is_waiting = (*agent).delay > 1u;
    (*agent).stays_by = flag((*agent).stays_by == field + 1u, field + 1u);

    if bearing.goal != 0u && !is_waiting {
        let goal = load_goalentry(tables.goals + bearing.goal - 1u);
        if goal.slot == AT_POINT {
            route.is_at_goal = bearing.detour == 0.0;
        } else if goal.slot == NONE {
            route.way = vec2f();
        } else {
            let to = position_of(bodies[goal.slot]) - centre;
            let apart = length(to.xz);
            route.is_at_goal = apart + bearing.detour <= goal.radius && abs(to.y) <= goal.radius + legs;
            // The field leads to where the goal was a moment ago.
            if bearing.detour == 0.0 && (apart < goal.radius + PURSUIT || all(route.way == vec2f()) || bearing.is_beyond) {
                route.way = select(vec2f(), unit_or_zero(to.xz), apart > goal.radius / 2.0);
            }
        }
        if route.is_at_goal && (*agent).stays_by == 0u {
            (*agent).reached = bearing.goal;
            (*agent).arrivals += u32((*agent).arrivals != NONE);
            (*agent).stays_by = field + 1u;
            route.leaves = goal.stays == 0u;
        }
        // One who is outside walks on for a few steps once it is in.
        (*agent).urge = select(URGE / 3.0, (*agent).urge, route.is_at_goal);
    }
    (*agent).pace = 1.0;
    if bearing.stair != 0u {
        let stair = load_stairentry(tables.stairs + bearing.stair - 1u);
        (*agent).pace = select(stair.pace_down, stair.pace_up, dot(route.way, stair.uphill) > 0.0);
    }
    route.way = select(route.way, vec2f(), is_waiting);
    return route;
}
