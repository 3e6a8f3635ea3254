//! The scene file format. Text becomes a `tree`, `overrides` change it, and a module per table reads it.

mod action;
mod assembly;
mod assets;
mod body;
mod built_in;
mod character;
mod crowd;
mod fault;
mod gameplay;
mod item;
mod joint;
mod overrides;
mod particle_list;
mod particles;
mod rows;
mod shape;
mod spreadsheet;
mod terrain;
mod tree;
mod values;
mod vectors;
mod world;
mod zone;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use assets::{Assets, Folder};
use overrides::Override;
use rows::Rows;

use super::{Scene, check, text};
use crate::{Error, Result};

/// What errors call text that is from no file.
const UNNAMED: &str = "scene";

/// The text of a scene, with changes to make before it is read.
///
/// ```
/// use rockfall::SceneFile;
///
/// let scene = SceneFile::built_in("pyramid")?.set("world.rate", "120").read()?;
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct SceneFile {
    /// What errors call it.
    name: String,
    /// `None` for text that is from no file.
    path: Option<PathBuf>,
    text: String,
    folder: Folder,
    overrides: Vec<Override>,
    arrays: BTreeMap<String, Rows>,
}

impl SceneFile {
    /// A file in UTF-8 or UTF-16. Paths in it are relative to its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let folder = Folder { base: path.parent().unwrap_or(path).into(), ..Folder::default() };
        let (name, text) = (path.display().to_string(), text::read(path)?);
        Ok(Self { name, path: Some(path.into()), text, folder, overrides: Vec::new(), arrays: BTreeMap::new() })
    }

    /// TOML text. Paths in it are relative to the current folder.
    pub fn from_text(text: &str) -> Self {
        let (text, folder) = (text::without_mark(text).into(), Folder::default());
        Self { name: UNNAMED.into(), path: None, text, folder, overrides: Vec::new(), arrays: BTreeMap::new() }
    }

    /// One of the scenes that come with Rockfall.
    pub fn built_in(name: &str) -> Result<Self> {
        let Some(text) = built_in::scene(name) else {
            let nearest = check::nearest(name, Self::built_ins().map(|(name, _)| name)).unwrap_or_default();
            return Err(Error::File(format!("no built-in scene is called {name:?}; the nearest is {nearest:?}")));
        };
        Ok(Self { name: name.into(), ..Self::from_text(text).among_built_ins() })
    }

    /// Lets it name the files of the built-in scenes.
    pub(crate) fn among_built_ins(mut self) -> Self {
        self.folder.has_built_ins = true;
        self
    }

    /// A file, or if a plain word names none, the built-in scene of that name.
    pub fn find(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match path.to_str().filter(|word| !word.contains(['.', '/', '\\'])) {
            Some(name) if path.is_dir() || !path.exists() => {
                Self::built_in(name).map_err(|error| Error::File(format!("there is no file {name:?}, and {error}")))
            }
            _ => Self::open(path),
        }
    }

    /// The name of each built-in scene, and a line that describes it.
    pub fn built_ins() -> impl Iterator<Item = (&'static str, &'static str)> {
        built_in::list()
    }

    /// Sets the key at a dotted path to a TOML value. A name picks from an array of tables, as in
    /// `set("body.rubble.grid.count", "[50, 20, 50]")`. Mistakes are reported by [`read`](Self::read).
    #[must_use]
    pub fn set(mut self, path: &str, value: &str) -> Self {
        self.overrides.push(Override { path: path.trim().into(), value: value.trim().into() });
        self
    }

    /// Gives rows of `width` numbers a name, which can then stand as the value of `vertices`, `triangles`, `points`,
    /// `heights` or particles' `positions`. Millions of numbers need not be spelt out that way.
    #[must_use]
    pub fn array(mut self, name: &str, width: usize, numbers: impl Into<Vec<f64>>) -> Self {
        self.arrays.insert(name.into(), Rows { width, numbers: Arc::new(numbers.into()) });
        self
    }

    /// Gives the bytes of a file that the scene names, in place of those on the disk. A name with no folder stands for that
    /// file in any folder. In a browser, which has no disk, this is how a scene gets its meshes.
    #[must_use]
    pub fn file(mut self, name: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) -> Self {
        self.folder.given.insert(name.as_ref().into(), bytes.into());
        self
    }

    /// Reads and checks the scene, loading the files that it names.
    pub fn read(&self) -> Result<Scene> {
        self.read_with_inputs().map(|(scene, _)| scene)
    }

    /// Also returns every file that the scene came from, its own included.
    pub(crate) fn read_with_inputs(&self) -> Result<(Scene, Vec<PathBuf>)> {
        let mut assets = Assets::new(&self.folder, &self.arrays);
        let scene = tree::parse(&self.text).and_then(|mut root| {
            self.overrides.iter().enumerate().try_for_each(|(number, change)| change.apply(number, &mut root))?;
            world::scene(&item::Item::root(&root), &mut assets)
        });
        let scene = scene.map_err(|fault| fault.explain(self))?;
        Ok((scene, self.path.iter().cloned().chain(assets.into_opened()).collect()))
    }
}

#[cfg(all(feature = "page", target_family = "wasm"))]
impl SceneFile {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The line, from 1, of a mistake in text that is from no file.
    pub(crate) fn line_of(error: &Error) -> Option<usize> {
        error.to_string().strip_prefix(UNNAMED)?.split(':').nth(1)?.parse().ok()
    }
}

impl Scene {
    /// Reads a scene file. [`SceneFile`] can change its values first.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        SceneFile::open(path)?.read()
    }

    /// Reads a scene from TOML text. Paths in it are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self> {
        SceneFile::from_text(text).read()
    }

    /// One of the scenes that come with Rockfall, such as `"quarry"`.
    pub fn built_in(name: &str) -> Result<Self> {
        SceneFile::built_in(name)?.read()
    }
}
