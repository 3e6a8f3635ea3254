//! The impulses that keep a contact's points apart.

use super::{Contacts, Points, any, least, sum};
use crate::{cpu::solve::change::Pass, geometry::lanes::*, layout::*};

/// How a contact gives way to a push.
pub struct Mobility<S: Simd> {
    /// Takes a push to the change that it makes in `parting`.
    pub matrix: Symmetric<S>,
    /// The change of speed at every point under a unit impulse at each.
    columns: [Points<S>; 4],
}

impl<S: Simd> Contacts<'_, S> {
    #[inline(always)]
    fn mobility(&self) -> Mobility<S> {
        let Self { normal, first, second, ref a, ref b, .. } = *self;
        let ((moment_a, spin_a), (moment_b, spin_b)) = (a.turning(normal), b.turning(normal));
        let straight = normal.dot((a.inverse_mass + b.inverse_mass).times(normal));
        let (spin, inverse_inertia) = (spin_a + spin_b, a.inverse_inertia + b.inverse_inertia);
        let (about_first, about_second) = (inverse_inertia * first, inverse_inertia * second);
        let pushed = straight + (moment_a.dot(spin_a) + moment_b.dot(spin_b));
        let matrix = Symmetric {
            diagonal: Vectors::new(pushed, second.dot(about_second), first.dot(about_first)),
            products: Vectors::new(-second.dot(spin), first.dot(spin), -first.dot(about_second)),
        };
        let columns = points!(i => self.at_points(matrix * Vectors::new(self.all(1.0), self.u[i], self.v[i])));
        Mobility { matrix, columns }
    }

    /// The impulses, none negative, that make up what each point's speed apart is `short` of. One step for all the
    /// points at once, which is exact for a hit that is square on, is followed by sweeps of projected Gauss-Seidel.
    #[inline(always)]
    pub fn settle(&self, mobility: &Mobility<S>, old: Points<S>, short: Points<S>, sweeps: u32) -> Points<S> {
        let (used, columns) = (points!(i => self.separations[i].simd_lt(UNUSED / 2.0)), &mobility.columns);
        let masses = points!(i => reciprocals(columns[i][i]));
        let short = points!(i => used[i].select(short[i], self.all(-UNUSED)));

        let step = points!(i => (masses[i] * short[i]).at_least(-old[i]));
        let (lone, has_several) = (points!(i => old[i] + step[i]), used[1] | used[2] | used[3]);
        if !has_several.any_true() {
            return lone;
        }
        let effect = self.at_points(mobility.matrix * self.push_of(step));
        let share = sum(points!(i => step[i] * short[i])) * reciprocals(sum(points!(i => step[i] * effect[i])));
        let share = share.at_least(0.0).at_most(1.0);
        let mut impulses = points!(i => old[i] + step[i] * share);
        let mut short = points!(i => short[i] - effect[i] * share);
        for _ in 0..sweeps {
            for at in 0..4 {
                let change = (masses[at] * short[at]).at_least(-impulses[at]);
                impulses[at] += change;
                short = points!(i => short[i] - columns[at][i] * change);
            }
        }
        points!(i => has_several.select(impulses[i], lone[i]))
    }

    #[inline(always)]
    pub fn solve_points(&mut self, pass: Pass, was_loaded: Flags<S>, moved: (Vectors<S>, Vectors<S>), loads: &[Load]) {
        let (opened, old, params) = (self.at_points(self.reduce(moved.0, moved.1)), self.impulses, self.params);
        let gaps = points!(i => self.separations[i] + opened[i] - self.rest_offset);
        let parting = self.at_points(self.parting());
        let mut may_bounce = !was_loaded & self.restitution.simd_gt(0.0);
        if may_bounce.any_true() {
            may_bounce &= !self.is_jammed(gaps, parting);
        }
        // The least speed apart. An open gap may close within the substep, and no further.
        let mut wanted = points!(i => gaps[i].at_least(0.0) * (-1.0 / params.h));
        if pass == Pass::Push {
            wanted = points!(i => wanted[i] - gaps[i].at_most(0.0) * (PUSH / params.h));
        } else {
            // What has not yet landed, or may bounce, is left for the next push.
            let waits = points!(i => (may_bounce | gaps[i].simd_gt(0.0)) & old[i].simd_eq(0.0));
            wanted = points!(i => waits[i].select(self.all(-UNUSED), wanted[i]));
        }
        self.acted = was_loaded | any(points!(i => !parting[i].simd_ge(wanted[i])));
        if !self.acted.any_true() {
            return;
        }
        let mobility = self.mobility();
        if pass == Pass::Push {
            if (may_bounce & self.acted).any_true() {
                self.bounce(may_bounce & self.acted, &mobility, gaps, loads);
            }
            wanted = points!(i => (wanted[i] - YIELD * old[i] * mobility.columns[i][i]).at_most(MAX_PUSH_SPEED));
        }
        let new = self.settle(&mobility, old, points!(i => wanted[i] - parting[i]), POINT_SWEEPS);
        self.impulses = points!(i => (self.acted & !self.bounced).select(new[i], old[i]));
        if params.has(WITH_IMPACT_EVENTS) {
            let landed = points!(i => old[i].simd_eq(0.0) & self.impulses[i].simd_gt(0.0));
            // What only other contacts' warm starts drive at it is pressure, and no blow.
            let free = self.at_points(self.free_parting());
            let speeds = points!(i => landed[i].select(parting[i].at_least(free[i]), self.all(0.0)));
            self.impact_speed = (-least(speeds)).at_least(self.impact_speed);
        }
        self.apply_push(self.push_of(points!(i => self.impulses[i] - old[i])));
    }
}
