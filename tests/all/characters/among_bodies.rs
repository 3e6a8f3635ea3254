//! A walker among kinematic bodies, dynamic ones and other characters.

use rockfall::Grid;

use super::*;

fn platform() -> Body {
    Body::kinematic(Shape::cuboid([6.0, 0.2, 6.0])).name("platform").position([0.0, -0.1, 0.0])
}

#[test]
fn it_rides_a_platform_at_any_speed_and_comes_down_where_it_jumped() {
    for velocity in [[1.0, 2.0, 0.0], [0.0, -30.0, 5.0], [-80.0, 40.0, 0.0]] {
        let mut world = on_cpu(&Scene::new().body(platform().velocity(velocity)).character(hero([1.0, 0.0, 0.0])));
        let on_deck = |world: &mut World| world.the("hero").position - world.the("platform").position;
        assert!(
            follow(&mut world, 1.0).iter().all(|state| state
                .ground
                .unwrap()
                .velocity
                .abs_diff_eq(velocity.into(), 1e-3))
        );
        assert!(on_deck(&mut world).abs_diff_eq(DVec3::new(1.0, 1.0, 0.0), 0.005));

        world.set_drive(world.id("hero"), None).unwrap();
        world.jump(world.id("hero"), G / 2.0).unwrap();
        near(on_deck(world.run_to(1.5)).y, 1.0 + f64::from(G) / 8.0, 0.02);
        assert!(on_deck(world.run_to(2.2)).abs_diff_eq(DVec3::new(1.0, 1.0, 0.0), 0.005), "{velocity:?}");
    }
}

#[test]
fn it_goes_round_with_a_turntable_and_does_not_creep_outward() {
    let scene = Scene::new().body(platform().angular_velocity([0.0, 2.0, 0.0]));
    let end = end(&scene.character(hero([0.0; 3]).position([2.0, 0.9, 0.0])), 20.0);
    assert!(end.position.abs_diff_eq(DVec3::new(2.0 * 40_f64.cos(), 0.9, -2.0 * 40_f64.sin()), 0.005), "{end:?}");
}

#[test]
fn a_thin_moving_wall_pushes_it_but_not_through_a_fixed_one() {
    for speed in [1.0, 200.0] {
        let wall =
            Body::kinematic(Shape::cuboid([0.01, 9.0, 9.0])).position([-1.0, 0.0, 0.0]).velocity([speed, 0.0, 0.0]);
        let scene = floor().body(wall).character(hero([-2.0, 0.0, 0.0]));
        near(end(&scene, 2.0).position.x, 2.0 * f64::from(speed) - 1.0 + 0.305, 0.01);
        let track = follow(&mut on_cpu(&scene.body(strip([[2.0, -1.0], [2.0, 9.0]]))), 5.0);
        assert!(track.iter().all(|state| state.position.x < 1.7 && state.position.y > 0.9), "at {speed} m/s");
    }
}

#[test]
fn a_revolving_door_sweeps_it_round() {
    let door = Body::kinematic(Shape::cuboid([20.0, 9.0, 0.02])).angular_velocity([0.0, 1.0, 0.0]);
    let scene = floor().body(door).character(hero([0.0; 3]).position([2.0, 0.9, -0.5]));
    let end = end(&scene, 1.5).position;
    near(end.dot(-DVec3::new(1.5_f64.sin(), 0.0, 1.5_f64.cos())), 0.31, 0.01);
}

#[test]
fn characters_stop_each_other_and_ride_side_by_side() {
    let other = Character::default().name("other").position([2.0, 0.9, 0.0]);
    let mut world = on_cpu(
        &Scene::new().body(platform().velocity([30.0, 0.0, 0.0])).character(hero([5.0, 0.0, 0.0])).character(other),
    );
    near(world.run_to(1.0).the("other").position.x, 32.0, 0.005);
    near(world.the("hero").position.x, 31.4, 0.01);
}

#[test]
fn it_pushes_debris_without_slowing() {
    let pebbles = ball("pebble", 0.12, [3.0, 0.12, -0.5]).grid(Grid::new([3, 1, 5], [0.26; 3]));
    on_both(
        &floor().body(cube("crate", 0.6, [1.0, 0.3, 0.0])).body(pebbles).character(hero([2.0, 0.0, 0.0])),
        |world| {
            assert!(world.run_to(1.0).the("crate").position.x > 2.55);
            near(world.run_to(2.0).the("hero").position.x, 4.0, 0.05);
        },
    );
}

