//! The public face: a world, its ids, edits, events and state.

pub(crate) mod characters;
pub(crate) mod crowd;
pub(crate) mod drawing;
mod edits;
mod embedding;
pub(crate) mod emitters;
pub(crate) mod events;
pub(crate) mod families;
mod features;
pub(crate) mod guides;
mod hits;
mod joints;
pub(crate) mod kinematics;
mod particles;
mod pieces;
pub(crate) mod prediction;
mod profile;
pub(crate) mod queries;
mod reading;
#[cfg(feature = "cli")]
pub(crate) mod readout;
pub(crate) mod registry;
pub(crate) mod scale;
pub(crate) mod scenery;
mod spawning;
mod stepping;
mod strays;
pub(crate) mod ties;
pub(crate) mod timeline;
#[cfg(feature = "render")]
pub(crate) mod viewing;
mod zones;

use std::{collections::BTreeMap, fmt, sync::Arc};

use characters::Characters;
pub use crowd::{AgentState, Evacuation};
use events::EventLog;
pub use events::{Event, EventKind};
use glam::DVec3;
pub use hits::{Hit, Hits};
pub use joints::JointState;
use kinematics::Kinematics;
pub use particles::ParticleState;
pub use profile::StageProfile;
pub use queries::Ticket;
use queries::{Asked, Surveys};
pub use reading::{BodyState, Overlap, Stats};
pub(crate) use registry::Occupant;
use registry::Registry;
use scale::{Pace, Scale};
pub use scenery::Scenery;
use timeline::Timeline;

use crate::{
    EmitterId, EventFilter, Gpu, Query, Result, Scene, Settings, backend::Engine, bake::Baker, layout::*, scene::Motion,
};

/// What runs the simulation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one, else the CPU.
    #[default]
    Auto,
    /// The reference backend, on all cores.
    Cpu,
    /// The best adapter, even a software one.
    Gpu,
}

impl Backend {
    /// `None` for the CPU.
    pub(crate) fn open(self) -> Result<Option<Gpu>> {
        Ok(match self {
            Self::Auto => Gpu::best(false).ok(),
            Self::Cpu => None,
            Self::Gpu => Some(Gpu::new()?),
        })
    }
}

/// A running simulation.
///
/// On the GPU, steps, spawns and edits return without waiting for it. Reading state waits for the steps so far.
///
/// ```
/// use rockfall::{Backend, Body, Scene, Shape, World};
///
/// let mut world = World::new(&Scene::new(), Backend::Cpu)?;
/// let ball = world.spawn(Body::dynamic(Shape::sphere(0.1)))?;
/// world.set_velocity(ball, [3.0, 0.0, 0.0])?;
/// for _ in 0..60 {
///     world.step()?;
/// }
/// assert!((world.state(ball)?.position.x - 3.0).abs() < 0.01);
///
/// world.remove(ball)?;
/// assert!(world.state(ball).is_err());
/// # Ok::<(), rockfall::Error>(())
/// ```
pub struct World {
    pub(crate) engine: Engine,
    pub(crate) baker: Baker,
    pub(crate) registry: Registry,
    pub(crate) settings: Settings,
    pub(crate) origin: DVec3,
    pub(crate) scale: Scale,
    /// What the geometry's sections and the edits so far have set; the rest is filled in for each step.
    pub(crate) params: Params,
    /// These two have not yet been sent to the backend.
    pub(crate) births: Births,
    pub(crate) edits: Vec<Edit>,
    pub(crate) emitters: BTreeMap<EmitterId, emitters::Source>,
    pub(crate) emitters_added: u64,
    pub(crate) ties: ties::Ties,
    pub(crate) throng: Option<crowd::Throng>,
    pub(crate) characters: Characters,
    pub(crate) kinematics: Kinematics,
    pub(crate) surveys: Surveys,
    /// The last search for bodies that are out of bounds or spoilt.
    pub(crate) strays: Asked,
    pub(crate) rays: Vec<(Arc<str>, Query)>,
    pub(crate) timeline: Timeline,
    pub(crate) filter: EventFilter,
    pub(crate) log: EventLog,
    pub(crate) steps: u64,
    /// The step count at which what was due has last been done.
    pub(crate) prepared: Option<u64>,
    /// Definitions added so far. Each takes its own stream of random numbers.
    pub(crate) definitions: u64,
    /// Real time that `advance` has yet to simulate, in steps.
    pub(crate) owed: f64,
}

