// What one joint of a tree holds, as up to three rows at its anchor and three of turning.

import package::core::freedom::{FreedomRow, freedom_row, kept_by, row_acts};
import package::core::joint::{Directions, directions_of, friction_give, held_part, is_hinged, joint_arms, measured, slides};
import package::core::math::{
    IDENTITY, ZERO, axes_of, chord, compose, rotate, rotation_by, shortened, square, tangents, undone, unit_or,
};
import package::solve::state::{solver_poses, solver_rotation, solver_velocities};
import package::solve::tree::work::{Link, attempt, is_relaxing, joints, tree_work, velocity_at};

struct JointRows {
    // Each column is a row's direction, or zero for a row that there is not.
    linear: mat3x3f,
    angular: mat3x3f,
    // Added to the mobility of each row at the anchor, and of turning.
    give: mat2x3f,
    // The change wanted in the velocity of a against b, in world axes.
    short: mat2x3f,
}

// The inertia with which a loaded distance joint resists a change in how its ends move across it.
struct Sway {
    resists: bool,
    // The inverse of its mass.
    give: f32,
    // How much it counts beside the ends' own masses, and how much of it is new; each from 0 to 1.
    share: f32,
    fresh: f32,
}

// How one end of a joint moves, and is expected to.
struct Moving {
    velocity: mat2x3f,
    before: mat2x3f,
    expected: mat2x3f,
    turn: vec4f,
}

// Finds where a joint is, and measures it. Its impulse acts at one point for both bodies, which keeps angular momentum.
fn place_link(link: Link) {
    let joint = joints[link.joint];
    let turn_a = solver_rotation(link.indices.x);
    let turn_b = solver_rotation(link.indices.y);
    let anchors = mat2x3f(rotate(turn_a, joint.world_anchor_a), rotate(turn_b, joint.world_anchor_b));
    let gap = joint.between + (anchors[0] - anchors[1]) + (solver_poses[link.indices.x].shift - solver_poses[link.indices.y].shift);
    // A joint that has been pulled far apart would act on a lever that is not there.
    let most = select(0.1 * length(anchors[0]), 0.0, joint.kind == JOINT_DISTANCE || slides(joint.kind));
    let axes_a = compose(turn_a, joint.axes_a);
    let axes_b = compose(turn_b, joint.axes_b);
    let directions = directions_of(joint, axes_a, axes_b, gap);
    tree_work[link.own].arms = joint_arms(joint, anchors, gap) - mat2x3f(shortened(gap, most), ZERO);
    tree_work[link.own].anchors = anchors;
    tree_work[link.own].axes_a = axes_a;
    tree_work[link.own].axes_b = axes_b;
    tree_work[link.own].gap = gap;
    tree_work[link.own].line = directions.line;
    tree_work[link.own].turning = directions.turning;
    let after = measured(joint, axes_a, axes_b, dot(directions.line, gap), is_relaxing());
    joints[link.joint].turn = after.turn;
    joints[link.joint].travel = after.travel;
}

fn link_directions(link: Link) -> Directions {
    return Directions(axes_of(tree_work[link.own].axes_b), tree_work[link.own].line, tree_work[link.own].turning);
}

fn moving_end(own: u32, index: u32) -> Moving {
    if own != NONE {
        return Moving(tree_work[own].velocity, tree_work[own].before, tree_work[own].expected, tree_work[own].turn);
    }
    let velocity = mat2x3f(solver_velocities[index].linear, solver_velocities[index].angular);
    return Moving(velocity, velocity, velocity, rotation_by(velocity[1] * params.h));
}

// The rotation that a's axes have from b's, of those that the joint holds.
fn bend(kind: u32, a: vec4f, b: vec4f) -> vec3f {
    let turn = compose(a, undone(b));
    return select(turn.xyz * select(2.0, -2.0, turn.w < 0.0), cross(rotate(b, IDENTITY[2]), rotate(a, IDENTITY[2])), is_hinged(kind));
}

