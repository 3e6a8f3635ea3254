//! Reports the agents that have arrived, crossed a line or touched a body in this step.

use glam::{IVec3, Vec2, Vec3Swizzles};
use rayon::prelude::*;

use super::families;
use crate::{backend::State, cpu::MIN_TASK, layout::*};

pub fn run(state: &State, params: &Params) -> Vec<RawEvent> {
    let (all, families) = (&state.particles, families(&state.geometry, params));
    let tables: &CrowdTables = state.geometry.get(params.chart);
    let lines = state.geometry.list::<LineEntry>(tables.lines, tables.line_count);
    let add = |mut events: Vec<RawEvent>, ((particle, tag), agent): ((&Particle, &Tag), &Agent)| {
        let family = &families[particle.family as usize];
        let event =
            |kind, part, own| RawEvent { kind, a: tag.serial, b: particle.family, part, own, ..RawEvent::default() };
        events.extend(agent.reached.checked_sub(1).map(|goal| event(EVENT_ARRIVE, goal, agent.arrivals - 1)));
        for (index, line) in (0..).zip(lines).filter(|_| family.walks()) {
            let feet = particle.centre(tag).y - family.stretch - particle.radius;
            let path = [tag.start, particle.position].map(|position| across_floor(position, tag.anchor));
            let forward = crossing(line, path).filter(|_| (line.low..line.high).contains(&feet));
            events.extend(forward.map(|forward| event(EVENT_CROSS, index, forward.into())));
        }
        if params.has(WITH_TOUCH_EVENTS) && family.walks() && particle.state & ARRIVED == 0 {
            let own = all.body_contacts.get(tag.body_contacts as usize..).unwrap_or_default();
            for contact in own.iter().take_while(|contact| contact.particle == own[0].particle) {
                let body = &state.bodies[contact.slot as usize];
                let is_near = contact.total_impulse() > 0.0 || contact.flags & BODY_CONTACT_CLOSE != 0;
                let is_watched = (family.layers | body.layers) & params.event_layers != 0;
                if is_near && is_watched && !(body.is(FIXED) && contact.normal.y > GROUND) {
                    let (point, normal, impulse) =
                        (body.position() + contact.arm, contact.normal, contact.total_impulse());
                    events.push(RawEvent { point, normal, impulse, ..event(EVENT_TOUCH, contact.slot, contact.part) });
                }
            }
        }
        events
    };
    let each = all.particles.par_iter().zip(&all.tags).zip(&all.agents).with_min_len(8 * MIN_TASK);
    each.fold(Vec::new, add).flatten_iter().collect()
}

/// A position's x and z, rounded in the same way whatever its anchor, so that one step starts where the last ended.
fn across_floor(position: IVec3, anchor: IVec3) -> Vec2 {
    let ticks = position.wrapping_sub(anchor << 24);
    ((anchor + (ticks >> 24_u32)).as_vec3() + (ticks & 0xff_ffff).as_vec3() / TICKS).xz()
}

/// If a path crosses a line, whether it goes forward.
fn crossing(line: &LineEntry, [from, to]: [Vec2; 2]) -> Option<bool> {
    let along = line.end - line.start;
    let [before, after] = [from, to].map(|point| along.perp_dot(point - line.start));
    let share = (from.lerp(to, before / (before - after)) - line.start).dot(along) / along.length_squared();
    ((before > 0.0) != (after > 0.0) && (0.0..=1.0).contains(&share)).then_some(after > 0.0)
}
