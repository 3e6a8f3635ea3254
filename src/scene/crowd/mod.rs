//! The definition of a crowd: its floor, its goals and its people.

mod area;
mod building;
mod goal;
mod group;
pub(crate) mod region;
mod storey;
mod wkt;

use std::sync::Arc;

pub use area::Area;
use glam::{DVec2, DVec3};
pub(crate) use goal::Place;
pub use goal::{FlowLine, Goal};
pub use group::Group;
pub(crate) use group::Start;
pub use storey::{Stair, Storey};

use super::check::Check;
use crate::Result;

/// A flow field numbers them in a byte.
const MOST_GOALS: f64 = 255.0;
/// Of lines, of storeys and of stairs.
const MOST_PARTS: f64 = 4096.0;
/// The name of the storey that is the crowd's own plan.
pub(crate) const GROUND: &str = "ground";

/// The `[crowd]` table of a scene. People are upright capsules that walk to goals, with y up.
///
/// ```
/// use rockfall::{Area, Crowd, Group, Scene};
///
/// let hall = Crowd::new()
///     .walkable(Area::wkt("POLYGON ((0 0, 20 0, 20 8, 0 8, 0 0))")?)
///     .goal("exit", Area::rectangle([19.0, 3.0], [20.0, 5.0])?)
///     .group(Group::within(Area::rectangle([0.0, 0.0], [8.0, 8.0])?, 100).goal("exit"));
/// let scene = Scene::new().crowd(hall);
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Crowd {
    pub(crate) walkable: Option<Area>,
    pub(crate) wall_height: f32,
    pub(crate) cell: Option<f32>,
    pub(crate) level: Option<f64>,
    pub(crate) goals: Vec<Goal>,
    pub(crate) groups: Vec<Group>,
    pub(crate) storeys: Vec<Storey>,
    pub(crate) stairs: Vec<Stair>,
    pub(crate) lines: Vec<FlowLine>,
}

impl Default for Crowd {
    fn default() -> Self {
        let (goals, groups, storeys, stairs, lines) = Default::default();
        Self { walkable: None, wall_height: 3.0, cell: None, level: None, goals, groups, storeys, stairs, lines }
    }
}

pub(crate) fn in_world(plan: DVec2, height: f64) -> DVec3 {
    DVec3::new(plan.x, height, -plan.y)
}

