//! How a body turns when no torque acts on it: its angular momentum stays, and its spin wanders by Euler's equations.

use glam::{Mat3A, Quat, Vec3, Vec3A};

use crate::{
    geometry::math::symmetric,
    layout::*,
    portable::{Cross, Inverse, Rotate, Unit, rotation_by},
};

/// A body's inertia in its own axes, scaled to about one.
pub struct Inertia {
    tensor: Mat3A,
    inverse: Mat3A,
}

impl Inertia {
    /// `None` for a body whose spin never wanders: one that is even, kinematic, or locked about some axis.
    #[inline]
    pub fn uneven(body: &Body) -> Option<Self> {
        let is_even =
            body.inertia_diagonal == Vec3::splat(body.inertia_diagonal.x) && body.inertia_products == Vec3::ZERO;
        (!is_even && !body.is(KINEMATIC | LOCKS & !7)).then(|| {
            let tensor =
                Mat3A::from(symmetric(body.inertia_diagonal, body.inertia_products)) / (body.outer * body.outer);
            Self { tensor, inverse: tensor.portable_inverse() }
        })
    }

    /// Twice the energy of a spin in the body's axes.
    pub fn energy(&self, spin: Vec3A) -> f32 {
        spin.dot(self.tensor * spin)
    }

    /// The spin that keeps the momentum of `spin` once the body has turned by `turn`. All are in the body's axes.
    pub fn spin_after(&self, turn: Quat, spin: Vec3A) -> Vec3A {
        self.inverse * (turn.inverse().rotate(self.tensor * spin))
    }

    /// How the body turns in `time`, and the spin that it ends with, in its own axes.
    ///
    /// Each part of the time is a step of the implicit midpoint rule, with a turn by the Cayley map of the middle spin.
    /// That keeps both energy and angular momentum, and converges however thin the body is.
    pub fn tumble(&self, mut spin: Vec3A, time: f32) -> (Quat, Vec3A) {
        let angle = spin.length() * time;
        if angle > TUMBLE_PARTS {
            return (rotation_by((spin * time).into()), spin);
        }
        let parts = (angle / TUMBLE_ANGLE).ceil().clamp(1.0, TUMBLE_PARTS);
        // The factor is tan(x) / x, by which a steady spin turns through its true angle.
        let square = (angle / parts / 2.0).powi(2);
        let half = time / parts / 2.0 * (1.0 + square / 3.0 * (1.0 + 0.4 * square));
        let mut whole = Quat::IDENTITY;
        for _ in 0..parts as u32 {
            let mut middle = spin;
            for _ in 0..5 {
                let next = spin + self.inverse * (self.tensor * middle).portable_cross(middle) * half;
                if std::mem::replace(&mut middle, next) == next {
                    break;
                }
            }
            whole *= Quat::from_vec4((middle * half).extend(1.0)).unit();
            spin = 2.0 * middle - spin;
        }
        (whole, spin)
    }

    /// The factor that gives `spin` the energy of `before`. It makes up for what `tumble` leaves unsettled.
    pub fn restoring(&self, before: Vec3A, spin: Vec3A) -> f32 {
        let reached = self.energy(spin);
        if reached > 1e-20 { (self.energy(before) / reached).sqrt() } else { 1.0 }
    }
}
