//! Solves one contact.
//!
//! Its points share a normal, so their normal velocities all follow from three numbers: the speed apart at the
//! centre, and how that changes along each tangent. Point i's is (1, uᵢ, vᵢ) · those, and impulses λᵢ sum to the
//! one push Σ λᵢ (1, uᵢ, vᵢ). The points are solved together in that small space, and the bodies touched once.

use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec4};

use crate::{
    dynamics::SolverBody,
    geometry::math::{free_axes, is_finite, symmetric, wide_tangents},
    layout::*,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// Applies the last step's impulses.
    Warm,
    Push,
    Relax,
}

/// What a contact does to one body.
#[derive(Clone, Copy, Default)]
pub struct Change {
    pub linear: Vec3A,
    pub angular: Vec3A,
    /// The part of those that is a bounce, and the seconds into the substep at which it comes.
    pub bounce: Option<(Vec3A, Vec3A, f32)>,
}

impl Change {
    #[inline(always)]
    pub fn apply(&self, body: &mut SolverBody, share: f32) {
        if !is_finite(self.linear) || !is_finite(self.angular) {
            body.flags |= NON_FINITE;
            return;
        }
        body.linear += Vec3::from(self.linear * share);
        body.angular += Vec3::from(self.angular * share);
        if let Some((linear, angular, delay)) = self.bounce {
            let (linear, angular) = (Vec3::from(linear * share), Vec3::from(angular * share));
            body.free_linear += linear;
            body.free_angular += angular;
            body.shift -= linear * delay;
            body.delta_rotation -= angular * delay;
        }
    }
}

/// One body, as a contact sees it.
pub struct End<'a> {
    pub body: &'a SolverBody,
    arm: Vec3A,
    inverse_mass: Vec3A,
    inverse_inertia: Mat3A,
    pub change: Change,
}

impl<'a> End<'a> {
    #[inline(always)]
    fn new(body: &'a SolverBody, arm: Vec3, split: bool) -> Self {
        let shares = if split { body.shares } else { 1.0 };
        Self {
            body,
            arm: arm.into(),
            inverse_mass: (free_axes(body.flags) * (body.inverse_mass * shares)).into(),
            inverse_inertia: Mat3A::from(symmetric(body.inverse_diagonal * shares, body.inverse_products * shares)),
            change: Change::default(),
        }
    }

    fn spin(&self) -> Vec3A {
        Vec3A::from(self.body.angular) + self.change.angular
    }

    fn velocity(&self) -> Vec3A {
        Vec3A::from(self.body.linear) + self.change.linear + self.spin().cross(self.arm)
    }

    fn shift(&self) -> Vec3A {
        Vec3A::from(self.body.shift) + Vec3A::from(self.body.delta_rotation).cross(self.arm)
    }

    fn apply(&mut self, impulse: Vec3A, torque: Vec3A) {
        self.change.linear += self.inverse_mass * impulse;
        self.change.angular += self.inverse_inertia * (self.arm.cross(impulse) + torque);
    }

    /// The velocity at the contact that a unit impulse along `direction` gives, and the spin.
    fn response(&self, direction: Vec3A) -> (Vec3A, Vec3A) {
        let spin = self.inverse_inertia * self.arm.cross(direction);
        (self.inverse_mass * direction + spin.cross(self.arm), spin)
    }
}

pub struct Constraint<'a> {
    pub manifold: &'a mut Manifold,
    pub ends: [End<'a>; 2],
    pub normal: Vec3A,
    first: Vec3A,
    second: Vec3A,
}

/// 1 / `value`, or zero for an axis along which nothing can move.
pub fn reciprocal(value: f32) -> f32 {
    if value > 1e-30 { 1.0 / value } else { 0.0 }
}

impl<'a> Constraint<'a> {
    /// With `split`, each body counts with only its share of its mass.
    #[inline(always)]
    pub fn new(manifold: &'a mut Manifold, a: &'a SolverBody, b: &'a SolverBody, split: bool) -> Self {
        let (first, second) = wide_tangents(manifold.normal.into());
        let ends = [End::new(a, manifold.anchor_a, split), End::new(b, manifold.anchor_b, split)];
        Self { normal: manifold.normal.into(), first, second, manifold, ends }
    }

