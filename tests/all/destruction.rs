//! Shattering, anchors, and blasts that are directed.

use rockfall::{
    Backend, Blast, Body, BodyState, EventFilter, EventKind, Fracture, Particles, Scene, Shape, World,
    glam::{DVec3, Vec3},
};

use crate::support::*;

fn listening() -> Scene {
    Scene::new().events(EventFilter::default().contacts(false))
}

fn momentum(states: &[BodyState]) -> Vec3 {
    states.iter().map(|state| state.velocity * state.mass).sum()
}

#[test]
fn a_body_shatters_when_hit_hard_at_the_same_step_on_both_backends_and_after_a_snapshot() {
    let vase = |name, height| cube(name, 0.4, [height, height, 0.0]).shatter(8, 3.0).user_data(7).model(10);
    let mut steps = Vec::new();
    on_both(&listening().body(ground()).body(vase("gentle", 0.3)).body(vase("hard", 2.0)), |world| {
        let (whole, mut saved) = (world.the("hard"), Vec::new());
        while world.contains(whole.id) {
            saved.push(world.snapshot().unwrap());
            world.step().unwrap();
        }
        world.run_to(1.0).wait().unwrap();
        let [event] = &world.drain_events()[..] else { panic!("one body shatters") };
        let EventKind::Shatter { body, pieces, .. } = &event.kind else { panic!("{event:?}") };
        assert_eq!((*body, pieces.len(), world.bodies_named("gentle").count()), (whole.id, 8, 1));
        near(pieces.iter().map(|&id| world.state(id).unwrap().mass).sum::<f32>(), whole.mass, 0.01);
        let labels = pieces.iter().map(|&id| world.body(id).map(|info| (info.user_data(), info.model())).unwrap());
        assert!(labels.eq((11..19).map(|model| (7, model))));
        // This one is from between the hit and the break.
        let mut restored = saved[saved.len() - 2].restore(Backend::Cpu).unwrap();
        assert_eq!(restored.run_to(1.0).bodies_named("hard").count(), 8);
        steps.push(event.step);
    });
    assert_eq!(steps[0], steps[1]);
}

#[test]
fn a_body_is_broken_at_a_point_into_pieces_that_move_as_it_did() {
    let slab = Body::dynamic(Shape::cuboid([2.0, 1.0, 0.2])).name("slab").velocity([3.0, 0.0, 0.0]);
    on_both(&weightless().body(slab.angular_velocity([0.0, 0.0, 1.0])), |world| {
        let whole = world.run_to(0.5).the("slab");
        let pieces = world.shatter_at(whole.id, [0.9, 0.0, 0.0], 20, 0.0).unwrap();
        let states = world.states().unwrap();
        assert_eq!((pieces.len(), states.len()), (20, 20));
        near(momentum(&states).distance(whole.velocity * whole.mass) / whole.mass, 0.0, 1e-3);
        let mut sides = [0, 0];
        for piece in states {
            let arm = (piece.position - whole.position).as_vec3();
            near(piece.velocity.distance(whole.velocity + Vec3::Z.cross(arm)), 0.0, 1e-3);
            sides[usize::from((whole.rotation.inverse() * arm).x > 0.0)] += 1;
        }
        assert!(sides[1] > 2 * sides[0], "{sides:?}");
    });
}

#[test]
fn an_anchored_beam_hangs_from_a_wall_until_its_bonds_are_broken() {
    let wall = Body::fixed(Shape::cuboid([1.0, 8.0, 4.0])).position([-0.5, 0.0, 0.0]);
    let beam = Body::dynamic(Shape::cuboid([1.5, 0.5, 0.5])).name("beam").position([0.75, 0.0, 0.0]);
    let lowest = |world: &mut World| world.states().unwrap().iter().map(|state| state.position.y).fold(0.0, f64::min);
    on_both(&listening().body(wall).body(beam.fracture(Fracture::new(6, 5e6).anchored(true))), |world| {
        assert!(lowest(world.run_to(0.6)) > -0.25);
        world.break_bonds([9.0, 0.0, 0.0], 1.0).unwrap();
        world.run_to(0.7).wait().unwrap();
        assert_eq!(world.drain_events(), []);
        world.break_bonds([0.0; 3], 0.36).unwrap();
        assert!(lowest(world.run_to(1.5)) < -1.0);
        let events = world.drain_events();
        let EventKind::JointBreak { point, force, .. } = events[0].kind else { panic!("{events:?}") };
        assert!(point.length() < 0.37 && force.is_finite(), "{events:?}");
    });
}

