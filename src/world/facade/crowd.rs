//! Directing and reading the crowd.

use crate::{AgentState, Evacuation, Group, Result, World, scene::check::Check, world::crowd::CrowdEditor};

impl World {
    /// An error if there is no crowd.
    pub(super) fn crowd_editor(&mut self) -> Result<CrowdEditor<'_>> {
        let Self { crowd, context, engine, baker, bodies, particles, .. } = self;
        let missing = || Check::new("world", "").fault("crowd", "must be in its scene, to have a floor and goals");
        let crowd = crowd.as_mut().ok_or_else(missing)?;
        Ok(CrowdEditor { crowd, context, engine, baker, registry: &bodies.registry, families: particles })
    }

    /// Adds people to the crowd, clear of those who are there. On the GPU, this waits for the steps so far.
    pub fn add_group(&mut self, group: Group) -> Result<()> {
        self.crowd_editor()?.crowd.definition.validate_group(&group)?;
        let agents = self.particle_states(true)?;
        self.send_geometry()?;
        self.crowd_editor()?.add_group(&group, &agents)
    }

    /// Sends the groups of a name to other goals. People who cannot reach any of them stand still.
    pub fn set_goal(&mut self, group: &str, goals: &[&str]) -> Result<()> {
        self.send_geometry()?;
        self.crowd_editor()?.set_goal(group, goals)
    }

    /// The state of everyone in the crowd, in id order.
    pub fn agents(&mut self) -> Result<Vec<AgentState>> {
        Ok(self.particle_states(true)?.into_iter().map(AgentState::new).collect())
    }

    /// `None` with no crowd. It never waits, and so counts the steps whose events have come in.
    pub fn evacuation(&self) -> Option<Evacuation> {
        Some(self.crowd.as_ref()?.evacuation(&self.particles, self.context.settings.rate))
    }
}
