//! Cylinders roll, stack, tip and float as closed forms say, and everything else meets them.

use std::f32::consts::{FRAC_PI_2, PI};

use rockfall::{
    Area, Body, Character, Crowd, Grid, Group, Material, Part, Particles, Query, Scene, Shape, Water, Zone,
    glam::{DVec3, Quat, Vec3},
};

use crate::{
    scene_file::{assert_refused, assert_same},
    support::*,
};

fn barrel(radius: f32, height: f32) -> Body {
    Body::dynamic(Shape::cylinder(radius, height)).name("it")
}

fn along_z() -> Quat {
    Quat::from_rotation_x(FRAC_PI_2)
}

#[test]
fn it_rolls_down_any_slope_at_two_thirds_of_the_pull_and_never_hops() {
    let tilt = Quat::from_rotation_z(-0.3);
    let under = |body: Body, place: [f32; 3]| body.position(tilt * Vec3::from(place)).rotation(tilt);
    let rail = |z| {
        under(Body::fixed(Shape::cylinder(0.05, 20.0)), [0.0, -0.05, z])
            .rotation(tilt * Quat::from_rotation_z(FRAC_PI_2))
    };
    let slopes = [
        vec![ground().rotation(tilt)],
        vec![under(Body::fixed(terrain([12, 3], 0.4, |_, _| 0.0)), [-0.5, 0.0, -0.5])],
        vec![under(Body::fixed(Shape::cuboid([20.0, 1.0, 0.2])), [0.0, -0.5, 0.0])],
        vec![rail(-0.15), rail(0.15)],
    ];
    let part = Shape::compound([Part::new(Shape::cylinder(0.3, 0.5))]).unwrap();
    for (slope, shape) in slopes.iter().flat_map(|slope| [(slope, Shape::cylinder(0.3, 0.5)), (slope, part.clone())]) {
        let roller = Body::dynamic(shape).name("it").position(tilt * Vec3::Y * 0.3).rotation(along_z());
        on_both(&slope.iter().cloned().fold(awake().body(roller), Scene::body), |world| {
            let track = world.track("it", 0.75);
            track.iter().for_each(|state| near((tilt * Vec3::Y).dot(state.position.as_vec3()), 0.3, 4e-4));
            near(track.last().unwrap().velocity.length(), 0.75 * 2.0 / 3.0 * G * 0.3_f32.sin(), 0.01);
        });
    }
}

#[test]
fn barrels_stack_on_their_caps_and_on_their_sides_and_sleep() {
    let tower = barrel(0.3, 0.9).position([0.0, 0.45, 0.0]).grid(Grid::new([1, 4, 1], [0.9; 3]));
    let perched = barrel(0.2, 0.2).position([0.25, 3.7, 0.1]);
    let lying = |x: f64, y: f64| barrel(0.3, 1.0).position([x, y, 3.0]).rotation(along_z());
    let chock = |x: f64| Body::fixed(Shape::cuboid([0.2, 1.0, 2.0])).position([x, 0.0, 3.0]);
    let logs = [lying(-0.3, 0.3), lying(0.3, 0.3), lying(0.0, 0.3 + 0.3 * 3_f64.sqrt()), chock(-0.7), chock(0.7)];
    on_both(&logs.into_iter().fold(Scene::new().body(ground()).body(tower).body(perched), Scene::body), |world| {
        let start = world.states().unwrap();
        for (now, then) in world.run_to(2.0).states().unwrap().iter().zip(start) {
            assert!(!now.awake && now.position.distance(then.position) < 4e-3, "{now:?}");
        }
    });
}

#[test]
fn it_tips_at_the_same_slope_in_every_direction() {
    let rough = Material::default().friction(2.0);
    for (share, heading) in [0.95, 1.05].into_iter().flat_map(|share| [0.0, 0.4, 0.8].map(|heading| (share, heading))) {
        let tilt = Quat::from_rotation_z((share * 0.2_f32 / 0.5).atan());
        let standing = barrel(0.2, 1.0).position(tilt * Vec3::Y * 0.5).rotation(tilt * Quat::from_rotation_y(heading));
        let mut world = on_cpu(&awake().body(ground().rotation(tilt).material(rough)).body(standing.material(rough)));
        let moved = world.run_to(3.0).the("it").position.as_vec3().distance(tilt * Vec3::Y * 0.5);
        assert!(if share < 1.0 { moved < 0.01 } else { moved > 0.5 }, "{moved} m at {share} and {heading}");
    }
}

