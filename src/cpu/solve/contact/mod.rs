//! Solves contacts, one to a lane. Where a contact's path branches, its lane keeps what it had by a select.
//!
//! A contact's points share a normal, so their normal velocities all follow from three numbers: the speed apart at the
//! centre, and how that changes along each tangent. Point i's is (1, uᵢ, vᵢ) · those, and impulses λᵢ sum to the
//! one push Σ λᵢ (1, uᵢ, vᵢ). The points are solved together in that small space, and the bodies touched once.

/// Four numbers, one for each point of a contact, from a formula in the point's index. A closure would not be inlined.
macro_rules! points {
    ($i:ident => $value:expr) => {
        [
            {
                let $i = 0;
                $value
            },
            {
                let $i = 1;
                $value
            },
            {
                let $i = 2;
                $value
            },
            {
                let $i = 3;
                $value
            },
        ]
    };
}

mod bounce;
mod end;
mod friction;
mod normal;

use std::mem::offset_of;

use end::End;
use glam::{Vec3, Vec3A, Vec4};

use super::change::{Change, Pass};
use crate::{dynamics::SolverBody, geometry::lanes::*, layout::*};

type Points<S> = [Reals<S>; 4];

#[inline(always)]
fn sum<S: Simd>([a, b, c, d]: Points<S>) -> Reals<S> {
    (a + b) + (c + d)
}

#[inline(always)]
fn least<S: Simd>([a, b, c, d]: Points<S>) -> Reals<S> {
    a.at_most(b).at_most(c.at_most(d))
}

#[inline(always)]
fn any<S: Simd>([a, b, c, d]: [Flags<S>; 4]) -> Flags<S> {
    (a | b) | (c | d)
}

/// The fields from `normal` on are a `Manifold`'s.
pub struct Contacts<'a, S: Simd> {
    simd: S,
    params: &'a Params,
    manifolds: [&'a Manifold; LANES],
    a: End<'a, S>,
    b: End<'a, S>,
    first: Vectors<S>,
    second: Vectors<S>,
    normal: Vectors<S>,
    rest_offset: Reals<S>,
    friction: Reals<S>,
    restitution: Reals<S>,
    u: Points<S>,
    v: Points<S>,
    separations: Points<S>,
    impulses: Points<S>,
    friction_impulse: Vectors<S>,
    total_impulse: Reals<S>,
    grip: Vectors<S>,
    impact_speed: Reals<S>,
    /// Only if some contact of the world has rolling friction.
    rolling: Option<(Vectors<S>, Reals<S>)>,
    /// The contacts that have done anything; those that have bounced, and at what seconds into the substep.
    acted: Flags<S>,
    bounced: Flags<S>,
    delay: Reals<S>,
}

/// What `Contacts` leave, lane by lane.
pub struct Solved {
    /// The manifolds' rows from `impulses` on.
    rows: [[[f32; 4]; LANES]; 3],
    rolling: Option<[[f32; 4]; LANES]>,
    /// Linear and angular, of `a` and then of `b`.
    changes: [[[f32; 4]; LANES]; 4],
    bounced: u64,
    delays: [f32; LANES],
}

