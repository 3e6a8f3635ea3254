//! The cells of a floor that lie in each goal.

use std::collections::BTreeSet;

use glam::{DVec3, Vec2};

use super::{
    STOREY_REACH,
    floor::{Floor, SIDES},
    from_plan, in_plan,
};
use crate::{
    Crowd, Goal, Result, Storey,
    scene::crowd::{Place, region::Region},
};

#[derive(Clone, Copy)]
pub struct GoalCell {
    pub cell: u32,
    /// If people can step into the goal here, the way in.
    pub inward: Option<Vec2>,
}

/// Picks among the floors that lie above each other.
pub struct Level {
    /// With `None`, the lowest is taken.
    height: Option<f32>,
    /// How far from that height a floor may be.
    reach: f32,
    plan: Option<Region>,
    /// The lowest is taken even if it lies under a surface that faces up, as a road does under a bridge.
    pub takes_buried: bool,
}

impl Level {
    pub fn new(storey: Option<Storey>, crowd: &Crowd, origin: DVec3) -> Self {
        let height = storey.as_ref().map(|storey| storey.elevation).or(crowd.level).map(|y| (y - origin.y) as f32);
        let reach = if storey.is_some() { STOREY_REACH } else { f32::INFINITY };
        let plan = storey.map_or_else(|| crowd.walkable.clone(), |storey| storey.walkable);
        Self { height, reach, plan: plan.as_ref().map(Region::new), takes_buried: false }
    }

    /// Of some cells of a column, from the lowest up.
    pub fn pick(&self, floor: &Floor, point: Vec2, cells: impl Iterator<Item = usize> + Clone) -> Option<usize> {
        let picked = match self.height {
            Some(height) => {
                floor.nearest_to(height, cells).filter(|&at| (floor.cells[at].height - height).abs() < self.reach)
            }
            None => {
                cells.clone().find(|&cell| self.takes_buried || !floor.survey.spots[cell].is_buried).or(cells.last())
            }
        };
        picked.filter(|_| self.plan.as_ref().is_none_or(|plan| plan.contains(in_plan(point, floor.origin))))
    }
}

/// In order. A goal that moves has none.
pub fn cells_of(goal: &Goal, crowd: &Crowd, floor: &Floor) -> Result<Vec<GoalCell>> {
    let Place::Area(area) = &goal.place else { return Ok(Vec::new()) };
    let (region, level) =
        (Region::new(area), Level::new(crowd.storey_of(&goal.storey, goal.check())?, crowd, floor.origin));
    let ([a, b], finest) = (region.extent.map(|corner| from_plan(corner, floor.origin)), floor.tree.roots.finest());
    let mut cells = Vec::new();
    // A goal that is a thin strip along a wall is reached from beside it.
    for margin in [0.0, finest, floor.build.radius + 1.5 * finest] {
        floor.tree.columns_within([a.min(b) - margin, a.max(b) + margin], &mut |first| {
            let centre = floor.cells[first as usize].centre;
            if region.is_within(margin.into(), in_plan(centre, floor.origin)) {
                cells.extend(level.pick(floor, centre, floor.column(first).filter(|&cell| floor.is_open(cell))));
            }
        });
        // A cell is open if a person fits anywhere in it, which may be just outside the goal.
        let has_room =
            |&cell: &usize| !(1e-6..floor.build.radius - 0.25 * finest).contains(&floor.cells[cell].wall.length());
        if cells.iter().any(has_room) {
            break;
        }
    }
    // The middle height wins, so that a goal does not also lie on top of a wall that crosses it.
    cells.sort_by(|&a, &b| floor.cells[a].height.total_cmp(&floor.cells[b].height));
    let usual = cells.get(cells.len() / 2).map_or(0.0, |&middle| floor.cells[middle].height);
    let usual = cells.iter().map(|&cell| &floor.cells[cell]).filter(|cell| (cell.height - usual).abs() < 1.0);
    let components: BTreeSet<_> = usual.map(|cell| cell.component).collect();
    cells.retain(|&cell| components.contains(&floor.cells[cell].component));
    cells.sort_unstable();
    cells.dedup();

    let goal_cell = |&cell: &usize| {
        let outside =
            floor.links(cell).filter(|&(other, _)| floor.is_open(other) && cells.binary_search(&other).is_err());
        let inward = outside.map(|(_, side)| -SIDES[side]).reduce(|a, b| a + b).map(Vec2::normalize_or_zero);
        GoalCell { cell: cell as u32, inward }
    };
    Ok(cells.iter().map(goal_cell).collect())
}
