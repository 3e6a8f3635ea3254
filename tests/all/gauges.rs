//! Gauges: the force and torque on named things.

use rockfall::{
    Area, Body, Crowd, Emitter, EventKind, Gauge, Group, Joint, Material, Particles, Scene, Shape, World, glam::DVec3,
};

use crate::support::*;

fn of(target: &str) -> Gauge {
    Gauge::new(target, target)
}

#[track_caller]
fn close(got: DVec3, want: [f64; 3], tolerance: f64) {
    assert!(got.abs_diff_eq(want.into(), tolerance), "got {got}, wanted {want:?}");
}

/// The force and torque of the first gauge since it was last sensed.
fn sensed(world: &mut World) -> [DVec3; 2] {
    world.sense().unwrap();
    let read = |event: rockfall::Event| match event.kind {
        EventKind::Gauge { force, torque, .. } => Some([force, torque]),
        _ => None,
    };
    world.drain_events().into_iter().find_map(read).unwrap()
}

#[test]
fn a_table_bears_its_loads_awake_and_asleep_about_its_first_part() {
    let top = |x: f64| Body::fixed(Shape::cuboid([2.0, 1.0, 2.0])).name("table").position([x, -0.5, 0.0]);
    let crates = stack(0.5, 2).position([2.0, 0.25, 0.0]).mass(30.0);
    let grain = Particles::new(0.1).position([0.0, 0.1, 0.5]).mass(4.0);
    let scene = Scene::new().body(top(0.0)).body(top(2.0)).body(crates).particles(grain);
    on_both(&scene.gauge(of("table")).gauge(of("cube")), |world| {
        let g = f64::from(G);
        for (time, awake) in [(0.45, 3), (2.5, 0)] {
            assert_eq!(world.run_to(time).stats().unwrap().awake, awake);
            let table = world.gauge("table").unwrap();
            close(table.force, [0.0, -64.0 * g, 0.0], 3.0);
            close(table.torque, [2.0 * g, 0.0, -120.0 * g], 6.0);
            // What the two do to each other cancels.
            close(world.gauge("cube").unwrap().force, [0.0, 60.0 * g, 0.0], 3.0);
        }
    });
}

#[test]
fn a_joint_reads_what_it_exerts_on_its_first_body_and_loads_the_second() {
    let post = Body::fixed(Shape::cuboid([0.2; 3])).name("post").position([0.0, 2.0, 0.0]);
    let scene = Scene::new().body(post).body(cube("sign", 0.2, [1.0, 2.0, 0.0]).mass(10.0));
    for (joint, sign) in [(Joint::fixed("sign").to("post"), 1.0), (Joint::fixed("post").to("sign"), -1.0)] {
        let scene = scene.clone().joint(joint.name("bracket").anchor([0.25, 2.0, 0.0]));
        on_both(&scene.gauge(of("bracket")).gauge(of("post")), |world| {
            let [bracket, post] = ["bracket", "post"].map(|name| world.run_to(1.5).gauge(name).unwrap());
            close(bracket.force * sign, [0.0, 98.1, 0.0], 0.2);
            close(bracket.torque * sign, [0.0, 0.0, 0.75 * 98.1], 0.2);
            close(post.torque, [0.0, 0.0, -98.1], 0.2);
        });
    }
}

#[test]
fn a_wall_gets_all_the_momentum_that_bodies_and_particles_lose_on_it() {
    let rubber = Material::default().restitution(0.7).rolling_friction(0.1);
    let wall = Body::fixed(Shape::cuboid([0.2, 9.0, 9.0])).name("wall").position([1.0, 0.0, 0.0]);
    let brick = cube("brick", 0.2, [0.0, 1.0, 0.0]).random_rotation().velocity([6.0, 1.0, 2.0]).material(rubber);
    let bead = Particles::new(0.1).position([0.0, -1.0, 1.0]).velocity([5.0, -2.0, 1.0]).material(rubber);
    on_both(&weightless().body(wall).body(brick).particles(bead).gauge(of("wall")), |world| {
        // About the wall's centre. Both have the same inertia about every axis.
        let momenta = |world: &mut World| {
            world.states().unwrap().iter().zip([0.04 / 6.0, 0.004]).fold([DVec3::ZERO; 2], |sum, (state, inertia)| {
                let (linear, spin) = (
                    (state.velocity * state.mass).as_dvec3(),
                    (state.angular_velocity * state.mass * inertia).as_dvec3(),
                );
                [sum[0] + linear, sum[1] + (state.position - DVec3::X).cross(linear) + spin]
            })
        };
        let (before, after) = (momenta(world), momenta(world.run_to(0.5)));
        let [force, torque] = sensed(world);
        close(force * 0.5, (before[0] - after[0]).into(), 0.01);
        close(torque * 0.5, (before[1] - after[1]).into(), 0.5);
        close(sensed(world.run_to(0.6))[0], [0.0; 3], 0.0);
    });
}

#[test]
fn a_gauge_reads_a_microgram_as_well_as_a_thousand_tonnes() {
    for mass in [1e-9, 1e6] {
        let grain = Particles::new(0.05).position([0.0, 0.05, 0.0]).mass(mass);
        on_both(&Scene::new().body(ground()).particles(grain).gauge(of("ground")), |world| {
            near(world.run_to(0.1).gauge("ground").unwrap().force.y / f64::from(mass * G), -1.0, 1e-3);
        });
    }
}

#[test]
fn people_weigh_on_what_they_stand_on() {
    let area = |from: f64, to: f64| Area::rectangle([from, 0.0], [to, 2.0]).unwrap();
    let crowd =
        Crowd::new().walkable(area(0.0, 9.0)).goal("exit", area(8.0, 9.0)).group(Group::at([[1.0, 1.0]]).goal("exit"));
    let mat = Body::fixed(Shape::cuboid([6.0, 0.1, 2.0])).name("mat").position([3.0, 0.0, -1.0]);
    on_both(&Scene::new().crowd(crowd).body(mat).gauge(of("mat")), |world| {
        sensed(world.run_to(0.7));
        near(sensed(world.run_to(1.0))[0].y, -80.0 * G, 8.0);
    });
}

#[test]
fn a_gauge_follows_its_name_as_bodies_come_and_go() {
    let drops = Emitter::bodies(cube("drop", 0.2, [0.0, 0.1, 0.0]).mass(1.0).lifetime(1.0)).burst(1).start(0.2);
    on_both(&Scene::new().body(ground()).emitter(drops), |world| {
        assert!(world.add_gauge(of("drip")).unwrap_err().to_string().contains("\"drop\""));
        world.add_gauge(of("drop")).unwrap();
        assert!(world.add_gauge(Gauge::new("drop", "ground")).is_err());
        for (time, force) in [(0.1, 0.0), (1.0, G), (1.4, 0.0)] {
            near(world.run_to(time).gauge("drop").unwrap().force.y, force, 0.05);
        }
        world.remove_gauge("drop").unwrap();
        assert!(world.gauge("drop").is_err());
    });
    let problem =
        Scene::parse("[[static]]\nname = \"floor\"\nshape = { type = \"plane\" }\n[[gauge]]\ntarget = \"flor\"");
    assert!(problem.unwrap_err().to_string().contains("\"floor\""));
}
