//! How people walk among each other, and which gaps they take.

use rockfall::{Area, Crowd, Group, Scene, Settings};

use super::{area, corridor, evacuated, one};
use crate::support::*;

/// Rooms 5 m square on either side of a door at u = 5.
fn two_rooms(door: f64) -> Crowd {
    let (low, high) = (2.5 - door / 2.0, 2.5 + door / 2.0);
    let outline =
        format!("0 0, 5 0, 5 {low}, 5.2 {low}, 5.2 0, 10 0, 10 5, 5.2 5, 5.2 {high}, 5 {high}, 5 5, 0 5, 0 0");
    corridor(10.0, 5.0).walkable(Area::wkt(&format!("POLYGON (({outline}))")).unwrap())
}

#[test]
fn two_streams_pass_through_any_door_or_corridor_that_one_person_fits() {
    for (seed, door) in [(1, 1.0), (2, 0.6), (3, 0.4)] {
        let side = |u: f64, goal| Group::within(area(u, 0.0, u + 3.0, 5.0), 12).goal(goal);
        let crowd = two_rooms(door).group(side(1.0, "east")).group(side(6.0, "west"));
        evacuated(&mut on_cpu(&Scene::new().settings(Settings::default().seed(seed)).crowd(crowd)), 55.0);
    }
    let file = |u: f64, goal| Group::at([0.0, 0.7, 1.4].map(|more| [u + more, 0.2])).goal(goal);
    let crowd = corridor(8.0, 0.4).group(file(1.5, "east")).group(file(4.5, "west"));
    evacuated(&mut on_cpu(&Scene::new().crowd(crowd)), 30.0);
}

#[test]
fn a_queue_passes_a_half_metre_door_at_the_measured_rate_and_nobody_is_crushed() {
    let crowd = two_rooms(0.5).group(Group::within(area(0.0, 0.0, 5.0, 5.0), 40).goal("east"));
    let mut world = on_cpu(&Scene::new().crowd(crowd));
    let agents = world.run_to(10.0).agents().unwrap();
    assert!(agents.iter().all(|a| agents.iter().all(|b| a.id == b.id || a.position.distance(b.position) > 0.22)));
    // 74 gaps took 65 s in the experiment, and the first and last have about 4 m to walk.
    near(evacuated(&mut world, 50.0), 39.0 * 65.0 / 74.0 + 3.5, 6.0);
}

#[test]
fn speed_follows_weidmanns_curve() {
    for density in [1.0, 2.0, 3.5] {
        let group = Group::within(area(0.0, 0.0, 50.0, 3.0), (150.0 * density) as u32).goal("east");
        let agents = on_cpu(&Scene::new().crowd(corridor(70.0, 3.0).group(group))).run_to(12.0).agents().unwrap();
        let middle: Vec<_> = agents.iter().filter(|agent| (18.0..40.0).contains(&agent.position.x)).collect();
        let speed = middle.iter().map(|agent| agent.velocity.x).sum::<f32>() / middle.len() as f32;
        near(speed, 1.34 * (1.0 - (-1.913_f64 * (1.0 / density - 1.0 / 5.4)).exp()), 0.1);
    }
}

#[test]
fn each_size_of_person_takes_the_gaps_that_it_fits_on_a_site_of_any_size() {
    for half in [12.0, 300.0] {
        // A slanting wall has a gap of 0.42 m in the middle, and ends 6 m to each side.
        let turned = |u: f64, v: f64| format!("{} {}", 0.8 * u - 0.6 * v, 0.6 * u + 0.8 * v);
        let wall = |near: f64, far: f64| {
            [(0.0, near), (0.2, near), (0.2, far), (0.0, far), (0.0, near)].map(|(u, v)| turned(u, v)).join(", ")
        };
        let site = format!("-{half} -{half}, {half} -{half}, {half} {half}, -{half} {half}, -{half} -{half}");
        let plan = Area::wkt(&format!("POLYGON (({site}), ({}), ({}))", wall(0.21, 6.0), wall(-0.21, -6.0))).unwrap();
        for (radius, fits) in [(0.2, true), (0.22, false)] {
            let crowd = Crowd::new().walkable(plan.clone()).goal("east", area(1.2, 0.8, 2.2, 1.8));
            let seconds =
                evacuated(&mut on_cpu(&Scene::new().crowd(crowd.group(one(-1.6, -1.2).radius(radius)))), 14.0);
            assert_eq!(seconds < 5.0, fits, "{radius} m took {seconds} s on a site of {half} m");
        }
    }
}

#[test]
fn a_straight_way_stays_straight_across_cells_of_every_size() {
    let crowd = corridor(900.0, 900.0).group(one(3.0, 1.3)).group(one(3.0, 450.0));
    for (agent, v) in on_cpu(&Scene::new().crowd(crowd)).run_to(15.0).agents().unwrap().iter().zip([1.3, 450.0]) {
        near(-agent.position.z, v, 0.05);
    }
}

#[test]
fn rows_of_seats_are_filled_and_emptied() {
    let seats = (0..4).map(|row| 1.0 + 0.9 * f64::from(row));
    let seats = seats.map(|v| format!(", (1 {v}, 5 {v}, 5 {0}, 1 {0}, 1 {v})", v + 0.5)).collect::<String>();
    let plan = Area::wkt(&format!("POLYGON ((0 0, 8 0, 8 5, 0 5, 0 0){seats})")).unwrap();
    let crowd = corridor(8.0, 5.0).walkable(plan).group(Group::within(area(1.0, 1.0, 5.0, 4.2), 15).goal("east"));
    let mut world = on_cpu(&Scene::new().crowd(crowd));
    for agent in world.agents().unwrap() {
        near((-agent.position.z - 1.0).rem_euclid(0.9), 0.7, 0.021);
    }
    evacuated(&mut world, 15.0);
}
