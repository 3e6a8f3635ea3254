//! Statics and hulls that come and go.

use rockfall::{Body, Query, Scene, Shape, World};

use crate::support::*;

fn chunk(index: u32) -> Body {
    let height = f64::from(index) / 10.0;
    Body::fixed(terrain([6 + index % 5, 8], 1.0, move |_, _| height)).position([12.0 * f64::from(index), 0.0, 0.0])
}

#[test]
fn chunks_that_come_and_go_are_solid_while_they_are_there_and_give_their_room_back() {
    on_both(&Scene::new().body(chunk(0)).body(cube("crate", 0.5, [2.0, 0.25, 2.0])), |world| {
        let (mut present, mut bytes) = (std::collections::VecDeque::new(), Vec::new());
        for index in 1..=90 {
            let prepared = std::thread::spawn(move || chunk(index).prepare()).join().unwrap().unwrap();
            let hull = Shape::hull(prism().triangles().into_iter().flatten()).unwrap();
            let rock = Body::fixed(hull).position([12.0 * f64::from(index) + 1.0, 20.0, 1.0]);
            present.push_back(world.spawn_all([prepared, rock]).unwrap());
            if present.len() > 20 {
                world.remove_all(present.pop_front().unwrap()).unwrap();
            }
            world.step().unwrap();
            let rays = (0..=index)
                .flat_map(|k| [4.0, 1.0].map(|z| Query::ray([12.0 * f64::from(k) + 1.0, 30.0, z], [0.0, -1.0, 0.0])));
            let hits = world.query(&Vec::from_iter(rays)).unwrap();
            for k in 1..=index {
                let height = |ray| hits.first(2 * k as usize + ray).map(|hit| (hit.point.y * 100.0).round() as u32);
                let wanted = [10 * k, 2015].map(|height| (k + 20 > index).then_some(height));
                assert_eq!([height(0), height(1)], wanted, "chunk {k} of {index}");
            }
            bytes.push(world.stats().unwrap().bytes);
        }
        near(world.the("crate").position.y, 0.25, 0.003);
        assert!(bytes[89] < bytes[50] * 5 / 4, "{bytes:?}");
    });
}

#[test]
fn a_prepared_body_moves_as_one_that_is_not() {
    let hash = |level: Body| {
        let mut world: World =
            on_cpu(&Scene::new().body(level).body(cube("crate", 0.5, [2.0, 1.0, 2.0]).random_rotation()));
        world.run_to(1.0).state_hash().unwrap()
    };
    assert_eq!(hash(chunk(0).prepare().unwrap()), hash(chunk(0)));
}
