//! What the host does before each step.

use crate::{
    BodyId, Event, Result, World, ZoneId,
    scene::Deed,
    world::{Occupant, crowd::TrafficTask, emitters::Emission},
};

impl World {
    /// Does what is due, and sends the backend all that has changed.
    pub(crate) fn prepare_step(&mut self) -> Result<()> {
        if self.timeline.prepared.replace(self.context.steps) != Some(self.context.steps) {
            self.emit()?;
            if self.crowd.is_some() {
                self.crowd_editor()?.admit()?;
            }
            self.act()?;
            self.remove_strays()?;
            self.reroute()?;
            self.move_characters()?;
        }
        self.send_all()
    }

    /// Adds what the emitters owe, and removes those that are spent.
    fn emit(&mut self) -> Result<()> {
        for (id, source) in self.emitters.sources.clone() {
            match source.emission(&self.context) {
                Some(Emission::Particles { count, sowing }) => {
                    self.engine.reserve_grains(count)?;
                    self.particles.sow(*sowing, &mut self.context, &mut self.engine)?;
                }
                Some(Emission::Bodies(body, spread)) => {
                    let mut spawner = self.spawner();
                    spawner.make_room(spread.count)?;
                    spawner.add_at(body, spread)?;
                }
                None => {}
            }
            if source.is_spent(&self.context) {
                self.remove_emitter(id)?;
            }
        }
        Ok(())
    }

    /// Does the actions and ends the lifetimes that are due.
    fn act(&mut self) -> Result<()> {
        for deed in self.timeline.deeds.remove(&self.context.steps).unwrap_or_default() {
            self.perform(&deed)?;
        }
        for id in self.timeline.deaths.remove(&self.context.steps).unwrap_or_default() {
            if self.contains(id) {
                self.remove(id)?;
            }
        }
        self.particles.age(self.context.steps);
        Ok(())
    }

    fn perform(&mut self, deed: &Deed) -> Result<()> {
        if let Deed::Explode { position, radius, speed } = *deed {
            return self.explode(position, radius, speed);
        }
        if let Deed::SetGoal(name, goals) = deed {
            return self.set_goal(name, &goals.iter().map(|goal| &**goal).collect::<Vec<_>>());
        }
        if let Deed::Remove(name) = deed {
            self.crowd.iter_mut().flat_map(|crowd| crowd.groups_named(name)).for_each(|group| group.flow = None);
            self.joints_named(name).collect::<Vec<_>>().into_iter().try_for_each(|id| self.remove_joint(id))?;
        }
        self.emitters.act(deed, &mut self.particles)?;
        self.particles.act(deed, &mut self.engine)?;
        let targets = self
            .bodies
            .registry
            .named(deed.target().unwrap_or_default())
            .filter(|(_, occupant)| deed.acts_on(occupant.motion()) || occupant.is_character());
        let targets: Vec<_> = targets.map(|(id, occupant)| (id, matches!(occupant, Occupant::Zone(_)))).collect();
        targets.into_iter().try_for_each(|(id, is_zone)| match *deed {
            Deed::Remove(_) if is_zone => self.remove_zone(ZoneId(id)),
            Deed::Remove(_) => self.remove(BodyId(id)),
            Deed::Teleport(_, position) if is_zone => self.move_zone(ZoneId(id), position),
            Deed::Teleport(_, position) => self.teleport(BodyId(id), position),
            Deed::Impulse(_, impulse) => self.apply_impulse(BodyId(id), impulse),
            Deed::SetVelocity(_, velocity) => self.set_velocity(BodyId(id), velocity),
            Deed::Explode { .. } | Deed::SetGoal(..) => Ok(()),
        })
    }

    /// Removes the bodies that the last search found out of bounds or not finite, and starts another. Doing so at fixed
    /// steps, and not when an answer happens to arrive, keeps the run repeatable.
    fn remove_strays(&mut self) -> Result<()> {
        let step = self.context.steps;
        if !step.is_multiple_of(self.context.settings.lag() + 1) {
            return Ok(());
        }
        for (body, kind) in self.bodies.take_strays() {
            if self.contains(body) {
                self.remove(body)?;
                self.events.add_loss(Event { step, kind });
            }
        }
        if let Some(probe) = self.bodies.stray_probe(&self.context) {
            self.bodies.strays = self.survey(vec![probe])?;
        }
        Ok(())
    }

    /// Lets the crowd survey its traffic, or act on the answer.
    fn reroute(&mut self) -> Result<()> {
        let Some(crowd) = &self.crowd else { return Ok(()) };
        match crowd.traffic_task(&self.particles, self.context.steps, &self.context.settings) {
            Some(TrafficTask::Survey(probe)) => self.crowd_editor()?.crowd.survey = self.survey(vec![probe])?,
            Some(TrafficTask::Reroute { one_in }) => {
                self.send_geometry()?;
                self.crowd_editor()?.reroute(one_in)?;
            }
            None => {}
        }
        Ok(())
    }

    fn move_characters(&mut self) -> Result<()> {
        if self.characters.states.is_empty() {
            self.characters.sightings = Default::default();
            return Ok(());
        }
        self.characters.take_in_survey(&self.bodies, &self.context, &mut self.baker);
        if let Some(probes) = self.characters.lookout_probes(&self.bodies, &self.context) {
            let asked = self.survey(probes.clone())?;
            self.characters.await_survey(&probes, asked, &self.bodies, self.context.steps);
        }
        // This brings the trees that they are swept against up to date.
        self.scenery()?;
        self.characters.step(self.step_params(), &mut self.bodies, &self.context, &mut self.baker);
        Ok(())
    }
}
