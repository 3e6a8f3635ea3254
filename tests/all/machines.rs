//! Sliders, springs, servos, cones and wheels, against closed forms.

use std::f32::consts::{PI, TAU};

use rockfall::{
    Action, Assembly, Backend, Body, Joint, JointId, JointState, Material, Scene, Settings, Shape, Snapshot, World,
    glam::{Quat, Vec3},
};

use crate::{
    scene_file::{assert_refused, assert_same},
    support::*,
};

fn id(world: &World) -> JointId {
    world.joints_named("joint").next().unwrap()
}

fn state(world: &mut World) -> JointState {
    world.joint_state(id(world)).unwrap()
}

/// Runs a check on both backends, with the joint in a tree and then soft. A body's second joint to the world is soft,
/// and a slack rope does nothing.
fn in_both_solvers(scene: Scene, joint: Joint, mut check: impl FnMut(&mut World)) {
    let rope = Joint::distance("it").anchor([0.0, 50.0, 0.0]).limits(0.0, 100.0);
    for scene in [scene.clone(), scene.joint(rope)] {
        on_both(&scene.joint(joint.clone().name("joint")), &mut check);
    }
}

fn block(mass: f32) -> Body {
    cube("it", 0.2, [0.0; 3]).mass(mass)
}

#[test]
fn a_slider_falls_along_its_rail_to_its_stop() {
    let rail = Joint::slider("it", [0.8, 0.6, 0.0]).anchor([0.0, 0.1, 0.05]).limits(-0.5, 1.0);
    in_both_solvers(awake().body(block(2.0)), rail, |world| {
        near(state(world.run_to(0.3)).speed, -0.6 * G * 0.3, 0.01);
        let stopped = state(world.run_to(0.8));
        near(stopped.position, -0.5, 2e-3);
        near(stopped.force, 2.0 * G, 0.1);
        near(world.the("it").position.distance([-0.4, -0.3, 0.0].into()), 0.0, 3e-3);
    });
}

#[test]
fn a_bead_on_a_turning_rail_is_flung_out_whichever_body_is_larger() {
    for edge in [0.1, 1.0] {
        let bead =
            cube("it", 0.3, [0.5, 0.0, 0.0]).mass(1.0).velocity([0.0, 0.0, -1.0]).angular_velocity([0.0, 2.0, 0.0]);
        let arm = cube("arm", edge, [0.0; 3]).mass(1e7).angular_velocity([0.0, 2.0, 0.0]);
        let scene = weightless().body(bead).body(arm).joint(Joint::slider("it", Vec3::X).to("arm").name("joint"));
        // r = r₀ cosh ωt
        on_both(&scene, |world| near(state(world.run_to(0.5)).position, 0.5 * (1_f32.cosh() - 1.0), 4e-3));
    }
}

#[test]
fn a_spring_keeps_its_period_and_its_swing_at_any_step_rate() {
    for rate in [20.0, 60.0, 400.0] {
        let scene = Scene::new().settings(Settings::default().gravity([0.0; 3]).rate(rate)).body(block(2.0));
        let spring = Joint::slider("it", Vec3::X).name("joint").spring(2.0 * TAU * TAU, 0.0).rest(0.1);
        let mut world = on_cpu(&scene.joint(spring));
        near(state(world.run_to(4.5)).position, 0.2, 5e-4);
        near(state(world.run_to(5.25)).position, 0.1, 2e-3);
    }
}

#[test]
fn every_spring_sags_by_its_load() {
    let (stiffness, damping) = (400.0, 56.0);
    let hung =
        [Joint::slider("it", Vec3::Y), Joint::wheel("it", Vec3::Z), Joint::distance("it").anchor([0.0, 1.0, 0.0])];
    for joint in hung {
        in_both_solvers(awake().body(block(2.0)), joint.spring(stiffness, damping), |world| {
            near(world.run_to(0.7).the("it").position.y, -2.0 * G / stiffness, 2e-4);
        });
    }
    let lever = Joint::hinge("it", Vec3::Z).anchor([-1.0, 0.0, 0.0]).spring(stiffness, damping);
    in_both_solvers(awake().body(block(2.0)), lever, |world| {
        near(state(world.run_to(0.7)).position, (-2.0 * G / stiffness).to_degrees(), 0.03);
    });
}

#[test]
fn a_spring_far_too_stiff_for_the_substep_stays_bounded() {
    let struck = awake().body(block(0.01).velocity([0.0, 5.0, 0.0]));
    let mut world = on_cpu(&struck.joint(Joint::slider("it", Vec3::Y).spring(1e9, 0.0)));
    assert!(world.track("it", 2.0).iter().all(|state| state.position.y.abs() < 1e-3 && state.velocity.y.abs() < 5.0));
}

