//! An X server of a test's own, with the viewer on it.

use std::{
    fs,
    io::{BufRead, BufReader},
    ops::Range,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use tempfile::TempDir;

pub const SCENE: &str = r##"
[[static]]
shape = { type = "plane" }

[[body]]
name = "beam"
shape = { type = "box", size = [1, 1, 3] }
color = "#ff0000"
position = [0, 0.5, 0]
"##;

/// A process that ends with the test, however that ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Desktop {
    _server: Process,
    pub display: String,
    /// Holds the scene, and the server's screen as a file.
    folder: TempDir,
}

impl Desktop {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("beam.toml"), SCENE).unwrap();
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "640x480x24", "-fbdir"]);
        let server = command.arg(folder.path()).stdout(Stdio::piped()).spawn();
        let mut server = Process(server.expect("Xvfb is missing; scripts/test installs it"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { _server: server, display: format!(":{}", number.trim()), folder }
    }

    fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xdotool is missing; scripts/test installs it").stdout).unwrap().trim().into()
    }

    /// Takes a screenshot, which Xvfb keeps in XWD format, and gives the place of each pixel that passes `test`.
    fn find(&self, test: impl Fn([u8; 3]) -> bool) -> Vec<[usize; 2]> {
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize;
        let (header_bytes, palette_entries) = (field(0), field(19));
        let pixels = file[header_bytes + 12 * palette_entries..].as_chunks().0.iter().enumerate();
        pixels
            .filter(|&(_, &[blue, green, red, _])| test([red, green, blue]))
            .map(|(at, _)| [at % 640, at / 640])
            .collect()
    }
}

pub fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red / 2 > green.max(blue)
}

/// The viewer on a desktop of its own, with the keyboard's focus.
pub struct Window {
    viewer: Process,
    desktop: Desktop,
    id: String,
}

impl Window {
    pub fn open(options: &str) -> Self {
        Self::open_with(rockfall(), options)
    }

    /// `command` is [`rockfall`]'s, with more in its environment.
    pub fn open_with(mut command: Command, options: &str) -> Self {
        let desktop = Desktop::new();
        command.args(["view", "beam.toml"]).args(options.split(' ')).env("DISPLAY", &desktop.display);
        let mut viewer = Process(command.current_dir(&desktop.folder).stderr(Stdio::null()).spawn().unwrap());
        let id = until("the window", || {
            assert_eq!(viewer.0.try_wait().unwrap(), None, "the viewer ended");
            Some(desktop.xdotool("search --onlyvisible --name beam.toml")).filter(|found| !found.is_empty())
        });
        let window = Self { viewer, desktop, id };
        window.title_has("1 bodies");
        window.send("windowsize --sync ID 640 480 windowfocus --sync ID");
        window
    }

    /// An xdotool command, in which `ID` is the window.
    pub fn send(&self, line: &str) -> String {
        self.desktop.xdotool(&line.replace("ID", &self.id))
    }

    #[track_caller]
    pub fn title_has(&self, words: &str) {
        until(words, || self.send("getwindowname ID").contains(words).then_some(()));
    }

    #[track_caller]
    pub fn count_within(&self, what: &str, test: fn([u8; 3]) -> bool, range: Range<usize>) -> usize {
        // Two screenshots must agree, since one may catch a frame half written.
        let mut before = None;
        until(what, || {
            let count = self.desktop.find(test).len();
            (before.replace(count) == Some(count) && range.contains(&count)).then_some(count)
        })
    }

    /// Waits until the middle of the red pixels passes `test`.
    #[track_caller]
    pub fn red_at(&self, what: &str, test: impl Fn([usize; 2]) -> bool) {
        until(what, || {
            let red = self.desktop.find(is_red);
            let mean = |axis: usize| red.iter().map(|place| place[axis]).sum::<usize>() / red.len();
            (!red.is_empty() && test([0, 1].map(mean))).then_some(())
        });
    }

    /// Waits for the viewer to save a file, and reads it.
    pub fn saved(&self, name: &str) -> Vec<u8> {
        until(name, || fs::read(self.path(name)).ok())
    }

    /// A file in the viewer's current folder.
    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.desktop.folder.path().join(name)
    }

    /// Replaces the scene's file.
    pub fn save(&self, text: String) {
        fs::write(self.path("beam.toml"), text).unwrap();
    }

    pub fn quit(mut self) {
        self.send("key Escape");
        assert!(until("the viewer to end", || self.viewer.0.try_wait().unwrap()).success());
    }
}

pub fn rockfall() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rockfall"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

/// Looks until `look` finds something. It gives up only after minutes, so that a hang is a failure.
#[track_caller]
pub fn until<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    for _ in 0..1800 {
        if let Some(found) = look() {
            return found;
        }
        thread::sleep(Duration::from_millis(100));
    }
    panic!("gave up waiting for {what}");
}
