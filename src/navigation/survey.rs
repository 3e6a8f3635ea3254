//! Finds every floor of the statics that one size of person can stand on. Squares are split only near walls, edges and
//! the outlines of goals, so the cells there are as fine on a large site as on a small one.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{
    Roots, Square, from_plan,
    ground::{Ground, Solid, gap_between},
};
use crate::{
    Crowd, Result,
    geometry::collide::Piece,
    layout::{BOX, Body, CUBE_ROW, GROUND, HUGE, NONE, PLANE, STEP_HEIGHT, TRIANGLE},
    memory,
    scene::{check::Check, crowd::region::Region, limits},
};

/// The finest cells by default, as a share of a person's radius.
const FINEST: f32 = 5.0 / 9.0;
/// Roots are at least this many metres, and as small as keeps them to about this many.
const LEAST_ROOT: f32 = 0.39;
const USUAL_ROOTS: f32 = 4e5;
/// Metres of open ground around the goals, groups and statics of a crowd with no plan; and if a goal moves.
const SURROUND: f32 = 5.0;
const CHASE_SURROUND: f32 = 50.0;
/// Walls are found within this many metres of touching a person.
pub const WALL_REACH: f32 = 0.15;
/// Bytes for each cell, with its links, one field and the search for it.
pub const CELL_BYTES: u64 = 200;
/// In `Survey::counts`: the square is split.
pub const SPLIT: u8 = u8::MAX;

/// A floor in the middle of a leaf.
#[derive(Debug, Clone, Copy)]
pub struct Spot {
    pub height: f32,
    /// To the nearest wall; zero if none is within reach.
    pub wall: Vec2,
    /// A person fits somewhere in its square.
    pub is_open: bool,
    /// It lies under a surface that faces up, as a plane does under a terrain.
    pub is_buried: bool,
}

/// It holds no index, so that any that is read from a snapshot can be checked by its lengths.
pub struct Survey {
    pub roots: Roots,
    /// For each square, depth first: `SPLIT`, or how many spots it has.
    pub counts: Vec<u8>,
    /// Those of a leaf go from the lowest up.
    pub spots: Vec<Spot>,
}

impl Survey {
    pub fn new(crowd: &Crowd, ground: &Ground, origin: DVec3) -> Result<Self> {
        let finite = ground.tree.iter().filter(|node| node.high.x < HUGE && node.item != NONE);
        let (low, high) =
            finite.fold((Vec3::MAX, Vec3::MIN), |(low, high), node| (low.min(node.low), high.max(node.high)));
        let roots = roots(crowd, [low, high], ground.build.radius, origin)?;
        memory::ensure("the crowd's floor", u64::from(roots.count()) * CELL_BYTES)?;
        let outlines = crowd.goal_areas().flat_map(|area| Region::new(area).sides().to_vec());
        let outlines: Vec<_> = outlines.map(|side| side.map(|end| from_plan(end, origin))).collect();
        let (heights, visited) = ([low.y.min(0.0) - 1.0, high.y.max(0.0) + 1.0], AtomicUsize::new(0));
        let row = |row: u32| {
            let mut surveyor = Surveyor { ground, finest: roots.finest(), counts: Vec::new(), spots: Vec::new() };
            let (middle, half) = (roots.square(row * roots.columns).centre.y, surveyor.reach(roots.size));
            let in_row = |[from, to]: &&[Vec2; 2]| from.y.min(to.y) - half < middle && middle < from.y.max(to.y) + half;
            let outlines: Vec<_> = outlines.iter().filter(in_row).collect();
            for Square { centre, size } in (0..roots.columns).map(|column| roots.square(row * roots.columns + column)) {
                let before = surveyor.counts.len() + surveyor.spots.len();
                // Each root is measured from its own centre, for precision.
                let outlines: Vec<_> = outlines.iter().map(|side| side.map(|end| end - centre)).collect();
                let solids = ground.solids(centre, half, heights);
                surveyor.add(Square { centre: Vec2::ZERO, size }, roots.depth, &solids, &outlines);
                let added = surveyor.counts.len() + surveyor.spots.len() - before;
                if visited.fetch_add(added, Ordering::Relaxed) + added > 2 * limits::PLAN_CELLS as usize {
                    return None;
                }
            }
            Some((surveyor.counts, surveyor.spots))
        };
        let rows: Option<Vec<_>> = (0..roots.rows).into_par_iter().map(row).collect();
        let problem = format!(
            "of {} m makes over {} cells along the walls; give a larger one",
            roots.finest(),
            limits::PLAN_CELLS
        );
        let (counts, spots): (Vec<_>, Vec<_>) =
            rows.ok_or_else(|| Check::new("crowd", "").fault("cell", problem))?.into_iter().unzip();
        Ok(Self { roots, counts: counts.concat(), spots: spots.concat() })
    }
}