#[test]
fn a_servo_goes_to_its_target_at_its_speed_and_then_sleeps() {
    let servo = Joint::hinge("it", Vec3::Z).anchor([-0.3, 0.0, 0.0]).servo(270.0, 900.0, 1e3);
    in_both_solvers(Scene::new().body(block(1.0)), servo, |world| {
        near(state(world.run_to(0.1)).speed, 900.0, 5.0);
        near(state(world.run_to(1.4)).position, 270.0, 0.1);
        assert!(!world.the("it").awake);
        // Past 300°, the weight's torque is more than this one has.
        world.set_servo(id(world), 360.0, 90.0, 0.5 * 0.3 * G).unwrap();
        near(state(world.run_to(1.85)).torque, 0.5 * 0.3 * G, 1e-3);
    });
}

#[test]
fn a_motor_that_is_weakened_gives_less_at_once() {
    let piston = Joint::slider("it", Vec3::X).motor(100.0, 8.0);
    in_both_solvers(weightless().body(block(2.0)), piston, |world| {
        near(world.run_to(0.25).the("it").velocity.x, 1.0, 1e-3);
        world.set_motor(id(world), 100.0, 2.0).unwrap();
        near(world.run_to(0.5).the("it").velocity.x, 1.25, 1e-3);
    });
}

#[test]
fn brakes_hold_a_small_weight_on_a_long_lever() {
    let brakes = [Joint::hinge("it", Vec3::Z).motor(0.0, 40.0), Joint::ball("it").friction(40.0)];
    for brake in brakes {
        in_both_solvers(awake().body(block(2.0)), brake.anchor([-1.0, 0.0, 0.0]), |world| {
            near(world.run_to(0.5).the("it").position.y, 0.0, 3e-3);
        });
    }
}

#[test]
fn limits_and_springs_change_while_it_runs() {
    in_both_solvers(Scene::new().body(block(2.0)), Joint::slider("it", Vec3::Y).limits(-0.1, 0.1), |world| {
        near(state(world.run_to(0.9)).position, -0.1, 1e-3);
        world.set_limits(id(world), -5.0, 5.0).unwrap();
        world.set_spring(id(world), 400.0, 56.0, 0.3).unwrap();
        near(state(world.run_to(1.7)).position, 0.3 - 2.0 * G / 400.0, 1e-3);
        assert_refused(world.set_steer(id(world), 10.0), &["joint \"joint\"", "`steer`", "only for a wheel"]);
    });
}

#[test]
fn a_ball_joint_stops_at_its_cone_and_its_twist() {
    let limb = block(1.0).torque([0.0, 0.3, 0.0]).force([30.0, 0.0, 20.0]).angular_drag(5.0);
    let shoulder = Joint::ball("it").anchor([0.0, 0.2, 0.0]).swing(30.0).twist(-10.0, 20.0);
    in_both_solvers(awake().body(limb.drag(10.0)), shoulder, |world| {
        let JointState { swing, twist, .. } = state(world.run_to(0.8));
        near(swing, 30.0, 0.5);
        near(twist, 20.0, 0.5);
        near(world.the("it").position.y, 0.2 * (1.0 - (PI / 6.0).cos()), 2e-3);
        world.set_swing(id(world), 45.0).unwrap();
        world.set_twist(id(world), -5.0, 5.0).unwrap();
        let JointState { swing, twist, .. } = state(world.run_to(1.4));
        near(swing, 45.0, 0.5);
        near(twist, 5.0, 0.5);
    });
}

#[test]
fn a_ball_joint_s_friction_is_the_same_about_any_axis_and_holds_a_smaller_load() {
    // Its inertia is 1 kg m².
    let globe = ball("it", 0.5, [0.0; 3]).mass(10.0);
    let spin = Vec3::new(1.0, 2.0, -2.0);
    in_both_solvers(
        weightless().body(globe.clone().angular_velocity(spin)),
        Joint::ball("it").friction(4.0),
        |world| {
            near(world.run_to(0.5).the("it").angular_velocity.distance(spin / 3.0), 0.0, 0.03);
        },
    );
    in_both_solvers(weightless().body(globe.torque(spin)), Joint::ball("it").friction(4.0), |world| {
        near(world.run_to(0.3).the("it").rotation.xyz().length(), 0.0, 1e-3);
        world.set_joint_friction(id(world), 2.0).unwrap();
        near(world.run_to(0.8).the("it").angular_velocity.length(), 0.5, 0.03);
    });
}

