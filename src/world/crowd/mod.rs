//! A crowd at work: its groups, their arrivals, and the agents as they stand.

mod routes;

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3Swizzles};
pub use routes::Routes;

use super::{World, queries::Asked};
use crate::{
    BodyId, Crowd, Group, Result,
    bake::{self, Section},
    layout::{Errand, Newcomer},
    navigation::placing::{Placer, Taken},
    scene::{check::Check, crowd::Start, random::Random},
};

/// A person at one instant.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct AgentState {
    /// Which person. [`World::name`] takes it; edits are for bodies alone.
    pub id: BodyId,
    /// The capsule's centre.
    pub position: DVec3,
    /// In m/s.
    pub velocity: Vec3,
    /// How fast it walks with nobody in its way, in m/s.
    pub free_speed: f32,
}

/// How far a crowd has got.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Evacuation {
    /// People who have been added.
    pub people: u64,
    /// Those of them who have reached a goal.
    pub arrived: u64,
    /// Seconds at which the last of those did, or zero.
    pub last_arrival: f64,
}

/// What a world keeps of its crowd. Its routes follow from this and the statics.
pub struct Throng {
    /// Its groups are those that have been added.
    pub definition: Crowd,
    /// For each group, its family and the step count at which it was added.
    pub members: Vec<(u32, u64)>,
    pub arrived: u64,
    pub last_arrival: u64,
    /// The last survey of rubble and jams.
    pub survey: Asked,
}

impl World {
    /// The plan's statics and the scene's must be in place, and `families` are those of its groups.
    pub(super) fn start_crowd(&mut self, crowd: &Crowd, families: &[u32]) -> Result<()> {
        let members = families.iter().map(|&family| (family, 0)).collect();
        self.throng =
            Some(Throng { definition: crowd.clone(), members, arrived: 0, last_arrival: 0, survey: Asked::default() });
        self.find_routes()?;
        let mut taken = Taken::default();
        for (index, (group, &family)) in crowd.groups.iter().zip(families).enumerate() {
            let feet = self.place_group(group, &taken)?;
            feet.iter().filter(|_| index + 1 < families.len()).for_each(|feet| taken.add(feet.xz(), group.radius));
            self.welcome(group, family, &feet)?;
        }
        Ok(())
    }

    /// Starts a group's family, and sets its first people's ids aside.
    pub(super) fn found_group(&mut self, group: &Group) -> Result<u32> {
        let family = self.found_family(Arc::new(group.grains()), group.flow.is_some())?;
        if let Some(lineage) = self.registry.families.get_mut(family) {
            lineage.bear(group.count(), &mut self.registry.next_id);
        }
        Ok(family)
    }

    fn throng(&self) -> Result<&Throng> {
        self.throng
            .as_ref()
            .ok_or_else(|| Check::new("world", "").fault("crowd", "must be in its scene, to have a floor and goals"))
    }

    /// Adds people to the crowd, clear of those who are there. On the GPU, this waits for the steps so far.
    pub fn add_group(&mut self, group: Group) -> Result<()> {
        self.throng()?.definition.validate_group(&group)?;
        let mut taken = Taken::default();
        for agent in self.grain_states(true)? {
            taken.add((agent.position - self.origin).as_vec3().xz(), agent.radius);
        }
        let throng = self.throng.as_mut().expect("it has been checked");
        throng.definition.groups.push(group.clone());
        let placed = self.find_routes().and_then(|()| self.place_group(&group, &taken));
        let founded = placed.and_then(|feet| {
            self.engine.reserve_grains(feet.len() as u64).and_then(|()| Ok((self.found_group(&group)?, feet)))
        });
        let throng = self.throng.as_mut().expect("it has been checked");
        let (family, feet) = founded.inspect_err(|_| drop(throng.definition.groups.pop()))?;
        throng.members.push((family, self.steps));
        self.find_routes()?;
        self.welcome(&group, family, &feet)
    }

    fn place_group(&self, group: &Group, taken: &Taken) -> Result<Vec<Vec3>> {
        let crowd = &self.throng()?.definition;
        let mut random = Random::new(self.settings.seed, !(self.registry.next_id ^ taken.count()));
        self.placer(group)?.first(crowd.walkable.as_ref(), taken, &mut random)
    }

    fn placer<'a>(&'a self, group: &'a Group) -> Result<Placer<'a>> {
        let goals = self.throng()?.definition.goals_named(&group.goals, group.check())?;
        let routes = self.registry.routes.as_ref().expect("a crowd has routes");
        Ok(Placer { floor: &routes.floor, field: &routes.fields[routes.index_of(&goals)], group })
    }

