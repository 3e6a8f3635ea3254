//! Storeys, stairs, delays and plans.

use rockfall::{Area, Backend, Body, Crowd, Goal, Group, Scene, Shape, Stair, Storey, World, glam::DVec3};

use super::{area, corridor, evacuated, first, one};
use crate::support::*;

/// Two rooms on one plan, 2.6 m apart, with two flights and a landing at the east end.
pub fn house() -> Crowd {
    let flight = |from, foot: f64, to, head: f64, v: f64| {
        Stair::new(from, [[foot, v], [foot, v + 1.0]], to, [[head, v], [head, v + 1.0]])
    };
    Crowd::new()
        .walkable(area(0.0, 0.0, 4.0, 3.0))
        .storey(Storey::new("landing", 1.3).walkable(area(6.0, 0.0, 7.0, 2.2)))
        .storey(Storey::new("upper", 2.6).walkable(area(0.0, 0.0, 4.0, 3.0)))
        .stair(flight("ground", 4.0, "landing", 6.0, 0.0).speed_up(1.0).speed_down(0.5))
        .stair(flight("landing", 6.0, "upper", 4.0, 1.2).speed_up(1.0))
        .goal("east", area(0.0, 0.0, 1.0, 3.0))
        .with_goal(Goal::area("attic", area(0.0, 0.0, 1.0, 3.0)).storey("upper"))
}

#[test]
fn people_take_the_stairs_at_their_speeds_to_an_exit_right_under_them() {
    on_both(&Scene::new().crowd(house().group(one(0.5, 1.7).storey("upper"))), |world| {
        near(first(world, 0.0).position.y, 2.6 + 0.85, 1e-3);
        let track: Vec<_> = (1..=44).map(|quarter| first(world, f64::from(quarter) / 4.0)).collect();
        for (heights, speed) in [(2.5..3.1, 0.7), (1.2..1.8, -0.5)] {
            let on_flight: Vec<_> = track.iter().filter(|state| heights.contains(&state.position.y)).collect();
            assert!(
                on_flight.len() > 3 && on_flight.iter().all(|state| (state.velocity.x - speed).abs() < 0.03),
                "{on_flight:?}"
            );
        }
        evacuated(world, 16.0);
    });
    let climber = Group::at([[2.0, 0.5]]).speed(0.67).speed_sd(0.0).goal("attic");
    let mut world = on_cpu(&Scene::new().crowd(house().group(climber)));
    near(first(&mut world, 5.0).velocity.x, 0.5, 0.02);
    evacuated(&mut world, 25.0);
}

