//! The convex pieces around a character. They are gathered once, and again only if it leaves them.

use glam::{DVec3, Vec3};

use super::{loose::Blocker, step::Stage};
use crate::{
    BodyId,
    geometry::collide::{self, Piece},
    layout::*,
    world::scenery::solid::Solid,
};

pub struct Obstacle<'a> {
    pub piece: Piece<'a>,
    pub slot: u32,
    /// It pushes out a character that is inside it, and does not just stop one.
    pub firm: bool,
    low: Vec3,
    high: Vec3,
}

pub struct Surroundings<'a> {
    stage: &'a Stage<'a>,
    /// The character's own capsule.
    own: Solid,
    blockers: Vec<Blocker>,
    /// How far into the step everything stands.
    seconds: f64,
    /// How much more is gathered than is asked for.
    spare: Vec3,
    /// The obstacles are all those within ±`half` of `anchor`, and are placed from it.
    anchor: DVec3,
    half: Vec3,
    obstacles: Vec<Obstacle<'a>>,
}

impl<'a> Obstacle<'a> {
    fn new(piece: Piece<'a>, slot: u32, firm: bool) -> Self {
        let (low, high) = match piece.kind {
            PLANE => (Vec3::splat(-HUGE), Vec3::splat(HUGE)),
            TRIANGLE => {
                let (x, y) = (piece.map.x_axis, piece.map.y_axis);
                let below = Vec3::Y * if piece.is_ground { SOLID_DEPTH } else { 0.0 };
                (piece.position + x.min(y).min(Vec3::ZERO) - below, piece.position + x.max(y).max(Vec3::ZERO))
            }
            _ => {
                let reach = |sign: f32| Vec3::from(Vec3::AXES.map(|axis| piece.reach(axis * sign)));
                (-reach(-1.0), reach(1.0))
            }
        };
        Self { piece, slot, firm, low, high }
    }
}

impl<'a> Surroundings<'a> {
    pub fn new(stage: &'a Stage<'a>, own: Solid, blockers: Vec<Blocker>, seconds: f64, spare: Vec3) -> Self {
        Self { stage, own, blockers, seconds, spare, anchor: own.centre, half: Vec3::ZERO, obstacles: Vec::new() }
    }

    pub fn id(&self, slot: u32) -> BodyId {
        self.stage.scenery.bodies.registry.body_id(slot)
    }

    /// The bodies that may come within ±`half` of `centre`, as they start the step, each with whether it is firm.
    pub fn solids(&self, centre: DVec3, half: Vec3) -> impl Iterator<Item = Blocker> {
        let scenery = self.stage.solids(centre, half).filter(|other| other.slot != self.own.slot);
        let scenery = scenery
            .filter(move |other| self.stage.scenery.may_meet(&self.own, other) && self.is_borne(other, centre, half));
        scenery.map(|solid| Blocker { solid, firm: true }).chain(self.blockers.iter().copied())
    }

    /// A one-way body counts only if the character starts the step over it.
    fn is_borne(&self, other: &Solid, centre: DVec3, half: Vec3) -> bool {
        let capsule = || Piece::new(self.stage.geometry(), &self.own.body, 0, (self.own.centre - centre).as_vec3());
        let gaps = || {
            other.pieces(self.stage.geometry(), centre, half).map(|piece| super::sweep::gap(&capsule(), &piece, HUGE))
        };
        let nearest = || gaps().min_by(|a, b| a.separation.total_cmp(&b.separation));
        !other.body.is(ONE_WAY)
            || nearest().is_some_and(|gap| other.body.bears(gap.normal, -gap.separation / self.own.body.radius))
    }

    /// What a body that it has touched is doing, if it is still in the way.
    pub fn solid(&self, id: BodyId) -> Option<Solid> {
        let (slot, definition) = self.stage.scenery.bodies.registry.body(id).ok()?;
        if definition.motion != crate::scene::Motion::Dynamic {
            return Some(self.stage.solid(slot));
        }
        self.blockers.iter().map(|blocker| blocker.solid).find(|solid| solid.slot == slot)
    }

    /// Where `from` is among the obstacles, and those that a box of ±`half` may meet on its way from there.
    pub fn along(&mut self, from: DVec3, motion: Vec3, half: Vec3) -> (Vec3, impl Iterator<Item = &Obstacle<'a>>) {
        let (centre, half) = (from + (motion / 2.0).as_dvec3(), half + motion.abs() / 2.0);
        if !((centre - self.anchor).as_vec3().abs() + half).cmple(self.half).all() {
            self.gather(centre, half + self.spare);
        }
        let middle = (centre - self.anchor).as_vec3();
        let meets = move |other: &&Obstacle| (other.low.cmple(middle + half) & other.high.cmpge(middle - half)).all();
        ((from - self.anchor).as_vec3(), self.obstacles.iter().filter(meets))
    }

    fn gather(&mut self, anchor: DVec3, half: Vec3) {
        let mut obstacles = std::mem::take(&mut self.obstacles);
        obstacles.clear();
        for Blocker { solid, firm } in self.solids(anchor, half) {
            let pieces = solid.after(self.seconds).pieces(self.stage.geometry(), anchor, half);
            obstacles.extend(pieces.map(|piece| Obstacle::new(piece, solid.slot, firm)));
        }
        (self.obstacles, self.anchor, self.half) = (obstacles, anchor, half);
    }

    /// How far a ray goes, and the normal that it meets. The distance is negative if it starts inside.
    pub fn ray(&mut self, from: DVec3, direction: Vec3, reach: f32) -> Option<(f32, Vec3)> {
        let (point, tolerance) = (Body { kind: SPHERE, ..Body::default() }, 1e-4 * self.own.body.radius);
        let point = Piece::new(self.stage.geometry(), &point, 0, Vec3::ZERO);
        let (start, obstacles) = self.along(from, direction * reach, Vec3::splat(tolerance));
        let hits = obstacles
            .filter_map(|other| collide::cast(&point, &other.piece.moved(-start), direction, reach, tolerance));
        hits.map(|touch| (touch.distance, touch.normal)).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
