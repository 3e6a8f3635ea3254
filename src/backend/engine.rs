//! Giving work to either backend.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
    time::Duration,
};

use super::State;
use crate::{Error, Gpu, Result, gpu::Simulation, layout::*, scene::limits};

/// With more live slots and particles than this, the CPU takes a whole step on a thread of rayon's pool.
const POOLED: usize = 256;

/// A backend. The CPU does work at once, and keeps its replies until they are taken; the GPU queues work.
pub enum Engine {
    Cpu(Box<State>, Vec<Reply>),
    Gpu(Box<Simulation>),
}

impl Engine {
    /// An empty one, on the CPU if there is no `gpu`.
    pub fn new(gpu: Option<&Gpu>) -> Result<Self> {
        Ok(match gpu {
            Some(gpu) => Self::Gpu(Box::new(Simulation::new(gpu)?)),
            None => Self::on_cpu(State::default()),
        })
    }

    /// Goes on from a state between steps.
    pub fn on_cpu(state: State) -> Self {
        Self::Cpu(Box::new(state), Vec::new())
    }

    /// Uploads the CPU's state, and goes on on `gpu`. With `expects_particles`, particles may be added without notice.
    pub fn move_to(&mut self, gpu: &Gpu, expects_particles: bool) -> Result<()> {
        if let Self::Cpu(state, _) = self {
            state.unpark_all();
            *self = Self::Gpu(Box::new(Simulation::restore(gpu, state, expects_particles)?));
        }
        Ok(())
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        match self {
            Self::Cpu(..) => None,
            Self::Gpu(simulation) => Some(&simulation.gpu),
        }
    }

    /// Does something that only the GPU needs.
    fn on_gpu(&mut self, work: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        if let Self::Gpu(simulation) = self { work(simulation) } else { Ok(()) }
    }

    /// Makes room for this many slots in all. If it fails, nothing has changed.
    pub fn reserve_slots(&mut self, slots: u32) -> Result<()> {
        match self {
            Self::Cpu(state, _) => state.reserve(slots as usize, 0),
            Self::Gpu(simulation) => simulation.reserve(slots),
        }
    }

    /// Makes room for this many joints in all.
    pub fn reserve_joints(&mut self, joints: u32) -> Result<()> {
        self.on_gpu(|simulation| simulation.reserve_joints(joints))
    }

    /// Makes room for `more` particles than there are.
    pub fn reserve_particles(&mut self, more: u64) -> Result<()> {
        match self {
            Self::Cpu(state, _) => match state.particles.old_particles.len() as u64 + more {
                count @ ..=limits::PARTICLES => state.reserve(0, count as usize),
                count => Err(Error::too_many_particles(count, limits::PARTICLES)),
            },
            Self::Gpu(simulation) => simulation.reserve_particles(more),
        }
    }

    /// Lets the stages of particles run, even while there are none.
    pub fn expect_particles(&mut self) -> Result<()> {
        self.on_gpu(|simulation| simulation.reserve_particles(1))
    }

    /// Gives each particle an `Agent` from now on.
    pub fn expect_agents(&mut self) -> Result<()> {
        match self {
            Self::Cpu(state, _) => state.particles.has_agents = true,
            Self::Gpu(simulation) => simulation.expect_agents()?,
        }
        Ok(())
    }

    /// Lets go of the geometry, so that it can be changed in place.
    pub fn release_geometry(&mut self) {
        // It is shared, since a step must not allocate.
        static EMPTY: LazyLock<Arc<Geometry>> = LazyLock::new(Arc::default);
        if let Self::Cpu(state, _) = self {
            state.geometry = EMPTY.clone();
        }
    }

    /// Takes geometry in which these rows have changed.
    pub fn set_geometry(&mut self, geometry: &Arc<Geometry>, changed: &[Range<u32>]) -> Result<()> {
        match self {
            Self::Cpu(state, _) => state.geometry = geometry.clone(),
            Self::Gpu(simulation) => {
                changed.iter().try_for_each(|rows| simulation.set_geometry(geometry, rows.clone()))?
            }
        }
        Ok(())
    }

    pub fn run_command(&mut self, command: Command) -> Result<()> {
        match self {
            Self::Cpu(state, replies) => replies.extend(state.run_command(&command)),
            Self::Gpu(simulation) => simulation.run_command(command)?,
        }
        Ok(())
    }

