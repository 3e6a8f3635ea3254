//! A contact's friction against rolling, twisting and sliding.

use super::{Contacts, sum};
use crate::{cpu::solve::change::Pass, geometry::lanes::*, layout::*};

/// A vector along a contact's two tangents.
pub type Flat<S> = [Reals<S>; 2];

#[inline(always)]
fn shortened<S: Simd>([x, y]: Flat<S>, limit: Reals<S>) -> Flat<S> {
    let factor = shortening(x * x + y * y, limit);
    [x * factor, y * factor]
}

impl<S: Simd> Contacts<'_, S> {
    /// Changes a sliding impulse toward the one that gives the speed `wanted`, within `limit`, and applies the change.
    /// `softness` is the share of the impulse that it lets go. Returns the impulse, and the most speed per unit of it.
    #[inline(always)]
    pub fn slide(
        &mut self,
        lanes: Flags<S>,
        old: Flat<S>,
        wanted: Flat<S>,
        softness: f32,
        limit: Reals<S>,
    ) -> (Flat<S>, Reals<S>) {
        let (first, second, inverse_mass) = (self.first, self.second, self.a.inverse_mass + self.b.inverse_mass);
        let ((moment_ax, spin_ax), (moment_bx, spin_bx)) = (self.a.turning(first), self.b.turning(first));
        let ((moment_ay, spin_ay), (moment_by, spin_by)) = (self.a.turning(second), self.b.turning(second));
        let xx = first.dot(inverse_mass.times(first)) + (moment_ax.dot(spin_ax) + moment_bx.dot(spin_bx));
        let xy = second.dot(inverse_mass.times(first)) + (moment_ay.dot(spin_ax) + moment_by.dot(spin_bx));
        let yy = second.dot(inverse_mass.times(second)) + (moment_ay.dot(spin_ay) + moment_by.dot(spin_by));
        let velocity = self.velocity();
        let speed_x = first.dot(velocity) - wanted[0] + softness * (xx * old[0] + xy * old[1]);
        let speed_y = second.dot(velocity) - wanted[1] + softness * (xy * old[0] + yy * old[1]);
        // One mass for both tangents keeps the impulse of a sliding contact opposite to its velocity.
        let unevenness = (xx - yy) * 0.5;
        let mobility = (xx + yy) * 0.5 + (unevenness * unevenness + xy * xy).sqrt();
        let (mass, [mut x, mut y]) = (reciprocals(mobility), old);
        for _ in 0..POINT_SWEEPS {
            let (more_x, more_y) = (x - old[0], y - old[1]);
            let speed = [speed_x + xx * more_x + xy * more_y, speed_y + xy * more_x + yy * more_y];
            [x, y] = shortened([x - mass * speed[0], y - mass * speed[1]], limit);
        }
        let [x, y] = [lanes.select(x, old[0]), lanes.select(y, old[1])];
        let (more_x, more_y) = (x - old[0], y - old[1]);
        let (impulse, (a, b)) = (first * more_x + second * more_y, (&mut self.a, &mut self.b));
        a.change = (a.change.0 + a.inverse_mass.times(impulse), a.change.1 + (spin_ax * more_x + spin_ay * more_y));
        b.change = (b.change.0 - b.inverse_mass.times(impulse), b.change.1 - (spin_bx * more_x + spin_by * more_y));
        ([x, y], mobility)
    }

    #[inline(always)]
    fn apply_torque(&mut self, torque: Vectors<S>) {
        self.a.apply_torque(torque);
        self.b.apply_torque(-torque);
    }

    #[inline(always)]
    fn resist_rolling(&mut self, lanes: Flags<S>, inverse_inertia: Symmetric<S>, load: Reals<S>) {
        let Some((old, arm)) = self.rolling else { return };
        let Symmetric { diagonal: d, products: p } = inverse_inertia;
        let [xy, xz, yz] = [p.x.abs(), p.y.abs(), p.z.abs()];
        let bound = (d.x + xy + xz).at_least(xy + d.y + yz).at_least(xz + yz + d.z);
        let new = old - self.spin() * reciprocals(bound);
        let new = Vectors::select(lanes & arm.simd_gt(0.0), new * shortening(new.dot(new), arm * load), old);
        self.apply_torque(new - old);
        self.rolling = Some((new, arm));
    }

    /// While it grips, friction is a soft spring like the normal's, back to where the grip began. So a slip that an
    /// unconverged solve lets through is taken back, and a stack's swaying is damped. A conveyor takes that place along.
    #[inline(always)]
    pub fn solve_friction(&mut self, pass: Pass, was_loaded: Flags<S>, (shift, turn): (Vectors<S>, Vectors<S>)) {
        let Self { normal, first, second, impulses, u, v, friction, friction_impulse: old, .. } = *self;
        let (lanes, h) = (was_loaded | self.is_loaded(), self.params.h);
        let (load, inverse_inertia) = (sum(impulses), self.a.inverse_inertia + self.b.inverse_inertia);
        self.resist_rolling(lanes, inverse_inertia, load);

        let moved = Vectors::new(first.dot(shift), second.dot(shift), normal.dot(turn));
        let belt = self.b.surface_velocity();
        let belt = [first.dot(belt), second.dot(belt)];
        let stretch = Vectors::select(was_loaded, self.grip - moved, self.none());
        let (gain, softness, carried) = if pass == Pass::Push { (PUSH / h, YIELD, h) } else { (0.0, 0.0, 0.0) };
        let wanted = stretch * self.all(gain);

        let limit = friction * sum(points!(i => impulses[i] * (u[i] * u[i] + v[i] * v[i]).sqrt()));
        let twist_mobility = normal.dot(inverse_inertia * normal);
        let twist = old.z * (1.0 - softness) + reciprocals(twist_mobility) * (wanted.z - normal.dot(self.spin()));
        let twist = lanes.select(twist.at_most(limit).at_least(-limit), old.z);
        self.apply_torque(normal * (twist - old.z));

        let wanted = [wanted.x + belt[0], wanted.y + belt[1]];
        let ([x, y], mobility) = self.slide(lanes, [old.x, old.y], wanted, softness, friction * load);
        self.friction_impulse = Vectors::new(x, y, twist);

        // A grip is dragged along, to where its spring gives no more than friction can.
        let give = YIELD / PUSH * h;
        let [x, y] = shortened([stretch.x, stretch.y], give * friction * load * mobility);
        let reach = give * limit * twist_mobility;
        let kept =
            Vectors::new(x + belt[0] * carried, y + belt[1] * carried, stretch.z.at_most(reach).at_least(-reach));
        self.grip = Vectors::select(lanes, moved + kept, self.grip);
    }
}
