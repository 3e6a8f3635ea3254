//! A world with a game's input and camera: all of playing that needs no window.

use std::f32::consts::{PI, TAU};

use super::Play;
use crate::{
    Result, World,
    render::Camera,
    scene::{check::Check, limits},
};

/// A game's callback.
pub type Game<'a> = dyn FnMut(&mut World, &mut Play) -> Result<()> + 'a;

pub struct Session {
    pub world: World,
    pub play: Play,
    pub camera: Camera,
    /// Whether a game has placed the camera.
    pub aimed: bool,
    /// What undoes a game's move of the camera in the last step: terms to add, and a factor for the distance.
    way_back: Option<Camera>,
}

impl Session {
    pub fn new(world: World) -> Self {
        Self { world, play: Play::new(), camera: Camera::default(), aimed: false, way_back: None }
    }

    /// Keeps the camera where it is, and the keys that are down.
    pub fn replace_world(&mut self, world: World) {
        let (held, place) = (self.play.keyboard.held, self.play.mouse.place);
        self.camera.focus += (self.world.origin() - world.origin()).as_vec3();
        (self.world, self.play, self.way_back) = (world, Play::new(), None);
        (self.play.keyboard.held, self.play.mouse.place) = (held, place);
    }

    /// Calls the game. A step of the world should follow.
    pub fn call(&mut self, game: &mut Game) -> Result<()> {
        self.play.sketch.clear();
        self.play.text.clear();
        self.play.ray =
            (self.world.origin() + self.camera.eye().as_dvec3(), self.camera.ray(self.play.mouse.place).normalize());
        let outcome = game(&mut self.world, &mut self.play);
        self.play.keyboard.forget_changes();
        (self.play.mouse.motion, self.play.mouse.notches) = Default::default();
        let fresh = std::mem::take(&mut self.play.fresh);
        let (look, follow, before) = (self.play.look.take(), self.play.follow.take(), self.camera);
        outcome?;

        if let Some([eye, target]) = look {
            self.camera = Camera::looking(eye, target, self.world.origin())?;
        }
        if let Some(target) = follow {
            Check::new("camera", "").vector("target", target, limits::COORDINATE)?;
            self.camera = Camera { focus: (target - self.world.origin()).as_vec3(), within: true, ..self.camera };
        }
        let moved = look.is_some() || follow.is_some();
        self.aimed |= moved;
        self.way_back = (moved && !fresh).then_some(Camera {
            focus: before.focus - self.camera.focus,
            yaw: (before.yaw - self.camera.yaw + PI).rem_euclid(TAU) - PI,
            pitch: before.pitch - self.camera.pitch,
            distance: before.distance / self.camera.distance,
            within: true,
        });
        Ok(())
    }

    /// Ends the glide of the last step.
    pub fn rest_camera(&mut self) {
        self.way_back = None;
    }

    /// The camera `blend` of the way through a game's last move, so that it glides as the bodies do.
    pub fn camera_at(&self, blend: f32) -> Camera {
        let (Some(back), camera, left) = (self.way_back, self.camera, 1.0 - blend) else { return self.camera };
        Camera {
            focus: camera.focus + left * back.focus,
            yaw: camera.yaw + left * back.yaw,
            pitch: camera.pitch + left * back.pitch,
            distance: camera.distance * back.distance.powf(left),
            ..camera
        }
    }
}
