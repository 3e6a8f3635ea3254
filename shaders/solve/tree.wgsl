// Solves each tree of joints exactly, on one thread. `src/cpu/solve/tree/mod.rs` describes the method.

import package::core::buffers::bodies;
import package::core::motion::relative_to;
import package::generated::geometry::load_treeentry;
import package::solve::state::solver_velocities;
import package::solve::tree::body::{aim_body, begin_body, close_body, is_surprising, note_rounding, open_body, weigh_body};
import package::solve::tree::elimination::eliminate;
import package::solve::tree::link::{
    give_way, holds, link_overload, open_link, restore_load, stiffen, substitute, sway_of, tighten, total_of,
};
import package::solve::tree::rows::{is_clamped, rows_of};
import package::solve::tree::work::{
    Attempt, attempt, body_index, is_pushing, is_relaxing, joints, link_at, parent_of, take_tree, tree,
};

// Takes a tree's joints from the sweeps, and the turning of its bodies from the drift.
fn claim_trees(number: u32) {
    take_tree(number);
    for (var i = 0u; i < tree.joints; i++) {
        let joint = load_treeentry(tree.row + i).joint;
        joints[joint].in_tree = u32(!has(joints[joint].flags, JOINT_BROKEN));
    }
    for (var i = 0u; i < tree.bodies; i++) {
        let flags = solver_velocities[body_index(i)].flags;
        solver_velocities[body_index(i)].flags = flags | flag(has(flags, DYNAMIC), TURNED | IN_TREE);
    }
}

fn solve_trees(number: u32) {
    take_tree(number);
    attempt = Attempt(is_pushing(), 0u, false, 0.0, 0.0);
    for (var i = 0u; i < tree.bodies; i++) {
        if has(solver_velocities[body_index(i)].flags, DYNAMIC) {
            let body = bodies[load_treeentry(tree.row + i).slot];
            attempt.mass += body.mass;
            attempt.span = max(attempt.span, 2.0 * (length(relative_to(body, bodies[load_treeentry(tree.row).slot])) + body.outer));
        }
    }
    if attempt.mass == 0.0 {
        return;
    }
    for (var i = 0u; i < tree.bodies; i++) {
        open_body(tree.first + i, body_index(i));
    }
    for (var i = 0u; i < tree.joints; i++) {
        open_link(link_at(i));
    }
    // A lone body has nothing to vibrate against, or to snap taut.
    let is_chain = tree.bodies > 1u;
    loop {
        settle_tree();
        var energy = vec2f();
        for (var i = 0u; i < flag(attempt.aims, tree.bodies); i++) {
            energy += aim_body(tree.first + i, body_index(i));
        }
        if !attempt.aims || !is_chain || energy.y <= (1.0 + TREE_GAIN) * energy.x {
            break;
        }
        // The bodies still go where the push has aimed them, but take no speed from it.
        attempt.aims = false;
    }
    let is_warming = !is_pushing() && !is_relaxing();
    for (var i = 0u; i < flag(is_warming, tree.joints); i++) {
        restore_load(link_at(i));
    }
    for (var i = 0u; i < flag(!is_warming, tree.bodies); i++) {
        close_body(tree.first + i, body_index(i));
    }
}

// Solves it until the result is the one that it was solved for.
fn settle_tree() {
    attempt.is_informed = false;
    for (var number = 0u; number < TREE_TRIES; number++) {
        attempt.number = number;
        // Spins that came of too little inertia are no guide.
        attempt.is_informed = !solve_once();
        var settled = attempt.is_informed && !is_clamped;
        for (var i = 0u; i < flag(attempt.aims, tree.bodies); i++) {
            settled = settled && !is_surprising(tree.first + i, body_index(i));
        }
        // A break is followed by another solve, so that its neighbours let go of the load too.
        let may_break = number + 1u < TREE_TRIES && (settled || number + 2u == TREE_TRIES);
        if !(may_break && break_weakest()) && settled {
            break;
        }
    }
}

// Returns whether a load has outgrown the inertia added for it.
fn solve_once() -> bool {
    for (var i = 0u; i < tree.bodies; i++) {
        begin_body(tree.first + i, body_index(i));
    }
    for (var i = 0u; i < tree.joints; i++) {
        stiffen(link_at(i));
    }
    for (var i = 0u; i < tree.bodies; i++) {
        weigh_body(tree.first + i, body_index(i));
    }
    for (var i = 0u; i < tree.joints; i++) {
        let link = link_at(i);
        if holds(link) {
            eliminate(link, rows_of(link, sway_of(link)), total_of(link) * f32(attempt.aims));
            note_rounding(parent_of(link), select(link.indices.y, link.indices.x, link.parent_is_a));
        }
    }
    is_clamped = false;
    var tightened = false;
    for (var left = tree.joints; left > 0u; left--) {
        let link = link_at(left - 1u);
        if holds(link) {
            substitute(link);
            tightened = tighten(link) || tightened;
        }
    }
    return tightened;
}

// Breaks the most overloaded joint, if there is one.
fn break_weakest() -> bool {
    var weakest = NONE;
    var worst = 1.0;
    for (var i = 0u; i < tree.joints; i++) {
        let link = link_at(i);
        if holds(link) && link_overload(link) > worst {
            weakest = i;
            worst = link_overload(link);
        }
    }
    if weakest != NONE {
        give_way(link_at(weakest), worst);
    }
    return weakest != NONE;
}
