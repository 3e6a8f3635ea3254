//! A substep of the contacts between grains and bodies.
//!
//! A wall takes out whatever speed the other forces left a grain with, so nothing presses a grain through one.
//! Each grain acts on its share of the body's mass (Tonge et al. 2012), and the body gets every impulse in full,
//! which conserves momentum. A wall starts from its last impulse, so that a grain that is pinched between
//! two passes a heavy load on; a dynamic body's is soft, as a contact is, which keeps that steady.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::{families, finish, least_bounce};
use crate::{
    backend::{Grains, State},
    dynamics::SolverBody,
    geometry::math::{free_axes, is_tame, symmetric},
    layout::*,
};

/// What one wall has done to its body, and whether it may again in the next substep.
struct Recoil {
    slot: usize,
    linear: Vec3,
    angular: Vec3,
    near: bool,
}

impl Recoil {
    /// Of an impulse and an angular impulse on the grain.
    fn take(&mut self, side: &Side, impulse: Vec3, torque: Vec3) {
        self.linear -= side.inverse_mass * impulse;
        self.angular -= side.inverse_inertia * (side.arm.cross(impulse) + torque);
    }
}

pub fn brace(state: &mut State, params: &Params) {
    let families = families(&state.geometry, params);
    let Grains { grains, old_grains, walls, shares, .. } = &mut state.grains;
    let solve = |walls: &mut [Wall]| {
        let index = walls[0].grain as usize;
        let mut grain = grains[index];
        let family = &families[grain.family as usize];
        let mut solver = Solver {
            walks: family.walks(),
            has_strode: false,
            mass: family.mass_of(grain.radius),
            grain: &mut grain,
            params,
        };
        let (mut recoils, mut touches) = (Vec::new(), 0);
        let used = walls.iter().filter(|wall| wall.flags & WALL_USED != 0).count();
        for wall in walls.iter().filter(|wall| wall.flags & WALL_USED != 0) {
            solver.grain.velocity += solver.along(wall) * (wall.pressure / solver.mass);
        }
        // In a corner, each wall undoes some of what the last did, so a second sweep follows.
        for sweep in 0..used.min(2) {
            for wall in walls.iter_mut().filter(|wall| wall.flags & WALL_USED != 0) {
                let (body, shares) =
                    (&state.solver_bodies[wall.slot as usize], shares[wall.slot as usize].max(1) as f32);
                let recoil = solver.solve(wall, &Side::new(body, wall.arm, shares), sweep == 0);
                touches += u32::from(recoil.near);
                recoils.extend((body.flags & DYNAMIC != 0).then_some(recoil));
            }
        }
        grain.set_touches(grain.touches() + touches);
        finish(&mut grain, &old_grains[index], params);
        for wall in walls {
            if wall.flags & WALL_BOUNCED != 0 {
                (wall.flags, wall.pressure) = (wall.flags & !WALL_BOUNCED, 0.0);
            }
            wall.gap += wall.normal.dot(grain.relative_to(&old_grains[index]));
        }
        (index, grain, recoils)
    };
    let by_grain = walls.par_chunk_by_mut(|a, b| a.grain == b.grain).filter(|walls| walls[0].grain != NONE);
    let solved: Vec<_> = by_grain.map(solve).collect();
    shares.fill(0);
    for (index, grain, recoils) in solved {
        grains[index] = grain;
        for Recoil { slot, linear, angular, near } in recoils {
            let body = &mut state.solver_bodies[slot];
            (body.linear, body.free_linear) = (body.linear + linear, body.free_linear + linear);
            (body.angular, body.free_angular) = (body.angular + angular, body.free_angular + angular);
            shares[slot] += u32::from(near);
        }
    }
}

/// A body, as a wall sees it.
struct Side<'a> {
    body: &'a SolverBody,
    arm: Vec3,
    shares: f32,
    inverse_mass: Vec3,
    inverse_inertia: Mat3,
}

impl<'a> Side<'a> {
    fn new(body: &'a SolverBody, arm: Vec3, shares: f32) -> Self {
        let inverse_inertia = symmetric(body.inverse_diagonal, body.inverse_products);
        Self { body, arm, shares, inverse_mass: free_axes(body.flags) * body.inverse_mass, inverse_inertia }
    }

    /// The speed of its share at the contact, per unit of impulse along `direction`.
    fn mobility(&self, direction: Vec3) -> f32 {
        let lever = self.arm.cross(direction);
        self.shares * (direction.dot(self.inverse_mass * direction) + lever.dot(self.inverse_inertia * lever))
    }
}

struct Solver<'a> {
    grain: &'a mut Grain,
    mass: f32,
    walks: bool,
    /// An agent's legs have pushed in this substep.
    has_strode: bool,
    params: &'a Params,
}

