//! Moving the camera by hand.

use glam::{Vec2, Vec3};

use super::key::{Key, Keyboard};
use crate::render::{Camera, FIELD_OF_VIEW};

/// Radians turned by a drag as long as the window is high.
const TURN: f32 = 3.0;
/// Radians: just short of looking straight down or up.
const STEEPEST: f32 = 1.55;
/// The share of the distance left after one notch of the wheel.
const ZOOM: f32 = 0.88;
/// The drag that a second of an arrow key stands for, in window heights.
const ARROW: f32 = 0.5;
/// View distances flown in a second, without and with Shift.
const FLIGHT: [f32; 2] = [0.7, 3.0];
/// The most seconds that keys act for in one frame, since a frame may follow a long pause.
const LONGEST_STEER: f32 = 0.05;

/// Drags are in window heights, rightward and downward.
impl Camera {
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= TURN * drag.x;
        self.pitch = (self.pitch + TURN * drag.y).clamp(-STEEPEST, STEEPEST);
    }

    /// Keeps what is at the focus under the pointer.
    pub fn pan(&mut self, drag: Vec2) {
        let (axes, height) = (self.axes(), 2.0 * self.distance * (FIELD_OF_VIEW / 2.0).tan());
        self.focus += (axes.y_axis * drag.y - axes.x_axis * drag.x) * height;
    }

    /// Orbits by the arrows and flies by the letters, and returns whether any is down.
    pub fn steer(&mut self, keyboard: &mut Keyboard, seconds: f32) -> bool {
        use Key::*;
        // A tap between two frames counts too.
        let (keys, seconds) = (keyboard.held.union(keyboard.pressed), seconds.min(LONGEST_STEER));
        keyboard.forget_changes();
        let turn = Vec2::new(keys.axis(&[Right], &[Left]), keys.axis(&[Down], &[Up]));
        let flight = self.axes() * Vec3::new(keys.axis(&[A], &[D]), 0.0, keys.axis(&[W], &[S]))
            + Vec3::Y * keys.axis(&[Q], &[E]);
        self.orbit(turn * ARROW * seconds);
        self.focus += flight * FLIGHT[usize::from(keys.has(Shift))] * self.distance * seconds;
        turn != Vec2::ZERO || flight != Vec3::ZERO
    }

    /// The ray through a place, in window heights from the middle. It is one metre deep.
    pub fn ray(&self, place: Vec2) -> Vec3 {
        self.axes() * (place * Vec2::new(2.0, -2.0) * (FIELD_OF_VIEW / 2.0).tan()).extend(-1.0)
    }

    pub fn zoom(&mut self, notches: f32) {
        self.magnify(ZOOM.powf(-notches));
    }

    pub fn magnify(&mut self, times: f32) {
        self.distance = (self.distance / times).clamp(1e-3, 1e7);
    }
}
