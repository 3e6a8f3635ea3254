//! Zones: volumes that act on the bodies inside them, and report who enters and leaves.

mod field;
mod water;
mod wind;

use std::sync::Arc;

pub use field::VectorField;
use glam::{DVec3, Quat, Vec3};
pub use water::{Water, Waves};
pub use wind::Wind;

use super::{Form, Shape, check::Check, limits};
use crate::{
    Result,
    layout::Effects,
    portable::{Rotate, Unit},
};

/// A `[[zone]]` of a scene. A body is inside while its shape overlaps the zone. With no effect, it is a trigger.
///
/// ```
/// use rockfall::{Shape, Water, Zone};
///
/// let river = Zone::new(Shape::cuboid([100.0, 4.0, 12.0]))
///     .position([0.0, -2.0, 0.0])
///     .water(Water::default().flow([1.5, 0.0, 0.0]));
/// ```
#[derive(Debug, Clone)]
pub struct Zone {
    /// `None` is everywhere.
    pub(crate) shape: Option<Shape>,
    pub(crate) name: Arc<str>,
    pub(crate) position: DVec3,
    pub(crate) rotation: Quat,
    pub(crate) mask: u32,
    pub(crate) drag: Option<f32>,
    pub(crate) acceleration: Vec3,
    pub(crate) force: Vec3,
    pub(crate) attract: Option<(DVec3, f32)>,
    pub(crate) lift: Option<f32>,
    pub(crate) wind: Option<Wind>,
    pub(crate) water: Option<Water>,
    pub(crate) count_particles: bool,
    pub(crate) report_particles: bool,
    pub(crate) count_people: bool,
    pub(crate) report_people: bool,
}

impl Zone {
    /// A zone in a box, sphere or capsule.
    pub fn new(shape: Shape) -> Self {
        Self { shape: Some(shape), ..Self::everywhere() }
    }

    /// A zone with no bounds.
    pub fn everywhere() -> Self {
        Self {
            shape: None,
            name: Arc::default(),
            position: DVec3::ZERO,
            rotation: Quat::IDENTITY,
            mask: u32::MAX,
            drag: None,
            acceleration: Vec3::ZERO,
            force: Vec3::ZERO,
            attract: None,
            lift: None,
            wind: None,
            water: None,
            count_particles: false,
            report_particles: false,
            count_people: false,
            report_people: false,
        }
    }

    setters! {
        /// The name in events and for actions.
        name: &str,
        /// Where its centre lies, in metres.
        position: impl Into<DVec3> as DVec3,
        /// How its shape and fields are turned. Its other vectors keep the world's axes.
        rotation: Quat,
        /// The layers of the bodies that it notices, a bit each; all by default.
        mask: u32,
        /// Replaces the drag of a body inside; of several zones, the largest holds.
        drag: f32,
        /// In m/s², whatever the mass.
        acceleration: impl Into<Vec3> as Vec3,
        /// In N.
        force: impl Into<Vec3> as Vec3,
        /// Arcade buoyancy: N upward per metre that a body's centre lies under the top. Needs an upright box.
        lift: f32,
        /// Fills it with moving air.
        wind: Wind,
        /// Fills it with water. Needs an upright box, whose top is the surface.
        water: Water,
        /// Whether it counts the particles whose centres are inside, for [`World::particles_in`](crate::World::particles_in)
        /// and [`World::sense`](crate::World::sense).
        count_particles: bool,
        /// Whether it counts them, and gives an event for each that enters or leaves, whatever the world listens for.
        report_particles: bool,
        /// As [`count_particles`](Self::count_particles), for the people of a crowd and
        /// [`World::people_in`](crate::World::people_in). A person is inside from the feet to the head.
        count_people: bool,
        /// As [`report_particles`](Self::report_particles), for people.
        report_people: bool,
    }

    /// Accelerates bodies toward a point of the world, in m/s². A negative acceleration repels.
    #[must_use]
    pub fn attract(mut self, point: impl Into<DVec3>, acceleration: f32) -> Self {
        self.attract = Some((point.into(), acceleration));
        self
    }

    /// The effects that a scene file gives as one vector, by key.
    pub(crate) fn vector_keys(&mut self) -> [(&'static str, &mut Vec3); 2] {
        [("acceleration", &mut self.acceleration), ("force", &mut self.force)]
    }

    /// Those that it gives as one number.
    pub(crate) fn number_keys(&mut self) -> [(&'static str, &mut Option<f32>); 2] {
        [("drag", &mut self.drag), ("lift", &mut self.lift)]
    }

    /// Its record but for wind and water, whose fields need room in the geometry buffer.
    pub(crate) fn effects(&self, origin: DVec3) -> Effects {
        let (point, attraction) = self.attract.unwrap_or((origin, 0.0));
        Effects {
            acceleration: self.acceleration,
            drag: self.drag.unwrap_or(-1.0),
            force: self.force,
            lift: self.lift.unwrap_or(0.0),
            attract_point: (point - origin).as_vec3(),
            attraction,
            ..Effects::default()
        }
    }

    pub(crate) fn notices_particles(&self) -> bool {
        self.count_particles || self.report_particles
    }

    pub(crate) fn notices_people(&self) -> bool {
        self.count_people || self.report_people
    }

    /// Whether what it does to a thing at rest changes with time.
    pub(crate) fn is_unsteady(&self) -> bool {
        self.wind.as_ref().is_some_and(|wind| wind.turbulence > 0.0)
            || self.water.as_ref().is_some_and(|water| water.waves.is_some())
    }

    pub(crate) fn is_trigger(&self) -> bool {
        let pushes = self.acceleration != Vec3::ZERO || self.force != Vec3::ZERO || self.attract.is_some();
        !pushes && self.drag.is_none() && self.lift.is_none() && self.wind.is_none() && self.water.is_none()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check::new("zone", &self.name);
        if let Some(shape) = &self.shape {
            check.that(shape.is_rounded_box(), "shape", "must be a box, a sphere or a capsule")?;
            shape.validate(check)?;
        }
        check.vector("position", self.position, limits::COORDINATE)?;
        check.rotation("rotation", self.rotation)?;
        check.within("drag", self.drag.unwrap_or(0.0), limits::COEFFICIENT)?;
        check.vector("acceleration", self.acceleration, limits::SPEED)?;
        check.vector("force", self.force, limits::FORCE)?;
        if let Some((point, acceleration)) = self.attract {
            check.vector("attract.point", point, limits::COORDINATE)?;
            check.within("attract.acceleration", acceleration, -limits::SPEED..=limits::SPEED)?;
        }
        if let Some(lift) = self.lift {
            check.within("lift", lift, 0.0..=limits::FORCE)?;
            self.validate_surface(check, "lift")?;
        }
        if let Some(water) = &self.water {
            water.validate(check)?;
            self.validate_surface(check, "water")?;
        }
        self.wind.as_ref().map_or(Ok(()), |wind| wind.validate(check))
    }

    fn validate_surface(&self, check: Check, key: &str) -> Result<()> {
        let is_box = matches!(self.shape, Some(Shape(Form::Box { .. })));
        let upright = (self.rotation.unit().rotate(Vec3::Y)).abs_diff_eq(Vec3::Y, 1e-4);
        check.that(
            is_box && upright,
            key,
            "needs a box `shape` with a `rotation` about y at most: its top is the surface",
        )
    }
}