impl World {
    /// Builds a scene on a backend.
    pub fn new(scene: &Scene, backend: Backend) -> Result<Self> {
        scene.validate()?;
        Self::build(scene, backend.open()?.as_ref())
    }

    /// Builds a scene on a GPU that is already open, which saves compiling its shaders again.
    pub fn with_gpu(scene: &Scene, gpu: &Gpu) -> Result<Self> {
        scene.validate()?;
        Self::build(scene, Some(gpu))
    }

    fn build(scene: &Scene, gpu: Option<&Gpu>) -> Result<Self> {
        let mut world = Self {
            engine: Engine::new(gpu)?,
            baker: Baker::new(),
            registry: Registry::default(),
            settings: scene.settings.clone(),
            origin: scale::origin_of(scene),
            scale: Scale::default(),
            params: Params::default(),
            births: Births::default(),
            edits: Vec::new(),
            emitters: BTreeMap::new(),
            emitters_added: 0,
            ties: Default::default(),
            throng: None,
            characters: Characters::default(),
            kinematics: Kinematics::default(),
            surveys: Surveys::default(),
            strays: Asked::default(),
            rays: scene.rays.clone(),
            timeline: Timeline::new(scene),
            filter: scene.events.unwrap_or(EventFilter::none()),
            log: EventLog::default(),
            steps: 0,
            prepared: None,
            definitions: 0,
            owed: 0.0,
        };
        let others = scene.zones.len() + scene.characters.len();
        world.make_room(scene.bodies.iter().map(crate::Body::slots).sum::<u64>() + others as u64)?;
        let (fixed, moving): (Vec<_>, Vec<_>) =
            scene.bodies.iter().cloned().map(Arc::new).partition(|body| body.motion == Motion::Fixed);
        // This is the order of ids.
        world.add_all(&moving)?;
        scene.particles.iter().try_for_each(|particles| world.spawn_particles(particles.clone()).map(drop))?;
        scene.characters.iter().try_for_each(|character| world.add_character(character.clone()).map(drop))?;
        let groups = scene.crowd.iter().flat_map(|crowd| &crowd.groups).map(|group| world.found_group(group));
        let families = groups.collect::<Result<Vec<_>>>()?;
        world.add_all(&fixed)?;
        if let Some(crowd) = &scene.crowd {
            world.spawn_all(crowd.statics()?)?;
            world.start_crowd(crowd, &families)?;
        }
        scene.joints.iter().try_for_each(|joint| world.add_joint(joint.clone()).map(drop))?;
        for zone in &scene.zones {
            world.add_zone(zone.clone())?;
        }
        scene.emitters.iter().try_for_each(|emitter| world.install(emitter.clone()).map(drop))?;
        world.send_all()?;
        world.engine.dispatch()?;
        Ok(world)
    }

    /// Moves a world that has just been restored to a GPU.
    pub(crate) fn moved_to(mut self, gpu: &Gpu) -> Result<Self> {
        self.engine.move_to(gpu, !self.registry.families.is_empty())?;
        Ok(self)
    }

    /// [`Backend::Cpu`] or [`Backend::Gpu`].
    pub fn backend(&self) -> Backend {
        if self.gpu().is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    /// The GPU that it runs on, if any.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.engine.gpu()
    }

    /// The GPU's name, or `"CPU"`.
    pub fn adapter_name(&self) -> &str {
        self.gpu().map_or("CPU", Gpu::name)
    }

    /// Substeps in a step, as set or as chosen from the bodies so far.
    pub fn substeps(&self) -> u32 {
        self.pace().rounds * self.pace().substeps
    }

    fn pace(&self) -> Pace {
        self.scale.pace(self.registry.families.sizes, &self.settings)
    }

    /// Steps taken.
    pub fn step_count(&self) -> u64 {
        self.steps
    }

    /// Seconds simulated.
    pub fn time(&self) -> f64 {
        self.steps as f64 / self.settings.rate
    }

    /// The point near the scene's middle that the backends measure from.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }
}

#[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only the renderer reads these"))]
impl World {
    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn occupants(&self) -> impl Iterator<Item = (u32, &Occupant)> {
        self.registry.occupants()
    }

    /// Changes whenever the occupants do.
    pub(crate) fn revision(&self) -> u64 {
        self.registry.revision
    }

    pub(crate) fn render_poses(&mut self) -> Result<std::borrow::Cow<'_, [RenderPose]>> {
        self.wait()?;
        self.all()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("World");
        fields.field("adapter", &self.adapter_name()).field("bodies", &self.body_count()).field("steps", &self.steps);
        fields.finish_non_exhaustive()
    }
}
