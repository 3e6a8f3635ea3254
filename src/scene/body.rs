//! The definition of a body, or of a grid of like bodies.

use std::{collections::BTreeSet, sync::Arc};

use glam::{DVec3, Quat, UVec3, Vec3};

use super::{
    Bounce, Form, Fracture, Guidance, Homing, Keyframe, Material, Release, Shape, Target,
    check::Check,
    fracture::{Pieces, Shatter},
    limits,
};
use crate::{
    Error, Result,
    layout::{Extras, HUGE, SLEEPLESS},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Motion {
    Dynamic,
    Kinematic,
    Fixed,
}

/// A world axis that a body may not move along, or turn about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    /// No movement along x.
    X,
    /// No movement along y.
    Y,
    /// No movement along z.
    Z,
    /// No turning about x.
    Rx,
    /// No turning about y.
    Ry,
    /// No turning about z.
    Rz,
}

/// Copies of a body, from its position toward +x, +y and +z; x runs fastest.
#[derive(Debug, Clone, Copy)]
pub struct Grid {
    pub(crate) count: UVec3,
    pub(crate) spacing: DVec3,
    pub(crate) jitter: f32,
}

impl Grid {
    /// `count` copies along each axis, `spacing` metres apart.
    pub fn new(count: impl Into<UVec3>, spacing: impl Into<DVec3>) -> Self {
        Self { count: count.into(), spacing: spacing.into(), jitter: 0.0 }
    }

    setters! {
        /// Moves each copy by up to ± this many metres on each axis.
        jitter: f32,
    }

    /// From the first copy to the last.
    pub(crate) fn span(&self) -> DVec3 {
        (self.count.as_dvec3() - 1.0).max(DVec3::ZERO) * self.spacing
    }
}

/// A `[[body]]` or `[[static]]` table of a scene.
///
/// ```
/// use rockfall::{Body, Grid, Material, Shape};
///
/// let rubble = Body::dynamic(Shape::cuboid([0.5; 3]))
///     .material(Material::default().density(2400.0))
///     .position([0.0, 1.0, 0.0])
///     .random_rotation()
///     .grid(Grid::new([10, 20, 10], [0.9; 3]));
/// ```
#[derive(Debug, Clone)]
pub struct Body {
    pub(crate) motion: Motion,
    /// It is the kinematic capsule of a character.
    pub(crate) is_character: bool,
    /// It stands for a set of particles.
    pub(crate) is_particle: bool,
    pub(crate) shape: Shape,
    pub(crate) name: Arc<str>,
    /// The name of the body that it is a shard of, or of its assembly, which it also answers to.
    pub(crate) whole: Option<Arc<str>>,
    pub(crate) pieces: Option<Pieces>,
    pub(crate) material: Material,
    pub(crate) position: DVec3,
    /// `None` is a random rotation for each copy.
    pub(crate) rotation: Option<Quat>,
    pub(crate) color: Option<[f32; 3]>,
    pub(crate) grid: Grid,
    pub(crate) velocity: Vec3,
    pub(crate) velocity_jitter: f32,
    pub(crate) angular_velocity: Vec3,
    pub(crate) mass: Option<f32>,
    pub(crate) drag: f32,
    pub(crate) angular_drag: f32,
    pub(crate) lifetime: Option<f64>,
    pub(crate) force: Vec3,
    pub(crate) torque: Vec3,
    pub(crate) guidance: Guidance,
    pub(crate) max_speed: Option<f32>,
    /// A bit for each [`Lock`], in the order they are declared.
    pub(crate) locks: u32,
    pub(crate) drive: Option<Vec3>,
    pub(crate) layers: u32,
    pub(crate) mask: u32,
    pub(crate) gravity_scale: f32,
    /// Why the centre of mass that it was given could not be given to its shape.
    pub(crate) centre_fault: Option<Box<Error>>,
    pub(crate) inertia: Option<Vec3>,
    pub(crate) can_sleep: bool,
    pub(crate) one_way: bool,
    pub(crate) surface_velocity: Vec3,
    pub(crate) keyframes: Option<Arc<[Keyframe]>>,
    pub(crate) shatter: Option<Shatter>,
    pub(crate) model: Option<u32>,
    pub(crate) user_data: u64,
    pub(crate) release: Option<Arc<Release>>,
    /// It came from an independent release.
    pub(crate) independent: bool,
}

