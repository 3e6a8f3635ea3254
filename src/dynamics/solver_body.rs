//! A body as the solver sees it, and the parts of a substep that it does alone.

use glam::{Mat3A, Quat, Vec3, Vec3A};

use super::{motion, tumbling::Inertia};
use crate::{
    geometry::math::{free_axes, is_finite, symmetric},
    layout::*,
    portable::{Rotate, Unit, rotation_by},
};

/// The fields are as in the GPU's `SolverVelocity`, `SolverPose` and `SolverState`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct SolverBody {
    pub linear: Vec3,
    pub inverse_mass: f32,
    pub angular: Vec3,
    pub flags: u32,
    pub shift: Vec3,
    pub delta_rotation: Vec3,
    pub inverse_diagonal: Vec3,
    pub inverse_products: Vec3,
    /// How many contacts with no colour share its mass.
    pub shares: f32,
    pub max_speed: f32,
    pub free_linear: Vec3,
    pub free_angular: Vec3,
    pub turn: Quat,
}

impl SolverBody {
    #[inline]
    pub fn new(body: &Body, motion: &BodyMotion, marks: &Marks, load: &Load, params: &Params) -> Self {
        let (linear, angular) = (motion::start_velocity(body, motion, params), motion::start_spin(body, motion));
        let flags = body.flags & (LOCKS | MOVING);
        let moving = Self { linear, angular, flags, free_linear: linear, free_angular: angular, ..Self::default() };
        if body.is(KINEMATIC) {
            let turn =
                if body.is(CONVEYS) { Quat::from_vec4(body.surface_velocity().extend(0.0)) } else { moving.turn };
            return Self { flags: flags | body.flags & CONVEYS, turn, ..moving };
        }
        if !motion::is_active(body, marks) {
            return Self::default();
        }
        if body.is(NON_FINITE) || !is_finite(load.kick) || !is_finite(load.angular_kick) {
            return Self { flags: NON_FINITE, ..Self::default() };
        }
        // The guard must know just where a compound's parts will go.
        let is_turned = marks.flags & MARK_TRACKED != 0 || body.is(COMPOUND) && marks.colours != 0;
        let mut dynamic = Self {
            inverse_mass: 1.0 / body.mass,
            flags: flags | if is_turned { TURNED } else { 0 },
            shares: marks.overflow_contacts.max(1) as f32,
            max_speed: body.max_speed,
            ..moving
        };
        dynamic.set_inertia(body);
        dynamic
    }

    #[inline]
    fn set_inertia(&mut self, body: &Body) {
        let inverse = motion::inverse_inertia(body);
        self.inverse_diagonal = inverse.diagonal().into();
        self.inverse_products = Vec3::new(inverse.x_axis.y, inverse.x_axis.z, inverse.y_axis.z);
    }

    /// The velocity of its surface along it, in world axes.
    #[inline]
    pub fn surface_velocity(&self) -> Vec3 {
        if self.flags & CONVEYS == 0 { Vec3::ZERO } else { self.turn.xyz() }
    }

    /// In world axes.
    #[inline]
    pub fn inverse_inertia(&self) -> Mat3A {
        symmetric(self.inverse_diagonal, self.inverse_products).into()
    }

    /// Along each of the world's axes; zero along a locked one.
    #[inline]
    pub fn inverse_masses(&self) -> Vec3A {
        (free_axes(self.flags) * self.inverse_mass).into()
    }

    /// Applies a substep's load, and again whatever the contacts applied in the last substep.
    #[inline]
    pub fn kick(&mut self, load: &Load) {
        if self.flags & DYNAMIC == 0 {
            return;
        }
        let (held_linear, held_angular) = (self.linear - self.free_linear, self.angular - self.free_angular);
        self.free_linear =
            (self.linear * load.decay + load.kick * free_axes(self.flags)).clamp_length_max(self.max_speed);
        self.free_angular = self.angular * load.angular_decay + load.angular_kick;
        (self.linear, self.angular) = (self.free_linear + held_linear, self.free_angular + held_angular);
    }

    #[inline]
    pub fn drift(&mut self, body: &Body, h: f32) {
        self.shift += self.linear * h;
        self.delta_rotation += self.angular * h;
        if self.flags & (TURNED | IN_TREE) == TURNED {
            self.turn_by(body, self.free_turn(body, self.angular.into(), h));
        }
    }

    /// How it has turned in this step, in world axes.
    pub fn rotation(&self) -> Quat {
        self.motion().rotation()
    }

    /// How it would turn in `time` from the spin `angular`, with no torque.
    pub fn free_turn(&self, body: &Body, angular: Vec3A, time: f32) -> Quat {
        let Some(inertia) = Inertia::uneven(body) else { return rotation_by((angular * time).into()) };
        let rotation = self.turn * body.rotation;
        let turn = inertia.tumble(rotation.inverse().rotate(angular), time).0;
        turn_about(rotation, turn)
    }

    /// Turns it and its inertia, and keeps its angular momentum.
    pub fn turn_by(&mut self, body: &Body, turn: Quat) {
        let before = self.turn * body.rotation;
        self.turn = (turn * self.turn).unit();
        let Some(inertia) = Inertia::uneven(body) else { return };
        let (rotation, own) = (self.turn * body.rotation, turn_about(before.inverse(), turn));
        let (spin, free) =
            (before.inverse().rotate(self.angular.to_vec3a()), before.inverse().rotate(self.free_angular.to_vec3a()));
        let after = inertia.spin_after(own, spin);
        // A joint may turn it a little off its free path, which rightly changes its energy a little.
        let restoring = inertia.restoring(spin, after);
        let factor = if self.flags & IN_TREE != 0 { (1.001 * restoring).min(1.0) } else { restoring };
        (self.angular, self.free_angular) = (
            (rotation.rotate(after) * factor).into(),
            (rotation.rotate(inertia.spin_after(own, free)) * factor).into(),
        );
        self.set_inertia(&Body { rotation, ..*body });
    }

    #[inline]
    pub fn motion(&self) -> BodyMotion {
        let Self { linear, angular, shift, delta_rotation, flags, turn, .. } = *self;
        BodyMotion { linear, angular, shift, delta_rotation, flags, turn, ..BodyMotion::default() }
    }
}

/// The same `turn`, about its axis once that is rotated.
#[inline]
fn turn_about(rotation: Quat, turn: Quat) -> Quat {
    Quat::from_vec4((rotation.rotate(Vec3A::from_vec4(turn.into()))).extend(turn.w))
}
