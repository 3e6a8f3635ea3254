//! Making a world, and what it was made with.

use std::sync::Arc;

use glam::DVec3;

use crate::{
    Backend, EventFilter, Gpu, Result, Scene, World,
    backend::Engine,
    bake::Baker,
    blocking::block_on,
    scene::Motion,
    world::{context::Context, crowd::CrowdState, events::EventLog, queries::Queries, timeline::Timeline},
};

impl World {
    /// Builds a scene on a backend.
    pub fn new(scene: &Scene, backend: Backend) -> Result<Self> {
        block_on(Self::new_async(scene, backend))
    }

    /// The [twin](crate#in-a-browser) of [`new`](Self::new).
    pub async fn new_async(scene: &Scene, backend: Backend) -> Result<Self> {
        scene.validate()?;
        Self::build(scene, backend.open().await?.as_ref())
    }

    /// Builds a scene on a GPU that is already open, which saves compiling its shaders again.
    pub fn with_gpu(scene: &Scene, gpu: &Gpu) -> Result<Self> {
        scene.validate()?;
        Self::build(scene, Some(gpu))
    }

    fn build(scene: &Scene, gpu: Option<&Gpu>) -> Result<Self> {
        let mut world = Self {
            engine: Engine::new(gpu)?,
            baker: Baker::default(),
            context: Context::new(scene),
            bodies: Default::default(),
            joints: Default::default(),
            particles: Default::default(),
            load: Default::default(),
            emitters: Default::default(),
            crowd: None,
            characters: Default::default(),
            queries: Queries::new(scene.rays.clone()),
            gauges: Default::default(),
            events: EventLog::new(scene.events.unwrap_or(EventFilter::none())),
            timeline: Timeline::new(scene),
            watch: Default::default(),
            hazards: None,
            own_force: None,
            history: Default::default(),
            replies: Vec::new(),
            pool: None,
        };
        world.populate(scene)?;
        world.send_all()?;
        scene.hazard_map.iter().try_for_each(|name| world.ensure_hazard_map(name))?;
        world.engine.dispatch()?;
        Ok(world)
    }

    /// Adds all that is in a valid scene. This is the order of ids.
    fn populate(&mut self, scene: &Scene) -> Result<()> {
        self.bodies.material_pairs.clone_from(&scene.pairs);
        let others = scene.zones.len() + scene.characters.len();
        self.spawner().make_room(scene.all_bodies().map(crate::Body::slots).sum::<u64>() + others as u64)?;
        let (fixed, moving): (Vec<_>, Vec<_>) =
            scene.bodies.iter().cloned().map(Arc::new).partition(|body| body.motion == Motion::Fixed);
        self.spawner().add_all(&moving)?;
        self.spawner().add_assemblies(&scene.assemblies)?;
        scene.particles.iter().try_for_each(|particles| self.spawn_particles(particles.clone()).map(drop))?;
        scene.characters.iter().try_for_each(|character| self.add_character(character.clone()).map(drop))?;
        let groups = scene.crowd.iter().flat_map(|crowd| &crowd.groups);
        let families = groups.map(|group| self.particles.add_group(group, &mut self.context, &mut self.engine));
        let families = families.collect::<Result<Vec<_>>>()?;
        self.spawner().add_all(&fixed)?;
        if let Some(crowd) = &scene.crowd {
            self.spawn_all(crowd.statics()?)?;
            self.crowd = Some(CrowdState::new(crowd, &families));
            self.send_geometry()?;
            self.crowd_editor()?.start()?;
        }
        self.release_waiting()?;
        scene.joints.iter().try_for_each(|joint| self.add_joint(joint.clone()).map(drop))?;
        self.anchor_pieces()?;
        for [a, b] in &scene.ignored {
            let others: Vec<_> = self.bodies_named(b).collect();
            for a in self.bodies_named(a).collect::<Vec<_>>() {
                others.iter().filter(|&&b| a != b).try_for_each(|&b| self.set_ignored(a, b, true))?;
            }
        }
        scene.zones.iter().try_for_each(|zone| self.add_zone(zone.clone()).map(drop))?;
        scene.gauges.iter().for_each(|gauge| self.gauges.add(gauge.clone(), 0));
        for emitter in &scene.emitters {
            self.emitters.add(emitter.clone(), &mut self.particles, &mut self.context, &mut self.engine)?;
        }
        Ok(())
    }

    /// Moves a world that has just been restored to a GPU.
    pub(crate) fn moved_to(mut self, gpu: &Gpu) -> Result<Self> {
        self.engine.move_to(gpu, !self.particles.is_empty())?;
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

    /// The point near the scene's middle that the backends measure from.
    pub fn origin(&self) -> DVec3 {
        self.context.origin
    }
}