#[test]
fn only_an_anchored_body_that_overhangs_gets_more_substeps() {
    let slab = Body::dynamic(Shape::cuboid([2.0, 0.3, 1.0])).position([1.0, 0.15, 0.0]);
    let slab = slab.fracture(Fracture::new(30, 1e7).anchored(true));
    let cliff = Body::fixed(Shape::cuboid([2.0, 9.0, 9.0])).position([-1.0, 0.0, 0.0]);
    let [mut ledge, mut paving] = [cliff, ground()].map(|holder| on_cpu(&Scene::new().body(holder).body(slab.clone())));
    let start = ledge.states().unwrap();
    let end = ledge.run_to(1.5).states().unwrap();
    start.iter().zip(end).for_each(|(start, end)| near(end.position.y, start.position.y, 0.01));
    assert_eq!(paving.run_to(0.1).substeps(), 8);
}

#[test]
fn a_broken_joint_tells_its_place_and_force() {
    let joint = rockfall::Joint::ball("bob").anchor([3.0, 2.0, 1.0]).break_force(50.0);
    on_both(&listening().body(ball("bob", 0.1, [3.0, 1.5, 1.0]).mass(10.0)).joint(joint), |world| {
        world.run_to(0.3).wait().unwrap();
        let EventKind::JointBreak { point, force, .. } = world.drain_events()[0].kind else { panic!() };
        near(point.distance(DVec3::new(3.0, 2.0, 1.0)), 0.0, 0.01);
        assert!((50.0..=11.0 * G).contains(&force), "{force}");
    });
}

#[test]
fn a_blast_by_area_throws_a_plank_that_faces_it_and_spares_other_layers() {
    let plank = |name, size, at: [f64; 3]| Body::dynamic(Shape::cuboid(size)).name(name).position(at).mass(10.0);
    let scene = weightless().body(plank("facing", [0.1, 1.0, 2.0], [5.0, 0.0, 0.0]));
    let scene = scene.body(plank("edge on", [2.0, 1.0, 0.1], [-5.0, 0.0, 0.0]));
    let scene = scene.body(plank("spared", [1.0; 3], [0.0, 5.0, 0.0]).layers(2));
    let grain = Particles::new(0.1).position([0.0, 0.0, 5.0]).material(slick().density(1000.0));
    on_both(&scene.particles(grain), |world| {
        world.blast(Blast::by_area([0.0; 3], 10.0, 100.0).mask(1)).unwrap();
        near(world.run_to(0.05).the("facing").velocity.x, 10.0, 0.01);
        near(world.the("edge on").velocity.x, -0.5, 0.01);
        assert_eq!(world.the("spared").velocity, Vec3::ZERO);
        // 50 π r² over 1000 × 4 π r³ / 3.
        near(world.particles().unwrap()[0].velocity.z, 0.375, 0.001);
    });
}

#[cfg(feature = "decompose")]
#[test]
fn a_concave_model_keeps_its_hollow() {
    // A channel, 3 m wide and 2 m high, with walls and a floor 0.5 m thick.
    let outline = [[0, 0], [6, 0], [6, 4], [5, 4], [5, 1], [1, 1], [1, 4], [0, 4]];
    let vertices = [0.0, 1.0].map(|z| outline.map(|[x, y]| [f64::from(x) / 2.0, f64::from(y) / 2.0, z]));
    let ends = [[0, 1, 4], [0, 4, 5], [1, 2, 3], [1, 3, 4], [0, 5, 6], [0, 6, 7]];
    let mut triangles: Vec<_> = ends.into_iter().flat_map(|[a, b, c]| [[a, c, b], [a + 8, b + 8, c + 8]]).collect();
    triangles.extend((0..8).flat_map(|a| [[a, (a + 1) % 8, (a + 1) % 8 + 8], [a, (a + 1) % 8 + 8, a + 8]]));
    let channel = Shape::decompose(vertices.into_iter().flatten(), &triangles).unwrap();
    let channel = Body::dynamic(channel).name("channel").material(slick().density(1000.0));
    let mut world = on_cpu(&Scene::new().body(ground()).body(channel).body(cube("crate", 0.4, [1.5, 1.5, 0.5])));
    near(world.run_to(1.5).the("crate").position.y, 0.7, 0.06);
    near(world.the("channel").mass, 3000.0, 300.0);
}