impl Body {
    /// A body that forces and contacts move.
    pub fn dynamic(shape: Shape) -> Self {
        Self {
            motion: Motion::Dynamic,
            shape,
            is_character: false,
            is_particle: false,
            name: Arc::default(),
            whole: None,
            pieces: None,
            material: Material::default(),
            position: DVec3::ZERO,
            rotation: Some(Quat::IDENTITY),
            color: None,
            grid: Grid::new(UVec3::ONE, DVec3::ZERO),
            velocity: Vec3::ZERO,
            velocity_jitter: 0.0,
            angular_velocity: Vec3::ZERO,
            mass: None,
            drag: 0.0,
            angular_drag: 0.0,
            lifetime: None,
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            guidance: Guidance::default(),
            max_speed: None,
            locks: 0,
            drive: None,
            layers: 1,
            mask: u32::MAX,
            gravity_scale: 1.0,
            centre_fault: None,
            inertia: None,
            can_sleep: true,
            one_way: false,
            surface_velocity: Vec3::ZERO,
            keyframes: None,
            shatter: None,
            model: None,
            user_data: 0,
            release: None,
            independent: false,
        }
    }

    /// A dynamic body for each named hull, all placed as one: the [objects](crate::MeshFile::objects) of a file that
    /// is already broken up. With a `strength` in Pa, they are bonded wherever their faces lie against each other.
    /// Each keeps its own name, and also answers to the name that is given to the whole.
    pub fn shards<N: Into<Arc<str>>>(pieces: impl IntoIterator<Item = (N, Shape)>, strength: Option<f32>) -> Self {
        let pieces: Arc<[_]> = pieces.into_iter().map(|(name, shape)| (name.into(), shape)).collect();
        let first = pieces.first().map_or(Shape::sphere(1.0), |(_, shape)| shape.clone());
        Self { pieces: Some(Pieces::Given(pieces, strength)), ..Self::dynamic(first) }
    }

    /// A body that keeps its velocity, pushes others and is never pushed.
    pub fn kinematic(shape: Shape) -> Self {
        Self { motion: Motion::Kinematic, ..Self::dynamic(shape) }
    }

    /// A body that does not move: a `[[static]]`.
    pub fn fixed(shape: Shape) -> Self {
        Self { motion: Motion::Fixed, ..Self::dynamic(shape) }
    }

    setters! {
        /// The name in outputs and for actions. Many bodies may share one.
        name: &str,
        /// What it is made of.
        material: Material,
        /// Where the shape's origin lies, in metres.
        position: impl Into<DVec3> as DVec3,
        /// How it is turned.
        rotation: Quat,
        /// The colour it is drawn in: sRGB, each from 0 to 1.
        color: [f32; 3],
        /// Makes many copies.
        grid: Grid,
        /// In m/s.
        velocity: impl Into<Vec3> as Vec3,
        /// Changes each copy's velocity by up to ± this on each axis.
        velocity_jitter: f32,
        /// In rad/s.
        angular_velocity: impl Into<Vec3> as Vec3,
        /// In kg, in place of the material's density.
        mass: f32,
        /// In 1/s: velocity decays as exp(-drag × t).
        drag: f32,
        /// In 1/s: spin decays as exp(-angular_drag × t).
        angular_drag: f32,
        /// Seconds after which it is removed.
        lifetime: f64,
        /// A constant force on the centre of mass, in N.
        force: impl Into<Vec3> as Vec3,
        /// A constant torque about the world's axes, in N·m.
        torque: impl Into<Vec3> as Vec3,
        /// A cap on its speed, in m/s.
        max_speed: f32,
        /// A player's input: each step begins by setting the velocity across gravity to this.
        drive: impl Into<Vec3> as Vec3,
        /// The layers it is on, a bit each. The default is layer 0 alone.
        layers: u32,
        /// The layers it collides with, a bit each; all by default. Each of a pair must accept the other.
        mask: u32,
        /// Multiplies gravity for this body. Buoyancy stays as it is.
        gravity_scale: f32,
        /// Its moments of inertia about its centre of mass, along the shape's axes, in kg·m². By default they are the shape's.
        inertia: impl Into<Vec3> as Vec3,
        /// Whether it may sleep, as it may by default.
        can_sleep: bool,
        /// Makes a fixed or kinematic body solid only to what comes from its own +y, as a platform that is jumped up through.
        one_way: bool,
        /// Makes a kinematic body a conveyor: its surface moves along it at this velocity in its own axes, in m/s.
        surface_velocity: impl Into<Vec3> as Vec3,
        /// The number that a [`ModelList`](crate::ModelList) lists it under; 0 by default. If it is given one, its pieces get
        /// the numbers that follow.
        model: u32,
        /// A number of your own, which it keeps and gives to its pieces.
        user_data: u64,
    }

