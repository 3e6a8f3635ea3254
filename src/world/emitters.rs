//! Emitters, and what each owes for a step.

use std::{collections::BTreeMap, sync::Arc};

use glam::{DVec2, DVec3, Vec3};

use super::{context::Context, particles::families::Families};
use crate::{
    Body, Emitter, EmitterId, Error, Result,
    backend::Engine,
    bake::{self, body::Spread},
    layout::{NONE, ParticleSpawn},
    scene::{ActionKind, Emitted, check::Check, limits},
};

#[derive(Clone, Default)]
pub struct Emitters {
    pub sources: BTreeMap<EmitterId, Source>,
    /// How many there have been, which is the next one's id.
    pub added: u64,
}

#[derive(Clone)]
pub struct Source {
    pub definition: Emitter,
    pub position: DVec3,
    pub added_at: u64,
    /// Of its particles, or `NONE`.
    pub family: u32,
    /// Once its rate has been set: that rate, and what makes its total go on from where it was.
    pub retimed: Option<DVec2>,
}

/// What an emitter adds in one step.
pub enum Emission<'a> {
    Particles { count: u64, particle_spawn: Box<ParticleSpawn> },
    Bodies(&'a Arc<Body>, Spread),
}

impl Source {
    /// What it owes for the coming step, if anything.
    pub fn emission(&self, context: &Context) -> Option<Emission<'_>> {
        let (emitter, age, rate) = (&self.definition, context.steps - self.added_at, context.settings.rate);
        let total = |age| emitter.total(age, rate, self.timing());
        let (count, jitter) = (total(age + 1) - total(age), emitter.size / 2.0);
        (count > 0).then(|| match &emitter.emits {
            Emitted::Particles(particles) => {
                let ((tile, offset), family) = (bake::split(self.position - context.origin), self.family);
                let one = bake::particles::particle_spawn(particles, context.origin);
                let particle_spawn =
                    Box::new(ParticleSpawn { tile, offset, family, jitter, count: count as u32, ..one });
                Emission::Particles { count, particle_spawn }
            }
            Emitted::Bodies(body) => Emission::Bodies(body, Spread { position: self.position, count, jitter }),
        })
    }

    fn timing(&self) -> [f64; 2] {
        self.retimed.map_or([self.definition.per_second, 0.0], Into::into)
    }

    /// Whether it emits nothing after the coming step.
    pub fn is_spent(&self, context: &Context) -> bool {
        // One whose rate is being set may be given another.
        let per_second = if self.retimed.is_some() { 1.0 } else { self.definition.per_second };
        self.definition.is_spent(context.steps - self.added_at + 1, context.settings.rate, per_second)
    }
}

impl Emitters {
    /// Adds a valid emitter.
    pub fn add(
        &mut self,
        definition: Emitter,
        families: &mut Families,
        context: &mut Context,
        engine: &mut Engine,
    ) -> Result<EmitterId> {
        let family = match &definition.emits {
            Emitted::Particles(particles) => families.add(particles.clone(), true, context, engine)?,
            Emitted::Bodies(_) => NONE,
        };
        let id = EmitterId(self.added);
        self.added += 1;
        self.sources.insert(
            id,
            Source { position: definition.body().position, definition, added_at: context.steps, family, retimed: None },
        );
        Ok(id)
    }

    pub fn set_position(&mut self, id: EmitterId, position: DVec3) -> Result<()> {
        let source = self.sources.get_mut(&id).ok_or(Error::StaleId(id.0))?;
        Check::new("emitter", &source.definition.body().name).vector("position", position, limits::COORDINATE)?;
        source.position = position;
        Ok(())
    }

    pub fn set_rate(&mut self, id: EmitterId, per_second: f64, context: &Context) -> Result<()> {
        let (source, rate) = (self.sources.get_mut(&id).ok_or(Error::StaleId(id.0))?, context.settings.rate);
        Check::new("emitter", &source.definition.body().name).within("per_second", per_second, limits::EMISSION)?;
        let ([old, lead], seconds) =
            (source.timing(), source.definition.running(context.steps - source.added_at, rate) / rate);
        source.retimed = Some(DVec2::new(per_second, lead + seconds * (old - per_second)));
        Ok(())
    }

    pub fn set_velocity(&mut self, id: EmitterId, velocity: Vec3) -> Result<()> {
        let source = self.sources.get_mut(&id).ok_or(Error::StaleId(id.0))?;
        Check::new("emitter", &source.definition.body().name).vector("velocity", velocity, limits::SPEED)?;
        match &mut source.definition.emits {
            Emitted::Bodies(body) => Arc::make_mut(body).velocity = velocity,
            Emitted::Particles(particles) => Arc::make_mut(particles).body.velocity = velocity,
        }
        Ok(())
    }

    pub fn remove(&mut self, id: EmitterId, families: &mut Families) -> Result<()> {
        let source = self.sources.remove(&id).ok_or(Error::StaleId(id.0))?;
        if let Some(lineage) = families.get_mut(source.family) {
            lineage.open = false;
        }
        Ok(())
    }

    /// Oldest first.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = EmitterId> + 'a {
        self.sources.iter().filter(move |(_, source)| *source.definition.body().name == *name).map(|(&id, _)| id)
    }

    /// Does an action to the emitters of its target's name.
    pub fn act(&mut self, action_kind: &ActionKind, families: &mut Families) -> Result<()> {
        let named: Vec<_> = self.named(action_kind.target().unwrap_or_default()).collect();
        named.into_iter().try_for_each(|id| match *action_kind {
            ActionKind::Remove(_) => self.remove(id, families),
            ActionKind::Teleport(_, position) => self.set_position(id, position),
            _ => Ok(()),
        })
    }
}
