//! What is kept for each slot. A slot holds a dynamic, kinematic or fixed body, or a zone.

use glam::{IVec3, Quat, Vec3};

use crate::portable::{Rotate, rotation_by};

constants! {
    /// No index.
    NONE: u32 = u32::MAX;
    /// Stands for infinity, which WGSL may assume away.
    HUGE: f32 = 1e30;

    SPHERE: u32 = 0;
    CAPSULE: u32 = 1;
    /// The kinds before this one are round. It, a hull and a triangle are polytopes.
    BOX: u32 = 2;
    CYLINDER: u32 = 3;
    HULL: u32 = 4;
    TRIANGLE: u32 = 5;
    PLANE: u32 = 6;
    MESH: u32 = 7;
    EVERYWHERE: u32 = 8;
    HEIGHTFIELD: u32 = 9;

    /// Bits 0 to 2 lock movement along x, y and z, and bits 3 to 5 turning about them.
    LOCKS: u32 = 63;
    DYNAMIC: u32 = 1 << 6;
    KINEMATIC: u32 = 1 << 7;
    FIXED: u32 = 1 << 8;
    ZONE: u32 = 1 << 9;
    MOVING: u32 = DYNAMIC | KINEMATIC;
    /// A free slot has none of these.
    ALIVE: u32 = MOVING | FIXED | ZONE;
    ASLEEP: u32 = 1 << 10;
    /// Added, teleported or changed since the last step, so that its old contacts say nothing.
    DISTURBED: u32 = 1 << 11;
    DRIVEN: u32 = 1 << 12;
    /// A character: `drive` holds its input, which is what homing bodies take for its velocity.
    HAS_INPUT: u32 = 1 << 13;
    /// It bounces by the arcade rule of its `Steering`.
    BOUNCY: u32 = 1 << 14;
    HOMING: u32 = 1 << 15;
    /// A hull around parts, which collide in its place.
    COMPOUND: u32 = 1 << 16;
    /// Its motion would have left the range of an `f32`. It stands still until the host removes it.
    NON_FINITE: u32 = 1 << 17;
    /// It is slow enough to sleep, but its forces do not balance.
    ACCELERATING: u32 = 1 << 18;
    /// Only in a `BodyMotion`: the solver has turned it in each substep, and `turn` holds the result.
    TURNED: u32 = 1 << 19;
    /// Only in a `BodyMotion`, beside `TURNED`: its tree of joints did that.
    IN_TREE: u32 = 1 << 20;
    /// A zone that notices particles, and one that notices people.
    COUNTS_PARTICLES: u32 = 1 << 21;
    COUNTS_PEOPLE: u32 = 1 << 22;
    /// It is solid only to what comes from its own +y.
    ONE_WAY: u32 = 1 << 23;
    /// A kinematic body whose surface moves along it.
    CONVEYS: u32 = 1 << 24;
    /// It passes through every other body that has this flag.
    INDEPENDENT: u32 = 1 << 25;
    /// The bits from here up hold the last step's `Marks::carried`.
    CARRIED_SHIFT: u32 = 26;
    /// The flags that a body keeps when it gets a new definition.
    KEPT_FLAGS: u32 = DRIVEN | HAS_INPUT | BOUNCY | HOMING | NON_FINITE;

    POSE_ALIVE: u32 = 1;
    POSE_AWAKE: u32 = 2;

    /// A neighbour or a zone will not let it sleep.
    MARK_RESTLESS: u32 = 1;
    /// A contact pushed on it in the last step.
    MARK_SUPPORTED: u32 = 2;
    /// It has sunk far into something fixed.
    MARK_DEEP: u32 = 4;
    /// It has a tracked contact.
    MARK_TRACKED: u32 = 8;
    /// It has a contact with a kinematic body, or a tracked one with a far larger dynamic body.
    MARK_NEAR_MOVER: u32 = 16;
    MARK_JOINTED: u32 = 32;
    /// The bits from here up hold the share of its shift that it gives up, so as not to pass a body that it struck.
    MARK_HELD_SHIFT: u32 = 16;
    MARK_HELD_WHOLE: f32 = 65535.0;
}

