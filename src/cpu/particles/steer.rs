//! Gives each agent the velocity that it wants.
//!
//! It heads down its flow field, as fast as Weidmann's curve allows for the density ahead, and keeps a time gap to whoever
//! is in its path (Tordeux, Chraibi and Seyfried 2016). It veers from those whom it expects to meet. Of two who go the same
//! way, only the one behind gives way, so they take turns at a door. It turns its shoulders to pass anyone else, and the
//! longer it is stuck the further it squeezes, so that no jam lasts.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{
    cell_grid::{CellGrid, Hints},
    families, midway,
    route::{Route, route},
    sight::{Seen, Sighting, Walker},
};
use crate::{backend::State, cpu::MIN_TASK, geometry::lanes::*, layout::*};

pub fn run(state: &mut State, params: &Params) {
    let all = &state.particles;
    let recall = |tag: &Tag| all.old_agents.get(tag.was as usize).copied().unwrap_or_default();
    let (cell_grid, mut agents, mut seen) = (CellGrid::new(all, params), Vec::new(), Vec::new());
    let each = all.particles.par_iter().zip(&all.tags).with_min_len(8 * MIN_TASK);
    each.map(|(particle, tag)| (recall(tag), Seen::new(particle, &recall(tag))))
        .unzip_into_vecs(&mut agents, &mut seen);
    let mut particles = std::mem::take(&mut state.particles.particles);
    let families = families(&state.geometry, params);
    let (period, beat) = (
        (REACTION_TIME / params.dt + 0.5).max(1.0) as u32,
        params.step.wrapping_mul(params.rounds).wrapping_add(params.round),
    );
    let task = |((particles, agents), tags): ((&mut [Particle], &mut [Agent]), &[Tag])| {
        let (mut hints, mut others) = (Hints::default(), Vec::new());
        let mut steer = |particle: &mut Particle, tag: &Tag, agent: &mut Agent| {
            let route = route(state, (particle, tag), agent, params);
            let focus = midway(particle, tag, params) + Vec3::new(route.way.x, 0.0, route.way.y) * SIGHT_LEAD;
            others.clear();
            cell_grid.near((AGENTS, 0), (focus, 1.05 * SIGHT), &mut hints, params, |other| others.push(other));
            let sighting = in_lanes!(simd => Walker::new(particle, agent, &route).look(simd, &others, &seen));
            let wanted = decide(particle, agent, &route, &sighting, period as f32 * params.dt);
            particle.spin = Particle::agent_spin(Vec3::new(wanted.x, 0.0, wanted.y), particle.free_speed());
            particle.set_still_beats((agent.turn * TURN_STEPS + 0.5) as u32);
        };
        for ((particle, agent), tag) in particles.iter_mut().zip(agents).zip(tags) {
            if !families[particle.family as usize].walks() {
                continue;
            }
            // It decides at once when it is new, has been edited or ends its delay.
            let is_due = agent.pace == 0.0 || agent.delay == 1 || tag.serial.wrapping_add(beat).is_multiple_of(period);
            agent.reached = 0;
            if is_due {
                steer(particle, tag, agent);
            }
            agent.delay = agent.delay.saturating_sub(u32::from(params.round == 0));
        }
    };
    let tasks = particles.par_chunks_mut(2 * MIN_TASK).zip(agents.par_chunks_mut(2 * MIN_TASK));
    tasks.zip(state.particles.tags.par_chunks(2 * MIN_TASK)).for_each(task);
    (state.particles.particles, state.particles.agents) = (particles, agents);
}

/// Brings what an agent keeps in mind up to date, and returns the velocity that it wants.
fn decide(particle: &Particle, agent: &mut Agent, route: &Route, sighting: &Sighting, dt: f32) -> Vec2 {
    let (way, free_speed) = (route.way, particle.free_speed());
    agent.urge = (agent.urge.max(sighting.urge) - dt).max(0.0);
    if way == Vec2::ZERO || route.is_at_goal && agent.urge == 0.0 {
        (agent.way, agent.veer, agent.turn) = (Vec3::ZERO, 0.0, 0.0);
        return particle.facing() * (STANDING / 2.0);
    }
    let is_stuck = particle.velocity.xz().dot(way) < EDGING / 2.0;
    agent.turn = match sighting.is_squeezing {
        true if agent.turn < 1.0 => (agent.turn + dt / SHOULDER_TIME).min(1.0),
        true if sighting.is_barred => (agent.turn + if is_stuck { dt / PATIENCE } else { 0.0 }).min(2.0),
        true => (agent.turn - dt / PATIENCE).max(1.0),
        false => (agent.turn - dt / SHOULDER_TIME).max(0.0),
    };
    agent.way = Vec3::new(way.x, 0.0, way.y);
    // It does not veer into a wall, and goes straight on once it has lost patience.
    let (wall_room, patience) = ((route.wall_distance - particle.radius).max(0.0), (2.0 - agent.turn).min(1.0));
    let toward_wall = (way.perp().dot(route.to_wall) * sighting.dodge.signum()).clamp(0.0, 1.0);
    let most_veer = MOST_VEER * patience * (1.0 - toward_wall * (1.0 - wall_room / (2.0 * BERTH)).max(0.0));
    agent.veer += (sighting.dodge.min(most_veer).max(-most_veer) - agent.veer) * (dt / TURNING_TIME).min(1.0);

    // The weights of half a disc add up to its area over two.
    let density = sighting.crowd.max(0.01) / (std::f32::consts::FRAC_PI_4 * DENSITY_REACH * DENSITY_REACH);
    let share = (1.0 - libm::expf(-WEIDMANN_GAMMA * (1.0 / density - 1.0 / JAM_DENSITY))).max(0.0);
    let least = if sighting.is_squeezing { (EDGING * agent.turn.min(1.0)).max(SHUFFLE) } else { SHUFFLE };
    let most = free_speed * agent.pace * if route.is_at_goal { URGE_PACE } else { 1.0 };
    // A stair slows a crowd less than it does one person alone. The root is calibrated on design flows.
    let speed = (free_speed * share * agent.pace.sqrt()).max(least).min(sighting.limit).min(most);
    let sidestep = SIDESTEP.min(most) * sighting.sidestep.clamp(-1.0, 1.0) * (1.0 - share);
    let [left, right] = sighting.room.map(|room| room.max(0.0) / TIME_GAP);
    let sidestep = sidestep.clamp(-left, right);
    let wanted = (way + way.perp() * agent.veer).normalize() * speed + way.perp() * sidestep;
    // It goes no faster toward a wall than its way does, or than there is room for.
    let room = wall_room / TIME_GAP;
    wanted - route.to_wall * (wanted.dot(route.to_wall) - room.max(speed * way.dot(route.to_wall))).max(0.0)
}
