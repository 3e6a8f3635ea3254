//! Reaching into the world: carrying a body, driving one, shooting a ball and setting off a blast.

use glam::{DVec3, Vec2, Vec3};

use super::{
    key::{Key, Keyboard},
    session::Session,
};
use crate::{
    Body, BodyId, Material, Query, Result, Shape, Sketch, World,
    render::{Camera, Typical},
    scene::limits,
};

const TETHER: [f32; 3] = [1.0, 0.85, 0.2];
/// Seconds in which a carried body would reach the pointer at its present speed, and in which its spin dies.
const LAG: f32 = 0.1;
/// Seconds of a ball's flight to what the pointer is on, and of its life.
const FLIGHT: f32 = 0.5;
const BALL_LIFE: f64 = 60.0;
/// In m/s: the least that the keys drive a body at, and its jump.
const WALK: f32 = 3.0;
const JUMP: f32 = 5.0;

/// Places on the screen are in window heights from its middle, rightward and downward.
#[derive(Default)]
pub struct Hand {
    pub sketch: Sketch,
    grip: Option<Grip>,
    driven: Option<Driven>,
}

#[derive(Clone, Copy)]
struct Driven {
    body: BodyId,
    /// The drive that it had before.
    own: Option<Vec3>,
}

struct Grip {
    body: BodyId,
    /// Where it was taken hold of, in its own axes.
    arm: Vec3,
    /// Metres ahead of the camera.
    depth: f32,
    place: Vec2,
}

/// The body at a place on the screen, if any, and the point on it or else beside the camera's focus.
async fn pointed_at(world: &mut World, camera: &Camera, place: Vec2) -> Result<(Option<BodyId>, DVec3)> {
    let (eye, ray) = (world.origin() + camera.eye().as_dvec3(), camera.ray(place));
    // The camera may stand behind a wall's plane, which is inside it.
    let hits = world.query_async(&[Query::ray(eye, ray).every(true)]).await?;
    let hit = hits.of(0).iter().find(|hit| !hit.inside);
    Ok(hit.map_or((None, eye + (ray * camera.distance).as_dvec3()), |hit| (Some(hit.body), hit.point)))
}

/// The ball is sized to be seen, and to matter to the bodies that are there.
pub async fn shoot(world: &mut World, camera: &Camera, place: Vec2, typical: Typical) -> Result<()> {
    let (_, target) = pointed_at(world, camera, place).await?;
    let radius = (camera.distance / 70.0).max(0.8 * typical.size);
    let muzzle = world.origin() + (camera.eye() - 3.0 * radius * camera.axes().y_axis).as_dvec3();
    let velocity = (target - muzzle).as_vec3() / FLIGHT - world.settings().gravity * FLIGHT / 2.0;
    let material = Material::default().density(8.0 * typical.mass / typical.size.powi(3)).restitution(0.2);
    let ball = Body::dynamic(Shape::sphere(radius)).name("shot").color([0.2, 0.21, 0.24]).material(material);
    world.spawn(ball.position(muzzle).velocity(velocity).lifetime(BALL_LIFE)).map(drop)
}

/// It goes off a little under the surface, so that it throws things up and out.
pub async fn blast(world: &mut World, camera: &Camera, place: Vec2, typical: Typical) -> Result<()> {
    let (_, point) = pointed_at(world, camera, place).await?;
    let radius = (camera.distance / 6.0).max(2.0 * typical.size);
    let sunk = (camera.ray(place).normalize() - Vec3::Y) * radius / 5.0;
    world.explode(point + sunk.as_dvec3(), radius, (60.0 * radius).sqrt())
}

impl Hand {
    pub async fn grab(&mut self, world: &mut World, camera: &Camera, place: Vec2) -> Result<()> {
        let (Some(body), point) = pointed_at(world, camera, place).await? else { return Ok(()) };
        let state = world.state_async(body).await?;
        let arm = state.rotation.inverse() * (point - state.position).as_vec3();
        let depth = (camera.eye() - (point - world.origin()).as_vec3()).dot(camera.axes().z_axis);
        self.grip = (state.mass > 0.0 && world.character(body).is_err()).then_some(Grip { body, arm, depth, place });
        Ok(())
    }

