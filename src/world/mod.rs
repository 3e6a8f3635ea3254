//! A running world: a facade, `World`, over parts that own their state and do not know it.

pub(crate) mod bodies;
mod change;
pub(crate) mod characters;
mod contents;
pub(crate) mod context;
pub(crate) mod crowd;
pub(crate) mod drawing;
pub(crate) mod emitters;
pub(crate) mod events;
mod facade;
pub(crate) mod gauges;
pub(crate) mod hazards;
pub(crate) mod history;
mod hits;
pub(crate) mod joints;
mod names;
pub(crate) mod particles;
pub(crate) mod prediction;
mod profile;
pub(crate) mod queries;
#[cfg(feature = "cli")]
pub(crate) mod readout;
pub(crate) mod scale;
pub(crate) mod scenery;
mod spawner;
mod stats;
pub(crate) mod timeline;
pub(crate) mod watch;

use std::{fmt, sync::Arc};

pub(crate) use bodies::registry::Occupant;
pub use bodies::{BodyInfo, BodyState};
pub use change::Change;
pub use crowd::{AgentState, DensityCell, DensityMap, Evacuation, LineFlow};
pub use events::{Event, EventKind};
pub use facade::rewinding::Checkpoint;
#[cfg(feature = "render")]
pub(crate) use facade::viewing;
pub use gauges::GaugeReading;
pub use hazards::{HazardBand, HazardMap};
pub use hits::{Hit, Hits};
pub use joints::JointState;
pub use particles::{ParticleState, ParticleStress};
pub use profile::StageProfile;
pub use queries::Ticket;
pub use scenery::Scenery;
pub use spawner::assemblies::Instance;
pub use stats::{Overlap, Stats};
pub use watch::WatchReport;

use crate::{Gpu, Result, backend::Engine, bake::Baker};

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
    pub(crate) async fn open(self) -> Result<Option<Gpu>> {
        Ok(match self {
            Self::Auto => Gpu::best(false).await.ok(),
            Self::Cpu => None,
            Self::Gpu => Some(Gpu::new_async().await?),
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
    pub(crate) context: context::Context,
    pub(crate) bodies: bodies::Bodies,
    pub(crate) joints: joints::joint_table::JointTable,
    pub(crate) particles: particles::families::Families,
    pub(crate) load: particles::load::LoadWatch,
    pub(crate) emitters: emitters::Emitters,
    pub(crate) crowd: Option<crowd::CrowdState>,
    pub(crate) characters: characters::Characters,
    pub(crate) queries: queries::Queries,
    pub(crate) gauges: gauges::Gauges,
    pub(crate) events: events::EventLog,
    pub(crate) timeline: timeline::Timeline,
    pub(crate) watch: watch::Watch,
    pub(crate) hazards: Option<hazards::Mapping>,
    pub(crate) own_force: Option<crate::Force>,
    pub(crate) history: history::History,
    /// Empty between calls, and kept for its memory.
    pub(crate) replies: Vec<crate::layout::Reply>,
    pub(crate) pool: Option<Arc<rayon::ThreadPool>>,
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("World");
        fields
            .field("adapter", &self.adapter_name())
            .field("bodies", &self.body_count())
            .field("steps", &self.step_count());
        fields.finish_non_exhaustive()
    }
}
