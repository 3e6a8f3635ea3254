//! A substep of the contacts between particles and bodies.
//!
//! A body contact takes out whatever speed the other forces left a particle with, so nothing presses a particle through
//! one. Each particle acts on its share of the body's mass (Tonge et al. 2012), and the body gets every impulse in
//! full, which conserves momentum. A body contact starts from its last impulse, so that a particle that is pinched
//! between two passes a heavy load on; a dynamic body's is soft, as a contact is, which keeps that steady.
//!
//! The velocities that a body contact sees lack the impulses that follow it, so a dynamic body or a cornered particle would
//! creep. There, friction also pulls back the slip since it gripped, which is taken from how the two surfaces truly moved.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::{finish, least_bounce};
use crate::{
    backend::{ParticleBuffers, State},
    cpu::{MIN_TASK, gauges, tasks::Disjoint},
    dynamics::{
        SolverBody,
        particle_pair::{settling_friction, sleep_speed},
    },
    geometry::math::{chord, free_axes, is_finite, symmetric},
    layout::*,
    portable::{Rotate, rotation_by},
};

/// What one body contact has done to its body, and whether it may again in the next substep.
#[derive(Default)]
struct Recoil {
    slot: usize,
    /// As in the body contact's flags.
    gauged: u32,
    /// The impulse, and its moment about the body's centre.
    linear: Vec3,
    angular: Vec3,
    near: bool,
}

impl Recoil {
    /// Of an impulse and an angular impulse on the particle.
    fn take(&mut self, side: &Side, impulse: Vec3, torque: Vec3) {
        self.linear -= impulse;
        self.angular -= side.arm.cross(impulse) + torque;
    }
}

pub fn solve_body_contacts(state: &mut State, substep: u32, params: &Params) {
    let ParticleBuffers { particles, old_particles, body_contacts, shares, .. } = &mut state.particles;
    // The body's last move is not known here, so the slip of that substep is left out.
    let goes_on = substep + 1 < params.substeps;
    let particles = Disjoint::new(particles);
    let solve = |body_contacts: &mut [BodyContact], recoils: &mut Vec<Recoil>| {
        let index = body_contacts[0].particle as usize;
        // SAFETY: a particle's body contacts lie together, and one call has them all.
        let particle = unsafe { particles.get_mut(index) };
        let used = body_contacts.iter().filter(|body_contact| body_contact.flags & BODY_CONTACT_USED != 0).count();
        let mut solver = Solver {
            walks: body_contacts.iter().any(|body_contact| body_contact.flags & BODY_CONTACT_WALKS != 0),
            has_strode: false,
            goes_on,
            creep: if used > 1 { sleep_speed(particle) } else { 0.0 },
            settling_arm: settling_friction(&old_particles[index], params) * particle.radius,
            mass: body_contacts[0].mass,
            particle,
            params,
        };
        let mut touches = 0;
        let side_of = |body_contact: &BodyContact| {
            let slot = body_contact.slot as usize;
            Side::new(
                &state.solver_bodies[slot],
                body_contact,
                &old_particles[index],
                shares[slot].max(1) as f32,
                params.h,
            )
        };
        for body_contact in body_contacts.iter().filter(|body_contact| body_contact.normal_impulse != 0.0) {
            solver.particle.velocity +=
                solver.along(&side_of(body_contact)) * (body_contact.normal_impulse / solver.mass);
        }
        // In a corner, each body contact undoes some of what the last did, so a second sweep follows.
        for sweep in 0..used.min(2) {
            for body_contact in
                body_contacts.iter_mut().filter(|body_contact| body_contact.flags & BODY_CONTACT_USED != 0)
            {
                let side = side_of(body_contact);
                let recoil = solver.solve(body_contact, &side, sweep == 0);
                touches += u32::from(recoil.near);
                recoils.extend((side.body.flags & DYNAMIC != 0 || recoil.gauged != 0).then_some(recoil));
            }
        }
        let particle = solver.particle;
        particle.set_touches(particle.touches() + touches);
        finish(particle, &old_particles[index], params);
        for body_contact in body_contacts {
            if body_contact.flags & BODY_CONTACT_BOUNCED != 0 {
                (body_contact.flags, body_contact.normal_impulse) = (body_contact.flags & !BODY_CONTACT_BOUNCED, 0.0);
            }
            if body_contact.flags & BODY_CONTACT_WALKS != 0 {
                body_contact.rolling_arm += body_contact.normal_impulse;
            }
            let moved = particle.relative_to(&old_particles[index]);
            body_contact.gap += body_contact.normal.dot(moved);
            body_contact.offset += moved;
            if goes_on {
                body_contact.grip += moved + body_contact.normal.cross(particle.spin) * (particle.radius * params.h);
            }
        }
    };
    let (mut tasks, mut rest) = (Vec::new(), &mut body_contacts[..]);
    while let Some(last) = rest.get((2 * MIN_TASK).min(rest.len()).wrapping_sub(1)).map(|contact| contact.particle) {
        let least = (2 * MIN_TASK).min(rest.len());
        let length = least + rest[least..].iter().take_while(|contact| contact.particle == last).count();
        tasks.extend(rest.split_off_mut(..length));
    }
    let task = |body_contacts: &mut [BodyContact]| {
        let (by_particle, mut recoils) = (body_contacts.chunk_by_mut(|a, b| a.particle == b.particle), Vec::new());
        by_particle.filter(|own| own[0].particle != NONE).for_each(|own| solve(own, &mut recoils));
        recoils
    };
    let recoils: Vec<_> = tasks.into_par_iter().map(task).collect();
    shares.fill(0);
    for Recoil { slot, gauged, linear, angular, near } in recoils.into_iter().flatten() {
        if let Some(gauged) = gauged.checked_sub(1) {
            gauges::add(&mut state.gauge_sums[(2 * gauged + FROM_PARTICLES) as usize], linear, angular);
        }
        let body = &mut state.solver_bodies[slot];
        if body.flags & DYNAMIC == 0 {
            continue;
        }
        let linear = free_axes(body.flags) * body.inverse_mass * linear;
        let angular = symmetric(body.inverse_diagonal, body.inverse_products) * angular;
        (body.linear, body.free_linear) = (body.linear + linear, body.free_linear + linear);
        (body.angular, body.free_angular) = (body.angular + angular, body.free_angular + angular);
        shares[slot] += u32::from(near);
    }
}

