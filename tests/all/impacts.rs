//! Impact events: one for each blow, and none for rest.

use rockfall::{
    Backend, Body, EventFilter, EventKind, Material, Scene, Shape, World,
    glam::{Quat, Vec3},
};

use crate::support::*;

/// The impulse, speed and normal of each.
fn impacts(world: &mut World) -> Vec<(f32, f32, Vec3)> {
    world.wait().unwrap();
    let impact = |kind| match kind {
        EventKind::Impact { impulse, speed, normal, .. } => Some((impulse, speed, normal)),
        _ => None,
    };
    world.drain_events().into_iter().filter_map(|event| impact(event.kind)).collect()
}

fn listening() -> Scene {
    Scene::new().events(EventFilter::none().impacts(true))
}

#[test]
fn each_bounce_is_one_impact_even_on_a_mesh() {
    let floor = Body::fixed(terrain([6, 6], 0.3, |_, _| 0.0));
    let dropped = ball("ball", 0.25, [0.9, 0.75, 0.9]).mass(2.0).material(Material::default().restitution(0.5));
    on_both(&listening().body(floor).body(dropped), |world| {
        let [first, second] = impacts(world.run_to(0.7))[..] else { panic!("not two impacts") };
        for ((impulse, speed, normal), arrival) in [(first, G.sqrt()), (second, G.sqrt() / 2.0)] {
            near(speed, arrival, 0.05);
            near(impulse, 2.0 * 1.5 * arrival, 0.15);
            near(normal.y, 1.0, 1e-4);
        }
    });
}

#[test]
fn a_crate_that_lands_on_many_triangles_gives_one() {
    let floor = Body::fixed(terrain([6, 6], 0.3, |_, _| 0.0));
    on_both(&listening().body(floor).body(cube("crate", 0.5, [0.9, 0.75, 0.9]).mass(3.0)), |world| {
        let all = impacts(world.run_to(0.7));
        let [(impulse, ..)] = all[..] else { panic!("{all:?}") };
        near(impulse, 3.0 * G.sqrt(), 0.5);
    });
}

#[test]
fn a_slab_that_topples_from_its_edge_gives_one() {
    let (rough, lean) = (Material::default().friction(1.0), 0.7_f32);
    let slab = Body::dynamic(Shape::cuboid([0.2, 2.0, 1.0])).name("slab").rotation(Quat::from_rotation_z(lean));
    let slab = slab.position([0.0, f64::from(lean.cos() + 0.1 * lean.sin()), 0.0]).mass(10.0);
    on_both(&listening().body(ground().material(rough)).body(slab.material(rough)), |world| {
        let fall = world.track("slab", 1.2).iter().map(|state| -state.velocity.y).fold(0.0, f32::max);
        let [(impulse, speed, _)] = impacts(world)[..] else { panic!("not one impact") };
        near(impulse / (10.0 * fall), 1.0, 0.15);
        near(speed / fall, 2.0, 0.3);
    });
}

#[test]
fn resting_and_rolling_give_none() {
    let floor = Body::fixed(terrain([12, 4], 0.5, |_, _| 0.0)).position([-1.0, 0.0, -1.0]);
    let roller = ball("ball", 0.2, [1.0, 0.2, 0.1]).velocity([3.0, 0.0, 0.0]).angular_velocity([0.0, 0.0, -15.0]);
    on_both(&listening().body(floor).body(stack(0.5, 8)).body(roller), |world| {
        assert_eq!(impacts(world.run_to(1.0)), [])
    });
}

#[test]
fn they_are_asked_for_filtered_and_saved() {
    let falling =
        |z: f64, speed: f32| ball("ball", 0.1, [0.0, 0.15, z]).mass(1.0).layers(0b10).velocity([0.0, -speed, 0.0]);
    let scene =
        Scene::new().body(ground()).body(falling(0.0, 4.0)).body(falling(1.0, 1.0)).body(falling(2.0, 4.0).layers(1));
    let filter = EventFilter::default().layers(0b10).min_impulse(3.0);
    assert_eq!(impacts(on_cpu(&scene.clone().events(filter)).run_to(0.2)), []);
    on_both(&scene.events(filter.impacts(true)), |world| {
        let restored = |world: &mut World| world.snapshot().unwrap().restore(Backend::Cpu).unwrap();
        assert_eq!(impacts(restored(world).run_to(0.2)).len(), 1);
        let unread = impacts(&mut restored(world.run_to(0.2)));
        assert_eq!((unread.len(), &unread), (1, &impacts(world)));
    });
}