    /// Moves its centre of mass to a point in the shape's axes, as [`Shape::with_center_of_mass`] does.
    #[must_use]
    pub fn center_of_mass(self, point: impl Into<DVec3>) -> Self {
        match self.shape.about(point.into(), self.check()) {
            Ok(shape) => Self { shape, centre_fault: None, ..self },
            Err(error) => Self { centre_fault: Some(Box::new(error)), ..self },
        }
    }

    /// Cuts it into bonded pieces, each a body of the same name. The world's seed decides where.
    #[must_use]
    pub fn fracture(self, fracture: Fracture) -> Self {
        Self { pieces: Some(Pieces::Cut(fracture, None)), ..self }
    }

    /// Makes it fly at a target.
    #[must_use]
    pub fn homing(mut self, homing: Homing) -> Self {
        self.guidance.homing = Some(homing);
        self
    }

    /// Makes it bounce by the arcade rule, in place of its material's restitution and friction.
    #[must_use]
    pub fn bounce(mut self, bounce: Bounce) -> Self {
        self.guidance.bounce = Some(bounce);
        self
    }

    /// Turns each copy at random.
    #[must_use]
    pub fn random_rotation(mut self) -> Self {
        self.rotation = None;
        self
    }

    /// Locks axes. `[Lock::Z, Lock::Rx, Lock::Ry]` gives 2D.
    #[must_use]
    pub fn lock(mut self, locks: impl IntoIterator<Item = Lock>) -> Self {
        self.locks = locks.into_iter().fold(self.locks, |bits, lock| bits | 1 << lock as u32);
        self
    }

    pub(crate) fn copies(&self) -> u64 {
        if let Some(release) = &self.release {
            return release.count.into();
        }
        self.grid.count.to_array().into_iter().fold(1, |total: u64, count| total.saturating_mul(count.into()))
    }

    /// How many bodies it makes.
    pub(crate) fn slots(&self) -> u64 {
        self.copies().saturating_mul(self.pieces.as_ref().map_or(1, Pieces::count))
    }

    /// The names that its bodies answer to, each with how many do.
    pub(crate) fn names(&self) -> impl Iterator<Item = (&str, u64)> {
        let shards = if let Some(Pieces::Given(shards, _)) = &self.pieces { &shards[..] } else { &[] };
        let own = shards.iter().filter(|(name, _)| *name != self.name).map(|(name, _)| (&**name, self.copies()));
        let whole = self.whole.as_deref().filter(|&whole| *whole != *self.name).map(|whole| (whole, self.slots()));
        [(&*self.name, self.slots())].into_iter().chain(own).chain(whole)
    }

    pub(crate) fn model_of_piece(&self, index: usize) -> Option<u32> {
        self.model.map(|model| (model + 1 + index as u32).min(limits::MODELS - 1))
    }

    /// In kg; zero for a body that cannot be pushed.
    pub(crate) fn kilograms(&self) -> f32 {
        if self.motion == Motion::Dynamic {
            self.mass.unwrap_or(self.material.density * self.shape.volume())
        } else {
            0.0
        }
    }

