//! Pictures, judged by where their colours fall.

use rockfall::{
    Action, Backend, Body, Coloring, Joint, Material, Overlay, Part, Particles, Picture, Query, Scene, Shape, Shot,
    Water, Wind, World, Zone,
    glam::{DVec3, Quat},
};

use crate::support::{Probe, awake, cube, gpu, ground, on_both};

const SIZE: [u32; 2] = [161, 90];
const RED: [f32; 3] = [1.0, 0.0, 0.0];

fn picture(scene: &Scene, steps: u32, on_gpu: bool) -> Picture {
    let mut world = if on_gpu { World::with_gpu(scene, gpu()) } else { World::new(scene, Backend::Cpu) }.unwrap();
    (0..steps).for_each(|_| world.step().unwrap());
    Picture::take(&mut world, gpu(), SIZE).unwrap()
}

/// The share of pixels that pass `test`.
fn share(picture: &Picture, test: impl Fn([u8; 3]) -> bool) -> f32 {
    picture.pixels().iter().filter(|&&pixel| test(pixel)).count() as f32 / picture.pixels().len() as f32
}

pub fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red / 2 > green.max(blue)
}

fn ball() -> Body {
    Body::dynamic(Shape::sphere(0.5)).name("ball").color(RED).position([0.0, 0.5, 0.0])
}

#[test]
fn every_shape_is_drawn_and_framed() {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let shapes = [
        Shape::sphere(0.01),
        Shape::cuboid([100.0, 50.0, 70.0]),
        Shape::capsule(0.5, 2.0),
        Shape::hull(corners).unwrap(),
        Shape::compound([Part::new(Shape::sphere(0.5)), Part::new(Shape::cuboid([1.0; 3])).position([2.0, 0.0, 0.0])])
            .unwrap(),
        // The camera sees the front of one and the back of the other.
        Shape::mesh(corners, &[[0, 1, 2]]).unwrap(),
        Shape::mesh(corners, &[[0, 2, 1]]).unwrap(),
    ];
    for shape in shapes {
        let scene = Scene::new().body(Body::kinematic(shape.clone()).color(RED).position([1e6, 3.0, 0.0]));
        let red = share(&picture(&scene, 0, true), is_red);
        assert!((0.02..0.6).contains(&red), "{shape:?} covers {red}");
    }
}

#[test]
fn both_backends_give_the_same_picture() {
    let scene = Scene::new().body(Body::fixed(Shape::plane())).body(ball().position([0.0, 2.0, 0.0]));
    let [start, cpu, gpu] = [(0, false), (20, false), (20, true)].map(|(steps, on_gpu)| picture(&scene, steps, on_gpu));
    let unlike = |a: &Picture, b: &Picture| {
        a.pixels().as_flattened().iter().zip(b.pixels().as_flattened()).filter(|(a, b)| a.abs_diff(**b) > 16).count()
    };
    assert!(unlike(&cpu, &gpu) < 30 && unlike(&cpu, &start) > 300);
}

#[test]
fn a_body_casts_a_shadow() {
    let ground = Scene::new().body(Body::fixed(Shape::plane()).color([0.0, 1.0, 0.0]));
    let shaded = |scene| share(&picture(&scene, 0, true), |[red, green, _]| green / 2 > red && green < 200);
    assert_eq!(shaded(ground.clone()), 0.0);
    assert!(shaded(ground.body(ball())) > 0.005);
}

#[test]
fn a_removed_body_is_not_drawn() {
    let scene = Scene::new().body(ball()).action(Action::remove(0.0, "ball"));
    assert_eq!(share(&picture(&scene, 2, true), is_red), 0.0);
}

#[test]
fn walls_water_and_zones_hide_nothing() {
    let reddish = |scene: &Scene| share(&picture(scene, 0, true), |[red, green, _]| red > green.saturating_add(15));
    let alone = Scene::new().body(ball());
    let wall = |angle| Body::fixed(Shape::plane()).rotation(Quat::from_rotation_x(angle)).position([0.0, 0.0, 0.6]);
    let zone = Zone::new(Shape::cuboid([1.05; 3])).position([0.0, 0.5, 0.0]);
    let covered = [
        alone.clone().body(wall(1.57)),
        alone.clone().body(wall(-1.57)),
        alone.clone().zone(zone.clone()),
        alone.clone().zone(zone.water(Water::default())),
    ];
    let bare = reddish(&alone);
    for scene in &covered {
        assert!(reddish(scene) > bare / 2.0, "{scene:?}");
    }
}

