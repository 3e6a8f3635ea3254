//! The definition of a joint.

use std::{ops::RangeInclusive, sync::Arc};

use glam::{DVec3, Vec3};

use super::{Target, check::Check, limits};
use crate::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum JointKind {
    Ball,
    Hinge,
    Fixed,
    Distance,
    Slider,
    Wheel,
}

/// In metres and newtons for a slider, and else in degrees and newton metres.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Motor {
    pub speed: f32,
    pub strength: f32,
    pub target: Option<f32>,
}

/// A `[[joint]]` of a scene. It holds a body to the world, or [`to`](Self::to) another, as they stand when it is
/// added. Each is given by its id, or by a name that no other body has.
///
/// ```
/// use rockfall::Joint;
///
/// let door = Joint::hinge("door", [0.0, 1.0, 0.0]).to("frame").anchor([0.5, 1.0, 0.0]).limits(0.0, 110.0);
/// ```
#[derive(Debug, Clone)]
pub struct Joint {
    pub(crate) kind: JointKind,
    pub(crate) name: Arc<str>,
    pub(crate) a: Target,
    pub(crate) b: Option<Target>,
    pub(crate) anchor: Option<DVec3>,
    pub(crate) anchor_a: Option<DVec3>,
    pub(crate) local_anchor_a: Option<DVec3>,
    pub(crate) local_anchor_b: Option<DVec3>,
    pub(crate) local_axes: bool,
    pub(crate) axis: Vec3,
    pub(crate) limits: Option<[f32; 2]>,
    pub(crate) motor: Option<Motor>,
    /// Stiffness and damping.
    pub(crate) spring: Option<[f32; 2]>,
    pub(crate) rest: Option<f32>,
    pub(crate) suspension: Option<Vec3>,
    pub(crate) steer: Option<f32>,
    pub(crate) swing: Option<f32>,
    pub(crate) twist: Option<[f32; 2]>,
    pub(crate) friction: Option<f32>,
    pub(crate) break_force: Option<f32>,
    pub(crate) break_torque: Option<f32>,
    pub(crate) collide: bool,
}

impl Joint {
    pub(crate) fn new(kind: JointKind, a: Target) -> Self {
        let (name, axis) = (Arc::default(), Vec3::Y);
        Self {
            kind,
            name,
            a,
            b: None,
            anchor: None,
            anchor_a: None,
            local_anchor_a: None,
            local_anchor_b: None,
            local_axes: false,
            axis,
            limits: None,
            motor: None,
            spring: None,
            rest: None,
            suspension: None,
            steer: None,
            swing: None,
            twist: None,
            friction: None,
            break_force: None,
            break_torque: None,
            collide: false,
        }
    }

    /// Holds the anchor together, and lets the body turn freely about it.
    pub fn ball(a: impl Into<Target>) -> Self {
        Self::new(JointKind::Ball, a.into())
    }

    /// Lets the body turn only about `axis` through the anchor. Its angle starts at 0, and is right-handed.
    pub fn hinge(a: impl Into<Target>, axis: impl Into<Vec3>) -> Self {
        Self { axis: axis.into(), ..Self::new(JointKind::Hinge, a.into()) }
    }

    /// Allows no movement at all.
    pub fn fixed(a: impl Into<Target>) -> Self {
        Self::new(JointKind::Fixed, a.into())
    }

    /// A rod from the body's centre to the anchor, or with [`limits`](Self::limits), a rope or a strut.
    pub fn distance(a: impl Into<Target>) -> Self {
        Self::new(JointKind::Distance, a.into())
    }

    /// Lets the body move only along `axis`. Its travel starts at 0.
    pub fn slider(a: impl Into<Target>, axis: impl Into<Vec3>) -> Self {
        Self { axis: axis.into(), ..Self::new(JointKind::Slider, a.into()) }
    }

    /// Lets the wheel `a` spin about `axle`, and travel along the [`suspension`](Self::suspension) of the chassis that
    /// it is joined [`to`](Self::to). Its spring and limits are the suspension's, and its motor is the axle's.
    pub fn wheel(a: impl Into<Target>, axle: impl Into<Vec3>) -> Self {
        Self { axis: axle.into(), ..Self::new(JointKind::Wheel, a.into()) }
    }

    /// Joins it to another body, in place of the world.
    #[must_use]
    pub fn to(self, b: impl Into<Target>) -> Self {
        Self { b: Some(b.into()), ..self }
    }

