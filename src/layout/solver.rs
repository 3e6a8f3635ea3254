//! What the GPU's solver keeps during a step.
//!
//! It numbers the moving bodies from 1 in the grid's order, so that bodies which touch lie near each other in memory
//! whatever their slots. A body's index changes from step to step, and changes no result. Its records are split by
//! how often they are used.

use glam::{Mat3A, Quat, Vec2, Vec3, Vec4};

/// Two vectors of three, which WGSL sees as a matrix.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Columns([Vec4; 2]);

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
    /// One that `CONVEYS` has no inertia, and keeps the velocity of its surface off the diagonal.
    struct SolverPose {
        shift: Vec3,
        inverse_xy: f32,
        delta_rotation: Vec3,
        inverse_xz: f32,
        inverse_diagonal: Vec3,
        inverse_yz: f32,
    }

    /// The rest of a body. A substep reads the second sector only if the body bounces or is `TURNED`.
    struct SolverState {
        /// Its velocity without the impulses that contacts carry from substep to substep.
        free_linear: Vec3,
        slot: u32,
        free_angular: Vec3,
        max_speed: f32,
        /// As in a `BodyMotion`, and in a `Load`.
        turn: Quat,
        fall: Vec3,
        pad: u32,
    }

    /// A tracked pair, and the index of its contact.
    struct Tracked {
        pair: u32,
        at: u32,
    }

    /// What a pass over a tree of joints keeps for an entry's body and joint. `src/cpu/solve/tree` describes the fields.
    struct TreeWork {
        /// Of the body.
        linear: Mat3A,
        coupling: Mat3A,
        angular: Mat3A,
        share: Mat3A,
        velocity: Columns,
        before: Columns,
        expected: Columns,
        later: Columns,
        turn: Quat,
        path_turn: Quat,
        path_velocity: Vec3,
        pad0: u32,
        added_spin: Vec3,
        new_inertia: f32,
        rounding: Vec2,
        /// This field and the rest are of the joint.
        last_load: Vec2,
        gain: [Mat3A; 4],
        change: Columns,
        arms: Columns,
        axes_a: Quat,
        axes_b: Quat,
        gap: Vec3,
        is_live: u32,
        anchors: Columns,
        /// The direction of its travel, and the axes of its turning.
        line: Vec3,
        pad1: u32,
        turning: Mat3A,
        /// For each of its freedoms, what `keep` needs of its row.
        turn_row: Vec4,
        travel_row: Vec4,
        swayed: Vec3,
        pad2: u32,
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
