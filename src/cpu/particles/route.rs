//! Where an agent's flow field sends it, and whether it has arrived.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::families;
use crate::{backend::State, layout::*};

pub struct Route {
    /// Zero if it has nowhere to go yet.
    pub way: Vec2,
    /// It is within a goal at which it stays.
    pub is_at_goal: bool,
    /// As in a `Bearing`.
    pub to_wall: Vec2,
    pub wall_distance: f32,
}

/// Also sets the agent's pace, and notes its arrival.
pub fn route(state: &State, (particle, tag): (&mut Particle, &Tag), agent: &mut Agent, params: &Params) -> Route {
    let (geometry, centre) = (&*state.geometry, particle.centre(tag));
    let (tables, family) =
        (geometry.get::<CrowdTables>(params.chart), &families(geometry, params)[particle.family as usize]);
    let field = agent.own_field.checked_sub(1).unwrap_or(family.field);
    let feet = centre - Vec3::Y * (family.stretch + particle.radius);
    let Bearing { mut way, detour, goal, to_wall, wall_distance, stair, is_beyond } =
        Chart::bearing(geometry, geometry.get(tables.fields + field), feet);
    let is_waiting = agent.delay > 1;
    agent.stays_by = if agent.stays_by == field + 1 { agent.stays_by } else { 0 };

    let mut is_at_goal = false;
    if let Some(goal) = goal.filter(|_| !is_waiting) {
        let entry: &GoalEntry = geometry.get(tables.goals + goal);
        match entry.slot {
            AT_POINT => is_at_goal = detour == 0.0,
            NONE => way = Vec2::ZERO,
            slot => {
                let to = state.bodies[slot as usize].position() - centre;
                let (distance, straight) = (to.xz().length(), to.xz().normalize_or_zero());
                is_at_goal = distance + detour <= entry.radius && to.y.abs() <= entry.radius + centre.y - feet.y;
                // The field leads to where the goal was a moment ago.
                if detour == 0.0 && (distance < entry.radius + PURSUIT || way == Vec2::ZERO || is_beyond) {
                    way = if distance > entry.radius / 2.0 { straight } else { Vec2::ZERO };
                }
            }
        }
        if is_at_goal && agent.stays_by == 0 {
            (agent.reached, agent.arrivals, agent.stays_by) = (goal + 1, agent.arrivals.saturating_add(1), field + 1);
            particle.state |= if entry.stays == 0 { ARRIVED } else { 0 };
        }
        // One who is outside walks on for a few steps once it is in.
        agent.urge = if is_at_goal { agent.urge } else { URGE / 3.0 };
    }
    agent.pace = stair.map_or(1.0, |stair| {
        let stair: &StairEntry = geometry.get(tables.stairs + stair);
        if way.dot(stair.uphill) > 0.0 { stair.pace_up } else { stair.pace_down }
    });
    Route { way: if is_waiting { Vec2::ZERO } else { way }, is_at_goal, to_wall, wall_distance }
}
