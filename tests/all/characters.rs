//! The swept character.

mod among_bodies;
mod skating;
mod walking;

use rockfall::{
    Body, Character, CharacterState, Error, Homing, Lock, Scene, Settings, Shape, Water, World, Zone,
    glam::{DVec3, Quat, Vec3},
};

use crate::support::*;

/// The gap that a character of the default size keeps.
const SKIN: f64 = 0.003;

fn hero(drive: [f32; 3]) -> Character {
    Character::default().name("hero").position([0.0, 0.9, 0.0]).drive(drive)
}

fn block(size: [f32; 3], position: [f64; 3]) -> Body {
    Body::fixed(Shape::cuboid(size)).position(position)
}

fn floor() -> Scene {
    Scene::new().body(ground())
}

/// Ground that rises toward +x from this x.
fn incline(x: f64, degrees: f32) -> Body {
    ground().position([x, 0.0, 0.0]).rotation(Quat::from_rotation_z(degrees.to_radians()))
}

/// A mesh along a profile of (x, y), from z = -20 to 20.
fn strip(profile: impl IntoIterator<Item = [f64; 2]>) -> Body {
    let points: Vec<_> = profile.into_iter().flat_map(|[x, y]| [[x, y, -20.0], [x, y, 20.0]]).collect();
    let triangles = (0..points.len() as u32 - 2).map(|first| [first, first + 1, first + 2]);
    Body::fixed(Shape::mesh(points, &triangles.collect::<Vec<_>>()).unwrap())
}

/// The hero after each step up to this time.
fn follow(world: &mut World, seconds: f64) -> Vec<CharacterState> {
    let mut track = Vec::new();
    while world.time() < seconds - 1e-9 {
        world.step().unwrap();
        track.push(world.character(world.id("hero")).unwrap());
    }
    track
}

fn end(scene: &Scene, seconds: f64) -> CharacterState {
    *follow(&mut on_cpu(scene), seconds).last().unwrap()
}

fn highest(track: &[CharacterState]) -> f64 {
    track.iter().map(|state| state.position.y).fold(f64::MIN, f64::max)
}

#[test]
fn it_jumps_only_from_the_ground_and_stops_at_a_ceiling() {
    for (ceiling, top) in [(9.0, 0.9 + 25.0 / (2.0 * 9.81)), (2.3, 1.4)] {
        let mut world =
            on_cpu(&floor().body(block([9.0, 1.0, 9.0], [0.0, ceiling + 0.5, 0.0])).character(hero([1.0, 0.0, 0.0])));
        let id = world.run_to(0.1).id("hero");
        assert!(world.jump(id, 5.0).unwrap() && !world.jump(id, 5.0).unwrap());
        let track = follow(&mut world, 1.5);
        near(highest(&track), top, 0.015);
        assert!(track[3].ground.is_none());
        assert_eq!(track.last().unwrap().ground.unwrap().body, world.id("ground"));
        near(track.last().unwrap().position.x, 1.5, 1e-3);
    }
}

#[test]
fn the_backend_moves_the_capsule_as_the_host_does() {
    let stairs = strip((0..12).flat_map(|i| [0, 1].map(|top| [1.0 + 0.3 * f64::from(i), 0.2 * f64::from(i + top)])));
    on_both(&floor().body(stairs).character(hero([2.0, 0.0, 1.0])), |world| {
        let host = *follow(world, 1.5).last().unwrap();
        assert!(host.position.y > 2.0 && host.position.distance(world.the("hero").position) < 1e-4);
    });
}

#[test]
fn impulses_blasts_and_teleports_move_it() {
    let mut world = on_cpu(&floor().character(hero([0.0; 3]).mass(50.0).grip(4.0)));
    let id = world.id("hero");
    world.apply_impulse(id, [200.0, 0.0, 0.0]).unwrap();
    near(world.run_to(3.0).the("hero").position.x, 4.0 / 4.0, 0.04);

    world.teleport(id, [10.0, 0.9, 0.0]).unwrap();
    world.explode([10.0, 0.0, 0.0], 1.8, 10.0).unwrap();
    near(highest(&follow(&mut world, 5.0)), 0.9 + 25.0 / (2.0 * 9.81), 0.02);

    world.set_velocity(id, [0.0, G, 3.0]).unwrap();
    near(world.run_to(6.9).the("hero").position.z, 3.0 * 1.9, 0.01);

    world.remove(id).unwrap();
    assert!(matches!(world.run_to(7.0).character(id), Err(Error::StaleId(_))));
}

