//! The viewer in a real window; and games, with no window.

use rockfall::{Backend, Body, Error, EventFilter, Headless, Key, Play, Scene, Shape, World};

use crate::{
    desktop::{SCENE, Window, is_red, rockfall, until},
    support::{Probe, gpu},
};

fn drive_the_window(backend: &str) {
    let window = Window::open(&format!("--backend {backend}"));
    window.send("key h space");
    window.title_has("paused");
    window.send("key r");
    window.title_has("step 0,");
    window.send("key n n t");
    window.title_has("step 2, 0.03 s, 0.20x");

    window.send("windowunmap --sync ID");
    window.count_within("the window to hide", is_red, 0..1);
    window.send("windowsize --sync ID 320 200 windowmap --sync ID windowfocus --sync ID key f n");
    // The title follows each frame, so after two more, the screen cannot hold one from before the framing.
    window.title_has("step 3,");
    window.send("key n");
    window.title_has("step 4,");
    let framed = window.count_within("the beam in the smaller window", is_red, 2_000..40_000);
    window.send("mousemove 160 100 click --repeat 6 --delay 10 5");
    window.count_within("the wheel to zoom out", is_red, 1..framed / 3);
    window.send("key f");
    window.count_within("the beam framed again", is_red, framed * 9 / 10..framed * 11 / 10);
    window.send("mousedown 1 mousemove 200 80 mouseup 1");
    window.count_within("a drag to show the beam end on", is_red, 1..framed * 3 / 4);
    window.send("key c c");
    window.count_within("colouring by speed", is_red, 0..1);
    window.send("key b");
    window.title_has("2 bodies");
    window.quit();
}

#[test]
fn a_saved_scene_is_loaded_and_a_mistake_is_shown() {
    let window = Window::open("--backend cpu --set body.beam.mass=5");
    let is_banner = |pixel| pixel == [150, 20, 70];
    window.send("key p r");
    window.title_has("step 0,");
    window.save(SCENE.replace("position", "postion"));
    window.count_within("the mistake", is_banner, 2_000..usize::MAX);
    window.send("key n");
    window.title_has("1 bodies, step 1,");
    window.save(format!("{SCENE}grid = {{ count = [3, 1, 1], spacing = 2 }}"));
    window.title_has("3 bodies, step 0,");
    window.count_within("the mistake to go", is_banner, 0..1);
    window.quit();
}

#[test]
fn a_body_can_be_carried_and_blasted() {
    let window = Window::open("--backend cpu");
    window.send("key h f key --repeat 6 minus");
    let at_rest = |[_, y]: [usize; 2]| y > 170;
    window.count_within("the beam from afar", is_red, 2_000..35_000);
    window.send("mousemove 320 240 keydown ctrl mousedown 1 mousemove 320 100 keyup ctrl");
    window.red_at("the beam to be lifted", |[_, y]| y < 130);
    window.send("mouseup 1");
    window.red_at("the beam to fall", at_rest);
    window.send("key p r");
    window.title_has("step 0,");
    window.send("mousemove 320 260 key x key --repeat 20 n");
    window.title_has("step 20,");
    window.red_at("the beam to be thrown", |place| !at_rest(place));
    window.quit();
}

#[test]
fn a_body_with_a_drive_obeys_the_keys() {
    take_over("[[body]]\nshape = { type = 'sphere', radius = 0.2 }\ndrive = [0, 0, 0]");
}

#[test]
fn a_character_obeys_the_keys() {
    take_over("[[character]]\nradius = 0.1\nheight = 0.4\nstep_height = 0.05");
}

