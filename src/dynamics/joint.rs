//! What both of the joints' solvers share: where a joint acts, what it measures and what it bears.

use glam::{Mat3A, Quat, Vec2, Vec3A};

use super::SolverBody;
use crate::{
    geometry::math::wide_tangents,
    layout::*,
    portable::{Cross, Rotate, Unit, rotation_about},
};

/// The directions of a joint, in world axes.
#[derive(Clone, Copy, Default)]
pub struct Directions {
    /// The joint's axes on `b`.
    pub frame: Mat3A,
    /// The one that it travels along. A broken bond presses along it.
    pub line: Vec3A,
    /// The axes that it turns about. z is that of `turn`, and a ball joint's y is that of its swing.
    pub turning: Mat3A,
}

impl Joint {
    /// Its anchor on one body runs along a rail on the other.
    pub fn slides(&self) -> bool {
        matches!(self.kind, JOINT_SLIDER | JOINT_WHEEL)
    }

    /// It turns about its axis and no other.
    pub fn is_hinged(&self) -> bool {
        matches!(self.kind, JOINT_HINGE | JOINT_WHEEL)
    }

    /// Which of `a` and `b` has the rail.
    pub fn rail_side(&self) -> usize {
        usize::from(self.flags & JOINT_RAIL_A == 0)
    }

    /// From its axes to those of `a` and `b`, with the steering.
    pub fn frames(&self) -> [Quat; 2] {
        let mut frames = [self.frame_a, self.frame_b];
        if self.steer != 0.0 {
            frames[self.rail_side()] *= rotation_about(self.rail, self.steer);
        }
        frames
    }

    /// From `b`'s anchor to `a`'s, once the solver has moved them. `anchors` are from each centre.
    #[inline]
    pub fn gap(&self, anchors: [Vec3A; 2], a: &SolverBody, b: &SolverBody) -> Vec3A {
        self.between.to_vec3a() + (anchors[0] - anchors[1]) + (a.shift - b.shift).to_vec3a()
    }

    /// What its bodies get again in the next substep: the impulse, and its moment about each centre.
    #[inline]
    pub fn given(&self) -> [Vec3A; 3] {
        [self.given.into(), self.given_a.into(), self.given_b.into()]
    }

    #[inline]
    pub fn add_given(&mut self, impulse: Vec3A, [about_a, about_b]: [Vec3A; 2]) {
        self.given += impulse.to_vec3();
        self.given_a += about_a.to_vec3();
        self.given_b += about_b.to_vec3();
    }

    /// From each centre to where it acts. On a rail, that is where the other body's anchor has got to.
    #[inline]
    pub fn arms(&self, [a, b]: [Vec3A; 2], gap: Vec3A) -> [Vec3A; 2] {
        match (self.slides(), self.rail_side()) {
            (false, _) => [a, b],
            (true, 0) => [a - gap, b],
            (true, _) => [a, b + gap],
        }
    }

    /// Here and below, `axes` are the joint's on `a` and `b`.
    #[inline]
    pub fn directions(&self, axes: [Quat; 2], gap: Vec3A) -> Directions {
        let frame = Mat3A::from_quat(axes[1]);
        let line = if self.kind == JOINT_DISTANCE {
            gap.normalize_or(Vec3A::Y)
        } else {
            axes[self.rail_side()].rotate(self.rail.to_vec3a())
        };
        if self.kind != JOINT_BALL {
            return Directions { frame, line, turning: frame };
        }
        // It twists about the line half way between its two axes, and swings about their normal.
        let (own, other) = (axes[0].rotate(Vec3A::Z), frame.z_axis);
        let twist = (own + other).normalize_or(other);
        let normal = twist.portable_cross(own - other);
        let swing = if normal.length_squared() > 1e-8 { normal.unit() } else { wide_tangents(twist).0 };
        Directions { frame, line, turning: Mat3A::from_cols(swing.portable_cross(twist), swing, twist) }
    }

    /// Measures its freedoms, `elapsed` seconds after it last did.
    pub fn measure(&mut self, [a, b]: [Quat; 2], gap: Vec3A, line: Vec3A, elapsed: f32) {
        if self.is_hinged() || self.kind == JOINT_BALL {
            let turn = b.inverse() * a;
            self.turn.measure_angle(2.0 * libm::atan2f(turn.z, turn.w), elapsed);
            if self.kind == JOINT_BALL {
                let (sine, cosine) = (Vec2::new(turn.x, turn.y).length(), Vec2::new(turn.z, turn.w).length());
                self.travel.measure_length(2.0 * libm::atan2f(sine, cosine), elapsed);
            }
        }
        if self.slides() || self.kind == JOINT_DISTANCE || self.flags & JOINT_BROKEN != 0 && self.kind == JOINT_BOND {
            self.travel.measure_length(line.dot(gap), elapsed);
        }
    }

    /// The part of a vector that the rows at its anchor hold.
    pub fn held(&self, vector: Vec3A, line: Vec3A) -> Vec3A {
        if self.slides() { vector.reject_from_normalized(line) } else { vector }
    }

