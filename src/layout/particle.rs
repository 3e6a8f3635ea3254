//! What is kept for each particle. Particles have no slots: every step sorts them by place, drops the dead, and new ones
//! are added at the end. The GPU stores the first three records in the smaller forms of `packed.rs`.

use glam::{IVec3, Quat, UVec3, Vec3, Vec3A, Vec4};

use super::{AGENTS, ARRIVED, Body, CAPSULE, DYNAMIC, Family, NONE, SPHERE, rows};

constants! {
    /// Of a particle's `position`, in a metre.
    TICKS: f32 = 16_777_216.0;
    FAMILY_ROWS: u32 = rows::<Family>();
    /// These bits of a particle's `state` hold its grid level.
    LEVEL_MASK: u32 = 7;
    /// From here, 3 bits count the beats of `SLEEP_BEAT` for which it has been still. An agent has its turn here.
    STILL_SHIFT: u32 = 4;
    /// From here, 4 bits count the things that it touches or is about to.
    TOUCHES_SHIFT: u32 = 8;
    MOST_TOUCHES: u32 = 15;
    PARTICLE_ASLEEP: u32 = 1 << 12;
    /// From here, if its cell holds impossibly many, the bits hold the logarithm of how many.
    CROWD_SHIFT: u32 = 27;
    /// The count of beats at which it falls asleep, and the count of one whose forces have since been found to balance.
    SLEEP_BEATS: u32 = 6;
    SETTLED: u32 = 7;
    /// The level of a particle that meets no others in this step.
    LOOSE: u32 = 7;
    /// A cell is crowded if its particles have this many times its volume.
    CROWDED: f32 = 5.0;
    /// Or if there are more than this many in it, which would take too long to sort.
    OVERFULL: u32 = 512;
    /// Cells from the world's origin beyond which particles are loose, since an `f32` no longer tells cells apart.
    FARTHEST_CELL: f32 = 500_000.0;
    /// A number of a neighbour's memory is a share from -1 to 1, stored as this many times its signed square root.
    /// The root gives light contacts fine steps.
    GRIP_STEPS: f32 = 4095.0;
    REST_STEPS: f32 = 2047.0;
    RADIUS_BINS: u32 = 16;
    BODY_CONTACT_ON_FACE: u32 = 1;
    BODY_CONTACT_USED: u32 = 2;
    BODY_CONTACT_CLOSE: u32 = 4;
    /// Within a substep.
    BODY_CONTACT_BOUNCED: u32 = 8;
    /// Its plane turns with its body.
    BODY_CONTACT_TURNS: u32 = 16;
    /// These three describe its particle: an agent; one that meets no others; one that began the step awake.
    BODY_CONTACT_WALKS: u32 = 32;
    BODY_CONTACT_LOOSE: u32 = 64;
    BODY_CONTACT_AWAKE: u32 = 128;
    /// The bits from here up hold one more than its body's index among the `Gauged`, or zero.
    BODY_CONTACT_GAUGE_SHIFT: u32 = 8;
    /// A particle's zones have changed. `a` is its serial, `part` its family, `own` 1 for an agent, and `b` a zone that it is now in. One more
    /// event, with `NONE` for `b`, always comes with them.
    EVENT_PARTICLE_ZONE: u32 = 9;
}