fn take_over(player: &str) {
    let window = Window::open("--backend cpu");
    window.save(format!("{SCENE}{player}\nposition = [1.5, 0.2, 2]\ncolor = '#0000ff'"));
    window.title_has("2 bodies");
    window.send("key h p r f v n");
    window.title_has("step 1,");
    window.red_at("the beam near the player", |[x, _]| (220..400).contains(&x));
    window.send("keydown d key --repeat 30 n keyup d");
    window.red_at("the camera to follow the player to the right", |[x, _]| x < 200);
    window.send("keydown a key --repeat 60 n keyup a");
    window.red_at("and to the left", |[x, _]| x > 400);
    window.quit();
}

#[test]
fn gravity_can_be_typed_into_the_panel() {
    let window = Window::open("--backend cpu");
    let (is_panel, is_selection) = (|pixel| pixel == [27; 3], |pixel| pixel == [0, 92, 128]);
    window.send("key f");
    window.count_within("the beam", is_red, 2_000..usize::MAX);
    let closed = window.count_within("the panel", is_panel, 20_000..usize::MAX);
    window.send("mousemove 80 333 sleep 0.2 click 1");
    window.count_within("the section to open", is_panel, closed + 1_000..usize::MAX);
    window.send("mousemove 135 354 sleep 0.2 click 1");
    window.count_within("the value to be selected", is_selection, 50..usize::MAX);
    window.send("key 9 Return");
    window.count_within("the beam to fall upward", is_red, 0..1);
    window.quit();
}

#[test]
fn the_panel_pauses_and_picks_a_scene() {
    let window = Window::open("--backend cpu");
    let is_panel = |pixel| pixel == [27; 3];
    window.count_within("the panel", is_panel, 20_000..usize::MAX);
    window.send("mousemove 40 50 sleep 0.2 click 1");
    window.title_has("paused");
    window.send("mousemove 100 25 sleep 0.2 click 1");
    window.count_within("the list of scenes", |pixel| pixel == [0, 92, 128], 1_000..usize::MAX);
    window.send("mousemove 200 96 sleep 0.2 click 1");
    until("a built-in scene", || (!window.send("getwindowname ID").contains("beam.toml")).then_some(()));
    window.quit();
}

#[test]
fn the_window_obeys_keys_and_mouse_on_the_gpu_backend() {
    drive_the_window("gpu");
}

#[test]
fn the_window_obeys_keys_and_mouse_on_the_cpu_backend() {
    drive_the_window("cpu");
}

#[test]
fn with_no_display_it_says_what_to_do() {
    let output = rockfall().arg("view").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("rockfall render"));
}

fn pitch() -> Scene {
    let ball = Body::dynamic(Shape::sphere(0.5)).name("ball").position([0.0, 0.5, 0.0]);
    Scene::new().body(Body::fixed(Shape::plane())).body(ball)
}

#[test]
fn a_game_sees_each_press_once_and_is_told_of_a_reset() {
    let mut seen = Vec::new();
    let mut game = |_: &mut World, play: &mut Play| {
        let key = Key::Space;
        seen.push([play.is_fresh(), play.pressed(key), play.held(key), play.released(key)].map(u8::from));
        Ok(())
    };
    let mut headless = Headless::new(&pitch(), Backend::Cpu).unwrap();
    headless.play(2, &[Key::Space], &mut game).unwrap();
    headless.play(1, &[Key::Space, Key::A], &mut game).unwrap();
    headless.play(2, &[], &mut game).unwrap();
    headless.reset().unwrap();
    headless.play(1, &[], &mut game).unwrap();
    assert_eq!(seen, [[1, 1, 1, 0], [0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0; 4], [1, 0, 0, 0]]);
    assert_eq!(headless.world().step_count(), 1);
}

#[test]
fn a_game_drives_the_world_hears_events_and_speaks() {
    let mut touches = 0;
    let game = |world: &mut World, play: &mut Play| {
        touches += world.drain_events().len();
        play.say(format!("{touches} touch"));
        world.set_velocity(world.id("ball"), [play.stick().x, 0.0, 0.0])
    };
    let mut headless = Headless::new(&pitch().events(EventFilter::default()), Backend::Cpu).unwrap();
    headless.play(60, &[Key::Left], game).unwrap();
    assert!(headless.world().the("ball").position.x < -0.8);
    assert_eq!(headless.text(), "1 touch");
}

