//! Where the people of a group start.

use std::collections::{BTreeSet, HashMap};

use glam::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{floor::Floor, from_plan, goals::Level, ground::Ground, in_plan};
use crate::{
    Area, Crowd, Error, Group, Result,
    layout::{NONE, STEP_HEIGHT},
    scene::{
        crowd::{Start, region::Region},
        random::Random,
    },
};

/// About the most places that a source picks from.
const SOURCE_SITES: f64 = 4096.0;

/// The feet and radii of people who are there already, by the square metre that they stand in.
#[derive(Default)]
pub struct Taken(HashMap<IVec2, Vec<(Vec3, f32)>>);

impl Taken {
    pub fn add(&mut self, feet: Vec3, radius: f32) {
        self.0.entry(feet.xz().floor().as_ivec2()).or_default().push((feet, radius));
    }

    pub fn count(&self) -> u64 {
        self.0.len() as u64
    }

    fn has_room(&self, feet: Vec3, radius: f32) -> bool {
        let around =
            (0..9).filter_map(|n| self.0.get(&(feet.xz().floor().as_ivec2() + IVec2::new(n % 3 - 1, n / 3 - 1))));
        let is_apart = |&(other, other_radius): &(Vec3, f32)| {
            other.xz().distance(feet.xz()) >= radius + other_radius || (other.y - feet.y).abs() > 1.5
        };
        self.0.is_empty() || around.flatten().all(is_apart)
    }
}

pub struct Placer<'a, 'g> {
    floor: &'a Floor,
    ground: Ground<'g>,
    group: &'a Group,
    level: Level,
    /// The components of the floor that hold one of its goals; `None` if a goal moves, and so may come anywhere.
    components: Option<BTreeSet<u32>>,
}

impl<'a, 'g> Placer<'a, 'g> {
    pub fn new(group: &'a Group, crowd: &Crowd, floor: &'a Floor, ground: Ground<'g>) -> Result<Self> {
        let goals = crowd.goals_named(&group.goals, group.check())?;
        let moves = goals.iter().any(|&goal| crowd.goals[usize::from(goal)].target().is_some());
        let cells = goals.iter().flat_map(|&goal| &floor.goals[usize::from(goal)]);
        let components = (!moves).then(|| cells.map(|own| floor.cells[own.cell as usize].component).collect());
        let mut level = Level::new(crowd.storey_of(&group.storey, group.check())?, crowd, floor.origin);
        // What leads to a goal is not underground.
        level.takes_buried = !moves;
        Ok(Self { floor, ground, group, level, components })
    }

    /// The cell at a point, if it is open or beside one that is, and that leads to a goal.
    fn cell_at(&self, point: Vec2) -> Option<usize> {
        let floor = self.floor;
        let leads_on = |&cell: &usize| {
            let near = floor.cells.get(floor.cells[cell].nearest as usize);
            near.is_some_and(|near| self.components.as_ref().is_none_or(|known| known.contains(&near.component)))
        };
        self.level.pick(floor, point, floor.column_at(point).filter(leads_on)).filter(|_| floor.holds(point))
    }

    /// The feet of one who stands at a point, and the shortest way out of the walls there.
    fn stand(&self, point: Vec2) -> Option<(Vec3, Vec2)> {
        let (cell, radius) = (&self.floor.cells[self.cell_at(point)?], self.group.radius);
        let rise = STEP_HEIGHT + cell.size;
        let solids = self.ground.solids(point, radius + 0.01, [cell.height - rise, cell.height + self.group.height]);
        let tops = solids.iter().filter_map(|solid| solid.top_at(Vec2::ZERO));
        let height = tops.filter(|top| (top - cell.height).abs() <= rise).max_by(f32::total_cmp)?;
        let around = self.ground.surroundings(&solids, Vec3::Y * height, 0.0);
        let out = around.walls.first().map_or(Vec2::ZERO, |wall| -wall.normalize() * (around.sideways + 2e-3));
        (around.overhead <= 0.0).then_some((Vec3::new(point.x, height, point.y), out))
    }

    /// The feet of one who stands as near to a point as the walls allow, and whether that is elsewhere.
    fn feet_near(&self, mut point: Vec2, region: &Region) -> Option<(Vec3, bool)> {
        for moves in 0..3 {
            let (feet, out) = self.stand(point).filter(|_| region.contains(in_plan(point, self.floor.origin)))?;
            if out == Vec2::ZERO {
                return self.floor.is_open(self.cell_at(point)?).then_some((feet, moves > 0));
            }
            point += out;
        }
        None
    }

    fn stranded(&self, key: &str, place: &str, at: DVec2) -> Error {
        let goals: Vec<_> = self.group.goals.iter().map(|goal| format!("{goal:?}")).collect();
        let why = match self.components.as_ref().is_some_and(BTreeSet::is_empty) {
            true => "no floor lies in the goal",
            false => "a gap must be as wide as a person",
        };
        let problem = format!(
            "has no floor {place} ({} {}) from which a goal can be reached: {} cannot be, and {why}",
            at.x,
            at.y,
            goals.join(" or ")
        );
        self.group.check().fault(key, problem)
    }

