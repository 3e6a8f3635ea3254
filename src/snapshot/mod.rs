//! Saved worlds. `docs/snapshots.md` describes the format.

mod container;
mod crowd;
mod definitions;
mod freedoms;
mod groups;
mod library;
mod rows;
mod shapes;
mod stored;
mod terrain;
mod warm;
mod world;

pub mod api {
    pub use super::Snapshot;
}

use std::{fmt, fs::File, io::Write, path::Path};

use container::Section;
use groups::Groups;
use library::{Library, Shelves};
use stored::{Stored, decode, encode};
use warm::Warm;
use world::{Extras, Saved};

use crate::{Backend, Error, Gpu, Result, World, blocking::block_on, staged::Staged};

const LIBRARY: &str = "library";
const WORLD: &str = "world";
const GROUPS: &str = "groups";
/// It is empty, and makes a release refuse a world whose joints it would run wrongly.
const FREEDOMS: &str = "freedoms";
/// The same for a world with gauges, or with zones that count particles.
const MEASURES: &str = "measures";
/// The same for a world with a crowd, whose floor a release that lacks it cannot read.
const ROUTES: &str = "routes";
/// The same for a world with what only games and animators use, such as keyframes, conveyors and bodies that shatter.
const GAMES: &str = "games";
/// The same for a world with height fields, pairs of materials or independent bodies.
const TERRAIN: &str = "terrain";
const WARM: &str = "warm";
#[cfg(feature = "cli")]
const SCENE: &str = "scene";

/// A whole world at one instant, which opens on either backend and in every later release.
///
/// Restored by the same release on the same backend and device, it goes on bit for bit as the world itself does.
///
/// ```
/// use rockfall::{Backend, Body, Scene, Shape, Snapshot, World};
///
/// let mut world = World::new(&Scene::new().body(Body::dynamic(Shape::sphere(1.0))), Backend::Cpu)?;
/// world.step()?;
/// let bytes = world.snapshot()?.into_bytes();
/// let mut again = Snapshot::from_bytes(bytes)?.restore(Backend::Cpu)?;
/// assert_eq!(again.state_hash()?, world.state_hash()?);
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    /// They have passed `container::verify`.
    bytes: Vec<u8>,
    /// What errors call it.
    subject: String,
}

impl World {
    /// Saves all of the world, events that have not been taken included. On the GPU, it waits for the steps so far.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        block_on(self.snapshot_async())
    }

    /// The [twin](crate#in-a-browser) of [`snapshot`](Self::snapshot).
    pub async fn snapshot_async(&mut self) -> Result<Snapshot> {
        let mut library = Library::default();
        let (saved, Extras { groups, needs_freedoms, has_measures, has_game_features, has_terrain, warm }) =
            Saved::of(self, &mut library).await?;
        let world = encode(&saved.store(&mut library));
        drop(saved);
        let (library, groups, warm) = (encode(&library.forms), groups.to_bytes(), warm.to_bytes());
        let mut sections = vec![
            Section { name: LIBRARY, required: true, content: &library },
            Section { name: WORLD, required: true, content: &world },
            Section { name: WARM, required: false, content: &warm },
        ];
        sections.extend(groups.as_deref().map(|content| Section { name: GROUPS, required: true, content }));
        sections.extend(needs_freedoms.then_some(Section { name: FREEDOMS, required: true, content: &[] }));
        sections.extend(has_measures.then_some(Section { name: MEASURES, required: true, content: &[] }));
        sections.extend(self.crowd.is_some().then_some(Section { name: ROUTES, required: true, content: &[] }));
        sections.extend(has_game_features.then_some(Section { name: GAMES, required: true, content: &[] }));
        sections.extend(has_terrain.then_some(Section { name: TERRAIN, required: true, content: &[] }));
        Ok(Snapshot::of(&sections))
    }
}

impl Snapshot {
    const UNNAMED: &str = "the snapshot";

    fn of(sections: &[Section]) -> Self {
        Self { bytes: container::join(sections), subject: Self::UNNAMED.into() }
    }

