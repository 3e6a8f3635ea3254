//! The forces between two particles in a substep: a spring and a damper along the normal, and another pair across it,
//! within Coulomb's limit (Cundall and Strack 1979).
//!
//! The springs are as stiff as the substep allows, whatever the particles' mass. Where a user's substeps are too few for a
//! steady load, a slowly moving rest offset takes up most of the overlap.

use glam::{Vec3, Vec4};

use super::{in_cube, least_bounce};
use crate::{geometry::lanes::*, layout::*};

/// The first tangent of a pair is at right angles to this, which is no direction of any lattice.
const SKEW: Vec3 = Vec3::new(0.48, 0.6, 0.64);

/// A particle's mass, the root of its friction, its restitution and its rolling friction.
pub type Material = [f32; 4];

pub fn material_of(particle: &Particle, family: &Family) -> Material {
    [family.mass_of(particle.radius), family.friction_root, family.restitution, family.rolling_friction]
}

/// What its pairs do to one particle.
#[derive(Clone, Copy, Default)]
pub struct Impulses {
    /// `w` is unused.
    pub linear: Vec4,
    /// The angular impulse over its radius; and in `w`, how many it touches or is about to.
    pub twist: Vec4,
    /// The most angular impulse against rolling in `w`, and that times the spin that it pulls toward.
    pub rolling: Vec4,
}

impl Impulses {
    #[inline(always)]
    pub fn add(&mut self, more: &Self) {
        *self = Self {
            linear: self.linear + more.linear,
            twist: self.twist + more.twist,
            rolling: self.rolling + more.rolling,
        };
    }
}

/// One particle of each lane's pair.
pub struct End<S: Simd> {
    position: [Ints<S>; 3],
    radius: Reals<S>,
    velocity: Vectors<S>,
    state: Words<S>,
    spin: Vectors<S>,
    mass: Reals<S>,
    friction_root: Reals<S>,
    restitution: Reals<S>,
    rolling_friction: Reals<S>,
}

impl<S: Simd> End<S> {
    #[inline(always)]
    pub fn gather(simd: S, indices: [u32; LANES], particles: &[Particle], materials: &[Material]) -> Self {
        let (records, mut rows): (&[[[f32; 4]; 3]], _) = (bytemuck::cast_slice(particles), [[[0.0; 4]; LANES]; 4]);
        for (lane, index) in indices.into_iter().enumerate() {
            [rows[0][lane], rows[1][lane], rows[2][lane]] = records[index as usize];
            rows[3][lane] = materials[index as usize];
        }
        let [x, y, z, radius] = into_columns(simd, rows[0]);
        let (velocity, state) = Vectors::split(into_columns(simd, rows[1]));
        let [mass, friction_root, restitution, rolling_friction] = into_columns(simd, rows[3]);
        Self {
            position: [x.bitcast(), y.bitcast(), z.bitcast()],
            radius,
            velocity,
            state: state.to_bits(),
            spin: Vectors::split(into_columns(simd, rows[2])).0,
            mass,
            friction_root,
            restitution,
            rolling_friction,
        }
    }

    #[inline(always)]
    fn touches(&self) -> Reals<S> {
        (self.state >> TOUCHES_SHIFT & MOST_TOUCHES).cast_signed().to_float()
    }

    /// As `particle_pair::settling_friction`, in a world where things sleep.
    #[inline(always)]
    fn settling_friction(&self) -> Reals<S> {
        let slow = SETTLING_SPEED * SLEEP_SPEED;
        let share = 2.0 - self.velocity.dot(self.velocity) / (slow * slow * self.radius);
        (SETTLING_FRICTION * share.max(0.0).min(1.0)) * (self.touches() - 1.0).max(0.0).min(1.0)
    }
}

pub struct Pairs<'a, S: Simd> {
    /// The owners.
    pub a: End<S>,
    pub b: End<S>,
    /// The two words of each `Neighbour`'s.
    pub memory: [Words<S>; 2],
    pub seeds: Words<S>,
    /// Friction, restitution and rolling friction in place of the mixing rules, where they are not negative.
    pub paired: Option<Vectors<S>>,
    pub params: &'a Params,
}