/// 1,000 kg on a wheelbase of 2.6 m, facing +x. The rear wheels come first.
fn car() -> Assembly {
    let chassis = Body::dynamic(Shape::cuboid([3.6, 0.4, 1.4])).name("chassis").position([0.0, 0.6, 0.0]).mass(1e3);
    let corners = [(-1.3, -0.85), (-1.3, 0.85), (1.3, -0.85), (1.3, 0.85)].into_iter().enumerate();
    corners.fold(Assembly::new().body(chassis), |car, (number, (x, z))| {
        let name = format!("wheel{number}");
        let wheel = Body::dynamic(Shape::cylinder(0.35, 0.25))
            .name(&name)
            .position([x, 0.35, z])
            .rotation(Quat::from_rotation_x(PI / 2.0))
            .mass(20.0)
            .material(Material::default().friction(2.0));
        car.body(wheel).joint(Joint::wheel(&*name, Vec3::Z).to("chassis").spring(4e4, 4e3))
    })
}

#[test]
fn a_car_drives_straight_on_its_springs_whichever_way_it_faces() {
    let mut world = on_cpu(&awake().body(ground()));
    let heading = Quat::from_rotation_y(1.0);
    let car = world.spawn_assemblies([car().rotation(heading)]).unwrap().remove(0);
    for &wheel in car.joints() {
        world.set_motor(wheel, (-25.0_f32 / 0.35).to_degrees(), 500.0).unwrap();
    }
    near(world.run_to(8.0).the("chassis").velocity.distance(heading * Vec3::X * 25.0), 0.0, 0.1);
    near(world.joint_state(car.joints()[0]).unwrap().suspension, 250.0 * G / 4e4, 1e-3);
}

#[test]
fn a_car_turns_by_its_geometry() {
    let mut world = on_cpu(&awake().body(ground()));
    let car = world.spawn_assemblies([car()]).unwrap().remove(0);
    // The inner wheel is steered more, so that all four axles meet 8 m to the left of the rear one's middle.
    for (&wheel, radius) in car.joints()[2..].iter().zip([7.15_f32, 8.85]) {
        world.set_steer(wheel, (2.6 / radius).atan().to_degrees()).unwrap();
    }
    world.set_motor(car.joints()[0], -300.0, 300.0).unwrap();
    let chassis = world.run_to(5.0).the("chassis");
    near(chassis.velocity.length() / chassis.angular_velocity.y, 8_f32.hypot(1.3), 0.1);
}

#[test]
fn a_wheel_is_the_same_on_a_chassis_that_is_smaller_than_itself() {
    for edge in [0.1, 2.0] {
        let fork = Joint::wheel("it", Vec3::Z).to("hub").suspension([0.6, 0.8, 0.0]).steer(30.0);
        let scene = awake().body(ball("it", 0.3, [0.0; 3]).mass(2.0)).body(cube("hub", edge, [0.0; 3]).mass(5.0));
        let scene = scene.joint(Joint::fixed("hub")).joint(fork.name("joint").spring(400.0, 56.0).motor(600.0, 50.0));
        on_both(&scene, |world| {
            world.set_steer(id(world), -30.0).unwrap();
            let (wheel, rail) = (world.run_to(0.7).the("it"), Vec3::new(0.6, 0.8, 0.0));
            near(wheel.position.as_vec3().distance(rail * (-0.8 * 2.0 * G / 400.0)), 0.0, 3e-4);
            let axle = Quat::from_axis_angle(rail, -PI / 6.0) * Vec3::Z;
            near(wheel.angular_velocity.distance(axle * 600_f32.to_radians()), 0.0, 0.02);
        });
    }
}

#[test]
fn a_spring_breaks_at_its_force() {
    for (strength, breaks) in [(30.0, true), (45.0, false)] {
        // Dropped on a spring with no damping, it pulls with twice its weight.
        let spring = Joint::slider("it", Vec3::Y).spring(400.0, 0.0).break_force(strength);
        in_both_solvers(awake().body(block(2.0)), spring, |world| assert_eq!(state(world.run_to(0.3)).broken, breaks));
    }
}

/// One of each, all moving.
pub fn machines() -> Scene {
    let limb = |name, z| cube(name, 0.3, [0.0, 2.0, z]).velocity([2.0, 0.5, 1.0]).angular_velocity([1.0, 4.0, 0.0]);
    let rope = Joint::distance("soft").anchor([0.0, 9.0, 7.0]).spring(50.0, 5.0);
    let cone = |name, z| Joint::ball(name).anchor([0.0, 2.4, z]).swing(15.0).twist(-5.0, 5.0).friction(3.0);
    awake()
        .body(ground())
        .assembly(car().velocity([3.0, 0.0, 0.0]))
        .body(limb("arm", 5.0))
        .body(limb("soft", 7.0))
        .body(limb("piston", 9.0))
        .joint(cone("arm", 5.0))
        .joint(rope)
        .joint(cone("soft", 7.0))
        .joint(Joint::slider("piston", [1.0, 1.0, 0.0]).servo(0.2, 1.0, 400.0).spring(100.0, 0.0).name("ram"))
        .action(Action::set_servo(0.25, "ram", -0.1, 2.0, 300.0))
}

