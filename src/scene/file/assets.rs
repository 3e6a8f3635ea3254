//! The files that a scene names. Each is loaded once, however often it is used.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap, hash_map::Entry},
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::Vec3;

use super::{built_in, particle_list, rows::Rows, shape::Modelled, vectors};
use crate::{
    Error, Result,
    scene::{
        Heightfield, Keyframe, ListedParticle, Shape,
        model::{Axes, Model},
        terrain, text,
    },
};

/// Where the files that a scene names are found.
#[derive(Debug, Clone, Default)]
pub struct Folder {
    /// What paths on the disk are relative to.
    pub base: PathBuf,
    /// Whether the files embedded beside the built-in scenes come before the disk.
    pub has_built_ins: bool,
    /// These come before all else.
    pub given: BTreeMap<PathBuf, Arc<[u8]>>,
}

impl Folder {
    fn path(&self, name: &str) -> PathBuf {
        self.base.join(name)
    }

    /// Adds the path to `opened` if it is read from the disk.
    fn read(&self, path: &Path, opened: &RefCell<Vec<PathBuf>>) -> Result<Vec<u8>> {
        // Files that are dropped on a page or uploaded have lost their folders.
        let names = [path.strip_prefix(&self.base).ok(), path.file_name().map(Path::new)];
        let given = names.into_iter().flatten().find_map(|name| self.given.get(name)).map(|bytes| &**bytes);
        let embedded = || path.to_str().filter(|_| self.has_built_ins).and_then(built_in::asset).map(str::as_bytes);
        match given.or_else(embedded) {
            Some(bytes) => Ok(bytes.into()),
            None => text::bytes(path).inspect(|_| opened.borrow_mut().push(path.into())),
        }
    }
}

/// A model, and the shapes made from it so far.
struct Loaded {
    model: Model,
    shapes: Vec<((Modelled, Axes), Shape)>,
    objects: Vec<(Axes, Objects)>,
}

/// The name and hull of each object in a file.
pub type Objects = Arc<[(Arc<str>, Shape)]>;

pub struct Assets<'a> {
    folder: &'a Folder,
    pub arrays: &'a BTreeMap<String, Rows>,
    models: HashMap<PathBuf, Loaded>,
    fields: HashMap<PathBuf, Arc<[Vec3]>>,
    rasters: HashMap<PathBuf, Heightfield>,
    opened: RefCell<Vec<PathBuf>>,
}

impl<'a> Assets<'a> {
    pub fn new(folder: &'a Folder, arrays: &'a BTreeMap<String, Rows>) -> Self {
        Self {
            folder,
            arrays,
            models: HashMap::new(),
            fields: HashMap::new(),
            rasters: HashMap::new(),
            opened: RefCell::default(),
        }
    }

    /// The files that have been read from the disk.
    pub fn into_opened(self) -> Vec<PathBuf> {
        self.opened.into_inner()
    }

    fn load(&mut self, path: &Path) -> Result<&mut Loaded> {
        Ok(match self.models.entry(path.into()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let model = model(path, &|path| self.folder.read(path, &self.opened))?;
                entry.insert(Loaded { model, shapes: Vec::new(), objects: Vec::new() })
            }
        })
    }

    pub fn shape(&mut self, name: &str, kind: Modelled, axes: Axes) -> Result<Shape> {
        let path = self.folder.path(name);
        let Loaded { model, shapes, .. } = self.load(&path)?;
        made_once(&path, shapes, (kind, axes), || kind.make(model, axes))
    }

    /// A hull for each object of a file, in the file's common frame.
    pub fn objects(&mut self, name: &str, axes: Axes) -> Result<Objects> {
        let path = self.folder.path(name);
        let Loaded { model, objects, .. } = self.load(&path)?;
        made_once(&path, objects, axes, || Ok(model.objects(axes)?.into()))
    }

    /// `names` are those of a node and of an animation.
    pub fn keyframes(&self, name: &str, names: [Option<&str>; 2], axes: Axes) -> Result<Vec<Keyframe>> {
        keyframes(&self.folder.path(name), &|path| self.folder.read(path, &self.opened), names, axes)
    }

    /// What the models hold that has not been used.
    pub fn notes(&self) -> Vec<String> {
        let note =
            |(path, loaded): (&PathBuf, &Loaded)| Some(format!("{}: {}", path.display(), loaded.model.note.as_ref()?));
        let mut notes: Vec<_> = self.models.iter().filter_map(note).collect();
        notes.sort();
        notes
    }

    pub fn text(&self, name: &str) -> Result<String> {
        Ok(text::decode(&self.folder.read(&self.folder.path(name), &self.opened)?))
    }

    /// It is not empty.
    pub fn particle_list(&self, name: &str) -> Result<Vec<ListedParticle>> {
        let path = self.folder.path(name);
        let list = particle_list::parse(&self.folder.read(&path, &self.opened)?);
        list.map_err(|problem| Error::File(format!("{}: {problem}", path.display())))
    }

    pub fn raster(&mut self, name: &str) -> Result<Heightfield> {
        Ok(match self.rasters.entry(self.folder.path(name)) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                let raster = terrain::load(entry.key(), &|path| self.folder.read(path, &self.opened))?;
                entry.insert(raster).clone()
            }
        })
    }

    /// The vectors of a wind or current field.
    pub fn vectors(&mut self, name: &str) -> Result<Arc<[Vec3]>> {
        Ok(match self.fields.entry(self.folder.path(name)) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                let vectors = vectors::parse(&text::decode(&self.folder.read(entry.key(), &self.opened)?));
                let vectors =
                    vectors.map_err(|problem| Error::File(format!("{}: {problem}", entry.key().display())))?;
                entry.insert(vectors.into()).clone()
            }
        })
    }
}

fn made_once<R: PartialEq, T: Clone>(
    path: &Path,
    made: &mut Vec<(R, T)>,
    recipe: R,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if let Some((_, thing)) = made.iter().find(|(known, _)| *known == recipe) {
        return Ok(thing.clone());
    }
    let thing = make().map_err(|error| error.in_file(path))?;
    made.push((recipe, thing.clone()));
    Ok(thing)
}

#[cfg(feature = "import")]
use crate::scene::import::{keyframes, parse as model};

#[cfg(not(feature = "import"))]
fn model(path: &Path, _: &dyn Fn(&Path) -> Result<Vec<u8>>) -> Result<Model> {
    Err(Error::File(format!("{}: loading it needs Rockfall's `import` feature", path.display())))
}

#[cfg(not(feature = "import"))]
fn keyframes(
    path: &Path,
    read: &dyn Fn(&Path) -> Result<Vec<u8>>,
    _: [Option<&str>; 2],
    _: Axes,
) -> Result<Vec<Keyframe>> {
    model(path, read).map(|_| Vec::new())
}
