// Keeps the forces of contacts and joints as they are when the length of a substep changes by a ratio.

import package::generated::fresh_manifolds::{load_fresh_manifold, store_fresh_manifold};

@group(0) @binding(11) var<storage, read> substep_ratio: f32;
@group(0) @binding(12) var<storage, read> old_pairs: array<Pair>;
@group(0) @binding(13) var<storage, read_write> joints: array<Joint>;

// With a `pass_index` of 1, the fresh manifolds are the old ones.
fn rescale_manifolds(index: u32) {
    let at = old_pairs[index].manifold;
    if at != NONE {
        var manifold = load_fresh_manifold(at);
        manifold.impulses *= substep_ratio;
        manifold.friction_impulse *= substep_ratio;
        manifold.rolling_impulse *= substep_ratio;
        // A contact's stiffness goes as 1 / h².
        manifold.rest_offset *= substep_ratio * substep_ratio;
        store_fresh_manifold(at, manifold);
    }
}

fn rescaled(own: Freedom) -> Freedom {
    var after = own;
    after.motor_impulse *= substep_ratio;
    after.limit_impulse *= substep_ratio;
    after.spring_impulse *= substep_ratio;
    return after;
}

fn rescale_joints(index: u32) {
    joints[index].impulse *= substep_ratio;
    joints[index].moment *= substep_ratio;
    joints[index].turn = rescaled(joints[index].turn);
    joints[index].travel = rescaled(joints[index].travel);
}
