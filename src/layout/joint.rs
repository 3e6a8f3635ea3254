//! What is kept for each joint.
//!
//! A joint that holds is also a pair, whose `part` is `JOINT_PART` and its index. So it is coloured, wakes bodies
//! and keeps them awake as a contact does. It gets a contact with no points, which only holds its place in the colour.

use glam::{IVec3, Quat, Vec3};

use super::{Manifold, Pair, UNUSED};

constants! {
    JOINT_BALL: u32 = 0;
    JOINT_HINGE: u32 = 1;
    JOINT_FIXED: u32 = 2;
    JOINT_DISTANCE: u32 = 3;
    /// A fixed joint across a face, which breaks by stress.
    JOINT_BOND: u32 = 4;

    /// A free index lacks it.
    JOINT_ALIVE: u32 = 1;
    JOINT_BROKEN: u32 = 2;
    /// Its bodies still collide.
    JOINT_COLLIDES: u32 = 4;
    /// From the host: its anchors and frames are in the world's axes, and are to be fixed to its bodies.
    JOINT_NEW: u32 = 8;
    /// From the host: the anchor on `a` is its centre, and the same for `b`.
    JOINT_CENTRE_A: u32 = 16;
    JOINT_CENTRE_B: u32 = 32;

    JOINT_PART: u32 = 1 << 29;
    /// Set beside `JOINT_PART` if the pair's bodies do not collide.
    JOINT_APART: u32 = 1 << 28;
    JOINT_INDEX: u32 = JOINT_APART - 1;
    EVENT_BREAK: u32 = 4;
    /// A break that the filter leaves out, which the host still needs to know of.
    EVENT_UNWATCHED_BREAK: u32 = 7;
}

records! {
    struct Joint {
        /// The owner of its pair. A joint to the world has the same slot for both.
        a: u32,
        b: u32,
        kind: u32,
        flags: u32,
        /// What an anchor in the world is measured from.
        tile: IVec3,
        index: u32,
        /// Each in its body's axes, from its centre.
        anchor_a: Vec3,
        /// The limits of a hinge's angle, or of a distance. A new distance joint with a negative one takes its length.
        low: f32,
        anchor_b: Vec3,
        high: f32,
        /// From the joint's axes to each body's. z is a hinge's axis, or a bond's normal from `b` toward `a`.
        frame_a: Quat,
        frame_b: Quat,
        max_force: f32,
        max_torque: f32,
        motor_speed: f32,
        motor_torque: f32,
        /// Added to the bodies' inverse mass and inverse inertia. A small face then bears a small share.
        give: f32,
        turning_give: f32,
        /// This field and the rest change in the solver. Impulses are per substep, on `a`.
        motor_impulse: f32,
        limit_impulse: f32,
        impulse: Vec3,
        /// A hinge's angle, or a distance.
        measure: f32,
        /// In the joint's axes.
        moment: Vec3,
        /// A bond breaks by the stress of force and moment together, in a disc like its face that has this radius.
        bond_radius: f32,
        /// These five are in the world's axes at the start of the step. The first is from `b`'s centre to `a`'s.
        between: Vec3,
        /// Not zero if a tree solves it in this step, and the sweeps do not.
        in_tree: u32,
        world_anchor_a: Vec3,
        /// The sizes of the impulse and of the angular impulse for which its tree adds inertia to its bodies.
        tension: f32,
        world_anchor_b: Vec3,
        bending: f32,
        axes_a: Quat,
        axes_b: Quat,
        /// What the bodies get again in the next substep: the impulse, and its moment about each centre.
        given: Vec3,
        pad4: u32,
        given_a: Vec3,
        pad5: u32,
        given_b: Vec3,
        pad6: u32,
    }
}

impl Joint {
    pub fn holds(&self) -> bool {
        self.flags & (JOINT_ALIVE | JOINT_BROKEN) == JOINT_ALIVE
    }
}

impl Pair {
    pub fn joint(&self) -> Option<u32> {
        (self.part >= JOINT_PART).then_some(self.part & JOINT_INDEX)
    }
}

impl Manifold {
    /// The contact of a joint's pair.
    pub fn for_joint(pair: &Pair) -> Self {
        Self { a: pair.a, b: pair.b, separations: glam::Vec4::splat(UNUSED), ..Self::default() }
    }
}
