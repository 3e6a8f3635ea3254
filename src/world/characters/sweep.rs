//! A capsule that is swept among obstacles, and keeps a skin of clear space between itself and them.

use glam::{DVec3, Vec3};

use super::surroundings::Surroundings;
use crate::{
    geometry::collide::{self, Gap, Piece, Query},
    layout::*,
    world::scenery::solid::Solid,
};

/// The skin, as a share of the radius.
pub const SKIN: f32 = 0.01;
/// The most times that one motion is turned aside.
pub const SLIDES: usize = 6;

pub struct CharacterSweep<'a> {
    pub around: Surroundings<'a>,
    /// Its centre, from the world's origin.
    pub at: DVec3,
    /// With its centre at the origin.
    pub capsule: Piece<'a>,
    /// 1 for each axis that it may move along.
    pub free: Vec3,
}

#[derive(Clone, Copy)]
pub struct Manifold {
    pub slot: u32,
    /// The share of the motion that was made before it.
    pub share: f32,
    /// Toward the capsule, with nothing along a locked axis.
    pub normal: Vec3,
    pub point: DVec3,
    /// It is at an edge or a corner, so the normal is not that of a surface.
    pub sharp: bool,
}

impl CharacterSweep<'_> {
    pub fn skin(&self) -> f32 {
        SKIN * self.capsule.radius
    }

    /// Of the box around it and its skin.
    fn half(&self) -> Vec3 {
        self.capsule.map.y_axis.abs() + self.capsule.radius + self.skin()
    }

    /// The centre of the cap that is lowest along `up`.
    pub fn heel(&self, up: Vec3) -> DVec3 {
        self.at + self.capsule.support(-up).as_dvec3()
    }

    /// Moves in a straight line until something stops it.
    pub fn advance(&mut self, motion: Vec3) -> Option<Manifold> {
        self.advance_among(motion, |_| true)
    }

    fn advance_among(&mut self, motion: Vec3, stops: impl Fn(u32) -> bool) -> Option<Manifold> {
        let motion = motion * self.free;
        let (direction, length, skin) = (motion.try_normalize()?, motion.length(), self.skin());
        let (start, obstacles) = self.around.along(self.at, motion, self.half());
        let mut first = None;
        let mut reach = length;
        for other in obstacles.filter(|other| stops(other.slot)) {
            let Some((distance, gap)) = meet(&self.capsule, &other.piece.moved(-start), direction, reach, length)
            else {
                continue;
            };
            // A face is preferred to the edge of a neighbour that is flush with it.
            let handicap = if gap.on_face { 0.0 } else { give(skin, length) / -direction.dot(gap.normal) };
            if first.is_none() || distance + handicap < reach {
                (first, reach) = (Some((distance, gap, other)), (distance + handicap).min(length));
            }
        }
        let Some((distance, gap, other)) = first else {
            self.at += motion.as_dvec3();
            return None;
        };
        let clear = (distance - (skin - gap.separation).max(0.0) / -direction.dot(gap.normal)).clamp(0.0, length);
        let point = self.at + (direction * distance + gap.point).as_dvec3();
        self.at += (direction * clear).as_dvec3();
        let (normal, sharp) =
            ((gap.normal * self.free).normalize_or(-direction), !gap.on_face && !other.piece.is_smooth_at(gap.normal));
        Some(Manifold { slot: other.slot, share: clear / length, normal, point, sharp })
    }

    /// Moves along whatever it meets, and returns their normals.
    pub fn slide(&mut self, motion: Vec3) -> Vec<Vec3> {
        self.slide_among(motion, |_| true)
    }

    fn slide_among(&mut self, mut motion: Vec3, stops: impl Fn(u32) -> bool) -> Vec<Vec3> {
        let mut normals = Vec::new();
        while normals.len() < SLIDES
            && let Some(contact) = self.advance_among(clip(motion, &normals), &stops)
        {
            motion *= 1.0 - contact.share;
            normals.push(contact.normal);
        }
        normals
    }

    /// Moves by `carry`, and by what moving bodies add in pushing it over the step. Returns the normals of the
    /// others that it meets. Each pusher is swept against it, so that none is too fast or too thin to be felt.
    pub fn ride(&mut self, mut carry: Vec3, geometry: &Geometry, dt: f64) -> Vec<Vec3> {
        let mut pushers: Vec<Solid> = Vec::new();
        let solids = self.around.solids(self.at, self.half() + carry.abs());
        pushers.extend(solids.filter(|other| other.firm && other.solid.moves()).map(|other| other.solid));
        for pusher in &pushers {
            let shift = pusher.carries(self.at, dt);
            let half = self.half() + (carry - shift).abs();
            for piece in pusher.pieces(geometry, self.at, half) {
                let relative = carry - shift;
                let (direction, length) = (relative.normalize_or_zero(), relative.length());
                if let Some((distance, gap)) = meet(&self.capsule, &piece, direction, length, length) {
                    let (depth, way) = ((length - distance) * -direction.dot(gap.normal), gap.normal * self.free);
                    carry += way * depth / way.length_squared().max(0.1);
                }
            }
        }
        self.slide_among(carry, |slot| pushers.iter().all(|pusher| pusher.slot != slot))
    }

    /// Leaves what it is inside, by a way that takes it into nothing else. Returns whether it came clear.
    pub fn separate(&mut self) -> bool {
        for _ in 0..2 * SLIDES {
            let Some(gap) = self.deepest() else { return true };
            let (before, way) = (self.at, gap.normal * self.free);
            self.slide(way * (self.skin() - gap.separation) / way.length_squared().max(0.1));
            if self.at.distance(before) < 0.01 * f64::from(self.skin()) {
                break;
            }
        }
        self.deepest().is_none_or(|gap| gap.separation > -self.skin())
    }

    /// The gap to the firm obstacle that is furthest into its skin, if one is well into it.
    pub fn deepest(&mut self) -> Option<Gap> {
        let limit = 0.7 * self.skin();
        let (start, obstacles) = self.around.along(self.at, Vec3::ZERO, self.half());
        let gaps =
            obstacles.filter(|other| other.firm).map(|other| gap(&self.capsule, &other.piece.moved(-start), limit));
        gaps.filter(|gap| gap.separation < limit).min_by(|a, b| a.separation.total_cmp(&b.separation))
    }
}

