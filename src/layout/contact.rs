//! What is kept for each pair of things that are near each other.

use glam::{Vec3, Vec4};

constants! {
    /// Contacts of one colour share no dynamic body, so they are solved at once.
    COLOURS: u32 = 16;
    /// The segment of contacts that got no colour, which are solved with their bodies' masses split.
    OVERFLOW_COLOUR: u32 = COLOURS;
    /// The segment of contacts that are kept but not solved, because their bodies sleep.
    DORMANT: u32 = COLOURS + 1;

    /// The most contacts of a colour that a single workgroup will take. More fail the step, which is done again.
    LONGEST_NARROW_COLOUR: u32 = 4096;

    /// Between the colours and contacts stages, a pair's `manifold` is its segment shifted by this, plus its place
    /// there.
    SEGMENT_SHIFT: u32 = 27;

    /// These bits of a pair's flags hold the colour that it keeps for the next step, or `OVERFLOW_COLOUR`.
    PAIR_COLOUR: u32 = 31;
    /// `b` is fixed or kinematic.
    PAIR_ANCHORED: u32 = 1 << 5;
    PAIR_ZONE: u32 = 1 << 6;
    /// It is near enough to need a contact.
    PAIR_CONTACT: u32 = 1 << 7;
    /// The bodies touch, or will within this step.
    PAIR_CLOSE: u32 = 1 << 8;
    /// The bodies have barely moved, so the last step's contact is kept.
    PAIR_REUSED: u32 = 1 << 9;
    /// The normal is that of a face of `b`, and `a` lies over that face.
    PAIR_FACING: u32 = 1 << 10;
    /// Only points over `b`'s face count.
    PAIR_FACE_ONLY: u32 = 1 << 11;
    /// `b`'s face counts as an endless plane.
    PAIR_WHOLE_PLANE: u32 = 1 << 12;
    /// The bodies touched in the last step, and have drawn apart.
    PAIR_PARTED: u32 = 1 << 13;
    /// The contact pushed in the last step.
    PAIR_LOADED: u32 = 1 << 14;
    /// The bodies turn or move too fast for one manifold to last a step, so it is found again in each substep.
    PAIR_TRACKED: u32 = 1 << 15;
    /// A tracked pair that needs no points in this substep. It keeps its place in its colour.
    PAIR_IDLE: u32 = 1 << 16;
    PAIR_INSIDE: u32 = 1 << 17;
    /// A zone's pair has no contact, so these two take the bits of flags that only a contact has.
    PAIR_WAS_INSIDE: u32 = PAIR_WHOLE_PLANE;
    /// The body went in and out of the zone within the last step.
    PAIR_CROSSED: u32 = PAIR_FACE_ONLY;
    /// What is decided anew for a tracked pair in each substep.
    PAIR_OF_SUBSTEP: u32 = PAIR_CLOSE | PAIR_FACING | PAIR_FACE_ONLY | PAIR_WHOLE_PLANE | PAIR_IDLE;
    /// An event has begun, and its end is owed.
    PAIR_OPEN: u32 = 1 << 18;
    PAIR_WAS_OPEN: u32 = 1 << 19;
    /// The bits from here up number the part of a compound `a`, from 1.
    OWN_SHIFT: u32 = 20;

    /// The separation of a contact point that is not in use, in metres.
    UNUSED: f32 = 1e12;

    EVENT_ENTER: u32 = 0;
    EVENT_EXIT: u32 = 1;
    EVENT_BEGIN: u32 = 2;
    EVENT_END: u32 = 3;
    EVENT_IMPACT: u32 = 6;
    /// Contacts have changed the velocity of `a` by `speed`, which is enough to shatter it.
    EVENT_SHATTER: u32 = 15;
}

records! {
    /// Pairs are sorted by `a`, then `b`, then `part`, then the part of `a`.
    struct Pair {
        /// The owner: the dynamic one; of two, the smaller; of equals, the lower slot.
        a: u32,
        b: u32,
        /// The geometry row of a mesh's triangle or a compound's part, a height field's part number, or zero; or it names a joint.
        part: u32,
        flags: u32,
        /// Its contact in the last step, or `NONE`.
        previous: u32,
        /// Its contact in this step, or `NONE`.
        manifold: u32,
    }

    /// The direction that best parts a pair.
    struct Axis {
        /// From `b` toward `a`.
        normal: Vec3,
        /// Along the normal at the start of the step; negative for overlap.
        separation: f32,
        /// Where on `b` they meet, from where `a`'s centre starts.
        point: Vec3,
        /// The share of the step at which the normal and the point were found.
        time: f32,
    }

    /// Up to four points that share a normal. Friction acts at their centre. Each row of 16 bytes holds fields that
    /// are read together.
    struct Manifold {
        a: u32,
        b: u32,
        /// How far the bodies have moved against each other since the points were found.
        drift: f32,
        /// Seconds for which it has been awake.
        age: f32,
        normal: Vec3,
        /// Taken off every separation, so that a soft contact bears its load with no overlap.
        rest_offset: f32,
        /// From each body's centre of mass to the contact's centre on its surface.
        anchor_a: Vec3,
        friction: f32,
        anchor_b: Vec3,
        restitution: f32,
        /// Each point's place along the two tangents, from the centre.
        u: Vec4,
        v: Vec4,
        /// At the start of the step.
        separations: Vec4,
        /// The solver writes the rows from here on. Impulses are per substep, on `a`.
        impulses: Vec4,
        /// Along the two tangents, and about the normal. A bounce leaves its friction and its push here for the gauges,
        /// and the push's moments in `grip`; neither is in use while there are no `impulses`.
        friction_impulse: Vec3,
        /// The normal impulse of the whole step.
        total_impulse: f32,
        /// Where the surfaces last gripped, from where they start the step, on the axes of `friction_impulse`.
        grip: Vec3,
        /// The highest speed at which a point has landed in this step, if impacts are wanted.
        impact_speed: f32,
        rolling_impulse: Vec3,
        /// The limit on rolling torque per unit of normal force, in metres.
        rolling_arm: f32,
    }

    /// Sums the changes that contacts with no colour make to one body.
    struct SplitBody {
        /// Its solver index.
        body: u32,
        /// `NON_FINITE` if a change was not finite.
        flags: u32,
        /// Six vectors in two-word fixed point, since integer sums do not depend on order.
        sums: [i32; 36],
    }

    struct RawEvent {
        /// From the world's origin.
        point: Vec3,
        /// Of a joint that broke, its force.
        impulse: f32,
        normal: Vec3,
        kind: u32,
        a: u32,
        b: u32,
        part: u32,
        own: u32,
        /// Of a gauge.
        moment: Vec3,
        /// Of an impact.
        speed: f32,
    }
}

impl Manifold {
    pub fn has_points(&self) -> bool {
        self.separations.x < UNUSED / 2.0
    }
}

impl Pair {
    pub fn is(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    pub fn key(&self) -> (u32, u32, u32, u32) {
        (self.a, self.b, self.part, self.own())
    }

    /// Which part of `a`, or zero.
    pub fn own(&self) -> u32 {
        self.flags >> OWN_SHIFT
    }

    pub fn colour(&self) -> u32 {
        self.flags & PAIR_COLOUR
    }
}