// What `short` is with a freedom's row along `direction`, in place of whatever it wanted there.
fn with_row(short: vec3f, direction: vec3f, row: FreedomRow, speed: f32) -> vec3f {
    return short + direction * select(0.0, row.wanted - speed - dot(direction, short), row_acts(row.held));
}

fn rows_of(link: Link, sway: Sway) -> JointRows {
    let kind = joints[link.joint].kind;
    let a = moving_end(link.ends.x, link.indices.x);
    let b = moving_end(link.ends.y, link.indices.y);
    let arms = tree_work[link.own].arms;
    let anchors = tree_work[link.own].anchors;
    let gap = tree_work[link.own].gap;
    let line = tree_work[link.own].line;
    let turning = tree_work[link.own].turning;
    let velocity = velocity_at(a.velocity, arms[0]) - velocity_at(b.velocity, arms[1]);
    let expected = velocity_at(a.expected, arms[0]) - velocity_at(b.expected, arms[1]);
    let pushing = f32(attempt.aims);
    let rate = pushing * (TREE_PUSH / params.h);
    // How far the anchors are expected to part in the substep. A rail measures that in its own axes, which turn.
    var parting = (a.expected[0] - b.expected[0]) * params.h + chord(a.turn, anchors[0]) - chord(b.turn, anchors[1]);
    parting += select(ZERO, chord(undone(select(b.turn, a.turn, has(joints[link.joint].flags, JOINT_RAIL_A))), gap + parting), slides(kind));
    let moving = velocity[0] + pushing * (parting / params.h - expected[0]);

    // The speeds of its travel and its turn.
    var speeds = vec2f(select(dot(line, moving), dot(turning[1], velocity[1]), kind == JOINT_BALL), dot(turning[2], velocity[1]));
    var is_taut = false;
    if kind == JOINT_DISTANCE {
        parting -= (parting - line * dot(line, parting)) * select(sway.share * sway.fresh, 0.0, attempt.is_informed);
        let growth = dot(parting, 2.0 * gap + parting) / max(length(gap + parting) + length(gap), 1e-20);
        speeds.x = dot(line, velocity[0]) + pushing * (growth / params.h - dot(line, expected[0]));
        is_taut = attempt.number == 0u && attempt.aims && length(gap) > (1.0 - TAUT) * joints[link.joint].travel.high;
    }
    let may_engage = attempt.number < TREE_ENGAGING_TRIES;
    // A freedom that its kind lacks has nothing on it, and so no row.
    let travel = freedom_row(joints[link.joint].travel, speeds.x, may_engage, is_taut, rate);
    let turn = freedom_row(joints[link.joint].turn, speeds.y, may_engage, false, rate);
    tree_work[link.own].travel_row = travel.held;
    tree_work[link.own].turn_row = turn.held;
    let along_line = line * f32(row_acts(travel.held));
    if kind == JOINT_DISTANCE {
        let before = velocity_at(a.before, arms[0])[0] - velocity_at(b.before, arms[1])[0];
        let short = before * (1.0 - sway.fresh) - tree_work[link.own].swayed * sway.give - velocity[0];
        let flat = tangents(line) * f32(sway.resists);
        let wanted = with_row(flat * (short * flat), line, travel, speeds.x);
        return JointRows(mat3x3f(flat[0], flat[1], along_line), mat3x3f(), mat2x3f(vec3f(sway.give, sway.give, travel.give), ZERO), mat2x3f(wanted, ZERO));
    }

    let axes_a = tree_work[link.own].axes_a;
    let axes_b = tree_work[link.own].axes_b;
    var rows = JointRows();
    rows.short[0] = -moving - shortened(held_part(kind, gap, line) * rate, MAX_JOINT_SPEED);
    if slides(kind) {
        rows.linear = mat3x3f(tangents(line)[0], tangents(line)[1], along_line);
        rows.give[0] = vec3f(0.0, 0.0, travel.give);
        rows.short[0] = with_row(rows.short[0], line, travel, speeds.x);
    } else {
        // With a row along the longer arm, a long pendulum loses nothing to rounding.
        let along = unit_or(select(arms[1], arms[0], square(arms[0]) > square(arms[1])), IDENTITY[0]);
        // A flat linkage makes the row along the hinge's axis redundant, so that row is eliminated last.
        let normal = cross(rotate(axes_b, IDENTITY[2]), along);
        let across = select(tangents(along)[0], unit_or(normal, ZERO), square(normal) > 1e-2);
        rows.linear = mat3x3f(along, across, cross(along, across));
    }

    var acting = vec3f(1.0, 1.0, f32(!is_hinged(kind) || row_acts(turn.held)));
    if kind == JOINT_BALL {
        // Its friction has the rows that its limits leave.
        let rubs = joints[link.joint].friction > 0.0;
        let give = select(0.0, friction_give(joints[link.joint].friction, velocity[1]), rubs);
        let is_limited = vec3(false, row_acts(travel.held), row_acts(turn.held));
        acting = select(vec3f(f32(rubs)), vec3f(1.0), is_limited);
        rows.give[1] = select(vec3f(give), ZERO, is_limited);
        rows.short[1] = with_row(-velocity[1] - rotate(axes_b, joints[link.joint].moment) * give, turning[1], travel, speeds.x);
    } else {
        let bent = bend(kind, axes_a, axes_b);
        let will_bend = bend(kind, compose(a.turn, axes_a), compose(b.turn, axes_b));
        rows.give[1] = vec3f(0.0, 0.0, turn.give);
        rows.short[1] = pushing * (expected[1] - (will_bend - bent) / params.h - shortened(bent * rate, MAX_JOINT_SPEED)) - velocity[1];
    }
    rows.angular = mat3x3f(turning[0] * acting.x, turning[1] * acting.y, turning[2] * acting.z);
    rows.short[1] = with_row(rows.short[1], turning[2], turn, speeds.y);
    return rows;
}

