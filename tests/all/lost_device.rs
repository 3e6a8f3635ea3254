//! A driver that loses the device or runs out of memory, by way of a Vulkan loader that fails when told to.

use std::{env, fs::File, path::Path, process::Command};

use rockfall::{Error, Gpu, Picture, World};

use crate::{
    cli::{Lab, assert_fails},
    embedding::own_device,
    support::*,
};

/// Builds the failing loader in a lab's folder.
fn lab() -> Lab {
    let lab = Lab::new();
    let found = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().unwrap().stdout;
    let real = String::from_utf8(found).unwrap();
    assert!(Path::new(real.trim()).is_absolute(), "the Vulkan loader is missing; scripts/test installs it");
    lab.write("loader.c", include_str!("lost_device/failing_loader.c"));
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "loader.c", "-o", "libvulkan.so.1", "-ldl"]).current_dir(&lab.0);
    assert!(cc.arg(format!("-DREAL_LOADER={:?}", real.trim())).status().unwrap().success());
    lab
}

/// Loses the device after `calls` submits and waits. After an odd number, waits go on succeeding.
fn losing<'a>(lab: &Lab, command: &'a mut Command, calls: u32) -> &'a mut Command {
    command.env("LD_LIBRARY_PATH", lab.0.path()).env("LOSE_AFTER", calls.to_string());
    command.envs((calls % 2 == 1).then_some(("SPARE_WAITS", "1")))
}

/// Returns what the command said.
#[track_caller]
fn assert_reports_loss(lab: &Lab, command: &mut Command, calls: u32) -> String {
    let output = losing(lab, command, calls).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    let is_clean = output.status.code() == Some(1) && said.contains("device was lost") && !said.contains("panicked");
    assert!(is_clean, "{command:?}: {}: {said}", output.status);
    said
}

#[test]
fn run_keeps_the_frames_that_arrived_and_an_earlier_snapshot() {
    let lab = lab();
    let line = "run drop.toml --backend gpu --steps 300 --out out.csv --events events.jsonl";
    lab.must(line);
    let whole = ["out.csv", "events.jsonl"].map(|name| (name, lab.read(name)));
    for calls in [0, 1, 2, 200, 201, 202, 204] {
        ["out.csv", "events.jsonl", "out.snap"].iter().for_each(|name| lab.write(name, "earlier"));
        let said = assert_reports_loss(&lab, &mut lab.command(&format!("{line} --save out.snap")), calls);
        assert_eq!(lab.read("out.snap"), "earlier");
        if calls < 200 {
            assert_eq!([lab.read("out.csv"), lab.read("events.jsonl")], ["earlier"; 2]);
            continue;
        }
        for (name, whole) in &whole {
            let cut = lab.read(name);
            assert!(cut.ends_with('\n') && whole.starts_with(&cut), "{name}, after {calls} calls: {cut}");
        }
        let rows = lab.rows("out.csv");
        assert!(rows.len() > 10 && said.contains(&format!("frames end at step {},", rows.len() - 1)), "{said}");
    }
}

#[test]
fn render_keeps_the_frames_of_a_movie_and_an_earlier_picture() {
    let lab = lab();
    let render = "render drop.toml --size 32x18 --eye 0,1,3 --target 0,0,0";
    for (backend, calls) in [("cpu", 12), ("cpu", 13), ("gpu", 60), ("gpu", 62)] {
        let said = assert_reports_loss(
            &lab,
            &mut lab.command(&format!("{render} --backend {backend} --out {calls}.gif")),
            calls,
        );
        let file = File::open(lab.0.path().join(format!("{calls}.gif"))).unwrap();
        let frames = gif::Decoder::new(file).unwrap().into_iter().map(Result::unwrap).count();
        assert!(said.contains(&format!("ends after {frames} frames")), "{frames}: {said}");
    }
    lab.write("out.png", "earlier");
    for calls in [0, 2] {
        assert_reports_loss(&lab, &mut lab.command(&format!("{render} --backend cpu --steps 0 --out out.png")), calls);
        assert_eq!(lab.read("out.png"), "earlier");
    }
}