impl<S: Simd> Pairs<'_, S> {
    /// Friction, restitution and rolling friction.
    #[inline(always)]
    fn coefficients(&self) -> Vectors<S> {
        let Self { a, b, .. } = self;
        let (friction, rolling) = (a.friction_root * b.friction_root, a.rolling_friction.max(b.rolling_friction));
        let mixed = Vectors::new(friction, a.restitution.max(b.restitution), rolling);
        let Some(Vectors { x, y, z }) = self.paired else { return mixed };
        Vectors::new(
            x.simd_ge(0.0).select(x, mixed.x),
            y.simd_ge(0.0).select(y, mixed.y),
            z.simd_ge(0.0).select(z, mixed.z),
        )
    }

    /// Updates the memory, and returns the rows of the `Impulses` on each `a`. Each `b` gets the same, but for the sign
    /// of `linear`.
    #[inline(always)]
    pub fn solve(&mut self, is_first: bool) -> [[[f32; 4]; LANES]; 3] {
        let Self { a, b, params, .. } = &*self;
        let (zero, per_h) = (Reals::splat(a.radius.simd, 0.0), 1.0 / params.h);
        let (size, small) = (a.radius + b.radius, a.radius.min(b.radius));
        let (distance, normal) = self.separation(size);
        let (velocity, [grip_u, grip_v, rest]) = (a.velocity - b.velocity, self.shares());
        let mut rest = (rest * size).max((distance - size).min(0.0));
        let (depth, closing) = (size - distance + rest, -velocity.dot(normal));
        let advance = closing.max(0.0) * params.h;
        if is_first {
            rest = self.next_rest(rest, depth);
        }
        let touches = (depth + advance).simd_gt(0.0);
        let is_near = (depth + 2.0 * advance).simd_gt(-PARTICLE_TOUCH * small);

        // Dampers share a particle's mass. One alone stops the pair dead.
        let share = 1.0 / a.touches().max(b.touches()).max(1.0);
        let Vectors { x: sliding_friction, y: restitution, z: mut rolling_friction } = self.coefficients();
        let bounce = restitution * closing;
        let stop = closing + bounce.simd_gt(least_bounce(params)).select(bounce, depth.min(0.0) * per_h);
        // Until the end, impulses are per unit of the reduced mass.
        let push = touches.select((PARTICLE_PUSH * per_h * depth.max(0.0) + share * stop).max(0.0), zero);

        let first = normal.cross(Vectors::splat(zero.simd, SKEW)).unit();
        let second = normal.cross(first);
        let slip = velocity + normal.cross(a.spin * a.radius + b.spin * b.radius);
        let slip = [first.dot(slip), second.dot(slip)];
        let grip = [grip_u * (0.5 * small) + slip[0] * params.h, grip_v * (0.5 * small) + slip[1] * params.h];
        // A sphere's surface gives way sideways 7/2 times as easily as its centre does.
        let (limit, spring, damper) =
            (sliding_friction * push, PARTICLE_GRIP * per_h / -3.5, share * (PARTICLE_SLIP / -3.5));
        let friction = shortened([grip[0] * spring + slip[0] * damper, grip[1] * spring + slip[1] * damper], limit);
        let grip = shortened(grip, limit * (params.h * 3.5 / PARTICLE_GRIP));

        if params.has(WITH_SLEEP) {
            rolling_friction = rolling_friction.max(a.settling_friction().min(b.settling_friction()));
        }
        let mass = a.mass * (b.mass / (a.mass + b.mass));
        let rolling = rolling_friction * small * push * mass;
        let (inertia_a, inertia_b) = (a.mass * a.radius * a.radius, b.mass * b.radius * b.radius);
        let common_spin = a.spin + (b.spin - a.spin) * (inertia_b / (inertia_a + inertia_b));
        let impulses = [
            into_rows(((normal * push + first * friction[0] + second * friction[1]) * mass).extend(zero)),
            into_rows(((first * friction[1] - second * friction[0]) * mass).extend(is_near.select(zero + 1.0, zero))),
            into_rows((common_spin * rolling).extend(rolling)),
        ];

        let is_awake = (a.state & b.state & PARTICLE_ASLEEP).simd_eq(0);
        let changes = is_awake & (touches | (self.memory[0] | self.memory[1]).simd_ne(0));
        let per_grip = 2.0 / small;
        self.set_shares(changes, [grip[0] * per_grip, grip[1] * per_grip, rest / size]);
        impulses
    }

    /// The distance between the centres, and the normal toward `a`.
    #[inline(always)]
    fn separation(&self, size: Reals<S>) -> (Reals<S>, Vectors<S>) {
        let Self { a, b, .. } = self;
        let between = self.counted(Vectors {
            x: (a.position[0] - b.position[0]).to_float::<Reals<S>>() * (1.0 / TICKS),
            y: (a.position[1] - b.position[1]).to_float::<Reals<S>>() * (1.0 / TICKS),
            z: (a.position[2] - b.position[2]).to_float::<Reals<S>>() * (1.0 / TICKS),
        });
        let distance = between.length();
        let (mut normal, coincide) = (between * (1.0 / distance), distance.simd_le(1e-4 * size));
        if coincide.any_true() {
            let random = into_columns(size.simd, self.seeds.map(|seed| in_cube(seed).extend(0.0).into()));
            normal = Vectors::select(coincide, self.counted(Vectors::split(random).0).unit(), normal);
        }
        (distance, normal)
    }

    #[inline(always)]
    fn walks(&self) -> Flags<S> {
        (self.a.state & LEVEL_MASK).simd_eq(AGENTS)
    }

    /// As `Particle::counted`.
    #[inline(always)]
    fn counted(&self, vector: Vectors<S>) -> Vectors<S> {
        Vectors { y: self.walks().select(Reals::splat(vector.y.simd, 0.0), vector.y), ..vector }
    }

    /// As `Neighbour::shares`.
    #[inline(always)]
    fn shares(&self) -> [Reals<S>; 3] {
        let [grip, rest] = self.memory;
        [decoded(grip << 16, GRIP_STEPS), decoded(grip, GRIP_STEPS), decoded(rest << 16, REST_STEPS)]
    }

    /// As `Neighbour::set_shares`, in the lanes that change.
    #[inline(always)]
    fn set_shares(&mut self, changes: Flags<S>, [u, v, rest]: [Reals<S>; 3]) {
        let dither = chances(self.seeds).max(0.01).min(0.99);
        self.memory = [
            changes.select(encoded(u, GRIP_STEPS, dither) | encoded(v, GRIP_STEPS, dither) << 16, self.memory[0]),
            changes.select(encoded(rest, REST_STEPS, dither), self.memory[1]),
        ];
    }

    /// The rest offset for the next step. It is negative for an overlap that no spring built up, which holds no energy.
    ///
    /// Raising it makes a bed swell, and between rough walls that builds up forces far beyond any weight. So it rises
    /// under a load only where the overlap would otherwise be gross.
    #[inline(always)]
    fn next_rest(&self, rest: Reals<S>, depth: Reals<S>) -> Reals<S> {
        let Self { a, b, params, .. } = self;
        let (small, gravity, zero) = (a.radius.min(b.radius), params.gravity.length(), Reals::splat(rest.simd, 0.0));
        let (is_deep, walks) = ((depth - rest).simd_gt(DEEP_OVERLAP * small), self.walks());
        let climb = (a.velocity + b.velocity).dot(Vectors::splat(rest.simd, params.up));
        let is_rising = climb.simd_gt(2.0 * RISING * CALM_SPEED * (gravity * small).sqrt());
        let is_still = (a.state >> STILL_SHIFT & SETTLED).min(b.state >> STILL_SHIFT & SETTLED).simd_ge(STILL_BEATS);
        let share = (params.dt / PARTICLE_REST_TIME).min(0.1);
        // The depth that parting may press the spring to. People part gently, or they would spring apart.
        let gentle = 2.0 * AGENT_PARTING * params.h * params.h / PARTICLE_PUSH;
        let ceiling = walks.select(zero + gentle, is_deep.select(DEEP_PUSH * small, zero));
        let light = 2.0 * (LIGHT_PUSH * gravity + LEAST_PUSH) * params.h * params.h / PARTICLE_PUSH;
        let parting = (-rest * share).min(ceiling.max(light) - depth);
        let hardened = (LEAST_REST * (depth - ELASTIC_OVERLAP * small)).min(MAX_PARTICLE_REST * small);
        let hardens = !walks & Flags::splat(rest.simd, params.has(WITH_SET_SUBSTEPS));
        let hardening = hardens.select((hardened - rest) * share, zero);
        let next = rest + parting.max(hardening).max(0.0) + (MOST_REST * depth.max(0.0) - rest).min(0.0) * share;
        (!walks & (is_rising | is_still & !is_deep)).select(rest, next)
    }
}

/// A vector across the normal, no longer than `most`.
#[inline(always)]
fn shortened<S: Simd>([u, v]: [Reals<S>; 2], most: Reals<S>) -> [Reals<S>; 2] {
    let scale = (most / (u * u + v * v).sqrt().max(1e-30)).min(1.0);
    [u * scale, v * scale]
}

/// The share in the high half of a word.
#[inline(always)]
fn decoded<S: Simd>(word: Words<S>, steps: f32) -> Reals<S> {
    let root = (word.cast_signed() >> 16_u32).to_float::<Reals<S>>() * (1.0 / steps);
    root * root.abs()
}

/// A share, in the low half of a word.
#[inline(always)]
fn encoded<S: Simd>(share: Reals<S>, steps: f32, dither: Reals<S>) -> Words<S> {
    let root = share.abs().min_precise(1.0).sqrt().copysign(share);
    ((root * steps + (GRIP_STEPS + dither)).to_int::<Ints<S>>() - GRIP_STEPS as i32).cast_unsigned() & 0xffff
}
