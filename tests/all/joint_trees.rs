//! Many joints together, under heavy loads.

use rockfall::{
    Body, EventFilter, EventKind, Joint, Scene, Shape, World,
    glam::{DQuat, DVec3, Vec3},
};

use crate::support::*;

const LINK: [f32; 3] = [0.05, 0.2, 0.05];
const LOAD: [f32; 3] = [0.6; 3];

/// Links of 1 kg and 0.25 m that hang from the origin, each at its angle from straight down, and then a load.
fn chain(angles: &[f64], load: f32, joint: impl Fn(&str, usize) -> Joint) -> Scene {
    let (mut scene, mut pin) = (awake(), DVec3::ZERO);
    for (i, &angle) in angles.iter().chain(&angles[angles.len() - 1..]).enumerate() {
        let (is_load, turn) = (i == angles.len(), DQuat::from_rotation_z(angle.to_radians()));
        let (size, mass, pitch) = if is_load { (LOAD, load, 1.0) } else { (LINK, 1.0, 0.25) };
        let (name, way) = (format!("link{i}"), turn * DVec3::NEG_Y * pitch);
        let body = Body::dynamic(Shape::cuboid(size)).name(&name).position(pin + way / 2.0).rotation(turn.as_quat());
        let held = joint(&name, i).anchor(pin);
        scene =
            scene.body(body.mass(mass).mask(0)).joint(if i > 0 { held.to(&*format!("link{}", i - 1)) } else { held });
        pin += way;
    }
    scene
}

fn energy(world: &mut World) -> f64 {
    world.states().unwrap().iter().map(|state| box_energy(state, if state.mass == 1.0 { LINK } else { LOAD })).sum()
}

#[test]
fn a_chain_swings_a_thousand_times_its_links_at_the_usual_substeps() {
    on_both(&chain(&[60.0; 12], 1000.0, |name, _| Joint::ball(name)), |world| {
        let first = energy(world);
        world.track("link12", 1.0).iter().for_each(|load| near(load.position.length(), 3.5, 0.004));
        near(energy(world), first, 0.005 * 1000.0 * 3.5 * f64::from(G));
    });
}

#[test]
fn a_slack_chain_that_snaps_taut_gains_no_energy() {
    let zigzag = |mean: f64, by: f64| (0..16).map(|i| mean + if i % 2 == 0 { by } else { -by }).collect::<Vec<_>>();
    for (angles, load) in [(zigzag(0.0, 40.0), 1000.0), (zigzag(45.0, 60.0), 100.0), (zigzag(130.0, 0.0), 1000.0)] {
        for limited in [false, true] {
            let joint = |name: &str, _| {
                if limited { Joint::hinge(name, Vec3::Z).limits(-40.0, 40.0) } else { Joint::ball(name) }
            };
            let mut world = on_cpu(&chain(&angles, load, joint));
            let most = energy(&mut world) + 0.01 * f64::from(load * G) * 4.5;
            for tenth in 1..=40 {
                assert!(energy(world.run_to(f64::from(tenth) / 10.0)) < most, "{angles:?} at {}", world.time());
                assert!(world.the("link16").position.length() < 4.55);
            }
        }
    }
}

#[test]
fn a_rope_of_beads_catches_a_heavy_load() {
    let mut scene = awake();
    for i in 0..10 {
        let place = |i: i32| DVec3::new(0.1 * f64::from(i % 2), -0.15 * f64::from(i), 0.0);
        let rope = Joint::distance(&*format!("bead{i}")).anchor(place(i)).limits(0.0, 0.25);
        scene = scene
            .body(ball(&format!("bead{i}"), 0.1, place(i + 1).into()).mass(if i == 9 { 1000.0 } else { 1.0 }).mask(0));
        scene = scene.joint(if i > 0 { rope.to(&*format!("bead{}", i - 1)) } else { rope });
    }
    on_both(&scene, |world| {
        let lowest = world.track("bead9", 0.8).iter().map(|state| state.position.y).fold(0.0, f64::min);
        near(lowest, -2.5, 0.03);
        assert!(world.the("bead9").velocity.length() < 1.0);
    });
}

