//! Feels the fixed bodies as an agent would.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use crate::{
    Group,
    geometry::{
        collide::{self, Gap, Piece, Query},
        parts, tree,
    },
    layout::*,
};

/// Metres above the feet: what reaches higher is a wall, and no stair's next step.
const WALL_HEIGHT: f32 = STEP_HEIGHT + 0.17;

/// The size of a person, and what it collides with. Each has a floor of its own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Build {
    pub radius: f32,
    pub height: f32,
    pub mask: u32,
}

impl Build {
    /// Rounded up, so that groups that hardly differ share a floor.
    pub fn of(group: &Group) -> Self {
        let rounded = |metres: f32, steps: f32| (metres * steps - 1e-3).ceil() / steps;
        Self { radius: rounded(group.radius, 100.0), height: rounded(group.height, 20.0), mask: group.mask }
    }

    /// An agent from the knees up, `radius` wide, and how far its centre is above the feet.
    pub fn trunk(self, geometry: &Geometry, radius: f32) -> (Piece<'_>, f32) {
        let (bottom, top) = (STEP_HEIGHT + radius, (self.height - radius).max(STEP_HEIGHT + radius));
        let capsule = Body {
            kind: CAPSULE,
            radius,
            inner: radius,
            half: Vec3::Y * (top - bottom) / 2.0,
            rotation: Quat::IDENTITY,
            ..Body::default()
        };
        (Piece::new(geometry, &capsule, 0, Vec3::ZERO), (top + bottom) / 2.0)
    }
}

pub struct Ground<'a> {
    pub geometry: &'a Geometry,
    pub tree: &'a [Node],
    pub record: &'a (dyn Fn(u32) -> &'a Body + Sync),
    pub build: Build,
}

/// A piece of a static with the box around it, both placed from some point at y = 0.
#[derive(Clone, Copy)]
pub struct Solid<'a> {
    pub piece: Piece<'a>,
    pub slot: u32,
    pub low: Vec3,
    pub high: Vec3,
}

/// What an agent's trunk finds around it.
#[derive(Default)]
pub struct Surroundings {
    /// Metres by which it overlaps something beside it, and something overhead.
    pub sideways: f32,
    pub overhead: f32,
    /// From its axis to the nearest point of each wall within reach, the nearest first.
    pub walls: Vec<Vec2>,
}

/// Visits the pieces of a body that may be within `half` of a point, placed from that point.
pub fn pieces<'a>(geometry: &'a Geometry, body: &Body, centre: Vec3, half: Vec3, mut visit: impl FnMut(Piece<'a>)) {
    let position = (body.tile.as_vec3() - centre) + body.offset;
    let whole = (!parts::has_parts(body)).then_some(0);
    let near = parts::near(geometry, body, [-position - half, half - position], None).chain(whole);
    near.for_each(|part| visit(Piece::new(geometry, body, part, position)));
}

pub fn gap_between(a: &Piece, b: &Piece, limit: f32) -> Gap {
    collide::find_gap(a, b, Query { limit, slop: 1e-4, seed: 0 })
}

impl Solid<'_> {
    pub fn is_within(&self, half: f32, point: Vec2) -> bool {
        (self.low.xz() - half).cmple(point).all() && (self.high.xz() + half).cmpge(point).all()
    }

    /// The height of its top above a point, if that is flat enough to stand on.
    pub fn top_at(&self, point: Vec2) -> Option<f32> {
        if self.piece.is_round() || !self.is_within(1e-3, point) {
            return None;
        }
        let above = match self.piece.kind {
            PLANE => self.piece.position.y + (self.piece.position.xz() - point).length() + 1.0,
            _ => self.high.y + 1.0,
        };
        let piece = self.piece.moved(-Vec3::new(point.x, above, point.y));
        let touch = collide::under_foot(&piece, ROUNDING * (1.0 + piece.position.length()))?;
        let height = match piece.kind {
            // From the plane's own point, which loses no digits to the long way down.
            PLANE => self.piece.position.y + (self.piece.position.xz() - point).dot(touch.normal.xz()) / touch.normal.y,
            _ => above - touch.distance,
        };
        (touch.normal.y > GROUND).then_some(height)
    }
}

impl<'a> Ground<'a> {
    /// The solids within `half` of a point in x and z, and between two heights, placed from that point.
    pub fn solids(&self, point: Vec2, half: f32, [bottom, top]: [f32; 2]) -> Vec<Solid<'a>> {
        let (centre, mut solids) = (Vec3::new(point.x, bottom.midpoint(top), point.y), Vec::new());
        let half = Vec3::new(half, (top - bottom) / 2.0, half);
        for slot in tree::sorted_search(self.tree, centre - half, centre + half) {
            let mut add = |piece: Piece<'a>| {
                let piece = piece.moved(Vec3::Y * centre.y);
                let reach = |sign: f32| match piece.kind {
                    PLANE => Vec3::splat(HUGE),
                    _ => Vec3::from(Vec3::AXES.map(|axis| piece.reach(axis * sign))),
                };
                solids.push(Solid { piece, slot, low: -reach(-1.0), high: reach(1.0) });
            };
            if (self.record)(slot).layers & self.build.mask != 0 {
                pieces(self.geometry, (self.record)(slot), centre, half, &mut add);
            }
        }
        solids
    }

    /// Of an agent with its feet at a point, as far as `reach` beyond its radius.
    pub fn surroundings(&self, solids: &[Solid], feet: Vec3, reach: f32) -> Surroundings {
        let Build { radius, height, .. } = self.build;
        let ((trunk, lift), mut found) = (self.build.trunk(self.geometry, radius), Surroundings::default());
        let is_level = |solid: &&Solid| solid.high.y > feet.y + STEP_HEIGHT && solid.low.y < feet.y + height;
        for solid in solids.iter().filter(is_level).filter(|solid| solid.is_within(radius + reach, feet.xz())) {
            let gap = gap_between(&trunk, &solid.piece.moved(-feet - Vec3::Y * lift), reach);
            let overlap = if gap.normal.y < -GROUND { &mut found.overhead } else { &mut found.sideways };
            *overlap = overlap.max(-gap.separation);
            if gap.separation < reach && gap.normal.y.abs() < GROUND && solid.high.y > feet.y + WALL_HEIGHT {
                found.walls.push(-gap.normal.xz() * (gap.separation + radius).max(1e-3));
            }
        }
        found.walls.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        found
    }
}
