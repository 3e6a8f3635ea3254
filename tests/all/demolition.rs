//! The example game that has its own renderer, played by script with no window.

#[path = "../../examples/demolition/game.rs"]
mod game;
#[path = "../../examples/demolition/level.rs"]
mod level;
#[path = "../../examples/demolition/renderer.rs"]
mod renderer;

use game::{Game, Input};
use rockfall::{EventFilter, EventKind, Gpu, wgpu};

use crate::support::*;

#[test]
fn the_game_walks_shoots_shatters_streams_and_rewinds_with_no_wait() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let wanted = wgpu::DeviceDescriptor { required_features: renderer::FEATURES, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).unwrap();
    let (gpu, format) = (Gpu::from_device(&device, &queue).unwrap(), wgpu::TextureFormat::Rgba8UnormSrgb);
    let target = renderer::texture(&gpu, wgpu::Extent3d { width: 32, height: 18, depth_or_array_layers: 1 }, format);
    let mut game = Game::new(&gpu, renderer::Renderer::new(&gpu, format)).unwrap();
    let (waits, mut held, mut shattered) = (gpu.waits(), None, Vec::new());
    // Each frame is submitted only after the next is recorded, so the GPU is always behind, and a wait could not succeed.
    let mut play = |game: &mut Game, input: Input| {
        let mut encoder = device.create_command_encoder(&Default::default());
        game.frame(input, 1.0 / 60.0, &mut encoder, &target).unwrap();
        queue.submit(held.replace(encoder.finish()));
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        shattered.extend(game.world.drain_events().into_iter().filter_map(|event| match event.kind {
            EventKind::Shatter { pieces, .. } => Some(pieces.len()),
            _ => None,
        }));
    };
    let place = |game: &Game| game.world.character(game.hero).unwrap().position;
    let mut play_to = |game: &mut Game, step: u64, first: Input| {
        play(game, first);
        while game.world.step_count() < step {
            play(game, Input { fire: false, rewind: false, ..first });
        }
    };

    game.world.listen(EventFilter::default().contacts(false)).unwrap();
    play_to(&mut game, 5, Input::default());
    play_to(&mut game, 50, Input { fire: true, ..Input::default() });
    let pillar = game.state.present[&0][1];
    assert!(!game.world.contains(pillar));
    play_to(&mut game, 65, Input { rewind: true, ..Input::default() });
    assert!(game.world.contains(pillar), "the shot is undone");
    play_to(&mut game, 110, Input { fire: true, ..Input::default() });
    // Past the rubble, and into the next chunk.
    game.world.teleport(game.hero, [1.0, 0.9, -21.5]).unwrap();
    play_to(&mut game, 150, Input { forward: 1.0, ..Input::default() });
    near(place(&game).z, -25.5, 0.3);
    assert_eq!(Vec::from_iter(game.state.present.keys().copied()), [1, 2, 3, 4]);
    play_to(&mut game, 0, Input { rewind: true, ..Input::default() });
    near(place(&game).z, 5.0, 1e-3);
    assert!(game.world.contains(pillar) && game.state.present.contains_key(&0));
    assert_eq!((shattered, gpu.waits()), (vec![12, 12], waits));

    queue.submit(held);
    game.world.wait().unwrap();
    game.world.state(pillar).unwrap();
    assert!(gpu.waits() > waits, "a wait is counted");
}