#[test]
fn a_welded_beam_stays_level_and_bears_its_moment() {
    on_both(&chain(&[90.0; 10], 50.0, |name, i| Joint::fixed(name).name(&format!("weld{i}"))), |world| {
        near(world.run_to(0.3).the("link10").position.y, 0.0, 1e-3);
        let root = world.joint_state(world.joints_named("weld0").last().unwrap()).unwrap();
        near(root.force, 60.0 * G, 0.5);
        near(root.torque, (10.0 * 1.25 + 50.0 * 3.0) * G, 2.0);
    });
}

/// A crank of 0.5 m drives a block of 30 kg through a light rod of 1.6 m, which lies `offset` beside its pins.
/// Their joints hold them in their plane more than once over. The whole is turned by `turn`.
pub fn slider_crank(offset: f64, turn: DQuat) -> Scene {
    let at = |x: f64, z: f64| turn * DVec3::new(x, 0.0, z);
    let part = |name: &str, size: [f32; 3], mass: f32, position: DVec3| {
        Body::dynamic(Shape::cuboid(size)).name(name).mass(mass).position(position).rotation(turn.as_quat()).mask(0)
    };
    let axis = at(0.0, 1.0).as_vec3();
    weightless()
        .body(part("crank", [1.2, 1.2, 0.15], 200.0, DVec3::ZERO))
        .body(part("rod", [1.6, 0.1, 0.06], 0.3, at(1.3, 0.12 + offset)))
        .body(part("block", [0.6, 0.35, 0.15], 30.0, at(2.2, 0.0)))
        .joint(Joint::hinge("crank", axis).motor(240.0, 4000.0))
        .joint(Joint::hinge("rod", axis).to("crank").anchor(at(0.5, 0.12)))
        .joint(Joint::hinge("rod", axis).to("block").anchor(at(2.1, 0.12)).name("pin"))
        .joint(Joint::slider("block", at(1.0, 0.0).as_vec3()))
}

#[test]
fn a_flat_linkage_bears_no_load_out_of_its_plane() {
    let tilted = DQuat::from_scaled_axis(DVec3::new(0.4, 0.7, -0.3));
    for (offset, turn) in [(0.0, DQuat::IDENTITY), (0.0, tilted), (0.2, DQuat::IDENTITY), (0.2, tilted)] {
        on_both(&slider_crank(offset, turn), |world| {
            let pin = world.joints_named("pin").last().unwrap();
            let seconds = if world.gpu().is_some() { 2.0 } else { 30.0 };
            world.run_to(0.5);
            while world.time() < seconds {
                world.step().unwrap();
                // With the crank's pin at (x, y), the block is at x + √(l² - y²). The rod pushes it along its own length.
                let (crank, r, l) = (world.the("crank"), 0.5_f32, 1.6_f32);
                let [x, y, _] = (turn.as_quat().inverse() * crank.rotation * Vec3::X * r).to_array();
                let reach = (l * l - y * y).sqrt();
                // -d²/dθ² of the block's position, in m.
                let curve = x + (x * x - y * y) / reach + (y * x).powi(2) / reach.powi(3);
                let force = 30.0 * crank.angular_velocity.length_squared() * curve.abs() * l / reach;
                // The largest force is 345 N.
                let state = world.joint_state(pin).unwrap();
                near(state.force, force, 15.0);
                near(state.torque, 0.0, 10.0);
            }
        });
    }
}

#[test]
fn only_the_weakest_link_breaks() {
    let link = |name: &str, i| Joint::ball(name).name(name).break_force(if i == 2 { 500.0 } else { 800.0 });
    on_both(&chain(&[0.0; 5], 100.0, link).events(EventFilter::default()), |world| {
        world.run_to(0.2).wait().unwrap();
        let name =
            |kind| if let EventKind::JointBreak { name, .. } = kind { name.to_string() } else { panic!("{kind:?}") };
        assert_eq!(world.drain_events().into_iter().map(|event| name(event.kind)).collect::<Vec<_>>(), ["link2"]);
        near(world.the("link5").velocity.y, -0.2 * G, 0.05);
        near(world.the("link1").velocity.length(), 0.0, 0.01);
    });
}

