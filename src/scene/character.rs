//! The definition of a swept character.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{Body, Lock, Shape, check::Check, limits};
use crate::Result;

/// Unless told otherwise, it pushes bodies of up to this many times its own mass.
const STRENGTH: f32 = 15.0;

/// A `[[character]]` of a scene: an upright capsule that goes where it is driven, as far as the scenery lets it.
///
/// ```
/// use rockfall::{Backend, Body, Character, Scene, Shape, World};
///
/// let mut world = World::new(&Scene::new().body(Body::fixed(Shape::plane())), Backend::Cpu)?;
/// let hero = world.add_character(Character::default().position([0.0, 0.9, 0.0]).drive([2.0, 0.0, 0.0]))?;
/// world.step()?;
/// assert!(world.character(hero)?.ground.is_some());
/// assert!(world.jump(hero, 5.0)?);
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Character {
    pub(crate) name: Arc<str>,
    pub(crate) position: DVec3,
    pub(crate) radius: f32,
    pub(crate) height: f32,
    pub(crate) color: Option<[f32; 3]>,
    pub(crate) drive: Vec3,
    pub(crate) velocity: Option<Vec3>,
    pub(crate) step_height: f32,
    pub(crate) max_slope: f32,
    pub(crate) align: bool,
    pub(crate) mass: f32,
    pub(crate) max_push: Option<f32>,
    pub(crate) grip: f32,
    pub(crate) acceleration: f32,
    pub(crate) weighs: bool,
    /// A bit for each [`Lock`], as in a body.
    pub(crate) locks: u32,
    pub(crate) layers: u32,
    pub(crate) mask: u32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            name: Arc::default(),
            position: DVec3::ZERO,
            radius: 0.3,
            height: 1.8,
            color: None,
            drive: Vec3::ZERO,
            velocity: None,
            step_height: 0.3,
            max_slope: 45.0,
            align: false,
            mass: 80.0,
            max_push: None,
            grip: 5.0,
            acceleration: 8.0,
            weighs: true,
            locks: 0,
            layers: 1,
            mask: u32::MAX,
        }
    }
}

impl Character {
    setters! {
        /// The name in outputs, and for actions and homing.
        name: &str,
        /// Where the capsule's centre lies, in metres.
        position: impl Into<DVec3> as DVec3,
        /// In metres. The default is 0.3.
        radius: f32,
        /// In metres, with both caps. The default is 1.8.
        height: f32,
        /// The colour it is drawn in: sRGB, each from 0 to 1.
        color: [f32; 3],
        /// The player's input: its velocity across gravity, relative to what it stands on, in m/s.
        drive: impl Into<Vec3> as Vec3,
        /// The velocity that it is thrown with, in m/s. By default none, but a skater starts at its `drive`.
        velocity: impl Into<Vec3> as Vec3,
        /// The highest ledge that it walks onto, in metres. The default is 0.3.
        step_height: f32,
        /// The steepest ground that it stands on, in degrees. The default is 45.
        /// For a skater it is also the sharpest bend in the ground that it rides through.
        max_slope: f32,
        /// Makes it a skater, which keeps its momentum and turns to the ground's normal.
        align: bool,
        /// In kg, for impulses, zones and its weight. The default is 80.
        mass: f32,
        /// The heaviest body that it pushes, in kg; heavier ones block it. The default is 15 times its mass.
        max_push: f32,
        /// In 1/s: on the ground, a walker loses the velocity of a shove as exp(-grip × t). The default is 5.
        grip: f32,
        /// In m/s²: how quickly a skater takes up its `drive`. The default is 8.
        acceleration: f32,
        /// Whether its weight bears on a dynamic body that it stands on, as it does by default.
        weighs: bool,
        /// The layers it is on, a bit each. The default is layer 0 alone.
        layers: u32,
        /// The layers it collides with, a bit each; all by default. Each of a pair must accept the other.
        mask: u32,
    }

    /// Locks movement along axes. `[Lock::Z]` gives 2D. Locks on turning change nothing.
    #[must_use]
    pub fn lock(mut self, locks: impl IntoIterator<Item = Lock>) -> Self {
        self.locks = locks.into_iter().fold(self.locks, |bits, lock| bits | 1 << lock as u32);
        self
    }

    /// In kg.
    pub(crate) fn heaviest_pushed(&self) -> f32 {
        self.max_push.unwrap_or(STRENGTH * self.mass)
    }

    /// The kinematic capsule that stands for it in a step.
    pub(crate) fn capsule(&self) -> Body {
        let Self { position, color, layers, mask, .. } = *self;
        let capsule = Body::kinematic(Shape::capsule(self.radius, self.height));
        Body { is_character: true, name: self.name.clone(), position, color, layers, mask, ..capsule }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check::new("character", &self.name);
        check.vector("position", self.position, limits::COORDINATE)?;
        check.within("radius", self.radius, limits::SIZE)?;
        check.within("height", self.height, limits::SIZE)?;
        check.that(self.height >= 2.0 * self.radius, "height", "must be at least twice `radius`")?;
        self.color.iter().flatten().try_for_each(|&channel| check.within("color", channel, 0.0..=1.0))?;
        check.vector("drive", self.drive, limits::SPEED)?;
        check.vector("velocity", self.velocity.unwrap_or_default(), limits::SPEED)?;
        check.within("step_height", self.step_height, 0.0..=*limits::SIZE.end())?;
        check.within("max_slope", self.max_slope, 0.0..=90.0)?;
        check.within("mass", self.mass, limits::MASS)?;
        check.within("max_push", self.max_push.unwrap_or(0.0), 0.0..=*limits::MASS.end())?;
        check.within("grip", self.grip, 1e-3..=*limits::COEFFICIENT.end())?;
        check.within("acceleration", self.acceleration, 0.0..=limits::SPEED)
    }
}