impl Crowd {
    /// People walk on the scene's own statics, unless it is given a [`walkable`](Self::walkable) plan.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// The plan of the storey `ground`. Its outline becomes walls, on a floor at y = 0. If there is no other storey,
        /// that floor spans the plan's bounding rectangle.
        walkable: Area,
        /// In metres. The default is 3.
        wall_height: f32,
        /// The edge of the flow fields' cells beside walls, in metres. The default is 5/9 of a person's radius.
        cell: f32,
        /// Where floors lie above each other and no storey is named, the one nearest to this y is used, and not the lowest.
        level: f64,
    }

    /// Adds a place at which people leave the world. Several areas may share a name.
    #[must_use]
    pub fn goal(self, name: &str, area: Area) -> Self {
        self.with_goal(Goal::area(name, area))
    }

    /// Adds a goal of any kind.
    #[must_use]
    pub fn with_goal(mut self, goal: Goal) -> Self {
        self.goals.push(goal);
        self
    }

    /// Adds a storey.
    #[must_use]
    pub fn storey(mut self, storey: Storey) -> Self {
        self.storeys.push(storey);
        self
    }

    /// Adds a flight of stairs.
    #[must_use]
    pub fn stair(mut self, stair: Stair) -> Self {
        self.stairs.push(stair);
        self
    }

    /// Adds a line at which people are counted.
    #[must_use]
    pub fn line(mut self, line: FlowLine) -> Self {
        self.lines.push(line);
        self
    }

    /// Adds people.
    #[must_use]
    pub fn group(mut self, group: Group) -> Self {
        self.groups.push(group);
        self
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check::new("crowd", "");
        check.within("wall_height", self.wall_height, 0.5..=1e3)?;
        check.within("cell", self.cell.unwrap_or(0.1), 0.02..=10.0)?;
        check.within("level", self.level.unwrap_or(0.0), -super::limits::COORDINATE..=super::limits::COORDINATE)?;
        check.that(
            (1.0..=MOST_GOALS).contains(&(self.goals.len() as f64)),
            "goal",
            "must be given from 1 to 255 times",
        )?;
        [("storey", self.storeys.len()), ("stair", self.stairs.len()), ("line", self.lines.len())]
            .into_iter()
            .try_for_each(|(key, count)| {
                check.that(count as f64 <= MOST_PARTS, key, "must be given 4,096 times at most")
            })?;
        (0..self.storeys.len()).try_for_each(|index| self.validate_storey(index))?;
        self.stairs.iter().try_for_each(|stair| self.validate_stair(stair))?;
        self.goals.iter().try_for_each(|goal| self.validate_goal(goal))?;
        (0..self.lines.len()).try_for_each(|index| self.validate_line(index))?;
        self.groups.iter().try_for_each(|group| self.validate_group(group))
    }

    pub(crate) fn validate_storey(&self, index: usize) -> Result<()> {
        let (storey, earlier) = (&self.storeys[index], &self.storeys[..index]);
        let is_taken = &*storey.name == GROUND && self.walkable.is_some();
        let is_taken = is_taken || earlier.iter().any(|other| other.name == storey.name);
        storey.check().that(!is_taken, "name", "is that of another storey")?;
        storey.validate()
    }

    pub(crate) fn validate_stair(&self, stair: &Stair) -> Result<()> {
        self.ends_of(stair).and_then(|[lower, upper]| stair.validate(&lower, &upper))
    }

    pub(crate) fn validate_goal(&self, goal: &Goal) -> Result<()> {
        goal.validate()?;
        self.storey_of(&goal.storey, goal.check()).map(drop)
    }

    pub(crate) fn validate_line(&self, index: usize) -> Result<()> {
        let line = &self.lines[index];
        let is_taken = self.lines[..index].iter().any(|other| other.name == line.name);
        line.check().that(!is_taken, "name", "is that of another line")?;
        line.validate()?;
        self.storey_of(&line.storey, line.check()).map(drop)
    }

    /// With `ground` among them.
    pub(crate) fn all_storeys(&self) -> Vec<Storey> {
        let ground = self.storeys.iter().all(|storey| &*storey.name != GROUND).then(|| self.ground());
        ground.into_iter().chain(self.storeys.iter().cloned()).collect()
    }

    fn ground(&self) -> Storey {
        let elevation = self.level.filter(|_| self.walkable.is_none()).unwrap_or(0.0);
        Storey { walkable: self.walkable.clone(), ..Storey::new(GROUND, elevation) }
    }

    pub(crate) fn storey_named(&self, key: &str, name: &str, check: Check) -> Result<Storey> {
        let listed = self.storeys.iter().find(|storey| &*storey.name == name).cloned();
        let names = || self.storeys.iter().map(|storey| &*storey.name).chain([GROUND]);
        listed.or_else(|| (name == GROUND).then(|| self.ground())).ok_or_else(|| check.unknown(key, name, names()))
    }

    /// The storey of a goal, group or line. It has none if it names none and the crowd lists none, and may then lie at
    /// any height.
    pub(crate) fn storey_of(&self, name: &Option<Arc<str>>, check: Check) -> Result<Option<Storey>> {
        let name = name.as_deref().or((!self.storeys.is_empty()).then_some(GROUND));
        name.map(|name| self.storey_named("storey", name, check)).transpose()
    }

    /// The lower storey and the upper.
    pub(crate) fn ends_of(&self, stair: &Stair) -> Result<[Storey; 2]> {
        Ok([self.storey_named("from", &stair.from, stair.check())?, self.storey_named("to", &stair.to, stair.check())?])
    }

    pub(crate) fn validate_group(&self, group: &Group) -> Result<()> {
        group.validate()?;
        self.storey_of(&group.storey, group.check())?;
        self.goals_named(&group.goals, group.check()).map(drop)
    }

    /// The indices of the goals with these names, in order.
    pub(crate) fn goals_named(&self, names: &[Arc<str>], check: Check) -> Result<Vec<u8>> {
        check.that(!names.is_empty(), "goal", "must name at least one goal")?;
        if let Some(unknown) = names.iter().find(|name| self.goals.iter().all(|goal| goal.name != **name)) {
            return Err(check.unknown("goal", unknown, self.goals.iter().map(|goal| &*goal.name)));
        }
        Ok((0..=u8::MAX)
            .zip(&self.goals)
            .filter(|(_, goal)| names.contains(&goal.name))
            .map(|(index, _)| index)
            .collect())
    }

    /// Whether its floor is all laid out in plans, and does not run on over the scene's own statics.
    pub(crate) fn is_planned(&self) -> bool {
        let has_ground = self.walkable.is_some() || self.storeys.iter().any(|storey| &*storey.name == GROUND);
        has_ground && self.storeys.iter().all(|storey| storey.walkable.is_some())
    }

    /// The lowest and highest corner of the plans and stairs; unless it `is_planned`, of the goals and groups too.
    pub(crate) fn extent(&self) -> [DVec2; 2] {
        let plans = self.walkable.iter().chain(self.storeys.iter().flat_map(|storey| &storey.walkable));
        let mut corners: Vec<_> =
            plans.flat_map(Area::extent).chain(self.stairs.iter().flat_map(Stair::corners)).collect();
        if !self.is_planned() {
            for group in &self.groups {
                match &group.start {
                    Start::Within(area, _) => corners.extend(area.extent()),
                    Start::At(positions) => corners.extend(positions.iter()),
                }
            }
            corners.extend(self.goal_areas().flat_map(Area::extent));
        }
        let first = corners.first().copied().unwrap_or_default();
        corners.iter().fold([first; 2], |[low, high], &at| [low.min(at), high.max(at)])
    }

    pub(crate) fn goal_areas(&self) -> impl Iterator<Item = &Area> {
        self.goals.iter().filter_map(|goal| if let Place::Area(area) = &goal.place { Some(area) } else { None })
    }
}