#[test]
fn a_roller_carries_a_plank_and_a_turntable_a_crate() {
    let roller = Body::kinematic(Shape::cylinder(0.1, 1.0)).rotation(along_z()).angular_velocity([0.0, 0.0, -20.0]);
    let plank = Body::dynamic(Shape::cuboid([6.0, 0.1, 0.5])).name("plank").position([0.0, 0.15, 0.0]);
    let table = Body::kinematic(Shape::cylinder(2.0, 0.2)).position([0.0, -0.1, 9.0]).angular_velocity([0.0, 1.5, 0.0]);
    let rider =
        cube("rider", 0.2, [1.85, 0.1, 9.0]).velocity([0.0, 0.0, -1.85 * 1.5]).angular_velocity([0.0, 1.5, 0.0]);
    let scene = awake().body(roller.grid(Grid::new([4, 1, 1], [1.0; 3])).position([-1.0, 0.0, 0.0]));
    on_both(&scene.body(plank).body(table).body(rider), |world| {
        near(world.run_to(0.8).the("plank").velocity.distance(Vec3::X * 2.0), 0.0, 5e-3);
        near(world.the("rider").position.distance(DVec3::new(0.0, 0.1, 9.0)), 1.85, 5e-3);
    });
}

#[test]
fn a_tumbling_heap_settles_with_little_overlap() {
    let forms = [(0.25, 0.6), (0.3, 0.06), (0.06, 0.9)].into_iter().zip(0..);
    let scene = forms.fold(Scene::new().body(Body::fixed(room(2.4))), |scene, ((radius, height), layer)| {
        let body = barrel(radius, height).position([-0.6, 0.5 * f64::from(layer) - 0.6, -0.6]).random_rotation();
        scene.body(body.material(Material::default().rolling_friction(0.02)).grid(Grid::new([4, 1, 4], [0.4; 3])))
    });
    let mut world = on_cpu(&scene);
    assert!(world.run_to(10.0).states().unwrap().iter().all(|state| !state.awake));
    assert!(world.overlap().unwrap().largest < 3e-3, "{:?}", world.overlap());
}

#[test]
fn water_bears_the_volume_that_is_under_it_and_rights_a_disc() {
    let lake = Zone::new(Shape::cuboid([40.0, 20.0, 40.0])).position([0.0, -10.0, 0.0]).water(Water::default());
    let of_density = |density: f32| Material::default().density(density);
    // A circle is wet to half its radius over this share of its area.
    let share = 1.0 / 3.0 - 3_f32.sqrt() / (4.0 * PI);
    let log = barrel(0.4, 3.0).name("log").position([5.0, 0.2, 0.0]).rotation(along_z());
    let disc = barrel(1.0, 0.4).position([0.0, 0.1, 0.0]).material(of_density(250.0));
    let scene = awake().zone(lake).body(log.material(of_density(1e3 * share)));
    on_both(&scene.body(disc.rotation(Quat::from_rotation_z(0.05))), |world| {
        // It rolls with ω² = g × the metacentric height / the square of the radius of gyration.
        let rate = (G * (1.0 / (4.0 * 0.1) - 0.15) / (0.25 + 0.16 / 12.0)).sqrt();
        let track = world.track("it", 0.4);
        let level = track.iter().position(|state| state.rotation.z < 0.0).unwrap();
        near((level as f32 + 0.5) / 60.0, FRAC_PI_2 / rate, 0.025);
        near(world.the("it").position.y, 0.1, 5e-4);
        near(world.the("log").position.y, 0.2, 5e-4);
    });
}

