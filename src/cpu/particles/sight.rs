//! What an agent makes of the others that it sees.

use glam::{Vec2, Vec3Swizzles};

use super::route::Route;
use crate::{geometry::lanes::*, layout::*};

/// An agent as others see it, in rows: its position and radius; its level velocity and way; its turn, and the urge that
/// it passes on.
#[derive(Clone, Copy)]
pub struct Seen([[f32; 4]; 3]);

impl Seen {
    pub fn new(particle: &Particle, agent: &Agent) -> Self {
        let ([x, y, z], velocity): ([f32; 3], _) = (bytemuck::cast(particle.position), particle.velocity);
        let urge = if agent.stays_by == 0 { URGE } else { agent.urge - URGE_LOSS };
        Self([
            [x, y, z, particle.radius],
            [velocity.x, velocity.z, agent.way.x, agent.way.z],
            [agent.turn, urge, 0.0, 0.0],
        ])
    }
}

pub struct Sighting {
    /// The weight of those ahead.
    pub crowd: f32,
    /// The m/s that those in its path leave it.
    pub limit: f32,
    /// The tangent that it would veer to the right by, and the part of that which is for those who come the other way.
    pub dodge: f32,
    pub sidestep: f32,
    /// Metres to the nearest beside it, on its left and on its right.
    pub room: [f32; 2],
    /// It is pressed against someone whom it does not queue behind; and that one is in its way.
    pub is_squeezing: bool,
    pub is_barred: bool,
    /// The most that is passed on to it, if it stays at a goal.
    pub urge: f32,
}

#[derive(Clone, Copy)]
pub struct Walker<'a> {
    particle: &'a Particle,
    agent: &'a Agent,
    route: &'a Route,
    /// Its way, veered.
    heading: Vec2,
    /// The speed along its way that it expects to have.
    expected: f32,
}

impl<'a> Walker<'a> {
    #[inline(always)]
    pub fn new(particle: &'a Particle, agent: &'a Agent, route: &'a Route) -> Self {
        let heading = (route.way + route.way.perp() * agent.veer).normalize_or_zero();
        let expected =
            (particle.velocity.xz().dot(route.way).max(0.0) + EDGING).min(particle.free_speed() * agent.pace);
        Self { particle, agent, route, heading, expected }
    }

    /// `others` are indices into `all`.
    #[inline(always)]
    pub fn look<S: Simd>(&self, simd: S, others: &[usize], all: &[Seen]) -> Sighting {
        let mut sighting = Sighting {
            crowd: 0.0,
            limit: HUGE,
            dodge: 0.0,
            sidestep: 0.0,
            room: [HUGE; 2],
            is_squeezing: false,
            is_barred: false,
            urge: 0.0,
        };
        // Spare lanes hold the agent itself, whom it does not see.
        let own = Seen::new(self.particle, self.agent);
        for batch in others.chunks(LANES) {
            let mut rows = [[own.0[0]; LANES], [own.0[1]; LANES], [own.0[2]; LANES]];
            for (lane, &other) in batch.iter().enumerate() {
                [rows[0][lane], rows[1][lane], rows[2][lane]] = all[other].0;
            }
            self.heed(
                [into_columns(simd, rows[0]), into_columns(simd, rows[1]), into_columns(simd, rows[2])],
                &mut sighting,
            );
        }
        sighting
    }

