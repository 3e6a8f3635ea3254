// The tree that a thread has in hand, and what it keeps for each entry.

import package::generated::geometry::{load_jointtree, load_treeentry};
import package::solve::state::solver_indices;

@group(0) @binding(7) var<storage, read_write> joints: array<Joint>;
@group(0) @binding(8) var<storage, read_write> tree_work: array<TreeWork>;

// One solve of a tree.
struct Attempt {
    // It has the rows of a push, and not of a relax.
    aims: bool,
    // How many solves of this pass came before it.
    number: u32,
    // The bodies are expected to move as the last solve found, and not as they did before.
    is_informed: bool,
    // The mass of the tree's active bodies, and a length that they fit in.
    mass: f32,
    span: f32,
}

var<private> tree: JointTree;
var<private> attempt: Attempt;

// A joint of the tree. Each pair of values is of a and of b.
struct Link {
    joint: u32,
    // Its place in `tree_work`, and those of its bodies: NONE for one that is not the tree's.
    own: u32,
    ends: vec2u,
    indices: vec2u,
    parent_is_a: bool,
}

fn take_tree(number: u32) {
    tree = load_jointtree(params.tree_table + number);
}

// By `pass_index`, a pass is a push, a relax, or one that only corrects the joints' warm start.
fn is_pushing() -> bool {
    return pass_index == 0u;
}

fn is_relaxing() -> bool {
    return pass_index == 1u;
}

// The solver index of one of the tree's bodies.
fn body_index(entry: u32) -> u32 {
    return solver_indices[load_treeentry(tree.row + entry).slot];
}

fn link_at(number: u32) -> Link {
    let entry = load_treeentry(tree.row + number);
    let slots = vec2u(joints[entry.joint].a, joints[entry.joint].b);
    let parent_is_a = load_treeentry(tree.row + entry.parent).slot == slots.x;
    let ends = vec2u(tree.first + entry.parent, select(tree.first + entry.child, NONE, entry.child == NONE));
    let indices = vec2u(solver_indices[slots.x], select(solver_indices[slots.y], IMMOVABLE, slots.x == slots.y));
    return Link(entry.joint, tree.first + number, select(ends.yx, ends, parent_is_a), indices, parent_is_a);
}

fn parent_of(link: Link) -> u32 {
    return select(link.ends.y, link.ends.x, link.parent_is_a);
}

// Velocities and impulses are pairs of a linear and an angular part. This is a centre's velocity at the end of `arm`.
fn velocity_at(velocity: mat2x3f, arm: vec3f) -> mat2x3f {
    return mat2x3f(velocity[0] + cross(velocity[1], arm), velocity[1]);
}

// An impulse at the end of `arm`, about the centre.
fn impulse_about(impulse: mat2x3f, arm: vec3f) -> mat2x3f {
    return mat2x3f(impulse[0], impulse[1] + cross(arm, impulse[0]));
}
