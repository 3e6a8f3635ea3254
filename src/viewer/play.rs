//! What a game's callback is given.

use glam::{DVec3, Vec2, Vec3};

use super::key::{Key, Keyboard};
use crate::Sketch;

/// Places are in window heights from its middle, rightward and downward.
#[derive(Debug, Default)]
pub struct Mouse {
    pub place: Vec2,
    /// These two are since the last step.
    pub motion: Vec2,
    pub notches: f32,
}

/// The keyboard, the mouse, the camera and the screen, as a game sees them before each step.
///
/// [`Viewer::play`](crate::Viewer::play) and [`Headless::play`](crate::Headless::play) hand one to the callback.
/// The sketch and the text are cleared before each call, so draw what should stay in every call.
#[derive(Debug)]
pub struct Play {
    pub(super) keyboard: Keyboard,
    pub(super) mouse: Mouse,
    /// The pointer's ray as this step began.
    pub(super) ray: (DVec3, Vec3),
    pub(super) takes_input: bool,
    pub(super) fresh: bool,
    pub(super) sketch: Sketch,
    pub(super) text: String,
    /// The eye and the target.
    pub(super) look: Option<[DVec3; 2]>,
    pub(super) follow: Option<DVec3>,
}

impl Play {
    pub(super) fn new() -> Self {
        let (keyboard, mouse, ray, takes_input, sketch, text) = Default::default();
        Self { keyboard, mouse, ray, takes_input, fresh: true, sketch, text, look: None, follow: None }
    }

    /// Whether the world is new: in the first call, and the first after each reset. Earlier ids mean nothing in it.
    pub fn is_fresh(&self) -> bool {
        self.fresh
    }

    /// Whether a key is down.
    pub fn held(&self, key: Key) -> bool {
        self.keyboard.held.has(key)
    }

    /// Whether a key has gone down since the last step. Each press is seen in one step, however short it was.
    pub fn pressed(&self, key: Key) -> bool {
        self.keyboard.pressed.has(key)
    }

    /// Whether a key has come up since the last step.
    pub fn released(&self, key: Key) -> bool {
        self.keyboard.released.has(key)
    }

    /// The arrows and W, A, S and D as a joystick: x is right and y is up, each -1, 0 or 1.
    pub fn stick(&self) -> Vec2 {
        self.keyboard.held.stick()
    }

    /// Where the pointer is, in window heights from the window's middle: x is right and y is up.
    pub fn pointer(&self) -> Vec2 {
        self.mouse.place * Vec2::new(1.0, -1.0)
    }

    /// How far it has moved since the last step, in the same measure.
    pub fn pointer_motion(&self) -> Vec2 {
        self.mouse.motion * Vec2::new(1.0, -1.0)
    }

    /// The eye, and the unit direction from there through the pointer, as [`Query::ray`](crate::Query::ray) takes them.
    pub fn pointer_ray(&self) -> (DVec3, Vec3) {
        self.ray
    }

    /// The notches that the wheel has been turned away from the user since the last step.
    pub fn wheel(&self) -> f32 {
        self.mouse.notches
    }

    /// Keeps every key but Esc, and the mouse, from the viewer's own controls, or gives them back. The game sees them either way.
    pub fn take_input(&mut self, takes_input: bool) {
        self.takes_input = takes_input;
    }

    /// The lines to show until the next step.
    pub fn sketch(&mut self) -> &mut Sketch {
        &mut self.sketch
    }

    /// Sets the text to show until the next step, such as a score or the game's keys.
    pub fn say(&mut self, text: impl Into<String>) {
        self.text = text.into();
    }

    /// Puts the camera at `eye`, upright and facing `target`. The mouse can move it on from there.
    ///
    /// If the two are the same or not finite, the step fails.
    pub fn look(&mut self, eye: impl Into<DVec3>, target: impl Into<DVec3>) {
        self.look = Some([eye.into(), target.into()]);
    }

    /// Slides the camera so that it faces `target`, keeping its direction and distance.
    pub fn follow(&mut self, target: impl Into<DVec3>) {
        self.follow = Some(target.into());
    }
}
