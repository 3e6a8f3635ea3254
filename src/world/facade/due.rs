//! What the host does before each step.

use crate::{
    BodyId, Event, Result, World, ZoneId,
    layout::{PROBE_LOAD, Probe},
    scene::ActionKind,
    world::{Occupant, emitters::Emission},
};

impl World {
    /// Does what is due, and sends the backend all that has changed.
    pub(super) fn prepare_step(&mut self) -> Result<()> {
        if self.timeline.prepared.replace(self.context.steps) != Some(self.context.steps) {
            self.shatter_due()?;
            self.emit()?;
            self.admit_people()?;
            self.act()?;
            self.remove_out_of_bounds()?;
            self.watch_load()?;
            self.direct_crowd()?;
            self.bodies.follow_paths(&self.context);
            self.move_characters()?;
        }
        self.place_on_hazard_map(false)?;
        self.send_all()
    }

    /// Adds what the emitters owe, and removes those that are spent.
    fn emit(&mut self) -> Result<()> {
        for (id, source) in self.emitters.sources.clone() {
            match source.emission(&self.context) {
                Some(Emission::Particles { count, particle_spawn }) => {
                    self.engine.reserve_particles(count)?;
                    self.particles.spawn_batch(*particle_spawn, &mut self.context, &mut self.engine)?;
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
        for action_kind in self.timeline.actions.remove(&self.context.steps).unwrap_or_default() {
            self.perform(&action_kind)?;
        }
        for id in self.timeline.take_dead(self.context.steps) {
            if self.contains(id) {
                self.remove(id)?;
            }
        }
        self.particles.age(self.context.steps);
        Ok(())
    }

    fn perform(&mut self, action_kind: &ActionKind) -> Result<()> {
        if let ActionKind::Explode { position, radius, speed } = *action_kind {
            return self.explode(position, radius, speed);
        }
        if let ActionKind::Blast(blast) = *action_kind {
            return self.blast(blast);
        }
        if let ActionKind::SetGoal(name, goals) = action_kind {
            return self.set_goal(name, &goals.iter().map(|goal| &**goal).collect::<Vec<_>>());
        }
        if let Some(name) = action_kind.target().filter(|_| action_kind.changes_joints()) {
            for id in self.joints_named(name).collect::<Vec<_>>() {
                // A bond, or a joint that was added later, may share the name and have no such setting.
                self.change_joint(id, |joint| action_kind.changed(joint)).ok();
            }
            return Ok(());
        }
        if let ActionKind::Remove(name) = action_kind {
            self.crowd.iter_mut().flat_map(|crowd| crowd.groups_named(name)).for_each(|group| group.flow = None);
            self.joints_named(name).collect::<Vec<_>>().into_iter().try_for_each(|id| self.remove_joint(id))?;
        }
        self.emitters.act(action_kind, &mut self.particles)?;
        self.particles.act(action_kind, &mut self.engine)?;
        let targets = self
            .bodies
            .registry
            .named(action_kind.target().unwrap_or_default())
            .filter(|(_, occupant)| action_kind.acts_on(occupant.motion()) || occupant.is_character());
        let targets: Vec<_> = targets.map(|(id, occupant)| (id, matches!(occupant, Occupant::Zone(_)))).collect();
        targets.into_iter().try_for_each(|(id, is_zone)| match *action_kind {
            ActionKind::Remove(_) if is_zone => self.remove_zone(ZoneId(id)),
            ActionKind::Remove(_) => self.remove(BodyId(id)),
            ActionKind::Teleport(_, position) if is_zone => self.move_zone(ZoneId(id), position),
            ActionKind::Teleport(_, position) => self.teleport(BodyId(id), position),
            ActionKind::Impulse(_, impulse) => self.apply_impulse(BodyId(id), impulse),
            ActionKind::SetVelocity(_, velocity) => self.set_velocity(BodyId(id), velocity),
            _ => Ok(()),
        })
    }

    /// Removes the bodies that the last search found out of bounds or not finite, and starts another. Doing so at fixed
    /// steps, and not when an answer happens to arrive, keeps the run repeatable.
    fn remove_out_of_bounds(&mut self) -> Result<()> {
        let step = self.context.steps;
        if !step.is_multiple_of(self.context.settings.lag() + 1) {
            return Ok(());
        }
        for (body, kind) in self.bodies.take_out_of_bounds() {
            if self.contains(body) {
                self.remove(body)?;
                self.events.add_loss(Event { step, kind });
            }
        }
        if let Some(probe) = self.bodies.stray_probe(&self.context) {
            self.send_all()?;
            if self.engine.may_have_strays(&probe) {
                self.bodies.out_of_bounds = self.query_batch(vec![probe])?;
            }
        }
        Ok(())
    }

    /// Sets the substeps from the last sample of the load on particles, and starts another, at fixed steps.
    fn watch_load(&mut self) -> Result<()> {
        if !self.context.steps.is_multiple_of(self.context.settings.lag() + 1) {
            return Ok(());
        }
        if let Some(needed) = self.load.take_sample(self.substeps()) {
            self.context.scale.loaded = needed;
        }
        if self.particles.sizes.0.is_none() {
            (self.context.scale.loaded, self.load) = Default::default();
        } else {
            self.load.asked = self.query_batch(vec![Probe { mode: PROBE_LOAD, ..Probe::default() }])?;
        }
        Ok(())
    }

    fn move_characters(&mut self) -> Result<()> {
        if self.characters.states.is_empty() {
            self.characters.sightings = Default::default();
            return Ok(());
        }
        self.characters.take_in_query_batch(&self.bodies, &self.context, &mut self.baker);
        if let Some(probes) = self.characters.lookout_probes(&self.bodies, &self.context) {
            let asked = self.query_batch(probes.clone())?;
            self.characters.await_query_batch(&probes, asked, &self.bodies, self.context.steps);
        }
        // This brings the trees that they are swept against up to date.
        self.scenery()?;
        self.characters.step(self.step_params(), &mut self.bodies, &self.joints, &self.context, &mut self.baker);
        Ok(())
    }
}
