//! Crowds.

mod behaviour;
mod buildings;
mod games;
#[cfg(feature = "cli")]
mod results;

use rockfall::{
    Action, AgentState, Area, Body, Crowd, EventFilter, EventKind, Grid, Group, Scene, Shape, Water, Wind, World, Zone,
    glam::Quat,
};

use crate::support::*;

fn area(u0: f64, v0: f64, u1: f64, v1: f64) -> Area {
    Area::rectangle([u0, v0], [u1, v1]).unwrap()
}

fn corridor(length: f64, width: f64) -> Crowd {
    Crowd::new()
        .walkable(area(0.0, 0.0, length, width))
        .goal("east", area(length - 1.0, 0.0, length, width))
        .goal("west", area(0.0, 0.0, 0.5, width))
}

fn one(u: f64, v: f64) -> Group {
    Group::at([[u, v]]).name("walker").speed_sd(0.0).goal("east")
}

fn first(world: &mut World, seconds: f64) -> AgentState {
    world.run_to(seconds).agents().unwrap()[0]
}

/// The seconds at which the last arrived, once all have.
fn evacuated(world: &mut World, within: f64) -> f64 {
    world.run_to(within).wait().unwrap();
    let evacuation = world.evacuation().unwrap();
    assert_eq!(evacuation.arrived, evacuation.people, "left: {:?}", world.agents().unwrap());
    evacuation.last_arrival
}

#[test]
fn a_walker_keeps_its_speed_and_arrives_once_with_an_event() {
    on_both(
        &Scene::new().events(EventFilter::default()).crowd(corridor(5.0, 2.0).group(one(1.0, 1.0).speed(1.5))),
        |world| {
            let walker = first(world, 1.0);
            near(walker.velocity.x, 1.5, 0.01);
            near(walker.position.y, 0.85, 1e-3);
            near(evacuated(world, 2.5), 3.0 / 1.5 + 0.2, 0.08);
            let events = world.drain_events();
            assert!(
                matches!(&events[..], [event] if matches!(&event.kind, EventKind::Arrive { agent, goal, .. } if *agent == walker.id && &**goal == "east"))
            );
            assert!(world.states().unwrap().is_empty());
        },
    );
}

#[test]
fn a_plan_far_from_the_origin_in_two_overlapping_parts_has_no_wall_between_them() {
    let plan = "multipolygon z (((500000 4000000 0, 500004 4000000 0, 500004 4000002 0, 500000 4000002 0, 500000 4000000 0)), \
        ((500002 4000001 0, 500004 4000001 0, 500004 4000006 0, 500002 4000006 0, 500002 4000001 0)))";
    let crowd = Crowd::new()
        .walkable(Area::wkt(plan).unwrap())
        .goal("east", area(500_002.0, 4_000_005.0, 500_004.0, 4_000_006.0));
    assert!(evacuated(&mut on_cpu(&Scene::new().crowd(crowd.group(one(500_000.5, 4_000_001.0)))), 6.0) > 3.0);
}

#[test]
fn people_take_stairs_a_ramp_and_a_doorway_in_the_scenes_own_geometry() {
    let block = |size: [f32; 3], at: [f64; 3]| Body::fixed(Shape::cuboid(size)).position(at);
    let ramp = block([4.0, 0.1, 2.0], [8.9, 0.45, 0.0]).rotation(Quat::from_rotation_z(-0.26));
    let mut scene = Scene::new()
        .body(block([15.0, 0.2, 2.0], [6.5, -0.1, 0.0]))
        .body(ramp)
        .body(block([2.4, 1.02, 2.0], [5.8, 0.51, 0.0]));
    for stair in 1..=5_u8 {
        scene = scene.body(block(
            [0.3, 0.17 * f32::from(stair), 2.0],
            [2.95 + 0.3 * f64::from(stair), 0.085 * f64::from(stair), 0.0],
        ));
    }
    let (wall, lintel) = (block([0.1, 2.0, 1.1], [1.5, 1.0, 0.45]), block([0.3, 0.5, 2.0], [1.5, 2.25, 0.0]));
    let crowd = Crowd::new().goal("east", area(12.0, -1.0, 13.0, 1.0)).group(one(0.0, -0.5));
    on_both(&scene.body(wall).body(lintel).crowd(crowd), |world| {
        let highest = (1..=16).map(|time| first(world, f64::from(time) / 2.0).position.y).fold(0.0, f64::max);
        near(highest, 1.02 + 0.85, 0.04);
        evacuated(world, 11.5);
    });
}

