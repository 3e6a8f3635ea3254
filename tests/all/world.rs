//! Ids, edits, the timeline and the accumulator.

use rockfall::{
    Action, Backend, Body, Error, Grid, Joint, Scene, Settings, Shape, World, Zone,
    glam::{DVec3, Quat, Vec3},
};

use crate::support::*;

#[test]
fn a_scene_is_numbered_bodies_first_with_x_fastest() {
    let grid = ball("ball", 0.1, [0.0; 3]).grid(Grid::new([2, 2, 2], [1.0, 2.0, 3.0]));
    let mut world = on_cpu(&Scene::new().body(ground()).body(grid));
    let states = world.states().unwrap();
    assert_eq!(
        [1, 2, 4].map(|i| (states[i].id.to_bits(), states[i].position)),
        [(1, DVec3::X), (2, DVec3::Y * 2.0), (4, DVec3::Z * 3.0)]
    );
    assert_eq!(world.id("ground").to_bits(), 8);
}

#[test]
fn a_stale_id_never_reaches_the_body_now_in_its_slot() {
    on_both(&weightless().body(ball("old", 0.1, [0.0; 3]).lifetime(0.05)), |world| {
        let old = world.id("old");
        assert!(world.run_to(0.05).contains(old));
        let new = world.run_to(0.3).spawn(ball("new", 0.1, [0.0; 3])).unwrap();
        assert_eq!((new.to_bits(), world.slot(new).unwrap()), (1, 0));
        assert!(matches!(world.set_velocity(old, Vec3::X), Err(Error::StaleId(0))));
        assert!(matches!(world.remove(old), Err(Error::StaleId(0))));
        assert_eq!(world.run_to(0.4).state(new).unwrap().position, DVec3::ZERO);
    });
}

#[test]
fn actions_happen_just_after_their_frame_and_in_order() {
    let scene = weightless()
        .body(ball("ball", 0.1, [0.0; 3]).mass(2.0))
        .action(Action::set_velocity(0.1, "ball", [1.0, 0.0, 0.0]))
        .action(Action::impulse(0.1, "ball", [4.0, 0.0, 0.0]))
        .action(Action::teleport(0.2, "ball", [0.0, 50.0, 0.0]))
        .action(Action::explode(0.2, [0.0, 48.0, 0.0], 10.0, 5.0));
    on_both(&scene, |world| {
        assert_eq!(world.run_to(0.1).the("ball").velocity, Vec3::ZERO);
        near(world.run_to(0.2).the("ball").position.x, 0.3, 1e-6);
        near(world.run_to(0.3).the("ball").position.distance(DVec3::new(0.3, 50.4, 0.0)), 0.0, 1e-5);
    });
}

#[test]
fn a_hull_is_placed_by_the_origin_of_its_points() {
    let corner = Shape::hull([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, 0.0, 4.0]]).unwrap();
    on_both(&weightless().body(Body::dynamic(corner).name("it").position([10.0, 0.0, 0.0])), |world| {
        near(world.the("it").position.distance(DVec3::new(11.0, 1.0, 1.0)), 0.0, 1e-6);
        world.set_rotation(world.id("it"), Quat::from_rotation_y(std::f32::consts::PI)).unwrap();
        near(world.the("it").position.distance(DVec3::new(9.0, 1.0, -1.0)), 0.0, 1e-5);
        world.teleport(world.id("it"), [0.0; 3]).unwrap();
        near(world.the("it").position.distance(DVec3::new(-1.0, 1.0, -1.0)), 0.0, 1e-5);
    });
}

#[test]
fn flat_hulls_are_refused_and_flat_triangles_skipped() {
    let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0]];
    assert!(Shape::hull(square).unwrap_err().to_string().contains("no volume"));
    assert!(Shape::mesh(square, &[[0, 1, 1]]).unwrap_err().to_string().contains("area"));
    let scene = Scene::new().body(Body::fixed(Shape::mesh(square, &[[0, 1, 2], [0, 1, 1]]).unwrap()).name("floor"));
    assert_eq!(scene.warnings(), ["static \"floor\": skipped 1 triangles with no area"]);
}

#[test]
fn any_frame_rate_shows_smooth_motion_a_step_behind() {
    on_both(&weightless().body(ball("ball", 0.1, [0.0; 3]).velocity([3.0, 0.0, 0.0])), |world| {
        let mut clock = 0.0;
        for frame in [0.02, 0.001, 0.007, 0.1, 1.0 / 144.0, 0.033] {
            clock += frame;
            world.advance(frame).unwrap();
            near(world.interpolated_states().unwrap()[0].position.x, 3.0 * (clock - 1.0 / 60.0), 1e-5);
        }
        assert!(world.advance(f64::NAN).is_err());
    });
}

