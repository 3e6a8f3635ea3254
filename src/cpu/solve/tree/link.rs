//! One joint of a tree, and what it does to its bodies in a pass.

use glam::{Mat3A, Vec2, Vec3A};

use super::{
    Attempt,
    body::{Moving, TreeBody},
    elimination::{Eliminated, Spatial},
    rows::{JointPose, JointRows, Sway},
};
use crate::{
    cpu::solve::change::{Change, Pass},
    dynamics::SolverBody,
    layout::*,
};

pub struct Link<'a> {
    joint: &'a mut Joint,
    pose: JointPose,
    /// The entries of `a` and `b`, and which of them is the parent.
    ends: [Option<usize>; 2],
    parent: usize,
    /// What `b` does, if it is not one of the tree's bodies.
    outside: &'a SolverBody,
    /// The load that its bodies had their inertia for before this pass.
    last_load: Vec2,
    /// What a distance joint's own added inertia has given `a` in this pass.
    swayed: Vec3A,
}

/// What the way from the leaves to the root keeps of a link, for the way back.
#[derive(Default)]
pub struct Factor {
    rows: JointRows,
    eliminated: Eliminated,
}

impl<'a> Link<'a> {
    /// `None` if it does not act in this step.
    #[inline]
    pub fn new(entry: &TreeEntry, joint: &'a mut Joint, outside: &'a SolverBody, bodies: &[TreeBody]) -> Option<Self> {
        let mut ends = [Some(entry.parent as usize), (entry.child != NONE).then_some(entry.child as usize)];
        let parent = usize::from(bodies[entry.parent as usize].slot != joint.a);
        ends.swap(0, parent);
        let body = |side: usize| ends[side].map_or(outside, |end| bodies[end].moving);
        let (a, b) = (body(0), body(1));
        (joint.in_tree != 0 && (a.flags | b.flags) & DYNAMIC != 0).then(|| {
            let (pose, last_load) = (JointPose::new(joint, a, b), Vec2::new(joint.tension, joint.bending));
            Self { joint, pose, ends, parent, outside, last_load, swayed: Vec3A::ZERO }
        })
    }

    pub fn holds(&self) -> bool {
        self.joint.holds()
    }

    fn total(&self) -> Spatial {
        let (linear, angular) = self.joint.total(&self.pose.directions);
        Spatial { linear, angular }
    }

