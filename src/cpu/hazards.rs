//! Adds the step's paths to the hazard map.
//!
//! A centre is taken to go straight from where the map last saw it, through every cell on the way. Its height and energy
//! are interpolated at each border, and count for the cells on both sides.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{IVec2, Vec2, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::tasks::{MIN_TASK, Tasks, atomic_words};
use crate::{
    backend::State,
    geometry::{math::symmetric, terrain::Heights},
    layout::*,
    portable::Rotate,
};

pub fn run(state: &mut State, params: &Params) {
    let State { hazards, bodies, motions, geometry, live, .. } = state;
    hazards.tracks.resize(bodies.len(), HazardTrack::default());
    let Some(map) = Map::new(&mut hazards.cells, geometry, &bodies[params.hazard_slot as usize]) else { return };
    let tracks = live.slots.pick(&mut hazards.tracks).zip(live.slots.par_iter()).tasks(2 * MIN_TASK);
    tracks.for_each(|(track, slot)| map.follow(track, &bodies[slot], &motions[slot], true));
}

impl State {
    /// Tells the map of the bodies that have been added, removed or teleported. With `clear`, it starts empty.
    pub fn place_on_hazard_map(&mut self, params: &Params, clear: bool) {
        let Self { hazards, bodies, motions, geometry, .. } = self;
        if clear {
            (hazards.cells, hazards.tracks) = (vec![HazardCell::default(); params.hazard_cells as usize], Vec::new());
        }
        hazards.tracks.resize(bodies.len(), HazardTrack::default());
        let Some(map) = Map::new(&mut hazards.cells, geometry, &bodies[params.hazard_slot as usize]) else { return };
        let slots = (&mut hazards.tracks, &*bodies, &*motions).into_par_iter().tasks(2 * MIN_TASK);
        slots.for_each(|(track, body, motion)| map.follow(track, body, motion, false));
    }
}

struct Map<'a> {
    /// The words of each `HazardCell`.
    cells: &'a [[AtomicU32; 4]],
    heights: Heights<'a>,
    ground: &'a Body,
}

impl<'a> Map<'a> {
    fn new(cells: &'a mut [HazardCell], geometry: &'a Geometry, ground: &'a Body) -> Option<Self> {
        Some(Self { cells: atomic_words(cells).as_chunks().0, heights: Heights::of(geometry, ground)?, ground })
    }

    /// `None` off the map.
    fn cell(&self, at: IVec2) -> Option<&[AtomicU32; 4]> {
        let (at, count) = (at.as_uvec2(), self.heights.terrain.count);
        at.cmplt(count).all().then(|| &self.cells[(at.x + at.y * count.x) as usize])
    }

    /// As a track has it, with the energy for `w`.
    fn point_of(&self, body: &Body, motion: &BodyMotion) -> Vec4 {
        let (from_centre, count) = (body.relative_to(self.ground), self.heights.terrain.count.as_vec2());
        // Far from the map, only the side matters.
        let place = (self.heights.place_of(from_centre) + 0.5).clamp(-count, 2.0 * count);
        let spin = body.rotation.inverse().rotate(motion.angular);
        let turning = spin.dot(symmetric(body.inertia_diagonal, body.inertia_products) * spin);
        let energy = (0.5 * body.mass * (motion.linear.length_squared() + turning)).abs().min(HUGE);
        Vec4::new(place.x, from_centre.y, place.y, energy)
    }

    /// A body that has not `travelled` has been put where it is.
    fn follow(&self, track: &mut HazardTrack, body: &Body, motion: &BodyMotion, travelled: bool) {
        let cell_of = |point: Vec4| point.xz().floor().as_ivec2();
        let before = track.energy.checked_sub(1).map(|bits| track.at.extend(f32::from_bits(bits)));
        let now = body.is(DYNAMIC).then(|| self.point_of(body, motion));
        let (left, reached) = (before.map(cell_of), now.map(cell_of));
        if left != reached {
            left.and_then(|at| self.cell(at)).map(|[.., deposits]| deposits.fetch_sub(1, Relaxed));
            reached.and_then(|at| self.cell(at)).map(|[.., deposits]| deposits.fetch_add(1, Relaxed));
        }
        *track = now.map_or(HazardTrack::default(), |now| HazardTrack { at: now.xyz(), energy: now.w.to_bits() + 1 });
        let Some((now, last)) = now.zip(reached) else { return };
        let from = before.filter(|_| travelled).unwrap_or(now);
        let (mut cell, way) = (cell_of(from), (now - from).xz());
        while cell != last {
            let step = (last - cell).signum();
            let shares = ((cell + step.max(IVec2::ZERO)).as_vec2() - from.xz()) / way;
            let axis = usize::from(step.x == 0 || step.y != 0 && shares.y < shares.x);
            let border = from + (now - from) * shares[axis].clamp(0.0, 1.0);
            self.visit(cell, border, false);
            cell[axis] += step[axis];
            self.visit(cell, border, true);
        }
        self.visit(last, now, left != Some(cell_of(from)));
    }

    fn visit(&self, cell: IVec2, point: Vec4, enters: bool) {
        let Some([passes, energy, height, _]) = self.cell(cell) else { return };
        let place = (point.xz() - 0.5).clamp(Vec2::ZERO, (self.heights.terrain.count - 1).as_vec2());
        // Beside a hole, a cell reaches beyond the triangles.
        let ground = self.heights.surface_at(place).map_or(self.heights.height(cell.as_uvec2()), |(_, height)| height);
        let above = if ground > NO_HEIGHT && point.y > ground { point.y - ground } else { 0.0 };
        if enters {
            passes.fetch_add(1, Relaxed);
        }
        for (word, value) in [(energy, point.w.abs().to_bits()), (height, above.to_bits())] {
            if word.load(Relaxed) < value {
                word.fetch_max(value, Relaxed);
            }
        }
    }
}