    /// The impulse at the anchors, and the angular impulse beside it.
    #[inline]
    pub fn total(&self, &Directions { frame, line, turning }: &Directions) -> (Vec3A, Vec3A) {
        let moment = frame * self.moment.to_vec3a() + turning.z_axis * self.turn.impulse();
        match self.kind {
            JOINT_BALL => (self.impulse.into(), moment + turning.y_axis * self.travel.impulse()),
            _ => (self.held(self.impulse.into(), line) + line * self.travel.impulse(), moment),
        }
    }

    /// The sizes of those two, if their parts are at right angles.
    #[inline]
    pub fn load(&self) -> Vec2 {
        let travel = if self.kind == JOINT_BALL { Vec2::Y } else { Vec2::X } * self.travel.impulse().powi(2);
        let turning = self.moment.length_squared() + self.turn.impulse().powi(2);
        (Vec2::new(self.impulse.length_squared(), turning) + travel).map(f32::sqrt)
    }

    /// A ball joint's friction, as a damper that gives all of it at this relative spin: the inverse of its strength.
    /// At no spin it is rigid, so solving it again and again leads to Coulomb's law.
    pub fn friction_give(&self, spin: Vec3A, h: f32) -> f32 {
        spin.length() / (self.friction * h).max(1e-20)
    }

    /// Its load over its strength, with substeps of `h` seconds.
    pub fn overload(&self, directions: &Directions, h: f32) -> f32 {
        if !self.may_break() {
            return 0.0;
        }
        let (impulse, moment) = self.total(directions);
        let over = |load: f32, strength: f32| load / (strength * h).max(1e-20);
        if self.kind != JOINT_BOND {
            return over(impulse.length(), self.max_force).max(over(moment.length(), self.max_torque));
        }
        // Stress times area, at the rim of a disc: M / W with W = A r / 4 in bending, and A r / 2 in torsion.
        let (force, torque) = (directions.frame.transpose() * impulse, self.moment / self.bond_radius);
        let tension = 4.0 * torque.truncate().length() - force.z;
        let shear = force.truncate().length() + 2.0 * torque.z.abs() - BOND_FRICTION * force.z.max(0.0);
        over(tension.max(shear), self.max_force)
    }

    pub fn set_broken(&mut self) {
        (self.flags, self.last_load) = (self.flags | JOINT_BROKEN, self.load().x);
        (self.impulse, self.moment) = Default::default();
        self.turn.let_go();
        self.travel.let_go();
    }
}

/// A symmetric matrix, inverted one row after another. A row that locks or earlier rows leave no motion is skipped.
pub struct Rows {
    /// What a unit impulse on each row comes to, once the earlier rows have answered it.
    pub columns: Mat3A,
    pub masses: Vec3A,
}

impl Rows {
    /// A pivot that is not above its `floor` is taken for rounding.
    #[inline]
    pub fn new(matrix: Mat3A, floor: Vec3A) -> Self {
        Self::softened(matrix, floor, 0.0).0
    }

    /// As `new`, but each pivot is first raised to `least`. Also returns what that adds to the matrix's diagonal.
    /// If both are below the floor, and `least` is not zero, the pivot is raised to `WEAK_GIVE` times the floor.
    #[inline(always)]
    pub fn softened(matrix: Mat3A, floor: Vec3A, least: f32) -> (Self, Vec3A) {
        let raise = |pivot: f32, floor: f32| {
            let least = if least > 0.0 && pivot.max(least) <= floor { WEAK_GIVE * floor } else { least };
            // Far below zero, it is all rounding, and says nothing of what holds the row.
            let mass = if pivot.max(least) > floor.max(1e-30) && pivot > -floor { 1.0 / pivot.max(least) } else { 0.0 };
            (mass, (least - pivot.max(0.0)).max(0.0))
        };
        // Each pivot is a quadratic form, in which the errors of its column count only to second order.
        let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = matrix.to_cols_array_2d();
        let (first, give_x) = raise(xx, floor.x);
        let a = -xy * first;
        let (second, give_y) = raise(a * (xx * a + yx) + (xy * a + yy) + a * a * give_x, floor.y);
        let c = -(xz * a + yz) * second;
        let b = -xz * first + a * c;
        let form = b * (xx * b + yx * c + zx) + c * (xy * b + yy * c + zy) + (xz * b + yz * c + zz);
        let (third, give_z) = raise(form + b * b * give_x + c * c * give_y, floor.z);
        let (y, z) = (Vec3A::new(a, 1.0, 0.0), Vec3A::new(b, c, 1.0));
        let rows = Self { columns: Mat3A::from_cols(Vec3A::X, y, z), masses: Vec3A::new(first, second, third) };
        (rows, Vec3A::new(give_x, give_y, give_z))
    }

    #[inline]
    pub fn inverse(&self) -> Mat3A {
        self.columns.mul_diagonal_scale(self.masses.into()) * self.columns.transpose()
    }
}