    fn verified(bytes: Vec<u8>, subject: String) -> Result<Self> {
        match container::verify(&bytes, &[LIBRARY, WORLD], &[GROUPS, FREEDOMS, MEASURES, ROUTES, GAMES, TERRAIN]) {
            Ok(()) => Ok(Self { bytes, subject }),
            Err(problem) => Err(Error::File(format!("{subject} {problem}"))),
        }
    }

    /// Checks the length, checksum and version. What the bytes say is checked when they are restored.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::verified(bytes.into(), Self::UNNAMED.into())
    }

    /// What a file of it holds.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// As [`as_bytes`](Self::as_bytes), with no copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Reads a file, and checks it as [`from_bytes`](Self::from_bytes) does.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = File::open(path).and_then(container::read);
        let bytes = bytes.map_err(|error| Error::File(format!("cannot read {}: {error}", path.display())))?;
        Self::verified(bytes, path.display().to_string())
    }

    /// Writes a file. An earlier file of that name is replaced only once the new one is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let write = |mut file: Staged| file.write_all(&self.bytes).and_then(|()| file.finish());
        let outcome = Staged::create(path).and_then(write);
        outcome.map_err(|error| Error::File(format!("cannot write {}: {error}", path.display())))
    }

    /// A smaller snapshot, without what the solver remembers of contacts. It opens as it would in another release:
    /// whole, with every body awake, and no longer bit for bit the same run.
    #[must_use]
    pub fn without_contacts(&self) -> Self {
        let kept: Vec<_> = container::sections(&self.bytes).filter(|section| section.name != WARM).collect();
        Self { subject: self.subject.clone(), ..Self::of(&kept) }
    }

    /// Makes the world again, on a backend.
    pub fn restore(&self, backend: Backend) -> Result<World> {
        block_on(self.restore_async(backend))
    }

    /// The [twin](crate#in-a-browser) of [`restore`](Self::restore).
    pub async fn restore_async(&self, backend: Backend) -> Result<World> {
        let world = self.open()?;
        match backend.open().await? {
            Some(gpu) => world.moved_to(&gpu),
            None => Ok(world),
        }
    }

    /// Makes the world again, on a GPU that is already open.
    pub fn restore_on(&self, gpu: &Gpu) -> Result<World> {
        self.open()?.moved_to(gpu)
    }

    fn section(&self, name: &str) -> Option<&[u8]> {
        container::sections(&self.bytes).find(|section| section.name == name).map(|section| section.content)
    }

    /// On the CPU, where all that fails, but for a lack of memory, is the snapshot's fault.
    fn open(&self) -> Result<World> {
        let open = || {
            let shelves = Shelves::load(decode(self.section(LIBRARY).unwrap_or_default())?)?;
            let saved = Saved::load(decode(self.section(WORLD).unwrap_or_default())?, &shelves)?;
            let groups = self.section(GROUPS).map(|bytes| Groups::from_bytes(bytes, saved.slot_count())).transpose()?;
            saved.restore(&groups.unwrap_or_default(), self.section(WARM).map_or(Ok(None), Warm::from_bytes)?, &shelves)
        };
        open().map_err(|error| match error {
            Error::OutOfHostMemory { .. } => error,
            _ => Error::File(format!("{} is damaged: {error}", self.subject)),
        })
    }
}

#[cfg(feature = "cli")]
impl Snapshot {
    /// The digest of the scene that the run began with, if the command line saved it.
    pub(crate) fn scene_digest(&self) -> Option<u32> {
        Some(u32::from_le_bytes(self.section(SCENE)?.try_into().ok()?))
    }

    pub(crate) fn with_scene_digest(&self, digest: Option<u32>) -> Self {
        let digest = digest.map(u32::to_le_bytes);
        let scene = digest.as_ref().map(|content| Section { name: SCENE, required: false, content });
        Self::of(&container::sections(&self.bytes).chain(scene).collect::<Vec<_>>())
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Snapshot").field("bytes", &self.bytes.len()).finish_non_exhaustive()
    }
}