#[test]
fn a_walker_pushes_a_light_crate_and_not_a_heavy_one() {
    for (mass, passes) in [(8.0, true), (2000.0, false)] {
        let plug = Body::dynamic(Shape::cuboid([0.4, 0.5, 0.9])).name("crate").position([1.6, 0.25, -0.5]).mass(mass);
        on_both(&Scene::new().body(plug).crowd(corridor(9.0, 1.0).group(one(1.0, 0.5))), |world| {
            assert_eq!(first(world, 1.5).position.x > 2.0, passes);
            assert_eq!(world.the("crate").position.x > 2.2, passes);
        });
    }
}

#[test]
fn blasts_gales_and_floods_push_people_but_not_through_walls() {
    let hall = Scene::new().crowd(corridor(40.0, 3.0).group(one(20.0, 1.0)));
    let flood = Zone::new(Shape::cuboid([40.0, 1.2, 3.0]))
        .position([20.0, 0.6, -1.5])
        .water(Water::default().flow([-6.0, 0.0, 0.0]));
    let gale = Zone::everywhere().wind(Wind::default().velocity([-60.0, 0.0, 0.0]));
    for scene in [
        hall.clone().zone(flood),
        hall.clone().zone(gale),
        hall.action(Action::explode(0.0, [20.5, 0.85, -1.5], 9.0, 60.0)),
    ] {
        on_both(&scene, |world| {
            let walker = first(world, 0.8);
            assert!(walker.position.x < 19.7 && walker.position.z < -0.17, "{walker:?}");
        });
    }
}

#[test]
fn people_take_the_nearer_goal_come_from_sources_and_turn_when_told() {
    let source = Group::within(area(9.0, 0.0, 10.0, 3.0), 0).name("late").goal("east").source(4.0, 0.5, Some(2.5));
    let crowd = corridor(14.0, 3.0).group(one(3.0, 1.0).goal("west")).group(one(8.0, 2.0).name("turner")).group(source);
    let mut world = on_cpu(&Scene::new().events(EventFilter::default()).crowd(crowd).action(Action::set_goal(
        1.0,
        "turner",
        &["west"],
    )));
    world.run_to(0.2).add_group(Group::within(area(11.0, 0.0, 13.0, 3.0), 5).goal("east")).unwrap();
    evacuated(&mut world, 14.0);
    let west = world
        .drain_events()
        .into_iter()
        .filter(|event| matches!(&event.kind, EventKind::Arrive { goal, .. } if &**goal == "west"));
    assert_eq!((west.count(), world.evacuation().unwrap().people), (2, 15));
}

#[test]
fn people_go_round_a_slab_that_lands_in_their_way() {
    let plan = Area::wkt("POLYGON ((0 0, 12 0, 12 7, 0 7, 0 0), (5 2, 6 2, 6 5, 5 5, 5 2))").unwrap();
    let crowd = Crowd::new().walkable(plan).goal("east", area(11.0, 0.0, 12.0, 2.0)).group(one(1.0, 1.0));
    let slab = Body::dynamic(Shape::cuboid([1.0, 1.5, 1.9])).position([5.5, 1.0, -1.0]).mass(5000.0);
    on_both(&Scene::new().crowd(crowd).body(slab), |world| assert!(first(world, 5.0).position.z < -4.5));
}

#[test]
fn a_jam_at_one_door_sends_people_to_another() {
    let plan = "POLYGON ((0 0, 14 0, 14 14, 0 14, 0 0), (10 0.01, 10.3 0.01, 10.3 3, 10 3, 10 0.01), \
        (10 3.9, 10.3 3.9, 10.3 11, 10 11, 10 3.9), (10 11.9, 10.3 11.9, 10.3 13.99, 10 13.99, 10 11.9))";
    let crowd = Crowd::new().walkable(Area::wkt(plan).unwrap()).goal("east", area(12.0, 0.0, 14.0, 14.0));
    let mut world = on_cpu(&Scene::new().crowd(crowd.group(Group::within(area(0.0, 0.0, 9.0, 6.0), 120).goal("east"))));
    let far = world.run_to(25.0).agents().unwrap().iter().filter(|agent| agent.position.z < -9.0).count();
    assert!(far > 5, "{far}");
    evacuated(&mut world, 70.0);
}