/// A body, as a body contact sees it.
struct Side<'a> {
    body: &'a SolverBody,
    /// These three are as they are now.
    arm: Vec3,
    normal: Vec3,
    gap: f32,
    /// How far the body has carried the point of contact in this step.
    moved: Vec3,
    shares: f32,
    inverse_mass: Vec3,
    inverse_inertia: Mat3,
}

impl<'a> Side<'a> {
    /// `before` is the particle as it began the substep.
    #[inline]
    fn new(body: &'a SolverBody, body_contact: &BodyContact, before: &Particle, shares: f32, h: f32) -> Self {
        let BodyContact { mut arm, mut normal, mut gap, offset, .. } = *body_contact;
        let mut moved = body.shift;
        if body_contact.flags & BODY_CONTACT_TURNS == 0 {
            moved += body.delta_rotation.cross(arm);
            gap -= normal.dot(moved);
        } else {
            let (turn, height) = (rotation_by(body.delta_rotation), normal.dot(offset));
            moved += chord(turn, arm);
            let to_particle = offset - moved;
            normal = turn.rotate(normal);
            gap += normal.dot(to_particle) - height;
            // Half way through the substep, the face's velocity points along the chord of the arc that it takes.
            arm = turn.rotate(arm)
                + to_particle.reject_from_normalized(normal)
                + (before.velocity - body.linear) * (h / 2.0);
        }
        let inverse_inertia = symmetric(body.inverse_diagonal, body.inverse_products);
        Self {
            body,
            arm,
            normal,
            gap,
            moved,
            shares,
            inverse_mass: free_axes(body.flags) * body.inverse_mass,
            inverse_inertia,
        }
    }

    /// The speed of its share at the contact, per unit of impulse along `direction`.
    fn mobility(&self, direction: Vec3) -> f32 {
        if self.body.flags & DYNAMIC == 0 {
            return 0.0;
        }
        let lever = self.arm.cross(direction);
        self.shares * (direction.dot(self.inverse_mass * direction) + lever.dot(self.inverse_inertia * lever))
    }
}

struct Solver<'a> {
    particle: &'a mut Particle,
    mass: f32,
    walks: bool,
    /// An agent's legs have pushed in this substep.
    has_strode: bool,
    /// Another substep follows in this step.
    goes_on: bool,
    /// The most speed that its other body contacts are taken to leave it slipping with.
    creep: f32,
    /// The least limit on rolling torque per unit of normal force, in metres.
    settling_arm: f32,
    params: &'a Params,
}