#[test]
fn bench_verify_and_report_say_that_the_device_was_lost() {
    let lab = lab();
    for calls in 40..43 {
        assert_reports_loss(&lab, &mut lab.command("bench drop.toml --backend gpu --warmup 0 --steps 2"), calls);
        assert_reports_loss(&lab, &mut lab.command("verify drop.toml"), calls);
    }
    assert_reports_loss(&lab, &mut lab.command("report --seconds 0"), 40);
}

#[cfg(feature = "viewer")]
#[test]
fn the_window_closes_and_says_that_the_device_was_lost() {
    let (lab, desktop) = (lab(), crate::desktop::Desktop::new());
    for calls in [0, 1, 2, 3, 4, 6, 20, 21, 22, 24] {
        let mut view = lab.command("view drop.toml --backend cpu");
        assert_reports_loss(&lab, view.env("DISPLAY", &desktop.display).env_remove("WAYLAND_DISPLAY"), calls);
    }
}

#[cfg(feature = "viewer")]
#[test]
fn the_window_goes_on_after_its_surface_is_lost_or_out_of_date() {
    use crate::desktop::{Window, is_red, rockfall, until};

    const SURFACE_LOST: i32 = -1_000_000_000;
    const OUT_OF_DATE: i32 = -1_000_001_004;
    let (lab, mut command) = (lab(), rockfall());
    command.env("LD_LIBRARY_PATH", lab.0.path());
    let window = Window::open_with(command, "--backend cpu");
    window.send("key h p f");
    window.title_has("paused");
    for call in ["vkAcquireNextImageKHR", "vkQueuePresentKHR"] {
        for error in [SURFACE_LOST, OUT_OF_DATE] {
            window.count_within("the beam", is_red, 2_000..usize::MAX);
            std::fs::write(window.path(call), error.to_string()).unwrap();
            // The world is paused, so the viewer must itself ask for the frame that shows the new colouring.
            window.send("key c c");
            until("the call to fail", || (!window.path(call).exists()).then_some(()));
            window.count_within("colouring by speed", is_red, 0..1);
            window.send("key c c c");
        }
    }
    window.count_within("the beam at the end", is_red, 2_000..usize::MAX);
    window.quit();
}

#[test]
fn a_picture_too_large_for_the_memory_says_what_it_needs() {
    let lab = lab();
    let mut command = lab.command("render drop.toml --backend cpu --steps 0 --size 5000x5000 --out out.png");
    command.env("LD_LIBRARY_PATH", lab.0.path()).env("LARGEST_MEMORY", "300000000");
    assert_fails(command.output(), 1, "no memory left for the color buffer, of 400000000 bytes");
}

/// The loader is chosen when a process starts, so this test runs itself again in processes of its own.
#[test]
fn on_a_callers_device_every_later_call_returns_the_loss() {
    let Ok(calls) = env::var("LOSE_AFTER") else {
        let (lab, name) = (lab(), "lost_device::on_a_callers_device_every_later_call_returns_the_loss");
        for calls in [0, 1, 30, 31, 32, 33, 34, 36] {
            let mut test = Command::new(env::current_exe().unwrap());
            let output = losing(&lab, test.args(["--exact", name]), calls).output().unwrap();
            let said = String::from_utf8_lossy(&output.stdout);
            assert!(output.status.success() && said.contains("1 passed"), "after {calls} calls: {said}");
        }
        return;
    };
    #[track_caller]
    fn assert_lost<T>(outcome: rockfall::Result<T>) {
        let error = outcome.err();
        assert!(matches!(error, Some(Error::DeviceLost(_))), "{error:?}");
    }
    let (device, queue) = own_device();
    let gpu = Gpu::from_device(&device, &queue).unwrap();
    let scene = awake().body(ball("ball", 0.1, [0.0; 3]));
    if calls.parse::<u32>().unwrap() < 2 {
        assert_lost(World::with_gpu(&scene, &gpu).and_then(|mut world| world.states()));
    } else {
        let mut world = World::with_gpu(&scene, &gpu).unwrap();
        assert_lost((0..100).try_for_each(|_| world.step().and_then(|()| world.states().map(drop))));
        assert_lost(world.step());
        assert_lost(world.wait());
        assert_lost(world.states());
        assert_lost(world.snapshot());
        assert_lost(world.record(&mut device.create_command_encoder(&Default::default())));
    }
    assert_lost(World::with_gpu(&scene, &gpu));
    assert_lost(Picture::take(&mut on_cpu(&scene), &gpu, [8, 8]));
}