#[test]
fn a_games_camera_and_lines_reach_the_picture() {
    let mut headless = Headless::new(&pitch(), Backend::Cpu).unwrap();
    let game = |_: &mut World, play: &mut Play| {
        play.look([0.0, 2.0, 10.0], [0.0, 2.0, 0.0]);
        play.follow([50.0, 2.0, 0.0]);
        play.sketch().line([50.0, -9.0, 0.0], [50.0, 9.0, 0.0], [1.0, 0.0, 0.0]);
        Ok(())
    };
    headless.play(1, &[], game).unwrap();
    let picture = headless.picture(gpu(), [41, 30]).unwrap();
    let is_red = |row: usize, column: usize| matches!(picture.pixels()[41 * row + column], [200..=255, 0..90, 0..90]);
    assert!(is_red(10, 20) && !is_red(10, 24), "it runs up the middle");
    assert!(!is_red(28, 20), "it is faint under the ground");

    headless.play(1, &[], |_, _| Ok(())).unwrap();
    assert!(headless.sketch().is_empty());
    let blind = headless.play(1, &[], |_, play| {
        play.look([1.0; 3], [1.0; 3]);
        Ok(())
    });
    assert!(matches!(blind, Err(Error::Invalid { key, .. }) if key == "eye"));
}

#[test]
fn the_window_inspects_goes_back_and_saves() {
    let window = Window::open("--backend gpu");
    window.send("key h p r f");
    window.title_has("step 0,");
    window.send("key m key --repeat 30 n");
    window.title_has("step 30,");
    window.send("key m mousemove 320 240 sleep 0.2 click 1");
    window.title_has("#0 chosen");
    assert!(window.saved("rockfall-1.gif").starts_with(b"GIF89a"));
    window.send("key comma comma");
    window.title_has("step 12,");
    window.send("key k i");
    assert!(window.saved("rockfall-1.png").starts_with(b"\x89PNG"));
    let snapshot = rockfall::Snapshot::from_bytes(window.saved("rockfall-1.snap")).unwrap();
    assert_eq!(snapshot.restore(Backend::Cpu).unwrap().step_count(), 12);
    window.send("key period period period");
    window.title_has("step 30,");
    // A step from the past drops what had followed.
    window.send("key comma n period");
    window.title_has("step 25,");
    window.quit();
}

#[test]
fn a_game_reads_the_mouse_and_any_key() {
    let mut headless = Headless::new(&pitch(), Backend::Cpu).unwrap();
    let aim = |_: &mut World, play: &mut Play| {
        play.look([0.0, 0.5, 10.0], [0.0, 0.5, 0.0]);
        Ok(())
    };
    headless.play(1, &[], aim).unwrap();
    let mut game = |world: &mut World, play: &mut Play| {
        let (eye, way) = play.pointer_ray();
        let hit = world.query(&[rockfall::Query::ray(eye, way)])?.first(0);
        let name = hit.map_or(Ok("sky"), |hit| world.name(hit.body))?;
        let keys = [Key::MouseLeft, Key::F12, Key::Z].map(|key| u8::from(play.pressed(key)));
        play.say(format!("{name} {keys:?} {:.1} {}", play.pointer_motion(), play.wheel()));
        Ok(())
    };
    headless.point([0.0, 0.3], 2.0);
    headless.play(1, &[Key::MouseLeft, Key::F12], &mut game).unwrap();
    assert_eq!(headless.text(), "sky [1, 1, 0] [0.0, 0.3] 2");
    headless.point([0.0, 0.0], 0.0);
    headless.play(1, &[Key::Z], &mut game).unwrap();
    assert_eq!(headless.text(), "ball [0, 0, 1] [0.0, -0.3] 0");
}
