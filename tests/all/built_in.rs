//! Each built-in scene does what its first line says.

use rockfall::{Backend, BodyState, EventKind, Scene, SceneFile, World, glam::DVec3};

struct Run(World);

impl Run {
    fn new(scene: rockfall::Result<Scene>) -> Self {
        Self(World::new(&scene.unwrap(), Backend::Cpu).unwrap())
    }

    fn until(&mut self, seconds: f64) {
        while self.0.time() < seconds {
            self.0.step().unwrap();
        }
    }

    fn named(&mut self, name: &str) -> Vec<BodyState> {
        let mut states = self.0.states().unwrap();
        states.retain(|state| self.0.name(state.id).unwrap() == name);
        assert!(!states.is_empty(), "nothing is called {name}");
        states
    }

    /// The share of the bodies called `name` that pass `test`.
    fn share(&mut self, name: &str, test: impl Fn(&BodyState) -> bool) -> f64 {
        let states = self.named(name);
        states.iter().filter(|state| test(state)).count() as f64 / states.len() as f64
    }
}

#[test]
fn all_are_listed_and_load_without_warnings() {
    let names: Vec<_> = SceneFile::built_ins().map(|(name, _)| name).collect();
    assert_eq!(
        names,
        [
            "quarry",
            "seams",
            "pyramid",
            "harbour",
            "wind-tunnel",
            "hourglass",
            "avalanche",
            "mountainside",
            "silo",
            "demolition",
            "ragdolls",
            "machines",
            "stadium",
            "evacuation",
            "office"
        ]
    );
    for name in names {
        assert_eq!(Scene::built_in(name).unwrap().warnings(), [""; 0]);
    }
}

#[test]
fn in_the_quarry_rocks_sink_and_logs_float() {
    let fewer = SceneFile::built_in("quarry").unwrap().set("body.rock.grid.count", "[16, 1, 3]");
    let mut run = Run::new(fewer.read());
    run.until(14.0);
    assert!(run.share("rock", |rock| rock.position.y < -0.3) > 0.7);
    assert!(run.share("log", |log| log.position.y.abs() < 0.3) > 0.8);
    // The slope is nowhere lower than this line, so a rock under it has passed through.
    assert_eq!(
        run.share("rock", |rock| rock.position.y < (-0.4 * rock.position.z - 1.0).min(15.0)
            && rock.position.x.abs() < 9.0),
        0.0
    );
}

#[test]
fn seams_slow_nothing_and_the_kerb_stops_the_player() {
    let mut run = Run::new(Scene::built_in("seams"));
    run.until(4.0);
    for (name, speed) in [("crate", 5.0), ("wedge", 2.0), ("ball", 4.0), ("pill", 3.0)] {
        let velocity = run.named(name)[0].velocity;
        assert!(velocity.abs_diff_eq([speed, 0.0, 0.0].into(), 0.02), "the {name} moves at {velocity}");
    }
    run.until(10.0);
    assert!((run.named("player")[0].position.x - 8.7).abs() < 0.02);
}

#[test]
fn the_pyramid_stands_until_it_is_hit() {
    let mut run = Run::new(Scene::built_in("pyramid"));
    let built = run.named("block");
    let mut moved = |seconds, metres| {
        run.until(seconds);
        run.named("block")
            .iter()
            .zip(&built)
            .filter(|(now, then)| now.position.distance(then.position) > metres)
            .count()
    };
    assert_eq!(moved(2.9, 0.005), 0);
    assert!(moved(4.5, 0.5) > 100);
}

#[test]
fn in_the_harbour_cargo_drifts_out_and_ingots_sink() {
    let mut run = Run::new(Scene::built_in("harbour"));
    run.until(15.0);
    for name in ["crate", "barrel", "buoy", "barge"] {
        assert!(run.share(name, |body| body.position.y > -0.6) > 0.95, "a {name} sank");
    }
    assert_eq!(run.share("cargo", |cargo| cargo.position.y > 0.8), 1.0);
    assert!(run.share("ingot", |ingot| ingot.position.y < -3.0) > 0.9);
    let events = run.0.drain_events();
    assert!(events.iter().any(|event| {
        event.step > 300 && matches!(&event.kind, EventKind::ZoneEnter { name, .. } if &**name == "mouth")
    }));
}