#[test]
fn it_feels_zones() {
    let in_zone = |zone: Zone, drive| end(&floor().zone(zone).character(hero(drive)), 8.0);
    near(in_zone(Zone::everywhere().acceleration([5.0, 0.0, 0.0]), [0.0; 3]).velocity.x, 1.0, 0.02);
    near(in_zone(Zone::everywhere().drag(5.0), [2.0, 0.0, 0.0]).velocity.x, 1.0, 0.01);
    near(in_zone(Zone::everywhere().acceleration([0.0, G + 1.0, 0.0]), [0.0; 3]).velocity.y, 8.0, 0.02);

    let pool = |depth: f32| Zone::new(Shape::cuboid([99.0, 2.0 * depth, 99.0])).water(Water::default());
    assert!(in_zone(pool(1.0), [1.0, 0.0, 0.0]).ground.is_some(), "it wades");
    let swimmer = in_zone(pool(3.0), [1.0, 0.0, 0.0]);
    near(swimmer.position.y + 0.9, 3.2, 0.1);
    assert!(swimmer.ground.is_none() && (0.5..0.9).contains(&swimmer.velocity.x));
}

#[test]
fn a_lock_keeps_it_in_its_plane() {
    let askew = block([1.0, 3.0, 9.0], [3.0, 1.5, 0.0]).rotation(Quat::from_rotation_y(0.6));
    let kerb = block([9.0, 0.4, 9.0], [6.0, 0.0, 0.0]).rotation(Quat::from_rotation_y(-0.3));
    let end = end(&floor().body(askew).body(kerb).character(hero([2.0, 0.0, 1.0]).lock([Lock::Z])), 3.0);
    assert_eq!(end.position.z, 0.0);
    near(end.position.x, 3.0 - (0.8 + SKIN) / 0.6_f64.cos(), 0.005);
    near(end.position.y, 1.1, 0.005);
}

#[test]
fn layers_choose_what_stops_it() {
    let walls = floor()
        .body(block([0.2, 3.0, 9.0], [1.0, 1.5, 0.0]).layers(2))
        .body(block([0.2, 3.0, 9.0], [2.0, 1.5, 0.0]).mask(2));
    let scene = walls.body(block([0.2, 3.0, 9.0], [3.0, 1.5, 0.0])).character(hero([3.0, 0.0, 0.0]).mask(1));
    near(end(&scene, 2.0).position.x, 2.6, 0.005);
}

#[test]
fn it_stands_against_any_gravity_and_flies_with_none() {
    let sideways =
        Scene::new().settings(Settings::default().gravity([G, 0.0, 0.0])).body(block([1.0, 9.0, 9.0], [3.0, 0.0, 0.0]));
    let stood = end(&sideways.character(hero([7.0, 0.0, 1.0])), 2.0);
    assert!(stood.position.abs_diff_eq(DVec3::new(1.6, 0.9, 2.0), 0.005), "{stood:?}");
    assert!((stood.rotation * Vec3::Y).abs_diff_eq(-Vec3::X, 1e-4) && stood.ground.is_some());

    let flown = end(&weightless().body(incline(2.0, 90.0)).character(hero([3.0, 1.0, 0.0])), 2.0);
    assert!(flown.position.abs_diff_eq(DVec3::new(1.7, 2.9, 0.0), 0.005), "{flown:?}");
}

#[test]
fn it_comes_out_of_a_floor_that_it_starts_in() {
    let tiles = block([1.0, 0.2, 1.0], [-4.3, -0.1, -4.1]).grid(rockfall::Grid::new([9, 1, 9], [1.0; 3]));
    let mesh = Body::fixed(terrain([20, 20], 0.4, |_, _| 0.0)).position([-4.1, 0.0, -4.1]);
    for floor in [ground(), tiles, mesh] {
        let end = end(&Scene::new().body(floor).character(hero([0.0; 3]).position([0.0, 0.01, 0.0])), 0.5);
        assert!(end.position.abs_diff_eq(DVec3::Y * 0.9, 0.05) && end.ground.is_some(), "{end:?}");
    }
}

