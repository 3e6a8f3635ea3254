//! Meshes, hulls and arrays from files.

mod gltf;
pub mod numpy;
mod obj;
mod stl;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::DVec3;

use super::{Keyframe, Shape, model::Axes, model::Model, text};
use crate::{Error, Result, memory};

/// Memory that reading takes for each line of an OBJ file, and each triangle of another, in lists that grow by doubling.
const ELEMENT_BYTES: u64 = 240;

/// What the crate exports.
pub mod api {
    pub use super::MeshFile;
}

/// An OBJ, STL, glTF or GLB file, and how to bring it into the world's units and axes.
/// A plain path converts into one.
///
/// ```no_run
/// use rockfall::{MeshFile, Shape};
///
/// let level = Shape::mesh_file("level.glb")?;
/// let boulder = Shape::hull_file(MeshFile::new("boulder.obj").scale([0.01; 3]).z_up(true))?;
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct MeshFile {
    path: PathBuf,
    scale: DVec3,
    z_up: bool,
}

impl MeshFile {
    /// A file in metres, with y up.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().into(), scale: DVec3::ONE, z_up: false }
    }

    setters! {
        /// Metres per unit, along each of the file's own axes.
        scale: impl Into<DVec3> as DVec3,
        /// Whether z is up in the file, so that its (x, y, z) is the world's (x, z, -y).
        z_up: bool,
    }

    /// The name and convex hull of each object: an OBJ object or group, a glTF node with a mesh, or an STL solid.
    ///
    /// The hulls share the file's frame, so bodies given one position and rotation stand as the objects did.
    /// An object with no name has an empty one. One that encloses no volume is an error.
    ///
    /// ```no_run
    /// use rockfall::{Body, MeshFile, Scene};
    ///
    /// let mut scene = Scene::new();
    /// for (name, hull) in MeshFile::new("shards.glb").objects()? {
    ///     scene = scene.body(Body::dynamic(hull).name(&name));
    /// }
    /// # Ok::<(), rockfall::Error>(())
    /// ```
    pub fn objects(&self) -> Result<Vec<(Arc<str>, Shape)>> {
        self.load(Model::objects)
    }

    /// The keys of a node of a glTF file, from one of its animations, for [`Body::keyframes`](crate::Body::keyframes). Either
    /// name may be left out if there is only one to choose.
    ///
    /// They take the node's mesh as the file places it, and so as the file loads, along the node's path. Curves and steps are
    /// sampled 60 times a second. Changes of scale are left out.
    pub fn keyframes(&self, node: Option<&str>, animation: Option<&str>) -> Result<Vec<Keyframe>> {
        keyframes(&self.path, &text::bytes, [node, animation], Axes { scale: self.scale, z_up: self.z_up })
    }

    /// What the file holds that Rockfall does not use, although a user might expect it to: glTF's physics extensions.
    pub fn warnings(&self) -> Result<Vec<String>> {
        self.load(|model, _| Ok(model.note.iter().cloned().collect()))
    }

    fn load<T>(&self, make: fn(&Model, Axes) -> Result<T>) -> Result<T> {
        let model = parse(&self.path, &text::bytes)?;
        make(&model, Axes { scale: self.scale, z_up: self.z_up }).map_err(|error| error.in_file(&self.path))
    }
}

impl<P: AsRef<Path>> From<P> for MeshFile {
    fn from(path: P) -> Self {
        Self::new(path)
    }
}

impl Shape {
    /// The faces of a file, as a [`Shape::mesh`]. Polygons are cut into triangles.
    pub fn mesh_file(file: impl Into<MeshFile>) -> Result<Self> {
        file.into().load(Model::mesh)
    }

    /// The convex hull of a file's vertices, as a [`Shape::hull`].
    pub fn hull_file(file: impl Into<MeshFile>) -> Result<Self> {
        file.into().load(Model::hull)
    }

    /// The faces of a file, cut into hulls as by [`Shape::decompose`].
    #[cfg(feature = "decompose")]
    pub fn decompose_file(file: impl Into<MeshFile>) -> Result<Self> {
        file.into().load(Model::decomposed)
    }
}

/// Gives the bytes of a file.
type Read<'a> = &'a dyn Fn(&Path) -> Result<Vec<u8>>;

/// The error says what is wrong, and leaves naming the file to [`parse`].
type Parsed<T> = std::result::Result<T, String>;

/// Understands a file by the format that its name gives. `read` is called only if that format is known.
pub(super) fn parse(path: &Path, read: Read) -> Result<Model> {
    let model = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("obj") => {
            let bytes = read(path)?;
            ensure_memory(3 * bytes.len(), bytes.split(|&byte| byte == b'\n').count())?;
            obj::parse(&text::decode(&bytes))
        }
        Some("stl") => {
            let bytes = read(path)?;
            ensure_memory(2 * bytes.len(), bytes.len() / stl::TRIANGLE_BYTES as usize)?;
            stl::parse(bytes)
        }
        Some("gltf" | "glb") => {
            let read_beside = |name: &Path| read_buffer(&path.with_file_name("").join(name), read);
            let (bytes, mut memory) = (read(path)?, Ok(()));
            ensure_memory(3 * bytes.len(), 0)?;
            let model = gltf::parse(&bytes, &read_beside, &mut |triangles| {
                memory = ensure_memory(0, triangles);
                memory.is_ok()
            });
            memory.map(|()| model)?
        }
        _ => Err("unknown mesh format; the name must end in .obj, .stl, .gltf or .glb".into()),
    };
    model
        .and_then(|model| if model.vertices.is_empty() { Err("it holds no vertices".into()) } else { Ok(model) })
        .map_err(|problem| Error::File(format!("{}: {problem}", path.display())))
}

/// `names` are those of the node and of the animation.
pub(super) fn keyframes(path: &Path, read: Read, names: [Option<&str>; 2], axes: Axes) -> Result<Vec<Keyframe>> {
    let read_beside = |name: &Path| read_buffer(&path.with_file_name("").join(name), read);
    let poses = gltf::poses(&read(path)?, &read_beside, names);
    let key = |(time, position, rotation)| {
        axes.pose(position, rotation)
            .map(|(position, rotation)| Keyframe::at(time).position(position).rotation(rotation))
    };
    poses.map_err(|problem| Error::File(format!("{}: {problem}", path.display())))?.into_iter().map(key).collect()
}

/// Checks that `bytes` of copies of a file will fit, and what is made of its `elements`.
fn ensure_memory(bytes: usize, elements: usize) -> Result<()> {
    memory::ensure("a mesh", bytes as u64 + elements as u64 * ELEMENT_BYTES)
}

/// The model names it, not the user, so it must not be a pipe or device, which may never end.
fn read_buffer(path: &Path, read: Read) -> Result<Vec<u8>> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Error::File(format!("{} is not a plain file", path.display())));
    }
    read(path)
}