impl Solver<'_> {
    /// The way that a wall pushes. The ground bears an agent straight up, so that it does not slide down a slope.
    fn along(&self, wall: &Wall) -> Vec3 {
        if self.walks && wall.normal.y > GROUND { Vec3::Y } else { wall.normal }
    }

    fn solve(&mut self, wall: &mut Wall, side: &Side, first: bool) -> Recoil {
        let (normal, h, body) = (wall.normal, self.params.h, side.body);
        let mut recoil = Recoil { slot: wall.slot as usize, linear: Vec3::ZERO, angular: Vec3::ZERO, near: false };
        // A dynamic body has been given its impulse, and a bounce is not to be taken back.
        if !first && (body.flags & DYNAMIC != 0 || wall.flags & WALL_BOUNCED != 0) {
            return recoil;
        }
        if !is_tame(body.linear) || !is_tame(body.angular) {
            return recoil;
        }
        let surface = body.linear + body.angular.cross(wall.arm);
        let gap = wall.gap - normal.dot(body.shift + body.turn.cross(wall.arm));
        if self.walks && normal.y > GROUND && gap < FOOTING && !std::mem::replace(&mut self.has_strode, true) {
            recoil.take(side, self.stride(side, surface), Vec3::ZERO);
        }
        let (along, old) = (self.along(wall), wall.pressure);
        let (own, yielding) = (normal.dot(along) / self.mass, side.mobility(along));
        // As it would be without this wall.
        let closing = normal.dot(surface - self.grain.velocity) + old * own;
        recoil.near = first && gap < GRAIN_TOUCH * self.grain.radius + 2.0 * closing.max(0.0) * h;
        let softness = if body.flags & DYNAMIC != 0 { YIELD * old * own } else { 0.0 };
        let least = if gap > 0.0 { -gap / h } else { (-gap * PUSH / h - softness).min(WALL_PUSH_SPEED) };
        // Speed that other grains or walls gave it within this substep is pressure, and no impact.
        let is_impact = first && !self.walks && self.grain.touches() == 0 && old == 0.0 && closing + least > 0.0;
        let bounces = is_impact && wall.restitution * closing > least_bounce(self.params);
        let push = (closing + if bounces { wall.restitution * closing } else { least }).max(0.0) / (own + yielding);
        self.grain.velocity += along * ((push - old) / self.mass);
        wall.pressure = push;
        if push == 0.0 {
            wall.grip = if first { Vec3::ZERO } else { wall.grip };
            return recoil;
        }
        if bounces {
            self.grain.shift(normal * (-(1.0 + wall.restitution) * gap.max(0.0)));
            wall.flags |= WALL_BOUNCED;
        }
        let (friction, torque) =
            if first && !self.walks { self.rub(wall, side, surface, push) } else { Default::default() };
        recoil.take(side, along * push + friction, torque);
        recoil
    }

    /// Applies the push of an agent's legs against the ground, and returns its impulse.
    fn stride(&mut self, side: &Side, surface: Vec3) -> Vec3 {
        let short = (self.grain.wanted_velocity() + surface - self.grain.velocity).with_y(0.0);
        let change = (short * (self.params.h / STRIDE_TIME).min(1.0)).clamp_length_max(STRIDE_PUSH * self.params.h);
        let impulse = change / (1.0 / self.mass + side.mobility(change.normalize_or_zero()));
        self.grain.velocity += impulse / self.mass;
        impulse
    }

    /// Applies friction and rolling friction, and returns their impulse and angular impulse on the grain.
    fn rub(&mut self, wall: &mut Wall, side: &Side, surface: Vec3, push: f32) -> (Vec3, Vec3) {
        let (Self { grain, mass, params, .. }, normal) = (self, wall.normal);
        let (arm, inertia, limit) =
            (-normal * grain.radius, 0.4 * *mass * grain.radius * grain.radius, wall.friction * push);
        let flat = |vector: Vec3| vector - normal * normal.dot(vector);
        let sliding = flat(grain.velocity - surface);
        let pull = flat(wall.grip) * (PUSH / params.h);

        // Rolling friction tries to hold the spin against the friction that would stop the grain.
        let spin = side.body.angular;
        let stop = (-*mass * (sliding + spin.cross(arm) + pull)).clamp_length_max(limit);
        let give = 1.0 + inertia * side.shares * side.body.inverse_diagonal.element_sum();
        let torque =
            (((spin - grain.spin) * inertia - arm.cross(stop)) / give).clamp_length_max(wall.rolling_arm * push);
        grain.spin += torque / inertia;

        let slip = sliding + grain.spin.cross(arm);
        let yielding = side.mobility((slip + pull).normalize_or_zero());
        let friction = (-(slip + pull) / (3.5 / *mass + yielding)).clamp_length_max(limit);
        grain.velocity += friction / *mass;
        grain.spin += arm.cross(friction) / inertia;
        // The body as a whole gives way less than its share was taken to, and the grip takes that slip back.
        let slipped = flat(wall.grip) + (slip + friction * (3.5 / *mass)) * params.h;
        wall.grip = slipped.clamp_length_max(limit * yielding * params.h / PUSH);
        (friction, torque)
    }
}
