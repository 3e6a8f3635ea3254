//! Height fields, and all that meets them.

#[cfg(feature = "cli")]
mod files;
mod hazards;

use rockfall::{
    Area, Backend, Body, Character, Crowd, Grid, Group, Heightfield, Material, MaterialPair, Particles, Query, Scene,
    Shape, Snapshot, World,
    glam::{DVec3, Quat, Vec3},
};

use crate::support::*;

/// Square cells from the origin toward +x and +z, with `height(x, z)` for y.
fn field(size: [u32; 2], spacing: f64, height: impl Fn(f64, f64) -> f64) -> Heightfield {
    let at = |cell: u32| height(f64::from(cell % size[0]) * spacing, f64::from(cell / size[0]) * spacing) as f32;
    Heightfield::new(size, [spacing; 2], &(0..size[0] * size[1]).map(at).collect::<Vec<_>>()).unwrap()
}

fn hill(field: Heightfield) -> Body {
    Body::fixed(Shape::heightfield(field)).name("hill")
}

fn level() -> Heightfield {
    field([41, 41], 0.5, |_, _| 0.0)
}

/// Of x and z.
fn rectangle([x0, z0]: [f64; 2], [x1, z1]: [f64; 2]) -> Area {
    Area::rectangle([x0, -z1], [x1, -z0]).unwrap()
}

#[test]
fn each_shape_rests_on_it_and_slides_over_its_seams() {
    let mut scene = awake().body(hill(level()).material(slick()));
    for ((body, height), z) in each_shape().into_iter().zip(1_u8..) {
        scene = scene.body(body.position([1.0, height, 2.0 * f64::from(z)]).velocity([6.0, 0.0, 1.3]));
    }
    on_both(&scene, |world| {
        for (state, (_, height)) in world.run_to(1.0).states().unwrap().iter().zip(each_shape()) {
            near(state.position.y, height, 2e-3);
            assert!(state.velocity.abs_diff_eq(Vec3::new(6.0, 0.0, 1.3), 0.02), "{state:?}");
        }
    });
}

#[test]
fn a_block_slides_down_it_as_down_a_plane_even_millions_of_metres_out() {
    let (tilt, far) = (0.75_f32.atan(), DVec3::new(2_600_000.0, 0.0, -5_200_000.0));
    let start = far + DVec3::new(2.0, 2998.5 + 0.25 / 0.8, 2.2);
    let block = cube("block", 0.5, start.into()).rotation(Quat::from_rotation_z(-tilt));
    on_both(&awake().body(hill(field([20, 6], 1.0, |x, _| 3000.0 - 0.75 * x)).position(far)).body(block), |world| {
        let state = world.run_to(1.5).the("block");
        near(state.velocity.length(), 1.5 * G * (0.6 - 0.5 * 0.8), 0.03);
        near((state.position - start).dot(DVec3::new(0.6, 0.8, 0.0)), 0.0, 3e-3);
    });
}

#[test]
fn it_is_solid_below_but_for_its_holes() {
    let holed =
        field([21, 21], 1.0, |x, z| if (x - 10.0).abs() < 2.5 && (z - 10.0).abs() < 2.5 { f64::NAN } else { 0.0 });
    let scene = Scene::new().body(hill(holed)).body(cube("buried", 0.5, [3.2, -0.8, 3.1]));
    let scene = scene.body(ball("fast", 0.05, [4.0, 1.0, 16.0]).velocity([10.0, -300.0, 0.0]));
    let scene = scene.body(ball("in the hole", 0.2, [10.0, -1.0, 10.0]).velocity([8.0, 0.0, 0.0]));
    on_both(&scene.body(ball("beside", 0.2, [-2.0, -3.0, 5.0]).velocity([8.0, 0.0, 0.0])), |world| {
        near(world.run_to(0.5).the("fast").position.y, 0.05, 3e-3);
        near(world.run_to(2.0).the("buried").position.y, 0.25, 0.01);
        let [inside, beside] = ["in the hole", "beside"].map(|name| world.the(name).position);
        assert!(inside.y < -10.0 && inside.x < 12.81 && beside.y < -10.0 && beside.x < -0.19, "{inside} {beside}");
    });
}