    pub(crate) fn check(&self) -> Check<'_> {
        let moving = if self.is_particle { "particles" } else { "body" };
        Check::new(if self.motion == Motion::Fixed { "static" } else { moving }, &self.name)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = self.check();
        self.shape.validate(check)?;
        self.material.validate(check)?;
        self.pieces.iter().try_for_each(|pieces| pieces.validate(check, &self.shape))?;
        check.that(self.pieces.is_none() || self.motion == Motion::Dynamic, "fracture", "needs a dynamic body")?;
        self.validate_placement(check)?;
        self.validate_movement(check)?;
        self.validate_keyframes()?;
        self.validate_extras(check)?;
        self.color.iter().flatten().try_for_each(|&channel| check.within("color", channel, 0.0..=1.0))?;
        check.within("lifetime", self.lifetime.unwrap_or(0.0), limits::TIME)?;
        check.within("mass", self.mass.unwrap_or(1.0), limits::MASS)?;
        match (&self.shape.0, self.motion) {
            (Form::Plane, Motion::Dynamic | Motion::Kinematic) => {
                Err(check.fault("shape", "is a plane, which must be static"))
            }
            (Form::Mesh(_), Motion::Dynamic) => {
                Err(check.fault("shape", "is a mesh, which must be static or kinematic; a hull can be dynamic"))
            }
            (Form::Heightfield(_), motion) => {
                check.that(motion == Motion::Fixed, "shape", "is a height field, which must be static")?;
                check.that(
                    self.rotation.is_some_and(|own| own.xyz() == Vec3::ZERO),
                    "rotation",
                    "cannot turn a height field",
                )?;
                check.that(self.copies() == 1, "grid", "cannot copy a height field")
            }
            (_, Motion::Dynamic) => {
                check.within("mass", self.kilograms(), limits::MASS).and_then(|()| self.validate_release())
            }
            _ => self.validate_release(),
        }
    }

    fn validate_extras(&self, check: Check) -> Result<()> {
        self.centre_fault.as_ref().map_or(Ok(()), |error| Err(Error::clone(error)))?;
        check.within("gravity_scale", self.gravity_scale, -limits::SPEED..=limits::SPEED)?;
        check.within("model", self.model.unwrap_or(0), 0.0..=f64::from(limits::MODELS - 1))?;
        check.that(!self.one_way || self.motion != Motion::Dynamic, "one_way", "needs a static or a kinematic body")?;
        check.vector("surface_velocity", self.surface_velocity, limits::SPEED)?;
        let conveys = self.surface_velocity != Vec3::ZERO;
        check.that(!conveys || self.motion == Motion::Kinematic, "surface_velocity", "needs a kinematic body")?;
        if let Some(inertia) = self.inertia.filter(|_| self.motion == Motion::Dynamic) {
            check.that(self.pieces.is_none(), "inertia", "is that of one body, and not of pieces")?;
            // Beyond this, the inverse of the tensor leaves the range of an `f32`.
            let usual = f64::from(self.kilograms() * self.shape.unit_inertia().diagonal().max_element());
            inertia
                .to_array()
                .into_iter()
                .try_for_each(|moment| check.within("inertia", moment, usual / 1e6..=usual * 1e6))?;
        }
        self.validate_shatter()
    }

    /// Whether it has anything that a release without live edits would pass over.
    pub(crate) fn has_game_features(&self) -> bool {
        let is_surface_special = self.one_way || self.surface_velocity != Vec3::ZERO;
        self.extras() != Extras::PLAIN
            || is_surface_special
            || self.inertia.is_some()
            || self.keyframes.is_some()
            || self.user_data != 0
    }

    pub(crate) fn extras(&self) -> Extras {
        let shatter = self.shatter.as_ref().filter(|_| self.motion == Motion::Dynamic);
        Extras {
            gravity_scale: self.gravity_scale,
            shatter_speed: shatter.map_or(HUGE, |shatter| shatter.speed),
            model: self.model.unwrap_or(0),
            traits: self.material.key | if self.can_sleep { 0 } else { SLEEPLESS },
        }
    }

    /// Checks that each target that it names is one of `names`.
    pub(crate) fn validate_targets(&self, names: &BTreeSet<&str>) -> Result<()> {
        self.guidance.targets().try_for_each(|(key, target)| match target {
            Target::Name(name) if !names.contains(&**name) => Err(self.check().unknown(key, name, names.clone())),
            _ => Ok(()),
        })
    }

    pub(super) fn validate_placement(&self, check: Check) -> Result<()> {
        check.vector("position", self.position, limits::COORDINATE)?;
        check.rotation("rotation", self.rotation.unwrap_or_default())?;
        check.room_for(if self.is_particle { 0 } else { self.slots() })?;
        check.vector("grid.spacing", self.grid.spacing, limits::COORDINATE)?;
        check.vector("grid.spacing", self.position + self.grid.span(), limits::COORDINATE)?;
        check.within("grid.jitter", self.grid.jitter, 0.0..=*limits::SIZE.end())
    }

    pub(super) fn validate_movement(&self, check: Check) -> Result<()> {
        check.vector("velocity", self.velocity, limits::SPEED)?;
        check.within("velocity_jitter", self.velocity_jitter, 0.0..=limits::SPEED)?;
        check.vector("angular_velocity", self.angular_velocity, limits::SPEED)?;
        check.within("drag", self.drag, limits::COEFFICIENT)?;
        check.within("angular_drag", self.angular_drag, limits::COEFFICIENT)?;
        check.vector("force", self.force, limits::FORCE)?;
        check.vector("torque", self.torque, limits::FORCE)?;
        self.guidance.validate(check, self.motion == Motion::Dynamic)?;
        check.within("max_speed", self.max_speed.unwrap_or(0.0), 0.0..=limits::SPEED)?;
        check.vector("drive", self.drive.unwrap_or_default(), limits::SPEED)?;
        let movements = [
            ("velocity", self.velocity != Vec3::ZERO),
            ("velocity_jitter", self.velocity_jitter != 0.0),
            ("angular_velocity", self.angular_velocity != Vec3::ZERO),
            ("drive", self.drive.is_some()),
        ];
        match movements.iter().find(|(_, moves)| *moves && self.motion == Motion::Fixed) {
            Some((key, _)) => Err(check.fault(key, "cannot move a static; use a kinematic body")),
            None => Ok(()),
        }
    }
}