#[test]
fn lanes_form_in_counterflow() {
    let side = |u: f64, goal| Group::within(area(u, 0.0, u + 12.0, 4.0), 40).name(goal).goal(goal);
    let mut world = on_cpu(&Scene::new().crowd(corridor(40.0, 4.0).group(side(6.0, "east")).group(side(22.0, "west"))));
    let agents = world.run_to(8.0).agents().unwrap();
    // Of those in line with each other within 3 m, the share who go the same way. Unsorted, it would be a half.
    let pairs = agents.iter().flat_map(|a| agents.iter().filter(move |b| a.id < b.id).map(move |b| (a, b)));
    let in_line: Vec<_> = pairs
        .filter(|(a, b)| (a.position.z - b.position.z).abs() < 0.2 && a.position.distance(b.position) < 3.0)
        .collect();
    let same = in_line.iter().filter(|(a, b)| world.name(a.id).unwrap() == world.name(b.id).unwrap()).count();
    assert!(same * 4 > in_line.len() * 3, "{same} of {}", in_line.len());
    evacuated(&mut world, 60.0);
}

#[test]
fn speeds_are_normal_and_cut_at_three_deviations_and_nobody_starts_on_another() {
    let group = Group::within(area(0.0, 0.0, 20.0, 20.0), 700).goal("east");
    let agents =
        on_cpu(&Scene::new().crowd(corridor(30.0, 20.0).group(group.clone()).group(group.clone()))).agents().unwrap();
    let mean = |of: &dyn Fn(f32) -> f32| agents.iter().map(|agent| of(agent.free_speed)).sum::<f32>() / 1400.0;
    near(mean(&|speed| speed), 1.34, 0.02);
    near(mean(&|speed| (speed - 1.34).powi(2)).sqrt(), 0.257, 0.015);
    assert!(agents.iter().all(|a| (a.free_speed - 1.34).abs() <= 0.78
        && agents.iter().all(|b| a.id == b.id || a.position.distance(b.position) > 0.359)));
}

#[test]
fn a_crowd_among_bodies_and_zones_agrees_on_both_backends_and_repeats() {
    let side = |u: f64, goal| Group::within(area(u, 0.0, u + 3.0, 2.5), 25).goal(goal);
    let scene = Scene::new()
        .crowd(corridor(8.0, 2.5).group(side(0.6, "east")).group(side(3.8, "west")).group(one(6.9, 1.0)))
        .body(cube("crate", 0.4, [3.0, 2.2, -1.0]).mass(20.0).grid(Grid::new([3, 1, 1], [0.7; 3])))
        .zone(
            Zone::new(Shape::sphere(1.0)).position([4.0, 0.0, -1.0]).wind(Wind::default().velocity([0.0, 0.0, 20.0])),
        );
    let report = rockfall::verify(&scene, gpu(), 60).unwrap();
    assert!(report.first_difference.is_none(), "{}", report.first_difference.unwrap());
    assert!(report.stages.iter().any(|stage| stage.name == "grains/steer" && stage.compared > 2500), "{report:?}");
    let hash = || World::with_gpu(&scene, gpu()).unwrap().run_to(1.2).state_hash().unwrap();
    assert_eq!(hash(), hash());
}

#[test]
fn a_crowd_that_cannot_be_says_where() {
    for (text, why) in [
        ("POLYGON ((0 0, 4 0, 4 x, 0 0))", "a number at character 23"),
        ("POLYGON ((0 0, 4 0, 4 4, 0 4))", "does not end where it starts, at (0 0)"),
        ("POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))", "crosses itself at (2 2)"),
        ("LINESTRING (0 0, 1 1)", "expected POLYGON"),
        ("POLYGON EMPTY", "must have a polygon"),
    ] {
        let error = Area::wkt(text).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
    let apart = Area::wkt("MULTIPOLYGON (((0 0, 4 0, 4 4, 0 4, 0 0)), ((5 0, 9 0, 9 4, 5 4, 5 0)))").unwrap();
    for (crowd, why) in [
        (corridor(9.0, 4.0).walkable(apart).group(one(2.0, 3.0)), "no floor at (2 3) from which a goal can be reached"),
        (
            corridor(9.0, 4.0).group(Group::within(area(1.0, 0.0, 3.0, 4.0), 200).goal("east")),
            "people fit in its area around (2 2)",
        ),
        (corridor(9.0, 4.0).group(Group::at([[1.0, 1.0]]).goal("eats")), "the nearest name is \"east\""),
    ] {
        let error = World::new(&Scene::new().crowd(crowd), rockfall::Backend::Cpu).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}
