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
    JOINT_SLIDER: u32 = 5;
    JOINT_WHEEL: u32 = 6;

    /// A free index lacks it.
    JOINT_ALIVE: u32 = 1;
    JOINT_BROKEN: u32 = 2;
    /// Its bodies still collide.
    JOINT_COLLIDES: u32 = 4;
    /// From the host: its anchors and frames are in the world's axes, and are to be fixed to its bodies.
    JOINT_NEW: u32 = 8;
    /// From the host: the anchor on `a` is from its centre, in its own axes; and the same for `b`.
    JOINT_CENTRE_A: u32 = 16;
    JOINT_CENTRE_B: u32 = 32;
    /// The line that it slides along is fixed to `a`, and not to `b`.
    JOINT_RAIL_A: u32 = 64;
    /// It is to break as the next solve begins.
    JOINT_SEVERED: u32 = 128;
    /// From the host: its frame is in the axes of `a`, or of `b`.
    JOINT_AXES_A: u32 = 256;
    JOINT_AXES_B: u32 = 512;
    /// From the host: its two anchors are apart, although it is no distance joint.
    JOINT_TWO_ENDS: u32 = 4096;
    /// From the host: its bodies' centres have moved by this record's anchors; and with `JOINT_REVERSE`, they then change places.
    JOINT_REFIT: u32 = 1024;
    JOINT_REVERSE: u32 = 2048;
    /// In an edit of a joint: a setting that stays as it is.
    UNCHANGED: f32 = -1e30;
    /// A strength that no load reaches, and whose product with any load is finite.
    UNBREAKABLE: f32 = 1e18;

    JOINT_PART: u32 = 1 << 29;
    /// Set beside `JOINT_PART` if the pair's bodies do not collide.
    JOINT_APART: u32 = 1 << 28;
    JOINT_INDEX: u32 = JOINT_APART - 1;
    EVENT_BREAK: u32 = 4;
    /// A break that the filter leaves out, which the host still needs to know of.
    EVENT_UNWATCHED_BREAK: u32 = 7;
}

records! {
    /// A length or an angle that a joint leaves free, with the limits, motor and spring that act on it.
    ///
    /// Units are metres and newtons, or radians and newton metres. Impulses are per substep, on `a`.
    struct Freedom {
        /// `UNUSED` from zero if it has no limits. A new distance joint takes its length for a negative one, or for
        /// a negative `rest`.
        low: f32,
        high: f32,
        /// With a `motor_target` that is not `UNUSED`, this is the most at which it goes there.
        motor_speed: f32,
        motor_strength: f32,
        motor_target: f32,
        stiffness: f32,
        damping: f32,
        rest: f32,
        /// This field and the rest change in the solver.
        measure: f32,
        /// The measure's mean rate over the last substep.
        speed: f32,
        motor_impulse: f32,
        limit_impulse: f32,
        spring_impulse: f32,
    }

    struct Joint {
        /// The owner of its pair. A joint to the world has the same slot for both. It does nothing while `a` is not dynamic.
        a: u32,
        b: u32,
        kind: u32,
        flags: u32,
        /// What an anchor in the world is measured from.
        tile: IVec3,
        index: u32,
        /// Each in its body's axes, from its centre.
        anchor_a: Vec3,
        max_force: f32,
        anchor_b: Vec3,
        max_torque: f32,
        /// From the joint's axes to each body's. z is its axis, or a bond's normal from `b` toward `a`.
        frame_a: Quat,
        frame_b: Quat,
        /// The direction that it slides in, in the joint's axes.
        rail: Vec3,
        /// In radians: how far the joint's axes are turned about the rail, on the body that has the rail.
        steer: f32,
        /// About the joint's axis: the angle of a hinge or an axle, or a ball joint's twist.
        turn: Freedom,
        /// Along its line: a distance, or the travel of a slider or a suspension. A ball joint's is its swing, which is
        /// how far the tip of its axis has travelled.
        travel: Freedom,
        /// Added to the bodies' inverse mass and inverse inertia. A small face then bears a small share.
        give: f32,
        turning_give: f32,
        /// Per substep, on `a`: the impulse of the rows that it holds at its anchor.
        impulse: Vec3,
        /// The torque with which a ball joint resists turning.
        friction: f32,
        /// The same for the rows of turning that it holds, or for a ball joint's friction; in the joint's axes.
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
        /// The size of the impulse that it broke under.
        last_load: f32,
        given_a: Vec3,
        pad5: u32,
        given_b: Vec3,
        pad6: u32,
    }
}

impl Freedom {
    /// Nothing acts on it.
    pub fn free() -> Self {
        Self { low: -UNUSED, high: UNUSED, motor_target: UNUSED, ..Self::default() }
    }

    /// The fields that the host sets.
    pub fn settings(&mut self) -> [&mut f32; 8] {
        let Self { low, high, motor_speed, motor_strength, motor_target, stiffness, damping, rest, .. } = self;
        [low, high, motor_speed, motor_strength, motor_target, stiffness, damping, rest]
    }
}

impl Joint {
    /// One with nothing on its freedoms.
    pub fn plain() -> Self {
        Self { rail: Vec3::Z, turn: Freedom::free(), travel: Freedom::free(), ..Self::default() }
    }

    /// The fields that can be changed while it holds.
    pub fn settings(&mut self) -> impl Iterator<Item = &mut f32> {
        self.turn.settings().into_iter().chain(self.travel.settings()).chain([&mut self.steer, &mut self.friction])
    }

    pub fn may_break(&self) -> bool {
        self.max_force.min(self.max_torque) < UNBREAKABLE
    }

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