#[test]
fn queries_find_what_they_do_on_a_mesh_of_the_same_surface() {
    // Each square is flat, so it does not matter how it is halved.
    let height = |x: f64, z: f64| (0.9 * x).sin() + 0.5 * (1.3 * z).cos();
    let query = |index: u32| {
        let part = |step: f64| (f64::from(index) * step).fract();
        let from = DVec3::new(4.0 + 4.0 * part(0.819_172), 3.0, 4.0 + 4.0 * part(0.671_043));
        let way = Vec3::new(part(0.549_7) as f32 - 0.5, -0.7, part(0.381_9) as f32 - 0.5);
        match index % 3 {
            0 => Query::cast(Shape::capsule(0.2, 0.8), from, way),
            _ => Query::ray(from, way),
        }
    };
    let queries: Vec<_> = (0..90).map(query).collect();
    let expected = on_cpu(&Scene::new().body(Body::fixed(terrain([24, 24], 0.5, height)))).query(&queries).unwrap();
    on_both(&Scene::new().body(hill(field([25, 25], 0.5, height))), |world| {
        for (found, expected) in world.query(&queries).unwrap().iter().zip(expected.iter()) {
            near(found[0].distance, expected[0].distance, 1e-3);
        }
        let under = [Query::overlap(Shape::sphere(0.1), [6.0, -50.0, 6.0]), Query::ray([6.0, 3.0, 6.0], Vec3::X)];
        let hits = world.query(&under).unwrap();
        assert!(hits.first(0).is_some_and(|hit| hit.inside) && hits.first(1).is_none(), "{hits:?}");
    });
}

#[test]
fn particles_characters_and_people_stand_on_it() {
    let sand = Particles::new(0.1).position([3.0, 0.6, 8.0]).grid(Grid::new([3, 1, 3], [0.33; 3]));
    let crowd = Crowd::new().walkable(rectangle([0.5, 0.5], [9.5, 3.0])).goal("top", rectangle([8.5, 0.5], [9.5, 3.0]));
    let crowd = crowd.group(Group::at([[2.0, -2.0]]).goal("top").speed_sd(0.0));
    let hero = Character::default().name("hero").position([2.0, 0.91, 5.0]).drive([2.0, 0.0, 0.0]);
    let ramp = |x: f64, _| 0.2 * (x - 4.0).max(0.0);
    let scene = Scene::new().body(hill(field([11, 11], 1.0, ramp))).particles(sand).character(hero).crowd(crowd);
    on_both(&scene, |world| {
        let hero = world.run_to(3.0).id("hero");
        let (hero, walker) = (world.character(hero).unwrap(), world.agents().unwrap()[0].position);
        assert!(hero.ground.is_some() && hero.position.x > 7.0 && walker.x > 5.0, "{hero:?} {walker}");
        near(hero.position.y - ramp(hero.position.x, 0.0), 0.9, 0.02);
        near(walker.y - ramp(walker.x, 0.0), 0.85, 0.03);
        world.particles().unwrap().iter().for_each(|grain| near(grain.position.y, 0.1, 5e-3));
    });
}

#[test]
fn a_patch_wakes_what_lies_on_it_and_a_rewind_undoes_it() {
    let scene = Scene::new().body(hill(level())).body(cube("on", 0.4, [3.0, 0.2, 3.0]));
    on_both(&scene.body(cube("off", 0.4, [15.0, 0.2, 15.0])), |world| {
        assert!(world.run_to(1.5).is_still().unwrap());
        let (before, hill) = (world.checkpoint().unwrap(), world.id("hill"));
        assert!(world.set_heights(hill, [40, 3], [2, 1], &[0.0; 2]).unwrap_err().to_string().contains("only"));
        world.set_heights(hill, [3, 3], [7, 7], &[-1.0; 49]).unwrap();
        assert!(world.run_to(1.6).the("on").awake && !world.the("off").awake);
        near(world.run_to(2.5).the("on").position.y, -0.8, 5e-3);
        world.rewind(&before).unwrap();
        world.wake(world.id("on")).unwrap();
        near(world.run_to(2.0).the("on").position.y, 0.2, 5e-3);
    });
}

#[test]
fn each_type_of_ground_and_each_pair_has_its_own_bounce() {
    let [rock, soil] = ["rock", "soil"].map(|name| Material::default().name(name));
    let ground = level().ground(&rectangle([0.0, 0.0], [5.0, 20.0]), soil).unwrap();
    let ground = ground.ground(&rectangle([15.0, 0.0], [20.0, 20.0]), slick().restitution(0.9)).unwrap();
    let balls = ball("ball", 0.2, [2.0, 2.2, 2.0]).grid(Grid::new([3, 1, 1], [8.0; 3])).material(rock.restitution(0.6));
    let scene = Scene::new().body(hill(ground)).body(balls).pair(MaterialPair::new("soil", "rock").restitution(0.3));
    on_both(&scene, |world| {
        let mut tops = [0.0_f64; 3];
        for step in 41..80 {
            let states = world.run_to(f64::from(step) / 60.0).states().unwrap();
            tops = std::array::from_fn(|index| tops[index].max(states[index].position.y - 0.2));
        }
        tops.into_iter().zip([0.3, 0.6, 0.9]).for_each(|(top, bounce)| near(top, 2.0 * bounce * bounce, 0.04));
        assert_eq!(world.query(&[Query::ray([4.0, 1.0, 9.0], Vec3::NEG_Y)]).unwrap().first(0).unwrap().material, soil);
    });
}

