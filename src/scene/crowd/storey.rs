//! The storeys of a building, and the stairs between them.

use std::sync::Arc;

use glam::DVec2;

use super::{Area, area::Segment};
use crate::{
    Result,
    scene::{check::Check, limits},
};

/// A `[[crowd.storey]]` of a scene: a floor at some height, or a landing.
#[derive(Debug, Clone)]
pub struct Storey {
    pub(crate) name: Arc<str>,
    pub(crate) elevation: f64,
    pub(crate) walkable: Option<Area>,
}

impl Storey {
    /// With no [`walkable`](Self::walkable) plan, it names the floors of the scene's own statics that lie within
    /// 1.5 m of this y.
    pub fn new(name: &str, elevation: f64) -> Self {
        Self { name: name.into(), elevation, walkable: None }
    }

    setters! {
        /// Its plan, which becomes a floor and walls. The walls end at the storey above, and open at stairs.
        walkable: Area,
    }

    pub(crate) fn check(&self) -> Check<'_> {
        Check::new("storey", &self.name)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.check().within("elevation", self.elevation, -limits::COORDINATE..=limits::COORDINATE)
    }
}

/// A `[[crowd.stair]]` of a scene: a straight flight with a wall on each side. People walk on it as on a ramp.
#[derive(Debug, Clone)]
pub struct Stair {
    pub(crate) name: Arc<str>,
    pub(crate) from: Arc<str>,
    pub(crate) to: Arc<str>,
    pub(crate) foot: Segment,
    pub(crate) head: Segment,
    pub(crate) speed_up: f32,
    pub(crate) speed_down: f32,
}

/// Metres by which an end of a stair may miss its storey's outline.
pub const STAIR_TOLERANCE: f64 = 0.05;

impl Stair {
    /// `foot` is its edge on the outline of the lower storey, `from`, and `head` that on the upper one's, `to`. Each is
    /// two points of the plan, and the first of each are on the same side.
    pub fn new<P: Into<DVec2>>(from: &str, foot: [P; 2], to: &str, head: [P; 2]) -> Self {
        let (foot, head) = (foot.map(Into::into), head.map(Into::into));
        Self { name: Arc::default(), from: from.into(), to: to.into(), foot, head, speed_up: 0.6, speed_down: 0.7 }
    }

    setters! {
        /// The name in messages, and of its statics.
        name: &str,
        /// The horizontal m/s at which a person whose free speed is 1.34 climbs it. The default is 0.6.
        speed_up: f32,
        /// The same for coming down. The default is 0.7.
        speed_down: f32,
    }

    pub(crate) fn check(&self) -> Check<'_> {
        Check::new("stair", &self.name)
    }

    /// In order round it, from the foot.
    pub(crate) fn corners(&self) -> [DVec2; 4] {
        [self.foot[0], self.foot[1], self.head[1], self.head[0]]
    }

    /// A point and the inward normal of each edge: the foot, a side, the head and the other side.
    pub(crate) fn edges(&self) -> [(DVec2, DVec2); 4] {
        let corners = self.corners();
        let sense = (corners[1] - corners[0]).perp_dot(corners[2] - corners[1]).signum();
        [0, 1, 2, 3].map(|at| (corners[at], (corners[(at + 1) % 4] - corners[at]).normalize_or_zero().perp() * sense))
    }

    /// How far inside each of its `edges` a point lies.
    pub(crate) fn depths(&self, point: DVec2) -> [f64; 4] {
        self.edges().map(|(on, inward)| (point - on).dot(inward))
    }

    /// The share of its rise at a point, from 0 at the foot to 1 at the head.
    pub(crate) fn share(&self, point: DVec2) -> f64 {
        let [foot, _, head, _] = self.depths(point);
        (foot / (foot + head)).clamp(0.0, 1.0)
    }

    pub(crate) fn validate(&self, lower: &Storey, upper: &Storey) -> Result<()> {
        let (check, rise) = (self.check(), upper.elevation - lower.elevation);
        check.within("speed_up", self.speed_up, 0.01..=10.0)?;
        check.within("speed_down", self.speed_down, 0.01..=10.0)?;
        for (key, [first, second]) in [("foot", self.foot), ("head", self.head)] {
            [first, second].iter().try_for_each(|at| check.vector(key, at.extend(0.0), limits::COORDINATE))?;
            check.that(first.distance(second) > 0.1, key, "must be two points that are over 0.1 m apart")?;
        }
        check.that(
            rise >= 0.0,
            "to",
            &format!("must be the upper storey, and {:?} is under {:?}", self.to, self.from),
        )?;
        let depths = self.corners().map(|corner| self.depths(corner));
        let run = depths[0][2].min(depths[1][2]).min(depths[2][0]).min(depths[3][0]);
        let is_convex = depths.as_flattened().iter().all(|&depth| depth > -1e-6) && run > 0.0;
        check.that(is_convex, "head", "must face `foot`, with the first point of each on the same side")?;
        let problem = format!("makes it rise {rise:.2} m in {run:.2} m, and people climb 45° at most");
        check.that(rise <= 1.001 * run, "head", &problem)?;

        let edges = self.edges();
        for (key, [first, second], inward, storey) in
            [("foot", self.foot, edges[0].1, lower), ("head", self.head, edges[2].1, upper)]
        {
            let (Some(plan), middle) = (&storey.walkable, first.midpoint(second)) else { continue };
            let is_floor = |depth: f64| plan.contains(middle + inward * depth);
            // A stair may stand in a room, but it cannot come up through a floor.
            let is_open = key == "foot" || rise == 0.0 || !is_floor(1.01 * STAIR_TOLERANCE);
            let problem =
                format!("is at ({} {}), which is not on the outline of {:?}", middle.x, middle.y, storey.name);
            check.that(is_floor(-1.01 * STAIR_TOLERANCE) && is_open, key, &problem)?;
        }
        Ok(())
    }
}