    /// Tells the hazard map of the bodies that have been added, removed or teleported. With `clear`, it starts empty.
    pub fn place_on_hazard_map(&mut self, params: Params, clear: bool) -> Result<()> {
        match self {
            Self::Cpu(state, _) => {
                let bytes = u64::from(params.hazard_cells) * size_of::<HazardCell>() as u64;
                crate::memory::ensure("a hazard map", if clear { bytes } else { 0 })?;
                state.place_on_hazard_map(&params, clear);
                Ok(())
            }
            Self::Gpu(simulation) => simulation.place_on_hazard_map(params, clear),
        }
    }

    /// Whether it is worth asking for the bodies outside `fence`. Only the CPU can tell at once that there are none.
    pub fn may_have_strays(&mut self, fence: &Probe) -> bool {
        if let Self::Cpu(state, _) = self { state.has_strays(fence) } else { true }
    }

    pub fn step(&mut self, params: Params) -> Result<()> {
        match self {
            Self::Cpu(state, replies) => step_on_cpu(state, replies, &params, |_, _| ()),
            Self::Gpu(simulation) => simulation.step(params),
        }
    }

    /// Takes a step, and gives each stage's time and dispatches.
    pub async fn time_stages(&mut self, params: Params) -> Result<Vec<(Stage, Duration, u32)>> {
        match self {
            Self::Cpu(state, replies) => {
                let mut timed: Vec<_> = Stage::of(&params).map(|stage| (stage, Duration::ZERO, 0)).collect();
                step_on_cpu(state, replies, &params, |stage, time| {
                    timed.iter_mut().filter(|own| own.0 == stage).for_each(|own| own.1 += time);
                })?;
                Ok(timed)
            }
            Self::Gpu(simulation) => simulation.time_stages(params).await,
        }
    }

    /// Submits the work so far without waiting, unless a caller's encoder is to take it.
    pub fn dispatch(&mut self) -> Result<()> {
        self.on_gpu(Simulation::dispatch)
    }

    /// Records the work so far into a caller's encoder, and then a step if there is one. The CPU does neither.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, step: Option<Params>) -> Result<()> {
        self.on_gpu(|simulation| simulation.record(encoder, step))
    }

    /// Records the filling of a draw list.
    pub fn list_instances(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        listing: super::Listing,
        buffers: [&mut wgpu::Buffer; 2],
    ) -> Result<()> {
        self.on_gpu(|simulation| simulation.list_instances(encoder, params, listing, buffers))
    }

    /// How many steps are not known to be done.
    pub fn steps_in_doubt(&self) -> u64 {
        if let Self::Gpu(simulation) = self { simulation.steps_in_doubt().into() } else { 0 }
    }

    /// Waits until a step can be submitted: no more steps than this are in doubt, and none is in a caller's encoder.
    pub async fn catch_up(&mut self, steps: u64) -> Result<()> {
        let Self::Gpu(simulation) = self else { return Ok(()) };
        simulation.catch_up(steps as u32).await
    }

    /// Compiles the kernels of a step, and tells `progress` how many are done of how many.
    #[cfg(all(feature = "page", target_family = "wasm"))]
    pub async fn compile(&self, params: &Params, progress: impl Fn(usize, usize)) -> Result<()> {
        if let Self::Gpu(simulation) = self { simulation.compile(params, progress).await } else { Ok(()) }
    }

    pub fn set_force(&mut self, force: Option<&crate::Force>) -> Result<()> {
        match self {
            Self::Cpu(state, _) => state.own_force = force.cloned(),
            Self::Gpu(simulation) => simulation.set_force(force)?,
        }
        Ok(())
    }

    /// Takes in the replies that have come back, without waiting.
    pub fn poll(&mut self) -> Result<()> {
        self.on_gpu(Simulation::poll)
    }

    /// Waits for all the work so far.
    pub async fn wait(&mut self) -> Result<()> {
        if let Self::Gpu(simulation) = self { simulation.wait().await } else { Ok(()) }
    }

    /// Moves the replies so far to the end of `all`.
    pub fn take_replies(&mut self, all: &mut Vec<Reply>) {
        match self {
            Self::Cpu(_, replies) => all.append(replies),
            Self::Gpu(simulation) => all.append(&mut simulation.replies),
        }
    }
}

fn step_on_cpu(
    state: &mut State,
    replies: &mut Vec<Reply>,
    params: &Params,
    timed: impl FnMut(Stage, Duration) + Send,
) -> Result<()> {
    // A stage that is split from outside rayon's pool waits for a thread to wake, each time.
    let is_large = state.live_count() + state.particles.old_particles.len() > POOLED;
    if is_large { rayon::scope(|_| state.step(params, timed)) } else { state.step(params, timed) }?;
    if params.has(WITH_EVENTS) {
        replies.push(Reply::Events([params.step, params.round], state.events.split_off(0)));
    }
    replies.extend(state.watched(params));
    Ok(())
}