records! {
    struct Body {
        /// Whole metres from the world's origin. With `offset` it gives one precision everywhere.
        tile: IVec3,
        flags: u32,
        /// From the tile to the centre of mass; within ±0.5 m.
        offset: Vec3,
        /// Seconds spent below the speed of sleep.
        still_time: f32,
        rotation: Quat,
        /// The half edges of a box, or of the box around a cylinder. For a capsule, `y` is half the distance between the
        /// centres of its caps.
        half: Vec3,
        /// How far the surface lies outside the core, which is a point, a segment, a cylinder or a polytope.
        radius: f32,
        kind: u32,
        /// The geometry row of its polytope, its mesh's tree or its `Terrain`.
        row: u32,
        /// The radius of the largest sphere about the centre that fits inside.
        inner: f32,
        /// The radius of the smallest sphere about the centre that holds it.
        outer: f32,
        layers: u32,
        mask: u32,
        /// Read it by `effects` for a zone, and by `group` for a body.
        effects_or_group: u32,
        volume: f32,
        friction: f32,
        restitution: f32,
        rolling_friction: f32,
        /// The least distance between two parallel planes that hold it. Of a height field, the diagonal of a quad.
        width: f32,
        /// xx, yy and zz of the inertia tensor per kilogram, in the body's axes.
        inertia_diagonal: Vec3,
        mass: f32,
        /// Its xy, xz and yz. A body that `CONVEYS` has the velocity of its surface here, in its own axes.
        inertia_products: Vec3,
        max_speed: f32,
        force: Vec3,
        drag: f32,
        drive: Vec3,
        angular_drag: f32,
        torque: Vec3,
        /// Its index in the table of steerings, if it is `BOUNCY` or `HOMING`.
        steering: u32,
    }

    /// How a body moves.
    struct BodyMotion {
        linear: Vec3,
        /// The body's locks, and `DYNAMIC` or `KINEMATIC` if the last solve moved it. It may gain `NON_FINITE`.
        flags: u32,
        angular: Vec3,
        pad0: u32,
        /// How far the last solve moved it.
        shift: Vec3,
        pad1: u32,
        /// The integral of its angular velocity over the same time.
        delta_rotation: Vec3,
        pad2: u32,
        /// If it is `TURNED`, the rotation that this came to, in world axes.
        turn: Quat,
    }

    /// A box around everything that a body may touch in this step, from the world's origin.
    struct Aabb {
        low: Vec3,
        /// On the GPU: its grid level, and the low bits of its cell.
        key: u32,
        high: Vec3,
        /// On the GPU: its bucket; in the grid's copy, its slot.
        index: u32,
    }

    /// Everything but contacts that acts on a body. Each substep, velocity becomes velocity × decay + kick.
    struct Load {
        kick: Vec3,
        decay: f32,
        angular_kick: Vec3,
        angular_decay: f32,
        /// Its acceleration; if something supports it, only the part across gravity.
        fall: Vec3,
        pad0: u32,
        /// The velocity and spin that it starts the step with.
        start: Vec3,
        pad1: u32,
        start_spin: Vec3,
        pad2: u32,
    }

    /// What a body's contacts tell it during one step.
    struct Marks {
        /// A bit for each colour in use.
        colours: u32,
        /// The best bids for a colour, in even and in odd rounds.
        bids: [u32; 2],
        /// If not zero it wakes, and so does everything within this many contacts of it, less one.
        wake: u32,
        flags: u32,
        /// Contacts that got no colour, and have points.
        overflow_contacts: u32,
        /// On the GPU: one more than the index of its `SplitBody`, or zero.
        split_body: u32,
        /// If not zero, a moving kinematic body carries it, and what is within this many contacts of it, less one.
        carried: u32,
    }

    /// A body on the watch list, as a step leaves it.
    struct WatchedBody {
        tile: IVec3,
        flags: u32,
        offset: Vec3,
        slot: u32,
        rotation: Quat,
        linear: Vec3,
        mass: f32,
        angular: Vec3,
        pad: u32,
    }

    /// What a force of the user's own is told of a slot, and what it answers. `src/scene/force.wgsl` has its twin.
    struct ForceItem {
        position: Vec3,
        /// Zero if the slot has no dynamic body.
        mass: f32,
        rotation: Quat,
        velocity: Vec3,
        layers: u32,
        angular_velocity: Vec3,
        slot: u32,
        force: Vec3,
        pad0: u32,
        torque: Vec3,
        pad1: u32,
    }

    /// Where a renderer draws a slot, from the world's origin.
    struct RenderPose {
        position: Vec3,
        flags: u32,
        rotation: Quat,
        previous_position: Vec3,
        speed: f32,
        previous_rotation: Quat,
    }
}

