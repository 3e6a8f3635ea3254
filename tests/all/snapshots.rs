//! Saving a world and going on from it.

#[cfg(feature = "cli")]
mod command;
mod damage;
mod everything;

use std::collections::BTreeSet;

use everything::{everything, play};
use rockfall::{Backend, BodyId, Error, Event, EventFilter, EventKind, Scene, Snapshot, World, glam::DVec3};

use crate::support::*;

fn restored(snapshot: &Snapshot, backend: Backend) -> World {
    let snapshot = Snapshot::from_bytes(snapshot.as_bytes()).unwrap();
    if backend == Backend::Gpu { snapshot.restore_on(gpu()) } else { snapshot.restore(backend) }.unwrap()
}

fn play_to(world: &mut World, steps: u64) -> (u64, Vec<Event>) {
    while world.step_count() < steps {
        world.step().unwrap();
        play(world);
    }
    (world.state_hash().unwrap(), world.drain_events())
}

#[test]
fn a_run_that_is_cut_again_and_again_is_the_same_run() {
    on_both(&everything(), |world| {
        let backend = world.backend();
        let (mut resumed, mut kinds) =
            (restored(&world.snapshot().unwrap(), backend), std::collections::HashSet::new());
        let stride = if backend == Backend::Cpu { 1 } else { 5 };
        for cut in (stride..=100).step_by(stride as usize) {
            let (hash, events) = play_to(world, cut);
            while resumed.step_count() < cut {
                resumed.step().unwrap();
                play(&mut resumed);
            }
            // With its edits unsent and its events untaken.
            resumed = restored(&resumed.snapshot().unwrap(), backend);
            assert_eq!(resumed.drain_events(), events, "at step {cut}");
            assert_eq!(resumed.state_hash().unwrap(), hash, "at step {cut}");
            assert_eq!(resumed.interpolated_states().unwrap(), world.interpolated_states().unwrap());
            assert_eq!(resumed.evacuation(), world.evacuation());
            kinds.extend(events.iter().map(|event| std::mem::discriminant(&event.kind)));
        }
        assert_eq!(kinds.len(), 10, "every kind of event has happened");
        assert!(!resumed.the("sleeper").awake);
    });
}

#[test]
fn taking_snapshots_changes_nothing() {
    let scene = everything();
    on_both(&scene, |world| {
        let mut left_alone = world.gpu().map_or_else(|| on_cpu(&scene), |gpu| World::with_gpu(&scene, gpu).unwrap());
        for _ in 0..45 {
            world.step().unwrap();
            play(world);
            world.snapshot().unwrap();
        }
        assert_eq!(play_to(world, 50), play_to(&mut left_alone, 50));
    });
}

/// Panics if anything begins twice, or ends without having begun.
fn follow(open: &mut BTreeSet<(u64, BodyId)>, events: &[Event]) {
    for event in events {
        let paired = match event.kind {
            EventKind::ZoneEnter { zone, body, .. } => open.insert((zone.to_bits(), body)),
            EventKind::ZoneExit { zone, body, .. } => open.remove(&(zone.to_bits(), body)),
            EventKind::ContactBegin { body, other, .. } => open.insert((other.to_bits(), body)),
            EventKind::ContactEnd { body, other, .. } => open.remove(&(other.to_bits(), body)),
            _ => true,
        };
        assert!(paired, "{event:?}");
    }
}

#[test]
fn it_goes_on_on_either_backend_with_or_without_its_contacts() {
    on_both(&everything(), |world| {
        let mut open = BTreeSet::new();
        follow(&mut open, &play_to(world, 60).1);
        let (whole, states) = (world.snapshot().unwrap(), world.states().unwrap());
        play_to(world, 75);
        assert!(whole.without_contacts().as_bytes().len() < whole.as_bytes().len());
        for snapshot in [whole.without_contacts(), whole] {
            for backend in [Backend::Cpu, Backend::Gpu] {
                let (mut again, mut open) = (restored(&snapshot, backend), open.clone());
                let places = |states: &[rockfall::BodyState]| -> Vec<_> {
                    states.iter().map(|state| (state.id, state.position, state.rotation, state.velocity)).collect()
                };
                assert_eq!(places(&again.states().unwrap()), places(&states));
                follow(&mut open, &play_to(&mut again, 75).1);
                for name in ["sleeper", "door", "hero", "lift", "float", "missile"] {
                    near(again.the(name).position.distance(world.the(name).position), 0.0, 0.02);
                }
                again.listen(EventFilter::none()).unwrap();
                let bin = again.zones_named("bin").next().unwrap();
                again.remove_zone(bin).unwrap();
                follow(&mut open, &play_to(&mut again, 76).1);
                assert!(open.is_empty(), "{open:?} never ended");
            }
        }
    });
}