impl Solver<'_> {
    /// The way that a body contact pushes. The ground bears an agent straight up, so that it does not slide down a
    /// slope.
    fn along(&self, side: &Side) -> Vec3 {
        if self.walks && side.normal.y > GROUND { Vec3::Y } else { side.normal }
    }

    fn solve(&mut self, body_contact: &mut BodyContact, side: &Side, first: bool) -> Recoil {
        let (&Side { normal, gap, body, .. }, h) = (side, self.params.h);
        let gauged = body_contact.flags >> BODY_CONTACT_GAUGE_SHIFT;
        let mut recoil = Recoil { slot: body_contact.slot as usize, gauged, ..Recoil::default() };
        // A dynamic body has been given its impulse, and a bounce is not to be taken back.
        if !first && (body.flags & DYNAMIC != 0 || body_contact.flags & BODY_CONTACT_BOUNCED != 0) {
            return recoil;
        }
        if !is_finite(body.linear) || !is_finite(body.angular) {
            return recoil;
        }
        let belt = body.surface_velocity().reject_from_normalized(normal);
        let surface = body.linear + body.angular.cross(side.arm) + belt;
        if self.walks && normal.y > GROUND && gap < FOOTING && !std::mem::replace(&mut self.has_strode, true) {
            recoil.take(side, self.stride(side, surface), Vec3::ZERO);
        }
        let (along, old) = (self.along(side), body_contact.normal_impulse);
        let (own, yielding) = (normal.dot(along) / self.mass, side.mobility(along));
        // As it would be without this body contact.
        let closing = normal.dot(surface - self.particle.velocity) + old * own;
        recoil.near = first && gap < PARTICLE_TOUCH * self.particle.radius + 2.0 * closing.max(0.0) * h;
        let softness = if body.flags & DYNAMIC != 0 { YIELD * old * own } else { 0.0 };
        let least = if gap > 0.0 { -gap / h } else { (-gap * PUSH / h - softness).min(BODY_CONTACT_PUSH_SPEED) };
        // Speed that other particles or body contacts gave it within this substep is pressure, and no impact.
        let is_impact = first && !self.walks && self.particle.touches() == 0 && old == 0.0 && closing + least > 0.0;
        let bounces = is_impact && body_contact.restitution * closing > least_bounce(self.params);
        let push =
            (closing + if bounces { body_contact.restitution * closing } else { least }).max(0.0) / (own + yielding);
        self.particle.velocity += along * ((push - old) / self.mass);
        body_contact.normal_impulse = push;
        recoil.take(side, along * if first { push } else { push - old }, Vec3::ZERO);
        let slipped = body_contact.grip - side.moved;
        if first {
            body_contact.grip = if self.goes_on { side.moved - belt * h } else { Vec3::ZERO };
        }
        if push == 0.0 {
            return recoil;
        }
        // However slowly it goes, a kinematic body carries what lies on it.
        if body.flags & KINEMATIC != 0 && surface != Vec3::ZERO {
            self.particle.state &= !PARTICLE_ASLEEP;
        }
        if bounces {
            self.particle.shift(normal * (-(1.0 + body_contact.restitution) * gap.max(0.0)));
            body_contact.flags |= BODY_CONTACT_BOUNCED;
        }
        let (friction, torque) =
            if first && !self.walks { self.rub(body_contact, side, surface, slipped) } else { Default::default() };
        recoil.take(side, friction, torque);
        recoil
    }

    /// Applies the push of an agent's legs against the ground, and returns its impulse.
    fn stride(&mut self, side: &Side, surface: Vec3) -> Vec3 {
        let short = (self.particle.wanted_velocity() + surface - self.particle.velocity).with_y(0.0);
        let change = (short * (self.params.h / STRIDE_TIME).min(1.0)).clamp_length_max(STRIDE_PUSH * self.params.h);
        let impulse = change / (1.0 / self.mass + side.mobility(change.normalize_or_zero()));
        self.particle.velocity += impulse / self.mass;
        impulse
    }

    /// Applies friction and rolling friction, and returns their impulse and angular impulse on the particle.
    fn rub(&mut self, body_contact: &mut BodyContact, side: &Side, surface: Vec3, slipped: Vec3) -> (Vec3, Vec3) {
        let push = body_contact.normal_impulse;
        let (Self { particle, mass, params, settling_arm, creep, .. }, normal) = (self, side.normal);
        let (arm, inertia, limit) =
            (-normal * particle.radius, 0.4 * *mass * particle.radius * particle.radius, body_contact.friction * push);
        let flat = |vector: Vec3| vector - normal * normal.dot(vector);
        let sliding = flat(particle.velocity - surface);
        let most = limit * side.mobility(flat(slipped).normalize_or_zero()) + creep.min(limit * 3.5 / *mass);
        let pull = (flat(slipped) * (PUSH / params.h)).clamp_length_max(most);
        body_contact.grip += pull * (params.h / PUSH);

        // Rolling friction tries to hold the spin against the friction that would stop the particle.
        let spin = side.body.angular;
        let stop = (-*mass * (sliding + spin.cross(arm) + pull)).clamp_length_max(limit);
        let give = 1.0 + inertia * side.shares * side.body.inverse_diagonal.element_sum();
        let torque = (((spin - particle.spin) * inertia - arm.cross(stop)) / give)
            .clamp_length_max(body_contact.rolling_arm.max(*settling_arm) * push);
        particle.spin += torque / inertia;

        let slip = sliding + particle.spin.cross(arm);
        let yielding = side.mobility((slip + pull).normalize_or_zero());
        let friction = (-(slip + pull) / (3.5 / *mass + yielding)).clamp_length_max(limit);
        particle.velocity += friction / *mass;
        particle.spin += arm.cross(friction) / inertia;
        (friction, torque)
    }
}