records! {
    struct Particle {
        /// From the world's origin in `TICKS`, wrapping every 256 m. Differences are exact everywhere.
        position: IVec3,
        radius: f32,
        velocity: Vec3,
        state: u32,
        spin: Vec3,
        family: u32,
    }

    struct Tag {
        /// Whole metres from the world's origin, near enough to unwrap `position`.
        anchor: IVec3,
        /// Its number within its family.
        serial: u32,
        /// Where the pairs that it owns start, and how many there are.
        neighbours: u32,
        neighbour_count: u32,
        /// Its first body contact, or `NONE`.
        body_contacts: u32,
        /// Its index in the last step.
        was: u32,
        /// Its `position` at the start of the step, and how far it can go from there with no need of the guard.
        start: IVec3,
        clearance: f32,
    }

    /// A pair of particles, in the list of its owner: the one of the coarser level, or of equals the lower index.
    struct Neighbour {
        other: u32,
        /// Three signed 16-bit numbers, which `shares` gives the meaning of.
        memory: [u32; 2],
    }

    /// A body, or a part of one, as a plane that holds a particle off for a step. A particle's body contacts lie
    /// together.
    struct BodyContact {
        /// Toward the particle.
        normal: Vec3,
        /// `NONE` in a place that the GPU reserved and did not use.
        particle: u32,
        /// From the body's centre to the contact.
        arm: Vec3,
        slot: u32,
        /// How far the particle's surface has slipped since it gripped. Within a step, the body's motion is still to be taken off.
        grip: Vec3,
        part: u32,
        /// From where the contact started the step to the particle's centre.
        offset: Vec3,
        flags: u32,
        /// The normal impulse of the last substep.
        normal_impulse: f32,
        /// The particle's.
        mass: f32,
        radius: f32,
        /// On the GPU: the body's solver index.
        body: u32,
        /// To where the plane started the step. Until the plane is found, the widest gap that matters.
        gap: f32,
        friction: f32,
        restitution: f32,
        /// An agent does not roll, and has its normal impulse so far in this step here.
        rolling_arm: f32,
    }

    /// As a body's `Load`.
    struct ExternalForce {
        kick: Vec3,
        decay: f32,
        pad: Vec3,
        spin_decay: f32,
    }

    /// What particles do to one body in a substep.
    struct ImpulseSum {
        /// The changes of velocity and spin, as in a `SplitBody`.
        sums: [i32; 12],
        /// How many particles share the body's mass in this substep, and will in the next.
        shares: u32,
        next_shares: u32,
    }

    /// Adds `count` particles of one family.
    struct ParticleSpawn {
        tile: IVec3,
        family: u32,
        offset: Vec3,
        first_serial: u32,
        grid: UVec3,
        count: u32,
        spacing: Vec3,
        seed: u32,
        /// ± metres on each axis.
        jitter: Vec3,
        velocity_jitter: f32,
        velocity: Vec3,
        pad: u32,
        /// Each is the share of particles up to and including it, and its least and greatest radius.
        bins: [Vec4; 16],
    }

    /// A particle or an agent that the host has placed.
    struct Placement {
        anchor: IVec3,
        serial: u32,
        offset: Vec3,
        radius: f32,
        spin: Vec3,
        family: u32,
        velocity: Vec3,
        /// As an `Agent`'s.
        delay: u32,
    }

    /// Which of the zones that count particles one is in. It names the particle too, to report it once it has died.
    struct ZoneMembership {
        /// A sum of hashes of the zones' slots; zero for none.
        zones: u32,
        family: u32,
        serial: u32,
    }

    /// Where a renderer draws a particle, from the world's origin.
    struct ParticlePose {
        position: Vec3,
        radius: f32,
        velocity: Vec3,
        /// sRGB, with red in the lowest byte. The highest is 255, less an agent's stretch in sixteenths of its radius.
        color: u32,
    }

    /// As a `ParticlePose`, of an agent.
    struct PersonPose {
        position: Vec3,
        radius: f32,
        velocity: Vec3,
        color: u32,
        facing: glam::Vec2,
        id: glam::UVec2,
        group: u32,
        height: f32,
        pad0: u32,
        pad1: u32,
    }
}

impl Family {
    pub fn mass_of(&self, radius: f32) -> f32 {
        self.mass + self.mass_per_cube * radius * radius * radius
    }

    pub fn walks(&self) -> bool {
        self.stretch > 0.0
    }

    /// Whether a member has neither died of age nor been removed.
    pub fn holds(&self, serial: u32) -> bool {
        serial.wrapping_sub(self.first_alive) < self.alive
    }

    pub fn lives(&self, particle: &Particle, tag: &Tag) -> bool {
        self.holds(tag.serial) && particle.state & ARRIVED == 0
    }
}

impl Particle {
    pub fn level(&self) -> u32 {
        self.state & LEVEL_MASK
    }

    pub fn touches(&self) -> u32 {
        self.state >> TOUCHES_SHIFT & MOST_TOUCHES
    }

    pub fn set_touches(&mut self, count: u32) {
        self.state = self.state & !(MOST_TOUCHES << TOUCHES_SHIFT) | count.min(MOST_TOUCHES) << TOUCHES_SHIFT;
    }

