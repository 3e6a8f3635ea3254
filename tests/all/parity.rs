//! The GPU against the CPU, stage by stage.

use rockfall::{
    Action, Body, Bounce, Emitter, EventFilter, Fracture, Grid, Homing, Joint, Lock, Material, Part, Particles, Radii,
    Scene, Settings, Shape, VectorField, Water, Waves, Wind, Zone,
    glam::{DQuat, Quat, Vec3},
};

use crate::support::*;

/// Asserts that the backends agree, that `stages` were put to the test, and that few results were left out.
fn agree(scene: &Scene, steps: u64, stages: &[&str]) {
    let report = rockfall::verify(scene, gpu(), steps).unwrap();
    assert!(report.first_difference.is_none(), "{}", report.first_difference.unwrap());
    for stage in &report.stages {
        assert!(stage.max_error <= stage.tolerance && stage.borderline * 10 <= stage.compared, "{stage:?}");
    }
    for name in stages {
        assert!(report.stages.iter().any(|stage| stage.name == *name && stage.compared > 0), "{name}: {report:?}");
    }
}

#[test]
fn every_pair_of_shapes_agrees() {
    let solids = || {
        [
            Shape::sphere(0.25),
            Shape::capsule(0.15, 0.7),
            Shape::cuboid([0.5, 0.4, 0.3]),
            prism(),
            Shape::cylinder(0.25, 0.4),
        ]
    };
    let patch = terrain([2, 2], 0.4, |x, z| 0.3 * x * z);
    let targets =
        solids().map(Body::dynamic).into_iter().chain(solids().map(Body::fixed)).chain(solids().map(Body::kinematic));
    let mut scene = weightless().body(ground().position([0.0, -3.0, 0.0]));
    let row = Grid::new([1, 1, 3], [3.0; 3]);
    for (target, x) in
        targets.chain([Body::fixed(patch.clone()), Body::kinematic(patch)]).map(Some).chain([None]).zip(0..)
    {
        for (shape, z) in solids().into_iter().zip(0..) {
            let at = Vec3::new(x as f32 * 3.0, if target.is_some() { 0.0 } else { -3.0 }, z as f32 * 9.0);
            let falling = Body::dynamic(shape).position(at + Vec3::Y * 0.7).velocity([0.0, -3.0, 0.0]);
            scene = scene.body(falling.random_rotation().grid(row.jitter(0.05)));
            scene = target
                .iter()
                .fold(scene, |scene, target| scene.body(target.clone().position(at).random_rotation().grid(row)));
        }
    }
    agree(&scene, 15, &["bounds", "pairs", "axes", "seams", "colours", "contacts", "solve", "advance"]);
}

#[test]
fn random_scenes_with_every_feature_agree() {
    for seed in 1..=3 {
        let field = VectorField::new([2, 1, 2], [2.0; 3], [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE]);
        let water = Water::default().flow([0.5, 0.0, 0.0]).waves(Waves::new(0.2, 4.0)).field(field.clone());
        let mut scene = Scene::new()
            .settings(Settings::default().seed(seed))
            .events(EventFilter::default().min_impulse(seed as f32 - 1.0))
            .body(
                Body::fixed(terrain([8, 8], 0.7, |x, z| 0.2 * (2.0 * x).sin() * z.cos())).position([-2.0, -0.3, -2.0]),
            )
            .body(Body::kinematic(Shape::cuboid([0.2, 1.0, 2.0])).name("paddle").angular_velocity([0.0, 2.0, 0.0]))
            .body(cube("player", 0.4, [-1.0, 0.3, 1.0]).drive([1.0, 0.0, 0.0]).lock([Lock::Rx, Lock::Rz]))
            .zone(Zone::new(Shape::cuboid([2.0, 2.0, 6.0])).position([2.0, -0.5, 0.0]).water(water).lift(50.0))
            .zone(Zone::everywhere().wind(Wind::default().velocity([5.0, 0.0, 0.0]).turbulence(2.0).field(field)))
            .zone(Zone::new(Shape::sphere(0.8)).position([0.0, 1.0, 0.0]).drag(2.0).attract([0.0; 3], 3.0))
            .action(Action::remove(0.4, "paddle"))
            .action(Action::explode(0.5, [1.0, 0.0, 1.0], 2.0, 3.0));
        for ((body, _), i) in each_shape().into_iter().zip(0_u8..) {
            let material =
                Material::default().density(400.0).restitution(0.2 * f32::from(i % 2)).rolling_friction(0.02);
            let body = body.position([0.0, 0.4 + 0.55 * f64::from(i), 0.0]).material(material).velocity_jitter(2.0);
            scene = scene.body(body.random_rotation().grid(Grid::new([4, 1, 2], [0.7; 3]).jitter(0.05)));
        }
        agree(&scene, 40, &["seams", "wake", "forces", "events"]);
    }
}

