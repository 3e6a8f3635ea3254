//! Zones and queries that ask for particles.

use rockfall::{Emitter, EventKind, Grid, Query, Scene, Settings, Shape, World, Zone, glam::Vec3};

use super::grain;
use crate::support::*;

/// The steps at which particles entered, and those at which they left.
fn crossings(world: &mut World) -> [Vec<u64>; 2] {
    world.wait().unwrap();
    let events = world.drain_events();
    let steps = |is_wanted: fn(&EventKind) -> bool| {
        events.iter().filter(|event| is_wanted(&event.kind)).map(|event| event.step).collect()
    };
    [
        steps(|kind| matches!(kind, EventKind::ZoneEnter { .. })),
        steps(|kind| matches!(kind, EventKind::ZoneExit { .. })),
    ]
}

#[test]
fn a_zone_reports_each_particle_that_passes_dies_or_strays() {
    let scene = Scene::new()
        .settings(Settings::default().gravity([0.0; 3]).bounds([-9.0; 3], [9.0, 0.42, 9.0]))
        .zone(Zone::new(Shape::cuboid([1.0; 3])).name("gate").report_particles(true))
        .zone(Zone::everywhere().name("quiet"))
        .particles(grain([-0.75, 0.0, 0.0]).velocity([6.0, 0.0, 0.0]))
        .particles(grain([0.0, 0.0, 0.3]).lifetime(0.1))
        .particles(grain([0.0, 0.0, -0.3]).velocity([0.0, 3.0, 0.0]));
    on_both(&scene, |world| assert_eq!(crossings(world.run_to(0.3)), [vec![1, 1, 3], vec![7, 9, 13]]));
}

#[test]
fn a_zone_counts_sleepers_and_follows_its_own_moves_and_a_snapshot() {
    let row = grain([0.0, 0.05, 0.0]).grid(Grid::new([10, 1, 1], [0.2; 3]));
    let zone = Zone::new(Shape::sphere(0.5)).name("bin").report_particles(true);
    on_both(&Scene::new().body(ground()).particles(row).zone(zone), |world| {
        let bin = world.zones_named("bin").next().unwrap();
        assert_eq!((world.run_to(1.0).particles_in(bin).unwrap(), crossings(world)), (3, [vec![1; 3], vec![]]));
        let snapshot = world.snapshot().unwrap();
        let mut copy =
            world.gpu().map_or_else(|| snapshot.restore(world.backend()), |gpu| snapshot.restore_on(gpu)).unwrap();
        for world in [&mut *world, &mut copy] {
            world.move_zone(bin, [0.8, 0.0, 0.0]).unwrap();
            assert_eq!(
                (world.run_to(1.1).particles_in(bin).unwrap(), crossings(world)),
                (5, [vec![61; 4], vec![61; 2]])
            );
            world.sense().unwrap();
            assert!(matches!(world.drain_events()[0].kind, EventKind::ZoneCount { particles: 5, .. }));
            world.remove_zone(bin).unwrap();
            assert_eq!(crossings(world.run_to(1.2)), [vec![], vec![67; 5]]);
        }
    });
}

#[test]
fn a_zone_that_only_counts_gives_no_events() {
    let sparks = Emitter::particles(grain([0.0; 3]).collide(false).lifetime(0.25)).per_second(1200.0);
    on_both(&weightless().emitter(sparks).zone(Zone::everywhere().name("all").count_particles(true)), |world| {
        let zone = world.zones_named("all").next().unwrap();
        assert_eq!((world.run_to(0.5).particles_in(zone).unwrap(), world.drain_events()), (300, vec![]));
    });
}

#[test]
fn queries_hit_particles_only_when_they_ask() {
    let lattice = grain([0.0, 1.0, 0.0]).grid(Grid::new([8, 8, 8], [0.25; 3]));
    on_both(&weightless().body(ground()).particles(lattice), |world| {
        let grains = world.run_to(0.02).particles().unwrap();
        let ray = Query::ray([0.03, 9.0, 0.0], [0.0, -1.0, 0.0]);
        let queries = [
            ray.clone(),
            ray.clone().particles(true),
            ray.clone().particles(true).every(true),
            ray.particles(true).mask(0),
            Query::cast(Shape::cuboid([0.2; 3]), [-2.0, 1.0, 0.0], [1.0, 0.0, 0.0]).particles(true),
            Query::overlap(Shape::sphere(0.21), [0.5, 1.5, 0.5]).particles(true),
        ];
        let hits = world.query(&queries).unwrap();
        assert_eq!(hits.iter().map(<[_]>::len).collect::<Vec<_>>(), [1, 1, 9, 0, 1, 7]);
        let [floor, top, side] = [0, 1, 4].map(|query| hits.first(query).unwrap());
        assert_eq!([floor.body, top.body, side.body], [world.id("ground"), grains[56].id, grains[0].id]);
        near(top.distance, 9.0 - 2.75 - 0.04, 1e-4);
        assert!(top.normal.abs_diff_eq(Vec3::new(0.6, 0.8, 0.0), 1e-3), "{top:?}");
        near(side.distance, 1.85, 1e-4);
        near(hits.of(5)[0].depth, 0.26, 1e-4);
    });
}