    pub fn move_to(&mut self, place: Vec2) {
        if let Some(grip) = &mut self.grip {
            grip.place = place;
        }
    }

    /// The body keeps its velocity, so it can be thrown.
    pub fn release(&mut self) {
        self.grip = None;
        self.sketch.clear();
    }

    pub fn is_driving(&self) -> bool {
        self.driven.is_some()
    }

    pub fn caption(&self) -> Option<&str> {
        self.driven.map(|_| "W A S D: drive    Shift: run    Space: jump    V: let go")
    }

    /// Takes over the next character or body with a `drive`, or after the last, none. The one let go gets its own back.
    pub fn drive_next(&mut self, world: &mut World) -> Result<()> {
        let last = self.driven.take();
        if let Some(Driven { body, own }) = last.filter(|last| world.contains(last.body)) {
            world.set_drive(body, own)?;
        }
        if let Some(body) = world.drivable().filter(|&id| Some(id) > last.map(|last| last.body)).min() {
            self.driven = Some(Driven { body, own: world.drive_of(body)? });
        }
        Ok(())
    }

    /// Comes before each step.
    pub async fn act(&mut self, session: &mut Session) -> Result<()> {
        self.sketch.clear();
        self.grip.take_if(|grip| !session.world.contains(grip.body));
        self.driven.take_if(|driven| !session.world.contains(driven.body));
        if let Some(grip) = &self.grip {
            self.sketch = grip.pull(&mut session.world, &session.camera).await?;
        }
        let Some(driven) = self.driven else { return Ok(()) };
        let position = driven.steer(&mut session.world, &session.camera, &session.play.keyboard).await?;
        session.call(&mut |_, play| {
            play.follow(position);
            Ok(())
        })
    }
}

impl Grip {
    async fn pull(&self, world: &mut World, camera: &Camera) -> Result<Sketch> {
        let (state, dt) = (world.state_async(self.body).await?, 1.0 / world.settings().rate as f32);
        let held = state.position + (state.rotation * self.arm).as_dvec3();
        let goal = world.origin() + (camera.eye() + camera.ray(self.place) * self.depth).as_dvec3();
        let velocity = (goal - held).as_vec3() / LAG.max(dt) - world.settings().gravity * dt / 2.0;
        world.set_velocity(self.body, velocity.clamp_length_max(limits::SPEED as f32))?;
        let spin = state.angular_velocity * (-dt / LAG).exp();
        world.set_angular_velocity(self.body, spin.clamp_length_max(limits::SPEED as f32))?;
        let mut sketch = Sketch::new();
        sketch.line(held, goal, TETHER).point(held, TETHER);
        Ok(sketch)
    }
}

impl Driven {
    /// Up on the stick is away from the camera. Returns where the body is.
    async fn steer(self, world: &mut World, camera: &Camera, keyboard: &Keyboard) -> Result<DVec3> {
        let (stick, right) = (keyboard.held.stick().normalize_or_zero(), camera.axes().x_axis);
        let speed =
            self.own.unwrap_or_default().length().max(WALK) * if keyboard.held.has(Key::Shift) { 2.0 } else { 1.0 };
        let velocity = (right * stick.x + Vec3::Y.cross(right) * stick.y) * speed.min(limits::SPEED as f32);
        world.set_drive(self.body, Some(velocity))?;
        let jumps = keyboard.pressed.has(Key::Space);
        if let Ok(character) = world.character(self.body) {
            if jumps {
                world.jump(self.body, JUMP)?;
            }
            return Ok(character.position);
        }
        let state = world.state_async(self.body).await?;
        if jumps && state.mass > 0.0 {
            world.set_velocity(self.body, velocity.with_y(JUMP))?;
        }
        Ok(state.position)
    }
}
