//! Where the viewer's scene comes from, and noticing that its file has been saved.

#![cfg_attr(target_family = "wasm", allow(dead_code, reason = "a browser has no files to watch"))]

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use web_time::Instant;

use crate::Scene;

/// How often the file is looked at. Polling sees every way of saving, on every kind of file system.
pub const POLL: Duration = Duration::from_millis(200);

/// The error is the text to show.
pub type Reader<'a> = Box<dyn Fn() -> Result<Scene, String> + 'a>;

/// `None` if there is no file.
type Stamp = Option<(SystemTime, u64)>;

pub struct Source<'a> {
    /// What the title calls the scene that the viewer was opened with.
    pub name: String,
    /// A built-in scene that has been picked in its place.
    pub picked: Option<&'static str>,
    read: Reader<'a>,
    file: Option<WatchedFile>,
}

struct WatchedFile {
    path: PathBuf,
    loaded: Stamp,
    seen: Stamp,
    looked: Instant,
}

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl<'a> Source<'a> {
    /// `path` is watched if it names a plain file.
    pub fn new(name: String, path: Option<&Path>, read: Reader<'a>) -> Self {
        let file = path.filter(|path| path.is_file()).map(|path| {
            let now = stamp(path);
            WatchedFile { path: path.into(), loaded: now, seen: now, looked: Instant::now() }
        });
        Self { name, picked: None, read, file }
    }

    pub fn title(&self) -> &str {
        self.picked.unwrap_or(&self.name)
    }

    pub fn read(&self, picked: Option<&str>) -> Result<Scene, String> {
        picked.map_or_else(&self.read, |name| Scene::built_in(name).map_err(|error| error.to_string()))
    }

    pub fn is_watching(&self) -> bool {
        self.file.is_some() && self.picked.is_none()
    }

    /// True once for each save, when the file has stopped changing.
    pub fn was_saved(&mut self) -> bool {
        let Some(file) = self.file.as_mut().filter(|file| file.looked.elapsed() >= POLL) else { return false };
        let now = stamp(&file.path);
        file.looked = Instant::now();
        let settled = std::mem::replace(&mut file.seen, now) == now;
        settled && std::mem::replace(&mut file.loaded, now) != now && self.picked.is_none()
    }
}