#[test]
fn a_pool_is_blue_and_a_trigger_is_not() {
    let zone = Zone::new(Shape::cuboid([10.0, 2.0, 10.0]));
    let blue =
        |zone| share(&picture(&Scene::new().zone(zone), 0, true), |[red, _, blue]| blue > red.saturating_add(50));
    assert!(blue(zone.clone().water(Water::default())) > blue(zone) + 0.05);
}

#[test]
fn hulls_that_share_a_draw_call_keep_their_own_shapes() {
    // Pyramids on three to nine sides have four to sixteen triangles.
    let pyramid = |sides: u32| {
        let angle = |corner: u32| std::f64::consts::TAU * f64::from(corner) / f64::from(sides);
        let base = (0..sides).map(|corner| DVec3::new(angle(corner).cos(), angle(corner).sin(), 0.0));
        let shape = Shape::hull(base.chain([DVec3::Z / 4.0])).unwrap();
        Body::kinematic(shape).color(RED).position([3.0 * f64::from(sides - 3), 0.0, 0.0])
    };
    let mut world = World::with_gpu(&Scene::new(), gpu()).unwrap();
    world.spawn_all((3..10).map(pyramid)).unwrap();
    let picture = Shot::new([700, 100]).look([9.0, 0.0, 4.0], [9.0, 0.0, 0.0]).take(&mut world, gpu()).unwrap();
    let pixels_per_metre = 50.0 / (4.0 * 0.36_f32.tan());
    for sides in 3..10 {
        let own = |(at, pixel): &(usize, &[u8; 3])| at % 700 / 100 == sides - 3 && is_red(**pixel);
        let area = picture.pixels().iter().enumerate().filter(own).count() as f32 / pixels_per_metre.powi(2);
        let polygon = sides as f32 / 2.0 * (std::f32::consts::TAU / sides as f32).sin();
        assert!((area / polygon - 1.0).abs() < 0.06, "{sides} sides cover {area} m², not {polygon}");
    }
}

/// From the front, with the middle of the picture at (0, 0.5, 0).
fn close_up() -> Shot {
    Shot::new(SIZE).look([0.0, 0.5, 6.0], [0.0, 0.5, 0.0])
}

/// The colours at x = -1 and x = 1.
fn left_and_right(world: &mut World, coloring: Coloring) -> [[u8; 3]; 2] {
    let picture = close_up().coloring(coloring).take(world, gpu()).unwrap();
    [58, 102].map(|column| picture.pixels()[45 * SIZE[0] as usize + column])
}

#[test]
fn colourings_tell_bodies_apart_on_both_backends() {
    let lead = Material::default().density(1e6);
    let scene = Scene::new().body(ground()).body(cube("light", 1.0, [-1.0, 0.5, 0.0]).color(RED));
    let scene = scene.body(cube("heavy", 1.0, [1.0, 0.5, 0.0]).color(RED).material(lead));
    let warm = |[red, _, blue]: [u8; 3]| red > blue;
    on_both(&scene, |world| {
        world.run_to(0.2);
        assert_eq!(left_and_right(world, Coloring::Own).map(is_red), [true; 2]);
        assert_eq!(left_and_right(world, Coloring::Material).map(warm), [true, false]);
        assert_eq!(left_and_right(world, Coloring::Force).map(warm), [false, true]);
        world.run_to(1.5);
        world.set_velocity(world.id("light"), [0.0, 0.0, 15.0]).unwrap();
        world.step().unwrap();
        assert_eq!(left_and_right(world, Coloring::Speed).map(warm), [true, false]);
        assert_eq!(left_and_right(world, Coloring::Sleep).map(warm), [true, false]);
    });
}

