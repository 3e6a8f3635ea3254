//! Adding people to a crowd, and changing where they go.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::CrowdState;
use crate::{
    Group, ParticleState, Result,
    backend::Engine,
    bake::{self, Baker},
    layout::{Command, Placement},
    navigation::placing::{Placer, Taken},
    scene::{check::Check, crowd::Start, random::Random},
    world::{bodies::registry::Registry, context::Context, particles::families::Families},
};

/// A crowd, with the parts of its world that it works on. What finds routes needs the statics' tree to be up to date.
pub struct CrowdEditor<'a> {
    pub crowd: &'a mut CrowdState,
    pub context: &'a mut Context,
    pub engine: &'a mut Engine,
    pub baker: &'a mut Baker,
    pub registry: &'a Registry,
    pub families: &'a mut Families,
}

impl CrowdEditor<'_> {
    /// Finds the routes of a new crowd, and places the first people of each group.
    pub fn start(&mut self) -> Result<()> {
        self.find_routes()?;
        let (groups, mut taken) = (self.crowd.definition.groups.clone(), Taken::default());
        for (index, group) in groups.iter().enumerate() {
            let feet = self.place_group(group, &taken)?;
            feet.iter().filter(|_| index + 1 < groups.len()).for_each(|feet| taken.add(feet.xz(), group.radius));
            self.spawn_agents(group, self.crowd.members[index].0, &feet)?;
        }
        Ok(())
    }

    /// Adds a valid group, clear of the `agents` that there are.
    pub fn add_group(&mut self, group: &Group, agents: &[ParticleState]) -> Result<()> {
        let mut taken = Taken::default();
        for agent in agents {
            taken.add((agent.position - self.context.origin).as_vec3().xz(), agent.radius);
        }
        self.crowd.definition.groups.push(group.clone());
        let placed = self.find_routes().and_then(|()| {
            let feet = self.place_group(group, &taken)?;
            self.engine.reserve_particles(feet.len() as u64)?;
            Ok((self.families.add_group(group, self.context, self.engine)?, feet))
        });
        let (family, feet) = placed.inspect_err(|_| drop(self.crowd.definition.groups.pop()))?;
        self.crowd.members.push((family, self.context.steps));
        self.find_routes()?;
        self.spawn_agents(group, family, &feet)
    }

    /// Where the feet of a group's first people go.
    fn place_group(&self, group: &Group, taken: &Taken) -> Result<Vec<Vec3>> {
        let crowd = &self.crowd.definition;
        let mut random = Random::new(self.context.settings.seed, !(self.context.next_id ^ taken.count()));
        self.placer(group)?.first(crowd.walkable.as_ref(), taken, &mut random)
    }

    fn placer<'a>(&'a self, group: &'a Group) -> Result<Placer<'a>> {
        let goals = self.crowd.definition.goals_named(&group.goals, group.check())?;
        let routes = self.crowd.routes.as_ref().expect("a crowd has routes");
        Ok(Placer { floor: &routes.floor, field: &routes.fields[routes.index_of(&goals)], group })
    }

    /// Sends the backend the newest members of a family.
    fn spawn_agents(&mut self, group: &Group, family: u32, feet: &[Vec3]) -> Result<()> {
        self.engine.reserve_particles(feet.len() as u64)?;
        let Some(lineage) = self.families.get(family).filter(|_| !feet.is_empty()) else { return Ok(()) };
        let agent_spawn = |(serial, feet): (u64, &Vec3)| {
            let centre = feet.as_dvec3() + DVec3::Y * f64::from(group.height / 2.0);
            let speed = group.speed + group.speed_sd * Random::new(lineage.seed.into(), serial).normal(3.0);
            let spin = crate::layout::Particle::agent_spin(Vec3::ZERO, speed.max(0.1 * group.speed));
            Placement {
                serial: serial as u32,
                spin,
                family,
                ..bake::particles::placement(centre, group.radius, Vec3::ZERO)
            }
        };
        let agent_spawns = (lineage.born - feet.len() as u64..).zip(feet).map(agent_spawn).collect();
        self.families.changed = true;
        self.engine.run_command(Command::Placements(agent_spawns))
    }

    /// Lets in the people that sources owe for the coming step.
    pub fn admit(&mut self) -> Result<()> {
        let CrowdState { definition, members, .. } = &*self.crowd;
        let mut owed = Vec::new();
        for (group, &(family, added_at)) in definition.groups.iter().zip(members) {
            let (Some(schedule), Start::Within(area, _)) = (group.schedule(), &group.start) else { continue };
            let [before, after] =
                [0, 1].map(|ahead| schedule.total(self.context.steps - added_at + ahead, self.context.settings.rate));
            let placer = self.placer(group)?;
            let cells = if after > before { placer.cells(area) } else { Vec::new() };
            let mut random = Random::new(self.context.settings.seed ^ u64::from(family), !self.context.steps);
            let feet: Vec<_> = (before..after)
                .filter(|_| !cells.is_empty())
                .map(|_| placer.agent_spawn(&cells, &mut random))
                .collect();
            owed.extend((!feet.is_empty()).then(|| (group.clone(), family, feet)));
        }
        for (group, family, feet) in owed {
            self.engine.reserve_particles(feet.len() as u64)?;
            if let Some(lineage) = self.families.get_mut(family) {
                lineage.bear(feet.len() as u64, &mut self.context.next_id);
            }
            self.spawn_agents(&group, family, &feet)?;
        }
        Ok(())
    }

    /// Sends the groups of a name to other goals.
    pub fn set_goal(&mut self, group: &str, goals: &[&str]) -> Result<()> {
        let (crowd, check) = (&self.crowd.definition, Check::new("group", group));
        let goals: Vec<Arc<str>> = goals.iter().map(|&goal| goal.into()).collect();
        crowd.goals_named(&goals, check)?;
        if crowd.groups.iter().all(|known| *known.name != *group) {
            return Err(Check::new("crowd", "").unknown("group", group, crowd.groups.iter().map(|known| &*known.name)));
        }
        self.crowd.groups_named(group).for_each(|group| group.goals.clone_from(&goals));
        self.find_routes()
    }
}
