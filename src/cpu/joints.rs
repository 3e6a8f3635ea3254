//! Fixes new joints to their bodies, and turns each to the world's axes before a solve.

use glam::Vec3;
use rayon::prelude::*;

use super::MIN_TASK;
use crate::{backend::State, layout::*};

pub fn edit(state: &mut State, edits: &[Joint]) {
    for edit in edits {
        let index = edit.index as usize;
        state.joints.resize(state.joints.len().max(index + 1), Joint::default());
        let old = state.joints[index];
        state.joints[index] = match edit.flags {
            0 => Joint::default(),
            JOINT_ALIVE => changed(old, *edit),
            _ => fastened(edit, &state.bodies),
        };
    }
}

fn changed(mut joint: Joint, mut edit: Joint) -> Joint {
    // A limit that has moved no longer holds what it did.
    joint.turn.limit_impulse *= f32::from(edit.turn.high == UNCHANGED);
    joint.travel.limit_impulse *= f32::from(edit.travel.high == UNCHANGED);
    joint.settings().zip(edit.settings()).filter(|(_, new)| **new != UNCHANGED).for_each(|(old, new)| *old = *new);
    joint
}

fn fastened(new: &Joint, bodies: &[Body]) -> Joint {
    let [a, b] = [new.a, new.b].map(|slot| &bodies[slot as usize]);
    let from_tile = |body: &Body| (body.tile - new.tile).as_vec3() + body.offset;
    let end_a = if new.flags & JOINT_CENTRE_A == 0 { new.anchor_a } else { from_tile(a) };
    let end_b = match new.flags & JOINT_CENTRE_B {
        0 => new.anchor_b,
        _ => from_tile(b),
    };
    // Only a distance joint has two ends. Any other is where one of them is.
    let (end_a, end_b) = match new.kind {
        JOINT_DISTANCE => (end_a, end_b),
        _ if new.flags & JOINT_CENTRE_B != 0 => (end_b, end_b),
        _ => (end_a, end_a),
    };
    let or_length = |limit: f32| if new.kind == JOINT_DISTANCE && limit < 0.0 { end_a.distance(end_b) } else { limit };
    let [low, high, rest] = [new.travel.low, new.travel.high, new.travel.rest].map(or_length);
    let to_world = new.a == new.b;
    Joint {
        flags: new.flags & (JOINT_ALIVE | JOINT_COLLIDES | JOINT_RAIL_A),
        anchor_a: a.rotation.inverse() * (end_a - from_tile(a)),
        anchor_b: if to_world { end_b } else { b.rotation.inverse() * (end_b - from_tile(b)) },
        frame_a: a.rotation.inverse() * new.frame_a,
        frame_b: if to_world { new.frame_a } else { b.rotation.inverse() * new.frame_a },
        travel: Freedom { low, high, rest, measure: end_a.distance(end_b), ..new.travel },
        ..*new
    }
}

pub fn prepare(state: &mut State, h: f32) {
    state.joints.par_iter_mut().with_min_len(MIN_TASK).for_each(|joint| {
        joint.in_tree = 0;
        if !joint.holds() {
            return;
        }
        let [a, b] = [joint.a, joint.b].map(|slot| &state.bodies[slot as usize]);
        let [frame_a, frame_b] = joint.frames();
        (joint.world_anchor_a, joint.axes_a) = (a.rotation * joint.anchor_a, a.rotation * frame_a);
        (joint.between, joint.world_anchor_b, joint.axes_b) = match joint.a == joint.b {
            true => ((a.tile - joint.tile).as_vec3() + (a.offset - joint.anchor_b), Vec3::ZERO, frame_b),
            false => (a.relative_to(b), b.rotation * joint.anchor_b, b.rotation * frame_b),
        };
        joint.turn.prepare(h);
        joint.travel.prepare(h);
        if joint.kind == JOINT_BALL {
            joint.moment = joint.moment.clamp_length_max(joint.friction * h);
        }
        [joint.tension, joint.bending] = joint.load().into();
        (joint.given, joint.given_a, joint.given_b) = Default::default();
    });
}