    pub fn is_asleep(&self) -> bool {
        self.state & PARTICLE_ASLEEP != 0
    }

    pub fn still_beats(&self) -> u32 {
        self.state >> STILL_SHIFT & SETTLED
    }

    pub fn set_still_beats(&mut self, beats: u32) {
        self.state = self.state & !(SETTLED << STILL_SHIFT) | beats << STILL_SHIFT;
    }

    /// From `other`'s centre to this one's.
    #[inline]
    pub fn relative_to(&self, other: &Self) -> Vec3 {
        self.position.wrapping_sub(other.position).as_vec3() / TICKS
    }

    /// As much of a vector as counts between it and others: agents meet only across the floor.
    #[inline]
    pub fn counted(&self, vector: Vec3) -> Vec3 {
        if self.level() == AGENTS { vector.with_y(0.0) } else { vector }
    }

    /// From its tag's anchor.
    pub fn offset(&self, tag: &Tag) -> Vec3 {
        self.position.wrapping_sub(tag.anchor << 24).as_vec3() / TICKS
    }

    /// From the world's origin.
    pub fn centre(&self, tag: &Tag) -> Vec3 {
        tag.anchor.as_vec3() + self.offset(tag)
    }

    #[inline]
    pub fn shift(&mut self, by: Vec3) {
        let ticks = by * TICKS;
        self.position = self.position.wrapping_add((ticks + Vec3::splat(0.5).copysign(ticks)).as_ivec3());
    }

    /// As a body, for the code that bodies and particles share.
    pub fn body(&self, tag: &Tag, family: &Family) -> Body {
        let radius = self.radius;
        Body {
            tile: tag.anchor,
            offset: self.offset(tag),
            rotation: Quat::IDENTITY,
            flags: DYNAMIC,
            kind: if family.walks() { CAPSULE } else { SPHERE },
            half: Vec3::Y * family.stretch,
            radius,
            inner: radius,
            outer: radius + family.stretch,
            width: 2.0 * radius,
            volume: std::f32::consts::PI * radius * radius * (4.0 / 3.0 * radius + 2.0 * family.stretch),
            mass: family.mass_of(radius),
            inertia_diagonal: Vec3::splat(0.4 * radius * radius),
            max_speed: super::TOP_PARTICLE_SPEED,
            drag: family.drag,
            layers: family.layers,
            mask: family.mask,
            effects_or_group: NONE,
            ..Body::default()
        }
    }
}

impl BodyContact {
    /// Of an agent's.
    pub fn total_impulse(&self) -> f32 {
        self.rolling_arm
    }
}

impl Tag {
    pub fn neighbour_range(&self) -> std::ops::Range<usize> {
        self.neighbours as usize..(self.neighbours + self.neighbour_count) as usize
    }
}

impl Neighbour {
    const STEPS: Vec3A = Vec3A::new(GRIP_STEPS, GRIP_STEPS, REST_STEPS);

    /// The grip along the two tangents, as shares of half the smaller radius; and the rest offset, of the sum of the radii.
    #[inline]
    pub fn shares(&self) -> Vec3A {
        let [u, v, rest, _] = bytemuck::cast::<_, [i16; 4]>(self.memory);
        let roots = Vec3A::new(u.into(), v.into(), rest.into()) * Self::STEPS.recip();
        roots * roots.abs()
    }

    /// Rounds down after adding `dither`. If that is random in 0..1, changes of less than a step still add up.
    #[inline]
    pub fn set_shares(&mut self, shares: Vec3A, dither: f32) {
        let roots = shares.abs().min(Vec3A::ONE).sqrt().copysign(shares);
        let steps = roots * Self::STEPS + (GRIP_STEPS + dither.clamp(0.01, 0.99));
        let [u, v, rest] = steps.to_array().map(|step| (step as i32 - GRIP_STEPS as i32) as i16);
        self.memory = bytemuck::cast([u, v, rest, 0]);
    }
}

#[cfg(feature = "render")]
impl ParticlePose {
    pub fn of(particle: &Particle, tag: &Tag, family: &Family) -> Self {
        let radius = if family.lives(particle, tag) { particle.radius } else { 0.0 };
        Self { position: particle.centre(tag), radius, velocity: particle.velocity, color: family.color }
    }
}