#[test]
fn the_wind_tunnel_sorts_by_weight() {
    let mut run = Run::new(Scene::built_in("wind-tunnel"));
    run.until(3.0);
    let reach = ["heavy", "middling", "light"].map(|name| {
        let balls = run.named(name);
        balls.iter().map(|ball| ball.position.x).sum::<f64>() / balls.len() as f64
    });
    assert!(reach[0] + 1.0 < reach[1] && reach[1] + 1.0 < reach[2], "{reach:?}");
}

#[test]
fn in_the_hourglass_sand_runs_through_and_turns_the_wheel() {
    let fewer = |file: SceneFile, name| file.set(&format!("particles.{name}.grid.count"), "[18, 2, 18]");
    let mut run =
        Run::new(["gold", "rust", "cream"].into_iter().fold(SceneFile::built_in("hourglass").unwrap(), fewer).read());
    run.until(1.2);
    assert_eq!(run.share("gold", |grain| grain.position.y > 2.3), 1.0);
    run.until(2.2);
    assert!(run.named("wheel")[0].angular_velocity.z > 1.0);
    run.until(4.5);
    assert!(run.share("gold", |grain| grain.position.y < 1.0) > 0.9);
}

#[test]
fn the_avalanche_reaches_the_valley_and_moves_the_crates() {
    let mut run = Run::new(SceneFile::built_in("avalanche").unwrap().set("emitter.snow.stop", "0.7").read());
    run.until(7.0);
    assert!(run.share("snow", |grain| grain.position.x > -4.0) > 0.7);
    assert!(run.share("crate", |state| state.position.x > 5.6) > 0.3);
}

#[test]
fn the_wall_stands_until_the_ball_comes_and_then_falls_into_the_river() {
    let mut run = Run::new(SceneFile::built_in("demolition").unwrap().set("body.wall.fracture.pieces", "120").read());
    run.until(1.0);
    assert_eq!(run.share("wall", |piece| piece.position.z.abs() < 0.25), 1.0);
    run.until(4.5);
    assert!(run.share("wall", |piece| piece.position.y < -0.5) > 0.15);
}

#[test]
fn ragdolls_tumble_down_in_one_piece_and_fall_asleep() {
    let mut run =
        Run::new(SceneFile::built_in("ragdolls").unwrap().set("assembly.ragdoll.grid.count", "[6, 1, 2]").read());
    for half_seconds in 1..=30 {
        run.until(f64::from(half_seconds) / 2.0);
        for (head, chest) in run.named("head").iter().zip(run.named("chest")) {
            let neck = |part: &BodyState, up: f64| part.position + part.rotation.as_dquat() * DVec3::Y * up;
            assert!(neck(head, -0.12).distance(neck(&chest, 0.18)) < 2e-3);
        }
    }
    assert!(run.share("hips", |hips| hips.position.y < 5.5) > 0.7);
    assert_eq!(run.share("hips", |hips| hips.awake), 0.0);
}