#[test]
fn runs_repeat_bit_for_bit_whenever_state_is_read() {
    let scene = |seed| {
        let bodies = each_shape().into_iter().zip(0..).map(|((body, _), i)| {
            body.position([0.0, 0.4 + 0.6 * f64::from(i), 0.0]).random_rotation().grid(Grid::new([3, 1, 3], [0.6; 3]))
        });
        bodies.fold(Scene::new().settings(Settings::default().seed(seed)).body(ground()), Scene::body)
    };
    let makers: [fn(&Scene) -> World; 2] = [on_cpu, |scene| World::with_gpu(scene, gpu()).unwrap()];
    for make in makers {
        let hash = |seed| make(&scene(seed)).run_to(0.7).state_hash().unwrap();
        let mut watched = make(&scene(1));
        watched.track("box", 0.7);
        assert_eq!(watched.state_hash().unwrap(), hash(1));
        assert_ne!(watched.state_hash().unwrap(), hash(2));
    }
}

#[test]
fn a_bad_definition_adds_nothing() {
    let mut world = on_cpu(&Scene::new());
    let error = world.spawn_all([ball("good", 0.1, [0.0; 3]), ball("bad", -1.0, [0.0; 3])]).unwrap_err();
    assert_eq!(error.to_string(), "body \"bad\": `shape.radius` must be from 0.0001 to 1000000, not -1");
    assert_eq!(world.body_count(), 0);
}

#[test]
fn names_follow_spawns_removals_renamings_and_snapshots() {
    let pair = ball("pair", 0.1, [0.0; 3]).grid(Grid::new([2, 1, 1], [1.0; 3]));
    let mut world = on_cpu(&weightless().body(pair).body(ball("other", 0.1, [0.0, 5.0, 0.0])));
    let later = world.spawn(ball("pair", 0.1, [0.0, 9.0, 0.0])).unwrap();
    let pairs: Vec<_> = world.bodies_named("pair").collect();
    assert_eq!(pairs.iter().map(|id| id.to_bits()).collect::<Vec<_>>(), [0, 1, later.to_bits()]);
    let pins: Vec<_> = pairs.iter().map(|&id| world.add_joint(Joint::ball(id).name("pin")).unwrap()).collect();
    let gate = |name| Zone::new(Shape::sphere(1.0)).name(name);
    let zone = world.add_zone(gate("old")).unwrap();

    world.replace_zone(zone, gate("new")).unwrap();
    world.remove_all([pairs[0], later, world.id("other")]).unwrap();
    let restored = world.snapshot().unwrap().restore(Backend::Cpu).unwrap();
    for world in [world, restored] {
        assert_eq!(world.bodies_named("pair").collect::<Vec<_>>(), [pairs[1]]);
        assert_eq!(world.joints_named("pin").collect::<Vec<_>>(), [pins[1]]);
        assert_eq!(world.zones_named("new").collect::<Vec<_>>(), [zone]);
        assert_eq!((world.zones_named("old").count(), world.bodies_named("other").count()), (0, 0));
    }
}

#[cfg(all(feature = "cli", target_os = "linux"))]
#[test]
fn too_little_host_memory_is_an_error_that_gives_the_bytes() {
    let grid = "grid = { count = [200, 200, 200], spacing = 1 }";
    let crowd = "[crowd]\ncell = 0.02\nwalkable = 'POLYGON ((0 0, 4000 0, 4000 9, 0 9, 0 0))'\n\
        [[crowd.goal]]\nname = 'exit'\narea = 'POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0))'\n\
        [[crowd.group]]\ncount = 1\ngoal = 'exit'\narea = 'POLYGON ((5 5, 9 5, 9 9, 5 9, 5 5))'";
    let lab = crate::cli::Lab::new();
    lab.write("large.obj", &format!("v 0 0 0\nv 1 0 0\nv 0 0 1\n{}", "f 1 2 3\n".repeat(5_000_000)));
    for (what, scene) in [
        ("bodies", format!("[[body]]\nshape = {{ type = 'sphere', radius = 0.1 }}\n{grid}")),
        ("particles", format!("[[particles]]\nradius = 0.1\n{grid}")),
        ("floor", crowd.into()),
        ("mesh", "[[static]]\nshape = { type = 'mesh', file = 'large.obj' }".into()),
    ] {
        lab.write("large.toml", &scene);
        let mut command = std::process::Command::new("sh");
        let within_one_gib = "ulimit -d 1048576 && exec \"$0\" run large.toml --backend cpu --steps 1";
        command.args(["-c", within_one_gib, env!("CARGO_BIN_EXE_rockfall")]).env("RAYON_NUM_THREADS", "2");
        let output = command.current_dir(&lab.0).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let named = said.contains("not enough memory") && said.contains(&format!("{what}: about "));
        assert!(named && output.status.code() == Some(1), "{what}: {}: {said}", output.status);
    }
}