#[test]
fn machines_go_on_from_a_snapshot_bit_for_bit() {
    on_both(&machines(), |world| {
        let snapshot = Snapshot::from_bytes(world.run_to(0.15).snapshot().unwrap().into_bytes()).unwrap();
        let mut again =
            world.gpu().map_or_else(|| snapshot.restore(Backend::Cpu), |gpu| snapshot.restore_on(gpu)).unwrap();
        assert_eq!(again.run_to(0.4).state_hash().unwrap(), world.run_to(0.4).state_hash().unwrap());
    });
}

const BALL: &str =
    "[[body]]\nname = \"it\"\nshape = { type = \"sphere\", radius = 1 }\n[[joint]]\nname = \"knee\"\na = \"it\"\n";

#[test]
fn a_file_says_what_the_builders_do() {
    let same = |keys: &str, joint: Joint| {
        let built = Scene::new().body(ball("it", 1.0, [0.0; 3])).joint(joint.name("knee"));
        assert_same(Scene::parse(&format!("{BALL}{keys}")), built);
    };
    same(
        "type = 'slider'\nmotor = { target = 2, speed = 3, max_force = 4 }",
        Joint::slider("it", Vec3::Y).servo(2.0, 3.0, 4.0),
    );
    same(
        "type = 'ball'\nswing = 30\ntwist = [-1, 2]\nfriction = 3",
        Joint::ball("it").swing(30.0).twist(-1.0, 2.0).friction(3.0),
    );
    same(
        "type = 'wheel'\naxis = [1, 0, 0]\nsuspension = [0, 0, 1]\nsteer = 5\nspring = { stiffness = 6, damping = 7, rest = 8 }",
        Joint::wheel("it", Vec3::X).suspension(Vec3::Z).steer(5.0).spring(6.0, 7.0).rest(8.0),
    );
}

#[test]
fn an_impossible_joint_is_named_with_its_key() {
    for (keys, key) in [
        ("type = 'slider'\naxis = [0, 0, 0]", "`axis`"),
        ("type = 'slider'\nlimits = [1, -1]", "`limits`"),
        ("type = 'slider'\nmotor = { speed = 1, max_torque = 1 }", "`max_torque`"),
        ("type = 'hinge'\nspring = { stiffness = -1 }", "`spring.stiffness`"),
        ("type = 'hinge'\nmotor = { target = 1, speed = -1 }", "`motor.speed`"),
        ("type = 'hinge'\nswing = 20", "`swing`"),
        ("type = 'ball'\ntwist = [9, 1]", "`twist`"),
        ("type = 'ball'\nspring = { stiffness = 1 }", "`spring`"),
        ("type = 'distance'\nanchor = [0, 3, 0]\nspring = { stiffness = 1, rest = -1 }", "`spring.rest`"),
        ("type = 'wheel'", "`suspension`"),
    ] {
        assert_refused(Scene::parse(&format!("{BALL}{keys}")), &["joint \"knee\"", key]);
    }
}

#[test]
fn actions_drive_and_steer() {
    let wheel = format!("{BALL}type = 'wheel'\naxis = [0, 0, 1]\nlimits = [0, 0]\n");
    let action = |keys: &str| format!("[[action]]\ntime = 0.1\ntarget = 'knee'\n{keys}\n");
    let (drive, steer) = (action("do = 'set_motor'\nmotor = { speed = 90 }"), action("do = 'set_steer'\nvalue = 90"));
    on_both(&Scene::parse(&format!("{wheel}{drive}{steer}")).unwrap(), |world| {
        near(world.run_to(0.05).the("it").angular_velocity.length(), 0.0, 1e-6);
        near(world.run_to(0.5).the("it").angular_velocity.distance(Vec3::X * PI / 2.0), 0.0, 1e-3);
    });
    assert_refused(Scene::parse(&format!("{BALL}type = 'hinge'\n{steer}")), &["joint \"knee\"", "only for a wheel"]);
    assert_refused(Scene::parse(&format!("{wheel}{}", drive.replace("knee", "it"))), &["`target`", "knee"]);
}
