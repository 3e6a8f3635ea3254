//! One body of each contact, as the contact sees it.

use std::mem::offset_of;

use glam::Vec3;

use crate::{dynamics::SolverBody, geometry::lanes::*, layout::CONVEYS};

pub struct End<'a, S: Simd> {
    bodies: [&'a SolverBody; LANES],
    flags: Words<S>,
    pub linear: Vectors<S>,
    pub angular: Vectors<S>,
    shift: Vectors<S>,
    pub delta_rotation: Vectors<S>,
    pub arm: Vectors<S>,
    /// Along each of the world's axes; zero along a locked one.
    pub inverse_mass: Vectors<S>,
    pub inverse_inertia: Symmetric<S>,
    /// What the contact has done to `linear` and `angular` so far.
    pub change: (Vectors<S>, Vectors<S>),
}

impl<'a, S: Simd> End<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, bodies: [&'a SolverBody; LANES], arm: Vectors<S>, split: bool) -> Self {
        let (linear, mut inverse_mass) = Vectors::split(read_columns(simd, &bodies, offset_of!(SolverBody, linear)));
        let (angular, flags) = Vectors::split(read_columns(simd, &bodies, offset_of!(SolverBody, angular)));
        // Four vectors of three, from `shift` on, fill three rows.
        let (shift, turn_x) = Vectors::split(read_columns(simd, &bodies, offset_of!(SolverBody, shift)));
        let [turn_y, turn_z, xx, yy] = read_columns(simd, &bodies, offset_of!(SolverBody, shift) + 16);
        let [zz, xy, xz, yz] = read_columns(simd, &bodies, offset_of!(SolverBody, shift) + 32);
        let (mut diagonal, mut products) = (Vectors::new(xx, yy, zz), Vectors::new(xy, xz, yz));
        if split {
            let shares = read_columns(simd, &bodies, offset_of!(SolverBody, shares))[0];
            (inverse_mass, diagonal, products) = (inverse_mass * shares, diagonal * shares, products * shares);
        }
        let (flags, none): (Words<S>, _) = (flags.to_bits(), Vectors::splat(simd, Vec3::ZERO));
        let masses = points!(axis => (flags & (1 << axis)).simd_eq(0).select(inverse_mass, none.x));
        Self {
            bodies,
            flags,
            linear,
            angular,
            shift,
            delta_rotation: Vectors::new(turn_x, turn_y, turn_z),
            arm,
            inverse_mass: Vectors::split(masses).0,
            inverse_inertia: Symmetric { diagonal, products },
            change: (none, none),
        }
    }

    #[inline(always)]
    fn read(&self, offset: usize) -> Vectors<S> {
        Vectors::split(read_columns(self.flags.simd, &self.bodies, offset)).0
    }

    #[inline(always)]
    pub fn spin(&self) -> Vectors<S> {
        self.angular + self.change.1
    }

    #[inline(always)]
    pub fn velocity(&self) -> Vectors<S> {
        self.linear + self.change.0 + self.spin().cross(self.arm)
    }

    #[inline(always)]
    pub fn shift(&self) -> Vectors<S> {
        self.shift + self.delta_rotation.cross(self.arm)
    }

    /// Its velocity and spin without the impulses that contacts carry from substep to substep.
    #[inline(always)]
    pub fn free_motion(&self) -> (Vectors<S>, Vectors<S>) {
        (self.read(offset_of!(SolverBody, free_linear)), self.read(offset_of!(SolverBody, free_angular)))
    }

    /// As `SolverBody::surface_velocity`.
    #[inline(always)]
    pub fn surface_velocity(&self) -> Vectors<S> {
        let (conveys, none) = ((self.flags & CONVEYS).simd_ne(0), Vectors::splat(self.flags.simd, Vec3::ZERO));
        if conveys.any_true() { Vectors::select(conveys, self.read(offset_of!(SolverBody, turn)), none) } else { none }
    }

    #[inline(always)]
    pub fn apply(&mut self, impulse: Vectors<S>, torque: Vectors<S>) {
        self.change.0 = self.change.0 + self.inverse_mass.times(impulse);
        self.apply_torque(self.arm.cross(impulse) + torque);
    }

    #[inline(always)]
    pub fn apply_torque(&mut self, torque: Vectors<S>) {
        self.change.1 = self.change.1 + self.inverse_inertia * torque;
    }

    /// The moment of a unit impulse along `direction`, and the spin that it gives.
    #[inline(always)]
    pub fn turning(&self, direction: Vectors<S>) -> (Vectors<S>, Vectors<S>) {
        let moment = self.arm.cross(direction);
        (moment, self.inverse_inertia * moment)
    }

    #[inline(always)]
    pub fn change_rows(&self) -> [[[f32; 4]; LANES]; 2] {
        let (linear, angular) = self.change;
        [into_rows(linear.extend(linear.z)), into_rows(angular.extend(angular.z))]
    }
}