    #[inline(always)]
    fn heed<S: Simd>(&self, seen: [[Reals<S>; 4]; 3], sighting: &mut Sighting) {
        let [[x, y, z, radius], [velocity_x, velocity_z, way_x, way_z], [turn, urge, ..]] = seen;
        let (Self { particle, agent, route, heading, expected }, way) = (*self, self.route.way);
        let (zero, at) = (Reals::splat(x.simd, 0.0), particle.position);
        let (x, y, z) = (metres_from(at.x, x), metres_from(at.y, y), metres_from(at.z, z));
        // From here on, vectors are along its way and to the right of it.
        let (ahead, right, square) = (x * way.x + z * way.y, z * way.x - x * way.y, x * x + z * z);
        let (distance, full) = (square.sqrt().max(1e-6), radius + particle.radius);
        let is_seen = (square + (SIGHT_LEAD - 2.0 * ahead) * SIGHT_LEAD).simd_lt(SIGHT * SIGHT)
            & square.simd_gt(0.0)
            & y.abs().simd_le(SIGHT_HEIGHT);
        let is_in_view =
            is_seen & (x * route.to_wall.x + z * route.to_wall.y).simd_le(route.wall_distance + 0.5 * radius);
        let (alignment, away) = (way_x * way.x + way_z * way.y, way_x * x + way_z * z);
        if agent.stays_by != 0 {
            let presses = is_in_view & distance.simd_lt(URGE_REACH) & away.simd_lt(0.0);
            sighting.urge = sighting.urge.max(presses.select(urge, zero).reduce_max());
        }
        let is_opposed = alignment.simd_le(OPPOSED);
        let nearness = (1.0 - square * (1.0 / (DENSITY_REACH * DENSITY_REACH))).max(0.0);
        let weight = nearness
            * (0.5 + 1.5 * ahead / distance).max(0.0).min(1.0)
            * (radius * radius * (1.0 / (USUAL_RADIUS * USUAL_RADIUS)));
        sighting.crowd += is_in_view.select(is_opposed.select(weight * OPPOSED_WEIGHT, weight), zero).reduce_sum();

        // Of two who go along together, the one behind gives way.
        let goes_along = !is_opposed & (way_x.simd_ne(0.0) | way_z.simd_ne(0.0));
        let gives_way = goes_along & (ahead + away).simd_le(0.0);
        let queues = alignment.simd_gt(ALIGNED);
        let is_beside = gives_way & distance.simd_lt(full + 0.2 * BERTH) & ahead.simd_gt(-0.34 * distance);
        let is_in_the_way = !gives_way & !queues & distance.simd_lt(full + BERTH) & ahead.simd_gt(0.0);
        sighting.is_squeezing |= (is_seen & (is_beside | is_in_the_way)).any_true();
        sighting.is_barred |= (is_seen & is_in_the_way).any_true();
        let beside = right.abs() - (full * full - ahead * ahead).max(0.0).sqrt();
        let beside = (is_seen & queues & ahead.abs().simd_lt(full)).select(beside, zero + HUGE);
        sighting.room[0] = sighting.room[0].min(right.simd_lt(0.0).select(beside, zero + HUGE).reduce_min());
        sighting.room[1] = sighting.room[1].min(right.simd_lt(0.0).select(zero + HUGE, beside).reduce_min());

        let turn = turn.max(agent.turn);
        let width = queues.select(full, full * (1.0 - SHOULDER_TURN * turn.min(1.0) - SQUEEZE * (turn - 1.0).max(0.0)));
        let (along, across) = (x * heading.x + z * heading.y, x * heading.y - z * heading.x);
        let is_in_path = is_seen & !gives_way & along.simd_gt(0.0) & across.abs().simd_lt(width);
        let least = goes_along.select(zero + SHUFFLE.max(EDGING * (agent.turn - 1.0)), zero + EDGING);
        let clear = along - (width * width - across * across).max(0.0).sqrt();
        let limit = (clear * (1.0 / TIME_GAP)).max(queues.select(zero + SHUFFLE, least));
        sighting.limit = sighting.limit.min(is_in_path.select(limit, zero + HUGE).reduce_min());

        let closing = (expected - (velocity_x * way.x + velocity_z * way.y), velocity_x * way.y - velocity_z * way.x);
        let approach = (closing.0 * ahead + closing.1 * right) / distance;
        let time = ((distance - full).max(0.0) / approach.max(1e-6)).min(FORESIGHT);
        // Of two who meet head on, each keeps to its right.
        let miss = right - closing.1 * time - is_opposed.select(zero + BERTH / 2.0, zero + 1e-3);
        let urgency = 1.0 - time * (1.0 / FORESIGHT);
        let dodge = -((1.0 - miss.abs() / (full + BERTH)).max(0.0) * urgency).copysign(miss);
        let dodge = is_opposed.select(dodge * OPPOSED_DODGE + KEEP_RIGHT * urgency, dodge);
        let dodge = (is_in_view & !gives_way & ahead.simd_gt(0.0) & approach.simd_gt(0.0)).select(dodge, zero);
        sighting.dodge += DODGE * dodge.reduce_sum();
        sighting.sidestep += is_opposed.select(dodge, zero).reduce_sum();
    }
}

/// To the ticks whose bits each lane holds.
#[inline(always)]
fn metres_from<S: Simd>(ticks: i32, bits: Reals<S>) -> Reals<S> {
    (bits.bitcast::<Ints<S>>() - ticks).to_float::<Reals<S>>() * (1.0 / TICKS)
}