    #[inline(always)]
    pub fn solve(mut self, pass: Pass, loads: &[Load], params: &Params) -> [Change; 2] {
        if pass == Pass::Warm {
            self.apply_push(self.push_of(self.manifold.impulses));
            let friction = self.manifold.friction_impulse;
            let torque = self.normal * friction.z + Vec3A::from(self.manifold.rolling_impulse);
            self.apply(self.first * friction.x + self.second * friction.y, torque);
        } else {
            let was_loaded = self.manifold.impulses != Vec4::ZERO;
            self.solve_points(pass, loads, params);
            if was_loaded || self.manifold.impulses != Vec4::ZERO {
                self.solve_friction(pass, was_loaded, params);
            }
        }
        if pass == Pass::Relax {
            self.manifold.total_impulse += self.manifold.impulses.element_sum();
        }
        [self.ends[0].change, self.ends[1].change]
    }

    fn apply(&mut self, impulse: Vec3A, torque: Vec3A) {
        self.ends[0].apply(impulse, torque);
        self.ends[1].apply(-impulse, -torque);
    }

    pub fn at_points(&self, reduced: Vec3A) -> Vec4 {
        reduced.x + self.manifold.u * reduced.y + self.manifold.v * reduced.z
    }

    pub fn push_of(&self, impulses: Vec4) -> Vec3A {
        Vec3A::new(impulses.element_sum(), impulses.dot(self.manifold.u), impulses.dot(self.manifold.v))
    }

    pub fn apply_push(&mut self, push: Vec3A) {
        self.apply(self.normal * push.x, self.first * push.z - self.second * push.y);
    }

    fn reduce(&self, linear: Vec3A, angular: Vec3A) -> Vec3A {
        Vec3A::new(self.normal.dot(linear), -self.second.dot(angular), self.first.dot(angular))
    }

    fn velocity(&self) -> Vec3A {
        self.ends[0].velocity() - self.ends[1].velocity()
    }

    fn spin(&self) -> Vec3A {
        self.ends[0].spin() - self.ends[1].spin()
    }

    pub fn parting(&self) -> Vec3A {
        self.reduce(self.velocity(), self.spin())
    }

    /// As `parting`, without the impulses that contacts carry from substep to substep.
    pub fn free_parting(&self) -> Vec3A {
        let [(velocity_a, spin_a), (velocity_b, spin_b)] = self.ends.each_ref().map(|end| {
            let spin = Vec3A::from(end.body.free_angular);
            (Vec3A::from(end.body.free_linear) + spin.cross(end.arm), spin)
        });
        self.reduce(velocity_a - velocity_b, spin_a - spin_b)
    }

    fn inverse_inertia(&self) -> Mat3A {
        self.ends[0].inverse_inertia + self.ends[1].inverse_inertia
    }

    /// The matrix that takes a push to the change it makes in `parting`.
    fn mobility(&self) -> Mat3A {
        let [(velocity_a, spin_a), (velocity_b, spin_b)] = self.ends.each_ref().map(|end| end.response(self.normal));
        let pushed = self.reduce(velocity_a + velocity_b, spin_a + spin_b);
        let tilted =
            |axis: Vec3A, coupling: f32| self.reduce(Vec3A::ZERO, self.inverse_inertia() * axis).with_x(coupling);
        Mat3A::from_cols(pushed, tilted(-self.second, pushed.y), tilted(self.first, pushed.z))
    }

    /// Each point's change of speed under its own unit impulse.
    fn own_mobilities(&self, Mat3A { x_axis: x, y_axis: y, z_axis: z }: Mat3A) -> Vec4 {
        let (u, v) = (self.manifold.u, self.manifold.v);
        x.x + u * (2.0 * x.y + u * y.y + 2.0 * v * y.z) + v * (2.0 * x.z + v * z.z)
    }

