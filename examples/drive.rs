//! Drive a car through a wall. Its wheels are cylinders on sprung joints, with motors behind and steering in front.

use rockfall::{
    Assembly, Body, Fracture, Grid, Joint, Material, Play, Result, Scene, Shape, Viewer, World,
    glam::{DVec3, Quat, Vec3},
};

/// Metres.
const WHEEL_RADIUS: f32 = 0.35;
const WHEELBASE: f32 = 2.6;
const TRACK: f32 = 1.7;
pub const WALL_X: f64 = 45.0;
/// m/s.
const TOP_SPEED: f32 = 25.0;

/// Each wheel's name, and its side of the car along x and z. The car faces +x.
const WHEELS: [(&str, f32, f32); 4] =
    [("rear left", -1.0, -1.0), ("rear right", -1.0, 1.0), ("front left", 1.0, -1.0), ("front right", 1.0, 1.0)];

fn car() -> Assembly {
    let chassis = Body::dynamic(Shape::cuboid([3.8, 0.5, 1.4])).name("chassis").mass(1200.0).color([0.8, 0.2, 0.15]);
    WHEELS.into_iter().fold(Assembly::new().body(chassis.position([0.0, 0.6, 0.0])), |car, (name, x, z)| {
        let wheel = Body::dynamic(Shape::cylinder(WHEEL_RADIUS, 0.25))
            .name(name)
            .position(Vec3::new(x * WHEELBASE / 2.0, WHEEL_RADIUS, z * TRACK / 2.0))
            .rotation(Quat::from_rotation_x(90_f32.to_radians()))
            .mass(20.0)
            .material(Material::default().friction(1.0))
            .color([0.15; 3]);
        car.body(wheel).joint(Joint::wheel(name, Vec3::Z).to("chassis").name(name).spring(4e4, 4e3).limits(-0.1, 0.2))
    })
}

pub fn scene() -> Scene {
    let wall = Body::dynamic(Shape::cuboid([0.15, 2.4, 8.0])).name("wall").fracture(Fracture::new(120, 5e4));
    let barrels = Body::dynamic(Shape::cylinder(0.3, 0.9)).mass(15.0).color([0.2, 0.5, 0.8]);
    Scene::new()
        .body(Body::fixed(Shape::plane()).material(Material::default().friction(1.0)))
        .body(wall.position([WALL_X, 1.2, 0.0]).color([0.7, 0.35, 0.25]))
        .body(barrels.position([WALL_X + 20.0, 0.45, -1.4]).grid(Grid::new([1, 2, 5], [0.0, 0.9, 0.7])))
        .assembly(car())
}

pub fn game() -> impl FnMut(&mut World, &mut Play) -> Result<()> {
    // Of the path of the rear axle's middle, in 1/m, and positive to the left.
    let mut curvature = 0.0;
    move |world, play| {
        if play.is_fresh() {
            curvature = 0.0;
            play.look([-10.0, 4.0, 3.0], [0.0, 1.0, 0.0]);
        }
        let id = world.bodies_named("chassis").next().expect("the scene has a car");
        let chassis = world.state(id)?;
        let (stick, speed) = (play.stick(), chassis.velocity.length());
        // A bend asks no more than 7 m/s² of the tyres.
        curvature += 0.1 * (-stick.x * (7.0 / (speed * speed)).min(0.2) - curvature);
        for (name, x, z) in WHEELS {
            let joint = world.joints_named(name).next().expect("the car has its wheels");
            if x > 0.0 {
                // Both front axles point at the middle of the bend.
                world.set_steer(
                    joint,
                    (WHEELBASE * curvature / (1.0 + curvature * z * TRACK / 2.0)).atan().to_degrees(),
                )?;
            } else {
                let torque = if stick.y == 0.0 { 150.0 } else { 900.0 };
                world.set_motor(joint, (-stick.y * TOP_SPEED / WHEEL_RADIUS).to_degrees(), torque)?;
            }
        }
        play.follow(chassis.position + DVec3::Y);
        play.say(format!("{:.0} km/h. Arrows: drive and steer. R: again", 3.6 * speed));
        Ok(())
    }
}

fn main() -> Result<()> {
    Viewer::new(scene()).title("Drive").play(game())
}
