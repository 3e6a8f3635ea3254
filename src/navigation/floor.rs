//! Where agents can stand: found by walking out from the goals, so that lintels and roofs do not count as floors.

use std::collections::VecDeque;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::Lattice;
pub use super::ground::{Build, Ground};
use crate::{
    Crowd, Result,
    layout::{HUGE, NONE, STEP_HEIGHT},
    memory,
    scene::{check::Check, limits},
};

/// The finest cells by default, in metres, and the most of them.
const FINEST: f32 = 0.1;
const USUAL_CELLS: f32 = 2e6;
/// Metres of open ground around the goals, groups and statics of a crowd with no plan.
const SURROUND: f32 = 5.0;
/// Walking is dearer by up to this share within this many metres of where an agent would touch a wall.
const WALL_DEARNESS: f32 = 0.2;
const WALL_REACH: f32 = 0.15;
/// Bytes for each cell while a floor is found: its own three lists, two more, and a queue that grows by doubling.
const CELL_BYTES: u64 = 33;

pub struct Floor {
    pub lattice: Lattice,
    /// From the world's origin; NaN where nobody can stand.
    pub heights: Vec<f32>,
    /// Of a metre in each cell, as against one in the open.
    pub costs: Vec<f32>,
    /// For each cell, the nearest that can be stood in, or `NONE`.
    pub nearest: Vec<u32>,
    /// The cells of each goal that can be stood in.
    pub goals: Vec<Vec<usize>>,
    pub build: Build,
}

impl Floor {
    pub fn new(crowd: &Crowd, ground: &Ground, origin: DVec3) -> Result<Self> {
        let finite = ground.tree.iter().filter(|node| node.high.x < HUGE);
        let (low, high) =
            finite.fold((Vec3::MAX, Vec3::MIN), |(low, high), node| (low.min(node.low), high.max(node.high)));
        let lattice = lattice(crowd, [low, high], origin)?;
        memory::ensure("the crowd's floor", lattice.len() as u64 * CELL_BYTES)?;
        // Wider than half a cell, or a thin wall could pass between two cells unseen.
        let radius = ground.build.radius.max(0.51 * lattice.cell);
        let mut allowed = vec![crowd.walkable.is_none(); lattice.len()];
        crowd.walkable.iter().flat_map(|plan| lattice.cells_in(plan, 0.0)).for_each(|cell| allowed[cell] = true);

        let sky = [low.y.min(0.0) - 1e3, high.y.max(0.0) + 1e3];
        let level = crowd.level.map(|level| (level - origin.y) as f32);
        let (mut heights, mut goals) = (vec![f32::NAN; lattice.len()], Vec::new());
        for (_, area) in &crowd.goals {
            // A goal that is a thin strip along a wall is reached from beside it.
            let found = [0.0, lattice.cell, radius + lattice.cell].into_iter().find_map(|margin| {
                let cells = lattice.cells_in(area, margin).into_iter().filter(|&cell| allowed[cell]);
                let standing: Vec<_> = cells
                    .filter_map(|cell| Some((cell, ground.storey(lattice.centre(cell), sky, level, radius)?)))
                    .collect();
                (!standing.is_empty()).then_some(standing)
            });
            // The middle height wins, so that a goal does not also lie on top of a wall that crosses it.
            let mut standing = found.unwrap_or_default();
            standing.sort_by(|a, b| a.1.total_cmp(&b.1));
            let usual = standing.get(standing.len() / 2).map_or(0.0, |middle| middle.1);
            standing.sort_by(|a, b| (a.1 - usual).abs().total_cmp(&(b.1 - usual).abs()));
            for &(cell, height) in standing.iter().filter(|(_, height)| (height - usual).abs() < 1.0) {
                if heights[cell].is_nan() {
                    heights[cell] = height;
                    spread(&lattice, ground, radius, &allowed, &mut heights, cell);
                }
            }
            goals.push(standing.into_iter().map(|(cell, _)| cell).collect::<Vec<_>>());
        }
        let rise = rise(&lattice);
        let is_ledge = |cell: usize| {
            lattice.beside(cell).into_iter().flatten().any(|other| (heights[other] - heights[cell]).abs() > rise)
        };
        (0..lattice.len())
            .filter(|&cell| is_ledge(cell))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|cell| heights[cell] = f32::NAN);
        goals.iter_mut().for_each(|cells| cells.retain(|&cell| !heights[cell].is_nan()));

