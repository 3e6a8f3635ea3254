//! The example games, played by script with no window.
#![expect(dead_code, reason = "each example's `main` opens a window")]

#[path = "../../examples/bounce.rs"]
mod bounce;
#[path = "../../examples/drive.rs"]
mod drive;
#[path = "../../examples/golf.rs"]
mod golf;
#[path = "../../examples/missile.rs"]
mod missile;
#[path = "../../examples/platformer.rs"]
mod platformer;
#[path = "../../examples/skater.rs"]
mod skater;

use rockfall::{Backend, CharacterState, Headless, Key, Scene, glam::Vec3};

use crate::support::*;

fn start(scene: Scene) -> Headless {
    Headless::new(&scene, Backend::Cpu).unwrap()
}

fn character(screen: &mut Headless, name: &str) -> CharacterState {
    let world = screen.world();
    world.character(world.id(name)).unwrap()
}

#[test]
fn the_caddie_holes_out_in_golf() {
    let (mut screen, mut game) = (start(golf::scene()), golf::game());
    screen.play(30, &[Key::Left], &mut game).unwrap();
    assert!(screen.text().starts_with("Stroke 1, 45 m"), "{}", screen.text());
    for _ in 0..3 {
        for (steps, keys) in [(1, &[Key::Enter, Key::Space][..]), (600, &[])] {
            screen.play(steps, keys, &mut game).unwrap();
        }
    }
    assert!(screen.text().starts_with("Holed in"), "{}", screen.text());
    assert!(screen.world().the("ball").position.distance(golf::HOLE) < 1.0);
}

#[test]
fn a_paddle_that_follows_the_ball_breaks_bricks_and_one_that_hides_loses_it() {
    let (mut screen, mut game) = (start(bounce::scene()), bounce::game());
    for _ in 0..1200 {
        let (ball, paddle) = (screen.world().the("ball"), screen.world().the("paddle"));
        assert!(ball.velocity.length() > bounce::SPEED - 0.01 && ball.position.z == 0.0, "{ball:?}");
        screen.play(1, &[if ball.position.x > paddle.position.x { Key::Right } else { Key::Left }], &mut game).unwrap();
    }
    assert!(
        screen.world().bodies_named("brick").count() < 18 && screen.text().contains("lost: 0."),
        "{}",
        screen.text()
    );
    screen.play(1200, &[Key::Left], &mut game).unwrap();
    assert!(!screen.text().contains("lost: 0."));
}

#[test]
fn a_missile_that_leads_hits_the_jet_and_one_that_chases_does_not() {
    for (key, score) in [(Key::E, "Hits: 1."), (Key::Q, "Hits: 0.")] {
        let (mut screen, mut game) = (start(missile::scene()), missile::game());
        screen.play(500, &[key], &mut game).unwrap();
        assert!(screen.text().starts_with(score), "{key:?}: {}", screen.text());
        assert_eq!(screen.world().body_count(), 1);
    }
}

#[test]
fn the_skater_clears_the_funbox_and_comes_back_from_the_air_over_the_pipe() {
    let mut screen = start(skater::scene().unwrap());
    let track: Vec<_> = (0..330)
        .map(|step| {
            screen.play(1, if step < 150 { &[Key::Right] } else { &[] }, skater::game).unwrap();
            character(&mut screen, "skater")
        })
        .collect();
    assert!(track.iter().any(|state| state.position.x.abs() < 0.5 && state.ground.is_none()));
    assert!(track.iter().any(|state| state.position.y > 4.5 && (state.rotation * Vec3::Y).x < -0.9));
    assert!(track.iter().any(|state| state.velocity.x < -9.0 && state.ground.is_some()));
}

#[test]
fn the_platformer_can_be_won_and_a_fall_starts_it_again() {
    let mut screen = start(platformer::scene());
    let mut rode = false;
    for _ in 0..1500 {
        let (hero, ferry) = (character(&mut screen, "hero"), screen.world().the("ferry"));
        let (x, aboard) = (hero.position.x, hero.ground.is_some_and(|ground| ground.body == ferry.id));
        let keys: &[Key] = match x {
            _ if hero.ground.is_none() => &[Key::Right],
            7.6..9.0 if ferry.position.x > 11.6 => &[],
            _ if aboard && ferry.position.x < 17.0 => &[],
            7.6..23.0 => &[Key::Right, Key::Space],
            25.0.. => &[],
            _ => &[Key::Right],
        };
        rode |= aboard;
        assert_eq!(hero.position.z, 0.0);
        screen.play(1, keys, platformer::game).unwrap();
    }
    assert!(rode && screen.text().starts_with("You have them all"), "{}", screen.text());
    screen.play(45, &[Key::Right], platformer::game).unwrap();
    screen.play(120, &[], platformer::game).unwrap();
    near(character(&mut screen, "hero").position.x, 0.0, 1e-3);
}

#[test]
fn the_car_goes_through_the_wall_and_steers_to_the_left() {
    let (mut screen, mut game) = (start(drive::scene()), drive::game());
    screen.play(420, &[Key::Up], &mut game).unwrap();
    let chassis = screen.world().the("chassis");
    assert!(chassis.position.x > drive::WALL_X + 5.0 && (chassis.rotation * Vec3::Y).y > 0.9, "{chassis:?}");

    let mut screen = start(drive::scene());
    screen.play(90, &[Key::Up, Key::Left], &mut game).unwrap();
    assert!(screen.world().the("chassis").position.z < -1.0);
}
