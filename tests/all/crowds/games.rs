//! Goals that move or keep people, edits of one person, and what notices people.

use rockfall::{
    Area, Backend, Body, Character, Crowd, Error, EventFilter, EventKind, FlowLine, Goal, Group, Query, Scene, Shape,
    World, Zone,
    glam::{DVec3, Quat},
};

use super::{area, buildings::house, corridor, evacuated, first, one};
use crate::support::*;

#[test]
fn a_chaser_goes_round_a_wall_to_a_character_and_is_not_caught_through_it() {
    let plan = Area::wkt("POLYGON ((0 0, 6 0, 6 4, 0 4, 0 2.1, 4 2.1, 4 1.9, 0 1.9, 0 0))").unwrap();
    let crowd = Crowd::new().walkable(plan).with_goal(Goal::follow("east", "hero", 1.5)).group(one(1.0, 1.5));
    let hero = Character::default().name("hero").position([1.0, 0.9, -2.6]).drive([0.1, 0.0, 0.0]);
    on_both(&Scene::new().crowd(crowd).character(hero), |world| {
        assert!(first(world, 2.0).position.x > 3.0);
        near(evacuated(world, 5.0), 4.5, 0.3);
    });
}

#[test]
fn followers_stop_at_their_goal_go_on_when_it_does_and_stand_once_it_has_gone() {
    let cart = Body::kinematic(Shape::cuboid([0.3; 3])).name("cart").position([4.0, 0.5, -1.5]);
    let crowd = corridor(20.0, 3.0).with_goal(Goal::follow("cart", "cart", 1.5).stay(true));
    let crowd = crowd.group(Group::at([[1.0, 1.5]]).speed_sd(0.0).goal("cart"));
    let mut world = on_cpu(&Scene::new().events(EventFilter::default()).crowd(crowd).body(cart));
    let cart = world.id("cart");
    for (time, velocity, at) in [(4.0, 3.0, 3.0), (6.0, 0.0, 5.2), (12.0, 0.0, 9.0)] {
        near(first(&mut world, time).position.x, at, 0.4);
        world.set_velocity(cart, [velocity, 0.0, 0.0]).unwrap();
    }
    world.teleport(cart, [18.0, 0.5, -1.5]).unwrap();
    world.run_to(13.0).remove(cart).unwrap();
    assert!(first(&mut world, 14.0).velocity.length() < 1e-3);
    assert_eq!(world.drain_events().iter().filter(|event| matches!(event.kind, EventKind::Arrive { .. })).count(), 1);
}

#[test]
fn those_who_stay_make_room_and_come_to_rest() {
    let crowd = corridor(12.0, 6.0).with_goal(Goal::area("yard", area(7.0, 1.5, 10.0, 4.5)).stay(true));
    let mut world = on_cpu(
        &Scene::new().crowd(crowd.group(Group::within(area(0.0, 0.0, 5.0, 6.0), 20).name("guest").goal("yard"))),
    );
    evacuated(&mut world, 30.0);
    let agents = world.agents().unwrap();
    let is_settled = |agent: &rockfall::AgentState| {
        (agent.position - DVec3::new(8.5, 0.85, -3.0)).abs().max_element() < 1.6 && agent.velocity.length() < 1e-3
    };
    assert!(agents.len() == 20 && agents.iter().all(is_settled), "{agents:?}");
    world.set_goal("guest", &["east"]).unwrap();
    evacuated(&mut world, 45.0);
    assert_eq!(world.agents().unwrap(), []);
}

#[test]
fn one_person_can_be_sent_elsewhere_slowed_and_moved() {
    let three = Group::at([[5.0, 1.0], [5.0, 3.0], [5.0, 5.0]]).speed_sd(0.0).goal("east");
    on_both(
        &Scene::new().body(ball("ball", 0.1, [1.0, 0.1, -0.3])).crowd(corridor(400.0, 6.0).group(three)),
        |world| {
            let ids: Vec<_> = world.agents().unwrap().iter().map(|agent| agent.id).collect();
            world.set_agent_goal(ids[0], &["west"]).unwrap();
            world.set_agent_speed(ids[1], 0.5).unwrap();
            world.teleport_agent(ids[1], [300.0, 0.85, -3.0]).unwrap();
            assert!(matches!(world.set_agent_speed(world.id("ball"), 1.0), Err(Error::StaleId(_))));
            assert!(
                world.set_agent_speed(ids[2], f32::NAN).is_err() && world.set_agent_goal(ids[2], &["north"]).is_err()
            );
            let agents = world.run_to(1.0).agents().unwrap();
            agents.iter().zip([-1.34, 0.5, 1.34]).for_each(|(agent, speed)| near(agent.velocity.x, speed, 0.01));
            near(agents[1].position.x, 300.45, 0.02);
            world.set_agent_goal(ids[0], &[]).unwrap();
            near(first(world, 2.2).velocity.x, 1.34, 0.02);
        },
    );
}