#[test]
fn a_loop_of_joints_holds_too() {
    // Two arms under a beam carry a bar between them.
    let part =
        |name: &str, size: [f32; 3], at: [f64; 3]| Body::dynamic(Shape::cuboid(size)).name(name).position(at).mask(0);
    let mut scene = awake().body(part("beam", [2.0, 0.2, 0.2], [0.0; 3])).joint(Joint::fixed("beam"));
    scene = scene.body(part("bar", [2.0, 0.2, 0.2], [0.0, -1.0, 0.0]).velocity([1.5, 0.0, 0.0]));
    for (arm, x) in [("left", -1.0), ("right", 1.0)] {
        scene = scene.body(part(arm, [0.2, 1.0, 0.2], [x, -0.5, 0.0]));
        scene = scene.joint(Joint::hinge(arm, Vec3::Z).to("beam").anchor([x, 0.0, 0.0]));
        scene = scene.joint(Joint::hinge(arm, Vec3::Z).to("bar").anchor([x, -1.0, 0.0]));
    }
    on_both(&scene, |world| {
        for bar in world.track("bar", 1.0) {
            near(bar.position.length(), 1.0, 2e-3);
            near(bar.rotation.z, 0.0, 2e-3);
        }
    });
}

#[test]
fn a_bridge_that_is_pulled_straight_bears_a_load() {
    let mut scene = Scene::new().body(cube("load", 0.4, [2.75, 0.225, 0.0]).mass(400.0));
    for i in 0..=11 {
        let (name, x) = (format!("plank{}", i.min(10)), 0.5 * f64::from(i));
        let plank =
            Body::dynamic(Shape::cuboid([0.45, 0.05, 1.2])).name(&name).position([x + 0.25, 0.0, 0.0]).mass(5.0);
        let hinge = Joint::hinge(&*name, Vec3::Z).anchor([x, 0.0, 0.0]);
        scene = if i < 11 { scene.body(plank) } else { scene };
        scene = scene.joint(if i % 11 == 0 { hinge } else { hinge.to(&*format!("plank{}", i - 1)) });
    }
    on_both(&scene, |world| {
        world.track("load", 1.0).iter().for_each(|load| assert!((0.0..0.23).contains(&load.position.y), "{load:?}"));
    });
}

#[test]
fn a_net_catches_a_ball() {
    let mut scene = Scene::new().body(ball("ball", 0.5, [0.875, 1.0, 0.875]).mass(20.0));
    let name = |i: u32, j: u32| format!("knot {i} {j}");
    for (i, j) in (0..64).map(|n| (n / 8, n % 8)) {
        scene = scene.body(ball(&name(i, j), 0.04, [0.25 * f64::from(i), 0.0, 0.25 * f64::from(j)]).mass(0.2));
        for (k, l) in [(i + 1, j), (i, j + 1)].into_iter().filter(|&(k, l)| k < 8 && l < 8) {
            scene = scene.joint(Joint::distance(&*name(i, j)).to(&*name(k, l)));
        }
        scene = if i % 7 == 0 && j % 7 == 0 { scene.joint(Joint::ball(&*name(i, j))) } else { scene };
    }
    on_cpu(&scene)
        .track("ball", 3.0)
        .iter()
        .for_each(|ball| assert!((-0.5..1.0).contains(&ball.position.y), "{ball:?}"));
}

#[test]
fn a_chain_on_the_ground_sleeps_and_wakes_as_one() {
    let mut scene = Scene::new().body(ground());
    for i in 0..12 {
        let (name, x) = (format!("link{i}"), 0.3 * f64::from(i));
        scene = scene.body(cube(&name, 0.2, [x, 0.1, 0.0]).velocity([0.0, 0.0, if i == 0 { 3.0 } else { 0.0 }]));
        let joint = Joint::ball(&*name).to(&*format!("link{}", i - 1)).anchor([x - 0.15, 0.1, 0.0]);
        scene = if i > 0 { scene.joint(joint) } else { scene };
    }
    on_both(&scene, |world| {
        let awake = |world: &mut World| world.states().unwrap().iter().filter(|state| state.awake).count();
        assert_eq!((awake(world.run_to(0.6)), awake(world.run_to(2.0))), (12, 0));
        world.apply_impulse(world.id("link0"), [0.0, 0.0, 0.1]).unwrap();
        assert_eq!(awake(world.run_to(2.01)), 12);
    });
}

#[test]
fn a_door_leaves_the_substeps_of_a_world_alone() {
    let scene = Scene::new().body(cube("door", 1.0, [0.0; 3]));
    assert_eq!(on_cpu(&scene.clone().joint(Joint::hinge("door", Vec3::Y))).substeps(), on_cpu(&scene).substeps());
}