#[test]
fn homing_and_arcade_bounces_agree() {
    let swarm = |name, y| ball(name, 0.2, [0.0, y, 0.0]).velocity_jitter(4.0).grid(Grid::new([4, 1, 4], [0.6; 3]));
    let scene = awake()
        .body(swarm("hare", 0.5).bounce(Bounce::default().min_speed(3.0).toward("hound", 0.3)))
        .body(swarm("hound", 1.5).homing(Homing::new("hare", 4.0).lead(0.7).turn_rate(400.0)).torque([1.0, 0.0, 0.0]));
    agree(&scene.body(ground()), 30, &["steer", "rebound"]);
}

#[test]
fn particles_agree() {
    let sand = Material::default().rolling_friction(0.1).restitution(0.3);
    let gravel =
        Particles::new(Radii::uniform(0.015, 0.07)).material(sand).position([0.0, 0.3, 0.0]).velocity_jitter(0.5);
    let scene = Scene::new()
        .settings(Settings::default().substeps(14))
        .body(
            Body::fixed(terrain([4, 4], 0.5, |x, z| 0.3 * ((x - 1.0).abs() + (z - 1.0).abs())))
                .position([-0.7, 0.0, -0.7]),
        )
        .body(Body::kinematic(Shape::capsule(0.1, 1.0)).position([-0.2, 0.3, 0.3]).velocity([0.5, 0.0, 0.0]))
        .body(Body::dynamic(prism()).position([0.3, 1.3, 0.3]).mass(5.0))
        .zone(
            Zone::new(Shape::cuboid([0.6; 3])).water(Water::default()).wind(Wind::default().velocity([3.0, 0.0, 0.0])),
        )
        .particles(gravel.grid(Grid::new([5, 6, 5], [0.14; 3])))
        .emitter(
            Emitter::particles(Particles::new(0.02).position([0.3, 2.0, 0.3]).lifetime(0.2))
                .burst(700)
                .burst_period(0.3),
        );
    agree(&scene, 30, &["grains/sort", "grains/links", "grains/walls", "grains/wafts", "solve", "grains/scatter"]);
}

#[test]
fn joints_bonds_and_compounds_agree() {
    let parts = [Shape::sphere(0.2), Shape::capsule(0.1, 0.6), prism()].into_iter().zip([-0.4, 0.0, 0.4]);
    let lump = Shape::compound(parts.map(|(shape, x)| Part::new(shape).position([x, 0.0, 0.0]))).unwrap();
    let slab = Body::dynamic(Shape::cuboid([1.5, 0.8, 0.8])).position([3.0, 0.6, 0.0]).random_rotation();
    let scene = Scene::new()
        .events(EventFilter::default())
        .body(Body::fixed(terrain([8, 4], 1.0, |x, z| 0.1 * (x + z).sin())).position([-2.0, -0.3, -2.0]))
        .body(Body::dynamic(lump).position([0.0, 0.4, 0.0]).random_rotation().grid(Grid::new([1, 3, 1], [0.8; 3])))
        .zone(Zone::new(Shape::cuboid([2.0; 3])).position([0.0, -0.5, 0.0]).water(Water::default()))
        .body(slab.fracture(Fracture::new(30, 1e5)))
        .body(cube("arm", 0.3, [0.0, 2.0, 2.0]))
        .body(cube("hand", 0.2, [0.6, 2.0, 2.0]))
        .body(ball("bob", 0.1, [0.6, 2.5, 2.3]))
        .joint(Joint::hinge("arm", [0.3, 0.2, 1.0]).anchor([-0.3, 2.0, 2.0]).limits(-30.0, 10.0).motor(20.0, 30.0))
        .joint(Joint::ball("arm").to("hand").anchor([0.3, 2.0, 2.0]))
        .joint(Joint::distance("bob").to("hand").break_force(150.0));
    agree(&scene, 35, &["pairs", "seams", "solve", "events"]);
}