    /// The impulses, none negative, that bring each point's speed apart up to `least`. One step for all the points
    /// at once, which is exact for a hit that is square on, is followed by sweeps of projected Gauss-Seidel.
    #[inline(always)]
    pub fn settle(&self, mobility: Mat3A, mut impulses: Vec4, least: Vec4, sweeps: u32) -> Vec4 {
        let (own, used) = (self.own_mobilities(mobility), self.manifold.separations.cmplt(Vec4::splat(UNUSED / 2.0)));
        let masses = Vec4::select(own.cmpgt(Vec4::splat(1e-30)), own.recip(), Vec4::ZERO);
        let mut short = Vec4::select(used, least - self.at_points(self.parting()), Vec4::splat(-UNUSED));

        let step = (masses * short).max(-impulses);
        if used.bitmask() == 1 {
            return impulses + step;
        }
        let effect = self.at_points(mobility * self.push_of(step));
        let share = (step.dot(short) * reciprocal(step.dot(effect))).clamp(0.0, 1.0);
        (impulses, short) = (impulses + step * share, short - effect * share);

        let columns =
            [0, 1, 2, 3].map(|i| self.at_points(mobility * Vec3A::new(1.0, self.manifold.u[i], self.manifold.v[i])));
        for _ in 0..sweeps {
            for (i, (column, only)) in columns.into_iter().zip(Vec4::AXES).enumerate() {
                let change = (masses * short).max(-impulses)[i];
                (impulses, short) = (impulses + only * change, short - column * change);
            }
        }
        impulses
    }

    #[inline(always)]
    fn solve_points(&mut self, pass: Pass, loads: &[Load], params: &Params) {
        let [a, b] = &self.ends;
        let moved = self.reduce(a.shift() - b.shift(), (a.body.delta_rotation - b.body.delta_rotation).into());
        let gaps = self.manifold.separations + self.at_points(moved) - self.manifold.rest_offset;
        let old = self.manifold.impulses;
        let may_bounce = old == Vec4::ZERO && self.manifold.restitution > 0.0 && !self.is_jammed(gaps, params);
        // An open gap may close within the substep, and no further.
        let mut least = -gaps.max(Vec4::ZERO) / params.h;
        if pass == Pass::Push {
            least -= gaps.min(Vec4::ZERO) * (PUSH / params.h);
        } else {
            // What has not yet landed, or may bounce, is left for the next push.
            let waits = gaps.cmpgt(Vec4::splat(if may_bounce { -UNUSED } else { 0.0 })) & old.cmpeq(Vec4::ZERO);
            least = Vec4::select(waits, Vec4::splat(-UNUSED), least);
        }
        if old == Vec4::ZERO && self.at_points(self.parting()).cmpge(least).all() {
            return;
        }
        let mobility = self.mobility();
        if pass == Pass::Push {
            if may_bounce && self.bounce(mobility, gaps, loads, params) {
                return;
            }
            least -= YIELD * old * self.own_mobilities(mobility);
            least = least.min(Vec4::splat(MAX_PUSH_SPEED));
        }
        self.manifold.impulses = self.settle(mobility, old, least, POINT_SWEEPS);
        if params.has(WITH_IMPACT_EVENTS) {
            let landed = old.cmpeq(Vec4::ZERO) & self.manifold.impulses.cmpgt(Vec4::ZERO);
            // What only other contacts' warm starts drive at it is pressure, and no blow.
            let closing = -self.at_points(self.parting()).max(self.at_points(self.free_parting()));
            let speed = Vec4::select(landed, closing, Vec4::ZERO).max_element();
            self.manifold.impact_speed = self.manifold.impact_speed.max(speed);
        }
        self.apply_push(self.push_of(self.manifold.impulses - old));
    }

