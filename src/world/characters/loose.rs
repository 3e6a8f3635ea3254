//! Which dynamic bodies stop a character. Its capsule pushes all the others aside, with no limit to its force.

use glam::Vec3;

use super::{
    State,
    footing::Legs,
    step::Stage,
    sweep::{SKIN, gap},
};
use crate::{
    geometry::{
        collide::{self, Gap, Piece},
        math::free_axes,
    },
    layout::*,
    world::scenery::solid::Solid,
};

/// The longest row of bodies that is followed to a wall.
const ROW: u32 = 4;
/// A pushed body slides along what it meets at a cosine below this.
const HEAD_ON: f32 = 0.7;
/// A pushed body is swept at this share of its size, so that it does not catch on the floor that it rests in.
const SHRUNK: f32 = 0.9;
/// The time in which a character follows a body that sinks under it, as a multiple of how late the news is.
const PATIENCE: f32 = 5.0;

#[derive(Clone, Copy)]
pub struct Blocker {
    pub solid: Solid,
    /// It is believed to be there. If not, it is only as far as the body can be pushed.
    pub firm: bool,
}

/// The dynamic bodies that are obstacles in this step, in which the character means to go by `travel`.
pub fn blockers(stage: &Stage, own: &Solid, state: &State, travel: Vec3, up: Vec3) -> Vec<Blocker> {
    let (registry, context) = (&stage.scenery.bodies.registry, stage.scenery.context);
    let Some(view) = stage.characters.sightings.views.get(&own.slot) else { return Vec::new() };
    let present = view.bodies.iter().filter(|(id, other)| registry.contains(*id) && stage.scenery.may_meet(own, other));
    let bodies: Vec<_> = present.map(|&(_, other)| other).collect();
    let (age, legs) = ((context.steps - view.step) as f64 * stage.dt(), Legs::new(state, up, travel));
    let (capsule, skin) = (Piece::new(stage.geometry(), &own.body, 0, Vec3::ZERO), SKIN * own.body.radius);
    let nearest = |other: &Solid, from, reach: f32| -> Option<Gap> {
        let pieces = other.pieces(stage.geometry(), from, capsule.map.y_axis.abs() + capsule.radius + reach);
        pieces.map(|piece| gap(&capsule, &piece, HUGE)).min_by(|a, b| a.separation.total_cmp(&b.separation))
    };
    // The normal at which a motion from a place meets a body.
    let met = |other: &Solid, from, motion: Vec3| {
        let direction = motion.try_normalize()?;
        let (reach, half) = (motion.length() + 4.0 * skin, capsule.map.y_axis.abs() + capsule.radius);
        let mut pieces = other.pieces(stage.geometry(), from, half + reach);
        pieces.find_map(|piece| collide::cast(&capsule, &piece, direction, reach, 0.1 * skin)).map(|touch| touch.normal)
    };

    let blocker = |other: &Solid| {
        let reach = travel.length() + state.step_height + own.body.radius;
        let then = nearest(
            other,
            view.from,
            reach + (own.centre.distance(view.from) + f64::from(other.velocity.length()) * age) as f32,
        )?;
        // It is not taken to go on falling or retreating. The capsule would follow, and keep it going for ever.
        let velocity = other.velocity - up * other.velocity.dot(up).min(0.0);
        let velocity = velocity - then.normal * velocity.dot(then.normal).min(0.0);
        let now = Solid { velocity, ..*other }.after(age);
        let bears = || {
            let near = nearest(&now, own.centre, reach).filter(|near| near.separation > -2.0 * skin);
            let is_under = |near: Gap| legs.can_stand_on(met(&now, own.centre, travel).unwrap_or(near.normal));
            other.velocity.length() < own.body.radius.sqrt() && near.is_some_and(is_under)
        };
        let is_ground = state.footing.is_some_and(|footing| footing.body == registry.body_id(other.slot));
        if is_ground {
            // It follows sinking ground slowly. By now that may be coming up again, and would be knocked back down.
            let sunk = nearest(&now, own.centre, reach).map_or(0.0, |near| (near.separation - skin).max(0.0));
            let held = if sunk < own.body.radius {
                sunk * (1.0 - 1.0 / (PATIENCE * context.settings.lag() as f32))
            } else {
                0.0
            };
            return Some(Blocker { solid: Solid { centre: now.centre + (up * held).as_dvec3(), ..now }, firm: true });
        }
        if stage.whole_mass(other) > state.max_push || bears() {
            return Some(Blocker { solid: now, firm: true });
        }

        let stopped = |way: Vec3| {
            let solid = Solid { centre: other.centre + way.as_dvec3(), velocity: Vec3::ZERO, ..*other };
            Blocker { solid, firm: false }
        };
        if then.separation < -0.25 * other.body.inner.min(own.body.radius) {
            return Some(stopped(Vec3::ZERO));
        }
        // News of a jam would come too late, so it is foreseen from where the body lay.
        let since = legs.across((own.centre - view.from).as_vec3() + travel);
        let way = -legs.across(met(other, view.from, since)?).try_normalize()?;
        let row = Row { stage, bodies: &bodies, max_push: state.max_push, pusher: own.slot, way };
        row.room(other, since.length() + 4.0 * skin, ROW).map(|room| stopped(way * room))
    };
    bodies.iter().filter_map(blocker).collect()
}

/// Bodies that are pushed one against the next.
struct Row<'a> {
    stage: &'a Stage<'a>,
    bodies: &'a [Solid],
    max_push: f32,
    pusher: u32,
    way: Vec3,
}

impl Row<'_> {
    /// How far a body can be pushed, if that is less than `reach`.
    fn room(&self, pushed: &Solid, reach: f32, depth: u32) -> Option<f32> {
        let geometry = self.stage.geometry();
        if (self.way * free_axes(pushed.body.flags)).length() < 1.0 - HEAD_ON {
            return Some(0.0);
        }
        let mut piece = Piece::new(geometry, &pushed.body, 0, Vec3::ZERO);
        let lost = (1.0 - SHRUNK) * piece.reach(self.way);
        (piece.map, piece.radius) = (piece.map * SHRUNK, piece.radius * SHRUNK);
        let (centre, half) =
            (pushed.centre + (self.way * reach / 2.0).as_dvec3(), self.way.abs() * reach / 2.0 + pushed.body.outer);
        let from = (pushed.centre - centre).as_vec3();
        let distance_to = |other: &Solid| {
            let cast =
                |part: Piece| collide::cast(&piece, &part.moved(-from), self.way, reach + lost, SLOP * piece.inner);
            let touches = other.pieces(geometry, centre, half).filter_map(cast);
            let head_on = touches.filter(|touch| -touch.normal.dot(self.way) > HEAD_ON);
            head_on.map(|touch| (touch.distance - lost).max(0.0)).reduce(f32::min)
        };
        let room_by = |other: Solid| {
            let distance = distance_to(&other)?;
            if !other.body.is(DYNAMIC) || self.stage.whole_mass(&other) > self.max_push {
                return Some(distance);
            }
            Some(distance + self.room(&other, reach - distance, depth.checked_sub(1)?)?)
        };
        let is_ahead = |other: &&Solid| (other.centre - pushed.centre).as_vec3().dot(self.way) > 0.0;
        let others = self.stage.solids(centre, half).chain(self.bodies.iter().filter(is_ahead).copied());
        let others = others.filter(|other| {
            other.slot != self.pusher && self.stage.scenery.may_meet(pushed, other) && !other.body.is(ONE_WAY)
        });
        others.filter_map(room_by).reduce(f32::min)
    }
}