#[test]
fn sleep_and_waking_agree() {
    let scene = Scene::new()
        .body(ground())
        .body(stack(0.5, 3))
        .body(ball("ball", 0.2, [-3.0, 0.2, 0.0]).velocity([3.5, 0.0, 0.0]));
    agree(&scene, 75, &["wake"]);
}

#[test]
fn a_body_with_more_contacts_than_colours_agrees() {
    let balls = ball("ball", 0.1, [-0.7, 0.45, -0.7]).material(Material::default().restitution(0.5));
    let plate =
        Body::dynamic(Shape::cuboid([2.0, 0.3, 2.0])).position([0.0, 0.15, 0.0]).rotation(Quat::from_rotation_y(0.1));
    agree(
        &awake().body(ground()).body(plate).body(balls.grid(Grid::new([6, 1, 6], [0.25; 3]))),
        25,
        &["colours", "solve"],
    );
}

#[test]
fn fast_turning_and_trees_of_joints_agree() {
    let lively = Material::default().restitution(0.3).rolling_friction(0.05);
    let dice =
        Body::dynamic(prism()).position([-0.5, -0.9, -0.5]).random_rotation().velocity_jitter(8.0).material(lively);
    let mut scene = Scene::new().events(EventFilter::default().impacts(true));
    scene = scene
        .body(Body::kinematic(room(3.0)).angular_velocity([1.0, 0.0, 6.0]))
        .body(dice.grid(Grid::new([2; 3], [0.8; 3])));
    for i in 0..6 {
        let (name, x) = (format!("link{i}"), 4.0 + 0.5 * f64::from(i));
        let joint = match i % 3 {
            0 => Joint::ball(&*name),
            1 => Joint::hinge(&*name, Vec3::Z).limits(-5.0, 5.0).motor(30.0, 10.0),
            _ => Joint::distance(&*name).limits(0.0, 0.25),
        };
        let joint = if i > 0 { joint.to(&*format!("link{}", i - 1)) } else { joint };
        let link =
            cube(&name, 0.3, [x + 0.25, 0.0, 0.0]).mass(if i == 5 { 200.0 } else { 1.0 }).velocity([0.0, -1.0, 0.2]);
        scene = scene.body(link).joint(joint.anchor([x, 0.0, 0.0]));
    }
    agree(&scene, 25, &["axes", "seams", "contacts", "solve", "advance", "events"]);
}

#[test]
fn sliders_springs_servos_cones_and_wheels_agree() {
    agree(&crate::machines::machines(), 25, &["spawns", "solve", "advance"]);
}

#[test]
fn a_flat_linkage_agrees() {
    agree(&crate::joint_trees::slider_crank(0.0, DQuat::IDENTITY), 45, &["solve"]);
}

#[test]
fn what_games_use_agrees() {
    let belt =
        Body::kinematic(Shape::cuboid([9.0, 1.0, 9.0])).position([0.0, -0.5, 0.0]).surface_velocity([1.0, 0.0, 0.5]);
    let shelf = Body::fixed(Shape::cuboid([2.0, 0.1, 2.0])).position([0.0, 0.6, 0.0]).one_way(true);
    let scene =
        Scene::new().body(belt).body(shelf).body(cube("jumper", 0.3, [0.0, 0.15, 0.0]).velocity([0.0, 4.0, 0.0]));
    let scene = scene.body(cube("vase", 0.4, [2.0, 0.5, 0.0]).shatter(4, 1.0).gravity_scale(2.0).can_sleep(false));
    let scene = scene.body(cube("die", 0.4, [-2.0, 0.2, 0.0]).center_of_mass([0.1, 0.0, 0.0]).inertia([1.0, 2.0, 2.5]));
    let scene = scene.body(ball("ghost", 0.2, [-2.1, 0.3, 0.0])).ignore("ghost", "die");
    let grains = Particles::new(0.05).position([0.0, 0.05, 2.0]).grid(Grid::new([3, 2, 3], [0.11; 3]));
    let blast = Action::blast(0.3, rockfall::Blast::by_area([0.0, 1.0, 1.0], 4.0, 200.0));
    agree(&scene.particles(grains).action(blast), 30, &["forces", "solve"]);
}
