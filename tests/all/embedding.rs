//! A world on a caller's device, recorded into the caller's encoders; and live edits.

use rockfall::{Error, EventFilter, EventKind, Gpu, Grid, Scene, Settings, World, wgpu};

use crate::support::*;

pub fn own_device() -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
}

#[test]
fn recorded_steps_give_what_submitted_ones_do_though_buffers_grow() {
    let scene = Scene::new().events(EventFilter::default()).body(ground());
    let play = |world: &mut World| {
        let step = world.step_count();
        if step.is_multiple_of(10) {
            let layer = cube("crate", 0.3, [3.0 * step as f64, 0.2, 0.0]).grid(Grid::new([6, 2, 6], [0.31; 3]));
            let ids = world.spawn_all([layer.lifetime(0.25)]).unwrap();
            world.apply_impulse(ids[3], [0.0, 50.0, 0.0]).unwrap();
        }
    };
    let mut plain = World::with_gpu(&scene, gpu()).unwrap();
    for _ in 0..40 {
        play(&mut plain);
        plain.step().unwrap();
    }
    let (device, queue) = (gpu().device(), gpu().queue());
    let (mut embedded, mut played) = (World::with_gpu(&scene, gpu()).unwrap(), None);
    while embedded.step_count() < 40 {
        let mut encoder = device.create_command_encoder(&Default::default());
        for _ in 0..3.min(40 - embedded.step_count()) {
            if played.replace(embedded.step_count()) != played {
                play(&mut embedded);
            }
            embedded.record(&mut encoder).unwrap();
        }
        queue.submit([encoder.finish()]);
    }
    assert_eq!(embedded.state_hash().unwrap(), plain.state_hash().unwrap());
    let events = plain.drain_events();
    assert!(events.len() > 100);
    assert_eq!(embedded.drain_events(), events);
}

#[test]
fn waiting_on_an_unsubmitted_step_is_an_error_and_loses_nothing() {
    let mut world = World::with_gpu(&awake().body(ball("ball", 0.1, [0.0; 3])), gpu()).unwrap();
    let mut encoder = gpu().device().create_command_encoder(&Default::default());
    assert!(world.record(&mut encoder).unwrap());
    assert!(matches!(world.states(), Err(Error::Unsubmitted)));
    gpu().queue().submit([encoder.finish()]);
    near(world.the("ball").velocity.y, -G / 60.0, 1e-5);
}

#[test]
fn a_lost_device_is_a_typed_error() {
    let (device, queue) = own_device();
    let gpu = Gpu::from_device(&device, &queue).unwrap();
    let mut world = World::with_gpu(&awake().body(ball("ball", 0.1, [0.0; 3])), &gpu).unwrap();
    near(world.run_to(0.1).the("ball").velocity.y, -0.1 * G, 1e-4);
    device.destroy();
    let outcome = world.step().and_then(|()| world.wait());
    assert!(matches!(outcome, Err(Error::DeviceLost(_))), "{outcome:?}");
}

#[test]
fn what_leaves_the_bounds_is_removed_at_the_same_step_on_both_backends() {
    let settings = Settings::default().bounds([-5.0, -1.0, -5.0], [5.0; 3]);
    let scene = Scene::new().settings(settings).events(EventFilter::default()).body(ball("faller", 0.1, [0.0; 3]));
    on_both(&scene.body(ball("floater", 0.1, [1.0; 3]).mass(1.0).force([0.0, G, 0.0])), |world| {
        let faller = world.id("faller");
        world.run_to(1.0).wait().unwrap();
        let events = world.drain_events();
        // It is out after 27 steps; the search made then finds it, and the next acts on that.
        assert!(
            matches!(events[..], [rockfall::Event { step: 36, kind: EventKind::OutOfBounds { body, .. }, .. }] if body == faller),
            "{events:?}"
        );
        assert_eq!(world.body_count(), 1);
    });
}

#[test]
fn a_bulk_removal_with_a_stale_id_removes_nothing() {
    let mut world = on_cpu(&weightless());
    let ids = world.spawn_all([stack(1.0, 3)]).unwrap();
    world.remove(ids[2]).unwrap();
    assert!(matches!(world.remove_all(ids.clone()), Err(Error::StaleId(2))));
    assert_eq!(world.body_count(), 2);
    world.remove_all([ids[0], ids[1], ids[0]]).unwrap();
    assert_eq!(world.body_count(), 0);
}