fn roots(crowd: &Crowd, [statics_low, statics_high]: [Vec3; 2], radius: f32, origin: DVec3) -> Result<Roots> {
    let [a, b] = crowd.extent().map(|corner| from_plan(corner, origin));
    let (mut low, mut high) = (a.min(b), a.max(b));
    if !crowd.is_planned() {
        // Statics widen it, but a ground that runs to the horizon does not.
        let farthest = Vec2::splat(50.0).max(high - low);
        let surround = if crowd.goals.iter().any(|goal| goal.target().is_some()) { CHASE_SURROUND } else { SURROUND };
        (low, high) = (
            statics_low.xz().clamp(low - farthest, low) - surround,
            statics_high.xz().clamp(high, high + farthest) + surround,
        );
    }
    let (finest, span) = (crowd.cell.unwrap_or(FINEST * radius), high - low);
    let problem = "spans more than 200 km² or 50 km; its units must be metres";
    Check::new("crowd", "").that(span.element_product() <= 2e8 && span.max_element() <= 5e4, "walkable", problem)?;
    let least = (span.element_product() / USUAL_ROOTS).sqrt().max(LEAST_ROOT);
    let depth = (0..).find(|depth| finest * (1 << depth) as f32 >= least).unwrap_or(0);
    let size = finest * (1 << depth) as f32;
    let [columns, rows] = ((span + 2.0 * finest) / size).ceil().as_uvec2().to_array();
    Ok(Roots { corner: low - finest, size, columns, rows, depth })
}

/// The part of a convex polygon, or of a segment, that lies within `half` of a point in x and z.
fn clipped(corners: &[Vec3], centre: Vec2, half: f32) -> Vec<Vec3> {
    let mut corners = corners.to_vec();
    for outward in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        let beyond = |corner: Vec3| (corner.xz() - centre).dot(outward) - half;
        if corners.iter().all(|&corner| beyond(corner) <= 0.0) {
            continue;
        }
        let mut kept = Vec::with_capacity(corners.len() + 1);
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let (a, b) = (beyond(from), beyond(to));
            kept.extend((a <= 0.0).then_some(from));
            kept.extend(((a <= 0.0) != (b <= 0.0)).then(|| from.lerp(to, a / (a - b))));
        }
        corners = kept;
    }
    corners
}

/// A solid that spans a square, or triangles of one mesh that may do so together.
struct Layer {
    /// The slot of the mesh, and the area that its triangles cover.
    mesh: Option<(u32, f32)>,
    low: f32,
    high: f32,
    is_level: bool,
}

struct Surveyor<'a, 'b> {
    ground: &'b Ground<'a>,
    finest: f32,
    counts: Vec<u8>,
    spots: Vec<Spot>,
}

impl Surveyor<'_, '_> {
    /// How far from a square's centre anything makes it split. It goes with the size, so that cells grow by steps.
    fn reach(&self, size: f32) -> f32 {
        size + self.ground.build.radius + WALL_REACH - self.finest.min(size)
    }

    fn add(&mut self, square: Square, depth: u32, solids: &[Solid], outlines: &[[Vec2; 2]]) {
        if depth == 0 {
            return self.add_leaf(square, solids);
        }
        let (centre, reach) = (square.centre, self.reach(square.size));
        let solids: Vec<_> = solids.iter().filter(|solid| solid.is_within(reach, centre)).copied().collect();
        let is_near = |side: &&[Vec2; 2]| {
            let [from, to] = **side;
            let may_be =
                (from.min(to) - square.size).cmplt(centre).all() && (from.max(to) + square.size).cmpgt(centre).all();
            may_be && !clipped(&side.map(|end| Vec3::new(end.x, 0.0, end.y)), centre, square.size).is_empty()
        };
        let outlines: Vec<_> = outlines.iter().filter(is_near).copied().collect();
        if outlines.is_empty() && self.is_uniform(centre, reach, &solids) {
            return self.add_leaf(square, &solids);
        }
        self.counts.push(SPLIT);
        (0..4).for_each(|quarter| self.add(square.quarter(quarter), depth - 1, &solids, &outlines));
    }

    /// Whether the same floors and ceilings run over all of a square, with no wall or edge among them.
    fn is_uniform(&self, centre: Vec2, half: f32, solids: &[Solid]) -> bool {
        let mut layers = Vec::new();
        for solid in solids {
            match self.layer_of(solid, centre, half) {
                Ok(layer) => layers.extend(layer),
                Err(Uneven) => return false,
            }
        }
        let slot = |layer: &Layer| layer.mesh.map(|(slot, _)| slot);
        layers.sort_by(|a, b| slot(a).cmp(&slot(b)).then(a.low.total_cmp(&b.low)));
        layers.dedup_by(|next, last| match (next.mesh, &mut last.mesh) {
            (Some((slot, more)), Some((same, area))) if slot == *same && next.low < last.high + 0.01 => {
                (*area, last.high) = (*area + more, last.high.max(next.high));
                last.is_level = last.high - last.low < STEP_HEIGHT;
                true
            }
            _ => false,
        });
        // An edge of a mesh would leave a part of the square bare, or cover a part twice.
        let whole = 4.0 * half * half;
        let covers = |area: f32| (area - whole * (area / whole).round().max(1.0)).abs() < 1e-4 + 2e-5 * whole;
        layers.sort_by(|a, b| a.low.total_cmp(&b.low));
        let keep_apart = |pair: &[Layer]| {
            pair[0].is_level && pair[1].is_level || pair[1].low > pair[0].high + self.ground.build.height + STEP_HEIGHT
        };
        layers.iter().all(|layer| layer.mesh.is_none_or(|(_, area)| covers(area))) && layers.windows(2).all(keep_apart)
    }

