//! Where the people of a group start.

use std::collections::HashMap;

use glam::{DVec2, IVec2, Vec2, Vec3};

use super::{field::Field, floor::Floor};
use crate::{
    Area, Group, Result,
    scene::{crowd::Start, random::Random},
};

/// People who are there already, by the square metre that they stand in.
#[derive(Default)]
pub struct Taken(HashMap<IVec2, Vec<(Vec2, f32)>>);

impl Taken {
    pub fn add(&mut self, place: Vec2, radius: f32) {
        self.0.entry(place.floor().as_ivec2()).or_default().push((place, radius));
    }

    pub fn count(&self) -> u64 {
        self.0.len() as u64
    }

    fn has_room(&self, place: Vec2, radius: f32) -> bool {
        let around = (0..9).filter_map(|n| self.0.get(&(place.floor().as_ivec2() + IVec2::new(n % 3 - 1, n / 3 - 1))));
        self.0.is_empty()
            || around.flatten().all(|&(other, other_radius)| other.distance(place) >= radius + other_radius)
    }
}

pub struct Placer<'a> {
    pub floor: &'a Floor,
    pub field: &'a Field,
    pub group: &'a Group,
}

impl Placer<'_> {
    /// The place of the feet, if the four cells around a point all lead to a goal.
    fn feet(&self, place: Vec2) -> Option<Vec3> {
        let lattice = &self.floor.lattice;
        let first = lattice.cell_at(place - lattice.cell / 2.0);
        let cells = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|step| lattice.index(first + step).filter(|&cell| self.field.reaches[cell]));
        cells.iter().all(Option::is_some).then(|| self.on_ground(place))?
    }

    fn on_ground(&self, place: Vec2) -> Option<Vec3> {
        let lattice = &self.floor.lattice;
        let near = *self.floor.nearest.get(lattice.index(lattice.cell_at(place))?)? as usize;
        let is_beside = self.field.reaches.get(near) == Some(&true)
            && lattice.centre(near).distance(place) < self.floor.build.radius + lattice.cell;
        is_beside.then(|| Vec3::new(place.x, self.floor.heights[near], place.y))
    }

    /// The feet of those who are there from the start.
    pub fn first(&self, plan: Option<&Area>, taken: &Taken, random: &mut Random) -> Result<Vec<Vec3>> {
        let stranded = |key: &str, what: &str, at: DVec2| {
            let problem = format!(
                "{what} ({} {}) from which a goal can be reached; a gap must be wider than a person and a cell",
                at.x, at.y
            );
            self.group.check().fault(key, format!("{problem} of {} m", self.floor.lattice.cell))
        };
        let (area, count) = match &self.group.start {
            Start::At(positions) => {
                let inside = |at: &DVec2| plan.is_none_or(|plan| plan.contains(*at));
                let feet = |at: &DVec2| self.on_ground(self.floor.lattice.local(*at)).filter(|_| inside(at));
                return positions
                    .iter()
                    .map(|at| feet(at).ok_or_else(|| stranded("positions", "has no floor at", *at)))
                    .collect();
            }
            Start::Within(area, count) => (area, *count as usize),
        };
        let (middle, cells) = (area.extent()[0].midpoint(area.extent()[1]), self.cells(area).len());
        if cells == 0 {
            return Err(stranded("area", "has no floor around", middle));
        }
        // People stand on a honeycomb, as wide as has room for them all, and each out of bounds as far as that allows.
        let closest = 2.001 * self.group.radius;
        let mut spacing = (self.floor.lattice.cell * (cells as f32 / (0.9 * count.max(1) as f32)).sqrt()).max(closest);
        loop {
            let mut sites = self.honeycomb(area, spacing, (spacing - closest) / 2.0, random);
            sites.retain(|feet| taken.has_room(Vec2::new(feet.x, feet.z), self.group.radius));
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
                let problem = format!(
                    "is {count}, and only {} people fit in its area around ({} {})",
                    sites.len(),
                    middle.x,
                    middle.y
                );
                return Err(self.group.check().fault("count", problem));
            }
            spacing = (0.95 * spacing).max(closest);
        }
    }

    fn honeycomb(&self, area: &Area, spacing: f32, stray: f32, random: &mut Random) -> Vec<Vec3> {
        let (lattice, mut sites) = (&self.floor.lattice, Vec::new());
        // Only the part of the area that the floor covers.
        let [from, to] = [lattice.corner, lattice.corner + lattice.size.as_vec2() * lattice.cell]
            .map(|corner| lattice.in_plan(corner));
        let (low, high) = (area.extent()[0].max(from.min(to)), area.extent()[1].min(from.max(to)));
        let pitch = DVec2::new(1.0, 0.75_f64.sqrt()) * f64::from(spacing);
        let [columns, rows] = ((high - low) / pitch).ceil().as_uvec2().to_array();
        let first = low.midpoint(high) - pitch * DVec2::new(f64::from(columns) - 0.5, f64::from(rows) - 1.0) / 2.0;
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let site = first + pitch * DVec2::new(f64::from(column) + f64::from(row % 2) / 2.0, row.into());
            let at = site + (Vec2::new(random.signed(), random.signed()).clamp_length_max(1.0) * stray).as_dvec2();
            sites.extend(self.feet(lattice.local(at)).filter(|_| area.contains(at)));
        }
        sites
    }

    /// The cells of an area that lead to a goal.
    pub fn cells(&self, area: &Area) -> Vec<usize> {
        self.floor.lattice.cells_in(area, 0.0).into_iter().filter(|&cell| self.field.reaches[cell]).collect()
    }

    /// The feet of one who comes from a source with these cells.
    pub fn agent_spawn(&self, cells: &[usize], random: &mut Random) -> Vec3 {
        let (cell, lattice) = (cells[(random.bits() % cells.len() as u64) as usize], &self.floor.lattice);
        let centre = lattice.centre(cell);
        let strayed = centre + Vec2::new(random.signed(), random.signed()) * (lattice.cell / 2.0);
        self.feet(strayed).unwrap_or(Vec3::new(centre.x, self.floor.heights[cell], centre.y))
    }
}
