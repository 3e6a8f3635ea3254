//! Directing and reading the crowd.

use glam::DVec3;

use crate::{
    AgentState, BodyId, Evacuation, Group, LineFlow, Result, World, bake,
    blocking::block_on,
    layout::{AgentEdit, SETS_POSITION, SETS_SPEED},
    scene::{check::Check, limits},
    world::crowd::CrowdEditor,
};

impl World {
    /// An error if there is no crowd.
    pub(crate) fn crowd_editor(&mut self) -> Result<CrowdEditor<'_>> {
        let Self { crowd, context, engine, baker, bodies, particles, .. } = self;
        let missing = || Check::new("world", "").fault("crowd", "must be in its scene, to have a floor and goals");
        let crowd = crowd.as_mut().ok_or_else(missing)?;
        Ok(CrowdEditor { crowd, context, engine, baker, registry: &bodies.registry, families: particles })
    }

    /// Adds people to the crowd, clear of those who are there. On the GPU, this waits for the steps so far.
    pub fn add_group(&mut self, group: Group) -> Result<()> {
        block_on(self.add_group_async(group))
    }

    /// The [twin](crate#in-a-browser) of [`add_group`](Self::add_group).
    pub async fn add_group_async(&mut self, group: Group) -> Result<()> {
        self.crowd_editor()?.crowd.definition.validate_group(&group)?;
        let agents = self.particle_states(true).await?;
        self.send_geometry()?;
        self.crowd_editor()?.add_group(&group, &agents)
    }

    /// Sends the groups of a name to other goals. People who cannot reach any of them stand still.
    pub fn set_goal(&mut self, group: &str, goals: &[&str]) -> Result<()> {
        self.send_geometry()?;
        self.crowd_editor()?.set_goal(group, goals)
    }

    /// Sends one person to other goals than those of its group, or with none, to those again.
    ///
    /// Like the other edits of a person, it never waits, and does nothing to one who has left at a goal.
    pub fn set_agent_goal(&mut self, id: BodyId, goals: &[&str]) -> Result<()> {
        self.send_geometry()?;
        self.crowd_editor()?.set_agent_goal(id, goals)
    }

    /// Sets the m/s at which one person walks with nobody in the way.
    pub fn set_agent_speed(&mut self, id: BodyId, speed: f32) -> Result<()> {
        Check::new("agent", "").within("speed", speed, 0.0..=40.0)?;
        let editor = self.crowd_editor()?;
        let (_, edit) = editor.edit_of(id)?;
        editor.crowd.queue(AgentEdit { speed, sets: edit.sets | SETS_SPEED, ..edit });
        Ok(())
    }

    /// Moves one person's centre, which is half its height above its feet. It keeps its velocity, and crosses no line.
    pub fn teleport_agent(&mut self, id: BodyId, position: impl Into<DVec3>) -> Result<()> {
        let position = position.into();
        Check::new("agent", "").vector("position", position, limits::COORDINATE)?;
        let editor = self.crowd_editor()?;
        let ((_, edit), (anchor, offset)) = (editor.edit_of(id)?, bake::split(position - editor.context.origin));
        editor.crowd.queue(AgentEdit { anchor, offset, sets: edit.sets | SETS_POSITION, ..edit });
        Ok(())
    }

    /// Who has crossed the [`FlowLine`](crate::FlowLine) of a name. It never waits, as [`evacuation`](Self::evacuation).
    pub fn line_flow(&self, name: &str) -> Result<LineFlow> {
        let found = self.line_flows().find(|(known, _)| *known == name).map(|(_, flow)| flow);
        found.ok_or_else(|| Check::new("crowd", "").unknown("line", name, self.line_flows().map(|(known, _)| known)))
    }

    pub(crate) fn line_flows(&self) -> impl Iterator<Item = (&str, LineFlow)> {
        let lines = self.crowd.iter().flat_map(|crowd| crowd.definition.lines.iter().zip(&crowd.crossings));
        lines.map(|(line, crossings)| (&*line.name, crossings.flow(self.context.settings.rate)))
    }

    /// Does a step's share of the crowd's rerouting, and asks what the next steps' will need.
    pub(super) fn direct_crowd(&mut self) -> Result<()> {
        if self.crowd.is_none() {
            return Ok(());
        }
        self.send_geometry()?;
        let mut editor = self.crowd_editor()?;
        let [traffic, targets] = editor.watch()?;
        editor.reroute();
        if let Some(probes) = traffic {
            self.crowd_editor()?.crowd.query_batch = self.query_batch(probes)?;
        }
        if let Some(probes) = targets {
            self.crowd_editor()?.crowd.target_batch = self.query_batch(probes)?;
        }
        Ok(())
    }

    /// Lets in the people that the crowd's sources owe.
    pub(super) fn admit_people(&mut self) -> Result<()> {
        let Some(crowd) = &self.crowd else { return Ok(()) };
        if crowd.source_sites.len() < crowd.members.len() {
            self.send_geometry()?;
            self.crowd_editor()?.find_source_sites()?;
        }
        self.crowd_editor()?.admit()
    }

    /// The state of everyone in the crowd, in id order.
    pub fn agents(&mut self) -> Result<Vec<AgentState>> {
        block_on(self.agents_async())
    }

    /// The [twin](crate#in-a-browser) of [`agents`](Self::agents).
    pub async fn agents_async(&mut self) -> Result<Vec<AgentState>> {
        Ok(self.particle_states(true).await?.into_iter().map(AgentState::new).collect())
    }

    /// `None` with no crowd. It never waits, and so counts the steps whose events have come in.
    pub fn evacuation(&self) -> Option<Evacuation> {
        Some(self.crowd.as_ref()?.evacuation(&self.particles, self.context.settings.rate))
    }
}
