//! What the GPU's solver keeps during a step.
//!
//! It numbers the moving bodies from 1 in the grid's order, so that bodies which touch lie near each other in memory
//! whatever their slots. A body's index changes from step to step, and changes no result. Its records are split by
//! how often they are used.

use glam::Vec3;

constants! {
    /// The solver index of every fixed body. Its records are all zeros.
    IMMOVABLE: u32 = 0;

    /// An adjacency word names a body's contact of one colour. This bit says that the body is the contact's `b`,
    ADJACENT_AS_B: u32 = 1;
    /// this one that the index is a joint's,
    ADJACENT_JOINT: u32 = 2;
    /// and the index starts here.
    ADJACENT_SHIFT: u32 = 2;
}

records! {
    /// What a sweep reads and writes of a body: one memory sector of 32 bytes.
    struct SolverVelocity {
        linear: Vec3,
        /// Zero for whatever contacts cannot move, sleepers included.
        inverse_mass: f32,
        angular: Vec3,
        /// As in a `BodyMotion`.
        flags: u32,
    }

    /// What a sweep reads of a body: how far it has come in this step, and its inverse inertia in world axes.
    struct SolverPose {
        shift: Vec3,
        inverse_xy: f32,
        delta_rotation: Vec3,
        inverse_xz: f32,
        inverse_diagonal: Vec3,
        inverse_yz: f32,
    }

    /// A body's velocity without the impulses that contacts carry from substep to substep.
    struct FreeVelocity {
        linear: Vec3,
        slot: u32,
        angular: Vec3,
        max_speed: f32,
    }

    /// What the contact of the same index belongs to.
    struct ContactEntry {
        /// The solver indices of its bodies.
        a: u32,
        b: u32,
        pair: u32,
        /// The joint that it stands in for, or `NONE`.
        joint: u32,
    }
}