    /// `None` if the solid misses the square.
    fn layer_of(&self, solid: &Solid, centre: Vec2, half: f32) -> std::result::Result<Option<Layer>, Uneven> {
        let span = |heights: &mut dyn Iterator<Item = f32>| {
            heights.fold((HUGE, -HUGE), |(low, high), height| (low.min(height), high.max(height)))
        };
        let piece = &solid.piece;
        if piece.kind == TRIANGLE || piece.is_ground {
            let corners = clipped(&[Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| piece.place(corner)), centre, half);
            let fan = |pair: &[Vec3]| (pair[0] - corners[0]).xz().perp_dot((pair[1] - corners[0]).xz()) / 2.0;
            let (low, high) = span(&mut corners.iter().map(|corner| corner.y));
            let mesh = Some((solid.slot, corners.windows(2).map(fan).sum::<f32>().abs()));
            return match corners.is_empty() {
                true => Ok(None),
                false if piece.top_normal().y.abs() <= GROUND => Err(Uneven),
                false => Ok(Some(Layer { mesh, low, high, is_level: high - low < STEP_HEIGHT })),
            };
        }
        let corners = [0, 1, 2, 3].map(|at| solid.top_at(Square { centre, size: 4.0 * half }.quarter(at).centre));
        if corners.iter().all(Option::is_some) {
            let (least, high) = span(&mut corners.into_iter().flatten());
            // A hull may bulge between the corners, or slope underneath.
            let is_slab = matches!(piece.kind, PLANE | BOX) || solid.high.y < high + 0.01;
            let is_level = is_slab && high - least < STEP_HEIGHT;
            return Ok(Some(Layer {
                mesh: None,
                low: solid.low.y,
                high: if is_slab { high } else { solid.high.y },
                is_level,
            }));
        }
        let (low, high) = if piece.kind == PLANE { (-1e3, 1e3) } else { (solid.low.y, solid.high.y) };
        let half = Vec3::new(half, (high - low) / 2.0 + 0.1, half);
        let column = Body { kind: BOX, row: CUBE_ROW, half, rotation: glam::Quat::IDENTITY, ..Body::default() };
        let column = Piece::new(self.ground.geometry, &column, 0, Vec3::ZERO);
        let gap = gap_between(&column, &piece.moved(-Vec3::new(centre.x, low.midpoint(high), centre.y)), 0.0);
        if gap.separation > 0.0 { Ok(None) } else { Err(Uneven) }
    }

    fn add_leaf(&mut self, Square { centre, .. }: Square, solids: &[Solid]) {
        let faces_up =
            |Solid { piece, .. }: &Solid| piece.is_ground || piece.kind == TRIANGLE && piece.map.z_axis.y > 0.0;
        let mut tops: Vec<_> =
            solids.iter().filter_map(|solid| Some((solid.top_at(centre)?, faces_up(solid)))).collect();
        tops.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Feet rest on the highest of the surfaces within a step.
        tops.dedup_by(|lower, upper| {
            let is_hidden = upper.0 - lower.0 <= STEP_HEIGHT;
            // The underside of a slab is what lies over the next floor down.
            upper.1 = if is_hidden && upper.0 - lower.0 > 0.01 { lower.1 } else { upper.1 };
            is_hidden
        });
        let (radius, first) = (self.ground.build.radius, self.spots.len());
        // A person who fits anywhere in the square counts; but a thin wall must not pass between two open cells.
        let allowance = (0.71 * self.finest).min(radius - 0.51 * self.finest);
        for (index, &(height, _)) in tops.iter().enumerate().rev().take(usize::from(SPLIT) - 1) {
            let around =
                self.ground.surroundings(solids, Vec3::new(centre.x, height, centre.y), WALL_REACH.max(-allowance));
            let walls = &around.walls[..around.walls.len().min(16)];
            // Between two walls it is their distance that counts, wherever the cell lies.
            let pinch =
                |a: &Vec2, b: &Vec2| a.dot(*b) < -0.5 * a.length() * b.length() && a.distance(*b) < 2.0 * radius - 2e-3;
            let is_pinched = walls.iter().any(|a| walls.iter().any(|b| pinch(a, b)));
            let wall = walls.first().copied();
            let is_clear =
                around.sideways <= allowance.max(0.0) && wall.is_none_or(|wall| wall.length() >= radius - allowance);
            self.spots.push(Spot {
                height,
                wall: wall.unwrap_or_default(),
                is_open: is_clear && !is_pinched && around.overhead <= 0.0,
                is_buried: index > 0 && tops[index - 1].1,
            });
        }
        self.counts.push((self.spots.len() - first) as u8);
    }
}

/// A solid has a wall or an edge in a square.
struct Uneven;