    setters! {
        /// The name in events and for actions.
        name: &str,
        /// A point of the world. The default is the first body's centre; for a distance joint, the second's.
        anchor: impl Into<DVec3> as DVec3,
        /// A point of the world at which a distance joint holds its first body, in place of the centre.
        anchor_a: impl Into<DVec3> as DVec3,
        /// Its anchor on the first body, in the axes of that body's shape. With one on the second body too, or an `anchor`
        /// in the world, the two are drawn together; a distance joint holds them apart.
        local_anchor_a: impl Into<DVec3> as DVec3,
        /// The same on the second body, in place of `anchor`.
        local_anchor_b: impl Into<DVec3> as DVec3,
        /// Takes its `axis` and `suspension` to be in the first body's own axes.
        local_axes: bool,
        /// In the world's axes; +y by default. A ball joint's is the middle of its cone, and what it twists about.
        axis: impl Into<Vec3> as Vec3,
        /// The direction in which a wheel travels on its chassis, in the world's axes; +y by default.
        suspension: impl Into<Vec3> as Vec3,
        /// Turns a wheel's axle about its suspension by this many degrees, right-handed.
        steer: f32,
        /// Where its spring gives no force: an angle in degrees, or a travel or length in metres. By default that is
        /// where it starts.
        rest: f32,
        /// The most that a ball joint's axis may lean, in degrees: the half-angle of a cone.
        swing: f32,
        /// The torque with which a ball joint resists turning, in N·m.
        friction: f32,
        /// The force at which it breaks, in N.
        break_force: f32,
        /// The torque at which it breaks, in N·m.
        break_torque: f32,
        /// Whether the two bodies still collide. By default they do not.
        collide: bool,
    }

    /// A hinge's least and greatest angle in degrees, or in metres, the travel of a slider or a wheel, or a length.
    #[must_use]
    pub fn limits(self, min: f32, max: f32) -> Self {
        Self { limits: Some([min, max]), ..self }
    }

    /// A ball joint's least and greatest turn about its axis, in degrees.
    #[must_use]
    pub fn twist(self, min: f32, max: f32) -> Self {
        Self { twist: Some([min, max]), ..self }
    }

    /// Turns a hinge or a wheel at `speed` degrees per second, with up to `strength` N·m, or moves a slider at `speed`
    /// m/s, with up to `strength` N. At speed 0 it is friction.
    #[must_use]
    pub fn motor(self, speed: f32, strength: f32) -> Self {
        Self { motor: Some(Motor { speed, strength, target: None }), ..self }
    }

    /// A [`motor`](Self::motor) that goes to a `target` angle or travel, at `speed` at most, and holds it there as far
    /// as its strength allows.
    #[must_use]
    pub fn servo(self, target: f32, speed: f32, strength: f32) -> Self {
        Self { motor: Some(Motor { speed, strength, target: Some(target) }), ..self }
    }

    /// A spring in N/m and N·s/m, or for a hinge, in N·m/rad and N·m·s/rad. A distance joint with one has no limits
    /// unless it is given them.
    #[must_use]
    pub fn spring(self, stiffness: f32, damping: f32) -> Self {
        Self { spring: Some([stiffness, damping]), ..self }
    }