    /// Changes a sliding impulse toward the one that gives the speed `wanted`, within `limit`, and applies the change.
    /// `softness` is the share of the impulse that it lets go. Returns the impulse, and the most speed per unit of it.
    #[inline(always)]
    pub fn slide(&mut self, old: Vec2, wanted: Vec2, softness: f32, limit: f32) -> (Vec2, f32) {
        let along = |vector: Vec3A| Vec2::new(self.first.dot(vector), self.second.dot(vector));
        let response = |axis: Vec3A| along(self.ends[0].response(axis).0 + self.ends[1].response(axis).0);
        let (x, y) = (response(self.first), response(self.second));
        let speed = along(self.velocity()) - wanted + softness * (x * old.x + y * old.y);
        // One mass for both tangents keeps the impulse of a sliding contact opposite to its velocity.
        let mobility = (x.x + y.y) / 2.0 + Vec2::new((x.x - y.y) / 2.0, x.y).length();
        let mass = reciprocal(mobility);
        let mut impulse = old;
        for _ in 0..POINT_SWEEPS {
            let change = impulse - old;
            impulse = (impulse - mass * (speed + x * change.x + y * change.y)).clamp_length_max(limit);
        }
        self.apply(self.first * (impulse.x - old.x) + self.second * (impulse.y - old.y), Vec3A::ZERO);
        (impulse, mobility)
    }

    /// While it grips, friction is a soft spring like the normal's, back to where the grip began. So a slip that an
    /// unconverged solve lets through is taken back, and a stack's swaying is damped. A conveyor takes that place along.
    #[inline(always)]
    fn solve_friction(&mut self, pass: Pass, was_loaded: bool, params: &Params) {
        let Manifold { impulses, u, v, friction, friction_impulse: old, rolling_arm, .. } = *self.manifold;
        let (load, inverse_inertia) = (impulses.element_sum(), self.inverse_inertia());

        if rolling_arm > 0.0 {
            let bound = (inverse_inertia.abs() * Vec3A::ONE).max_element();
            let old = Vec3A::from(self.manifold.rolling_impulse);
            let rolling = (old - self.spin() * reciprocal(bound)).clamp_length_max(rolling_arm * load);
            self.apply(Vec3A::ZERO, rolling - old);
            self.manifold.rolling_impulse = rolling.into();
        }

        let [a, b] = &self.ends;
        let (shift, delta_rotation) =
            (a.shift() - b.shift(), Vec3A::from(a.body.delta_rotation - b.body.delta_rotation));
        let moved = Vec3::new(self.first.dot(shift), self.second.dot(shift), self.normal.dot(delta_rotation));
        let belt = (b.body.flags & CONVEYS != 0).then(|| b.body.surface_velocity().to_vec3a());
        let belt = belt.map_or(Vec2::ZERO, |belt| Vec2::new(self.first.dot(belt), self.second.dot(belt)));
        let grip = if was_loaded { self.manifold.grip } else { moved };
        let (wanted, softness) =
            if pass == Pass::Push { ((grip - moved) * (PUSH / params.h), YIELD) } else { (Vec3::ZERO, 0.0) };

        let limit = friction * impulses.dot((u * u + v * v).map(f32::sqrt));
        let mass = reciprocal(self.normal.dot(inverse_inertia * self.normal));
        let twist =
            (old.z * (1.0 - softness) + mass * (wanted.z - self.normal.dot(self.spin()))).min(limit).max(-limit);
        self.apply(Vec3A::ZERO, self.normal * (twist - old.z));

        let (sliding, mobility) = self.slide(old.truncate(), wanted.truncate() + belt, softness, friction * load);
        self.manifold.friction_impulse = sliding.extend(twist);

        // A grip is dragged along, to where its spring gives no more than friction can.
        let reach = (YIELD / PUSH * params.h) * Vec2::new(friction * load * mobility, limit * reciprocal(mass));
        let stretch = grip - moved;
        self.manifold.grip =
            moved + stretch.truncate().clamp_length_max(reach.x).extend(stretch.z.min(reach.y).max(-reach.y));
        if pass == Pass::Push {
            self.manifold.grip += (belt * params.h).extend(0.0);
        }
    }
}