    /// The feet of those who are there from the start.
    pub fn first(&self, taken: &Taken, random: &mut Random) -> Result<Vec<Vec3>> {
        let (area, count) = match &self.group.start {
            Start::At(positions) => {
                let feet = |&at: &DVec2| {
                    let point = from_plan(at, self.floor.origin);
                    self.stand(point).map(|(feet, _)| feet).ok_or_else(|| self.stranded("positions", "at", at))
                };
                return positions.iter().map(feet).collect();
            }
            Start::Within(area, count) => (area, *count as usize),
        };
        let (region, radius) = (Region::new(area), self.group.radius);
        let (middle, room) = (region.extent[0].midpoint(region.extent[1]), self.room_in(&region));
        if room == 0.0 {
            return Err(self.stranded("area", "around", middle));
        }
        // People stand on a honeycomb, as wide as has room for them all, and each strays from it as far as that allows.
        let closest = 2.001 * radius;
        let mut spacing = (room / (0.9 * count.max(1) as f32)).sqrt().max(closest);
        loop {
            let sites = self.honeycomb(&region, spacing, (spacing - closest) / 2.0, random);
            let mut sites = self.apart(sites.into_iter().filter(|(feet, _)| taken.has_room(*feet, radius)).collect());
            if sites.len() >= count {
                let (mut left, mut wanted) = (sites.len() as u64, count as u64);
                sites.retain(|_| {
                    let chosen = random.bits() % left < wanted;
                    (left, wanted) = (left - 1, wanted - u64::from(chosen));
                    chosen
                });
                return Ok(sites);
            }
            if spacing == closest {
                let (fit, DVec2 { x, y }) = (sites.len(), middle);
                let problem = format!("is {count}, and only {fit} people fit in its area around ({x} {y})");
                return Err(self.group.check().fault("count", problem));
            }
            spacing = (0.95 * spacing).max(closest);
        }
    }

    /// About how many m² of a region lead to a goal.
    fn room_in(&self, region: &Region) -> f32 {
        let ([a, b], mut room) = (region.extent.map(|corner| from_plan(corner, self.floor.origin)), 0.0);
        self.floor.tree.columns_within([a.min(b), a.max(b)], &mut |first| {
            let cell = &self.floor.cells[first as usize];
            let (low, high) =
                ((cell.centre - cell.size / 2.0).max(a.min(b)), (cell.centre + cell.size / 2.0).min(a.max(b)));
            let may_meet = region.is_within((cell.size / 2.0).into(), in_plan(low.midpoint(high), self.floor.origin));
            let is_open =
                || self.cell_at(low.midpoint(high)).is_some_and(|cell| self.floor.cells[cell].nearest != NONE);
            room += f64::from(if may_meet && is_open() { (high - low).max(Vec2::ZERO).element_product() } else { 0.0 });
        });
        room as f32
    }

    /// Drops those who were moved out of a wall and onto someone else.
    fn apart(&self, sites: Vec<(Vec3, bool)>) -> Vec<Vec3> {
        let (radius, mut taken) = (self.group.radius, Taken::default());
        let metres = sites.iter().filter(|site| site.1).map(|(feet, _)| feet.xz().floor().as_ivec2());
        let near: std::collections::HashSet<_> =
            metres.flat_map(|at| (0..9).map(move |n| at + IVec2::new(n % 3 - 1, n / 3 - 1))).collect();
        let unmoved = sites.iter().filter(|(feet, moved)| !moved && near.contains(&feet.xz().floor().as_ivec2()));
        unmoved.for_each(|&(feet, _)| taken.add(feet, radius));
        let mut fits = |feet: Vec3| taken.has_room(feet, radius).then(|| taken.add(feet, radius)).is_some();
        sites.into_iter().filter(|&(feet, moved)| !moved || fits(feet)).map(|(feet, _)| feet).collect()
    }

    fn honeycomb(&self, region: &Region, spacing: f32, stray: f32, random: &mut Random) -> Vec<(Vec3, bool)> {
        let (roots, origin, mut sites) = (&self.floor.tree.roots, self.floor.origin, Vec::new());
        // Only the part of the region that the floor covers.
        let [from, to] = [roots.corner, roots.far_corner()].map(|corner| in_plan(corner, origin));
        let (low, high) = (region.extent[0].max(from.min(to)), region.extent[1].min(from.max(to)));
        let pitch = DVec2::new(1.0, 0.75_f64.sqrt()) * f64::from(spacing);
        let [columns, rows] = ((high - low) / pitch).ceil().as_uvec2().to_array();
        let first = low.midpoint(high) - pitch * DVec2::new(f64::from(columns) - 0.5, f64::from(rows) - 1.0) / 2.0;
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let site = first + pitch * DVec2::new(f64::from(column) + f64::from(row % 2) / 2.0, row.into());
            let at = site + (Vec2::new(random.signed(), random.signed()).clamp_length_max(1.0) * stray).as_dvec2();
            sites.extend(self.feet_near(from_plan(at, origin), region));
        }
        sites
    }

    /// The places at which the people of a source appear. They follow from the floor alone.
    pub fn source_sites(&self, area: &Area) -> Vec<Vec3> {
        let region = Region::new(area);
        let size = region.extent[1] - region.extent[0];
        // Far enough apart that a thin area in a large box is not sampled for long.
        let least = (size.element_product() / (256.0 * SOURCE_SITES)).sqrt().max(0.02);
        let spacing = (f64::from(self.room_in(&region)) / SOURCE_SITES).sqrt().max(least) as f32;
        let sites = self.honeycomb(&region, spacing, spacing / 2.0, &mut Random::new(0, 0));
        sites.into_iter().map(|(feet, _)| feet).collect()
    }
}
