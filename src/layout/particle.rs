//! What is kept for each particle, which the backends call a particle. Particles have no slots: every step sorts them
//! by place, drops the dead, and new ones are added at the end.

use glam::{IVec3, Quat, UVec3, Vec3, Vec4};

use super::{AGENTS, ARRIVED, Body, CAPSULE, DYNAMIC, Family, NONE, SPHERE, rows};

constants! {
    /// Of a particle's `position`, in a metre.
    TICKS: f32 = 16_777_216.0;
    FAMILY_ROWS: u32 = rows::<Family>();
    /// A particle's `state` holds its level and the low bits of its cell's y and z in these bits,
    PARTICLE_KEY: u32 = 0x7fff;
    LEVEL_SHIFT: u32 = 12;
    /// from here, in 8 bits, how many things it touches or is about to,
    TOUCHES_SHIFT: u32 = 16;
    /// and from here, if its cell holds impossibly many, the logarithm of how many.
    CROWD_SHIFT: u32 = 24;
    /// The level of a particle that meets no others in this step.
    LOOSE: u32 = 7;
    /// A cell is crowded if its particles have this many times its volume.
    CROWDED: f32 = 5.0;
    /// Or if there are more than this many in its bucket, which would take too long to sort.
    OVERFULL: u32 = 512;
    /// Cells from the world's origin beyond which particles are loose, since an `f32` no longer tells cells apart.
    FARTHEST_CELL: f32 = 500_000.0;
    /// A tag's `stir` counts these in a radius.
    STIR_UNITS: f32 = 16.0;
    RADIUS_BINS: u32 = 16;
    BODY_CONTACT_ON_FACE: u32 = 1;
    BODY_CONTACT_USED: u32 = 2;
    BODY_CONTACT_CLOSE: u32 = 4;
    /// Within a substep.
    BODY_CONTACT_BOUNCED: u32 = 8;
    /// Its plane turns with its body.
    BODY_CONTACT_TURNS: u32 = 16;
}

records! {
    /// What a substep reads of a neighbour.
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
        neighbours: u32,
        /// How many neighbours it has; and in the high half `stir`, how far its fastest neighbour moves in a step.
        reach: u32,
        /// Its first body contact, or `NONE`.
        body_contacts: u32,
        /// Its index in the last step.
        was: u32,
        /// Its `position` at the start of the step, and how far it can go from there with no need of the guard.
        start: IVec3,
        clearance: f32,
    }

    /// An entry of a particle's list of neighbours. Both particles keep the same memory, and so find the same force.
    struct Neighbour {
        other: u32,
        /// Four signed 16-bit shares: the x, y and z of the grip of the one with the lower index, of half the
        /// smaller radius; and the rest offset, of the sum of the radii.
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
        /// How far the particle's surface has slipped since it gripped.
        grip: Vec3,
        part: u32,
        /// From where the contact started the step to the particle's centre.
        offset: Vec3,
        flags: u32,
        /// The normal impulse of the last substep.
        normal_impulse: f32,
        pad0: u32,
        pad1: u32,
        pad2: u32,
        /// To where the plane started the step. Until the plane is found, the widest gap that matters.
        gap: f32,
        friction: f32,
        restitution: f32,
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

    struct AgentSpawn {
        anchor: IVec3,
        serial: u32,
        offset: Vec3,
        radius: f32,
        spin: Vec3,
        family: u32,
    }

    /// Where a renderer draws a particle, from the world's origin.
    struct ParticlePose {
        position: Vec3,
        radius: f32,
        velocity: Vec3,
        /// sRGB, with red in the lowest byte. The highest is 255, less an agent's stretch in sixteenths of its radius.
        color: u32,
    }
}

impl Family {
    pub fn mass_of(&self, radius: f32) -> f32 {
        self.mass + self.mass_per_cube * radius * radius * radius
    }

    pub fn walks(&self) -> bool {
        self.stretch > 0.0
    }

    pub fn lives(&self, particle: &Particle, tag: &Tag) -> bool {
        tag.serial.wrapping_sub(self.first_alive) < self.alive && particle.state & ARRIVED == 0
    }
}

impl Particle {
    pub fn level(&self) -> u32 {
        (self.state & PARTICLE_KEY) >> LEVEL_SHIFT
    }

    pub fn touches(&self) -> u32 {
        self.state >> TOUCHES_SHIFT & 255
    }

    pub fn set_touches(&mut self, count: u32) {
        self.state = self.state & !(255 << TOUCHES_SHIFT) | count.min(255) << TOUCHES_SHIFT;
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

impl Tag {
    pub fn neighbour_range(&self) -> std::ops::Range<usize> {
        self.neighbours as usize..(self.neighbours + (self.reach & 0xffff)) as usize
    }
}

#[cfg(feature = "render")]
impl ParticlePose {
    pub fn of(particle: &Particle, tag: &Tag, family: &Family) -> Self {
        let radius = if family.lives(particle, tag) { particle.radius } else { 0.0 };
        Self {
            position: tag.anchor.as_vec3() + particle.offset(tag),
            radius,
            velocity: particle.velocity,
            color: family.color,
        }
    }
}