    pub(crate) fn check(&self) -> Check<'_> {
        Check::new("joint", &self.name)
    }

    pub(crate) fn ends(&self) -> impl Iterator<Item = (&'static str, &Target)> {
        [("a", &self.a)].into_iter().chain(self.b.iter().map(|b| ("b", b)))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let (check, is_distance) = (self.check(), self.kind == JointKind::Distance);
        self.ends().try_for_each(|(key, end)| {
            check.that(!matches!(end, Target::Point(_)), key, "must be a body, not a point")
        })?;
        check.vector("anchor", self.anchor.unwrap_or_default(), limits::COORDINATE)?;
        check.vector("anchor_a", self.anchor_a.unwrap_or_default(), limits::COORDINATE)?;
        check.vector("local_anchor_a", self.local_anchor_a.unwrap_or_default(), limits::COORDINATE)?;
        check.vector("local_anchor_b", self.local_anchor_b.unwrap_or_default(), limits::COORDINATE)?;
        check.that(
            self.local_anchor_a.and(self.anchor_a).is_none(),
            "local_anchor_a",
            "cannot stand beside `anchor_a`",
        )?;
        check.that(self.local_anchor_b.and(self.anchor).is_none(), "local_anchor_b", "cannot stand beside `anchor`")?;
        check.that(self.local_anchor_b.is_none() || self.b.is_some(), "local_anchor_b", "needs a body `b`")?;
        check.that(is_distance || self.anchor_a.is_none(), "anchor_a", "is only for a distance joint")?;
        check.that(
            !is_distance || self.b.is_some() || self.anchor.is_some(),
            "anchor",
            "is needed, to hold a body at a distance from the world",
        )?;
        check.within("break_force", self.break_force.unwrap_or(0.0), 0.0..=limits::FORCE)?;
        check.within("break_torque", self.break_torque.unwrap_or(0.0), 0.0..=limits::FORCE)?;
        let unit = |key, vector: Vec3| {
            vector.as_dvec3().try_normalize().ok_or_else(|| check.fault(key, "must be finite, and not zero"))
        };
        let (axis, suspension) = (unit("axis", self.axis)?, unit("suspension", self.suspension.unwrap_or(Vec3::Y))?);
        let is_across = self.kind != JointKind::Wheel || axis.cross(suspension).length() > 0.01;
        check.that(is_across, "axis", "is a wheel's axle, and must not lie along its `suspension`")?;
        self.validate_settings()
    }

    /// Checks what can be changed while it holds.
    pub(crate) fn validate_settings(&self) -> Result<()> {
        use JointKind::*;
        const SPRUNG: (&[JointKind], &str) =
            (&[Hinge, Slider, Wheel, Distance], "a hinge, slider, wheel or distance joint");
        const WHEEL: (&[JointKind], &str) = (&[Wheel], "a wheel");
        const BALL: (&[JointKind], &str) = (&[Ball], "a ball joint");
        let check = self.check();
        let keys = [
            ("limits", self.limits.is_some(), SPRUNG),
            ("spring", self.spring.is_some(), SPRUNG),
            ("motor", self.motor.is_some(), (&[Hinge, Slider, Wheel], "a hinge, slider or wheel")),
            ("suspension", self.suspension.is_some(), WHEEL),
            ("steer", self.steer.is_some(), WHEEL),
            ("swing", self.swing.is_some(), BALL),
            ("twist", self.twist.is_some(), BALL),
            ("friction", self.friction.is_some(), BALL),
        ];
        for (key, _, (kinds, which)) in keys.into_iter().filter(|(_, is_given, _)| *is_given) {
            check.that(kinds.contains(&self.kind), key, &format!("is only for {which}"))?;
        }
        let longest = *limits::SIZE.end();
        let reach = if self.kind == Distance { 0.0 } else { -longest }..=longest;
        if let Some(limits) = self.limits {
            if self.kind == Hinge {
                angles(check, "limits", limits)
            } else {
                span(check, "limits", limits, reach.clone())
            }?;
        }
        self.twist.map_or(Ok(()), |twist| angles(check, "twist", twist))?;
        check.within("swing", self.swing.unwrap_or(90.0), limits::SWING)?;
        check.within("steer", self.steer.unwrap_or(0.0), -360.0..=360.0)?;
        check.within("friction", self.friction.unwrap_or(0.0), 0.0..=limits::FORCE)?;
        check.that(self.rest.is_none() || self.spring.is_some(), "spring.rest", "needs a spring")?;
        check.within("spring.rest", self.rest.unwrap_or(0.0), reach)?;
        let [stiffness, damping] = self.spring.unwrap_or_default();
        check.within("spring.stiffness", stiffness, 0.0..=limits::FORCE)?;
        check.within("spring.damping", damping, 0.0..=limits::FORCE)?;
        let Some(Motor { speed, strength, target }) = self.motor else { return Ok(()) };
        check.within("motor.speed", speed, if target.is_some() { 0.0 } else { -limits::SPEED }..=limits::SPEED)?;
        check.within("motor.target", target.unwrap_or(0.0), -longest..=longest)?;
        check.within(
            if self.kind == Slider { "motor.max_force" } else { "motor.max_torque" },
            strength,
            0.0..=limits::FORCE,
        )
    }
}

fn span(check: Check, key: &str, [min, max]: [f32; 2], range: RangeInclusive<f64>) -> Result<()> {
    check.within(key, min, range.clone())?;
    check.within(key, max, range)?;
    check.that(min <= max, key, "must go upward")
}

fn angles(check: Check, key: &str, [min, max]: [f32; 2]) -> Result<()> {
    span(check, key, [min, max], -360.0..=360.0)?;
    check.that(max - min <= 360.0, key, "must go upward, and by a turn at most")
}