/// Any gap wider than `limit` will do.
pub fn gap(capsule: &Piece, other: &Piece, limit: f32) -> Gap {
    collide::find_gap(capsule, other, Query { limit, slop: 0.0, seed: 0 })
}

/// How far a motion of this length may sink into the skin, so that what it only grazes is no hit.
fn give(skin: f32, length: f32) -> f32 {
    (1e-3 * length).min(0.2 * skin)
}

/// How far the capsule goes before it sinks into its skin, if within `reach`, and the gap there from where it is then.
/// `length` is that of the whole motion.
fn meet(capsule: &Piece, other: &Piece, direction: Vec3, reach: f32, length: f32) -> Option<(f32, Gap)> {
    let (skin, mut distance) = (SKIN * capsule.radius, 0.0);
    let mut near = gap(capsule, other, skin + reach);
    let (give, rounding) = (give(skin, length), 1e-3 * skin);
    let least = (near.separation.min(skin) - give).max(near.separation.min(0.5 * skin)) - rounding;
    for step in 0..CAST_STEPS {
        let closing = -direction.dot(near.normal);
        if closing * (reach - distance) <= near.separation - least || closing <= 0.0 {
            return None;
        }
        if step > 0 && near.separation - least < 0.5 * (give + rounding) + ROUNDING * distance {
            break;
        }
        distance += (near.separation - least) / closing;
        near = gap(capsule, &other.moved(-direction * distance), skin + reach - distance);
    }
    (direction.dot(near.normal) < 0.0).then_some((distance, near))
}

/// The nearest vector to `motion` that goes into none of the planes with these unit normals.
pub fn clip(motion: Vec3, normals: &[Vec3]) -> Vec3 {
    let slack = -1e-6 * motion.length();
    let allowed = |way: &Vec3| normals.iter().all(|normal| way.dot(*normal) >= slack);
    if allowed(&motion) {
        return motion;
    }
    let along_one = normals.iter().map(|&normal| motion.reject_from_normalized(normal));
    let creases = normals.iter().enumerate().flat_map(|(index, a)| normals[..index].iter().map(|&b| a.cross(b)));
    let along_two = creases.filter(|crease| crease.length_squared() > 1e-8).map(|crease| motion.project_onto(crease));
    let longer = |a: &Vec3, b: &Vec3| a.length_squared().total_cmp(&b.length_squared());
    along_one.chain(along_two).filter(allowed).max_by(longer).unwrap_or_default()
}