#[test]
fn a_homing_body_leads_its_input() {
    let blocked = floor().body(incline(0.31, 90.0)).character(hero([4.0, 0.0, 0.0]));
    let missile = ball("missile", 0.1, [0.0, 0.9, 30.0]).homing(Homing::new("hero", 5.0).lead(1.0)).mask(0);
    let velocity = on_cpu(&blocked.body(missile)).run_to(0.05).the("missile").velocity;
    assert!(velocity.with_y(0.0).abs_diff_eq(Vec3::new(4.0, 0.0, -3.0), 0.05), "{velocity}");
}

#[test]
fn a_file_gives_every_key_and_mistakes_are_named() {
    let text = "[[static]]\nshape = { type = 'plane' }\n[[character]]\nname = 'hero'\nposition = [0, 0.5, 0]\n\
        radius = 0.2\nheight = 1\ndrive = [1, 0, 1]\nvelocity = [0, 0, 0]\nstep_height = 0.1\nmax_slope = 30\nalign = true\n\
        mass = 30\nmax_push = 10\ngrip = 2\nacceleration = 0.5\nlock = ['z']\nlayers = [1]\nmask = [0]\ncolor = '#ff0000'\n";
    let end = end(&Scene::parse(text).unwrap(), 1.0);
    assert!(end.position.abs_diff_eq(DVec3::new(0.25, 0.5, 0.0), 0.01), "{end:?}");
    for (from, to, named) in [
        ("height = 1", "height = 0.3", "height"),
        ("= 30\nalign", "= 91\nalign", "max_slope"),
        ("grip", "grap", "grip"),
    ] {
        let error = Scene::parse(&text.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(error.contains(named), "{error}");
    }

    let mut world = on_cpu(&floor().character(hero([0.0; 3])));
    let (id, ground) = (world.id("hero"), world.id("ground"));
    assert!(world.jump(id, f32::NAN).is_err() && world.jump(ground, 1.0).is_err() && world.character(ground).is_err());
    assert!(world.set_torque(id, Vec3::Y).is_err() && world.add_character(hero([f32::INFINITY; 3])).is_err());
}

#[test]
fn a_character_crouches_under_a_beam_and_stands_only_where_there_is_room() {
    let beam = Body::fixed(Shape::cuboid([1.0, 1.0, 4.0])).name("beam").position([2.0, 1.7, 0.0]);
    let hero = Character::default().name("hero").position([0.0, 0.9, 0.0]).drive([2.0, 0.0, 0.0]);
    on_both(&Scene::new().body(ground()).body(beam).character(hero), |world| {
        let id = world.run_to(1.0).id("hero");
        let hits = world.character_hits(id).unwrap();
        let hit = hits.iter().find(|hit| hit.body == world.id("beam")).unwrap();
        assert!(hit.normal.x < -0.99 && (hit.point.x - 1.5).abs() < 0.01 && hits.len() == 2, "{hits:?}");
        assert!(world.tune_character(id, |hero| hero.height(1.0)).unwrap());
        assert!(!world.run_to(1.4).tune_character(id, |hero| hero.height(1.8)).unwrap());
        near(world.the("hero").position.y, 0.5, 0.01);
        assert!(world.run_to(2.0).tune_character(id, |hero| hero.height(1.8)).unwrap());
        near(world.run_to(2.1).the("hero").position.y, 0.9, 0.01);
        assert!(world.tune_character(id, |hero| hero.radius(-1.0)).is_err());
        world.set_rotation(id, rockfall::glam::Quat::from_rotation_y(1.0)).unwrap();
        assert!(world.jump(id, 4.0).unwrap(), "a turn leaves it on its feet");
    });
}

#[test]
fn a_character_weighs_on_what_it_stands_on() {
    let tray = Body::dynamic(Shape::cuboid([2.0, 0.2, 2.0])).name("tray").mass(40.0);
    let spring = rockfall::Joint::slider("tray", [0.0, 1.0, 0.0]).spring(10_000.0, 1500.0);
    for (weighs, mass) in [(true, 120.0), (false, 40.0)] {
        let hero = Character::default().position([0.0, 1.0, 0.0]).weighs(weighs);
        on_both(&Scene::new().body(tray.clone()).joint(spring.clone()).character(hero), |world| {
            near(world.run_to(3.0).the("tray").position.y, -mass * G / 10_000.0, 0.004);
        });
    }
}
