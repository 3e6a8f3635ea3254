//! The async twins of the calls that wait. `scripts/web test` tries them in a browser.

use rockfall::{Backend, Body, Gpu, Query, Result, Scene, Shape, World};

use crate::support::gpu;

async fn drop_a_ball(scene: &Scene, gpu: &Gpu) -> Result<(u64, f32)> {
    let mut world = World::with_gpu(scene, gpu)?;
    world.profile_step_async().await?;
    while !world.is_still_async().await? {
        world.step_async().await?;
    }
    let mut again = world.snapshot_async().await?.restore_async(Backend::Cpu).await?;
    let hits = world.query_async(&[Query::ray([0.0, 5.0, 0.0], [0.0, -1.0, 0.0])]).await?;
    assert_eq!(world.stats_async().await?.awake, 0);
    assert_eq!(rockfall::verify_async(scene, gpu, 1).await?.first_difference.map(|found| found.to_string()), None);
    Ok((again.state_hash_async().await?, hits.first(0).unwrap().distance))
}

#[test]
fn a_twin_gives_what_its_original_does_and_can_move_between_threads() {
    let ball = Body::dynamic(Shape::sphere(0.5)).position([0.0, 0.6, 0.0]);
    let scene = Scene::new().body(Body::fixed(Shape::plane())).body(ball);
    let future = drop_a_ball(&scene, gpu());
    let (hash, distance) =
        std::thread::scope(|scope| scope.spawn(|| pollster::block_on(future)).join()).unwrap().unwrap();
    assert!((distance - 4.0).abs() < 0.005, "{distance}");

    let mut world = World::with_gpu(&scene, gpu()).unwrap();
    while !world.is_still().unwrap() {
        world.step().unwrap();
    }
    assert_eq!(world.state_hash().unwrap(), hash);
}
