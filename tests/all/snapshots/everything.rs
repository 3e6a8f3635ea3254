//! A small world with every feature, and a game that edits it.

use rockfall::{glam::Vec3, *};

use crate::support::*;

pub fn everything() -> Scene {
    let parts = [Part::new(Shape::cuboid([0.6, 0.2, 0.4])), Part::new(prism()).position([0.0, 0.25, 0.0])];
    let stool = Body::dynamic(Shape::compound(parts).unwrap()).name("stool").position([-3.0, 0.11, 3.0]);
    let wall = Body::dynamic(Shape::cuboid([1.5, 1.0, 0.4])).name("wall").position([0.0, 0.5, -5.0]);
    let field = VectorField::new([2, 1, 1], [1.0; 3], [Vec3::X, Vec3::Z]);
    let water = Water::default().flow([0.2, 0.0, 0.0]).waves(Waves::new(0.1, 3.0)).field(field.clone());
    let pond = Zone::new(Shape::cuboid([3.0, 2.0, 3.0])).name("pond").position([-6.0, 1.0, -4.0]).water(water);
    let gust = Zone::new(Shape::sphere(2.0)).name("gust").wind(Wind::default().turbulence(2.0).field(field));
    let sand = Particles::new(Radii::uniform(0.04, 0.06)).name("sand").grid(Grid::new([3, 3, 3], [0.125; 3]));
    let spark = Particles::new(0.05).name("spark").collide(false).position([3.0, 1.0, 6.0]).velocity_jitter(2.0);
    let drop = ball("drop", 0.15, [9.0, 0.6, 6.0]).lifetime(0.3).bounce(Bounce::default().toward("hero", 0.2));
    let missile = ball("missile", 0.15, [0.0, 9.0, 9.0]).homing(Homing::new("hero", 2.0).turn_rate(900.0));
    let area = |from: [f64; 2], to: [f64; 2]| Area::rectangle(from, to).unwrap();
    let plan = Crowd::new().walkable(area([10.0, 10.0], [16.0, 14.0])).cell(0.25);
    let crowd = plan
        .goal("east", area([15.0, 10.0], [16.0, 14.0]))
        .goal("west", area([10.0, 10.0], [10.5, 14.0]))
        .group(Group::within(area([11.0, 10.0], [12.5, 12.0]), 9).name("queue").goal("east").source(3.0, 0.0, None))
        .group(Group::at([[14.2, 13.0], [13.6, 13.4]]).name("pair").goal("east").goal("west"));
    Scene::new()
        .crowd(crowd)
        .body(cube("rubble", 0.8, [13.5, 0.4, -11.0]))
        .settings(Settings::default().seed(u64::MAX).bounds([-20.0, -5.0, -20.0], [20.0; 3]))
        .events(EventFilter::default())
        .body(ground())
        .body(Body::fixed(terrain([2, 2], 1.0, |x, _| 0.2 + 0.1 * x)).name("slope").position([2.0, 0.0, 2.0]))
        .body(Body::dynamic(prism()).name("nut").position([3.0, 0.5, 3.0]))
        .body(stool.grid(Grid::new([1, 2, 1], [0.51; 3])))
        .body(stack(0.5, 2).name("sleeper").position([-3.0, 0.25, 0.0]))
        .body(wall.fracture(Fracture::new(5, 2e4)))
        .body(
            Body::kinematic(Shape::cuboid([1.0, 0.2, 1.0]))
                .name("lift")
                .position([6.0, 0.0, 0.0])
                .velocity([0.0, 0.5, 0.0]),
        )
        .body(cube("door", 0.5, [6.0, 2.0, -4.0]))
        .body(cube("float", 0.4, [-6.0, 2.3, -4.0]).material(Material::default().density(500.0)))
        .body(cube("heavy", 0.6, [-7.0, 0.3, 7.0]).mass(5000.0))
        .body(cube("brief", 0.3, [0.0, 0.15, 0.0]).lifetime(1.0))
        .body(ball("stray", 0.2, [15.0, 8.0, 0.0]).velocity([10.0, 0.0, 0.0]))
        .body(Body::dynamic(Shape::capsule(0.15, 0.6)).name("bob").position([9.0, 3.0, -4.0]))
        .body(missile.bounce(Bounce::default().min_speed(1.0)))
        .joint(Joint::hinge("door", [0.0, 1.0, 0.0]).name("hinge").motor(30.0, 1e4).limits(-90.0, 90.0))
        .joint(Joint::distance("bob").name("rod").anchor([10.0, 4.0, -4.0]))
        .particles(sand.position([0.0, 0.4, 0.0]))
        .emitter(Emitter::particles(spark.lifetime(0.2)).per_second(40.0).stop(1.2))
        .emitter(Emitter::bodies(drop).per_second(10.0).size([1.0, 0.0, 1.0]))
        .character(Character::default().name("hero").position([-9.0, 0.9, 7.0]).drive([1.5, 0.0, 0.0]))
        .character(Character::default().name("skater").align(true).position([-9.0, 0.9, 10.0]).drive([2.0, 0.0, 0.0]))
        .zone(pond)
        .zone(gust)
        .zone(Zone::new(Shape::sphere(0.4)).name("bin").report_particles(true))
        .gauge(Gauge::new("scale", "ground"))
        .gauge(Gauge::new("hook", "rod"))
        .zone(Zone::new(Shape::capsule(1.0, 3.0)).name("gate").position([-3.0, 1.0, 3.0]))
        .ray("eye", Query::ray([-3.0, 5.0, 0.0], [0.0, -1.0, 0.0]))
        .action(Action::explode(0.6, [0.0, 0.2, -4.6], 1.5, 8.0))
        .action(Action::set_velocity(1.0, "lift", [0.0; 3]))
        .action(Action::impulse(1.1, "bob", [0.0, 0.0, 20.0]))
        .action(Action::teleport(1.15, "slope", [2.0, -0.05, 2.0]))
        .action(Action::remove(1.2, "gust"))
        .action(Action::set_goal(1.3, "queue", &["west"]))
}

/// Called after each step.
pub fn play(world: &mut World) {
    let outcome = match world.step_count() {
        10 => world.set_force(world.id("bob"), [5.0, 0.0, 0.0]),
        15 => world.set_gravity([0.0, -9.0, 0.0]),
        20 => world.spawn(cube("guest", 0.3, [-3.0, 1.2, 3.0])).map(drop),
        25 => world.add_joint(Joint::ball("guest").to(world.id("stool"))).map(drop),
        30 => world.set_homing(world.id("missile"), Some(Homing::new(world.id("skater"), 2.0))),
        35 => world.move_zone(world.zones_named("gate").last().unwrap(), [3.0, 1.0, 3.0]),
        40 | 41 => world.sense(),
        42 => world.remove(world.id("guest")),
        50 => world.jump(world.id("skater"), 3.0).map(drop),
        55 => world.teleport(world.id("nut"), [3.2, 0.6, 3.0]),
        60 => world.remove_zone(world.zones_named("gate").last().unwrap()),
        80 => world.set_max_speed(world.id("bob"), Some(1.0)),
        85 => world.listen(EventFilter::none()),
        90 => world.listen(EventFilter::default()),
        95 => world.remove(world.id("stool")),
        _ => Ok(()),
    };
    outcome.unwrap();
}