#[test]
fn an_empty_world_keeps_its_clock_and_its_ids() {
    on_both(&Scene::new(), |world| {
        restored(&world.snapshot().unwrap(), world.backend()).step().unwrap();
        let gone = world.spawn(ball("gone", 0.1, [0.0; 3])).unwrap();
        world.remove(gone).unwrap();
        world.advance(2.5 / 60.0).unwrap();
        let mut again = restored(&world.snapshot().unwrap(), world.backend());
        assert_eq!((again.step_count(), again.blend()), (2, 0.5));
        assert_ne!(again.spawn(ball("new", 0.1, [0.0; 3])).unwrap(), gone);
        assert!(matches!(again.state(gone), Err(Error::StaleId(_))));
    });
}

#[test]
fn a_file_is_replaced_whole_and_its_errors_name_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, snapshot) = (folder.path().join("world.snap"), on_cpu(&awake().body(ground())).snapshot().unwrap());
    assert!(Snapshot::load(&path).unwrap_err().to_string().contains("world.snap"));
    std::fs::write(&path, "[world]").unwrap();
    assert!(Snapshot::load(&path).unwrap_err().to_string().ends_with("world.snap is no Rockfall snapshot"));
    snapshot.save(&path).unwrap();
    assert_eq!(Snapshot::load(&path).unwrap().as_bytes(), snapshot.as_bytes());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert!(snapshot.save(folder.path().join("no/such.snap")).unwrap_err().to_string().contains("such.snap"));
}

/// The file is of `everything`, played to step 42. It must never be written again.
#[test]
fn a_version_1_file_opens_whole() {
    let file = Snapshot::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version-1.snap")).unwrap();
    for (snapshot, backend) in [(file.without_contacts(), Backend::Cpu), (file, Backend::Gpu)] {
        let mut world = restored(&snapshot, backend);
        let particles = world.particles().unwrap();
        let (hinge, hero) = (world.joints_named("hinge").next().unwrap(), world.id("hero"));
        let (agents, events) = (world.agents().unwrap().len(), world.drain_events().len());
        let counts = [world.body_count(), particles.len(), agents, world.joints_named("wall").count(), events];
        assert_eq!(counts, [24, 35, 13, 7, 3]);
        assert_eq!(world.step_count(), 42);
        assert_eq!(world.bodies_named("wall").count(), 5);
        assert!(particles.iter().all(|particle| (0.04..=0.06).contains(&particle.radius)));
        near(world.the("sleeper").mass, 125.0, 1e-3);
        near(world.the("lift").position.distance(DVec3::new(6.0, 0.35, 0.0)), 0.0, 1e-4);
        near(world.joint_state(hinge).unwrap().position, 21.0, 1e-3);
        assert_eq!(world.character(hero).unwrap().ground.unwrap().body, world.id("ground"));
        assert_eq!((world.zones_named("pond").count(), world.emitters_named("drop").count()), (1, 1));

        // What was pending comes to pass.
        world.run_to(1.5).sense().unwrap();
        assert_eq!((world.zones_named("gust").count(), world.bodies_named("brief").count()), (0, 0));
        near(world.the("lift").position.y, 0.5, 1e-4);
        near(world.the("missile").velocity.length(), 2.0, 0.2);
        near(world.the("sleeper").position.y, 0.75, 0.01);
        let seen = world.drain_events().pop().unwrap().kind;
        assert!(matches!(seen, EventKind::Ray { hit: Some(hit), .. } if hit.body == world.id("sleeper")), "{seen:?}");
    }
}