#[test]
fn a_level_mesh_may_have_a_ramp_a_bridge_and_a_road_under_it() {
    // The ramp climbs east, and the bridge turns north over the road. Neither has a rail.
    let mut corners = Vec::new();
    for [u0, u1, v0, v1, y0, y1] in
        [[-9.0, 9.0, -9.0, 9.0, 0.0, 0.0], [-6.0, 0.0, -4.0, -2.5, 0.0, 2.4], [0.0, 1.5, -4.0, 5.0, 2.4, 2.4]]
    {
        corners.extend([[u0, y0, -v0], [u1, y1, -v0], [u1, y1, -v1], [u0, y0, -v1]].map(DVec3::from));
    }
    let triangles = [0, 4, 8].map(|first| [[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    let level = Body::fixed(Shape::mesh(corners, triangles.as_flattened()).unwrap());
    let crowd = Crowd::new()
        .storey(Storey::new("bridge", 2.4))
        .with_goal(Goal::area("east", area(0.0, 4.0, 1.5, 5.0)).storey("bridge"))
        .with_goal(Goal::area("beyond", area(5.0, 0.0, 6.0, 2.0)).storey("ground"))
        .group(Group::at([[0.7, 4.5], [-7.0, -3.0], [-7.5, -3.6]]).speed_sd(0.0).goal("east"))
        .group(Group::at([[-3.0, 1.0]]).speed_sd(0.0).goal("beyond"));
    let mut world = on_cpu(&Scene::new().body(level).crowd(crowd));
    let under = *world.run_to(2.9).agents().unwrap().last().unwrap();
    assert!(under.position.distance(DVec3::new(0.7, 0.85, -1.0)) < 0.2, "{under:?}");
    assert!(evacuated(&mut world, 26.0) > 15.0);
}

#[test]
fn an_edge_that_is_undercut_is_stepped_off() {
    // A deck 0.15 m over the ground, whose end slopes back beneath it.
    let corners = [[-3.0, 0.15], [0.0, 0.15], [-0.5, -0.85]].map(|[x, y]| [-2.0, 2.0].map(|z| DVec3::new(x, y, z)));
    let deck = Shape::mesh(corners.as_flattened().to_vec(), &[[0, 1, 3], [0, 3, 2], [2, 3, 5], [2, 5, 4]]).unwrap();
    let crowd = Crowd::new().goal("east", area(2.0, -1.0, 3.0, 1.0)).group(one(-2.0, 0.0));
    let scene = Scene::new().body(Body::fixed(Shape::plane())).body(Body::fixed(deck)).crowd(crowd);
    on_both(&scene, |world| assert!(evacuated(world, 4.0) > 2.5));
}

#[test]
fn each_person_stands_for_its_delay() {
    let row = Group::at((0..30).map(|row| [1.0, 1.0 + f64::from(row)])).speed_sd(0.0).delay(1.0, 3.0).goal("east");
    on_both(&Scene::new().crowd(corridor(9.0, 31.0).group(row)), |world| {
        let moved = [0.95, 2.05, 3.2]
            .map(|time| world.run_to(time).agents().unwrap().iter().filter(|agent| agent.position.x > 1.001).count());
        assert!(moved[0] == 0 && (8..=22).contains(&moved[1]) && moved[2] == 30, "{moved:?}");
    });
}

#[test]
fn plans_load_as_drawing_programs_save_them() {
    for plan in [
        // Rooms that a hairline parts, one clockwise, beside a sliver.
        "MULTIPOLYGON (((0 0, 3.9495 0, 3.9495 2, 0 2, 0 0)), ((3.9505 -1, 3.9505 3, 8 3, 8 -1, 3.9505 -1)), ((1 1, 2 1, 1 1, 1 1)))",
        // Repeated points, a spike, a tiny loop, and an end that just misses the start.
        "POLYGON ((0 0, 0 0, 4 0, 4 -3, 4 0, 8.002 0, 8 -0.002, 8 2, 8 2, 0 2, 0.0004 0))",
        // Holes that touch the outline, touch each other, overlap, and stick out.
        "POLYGON ((0 0, 8 0, 8 2, 0 2, 0 0), (2 0, 3 0.3, 2 0.3, 2 0), (3 0.3, 4 0.3, 4 0.5, 3 0.3), \
            (5 1.5, 6 1.5, 6 2.1, 5 2.1, 5 1.5), (5.5 1.4, 6.5 1.4, 6.5 1.8, 5.5 1.8, 5.5 1.4))",
    ] {
        let crowd = corridor(8.0, 2.0).walkable(Area::wkt(plan).unwrap()).group(one(1.0, 1.0));
        // With a storey, the floor follows the plan.
        for crowd in [crowd.clone(), crowd.storey(Storey::new("roof", 9.0))] {
            near(evacuated(&mut on_cpu(&Scene::new().crowd(crowd)), 5.5), 6.0 / 1.34 + 0.2, 0.15);
        }
    }
}

#[test]
fn a_building_that_cannot_be_says_why() {
    let stair =
        |foot: f64, head: [[f64; 2]; 2]| Stair::new("ground", [[foot, 2.0], [foot, 3.0]], "upper", head).name("back");
    let cellar = Storey::new("cellar", -3.0).walkable(area(0.0, 0.0, 4.0, 3.0));
    for (crowd, why) in [
        (
            house().stair(stair(-1.0, [[-5.0, 2.0], [-5.0, 3.0]])),
            "is at (-1 2.5), which is not on the outline of \"ground\"",
        ),
        (house().stair(stair(0.0, [[-1.0, 2.0], [-1.0, 3.0]])), "rise 2.60 m in 1.00 m"),
        (house().stair(stair(0.0, [[-4.0, 3.0], [-4.0, 2.0]])), "the first point of each on the same side"),
        (house().storey(Storey::new("upper", 9.0)), "is that of another storey"),
        (house().group(one(1.0, 1.0).storey("uper")), "the nearest name is \"upper\""),
        (
            house().storey(cellar).group(one(2.0, 1.0).storey("cellar")),
            "group \"walker\": `positions` has no floor at (2 1) from which a goal can be reached: \"east\"",
        ),
        (house().with_goal(Goal::follow("catch", "nobody", 1.0)), "\"nobody\""),
    ] {
        let error = World::new(&Scene::new().crowd(crowd), Backend::Cpu).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}
