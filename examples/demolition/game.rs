//! The rules. Nothing here waits for the GPU.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::mpsc::Receiver,
};

use rockfall::{
    Blast, Body, BodyId, Character, Checkpoint, Gpu, Result, Scene, Settings, Shape, World,
    glam::{DVec3, Quat, Vec3},
    wgpu,
};

use super::{
    level::{self, Chunk, Model},
    renderer::Renderer,
};

const SHELL_SPEED: f32 = 30.0;
/// The hero and the shells are on this layer, which a blast spares and a shell passes through.
const OURS: u32 = 2;
/// A checkpoint is made after each second's steps, and this many are kept.
const CHECKPOINTS: usize = 10;

#[derive(Default, Clone, Copy)]
pub struct Input {
    /// Each from -1 to 1.
    pub forward: f32,
    pub left: f32,
    pub fire: bool,
    pub rewind: bool,
}

/// What the game knows beside the world. It goes back with it.
#[derive(Default, Clone)]
pub struct State {
    heading: f32,
    shells: Vec<BodyId>,
    /// The bodies of each chunk that is in the world.
    pub present: BTreeMap<usize, Vec<BodyId>>,
}

pub struct Game {
    pub world: World,
    pub hero: BodyId,
    pub state: State,
    pub renderer: Renderer,
    past: VecDeque<(Checkpoint, State)>,
    loader: Receiver<Result<Chunk>>,
    chunks: Vec<Vec<Body>>,
}

impl Game {
    pub fn new(gpu: &Gpu, mut renderer: Renderer) -> Result<Self> {
        let settings = Settings::default().substeps(6).bounds([-50.0, -10.0, -500.0], [50.0; 3]);
        let mut world = World::with_gpu(&Scene::new().settings(settings), gpu)?;
        let hero = world.add_character(Character::default().position([0.0, 0.9, 5.0]).layers(OURS))?;
        renderer.add(&Model { number: 0, triangles: Shape::capsule(0.3, 1.8).triangles(), color: [0.1, 0.25, 0.7] })?;
        renderer.add(&Model { number: 1, triangles: Shape::sphere(0.15).triangles(), color: [0.03; 3] })?;
        let (loader, past, chunks) = (level::load(), VecDeque::new(), Vec::new());
        let mut game = Self { world, hero, state: State::default(), renderer, past, loader, chunks };
        // The hero needs ground from the first step.
        game.take(game.loader.recv().expect("the loader makes at least one chunk")?)?;
        Ok(game)
    }

    /// Plays and draws `seconds`. The caller submits the encoder.
    pub fn frame(
        &mut self,
        input: Input,
        seconds: f64,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
    ) -> Result<()> {
        if input.rewind {
            self.rewind()?;
        }
        self.stream()?;
        self.state.heading += 2.0 * input.left * seconds as f32;
        let ahead = Quat::from_rotation_y(self.state.heading) * Vec3::NEG_Z;
        self.world.set_drive(self.hero, Some(ahead * 6.0 * input.forward))?;
        if input.fire {
            self.fire(ahead)?;
        }
        self.detonate()?;
        for _ in 0..self.world.steps_due(seconds)? {
            if self.past.back().is_none_or(|(last, _)| self.world.step_count() >= last.step_count() + 60) {
                self.past.push_back((self.world.checkpoint()?, self.state.clone()));
                self.past.drain(..self.past.len().saturating_sub(CHECKPOINTS));
            }
            // False means that the GPU is too far behind: the game slows down for a moment, and does not stall.
            self.world.record(encoder)?;
        }
        let hero = self.world.character(self.hero)?;
        let seen = hero.position - DVec3::from(hero.velocity * (1.0 - self.world.blend()) / 60.0);
        let eye = seen + DVec3::from(Vec3::Y * 2.2 - ahead * 5.0);
        self.renderer.draw(&mut self.world, [eye, seen + DVec3::from(ahead * 4.0)], encoder, target)
    }

    fn take(&mut self, chunk: Chunk) -> Result<()> {
        self.chunks.push(chunk.bodies);
        chunk.models.iter().try_for_each(|model| self.renderer.add(model))
    }

    /// Keeps the hero's chunk in the world, with one behind and two ahead. Loose rubble falls out of bounds.
    fn stream(&mut self) -> Result<()> {
        if let Ok(chunk) = self.loader.try_recv() {
            self.take(chunk?)?;
        }
        let here = (-self.world.character(self.hero)?.position.z / level::SIDE).round() as usize;
        let wanted = here.saturating_sub(1)..self.chunks.len().min(here + 3);
        for (_, mut ids) in self.state.present.extract_if(.., |index, _| !wanted.contains(index)) {
            ids.retain(|&id| self.world.contains(id));
            self.world.remove_all(ids)?;
        }
        if let Some(index) = wanted.into_iter().find(|index| !self.state.present.contains_key(index)) {
            self.state.present.insert(index, self.world.spawn_all(self.chunks[index].clone())?);
        }
        Ok(())
    }

    fn fire(&mut self, ahead: Vec3) -> Result<()> {
        let muzzle = self.world.character(self.hero)?.position + DVec3::from(ahead * 0.6 + Vec3::Y * 0.5);
        let shell = Body::dynamic(Shape::sphere(0.15)).model(1).mass(80.0).layers(OURS).mask(!OURS).lifetime(4.0);
        let id = self.world.spawn(shell.position(muzzle).velocity(ahead * SHELL_SPEED + Vec3::Y))?;
        self.state.shells.push(id);
        self.world.watch(id, true)
    }

    /// Sets off the shells that the watch list shows to have hit something.
    fn detonate(&mut self) -> Result<()> {
        self.state.shells.retain(|&id| self.world.contains(id));
        let report = self.world.watched();
        let seen = self.state.shells.iter().filter_map(|&id| report?.body(id));
        for shell in seen.filter(|shell| shell.velocity.length() < 0.8 * SHELL_SPEED).collect::<Vec<_>>() {
            self.world.remove(shell.id)?;
            self.world.break_bonds(shell.position, 1.2)?;
            self.world.blast(Blast::by_area(shell.position, 3.0, 2000.0).mask(!OURS))?;
        }
        Ok(())
    }

    /// Goes back to the last checkpoint but one, or to the only one.
    fn rewind(&mut self) -> Result<()> {
        self.past.truncate(self.past.len().max(2) - 1);
        let Some((checkpoint, state)) = self.past.back() else { return Ok(()) };
        self.state = state.clone();
        self.world.rewind(checkpoint)
    }
}