#[test]
fn rays_and_particles_meet_its_round_side_and_not_the_box_around_it() {
    let post = Body::fixed(Shape::cylinder(1.0, 2.0)).name("post");
    let grains = [[0.6, 1.1, 0.6], [0.85, 1.1, 0.85]].map(|place| Particles::new(0.05).name("grain").position(place));
    on_both(&grains.into_iter().fold(awake().body(post), Scene::particles), |world| {
        let hit = world.query(&[Query::ray([5.0, 0.5, 0.6], Vec3::NEG_X)]).unwrap().first(0).unwrap();
        near(hit.distance, 4.2, 1e-4);
        near(hit.normal.distance(Vec3::new(0.8, 0.0, 0.6)), 0.0, 1e-3);
        assert!(world.query(&[Query::ray([0.75, 5.0, 0.75], Vec3::NEG_Y)]).unwrap().first(0).is_none());
        let mut heights: Vec<_> = world.run_to(0.5).states().unwrap().iter().map(|state| state.position.y).collect();
        heights.sort_by(f64::total_cmp);
        near(heights[0], 1.1 - G / 8.0, 0.02);
        near(heights[1], 1.05, 1e-3);
    });
}

#[test]
fn nothing_is_crushed_into_it() {
    let post = Body::fixed(Shape::cylinder(0.5, 2.0));
    let ram = Body::kinematic(Shape::cuboid([1.0; 3])).position([1.4, 0.0, 0.0]).velocity([-2.0, 0.0, 0.0]);
    on_both(&weightless().body(post).body(ram).body(cube("it", 0.2, [0.6, 0.0, 0.0])), |world| {
        assert!(world.track("it", 0.5).iter().all(|state| state.position.with_y(0.0).length() > 0.5));
    });
}

#[test]
fn a_character_steps_on_to_a_low_one_and_is_stopped_by_a_tall_one() {
    let dais = Body::fixed(Shape::cylinder(3.0, 0.4)).position([4.0, 0.0, 0.0]);
    let pillar = Body::fixed(Shape::cylinder(0.5, 4.0)).position([4.0, 0.0, 0.0]);
    let walker = Character::default().name("it").position([0.0, 0.9, 0.0]).drive([2.0, 0.0, 0.0]);
    let mut world = on_cpu(&Scene::new().body(ground()).body(dais).body(pillar).character(walker));
    near(world.run_to(3.0).the("it").position.distance(DVec3::new(3.2, 1.1, 0.0)), 0.0, 0.02);
}

#[test]
fn people_walk_over_a_low_one_and_round_a_tall_one() {
    let dais = Body::fixed(Shape::cylinder(2.5, 0.2)).position([4.0, 0.0, 0.0]);
    let pillar = Body::fixed(Shape::cylinder(0.5, 4.0)).position([4.0, 0.0, 0.0]);
    let area = |from: f64| Area::rectangle([from, -2.0], [9.0, 2.0]).unwrap();
    let walker = Group::at([[0.5, 0.1]]).goal("end").speed_sd(0.0);
    let crowd = Crowd::new().walkable(area(0.0)).goal("end", area(8.0)).group(walker);
    on_both(&Scene::new().body(ground()).body(dais).body(pillar).crowd(crowd), |world| {
        let feet = world.agents().unwrap()[0].position.y;
        for tenths in 22..=45 {
            let place = world.run_to(f64::from(tenths) / 10.0).agents().unwrap()[0].position;
            near(place.y, feet + 0.1, 0.01);
            assert!(place.with_y(0.0).distance(DVec3::X * 4.0) > 0.65, "{place}");
        }
        assert!(world.agents().unwrap()[0].position.x > 4.3);
    });
}

#[test]
fn a_file_says_what_the_builder_does() {
    let text = |table: &str, height: f32| {
        format!("[[{table}]]\nname = 'it'\nshape = {{ type = 'cylinder', radius = 0.5, height = {height} }}")
    };
    assert_same(Scene::parse(&text("body", 0.25)), Scene::new().body(barrel(0.5, 0.25)));
    assert_refused(Scene::parse(&text("body", 0.0)), &["\"it\"", "`shape.height`"]);
    assert_refused(Scene::parse(&text("zone", 1.0)), &["\"it\"", "a box, a sphere or a capsule"]);
}