// Set by `keep` if a bound cuts an impulse short.
var<private> is_clamped: bool;

// Adds to a joint's impulses as much of `change` as its bounds allow, and returns that.
fn keep(link: Link, change: mat2x3f) -> mat2x3f {
    let kind = joints[link.joint].kind;
    let is_ball = kind == JOINT_BALL;
    let directions = link_directions(link);
    if kind != JOINT_DISTANCE {
        joints[link.joint].impulse = held_part(kind, joints[link.joint].impulse + change[0], directions.line);
    }
    // A ball joint's limit that holds takes over the friction about its axis.
    let moment = (change[1] + select(ZERO, directions.frame * joints[link.joint].moment, is_ball)) * directions.turning;
    let travel = kept_by(joints[link.joint].travel, tree_work[link.own].travel_row, select(dot(directions.line, change[0]), moment.y, is_ball));
    let turn = kept_by(joints[link.joint].turn, tree_work[link.own].turn_row, moment.z);
    joints[link.joint].travel = travel.freedom;
    joints[link.joint].turn = turn.freedom;
    var excess = vec3f(0.0, select(0.0, travel.impulse, is_ball), turn.impulse);
    is_clamped = is_clamped || travel.impulse != 0.0 || turn.impulse != 0.0;
    if is_ball {
        let most = joints[link.joint].friction * params.h;
        let is_limited = vec3(false, row_acts(tree_work[link.own].travel_row), row_acts(tree_work[link.own].turn_row));
        let friction = select(moment, ZERO, is_limited) * f32(most > 0.0);
        let is_slipping = length(friction) > (1.0 + FRICTION_EXCESS) * most;
        let kept = select(friction, shortened(friction, most), is_slipping);
        joints[link.joint].moment = (directions.turning * kept) * directions.frame;
        excess += select(ZERO, friction - kept, is_slipping);
        is_clamped = is_clamped || is_slipping;
    } else {
        joints[link.joint].moment += moment * vec3f(1.0, 1.0, f32(!is_hinged(kind)));
    }
    return change - mat2x3f(directions.line * select(travel.impulse, 0.0, is_ball), directions.turning * excess);
}