    /// Sends the backend the newest members of a family.
    fn welcome(&mut self, group: &Group, family: u32, feet: &[Vec3]) -> Result<()> {
        self.engine.reserve_grains(feet.len() as u64)?;
        let Some(lineage) = self.registry.families.get(family).filter(|_| !feet.is_empty()) else { return Ok(()) };
        let newcomer = |(serial, feet): (u64, &Vec3)| {
            let (anchor, offset) = bake::split(feet.as_dvec3() + DVec3::Y * f64::from(group.height / 2.0));
            let speed = group.speed + group.speed_sd * Random::new(lineage.seed.into(), serial).normal(3.0);
            let spin = Vec3::Y * speed.max(0.1 * group.speed);
            Newcomer { anchor, serial: serial as u32, offset, radius: group.radius, spin, family }
        };
        let newcomers = (lineage.born - feet.len() as u64..).zip(feet).map(newcomer).collect();
        self.baker.invalidate(Section::Families);
        self.engine.run_errand(Errand::Newcomers(newcomers))
    }

    /// Lets in the people that sources owe for the coming step.
    pub(super) fn admit(&mut self) -> Result<()> {
        let Some(Throng { definition, members, .. }) = &self.throng else { return Ok(()) };
        let mut owed = Vec::new();
        for (group, &(family, added_at)) in definition.groups.iter().zip(members) {
            let (Some(schedule), Start::Within(area, _)) = (group.schedule(), &group.start) else { continue };
            let [before, after] = [0, 1].map(|ahead| schedule.total(self.steps - added_at + ahead, self.settings.rate));
            let placer = self.placer(group)?;
            let cells = if after > before { placer.cells(area) } else { Vec::new() };
            let mut random = Random::new(self.settings.seed ^ u64::from(family), !self.steps);
            let feet: Vec<_> =
                (before..after).filter(|_| !cells.is_empty()).map(|_| placer.newcomer(&cells, &mut random)).collect();
            owed.extend((!feet.is_empty()).then(|| (group.clone(), family, feet)));
        }
        for (group, family, feet) in owed {
            self.engine.reserve_grains(feet.len() as u64)?;
            if let Some(lineage) = self.registry.families.get_mut(family) {
                lineage.bear(feet.len() as u64, &mut self.registry.next_id);
            }
            self.welcome(&group, family, &feet)?;
        }
        Ok(())
    }

    /// Sends the groups of a name to other goals. People who cannot reach any of them stand still.
    pub fn set_goal(&mut self, group: &str, goals: &[&str]) -> Result<()> {
        let (crowd, check) = (&self.throng()?.definition, Check::new("group", group));
        let goals: Vec<Arc<str>> = goals.iter().map(|&goal| goal.into()).collect();
        crowd.goals_named(&goals, check)?;
        if crowd.groups.iter().all(|known| *known.name != *group) {
            return Err(Check::new("crowd", "").unknown("group", group, crowd.groups.iter().map(|known| &*known.name)));
        }
        self.groups_named(group).for_each(|group| group.goals.clone_from(&goals));
        self.find_routes()
    }

    pub(super) fn groups_named<'a>(&'a mut self, name: &'a str) -> impl Iterator<Item = &'a mut Group> {
        self.throng
            .iter_mut()
            .flat_map(|throng| &mut throng.definition.groups)
            .filter(move |group| *group.name == *name)
    }

    /// The state of everyone in the crowd, in id order.
    pub fn agents(&mut self) -> Result<Vec<AgentState>> {
        let agent = |grain: super::ParticleState| AgentState {
            id: grain.id,
            position: grain.position,
            velocity: grain.velocity,
            free_speed: grain.angular_velocity.y,
        };
        Ok(self.grain_states(true)?.into_iter().map(agent).collect())
    }

    /// `None` with no crowd. It never waits, and so counts the steps whose events have come in.
    pub fn evacuation(&self) -> Option<Evacuation> {
        let Throng { members, arrived, last_arrival, .. } = self.throng.as_ref()?;
        let people = members
            .iter()
            .filter_map(|(family, _)| self.registry.families.get(*family))
            .map(|lineage| lineage.born)
            .sum();
        Some(Evacuation { people, arrived: *arrived, last_arrival: *last_arrival as f64 / self.settings.rate })
    }
}
