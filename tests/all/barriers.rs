//! Nothing passes a floor, a wall or another body, however it is thrown, turned or pressed.

use rockfall::{
    Body, Grid, Material, Part, Particles, Scene, Shape, World,
    glam::{DVec3, Quat, Vec3},
};

use crate::support::*;

/// Steps on, and asserts that all stays within `half` of the centre of the body named `room`, along its axes.
fn stays_inside(world: &mut World, half: f32, seconds: f64) {
    while world.time() < seconds {
        let room = world.run_to(world.time() + 0.05).the("room");
        let mut places: Vec<_> = world.states().unwrap().iter().map(|state| state.position).collect();
        places.extend(world.particles().unwrap().iter().map(|particle| particle.position));
        assert!(places.len() > 8);
        for place in places {
            let within = room.rotation.inverse() * (place - room.position).as_vec3();
            assert!(within.abs().max_element() < half, "{within} at {}", world.time());
        }
    }
}

fn floor() -> Body {
    Body::fixed(terrain([1, 1], 400.0, |_, _| 0.0)).position([-200.0, 0.0, -200.0])
}

#[test]
fn dice_and_grains_stay_in_a_turning_box() {
    let drum = Scene::new().body(Body::kinematic(room(1.0)).name("room").angular_velocity([4.0, 0.0, 18.0]));
    let grid = Grid::new([2, 2, 2], [0.2; 3]);
    let grains = Particles::new(0.02).position([-0.1; 3]).grid(Grid::new([4; 3], [0.045; 3]).jitter(0.002));
    on_both(&drum.clone().particles(grains), |world| stays_inside(world, 0.5, 0.7));
    on_both(&drum.clone().body(cube("die", 0.05, [-0.1; 3]).random_rotation().grid(grid)), |world| {
        stays_inside(world, 0.5, 0.7)
    });
    stays_inside(&mut on_cpu(&drum.body(ball("bead", 0.01, [-0.2; 3]).grid(Grid::new([3; 3], [0.2; 3])))), 0.5, 3.0);
}

#[test]
fn sparks_stay_in_their_room() {
    let sparks = Particles::new(0.02).position([-1.0; 3]).grid(Grid::new([6; 3], [0.4; 3])).velocity_jitter(60.0);
    let sparks = sparks.collide(false).material(Material::default().restitution(0.5));
    on_both(&Scene::new().body(Body::kinematic(room(4.0)).name("room")).particles(sparks), |world| {
        stays_inside(world, 2.0, 0.5);
    });
}

#[test]
fn battens_come_to_lie_on_a_mesh() {
    let battens = Body::dynamic(Shape::cuboid([0.02, 2.0, 0.02])).position([0.0, 2.0, 5.0]).random_rotation();
    let mut world = on_cpu(&Scene::new().body(floor()).body(battens.grid(Grid::new([5, 1, 5], [3.0; 3]))));
    for batten in world.run_to(4.0).states().unwrap() {
        near(batten.position.y - f64::from((batten.rotation * Vec3::Y).y.abs()), 0.01, 0.002);
    }
}

#[test]
fn a_slab_presses_no_compound_through_a_mesh() {
    let head = Part::new(Shape::cuboid([0.16, 0.06, 0.06])).position([0.0, 0.2, 0.0]);
    let hammer = Body::dynamic(Shape::compound([Part::new(Shape::capsule(0.02, 0.4)), head]).unwrap());
    let hammers = hammer.position([0.0, 0.3, 0.0]).random_rotation().grid(Grid::new([2, 2, 2], [0.4; 3]));
    let slab = Body::dynamic(Shape::cuboid([3.0, 1.0, 3.0])).position([0.0, 1.6, 0.0]).velocity([0.0, -13.0, 0.0]);
    on_both(&Scene::new().body(floor()).body(hammers).body(slab.mass(22e3)), |world| {
        assert!(world.run_to(0.4).states().unwrap().iter().all(|state| state.position.y > 0.0));
    });
}

#[test]
fn a_struck_ball_never_passes_the_next() {
    for (speed, gap, restitution) in [(10.0, 0.002, 0.95), (25.0, 0.03, 0.95), (10.0, 0.01, 0.0)] {
        let material = slick().restitution(restitution);
        let cue = ball("cue", 0.0286, [-0.6, 0.0, 0.0]).velocity([speed, 0.0, 0.0]).material(material);
        let row = ball("ball", 0.0286, [0.0; 3]).grid(Grid::new([4, 1, 1], [0.0572 + gap; 3])).material(material);
        on_both(&weightless().body(cue).body(row), |world| {
            for step in 1..=15 {
                let balls = world.run_to(f64::from(step) / 60.0).states().unwrap();
                assert!(balls.is_sorted_by_key(|ball| ball.position.x), "{speed} m/s, step {step}: {balls:#?}");
                near(balls.iter().map(|ball| ball.velocity.x).sum::<f32>(), speed, 0.01);
            }
        });
    }
}

#[test]
fn a_kinematic_press_drives_nothing_through_a_floor() {
    let press = Body::kinematic(Shape::cuboid([4.0, 0.05, 4.0])).position([0.0, 0.5, 0.0]).velocity([0.0, -2.0, 0.0]);
    let boxes =
        cube("box", 0.2, [0.0, 0.1, 0.0]).rotation(Quat::from_rotation_y(0.3)).grid(Grid::new([2, 1, 2], [0.4; 3]));
    let grains = Particles::new(0.05).position(DVec3::new(-1.0, 0.05, 0.0)).grid(Grid::new([3, 2, 3], [0.11; 3]));
    on_both(&Scene::new().body(floor()).body(press).body(boxes).particles(grains), |world| {
        world.run_to(0.4);
        assert!(
            world
                .bodies_named("box")
                .collect::<Vec<_>>()
                .into_iter()
                .all(|id| world.state(id).unwrap().position.y > 0.0)
        );
        assert!(world.particles().unwrap().iter().all(|particle| particle.position.y > 0.0));
    });
}