impl<'a, S: Simd> Contacts<'a, S> {
    /// With `split`, each body counts with only its share of its mass.
    #[inline(always)]
    pub fn new(
        simd: S,
        manifolds: [&'a Manifold; LANES],
        [a, b]: [[&'a SolverBody; LANES]; 2],
        split: bool,
        params: &'a Params,
    ) -> Self {
        macro_rules! row {
            ($field:ident) => {
                read_columns(simd, &manifolds, offset_of!(Manifold, $field))
            };
        }
        let (normal, rest_offset) = Vectors::split(row!(normal));
        let ((anchor_a, friction), (anchor_b, restitution)) =
            (Vectors::split(row!(anchor_a)), Vectors::split(row!(anchor_b)));
        let (friction_impulse, total_impulse) = Vectors::split(row!(friction_impulse));
        let ((grip, impact_speed), (first, second)) = (Vectors::split(row!(grip)), normal.tangents());
        let rolls = params.features & HAS_ROLLING_FRICTION != 0;
        Self {
            simd,
            params,
            manifolds,
            a: End::new(simd, a, anchor_a, split),
            b: End::new(simd, b, anchor_b, split),
            first,
            second,
            normal,
            rest_offset,
            friction,
            restitution,
            u: row!(u),
            v: row!(v),
            separations: row!(separations),
            impulses: row!(impulses),
            friction_impulse,
            total_impulse,
            grip,
            impact_speed,
            rolling: if rolls { Some(Vectors::split(row!(rolling_impulse))) } else { None },
            acted: Flags::splat(simd, false),
            bounced: Flags::splat(simd, false),
            delay: Reals::splat(simd, 0.0),
        }
    }

    /// Gives the lanes that have done anything, and what they leave; `None` if there are none.
    #[inline(always)]
    pub fn solve(mut self, pass: Pass, loads: &[Load]) -> Option<(Flags<S>, Solved)> {
        let was_loaded = self.is_loaded();
        if pass == Pass::Warm {
            let (push, friction) = (self.push_of(self.impulses), self.friction_impulse);
            let rolling = if let Some((impulse, _)) = self.rolling { impulse } else { self.none() };
            let impulse = self.normal * push.x + self.first * friction.x + self.second * friction.y;
            self.apply(impulse, self.first * push.z - self.second * push.y + self.normal * friction.z + rolling);
            self.acted = was_loaded;
        } else {
            // How far `a` has come against `b` at the contact, and turned.
            let moved = (self.a.shift() - self.b.shift(), self.a.delta_rotation - self.b.delta_rotation);
            self.solve_points(pass, was_loaded, moved, loads);
            if !self.acted.any_true() {
                return None;
            }
            self.solve_friction(pass, was_loaded, moved);
        }
        if pass == Pass::Relax {
            self.total_impulse += sum(self.impulses);
        }
        let (friction, grip) = (self.friction_impulse.extend(self.total_impulse), self.grip.extend(self.impact_speed));
        let ([linear_a, angular_a], [linear_b, angular_b]) = (self.a.change_rows(), self.b.change_rows());
        let solved = Solved {
            rows: [into_rows(self.impulses), into_rows(friction), into_rows(grip)],
            rolling: if let Some((impulse, arm)) = self.rolling { Some(into_rows(impulse.extend(arm))) } else { None },
            changes: [linear_a, angular_a, linear_b, angular_b],
            bounced: self.bounced.to_bitmask(),
            delays: *self.delay,
        };
        Some((self.acted, solved))
    }

    #[inline(always)]
    fn all(&self, value: f32) -> Reals<S> {
        Reals::splat(self.simd, value)
    }

    #[inline(always)]
    fn none(&self) -> Vectors<S> {
        Vectors::splat(self.simd, Vec3::ZERO)
    }

    #[inline(always)]
    fn is_loaded(&self) -> Flags<S> {
        any(points!(i => self.impulses[i].simd_ne(0.0)))
    }

    #[inline(always)]
    fn apply(&mut self, impulse: Vectors<S>, torque: Vectors<S>) {
        self.a.apply(impulse, torque);
        self.b.apply(-impulse, -torque);
    }

    #[inline(always)]
    fn at_points(&self, reduced: Vectors<S>) -> Points<S> {
        points!(i => reduced.x + self.u[i] * reduced.y + self.v[i] * reduced.z)
    }

    #[inline(always)]
    fn push_of(&self, impulses: Points<S>) -> Vectors<S> {
        let moments = (points!(i => impulses[i] * self.u[i]), points!(i => impulses[i] * self.v[i]));
        Vectors::new(sum(impulses), sum(moments.0), sum(moments.1))
    }

    #[inline(always)]
    fn apply_push(&mut self, push: Vectors<S>) {
        self.apply(self.normal * push.x, self.first * push.z - self.second * push.y);
    }

    #[inline(always)]
    fn reduce(&self, linear: Vectors<S>, angular: Vectors<S>) -> Vectors<S> {
        Vectors::new(self.normal.dot(linear), -self.second.dot(angular), self.first.dot(angular))
    }

    #[inline(always)]
    fn velocity(&self) -> Vectors<S> {
        self.a.velocity() - self.b.velocity()
    }

    #[inline(always)]
    fn spin(&self) -> Vectors<S> {
        self.a.spin() - self.b.spin()
    }

    #[inline(always)]
    fn parting(&self) -> Vectors<S> {
        self.reduce(self.velocity(), self.spin())
    }

    /// As `parting`, without the impulses that contacts carry from substep to substep.
    #[inline(always)]
    fn free_parting(&self) -> Vectors<S> {
        let ((linear_a, spin_a), (linear_b, spin_b)) = (self.a.free_motion(), self.b.free_motion());
        self.reduce((linear_a + spin_a.cross(self.a.arm)) - (linear_b + spin_b.cross(self.b.arm)), spin_a - spin_b)
    }
}

impl Solved {
    /// Writes one lane to its manifold, and gives what it does to the bodies.
    #[inline(always)]
    pub fn store(&self, lane: usize, manifold: &mut Manifold) -> [Change; 2] {
        let rows: &mut [[f32; 4]] = bytemuck::cast_slice_mut(std::slice::from_mut(manifold));
        for (row, solved) in rows[offset_of!(Manifold, impulses) / 16..].iter_mut().zip(&self.rows) {
            *row = solved[lane];
        }
        if let Some(rolling) = &self.rolling {
            rows[offset_of!(Manifold, rolling_impulse) / 16] = rolling[lane];
        }
        let part = |index: usize| Vec3A::from_vec4(Vec4::from(self.changes[index][lane]));
        let bounce = (self.bounced >> lane & 1 == 1).then_some(self.delays[lane]);
        [Change { linear: part(0), angular: part(1), bounce }, Change { linear: part(2), angular: part(3), bounce }]
    }
}