#[test]
fn zones_contacts_and_lines_notice_people_when_asked_to() {
    let pad = |name: &str| Zone::new(Shape::cuboid([1.0, 0.1, 2.0])).name(name).position([2.5, 0.05, -0.5]);
    let crowd = corridor(5.0, 1.0).line(FlowLine::new("gate", [3.0, 0.0], [3.0, 1.0])).line(FlowLine::new(
        "aside",
        [2.0, 0.8],
        [2.0, 1.0],
    ));
    let scene = Scene::new()
        .events(EventFilter::default().people(true).zones(false).layers(2))
        .crowd(crowd.group(one(1.0, 0.5).layers(2)))
        .zone(pad("pad").report_people(true))
        .zone(pad("deaf").report_particles(true))
        .zone(Zone::everywhere().name("all").count_people(true))
        .body(cube("box", 0.4, [2.0, 0.2, -0.5]).mass(1.0));
    on_both(&scene, |world| {
        let (walker, all) = (first(world, 0.5).id, world.zones_named("all").next().unwrap());
        assert_eq!(world.people_in(all).unwrap(), 1);
        evacuated(world, 3.2);
        let (mut open, mut told) = (0, Vec::new());
        for event in world.drain_events() {
            match event.kind {
                EventKind::ContactBegin { body, other, impulse, normal, .. } => {
                    assert!((body, other) == (walker, world.id("box")) && impulse > 0.0 && normal.x < -0.5);
                    told.extend(told.is_empty().then(|| "touch".into()));
                    open += 1;
                }
                EventKind::ContactEnd { .. } => open -= 1,
                EventKind::ZoneEnter { name, .. } | EventKind::ZoneExit { name, .. } => told.push(name),
                EventKind::Cross { line, forward: true, .. } => told.push(line),
                _ => {}
            }
        }
        assert_eq!((open, told.join(" "), world.people_in(all).unwrap()), (0, "touch pad pad gate".into(), 0));
        let flow = world.line_flow("gate").unwrap();
        assert!((flow.forward, flow.backward) == (1, 0) && (flow.first - 1.7).abs() < 0.1, "{flow:?}");
    });
}

#[test]
fn queries_meet_a_persons_capsule_when_asked_to() {
    on_both(&Scene::new().crowd(corridor(9.0, 4.0).group(one(4.0, 2.0))), |world| {
        let beam = Shape::cuboid([0.2, 2.0, 0.2]);
        let queries = [
            (Query::ray([1.0, 1.4, -2.0], [1.0, 0.0, 0.0]), 2.82),
            (Query::ray([4.0, 2.7, -2.0], [0.0, -1.0, 0.0]), 1.0),
            (Query::cast(Shape::sphere(0.3), [4.0, 0.4, -0.5], [0.0, 0.0, -1.0]), 1.02),
            (Query::cast(beam, [1.0, 1.2, -2.0], [1.0, 0.0, 0.0]).rotation(Quat::from_rotation_x(1.0)), 2.72),
        ];
        for (query, distance) in queries {
            let hits = world.query(&[query.clone().people(true), query.particles(true)]).unwrap();
            near(hits.first(0).unwrap().distance, distance, 2e-3);
            assert_eq!(
                [0, 1].map(|index| world.name(hits.first(index).unwrap().body).unwrap() == "walker"),
                [true, false]
            );
        }
    });
}

/// Every feature of a crowd is at work within two seconds.
fn busy() -> Scene {
    let crowd = house()
        .with_goal(Goal::follow("catch", "ball", 0.8))
        .with_goal(Goal::area("corner", area(2.0, 0.0, 4.0, 1.0)).storey("upper").stay(true))
        .line(FlowLine::new("head", [3.5, 0.0], [3.5, 3.0]).storey("upper"))
        .group(Group::within(area(2.0, 1.0, 4.0, 3.0), 9).storey("upper").delay(0.0, 0.6).goal("catch"))
        .group(Group::within(area(0.0, 0.0, 2.0, 3.0), 5).storey("upper").radius(0.14).goal("corner"))
        .group(Group::within(area(2.0, 0.0, 4.0, 3.0), 4).goal("attic").source(2.0, 0.0, None));
    Scene::new()
        .events(EventFilter::default().people(true))
        .crowd(crowd)
        .body(ball("ball", 0.2, [0.5, 0.2, -2.5]).velocity([1.0, 0.0, 0.0]))
        .body(cube("rubble", 0.5, [1.5, 0.25, -1.0]))
        .zone(Zone::new(Shape::sphere(1.0)).position([3.5, 3.0, -1.5]).report_people(true))
        .ray("eye", Query::ray([0.1, 3.5, -1.7], [1.0, 0.0, 0.0]).people(true))
}

#[test]
fn a_busy_building_agrees_on_both_backends() {
    let report = rockfall::verify(&busy(), gpu(), 110).unwrap();
    assert!(report.first_difference.is_none(), "{}", report.first_difference.unwrap());
}

#[test]
fn a_busy_building_goes_on_from_a_snapshot_taken_in_the_midst_of_rerouting() {
    on_both(&busy(), |world| {
        let again = |world: &mut World| match world.backend() {
            Backend::Gpu => world.snapshot().unwrap().restore_on(gpu()).unwrap(),
            backend => world.snapshot().unwrap().restore(backend).unwrap(),
        };
        let person = first(world, 0.1).id;
        world.set_agent_goal(person, &["east"]).unwrap();
        let mut resumed = again(world);
        for step in (7..=140).step_by(if world.backend() == Backend::Cpu { 3 } else { 19 }) {
            resumed = again(resumed.run_to(f64::from(step) / 60.0));
            assert_eq!(
                resumed.state_hash().unwrap(),
                world.run_to(f64::from(step) / 60.0).state_hash().unwrap(),
                "at {step}"
            );
            assert_eq!(
                (resumed.drain_events(), resumed.line_flow("head").unwrap()),
                (world.drain_events(), world.line_flow("head").unwrap())
            );
        }
        assert!(world.line_flow("head").unwrap().forward > 0 && world.evacuation().unwrap().arrived > 0);
    });
}
