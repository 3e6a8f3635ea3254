//! How much goes into one submission.

use std::sync::Arc;

use super::simulation;
use crate::{
    Backend, Body, Grid, Particles, Query, Scene, Shape, World,
    gpu::batch::{Batch, MOST_ITEMS, MOST_PASSES},
    testing::gpu,
};

fn balls() -> Scene {
    let balls = Body::dynamic(Shape::sphere(0.2)).name("ball").grid(Grid::new([4, 1, 1], [1.0; 3]));
    Scene::new().body(balls).particles(Particles::new(0.05).position([0.0, 3.0, 0.0]))
}

fn encoder() -> wgpu::CommandEncoder {
    gpu().device().create_command_encoder(&Default::default())
}

#[test]
fn heavy_work_is_split_between_dispatches() {
    let third = (MOST_ITEMS / 3) as u32;
    let (lengths, _) = Batch::submit(gpu(), |batch| {
        let mut left = &[third, third, third, third, u32::MAX, 1, 1][..];
        std::iter::from_fn(|| {
            let length = (!left.is_empty()).then(|| batch.begin_pass(left.iter().copied()))?;
            left = &left[length..];
            Some(length)
        })
        .collect::<Vec<_>>()
    });
    assert_eq!(lengths, [3, 1, 1, 2]);
}

#[test]
fn a_burst_of_blasts_and_queries_shares_a_few_passes() {
    let mut world = World::with_gpu(&balls(), gpu()).unwrap();
    let mut commands = encoder();
    world.record_edits(&mut commands).unwrap();
    (0..2000).for_each(|_| world.explode([0.0, -1.0, 0.0], 10.0, 1e-3).unwrap());
    let down = |x: u32| [Query::ray([f64::from(x % 4), 2.0 + f64::from(x), 0.0], [0.0, -1.0, 0.0])];
    let tickets: Vec<_> = (0..2000).map(|x| world.begin_query(&down(x)).unwrap()).collect();
    assert!(world.record(&mut commands).unwrap());
    assert!(Arc::strong_count(&simulation(&mut world).open_passes) < 40);
    gpu().queue().submit([commands.finish()]);

    let states = world.states().unwrap();
    assert!((states[0].velocity.y - (1.8 - 9.81 / 60.0)).abs() < 1e-3, "{states:?}");
    assert!((states[4].velocity.y - (1.2 - 9.81 / 60.0)).abs() < 1e-3, "{states:?}");
    for (ticket, x) in tickets.iter().zip(0_u16..) {
        let hit = ticket.hits().unwrap().first(0).unwrap();
        assert_eq!(hit.body, states[usize::from(x % 4)].id);
        assert!((hit.distance - (1.8 + f32::from(x))).abs() < 0.01);
    }
}

#[test]
fn jobs_that_cannot_share_a_pass_wait_for_a_later_encoder() {
    let play = |world: &mut World| {
        let ball = world.bodies_named("ball").next().unwrap();
        for _ in 0..2 * MOST_PASSES {
            world.apply_impulse(ball, [0.01, 0.0, 0.0]).unwrap();
            world.explode([0.0, -1.0, 0.0], 10.0, 1e-3).unwrap();
        }
    };
    let mut plain = World::with_gpu(&balls(), gpu()).unwrap();
    play(&mut plain);
    plain.step().unwrap();
    let mut reference = World::new(&balls(), Backend::Cpu).unwrap();
    play(&mut reference);
    reference.step().unwrap();
    assert!(plain.states().unwrap()[0].velocity.distance(reference.states().unwrap()[0].velocity) < 1e-4);

    let mut world = World::with_gpu(&balls(), gpu()).unwrap();
    let mut commands = encoder();
    world.record_edits(&mut commands).unwrap();
    play(&mut world);
    assert!(world.record(&mut commands).unwrap());
    assert!(Arc::strong_count(&simulation(&mut world).open_passes) <= MOST_PASSES + 1);
    gpu().queue().submit([commands.finish()]);
    assert_eq!(world.state_hash().unwrap(), plain.state_hash().unwrap());
}