#[test]
fn each_overlay_draws_and_the_backends_agree() {
    let breeze = Zone::everywhere().wind(Wind::default().velocity([1.0, 0.0, 0.0]));
    let scene = awake().body(ground()).body(ball().position([0.3, 0.5, 0.3])).zone(breeze);
    let scene = scene.ray("beam", Query::ray([-2.0, 0.5, 0.3], [1.0, 0.0, 0.0]));
    let scene = scene.body(ball().position([-2.0, 2.0, 0.0]).velocity([1.0, 1.0, 0.0]));
    let door = cube("door", 0.4, [1.0, 1.5, 0.0]);
    let scene =
        scene.body(door).joint(Joint::hinge("door", [0.0, 0.0, 1.0]).anchor([0.5, 1.5, 0.0]).limits(-60.0, 30.0));
    let mut marked = Vec::new();
    on_both(&scene, |world| {
        let plain = close_up().take(world.run_to(0.1), gpu()).unwrap();
        marked.push(
            [
                Overlay::Contacts,
                Overlay::Cells,
                Overlay::Bounds,
                Overlay::Flow,
                Overlay::Rays,
                Overlay::Paths,
                Overlay::Joints,
            ]
            .map(|overlay| {
                let picture = close_up().overlay(overlay).take(world, gpu()).unwrap();
                picture.pixels().iter().zip(plain.pixels()).filter(|(a, b)| a != b).count()
            }),
        );
    });
    for (cpu, gpu) in marked[0].into_iter().zip(marked[1]) {
        assert!(cpu > 5 && cpu.abs_diff(gpu) <= cpu / 10, "{marked:?}");
    }
}

#[test]
fn a_dynamic_ball_looks_as_a_fixed_one_does_even_half_buried() {
    let [impostor, triangles] = [Body::dynamic, Body::fixed].map(|body| {
        let ball = body(Shape::sphere(1.5)).color(RED).position([2.0, 0.6, 1.5]);
        let mut world = World::new(&Scene::new().body(ground()).body(ball), Backend::Cpu).unwrap();
        close_up().take(&mut world, gpu()).unwrap()
    });
    let channels = impostor.pixels().as_flattened().iter().zip(triangles.pixels().as_flattened());
    let unlike = channels.filter(|(a, b)| a.abs_diff(**b) > 60).count();
    assert!(share(&impostor, is_red) > 0.2 && unlike < 100, "{unlike}");
}

#[test]
fn a_particle_is_drawn_as_a_ball_is_until_it_dies() {
    let place = [0.0, 1.0, 0.0];
    let body = picture(&Scene::new().body(ground()).body(ball().position(place)), 6, false);
    let scene = Scene::new().body(ground()).particles(Particles::new(0.5).position(place).color(RED).lifetime(0.2));
    on_both(&scene, |world| {
        let particle = Picture::take(world.run_to(0.1), gpu(), SIZE).unwrap();
        let channels = particle.pixels().as_flattened().iter().zip(body.pixels().as_flattened());
        assert!(share(&particle, is_red) > 0.05 && channels.filter(|(a, b)| a.abs_diff(**b) > 40).count() < 30);
        assert_eq!(share(&close_up().take(world.run_to(0.3), gpu()).unwrap(), is_red), 0.0);
    });
}

#[test]
fn bodies_that_have_long_slept_still_show_their_contacts() {
    on_both(&Scene::new().body(ground()).body(crate::support::stack(0.5, 3)), |world| {
        let mut marked = |seconds: f64| {
            let shot = Shot::new(SIZE).look([2.0, 1.5, 3.0], [0.0, 0.7, 0.0]);
            let [plain, lined] = [shot.clone(), shot.overlay(Overlay::Contacts)]
                .map(|shot| shot.take(world.run_to(seconds), gpu()).unwrap());
            plain.pixels().iter().zip(lined.pixels()).filter(|(a, b)| a != b).count()
        };
        let (awake, asleep) = (marked(0.3), marked(4.0));
        assert!(awake > 20 && asleep.abs_diff(awake) < awake / 4, "{awake} {asleep}");
    });
}

#[test]
fn a_bond_s_colour_shows_how_near_it_is_to_breaking() {
    for (strength, is_yellow) in [(105.0, true), (1e6, false)] {
        let weight = cube("weight", 0.1, [0.0; 3]).mass(10.0).color([0.5; 3]);
        let scene = awake().body(weight).joint(Joint::ball("weight").anchor([0.0, 1.0, 0.0]).break_force(strength));
        on_both(&scene.settings(rockfall::Settings::default().gravity([0.0, -8.0, 0.0]).sleep(false)), |world| {
            let shot = Shot::new(SIZE).look([0.0, 0.5, 2.0], [0.0, 0.5, 0.0]).overlay(Overlay::Stress);
            let picture = shot.take(world.run_to(0.3), gpu()).unwrap();
            let [red, _, blue] = picture.pixels()[(SIZE[1] / 2 * SIZE[0] + SIZE[0] / 2) as usize];
            assert!(if is_yellow { red / 2 > blue } else { blue / 2 > red }, "{red} {blue}");
        });
    }
}