#[test]
fn a_pair_gives_particles_their_friction() {
    let [grain, ice] = ["grain", "ice"].map(|name| Material::default().name(name));
    let ground = level().ground(&rectangle([0.0, 0.0], [20.0, 5.0]), ice).unwrap();
    let grains = Particles::new(0.1).position([1.0, 0.1, 2.0]).grid(Grid::new([1, 1, 2], [8.0; 3])).material(grain);
    let scene = Scene::new().body(hill(ground)).particles(grains.velocity([3.0, 0.0, 0.0]));
    on_both(&scene.pair(MaterialPair::new("grain", "ice").friction(0.0)), |world| {
        let grains = world.run_to(0.5).particles().unwrap();
        near(grains[0].velocity.x, 3.0, 0.01);
        near(grains[1].velocity.x, 3.0 * 5.0 / 7.0, 0.05);
    });
}

/// Rocks and sand on rough ground of two types, with a hole and a hazard map.
fn rough() -> Scene {
    let height = |x: f64, z: f64| if x > 5.4 && z > 5.4 { f64::NAN } else { 0.3 * (2.0 * x).sin() * z.cos() - 0.2 * x };
    let soil = Material::default().name("soil");
    let ground = field([14, 14], 0.5, height).ground(&rectangle([0.0; 2], [3.0, 7.0]), soil).unwrap();
    let mut scene = Scene::new().body(hill(ground)).pair(MaterialPair::new("soil", "soil").friction(0.1));
    for ((body, _), z) in each_shape().into_iter().zip(1_u8..) {
        let row = body.position([1.0, 0.5, f64::from(z)]).grid(Grid::new([4, 1, 1], [1.4; 3]));
        scene = scene.body(row.material(soil).random_rotation().velocity([1.0, -2.0, 0.5]));
    }
    let sand = Particles::new(0.08).position([0.5, 0.3, 0.3]).grid(Grid::new([9, 1, 1], [0.5; 3])).material(soil);
    scene.particles(sand).hazard_map(None)
}

#[test]
fn the_backends_agree_on_it() {
    let report = rockfall::verify(&rough(), gpu(), 30).unwrap();
    assert!(report.first_difference.is_none() && report.doubt().is_none(), "{report:#?}");
    assert!(report.stages.iter().any(|stage| stage.name == "hazards" && stage.compared > 100));
}

#[test]
fn a_snapshot_holds_the_ground_its_patches_the_pairs_and_the_map() {
    let outcome = |world: &mut World| {
        let map = world.run_to(0.8).hazard_map().unwrap();
        let bands = rockfall::HazardBand::ALL.iter().flat_map(|&band| map.band(band)).map(f32::to_bits);
        (world.state_hash().unwrap(), bands.collect::<Vec<_>>())
    };
    on_both(&rough(), |world| {
        let hill = world.run_to(0.2).id("hill");
        world.set_heights(hill, [2, 2], [2, 2], &[-0.6; 4]).unwrap();
        let snapshot = Snapshot::from_bytes(world.run_to(0.4).snapshot().unwrap().into_bytes()).unwrap();
        let resumed =
            if world.backend() == Backend::Gpu { snapshot.restore_on(gpu()) } else { snapshot.restore(Backend::Cpu) };
        assert!(outcome(&mut resumed.unwrap()) == outcome(world));
    });
}

#[test]
fn it_takes_under_eight_bytes_a_cell() {
    let bytes = |side: u32| {
        let scene = Scene::new().body(hill(field([side; 2], 1.0, |x, _| x / 9.0)));
        World::with_gpu(&scene, gpu()).unwrap().stats().unwrap().bytes
    };
    let more = bytes(1024) - bytes(2);
    assert!(more <= 8 << 20, "{more}");
}

#[test]
fn bad_heights_are_refused() {
    let refusal =
        |size, spacing: f64, heights: &[f32]| Heightfield::new(size, [spacing; 2], heights).unwrap_err().to_string();
    assert!(refusal([1, 4], 1.0, &[0.0; 4]).contains("at least 2"));
    assert!(refusal([2, 2], 1.0, &[0.0; 5]).contains("4 numbers"));
    assert!(refusal([2, 2], 0.0, &[0.0; 4]).contains("spacing"));
    assert!(refusal([2, 2], 1.0, &[f32::INFINITY; 4]).contains("heights"));
    assert!(refusal([100_000; 2], 1.0, &[]).contains("crop"));
    assert!(Scene::new().body(Body::dynamic(Shape::heightfield(level()))).validate().is_err());
}
