// One joint of a tree, and what it does to its bodies in a pass.

import package::core::joint::{broken, joint_load, joint_total, overload_of};
import package::core::math::{IDENTITY, ZERO, free_axes, is_finite, most3, unit_or};
import package::solve::state::{solver_poses, solver_velocities, world_inverse_inertia};
import package::solve::tree::elimination::substituted;
import package::solve::tree::rows::{Sway, keep, link_directions, place_link};
import package::solve::tree::work::{Link, impulse_about, is_pushing, is_relaxing, joints, tree, tree_work};

fn holds(link: Link) -> bool {
    return tree_work[link.own].is_live != 0u && !has(joints[link.joint].flags, JOINT_BROKEN);
}

fn total_of(link: Link) -> mat2x3f {
    return joint_total(joints[link.joint], link_directions(link));
}

// All but a relax move the impulse that the bodies have been given again to where the joint now acts.
fn open_link(link: Link) {
    let is_live = joints[link.joint].in_tree != 0u && has(solver_velocities[link.indices.x].flags | solver_velocities[link.indices.y].flags, DYNAMIC);
    tree_work[link.own].is_live = u32(is_live);
    if is_live {
        place_link(link);
        tree_work[link.own].last_load = vec2f(joints[link.joint].tension, joints[link.joint].bending);
        tree_work[link.own].swayed = ZERO;
    }
    if is_live && !is_relaxing() {
        let given = mat3x3f(joints[link.joint].given, joints[link.joint].given_a, joints[link.joint].given_b);
        give(link, at_anchors(link, total_of(link)) - given);
    }
    if is_live && is_pushing() {
        // The relax keeps the push's inertia, or the two together would not keep energy.
        weigh_for(link, joint_load(joints[link.joint]));
    }
}

// Forgets the inertia that this pass has added.
fn restore_load(link: Link) {
    if tree_work[link.own].is_live != 0u {
        weigh_for(link, tree_work[link.own].last_load);
    }
}

fn weigh_for(link: Link, load: vec2f) {
    joints[link.joint].tension = load.x;
    joints[link.joint].bending = load.y;
}

// An impulse at a joint, and its moments about the centres of a and b.
fn at_anchors(link: Link, impulse: mat2x3f) -> mat3x3f {
    let arms = tree_work[link.own].arms;
    return mat3x3f(impulse[0], impulse_about(impulse, arms[0])[1], impulse_about(impulse, arms[1])[1]);
}

// Gives a an impulse, and b its reverse.
fn give(link: Link, impulse: mat3x3f) {
    give_body(link.indices.x, impulse[0], impulse[1]);
    give_body(link.indices.y, -impulse[0], -impulse[2]);
    joints[link.joint].given += impulse[0];
    joints[link.joint].given_a += impulse[1];
    joints[link.joint].given_b += impulse[2];
}

fn give_body(index: u32, impulse: vec3f, moment: vec3f) {
    let velocity = solver_velocities[index];
    if !has(velocity.flags, DYNAMIC) {
        return;
    }
    let linear = free_axes(velocity.flags) * impulse * velocity.inverse_mass;
    let angular = world_inverse_inertia(solver_poses[index]) * moment;
    if is_finite(abs(linear) + abs(angular)) {
        solver_velocities[index].linear += linear;
        solver_velocities[index].angular += angular;
    } else {
        solver_velocities[index].flags |= NON_FINITE;
    }
}

// h times the load that its bodies have inertia for, and the part of that which is new. Inertia that is new has no
// momentum, or a chain that snaps taut would gain energy.
fn weighed_load(link: Link) -> mat2x2f {
    let load = vec2f(joints[link.joint].tension, joints[link.joint].bending);
    let last = tree_work[link.own].last_load;
    let fresh = max(load - last, load * select(0.0, TREE_DAMPING, is_pushing()));
    return mat2x2f(load, select(vec2f(), fresh, tree.bodies > 1u)) * params.h;
}

// Adds h² times the stiffness that its load gives its bodies: a loaded joint turns them back into line.
fn stiffen(link: Link) {
    let load = weighed_load(link);
    // A lone body that is pinned to the world can only swing about its pin, which needs no help.
    let is_pinned = tree.bodies == 1u && joints[link.joint].kind != JOINT_DISTANCE;
    for (var side = 0u; side < flag(holds(link) && !is_pinned, 2u); side++) {
        let own = select(link.ends.x, link.ends.y, side == 1u);
        let arm = select(tree_work[link.own].arms[0], tree_work[link.own].arms[1], side == 1u);
        if own != NONE {
            let unit = unit_or(arm, ZERO);
            let along = mat3x3f(unit * unit.x, unit * unit.y, unit * unit.z);
            tree_work[own].share += IDENTITY * (load[0].x * length(arm) + load[0].y) - along * (load[0].x * length(arm));
            tree_work[own].new_inertia += 2.0 * load[1].x * length(arm) + 3.0 * load[1].y;
        }
    }
}

// Times a distance joint's impulse and h, this is (ω h)² for its ends' vibration across it.
fn sway_pace(link: Link) -> f32 {
    let inverse_mass = solver_velocities[link.indices.x].inverse_mass + solver_velocities[link.indices.y].inverse_mass;
    return select(0.0, 2.0 * inverse_mass / max(length(tree_work[link.own].gap), 1e-4), joints[link.joint].kind == JOINT_DISTANCE);
}

// A distance joint has no body of its own to add inertia to, so it resists being turned itself.
fn sway_of(link: Link) -> Sway {
    let load = weighed_load(link);
    let pace = load[0].x * sway_pace(link);
    if pace <= 1.0 {
        return Sway();
    }
    let share = 1.0 - 1.0 / pace;
    return Sway(true, length(tree_work[link.own].gap) / (load[0].x * max(share, 1e-3)), share, load[1].x / load[0].x);
}

// Raises the load that its bodies have inertia for, and says so, if they could otherwise blow up.
fn tighten(link: Link) -> bool {
    let of_a = vec2f(length(tree_work[link.own].arms[0]), 1.0) * most3(solver_poses[link.indices.x].inverse_diagonal);
    let of_b = vec2f(length(tree_work[link.own].arms[1]), 1.0) * most3(solver_poses[link.indices.y].inverse_diagonal);
    // Times a load, about (ω h)² for the fastest vibration that it would give its bodies alone.
    let pace = (of_a + of_b + vec2f(sway_pace(link), 0.0)) * params.h;
    let load = joint_load(joints[link.joint]);
    let old = vec2f(joints[link.joint].tension, joints[link.joint].bending);
    let is_tighter = dot(load, pace) > max(1.5 * dot(old, pace), 2.0);
    if is_tighter {
        weigh_for(link, max(load, old));
    }
    return is_tighter;
}

// Finds its impulse, given what later joints did to its parent.
fn substitute(link: Link) {
    let impulse = at_anchors(link, keep(link, substituted(link)));
    tree_work[link.ends.x].later += mat2x3f(impulse[0], impulse[1]);
    if link.ends.y != NONE {
        tree_work[link.ends.y].later -= mat2x3f(impulse[0], impulse[2]);
    }
    tree_work[link.own].swayed += impulse[0];
    give(link, impulse);
}

fn link_overload(link: Link) -> f32 {
    return overload_of(joints[link.joint], link_directions(link));
}

// Breaks it, and takes back what it passed on beyond its strength.
fn give_way(link: Link, overload: f32) {
    give(link, at_anchors(link, total_of(link) * (1.0 / overload - 1.0)));
    joints[link.joint] = broken(joints[link.joint]);
}
