//! Parking changes no result: a world steps beside a twin that is unparked before every step.

use crate::{backend::Engine, *};

fn cubes(position: [f64; 3], count: [u32; 3]) -> Body {
    Body::dynamic(Shape::cuboid([0.5; 3])).name("cube").position(position).grid(Grid::new(count, [0.5; 3]))
}

fn shot(from: [f64; 3], velocity: [f32; 3]) -> Body {
    Body::dynamic(Shape::sphere(0.2)).position(from).velocity(velocity).mass(200.0)
}

/// `edit` is given each world and the number of its next step. Returns the most sleepers that were parked.
fn compare(scene: Scene, steps: u32, edit: impl Fn(&mut World, u32) -> Result<()>) -> usize {
    let scene = scene.events(EventFilter::default()).body(Body::fixed(Shape::plane()).name("ground"));
    let [mut world, mut twin] = [(); 2].map(|()| World::new(&scene, Backend::Cpu).unwrap());
    let mut most = 0;
    for step in 0..steps {
        let (Engine::Cpu(state, _), Engine::Cpu(plain, _)) = (&world.engine, &mut twin.engine) else { unreachable!() };
        let is_parked = |slot: &u32| state.parking.store.sleepers.contains(*slot);
        most = most.max((0..state.bodies.len() as u32).filter(is_parked).count());
        plain.unpark_all();
        let [got, wanted] = [&mut world, &mut twin].map(|world| {
            edit(world, step).and_then(|()| world.step()).and_then(|()| world.sense()).unwrap();
            (world.state_hash().unwrap(), world.stats().unwrap().awake, format!("{:?}", world.drain_events()))
        });
        assert_eq!(got, wanted, "in step {step}");
    }
    most
}

fn nth(world: &World, name: &str, index: usize) -> BodyId {
    world.bodies_named(name).nth(index).unwrap()
}

#[test]
fn a_wall_is_struck_and_edited() {
    let scene = Scene::new().body(cubes([0.0, 0.25, 0.0], [30, 3, 1])).body(cubes([0.0, 0.25, 5.0], [1, 12, 1]));
    let most = compare(scene, 700, |world, step| match step {
        150 => world.spawn(shot([1.0, 1.2, -3.0], [0.0, 0.0, 12.0])).map(drop),
        250 => world.remove(nth(world, "cube", 25)),
        330 => world.teleport(nth(world, "cube", 15), [12.0, 4.0, 0.0]),
        420 => world.explode([7.0, 0.0, 0.5], 1.5, 3.0),
        520 => world.apply_impulse(nth(world, "cube", 89), [300.0, 0.0, 0.0]),
        650 => world.set_gravity([2.0, -9.0, 0.0]),
        _ => Ok(()),
    });
    assert!(most > 80, "{most}");
}

#[test]
fn statics_kinematics_and_zones_come_and_go() {
    let shelf = Body::fixed(Shape::cuboid([2.0, 1.0, 2.0])).name("shelf").position([-5.0, 0.5, 0.0]);
    let plough = Body::kinematic(Shape::cuboid([0.5; 3])).position([12.0, 0.3, 0.0]).velocity([-1.0, 0.0, 0.0]);
    let gate = Zone::new(Shape::sphere(1.0)).name("gate");
    let scene = Scene::new().body(cubes([0.0, 0.25, 0.0], [16, 2, 1])).body(cubes([-5.0, 1.25, 0.0], [2, 2, 1]));
    let scene = scene.body(shelf).body(plough).zone(gate.clone()).gauge(Gauge::new("scale", "shelf"));
    let most = compare(scene.action(Action::teleport(2.0, "gate", [2.0, 0.0, 0.0])), 500, |world, step| match step {
        160 => world.add_zone(gate.clone().acceleration([0.0, 30.0, 0.0])).map(drop),
        200 => world.remove(nth(world, "shelf", 0)),
        400 => world.spawn(Body::fixed(Shape::sphere(0.3)).position([-5.0, 0.0, 0.0])).map(drop),
        _ => Ok(()),
    });
    assert!(most > 25, "{most}");
}

#[test]
fn joints_and_bonds_hold_and_break() {
    let wall = Body::dynamic(Shape::cuboid([3.0, 1.5, 0.4])).position([0.0, 0.75, -5.0]);
    let link = |name: &str, y: f64| Body::dynamic(Shape::sphere(0.2)).name(name).position([8.0, y, 0.0]);
    let scene = Scene::new().body(wall.fracture(Fracture::new(30, 1e5))).body(link("top", 4.0)).body(link("end", 3.0));
    let scene = scene.joint(Joint::ball("top").name("hook").anchor([8.0, 4.5, 0.0]));
    let most =
        compare(scene.joint(Joint::ball("end").to("top").anchor([8.0, 3.5, 0.0])), 500, |world, step| match step {
            200 => world.spawn(shot([1.0, 1.0, -8.0], [0.0, 0.0, 25.0])).map(drop),
            300 => {
                let hook = world.joints_named("hook").next().unwrap();
                world.remove_joint(hook)
            }
            _ => Ok(()),
        });
    assert!(most > 10, "{most}");
}