        let walls = nearest(&lattice, |cell| heights[cell].is_nan());
        let cost = |(cell, &wall): (usize, &u32)| {
            let clear = if wall == NONE {
                HUGE
            } else {
                lattice.centre(cell).distance(lattice.centre(wall as usize)) - lattice.cell
            };
            1.0 + WALL_DEARNESS * (1.0 - clear / WALL_REACH).clamp(0.0, 1.0).powi(2)
        };
        let (costs, nearest) =
            (walls.iter().enumerate().map(cost).collect(), nearest(&lattice, |cell| !heights[cell].is_nan()));
        Ok(Self { lattice, heights, costs, nearest, goals, build: ground.build })
    }
}

/// The most that the ground may rise or fall from one cell to the next.
fn rise(lattice: &Lattice) -> f32 {
    (STEP_HEIGHT + 1e-3).max(lattice.cell)
}

fn lattice(crowd: &Crowd, [statics_low, statics_high]: [Vec3; 2], origin: DVec3) -> Result<Lattice> {
    let blank = Lattice { corner: Vec2::ZERO, cell: 1.0, size: glam::IVec2::ONE, origin };
    let [a, b] = crowd.extent().map(|corner| blank.local(corner));
    let (mut low, mut high) = (a.min(b), a.max(b));
    if crowd.walkable.is_none() {
        // Statics widen it, but a ground that runs to the horizon does not.
        let farthest = Vec2::splat(50.0).max(high - low);
        (low, high) = (
            statics_low.xz().clamp(low - farthest, low) - SURROUND,
            statics_high.xz().clamp(high, high + farthest) + SURROUND,
        );
    }
    let cell = crowd.cell.unwrap_or(((high - low).element_product() / USUAL_CELLS).sqrt().max(FINEST));
    let size = ((high - low) / cell).ceil() + 2.0;
    let (cells, check) = (f64::from(size.x) * f64::from(size.y), Check::new("crowd", ""));
    check.that(
        cells <= limits::PLAN_CELLS,
        "cell",
        &format!("makes {cells:.0} cells, and the most is {}", limits::PLAN_CELLS),
    )?;
    check.that(cell <= 10.0, "walkable", "spans more than 200 km²; its units must be metres")?;
    Ok(Lattice { corner: low - cell, cell, size: size.as_ivec2(), origin })
}

/// Gives heights to all the cells that can be walked to from one.
fn spread(lattice: &Lattice, ground: &Ground, radius: f32, allowed: &[bool], heights: &mut [f32], first: usize) {
    let mut front = VecDeque::from([first]);
    while let Some(cell) = front.pop_front() {
        for next in lattice.beside(cell).into_iter().flatten() {
            if allowed[next]
                && heights[next].is_nan()
                && let Some(height) = ground.footing(lattice.centre(next), heights[cell], rise(lattice), radius)
            {
                heights[next] = height;
                front.push_back(next);
            }
        }
    }
}

/// For each cell, about the nearest one that passes a test, or `NONE`.
fn nearest(lattice: &Lattice, passes: impl Fn(usize) -> bool) -> Vec<u32> {
    let mut nearest: Vec<_> = (0..lattice.len()).map(|cell| if passes(cell) { cell as u32 } else { NONE }).collect();
    let mut front: VecDeque<_> = (0..lattice.len()).filter(|&cell| nearest[cell] != NONE).collect();
    while let Some(cell) = front.pop_front() {
        for next in lattice.beside(cell).into_iter().flatten() {
            if nearest[next] == NONE {
                nearest[next] = nearest[cell];
                front.push_back(next);
            }
        }
    }
    nearest
}