#[test]
fn a_heavy_body_blocks_it_and_any_body_bears_it() {
    let stones = floor().body(cube("stone", 1.0, [3.0, 0.5, 0.0]).mass(2400.0)).character(hero([4.0, 0.0, 0.0]));
    let perch = Character::default().name("percher").position([0.0, 3.0, 9.0]);
    on_both(&stones.body(cube("crate", 0.5, [0.0, 0.25, 9.0]).mass(5.0)).character(perch), |world| {
        near(world.run_to(1.5).the("hero").position.x, 2.2, 0.01);
        assert!(world.the("stone").position.abs_diff_eq(DVec3::new(3.0, 0.5, 0.0), 0.005));
        assert!(world.the("crate").position.abs_diff_eq(DVec3::new(0.0, 0.25, 9.0), 0.005));
        near(world.the("percher").position.y, 1.4, 0.01);
        assert_eq!(world.character(world.id("percher")).unwrap().ground.unwrap().body, world.id("crate"));
        world.remove(world.id("crate")).unwrap();
        near(world.run_to(2.0).the("percher").position.y, 0.9, 0.01);
    });
}

#[test]
fn waiting_for_the_gpu_changes_nothing() {
    let scene = floor().body(cube("stone", 1.0, [1.5, 0.5, 0.2]).mass(2400.0).velocity([-3.0, 0.0, 0.0]));
    let hashes = [false, true].map(|waits| {
        let mut world = World::with_gpu(&scene.clone().character(hero([2.0, 0.0, 0.3])), gpu()).unwrap();
        (0..40).try_for_each(|_| world.step().and_then(|()| if waits { world.wait() } else { Ok(()) })).unwrap();
        world.state_hash().unwrap()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn crates_that_are_jammed_against_a_wall_stop_it_and_are_not_crushed() {
    for (count, speed) in [(1, 1.0), (1, 5.0), (3, 2.0)] {
        let row =
            cube("crate", 0.6, [1.0, 0.3, 0.0]).grid(Grid::new([count, 1, 1], [0.7; 3])).lock([Lock::Ry, Lock::Rz]);
        let mut world = on_cpu(&floor().body(row).body(incline(4.0, 90.0)).character(hero([speed, 0.0, 0.0])));
        let stop = 4.0 - 0.6 * f64::from(count) - 0.3;
        let farthest = follow(&mut world, 5.0).iter().map(|state| state.position.x).fold(0.0, f64::max);
        near(farthest, stop, 0.03);
        assert!(world.the("crate").position.abs_diff_eq(DVec3::new(3.7, 0.3, 0.0), 0.02), "{:?}", world.the("crate"));
    }
}

#[test]
fn it_floats_along_on_a_raft() {
    let river = Zone::new(Shape::cuboid([99.0, 9.0, 99.0]))
        .position([0.0, -4.5, 0.0])
        .water(Water::default().flow([1.0, 0.0, 0.0]));
    let raft = Body::dynamic(Shape::cuboid([3.0, 0.4, 3.0])).name("raft").mass(1800.0).position([0.0, 0.1, 0.0]);
    let mut world = on_cpu(&Scene::new().zone(river).body(raft).character(hero([0.0; 3]).position([0.5, 1.2, 0.0])));
    let (raft, hero) = (world.run_to(10.0).the("raft").position, world.the("hero").position);
    assert!(raft.x > 9.0 && raft.y.abs() < 0.02, "{raft}");
    assert!((hero - raft).abs_diff_eq(DVec3::new(0.4, 1.1, 0.0), 0.2), "{}", hero - raft);
}

#[test]
fn it_goes_by_the_whole_mass_of_what_is_jointed() {
    use rockfall::Joint;
    let panel = |name: &str, z: f64, mass: f32| {
        Body::dynamic(Shape::cuboid([0.1, 2.0, 1.0])).name(name).position([2.05, 1.02, z]).mass(mass)
    };
    let door = floor().body(panel("door", 0.0, 30.0)).character(hero([2.0, 0.0, 0.0]));
    let walled = door.clone().body(panel("wall", 1.0, 5000.0));
    near(end(&door.clone().joint(Joint::fixed("door")), 2.0).position.x, 1.7, 0.02);
    near(end(&walled.clone().joint(Joint::fixed("door").to("wall")), 2.0).position.x, 1.7, 0.02);

    // A door still opens on a frame that is fixed to the world, and a broken joint holds nothing.
    let hinge = Joint::hinge("door", Vec3::Y).to("wall").anchor([2.05, 1.0, 0.5]);
    assert!(end(&walled.joint(Joint::fixed("wall")).joint(hinge), 2.0).position.x > 3.0);
    on_both(&door.joint(Joint::fixed("door").break_force(1.0)), |world| {
        assert!(world.run_to(1.5).the("hero").position.x > 2.5);
    });
}
