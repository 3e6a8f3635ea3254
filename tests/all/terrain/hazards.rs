//! Releases, and the map of where they go.

use rockfall::{HazardBand::*, Release};

use super::*;

#[test]
fn a_release_starts_apart_above_its_area_in_a_range_of_sizes() {
    let release = Release::new(rectangle([2.0, 2.0], [18.0, 12.0]), 64, 1.5).scale([0.5, 1.5]);
    let rocks = Body::dynamic(Shape::sphere(0.3)).release(release);
    on_both(&Scene::new().body(rocks).body(hill(field([21, 21], 1.0, |x, z| 0.5 * x - 0.1 * z))), |world| {
        let rocks = world.states().unwrap();
        let radius = |rock: &rockfall::BodyState| f64::from(rock.mass / 4188.79).cbrt();
        for (index, rock) in rocks.iter().enumerate() {
            let DVec3 { x, y, z } = rock.position;
            assert!((2.0..=18.0).contains(&x) && (2.0..=12.0).contains(&z), "{rock:?}");
            near(y - 0.5 * x + 0.1 * z, 1.5, 1e-3);
            assert!(
                rocks[..index]
                    .iter()
                    .all(|other| other.position.distance(rock.position) > radius(rock) + radius(other))
            );
        }
        assert_eq!(rocks.len(), 64);
        near(rocks.iter().map(radius).fold(1.0, f64::min), 0.15, 0.01);
        near(rocks.iter().map(radius).fold(0.0, f64::max), 0.45, 0.01);
    });
}

#[test]
fn a_release_with_no_room_or_no_ground_is_refused() {
    for (area, word) in [(rectangle([2.0; 2], [3.0; 2]), "independent"), (rectangle([50.0; 2], [90.0; 2]), "static")] {
        let scene = Scene::new().body(hill(level())).body(Body::dynamic(prism()).release(Release::new(area, 50, 1.0)));
        let error = World::new(&scene, Backend::Cpu).unwrap_err().to_string();
        assert!(error.contains(word), "{error}");
    }
}

#[test]
fn independent_rocks_pass_through_each_other_but_not_through_other_bodies() {
    let trials = Release::new(rectangle([5.0; 2], [5.2; 2]), 20, 1.0).independent(true);
    let scene =
        Scene::new().body(hill(level())).body(Body::dynamic(Shape::cuboid([0.5; 3])).name("rock").release(trials));
    on_both(&scene, |world| {
        world.run_to(0.8).states().unwrap().iter().for_each(|rock| near(rock.position.y, 0.25, 3e-3));
        world.spawn(cube("lid", 0.4, [5.1, 0.9, 5.1])).unwrap();
        near(world.run_to(1.5).the("lid").position.y, 0.7, 0.01);
    });
}

#[test]
fn the_map_has_a_throw_s_path_energy_and_height() {
    // It crosses five cells in each step.
    let thrown = ball("ball", 0.1, [1.0, 2.0, 3.0]).mass(2.0).velocity([150.0, 0.0, 0.0]);
    let scene = weightless().body(hill(field([41, 9], 0.5, |x, _| -0.1 * x))).body(thrown);
    on_both(&scene.body(ball("still", 0.1, [9.0, 1.0, 1.0])).hazard_map(Some("hill")), |world| {
        let map = world.run_to(0.2).hazard_map().unwrap();
        for i in 2..40 {
            assert_eq!([5, 6].map(|j| map.value(Passes, [i, j])), [Some(0.0), Some(1.0)], "{i}");
            near(map.value(Energy, [i, 6]).unwrap(), 150.0 * 150.0, 1.0);
            near(map.value(Height, [i, 6]).unwrap(), 2.0 + 0.1 * (0.5 * f64::from(i) + 0.25), 1e-3);
        }
        assert_eq!((map.value(Deposits, [18, 2]), map.band(Deposits).sum()), (Some(1.0), 1.0));
        world.remove(world.id("still")).unwrap();
        assert_eq!(world.hazard_map().unwrap().band(Deposits).sum::<f32>(), 0.0);
        world.map_hazards(None).unwrap();
        assert!(world.hazard_map().is_err());
    });
}