/// Several limits of one ragdoll are met at once here, and would take turns to hold.
#[test]
fn ragdolls_that_land_in_a_heap_keep_their_elbows_closed() {
    let file = SceneFile::open(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ragdolls.toml")).unwrap();
    let mut run = Run::new(file.set("assembly.ragdoll.grid.count", "[4, 3, 4]").read());
    let along = |part: &BodyState, up: f64| part.position + part.rotation.as_dquat() * DVec3::Y * up;
    for steps in 1..=180 {
        run.until(f64::from(steps) / 60.0);
        for side in ["left", "right"] {
            let (arms, forearms) = (run.named(&format!("{side} arm")), run.named(&format!("{side} forearm")));
            assert_eq!(arms.len(), 48);
            for (arm, forearm) in arms.iter().zip(&forearms) {
                let gap = along(arm, -0.15).distance(along(forearm, 0.17));
                assert!(gap < 1e-3, "{gap} m in step {steps}");
            }
        }
    }
}

#[test]
fn each_machine_does_its_job() {
    let mut run = Run::new(Scene::built_in("machines"));
    let mut stroke = Vec::new();
    for steps in 1..=480 {
        run.until(f64::from(steps) / 60.0);
        stroke.push(run.named("saw")[0].position.x);
        assert!((run.named("chassis")[0].position.length() - 9.3).abs() < 0.6);
    }
    stroke.sort_by(f64::total_cmp);
    assert!((stroke[479] - stroke[0] - 1.0).abs() < 0.01);
    assert_eq!(run.share("crate", |state| state.position.z > 2.7), 0.5);
    assert_eq!(run.share("crate", |state| state.position.x > 0.0), 0.5);
    assert_eq!(run.share("barrel", |barrel| barrel.position.y > 0.5), 0.0);
    assert!(run.named("chassis")[0].position.z < -5.0);
}

#[test]
fn the_stadium_empties_down_its_terraces() {
    let fewer = |file: SceneFile, name| file.set(&format!("crowd.group.{name}.count"), "60");
    let mut run = Run::new(["home", "away"].into_iter().fold(SceneFile::built_in("stadium").unwrap(), fewer).read());
    assert!(run.share("home", |fan| fan.position.y > 2.0) > 0.4);
    run.until(60.0);
    assert_eq!(run.0.evacuation().unwrap().arrived, 120);
}

#[test]
fn in_the_evacuation_people_turn_from_the_blocked_exit_and_all_get_out() {
    let mut run = Run::new(SceneFile::built_in("evacuation").unwrap().set("crowd.group.visitor.count", "80").read());
    run.until(70.0);
    let events = run.0.drain_events();
    let by = |exit: &str| {
        events.iter().filter(|event| matches!(&event.kind, EventKind::Arrive { goal, .. } if &**goal == exit)).count()
    };
    assert!(by("east") + by("west") == 80 && by("east") < 20, "{} and {}", by("east"), by("west"));
}

#[test]
fn the_office_empties_through_its_front_door() {
    let fewer = |file: SceneFile, name| file.set(&format!("crowd.group.{name}.count"), "8");
    let storeys = ["ground", "first", "second", "third"];
    let mut run = Run::new(storeys.into_iter().fold(SceneFile::built_in("office").unwrap(), fewer).read());
    assert_eq!(run.share("third", |worker| worker.position.y > 9.8), 1.0);
    run.until(100.0);
    assert_eq!((run.0.evacuation().unwrap().arrived, run.0.line_flow("front door").unwrap().forward), (32, 32));
}

#[test]
fn in_the_silo_the_walls_bear_much_of_the_grain_until_it_runs_out() {
    let file = SceneFile::built_in("silo").unwrap().set("particles.grain.radius", "[0.07, 0.08]");
    let mut run = Run::new(file.read());
    run.until(2.9);
    let weight: f32 = run.named("grain").iter().map(|grain| 9.81 * grain.mass).sum();
    let [wall, floor, hatch] =
        ["wall", "floor", "hatch"].map(|name| -run.0.gauge(name).unwrap().force.y / f64::from(weight));
    assert!((wall + floor + hatch - 1.0).abs() < 0.02 && wall > 0.3, "{wall} {floor} {hatch}");
    run.until(5.0);
    assert!(run.share("grain", |grain| grain.position.y < 1.5) > 0.2);
}

#[test]
fn on_the_mountainside_rocks_run_out_and_some_strike_the_barrier() {
    let mut run = Run::new(SceneFile::built_in("mountainside").unwrap().set("body.rock.release.count", "100").read());
    let mut greatest = 0.0_f64;
    while !run.0.is_still().unwrap() && run.0.time() < 60.0 {
        run.0.step().unwrap();
        greatest = greatest.max(run.0.gauge("barrier").unwrap().force.length());
    }
    assert!(run.0.time() < 60.0 && greatest > 1e4, "{} s, {greatest} N", run.0.time());
    assert!(run.share("rock", |rock| rock.position.z > -1_200_250.0) > 0.7);
    assert_eq!(run.0.hazard_map().unwrap().band(rockfall::HazardBand::Deposits).sum::<f32>(), 100.0);
}
