//! The definition of a jointed thing, and of a grid of its copies.

use glam::{DVec3, Quat, Vec3};

use super::{Body, Grid, Joint, Shape, census::Census, check::Check, limits};
use crate::Result;

/// An `[[assembly]]` of a scene: bodies and the joints between them, in axes of its own, which are placed as one.
///
/// Each copy's joints hold that copy's parts. A part keeps its own name, and also answers to the assembly's.
///
/// ```
/// use rockfall::{Assembly, Body, Grid, Joint, Shape};
///
/// let stick = |name, y| Body::dynamic(Shape::capsule(0.03, 0.4)).name(name).position([0.0, y, 0.0]);
/// let flail = Assembly::new().body(stick("handle", 0.2)).body(stick("head", 0.6));
/// let flail = flail.joint(Joint::ball("head").to("handle").anchor([0.0, 0.4, 0.0]));
/// let hundred = flail.position([0.0, 2.0, 0.0]).random_rotation().grid(Grid::new([10, 1, 10], [2.0; 3]));
/// ```
#[derive(Debug, Clone)]
pub struct Assembly {
    /// Its name, and where its copies go and how they move. The rest of this is not used.
    pub(crate) frame: Body,
    pub(crate) bodies: Vec<Body>,
    pub(crate) joints: Vec<Joint>,
    pub(crate) collide: bool,
}

/// Declares builder methods that each set the frame's field of the same name.
macro_rules! frame_setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(self, $name: $type) -> Self {
            Self { frame: self.frame.$name($name), ..self }
        }
    )*};
}

impl Default for Assembly {
    fn default() -> Self {
        Self { frame: Body::dynamic(Shape::sphere(1.0)), bodies: Vec::new(), joints: Vec::new(), collide: true }
    }
}

impl Assembly {
    /// One with no parts yet, at the origin.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a part: one dynamic, kinematic or fixed body. Its pose and velocities are in the assembly's axes.
    #[must_use]
    pub fn body(mut self, body: Body) -> Self {
        self.bodies.push(body);
        self
    }

    /// Adds a joint between parts, given by name, or from a part to the world. Its anchors and axis are in
    /// the assembly's axes.
    #[must_use]
    pub fn joint(mut self, joint: Joint) -> Self {
        self.joints.push(joint);
        self
    }

    frame_setters! {
        /// A name for all the parts of all its copies, beside their own.
        name: &str,
        /// Where its origin lies, in metres.
        position: impl Into<DVec3>,
        /// How it is turned about its origin.
        rotation: Quat,
        /// Makes many copies.
        grid: Grid,
        /// That of its origin, in m/s.
        velocity: impl Into<Vec3>,
        /// Changes each copy's velocity by up to ± this on each axis.
        velocity_jitter: f32,
        /// About its origin, in rad/s.
        angular_velocity: impl Into<Vec3>,
    }

    setters! {
        /// Whether the parts of one copy collide with each other. By default they do, unless a joint joins them.
        collide: bool,
    }

    /// Turns each copy at random.
    #[must_use]
    pub fn random_rotation(self) -> Self {
        Self { frame: self.frame.random_rotation(), ..self }
    }

    pub(crate) fn copies(&self) -> u64 {
        self.frame.copies()
    }

    /// How many bodies it makes.
    pub(crate) fn slots(&self) -> u64 {
        self.copies().saturating_mul(self.bodies.len() as u64)
    }

    pub(crate) fn joint_count(&self) -> u64 {
        self.copies().saturating_mul(self.joints.len() as u64)
    }

    /// Each part as a grid of bodies, one for each copy. With a random rotation, their places are only near the true ones.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Body> {
        let Body { ref name, position, rotation, grid, .. } = self.frame;
        let turn = rotation.unwrap_or_default().as_dquat().normalize();
        self.bodies.iter().map(move |part| Body {
            whole: Some(name.clone()).filter(|name| !name.is_empty()),
            position: position + turn * part.position,
            grid,
            ..part.clone()
        })
    }

    pub(crate) fn check(&self) -> Check<'_> {
        Check::new("assembly", &self.frame.name)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = self.check();
        check.that(!self.bodies.is_empty(), "body", "is needed: an assembly has at least one part")?;
        self.frame.validate_placement(check)?;
        self.frame.validate_movement(check)?;
        check.room_for(self.slots())?;
        let too_many = format!("makes {} joints, and a world holds {}", self.joint_count(), limits::JOINTS);
        check.that(self.joint_count() <= limits::JOINTS, "grid.count", &too_many)?;
        self.bodies.iter().try_for_each(validate_part)?;
        let census = Census::of(&self.bodies);
        self.joints.iter().try_for_each(|joint| census.validate(joint))?;
        self.validate_reach(check)
    }

    /// Checks that however a copy is turned, its parts and anchors lie in the world, and its parts are not too fast.
    fn validate_reach(&self, check: Check) -> Result<()> {
        let Body { position, grid, velocity, angular_velocity, .. } = self.frame;
        let centres = || self.bodies.iter().map(|part| part.position.length() + part.shape.centre().length());
        let anchors = self.joints.iter().flat_map(|joint| [joint.anchor, joint.anchor_a]).flatten().map(DVec3::length);
        let corner = position.abs().max((position + grid.span()).abs());
        check.vector("position", corner + centres().chain(anchors).fold(0.0, f64::max), limits::COORDINATE)?;
        let rim = f64::from(angular_velocity.length()) * centres().fold(0.0, f64::max);
        let is_slow = f64::from(velocity.abs().max_element()) + rim <= limits::SPEED;
        check.that(is_slow, "angular_velocity", "makes its outer parts too fast")
    }
}

pub(super) fn validate_part(part: &Body) -> Result<()> {
    part.validate()?;
    part.check().that(
        part.pieces.is_none(),
        "fracture",
        "or `shards` cannot be in an assembly, whose parts are whole",
    )?;
    part.check().that(part.keyframes.is_none(), "keyframes", "are poses in the world, and cannot be on a part")?;
    part.check().that(part.release.is_none(), "release", "cannot be on a part")?;
    part.check().that(part.shape.terrain().is_none(), "shape", "is a height field, which cannot be a part")?;
    part.check().that(part.copies() == 1, "grid", "cannot be on a part; the assembly's own `grid` makes copies")
}
