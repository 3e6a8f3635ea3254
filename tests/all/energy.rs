//! Nothing passive gains energy, and nothing slow loses what it should keep.

use proptest::{
    prelude::*,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use rockfall::{
    Body, Grid, Joint, Material, Scene, Settings, Shape, World,
    glam::{DVec3, Quat},
};

use crate::support::*;

/// Boxes that are dropped into a gully, whose foot is at a height of zero.
#[derive(Debug, Clone)]
struct Rockfall {
    size: [f32; 3],
    slope: f32,
    material: [f32; 2],
    rate: f64,
    seed: u64,
}

impl Rockfall {
    fn scene(&self) -> Scene {
        let material = Material::default().friction(self.material[0]).restitution(self.material[1]);
        let side =
            |way: f32| ground().rotation(Quat::from_rotation_z(way * self.slope.to_radians())).material(material);
        let rocks = Body::dynamic(Shape::cuboid(self.size)).name("rock").material(material).random_rotation();
        let height = 2.0 + 1.0 / f64::from(self.slope.to_radians().cos());
        let rocks = rocks.position([0.1, height, 0.0]).velocity_jitter(2.0).grid(Grid::new([1, 2, 2], [1.5; 3]));
        Scene::new()
            .settings(Settings::default().rate(self.rate).seed(self.seed))
            .body(side(1.0))
            .body(side(-1.0))
            .body(rocks)
    }

    /// The most that the energy ever rises above the least that it has been, as a share of the first. It is not
    /// quite zero, since rocks that a blow has driven into a wedge are pushed back up.
    fn gain(&self, world: &mut World, seconds: f64) -> f64 {
        let energy =
            |world: &mut World| world.states().unwrap().iter().map(|rock| box_energy(rock, self.size)).sum::<f64>();
        let (first, mut gain) = (energy(world), 0.0_f64);
        let mut least = first;
        while world.time() < seconds {
            world.step().unwrap();
            let now = energy(world);
            assert!(now < 1.001 * first, "{self:?} has {now} J of {first}");
            (least, gain) = (least.min(now), gain.max(now - least));
        }
        gain / first
    }
}

#[test]
fn random_passive_scenes_never_gain_energy() {
    let parts =
        (prop::array::uniform3(0.08..0.8_f32), 0.0..84.0_f32, (0.0..1.5_f32, 0.0..0.95_f32), 30.0..240.0, 0..1000_u64);
    let scenes = parts.prop_map(|(size, slope, material, rate, seed)| Rockfall {
        size,
        slope,
        material: material.into(),
        rate,
        seed,
    });
    let config = Config { cases: 150, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&scenes, |rockfall| {
        let gain = rockfall.gain(&mut on_cpu(&rockfall.scene()), 3.0);
        prop_assert!(gain < 0.03, "it gained {gain}");
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn wedged_rocks_are_not_launched() {
    let rockfall = Rockfall { size: [0.5, 0.35, 0.7], slope: 70.0, material: [0.9, 0.4], rate: 60.0, seed: 1 };
    on_both(&rockfall.scene(), |world| near(rockfall.gain(world, 2.0), 0.0, 0.01));
}

#[test]
fn a_slow_puck_bounces_off_a_wall() {
    let wall = Body::fixed(Shape::cuboid([1.0; 3])).position([0.545, 0.0, 0.0]).material(slick().restitution(1.0));
    let puck = cube("puck", 0.08, [0.0, 0.04, 0.0]).velocity([0.02, 0.0, 0.03]).material(slick());
    on_both(&awake().body(ground().material(slick())).body(wall).body(puck), |world| {
        near(world.run_to(0.5).the("puck").velocity.distance([-0.02, 0.0, 0.03].into()), 0.0, 1e-3);
    });
}

#[test]
fn a_bouncy_box_that_is_pressed_to_a_wall_comes_to_rest() {
    let wall = Body::fixed(Shape::cuboid([1.0, 4.0, 4.0])).position([0.76, 0.0, 0.0]);
    let pressed =
        cube("box", 0.5, [0.0, 0.25, 0.0]).mass(1.0).force([60.0, 0.0, 0.0]).material(slick().restitution(0.8));
    on_both(&Scene::new().body(ground()).body(wall).body(pressed), |world| {
        assert!(!world.run_to(1.5).the("box").awake)
    });
}

#[test]
fn nothing_sleeps_at_a_turning_point() {
    let tilt = Quat::from_rotation_z(0.5_f32.to_radians());
    let roller = ball("it", 0.5, (tilt.as_dquat() * DVec3::Y * 0.5).into()).angular_velocity([0.0, 0.0, -0.1]);
    let scene = Scene::new().body(ground().rotation(tilt)).body(roller.velocity(tilt * rockfall::glam::Vec3::X * 0.05));
    // It is slowed by 5/7 g sin(slope).
    on_both(&scene, |world| near(world.run_to(2.0).the("it").velocity.x, 0.05 - 2.0 * 0.0611, 0.002));

    let scene = Scene::new().body(ball("bob", 1.0, [0.2, -19.999, 0.0])).joint(Joint::ball("bob").anchor([0.0; 3]));
    near(on_cpu(&scene).run_to(4.49).the("bob").position.x, -0.2, 0.002);
}