    /// Gives `a` an impulse and its moment about `a`'s centre, and `b` the reverse of the same about its own.
    fn give(&mut self, impulse: Vec3A, moments: [Vec3A; 2], bodies: &mut [TreeBody]) {
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            let Some(body) = self.ends[side].map(|end| &mut *bodies[end].moving) else { continue };
            let (linear, angular) = (body.inverse_masses() * impulse, body.inverse_inertia() * moments[side]);
            Change { linear, angular, bounce: None }.apply(body, sign);
        }
        self.joint.add_given(impulse, moments);
    }

    /// Of an impulse at the joint, about each centre.
    fn moments(&self, impulse: Spatial) -> [Vec3A; 2] {
        [impulse.about(self.pose.arms[0]).angular, impulse.about(self.pose.arms[1]).angular]
    }

    fn apply(&mut self, impulse: Spatial, bodies: &mut [TreeBody]) {
        self.give(impulse.linear, self.moments(impulse), bodies);
    }

    /// Measures it. All but a relax move the impulse that the bodies have been given again to where it now acts.
    pub fn open(&mut self, bodies: &mut [TreeBody], pass: Pass, h: f32) {
        let JointPose { axes, gap, directions, .. } = self.pose;
        self.joint.measure(axes, gap, directions.line, if pass == Pass::Relax { h } else { 0.0 });
        if pass != Pass::Relax {
            let (total, [given, given_a, given_b]) = (self.total(), self.joint.given());
            let [about_a, about_b] = self.moments(total);
            self.give(total.linear - given, [about_a - given_a, about_b - given_b], bodies);
        }
        if pass == Pass::Push {
            // The relax keeps the push's inertia, or the two together would not keep energy.
            [self.joint.tension, self.joint.bending] = self.joint.load().into();
        }
    }

    /// Forgets the inertia that this pass has added.
    pub fn restore_load(&mut self) {
        [self.joint.tension, self.joint.bending] = self.last_load.into();
    }

    /// h times the load that its bodies have inertia for, and the part of that which is new. Inertia that is new has
    /// no momentum, or a chain that snaps taut would gain energy.
    fn weighed_load(&self, attempt: Attempt) -> (Vec2, Vec2) {
        let load = Vec2::new(self.joint.tension, self.joint.bending);
        let new = attempt.damping.map_or(Vec2::ZERO, |damping| (load - self.last_load).max(load * damping));
        (load * attempt.h, new * attempt.h)
    }

    /// Adds h² times the stiffness that its load gives its bodies: a loaded joint turns them back into line.
    pub fn stiffen(&self, bodies: &mut [TreeBody], attempt: Attempt) {
        // A lone body that is pinned to the world can only swing about its pin, which needs no help.
        if bodies.len() == 1 && self.joint.kind != JOINT_DISTANCE {
            return;
        }
        let (load, new) = self.weighed_load(attempt);
        for (end, arm) in self.ends.into_iter().zip(self.pose.arms) {
            let Some(body) = end.map(|end| &mut bodies[end]) else { continue };
            let (unit, length) = (arm.normalize_or_zero(), arm.length());
            let along = Mat3A::from_cols(unit * unit.x, unit * unit.y, unit * unit.z);
            body.share += Mat3A::IDENTITY * (load.x * length + load.y) - along * (load.x * length);
            body.new_inertia += 2.0 * new.x * length + 3.0 * new.y;
        }
    }

    /// Times a distance joint's impulse and h, this is (ω h)² for its ends' vibration across it.
    fn sway_pace(&self, bodies: &[TreeBody]) -> f32 {
        let inverse_mass: f32 = self.ends.into_iter().flatten().map(|end| bodies[end].moving.inverse_mass).sum();
        if self.joint.kind == JOINT_DISTANCE { 2.0 * inverse_mass / self.pose.gap.length().max(1e-4) } else { 0.0 }
    }

    /// A distance joint has no body of its own to add inertia to, so it resists being turned itself.
    fn sway(&self, bodies: &[TreeBody], attempt: Attempt) -> Option<Sway> {
        let (load, new) = self.weighed_load(attempt);
        let pace = load.x * self.sway_pace(bodies);
        (pace > 1.0).then(|| {
            let share = 1.0 - 1.0 / pace;
            let give = self.pose.gap.length() / (load.x * share).max(1e-3 * load.x);
            Sway { give, share, new: new.x / load.x, given: self.swayed }
        })
    }

    /// Raises the load that its bodies have inertia for, and says so, if they could otherwise blow up.
    pub fn tighten(&mut self, bodies: &[TreeBody], h: f32) -> bool {
        let of_end = |(end, arm): (Option<usize>, Vec3A)| {
            Some(Vec2::new(arm.length(), 1.0) * bodies[end?].moving.inverse_diagonal.max_element())
        };
        // Times a load, about (ω h)² for the fastest vibration that it would give its bodies alone.
        let turning: Vec2 = self.ends.into_iter().zip(self.pose.arms).filter_map(of_end).sum();
        let pace = (turning + Vec2::X * self.sway_pace(bodies)) * h;
        let (load, old) = (self.joint.load(), Vec2::new(self.joint.tension, self.joint.bending));
        let is_tighter = load.dot(pace) > (1.5 * old.dot(pace)).max(2.0);
        if is_tighter {
            [self.joint.tension, self.joint.bending] = load.max(old).into();
        }
        is_tighter
    }

    fn parent(&self) -> usize {
        self.ends[self.parent].expect("a parent is in the tree")
    }

    pub fn eliminate(&self, Factor { rows, eliminated }: &mut Factor, bodies: &mut [TreeBody], attempt: Attempt) {
        let outside;
        let ends = [
            &bodies[self.ends[0].expect("`a` is in the tree")].state,
            match self.ends[1] {
                Some(end) => &bodies[end].state,
                None => {
                    outside = Moving::outside(self.outside, attempt.h);
                    &outside
                }
            },
        ];
        rows.set(self.joint, &self.pose, ends, self.sway(bodies, attempt), attempt);
        let (mobility, velocity) = eliminated.set(rows, &self.pose.arms, ends, self.parent);
        let parent = &mut bodies[self.parent()];
        (parent.state.mobility, parent.state.velocity) = (mobility, velocity);
        parent.note_rounding();
    }

    /// Finds its impulse, given what later joints did to its parent. Returns whether a bound cut that short.
    pub fn substitute(&mut self, Factor { rows, eliminated }: &Factor, bodies: &mut [TreeBody], h: f32) -> bool {
        let wanted = eliminated.impulse(rows, bodies[self.parent()].later);
        let (impulse, is_cut) = rows.keep(self.joint, &self.pose, wanted, h);
        self.swayed += impulse.linear;
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            if let Some(end) = self.ends[side] {
                bodies[end].later = bodies[end].later + impulse.about(self.pose.arms[side]) * sign;
            }
        }
        self.apply(impulse, bodies);
        is_cut
    }

    pub fn overload(&self, h: f32) -> f32 {
        self.joint.overload(&self.pose.directions, h)
    }

    /// Breaks it, and takes back what it passed on beyond its strength.
    pub fn give_way(&mut self, overload: f32, bodies: &mut [TreeBody]) {
        self.apply(self.total() * (1.0 / overload - 1.0), bodies);
        self.joint.set_broken();
    }
}