impl Body {
    pub fn is(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// A zone's index in the table of effects; `NONE` for a trigger.
    pub fn effects(&self) -> u32 {
        self.effects_or_group
    }

    /// Bodies of one collision group pass through each other. Groups count from 1, and most bodies have `NONE`.
    pub fn group(&self) -> u32 {
        self.effects_or_group
    }

    /// Whether each is on a layer that the other collides with, and neither a group nor independence parts them.
    pub fn may_collide(&self, other: &Self) -> bool {
        self.layers & other.mask != 0
            && other.layers & self.mask != 0
            && (self.group() != other.group() || self.group() == NONE)
            && self.flags & other.flags & INDEPENDENT == 0
    }

    /// The velocity of its surface along it, in world axes.
    pub fn surface_velocity(&self) -> Vec3 {
        if self.is(CONVEYS) { self.rotation.rotate(self.inertia_products) } else { Vec3::ZERO }
    }

    /// Whether it holds back something at this normal from it, which has sunk in by `depth` of its size.
    pub fn bears(&self, normal: Vec3, depth: f32) -> bool {
        !self.is(ONE_WAY)
            || normal.dot(self.rotation.rotate(Vec3::Y)) > super::ONE_WAY_COSINE && depth < super::ONE_WAY_DEPTH
    }

    /// From the world's origin; less precise the farther away it is.
    pub fn position(&self) -> Vec3 {
        self.tile.as_vec3() + self.offset
    }

    /// From `other`'s centre to a point that is given from this one's. Whole metres cancel first, so a point that is near
    /// `other` keeps its digits.
    #[inline]
    pub fn point_relative_to(&self, point: Vec3, other: &Self) -> Vec3 {
        ((self.tile - other.tile).as_vec3() + point) + (self.offset - other.offset)
    }

    /// From `other`'s centre to this one's, at full precision.
    pub fn relative_to(&self, other: &Self) -> Vec3 {
        (self.tile - other.tile).as_vec3() + (self.offset - other.offset)
    }
}

impl WatchedBody {
    pub fn new(slot: u32, body: &Body, motion: &BodyMotion) -> Self {
        let Body { tile, flags, offset, rotation, mass, .. } = *body;
        Self { tile, flags, offset, slot, rotation, linear: motion.linear, mass, angular: motion.angular, pad: 0 }
    }
}

impl BodyMotion {
    /// How the last solve turned it, in world axes.
    pub fn rotation(&self) -> Quat {
        if self.flags & TURNED != 0 { self.turn } else { rotation_by(self.delta_rotation) }
    }
}

impl RenderPose {
    pub const ALIVE: u32 = POSE_ALIVE;
    pub const AWAKE: u32 = POSE_AWAKE;

    /// The pose of a body that has not moved since it was placed.
    pub fn placed(body: &Body, motion: &BodyMotion) -> Self {
        let (position, rotation) = (body.position(), body.rotation);
        let awake = body.is(MOVING) && !body.is(ASLEEP);
        Self {
            position,
            flags: if body.is(ALIVE) { Self::ALIVE } else { 0 } | if awake { Self::AWAKE } else { 0 },
            rotation,
            previous_position: position,
            speed: motion.linear.length(),
            previous_rotation: rotation,
        }
    }
}
