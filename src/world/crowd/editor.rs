//! Adding people to a crowd, and changing where they go.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{CrowdState, Routes};
use crate::{
    BodyId, Error, Group, ParticleState, Result,
    backend::Engine,
    bake::{self, Baker, Section},
    layout::{AT_POINT, AgentEdit, Command, CrowdTables, GoalEntry, NONE, Particle, Placement, SETS_FIELD},
    navigation::{
        floor::Floor,
        ground::{Build, Ground},
        placing::{Placer, Taken},
        survey::Survey,
    },
    scene::{
        check::Check,
        crowd::{Place, Start},
        random::Random,
    },
    world::{bodies::registry::Registry, context::Context, particles::families::Families},
};

/// A crowd, with the parts of its world that it works on. What finds floors needs the statics' tree to be up to date.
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
            feet.iter().filter(|_| index + 1 < groups.len()).for_each(|&feet| taken.add(feet, group.radius));
            self.spawn_agents(group, self.crowd.members[index].0, &feet)?;
        }
        Ok(())
    }

    /// Adds a valid group, clear of the `agents` that there are.
    pub fn add_group(&mut self, group: &Group, agents: &[ParticleState]) -> Result<()> {
        let mut taken = Taken::default();
        for agent in agents {
            taken.add((agent.position - self.context.origin).as_vec3() - Vec3::Y * group.height / 2.0, agent.radius);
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

    fn with_ground<T>(&self, build: Build, work: impl FnOnce(Ground) -> T) -> T {
        let (geometry, record) = (&*self.baker.geometry, |slot: u32| self.registry.record(slot));
        work(Ground { geometry, tree: geometry.tree(self.context.sections.fixed_tree), record: &record, build })
    }

    fn floor_for(&self, build: Build) -> Result<Floor> {
        let (crowd, origin) = (&self.crowd.definition, self.context.origin);
        Floor::new(crowd, self.with_ground(build, |ground| Survey::new(crowd, &ground, origin))?, build, origin)
    }

    /// The index of the field that leads the people of a group to some goals.
    fn field_for(&mut self, group: &Group, goals: &[Arc<str>]) -> Result<u32> {
        let (build, goals) = (Build::of(group), self.crowd.definition.goals_named(goals, group.check())?);
        let known = self.crowd.routes.floors.iter().position(|floor| floor.build == build);
        if known.is_none() {
            let floor = self.floor_for(build)?;
            self.crowd.routes.floors.push(floor.into());
            self.crowd.routes.traffic.push(Default::default());
        }
        let floor = known.unwrap_or(self.crowd.routes.floors.len() - 1);
        Ok(self.crowd.routes.field_for(floor as u32, goals))
    }

    /// Makes whatever of the floors and the fields is missing or out of date, and points each family at its field.
    pub fn find_routes(&mut self) -> Result<()> {
        if self.crowd.routes.statics != self.registry.static_changes {
            let floors =
                self.crowd.routes.floors.iter().map(|floor| self.floor_for(floor.build).map(std::sync::Arc::new));
            let (floors, routes) = (floors.collect::<Result<Vec<_>>>()?, &mut self.crowd.routes);
            routes.traffic = vec![Default::default(); floors.len()];
            (routes.floors, routes.statics, routes.rerouting) =
                (floors, self.registry.static_changes, Default::default());
            routes.fields.iter_mut().for_each(|field| (field.words, field.is_outdated) = (Vec::new(), false));
            self.crowd.source_sites.clear();
        }
        let groups = self.crowd.definition.groups.clone();
        let used = groups.iter().map(|group| self.field_for(group, &group.goals)).collect::<Result<Vec<_>>>()?;
        if self.crowd.routes.keep_fields(&used)? {
            self.baker.invalidate(Section::Chart);
        }
        for (&field, &(family, _)) in used.iter().zip(&self.crowd.members) {
            self.families.get_mut(family).into_iter().for_each(|lineage| lineage.field = field);
        }
        self.families.changed = true;
        self.find_targets();
        Ok(())
    }

    /// Points each goal that moves at the body that has its target's name now.
    pub fn find_targets(&mut self) {
        let entry = |goal: &crate::Goal| {
            let (slot, radius) = match &goal.place {
                Place::Area(_) => (AT_POINT, 0.0),
                Place::Follow(name, radius) => {
                    let body = self.registry.bodies_named(name).find_map(|id| self.registry.body(id).ok());
                    (body.map_or(NONE, |(slot, _)| slot), *radius)
                }
            };
            GoalEntry { slot, radius, stays: goal.stay.into(), pad: 0 }
        };
        let (goals, Routes { goals: known, targets, .. }) =
            (self.crowd.definition.goals.iter().map(entry).collect::<Vec<_>>(), &mut self.crowd.routes);
        targets.retain(|&(goal, _)| goals.get(usize::from(goal)).is_some_and(|entry| entry.slot < AT_POINT));
        if goals == *known {
            return;
        }
        if known.is_empty() {
            self.baker.invalidate(Section::Chart);
        } else if !self.baker.is_stale(Section::Chart) {
            self.engine.release_geometry();
            self.baker.patch(
                Section::Chart,
                self.baker.geometry.get::<CrowdTables>(self.context.sections.chart).goals,
                &goals,
            );
        }
        *known = goals;
    }

    fn with_placer<T>(&self, group: &Group, work: impl FnOnce(Placer) -> Result<T>) -> Result<T> {
        let (build, floors) = (Build::of(group), &self.crowd.routes.floors);
        let floor = floors.iter().find(|floor| floor.build == build).expect("each group has a floor");
        // It stands by its own size, and not by the rounded one of its floor.
        let build = Build { radius: group.radius, height: group.height, ..build };
        self.with_ground(build, |ground| work(Placer::new(group, &self.crowd.definition, floor, ground)?))
    }

    /// Where the feet of a group's first people go.
    fn place_group(&self, group: &Group, taken: &Taken) -> Result<Vec<Vec3>> {
        let mut random = Random::new(self.context.settings.seed, !(self.context.next_id ^ taken.count()));
        self.with_placer(group, |placer| placer.first(taken, &mut random))
    }

    /// Sends the backend the newest members of a family.
    fn spawn_agents(&mut self, group: &Group, family: u32, feet: &[Vec3]) -> Result<()> {
        self.engine.reserve_particles(feet.len() as u64)?;
        let Some(lineage) = self.families.get(family).filter(|_| !feet.is_empty()) else { return Ok(()) };
        let agent_spawn = |(serial, feet): (u64, &Vec3)| {
            let (centre, (least, most)) = (feet.as_dvec3() + DVec3::Y * f64::from(group.height / 2.0), group.delay);
            let mut random = Random::new(lineage.seed.into(), serial);
            let speed = group.speed + group.speed_sd * random.normal(3.0);
            let delay = least + (most - least) * f64::from(random.signed() + 1.0) / 2.0;
            Placement {
                serial: serial as u32,
                spin: Particle::agent_spin(Vec3::ZERO, speed.max(0.1 * group.speed)),
                family,
                delay: self.context.settings.step_at(delay) as u32 + 1,
                ..bake::particles::placement(centre, group.radius, Vec3::ZERO)
            }
        };
        let agent_spawns = (lineage.born - feet.len() as u64..).zip(feet).map(agent_spawn).collect();
        self.families.changed = true;
        self.engine.run_command(Command::Placements(agent_spawns))
    }

    /// Finds the places of the sources that have none yet.
    pub fn find_source_sites(&mut self) -> Result<()> {
        for index in self.crowd.source_sites.len()..self.crowd.definition.groups.len() {
            let group = &self.crowd.definition.groups[index];
            let sites = match (&group.start, group.flow) {
                (Start::Within(area, _), Some(_)) => self.with_placer(group, |placer| Ok(placer.source_sites(area)))?,
                _ => Vec::new(),
            };
            self.crowd.source_sites.push(sites);
        }
        Ok(())
    }

    /// Lets in the people that sources owe for the coming step.
    pub fn admit(&mut self) -> Result<()> {
        let CrowdState { definition, members, source_sites, .. } = &*self.crowd;
        let mut owed = Vec::new();
        for ((group, &(family, added_at)), sites) in definition.groups.iter().zip(members).zip(source_sites) {
            let Some(schedule) = group.schedule().filter(|_| !sites.is_empty()) else { continue };
            let [before, after] = [0, 1].map(|ahead| {
                schedule.total(
                    self.context.steps - added_at + ahead,
                    self.context.settings.rate,
                    [schedule.per_second, 0.0],
                )
            });
            let mut random = Random::new(self.context.settings.seed ^ u64::from(family), !self.context.steps);
            let feet: Vec<_> = (before..after).map(|_| sites[(random.bits() % sites.len() as u64) as usize]).collect();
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
        self.crowd.source_sites.clear();
        self.find_routes()
    }

    /// The index of a person's group, and a blank edit of that person.
    pub fn edit_of(&self, id: BodyId) -> Result<(usize, AgentEdit)> {
        let (family, serial) = self.families.member(id).ok_or(Error::StaleId(id.0))?;
        let group = self.crowd.members.iter().position(|&(member, _)| member == family);
        let group = group
            .ok_or_else(|| Check::new("agent", "").fault("id", "must be that of a person, and is a particle's"))?;
        Ok((
            group,
            self.crowd.edits.get(&(family, serial)).copied().unwrap_or(AgentEdit {
                family,
                serial,
                ..AgentEdit::default()
            }),
        ))
    }

    /// Sends one person to other goals, or with none, to those of its group again.
    pub fn set_agent_goal(&mut self, id: BodyId, goals: &[&str]) -> Result<()> {
        let ((group, edit), goals) =
            (self.edit_of(id)?, goals.iter().map(|&goal| goal.into()).collect::<Vec<Arc<str>>>());
        let mut own_field = 0;
        if !goals.is_empty() {
            let field = self.field_for(&self.crowd.definition.groups[group].clone(), &goals)?;
            if !std::mem::replace(&mut self.crowd.routes.fields[field as usize].is_personal, true) {
                self.find_routes().inspect_err(|_| self.crowd.routes.fields[field as usize].is_personal = false)?;
            }
            own_field = field + 1;
        }
        self.crowd.queue(AgentEdit { own_field, sets: edit.sets | SETS_FIELD, ..edit });
        Ok(())
    }
}
