//! Checkpoints.

use rockfall::{
    Area, Body, Character, Crowd, Emitter, Error, Event, EventFilter, Fracture, Grid, Group, Particles, Scene, Shape,
    World,
};

use crate::support::*;

fn busy() -> Scene {
    let wall = Body::dynamic(Shape::cuboid([1.0, 1.0, 0.3])).position([2.0, 0.5, 0.0]).fracture(Fracture::new(5, 2e4));
    let sparks = Particles::new(0.05).position([0.0, 1.0, 1.0]).velocity_jitter(1.0).lifetime(0.3);
    let crowd = Crowd::new().walkable(Area::rectangle([10.0, 0.0], [14.0, 2.0]).unwrap());
    let crowd = crowd.goal("end", Area::rectangle([13.0, 0.0], [14.0, 2.0]).unwrap());
    let scene = Scene::new().events(EventFilter::default()).body(ground()).body(wall).body(stack(0.4, 3));
    let scene = scene.body(cube("vase", 0.4, [-2.0, 0.7, 0.0]).shatter(5, 2.0));
    let scene = scene.character(Character::default().name("hero").position([0.0, 0.9, -2.0]).drive([0.0, 0.0, 3.0]));
    scene
        .emitter(Emitter::particles(sparks).per_second(100.0))
        .crowd(crowd.group(Group::at([[11.0, 1.0], [12.8, 1.0]]).goal("end")))
}

/// Plays on to a step. `twist` makes another future, which outgrows the buffers.
fn play(world: &mut World, end: u64, twist: bool) {
    while world.step_count() < end {
        match world.step_count() {
            12 => _ = world.spawn(ball("shell", 0.2, [2.0, 0.6, 1.0]).mass(200.0).velocity([0.0, 0.0, -20.0])).unwrap(),
            14 if twist => {
                let heap =
                    Body::dynamic(prism()).position([-9.0, 0.15, 0.0]).grid(Grid::new([8, 2, 8], [0.5, 0.3, 0.5]));
                world.spawn_all([heap, Body::fixed(terrain([4, 4], 1.0, |x, _| x / 9.0))]).unwrap();
                world.remove(world.id("cube")).unwrap();
            }
            25 => world.explode([0.0; 3], 3.0, 2.0).unwrap(),
            _ => {}
        }
        world.step().unwrap();
    }
}

fn outcome(world: &mut World) -> (u64, Vec<Event>) {
    (world.state_hash().unwrap(), world.drain_events())
}

#[test]
fn after_a_rewind_the_same_inputs_give_the_same_bits() {
    let mut straight = Vec::new();
    on_both(&busy(), |world| {
        play(world, 10, false);
        outcome(world);
        play(world, 40, false);
        straight.push(outcome(world));
    });
    on_both(&busy(), |world| {
        let (hash, events) = straight.remove(0);
        play(world, 10, false);
        // Steps are in flight at the checkpoint, and at each rewind.
        let checkpoint = world.checkpoint().unwrap();
        for end in [16, 35] {
            play(world, end, true);
            world.rewind(&checkpoint).unwrap();
            assert_eq!(world.step_count(), 10);
            play(world, 40, false);
            let (again, mut later) = outcome(world);
            later.retain(|event| event.step > 10);
            assert_eq!((again, &later), (hash, &events));
            world.rewind(&checkpoint).unwrap();
        }
    });
}

#[test]
fn a_checkpoint_of_another_world_is_refused() {
    let checkpoint = on_cpu(&awake()).checkpoint().unwrap();
    on_both(&awake(), |world| assert!(matches!(world.rewind(&checkpoint), Err(Error::Invalid { .. }))));
}
