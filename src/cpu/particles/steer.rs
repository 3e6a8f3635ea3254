//! Gives each agent the velocity that it wants, by the anticipation velocity model (Xu, Chraibi and Seyfried 2021).
//!
//! It heads down its flow field, turns aside from where it expects others to be, and slows for whoever is in its way.

use glam::Vec3;
use rayon::prelude::*;

use super::{
    cell_grid::{CellGrid, Hints},
    families, midway, round_seed,
};
use crate::{
    backend::{ParticleBuffers, State},
    cpu::MIN_TASK,
    geometry::math::hash,
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let (all, families) = (&state.particles, families(&state.geometry, params));
    let cell_grid = CellGrid::new(all, params);
    let decide = |(index, (agent, tag)): (usize, (&Particle, &Tag))| {
        let family = Some(&families[agent.family as usize]).filter(|family| family.walks())?;
        let (way, goal) =
            Chart::read(&state.geometry, params.chart, family.field, tag.anchor.as_vec3() + agent.offset(tag));
        Some((index, wanted(all, &cell_grid, index, way, params), goal))
    };
    let decided: Vec<_> =
        all.particles.par_iter().zip(&all.tags).enumerate().with_min_len(MIN_TASK).filter_map(decide).collect();
    for (index, wanted, goal) in decided {
        let agent = &mut state.particles.particles[index];
        agent.spin = Particle::agent_spin(wanted, agent.free_speed());
        if let Some(goal) = goal {
            agent.state |= ARRIVED | goal << GOAL_SHIFT;
        }
    }
}

fn wanted(all: &ParticleBuffers, cell_grid: &CellGrid, index: usize, way: Vec3, params: &Params) -> Vec3 {
    let (agent, tag) = (&all.particles[index], &all.tags[index]);
    let (heading, aside) = (agent.wanted_velocity().normalize_or(way), Vec3::new(way.z, 0.0, -way.x));
    let (mut dodge, mut clearance) = (0.0, HUGE);
    cell_grid.near((AGENTS, 0), (midway(agent, tag, params), SIGHT), &mut Hints::default(), params, |place| {
        let other = &all.particles[place];
        let (to, width) = (other.relative_to(agent), agent.radius + other.radius);
        let (level, velocity) = (to.with_y(0.0), other.velocity.with_y(0.0));
        let is_seen = level.length_squared() < 0.95 * SIGHT * SIGHT && to.y.abs() < SIGHT;
        if !is_seen || level.dot(heading).max(level.dot(way)) <= 0.0 {
            return;
        }
        let distance = level.length();
        if level.dot(heading) > 0.0 && level.cross(heading).y.abs() < width {
            clearance = clearance.min(distance - width);
        }
        let foreseen = distance + (velocity - agent.velocity).dot(level) * (FORESIGHT / distance);
        let opposed = (1.0 - way.dot(velocity) / velocity.length().max(SHUFFLE)) / 2.0;
        // One that is dead ahead is passed on a side that chance picks.
        let toss = if hash(round_seed(params) ^ hash(tag.serial)) & 1 == 0 { 1e-3 } else { -1e-3 };
        let side = (level + velocity * FORESIGHT).dot(aside) + toss;
        dodge -=
            (DODGE * (1.0 + opposed) * ((width - foreseen).min(0.0) / DODGE_RANGE).max(-30.0).exp()).copysign(side);
    });
    let aim = (way + aside * dodge).normalize_or_zero();
    // Told to turn right round, it must pick a side.
    let aim = if aim.dot(heading) < -0.95 { aside } else { aim };
    let heading = heading.lerp(aim, (params.dt / TURNING_TIME).min(1.0)).normalize_or(aside);
    heading * (clearance / TIME_GAP).max(SHUFFLE).min(agent.free_speed())
}

/// The events of the agents that have arrived in this step.
pub fn arrivals(state: &State) -> impl Iterator<Item = RawEvent> {
    let arrived =
        state.particles.particles.iter().zip(&state.particles.tags).filter(|(agent, _)| agent.state & ARRIVED != 0);
    arrived.map(|(agent, tag)| RawEvent {
        kind: EVENT_ARRIVE,
        a: tag.serial,
        b: agent.family,
        part: agent.reached_goal(),
        ..RawEvent::default()
    })
}
