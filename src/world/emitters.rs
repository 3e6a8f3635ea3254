//! Emitters at work.

use glam::DVec3;

use super::World;
use crate::{
    Emitter, EmitterId, Error, Result, bake,
    layout::{NONE, Sowing},
    scene::{Deed, Emitted, check::Check, limits},
};

#[derive(Clone)]
pub struct Source {
    pub definition: Emitter,
    pub position: DVec3,
    pub added_at: u64,
    /// Of its particles, or `NONE`.
    pub family: u32,
}

impl World {
    /// Adds an emitter. It goes by itself once it has stopped for good.
    pub fn add_emitter(&mut self, emitter: Emitter) -> Result<EmitterId> {
        emitter.validate()?;
        self.check_targets(&emitter.body().guidance, emitter.body().check(), &[&*emitter.body().name].into())?;
        self.install(emitter)
    }

    pub(super) fn install(&mut self, definition: Emitter) -> Result<EmitterId> {
        let family = match &definition.emits {
            Emitted::Particles(particles) => self.found_family(particles.clone(), true)?,
            Emitted::Bodies(_) => NONE,
        };
        let id = EmitterId(self.emitters_added);
        self.emitters_added += 1;
        self.emitters
            .insert(id, Source { position: definition.body().position, definition, added_at: self.steps, family });
        Ok(id)
    }

    /// Moves an emitter's centre.
    pub fn move_emitter(&mut self, id: EmitterId, position: impl Into<DVec3>) -> Result<()> {
        let (position, source) = (position.into(), self.emitters.get_mut(&id).ok_or(Error::StaleId(id.0))?);
        Check::new("emitter", &source.definition.body().name).vector("position", position, limits::COORDINATE)?;
        source.position = position;
        Ok(())
    }

    /// Removes an emitter. What it has emitted lives on.
    pub fn remove_emitter(&mut self, id: EmitterId) -> Result<()> {
        let source = self.emitters.remove(&id).ok_or(Error::StaleId(id.0))?;
        if let Some(lineage) = self.registry.families.get_mut(source.family) {
            lineage.open = false;
        }
        Ok(())
    }

    /// The emitters of this name, oldest first.
    pub fn emitters_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = EmitterId> + 'a {
        self.emitters.iter().filter(move |(_, source)| *source.definition.body().name == *name).map(|(&id, _)| id)
    }

    pub(super) fn act_on_emitters(&mut self, deed: &Deed) -> Result<()> {
        let named: Vec<_> = self.emitters_named(deed.target().unwrap_or_default()).collect();
        named.into_iter().try_for_each(|id| match *deed {
            Deed::Remove(_) => self.remove_emitter(id),
            Deed::Teleport(_, position) => self.move_emitter(id, position),
            _ => Ok(()),
        })
    }

    /// Adds what the coming step owes.
    pub(super) fn emit(&mut self) -> Result<()> {
        for (id, source) in self.emitters.clone() {
            let (emitter, age, rate) = (&source.definition, self.steps - source.added_at, self.settings.rate);
            let count = emitter.total(age + 1, rate) - emitter.total(age, rate);
            match &emitter.emits {
                _ if count == 0 => {}
                Emitted::Particles(particles) => {
                    self.engine.reserve_grains(count)?;
                    let ((tile, offset), family) = (bake::split(source.position - self.origin), source.family);
                    let (one, jitter) = (bake::grains::sowing(particles, self.origin), emitter.size / 2.0);
                    self.sow(Sowing { tile, offset, family, jitter, count: count as u32, ..one })?;
                }
                Emitted::Bodies(body) => {
                    self.make_room(count)?;

                    self.add_at(
                        body,
                        bake::body::Spread { position: source.position, count, jitter: emitter.size / 2.0 },
                    )
                    .map(drop)?;
                }
            }
            if emitter.is_spent(age + 1, rate) {
                self.remove_emitter(id)?;
            }
        }
        Ok(())
    }
}
