//! Fixes new joints to their bodies, and turns each to the world's axes before a solve.

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::tasks::{MIN_TASK, Tasks};
use crate::{backend::State, layout::*, portable::Rotate};

pub fn edit(state: &mut State, edits: &[Joint]) {
    for edit in edits {
        let index = edit.index as usize;
        state.joints.resize(state.joints.len().max(index + 1), Joint::default());
        let old = state.joints[index];
        state.joints[index] = match edit.flags {
            0 => Joint::default(),
            JOINT_ALIVE => changed(old, *edit),
            flags if flags & JOINT_REFIT != 0 => refitted(old, edit),
            _ => fastened(edit, &state.bodies),
        };
        [old, state.joints[index]].iter().for_each(|joint| state.parking.disturb_joint(edit.index, joint));
    }
}

fn changed(mut joint: Joint, mut edit: Joint) -> Joint {
    // A limit that has moved no longer holds what it did.
    joint.turn.limit_impulse *= f32::from(edit.turn.high == UNCHANGED);
    joint.travel.limit_impulse *= f32::from(edit.travel.high == UNCHANGED);
    joint.settings().zip(edit.settings()).filter(|(_, new)| **new != UNCHANGED).for_each(|(old, new)| *old = *new);
    joint
}

fn refitted(joint: Joint, edit: &Joint) -> Joint {
    let [anchor_a, anchor_b] = [joint.anchor_a - edit.anchor_a, joint.anchor_b - edit.anchor_b];
    let mut joint = Joint { anchor_a, anchor_b, impulse: Vec3::ZERO, moment: Vec3::ZERO, ..joint };
    joint.turn.let_go();
    joint.travel.let_go();
    if edit.flags & JOINT_REVERSE == 0 {
        return joint;
    }
    // As in `bake::joints::reversed`.
    let turned = |frame: Quat| frame * Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
    Joint {
        a: joint.b,
        b: joint.a,
        flags: joint.flags ^ if joint.kind == JOINT_WHEEL { JOINT_RAIL_A } else { 0 },
        anchor_a: anchor_b,
        anchor_b: anchor_a,
        frame_a: turned(joint.frame_b),
        frame_b: turned(joint.frame_a),
        rail: joint.rail.with_x(0.0 - joint.rail.x),
        steer: 0.0 - joint.steer,
        ..joint
    }
}

/// Marks the bonds within the edit's radius of its point.
pub fn sever(state: &mut State, reach: &Edit) {
    let bonds = state.joints.par_iter_mut().with_min_len(MIN_TASK);
    let severed = bonds.filter(|joint| joint.holds() && joint.kind == JOINT_BOND).filter_map(|bond| {
        let a = &state.bodies[bond.a as usize];
        let away = (a.tile - reach.tile).as_vec3() + (a.offset + a.rotation.rotate(bond.anchor_a) - reach.value);
        bond.flags |= if away.length() < reach.radius && a.is(DYNAMIC) { JOINT_SEVERED } else { 0 };
        (bond.flags & JOINT_SEVERED != 0).then_some(&*bond)
    });
    severed.collect::<Vec<_>>().into_iter().for_each(|bond| state.parking.disturb_joint(bond.index, bond));
}

fn fastened(new: &Joint, bodies: &[Body]) -> Joint {
    let [a, b] = [new.a, new.b].map(|slot| &bodies[slot as usize]);
    let from_tile = |body: &Body| (body.tile - new.tile).as_vec3() + body.offset;
    let end = |body: &Body, anchor: Vec3, is_own: u32| match new.flags & is_own {
        0 => anchor,
        _ => from_tile(body) + body.rotation.rotate(anchor),
    };
    let (end_a, end_b) = (end(a, new.anchor_a, JOINT_CENTRE_A), end(b, new.anchor_b, JOINT_CENTRE_B));
    // Any but a distance joint is where one of its ends is, unless it is given both.
    let (end_a, end_b) = match new.flags & (JOINT_CENTRE_A | JOINT_CENTRE_B) {
        _ if new.kind == JOINT_DISTANCE || new.flags & JOINT_TWO_ENDS != 0 => (end_a, end_b),
        JOINT_CENTRE_B => (end_b, end_b),
        _ => (end_a, end_a),
    };
    let frame = match new.flags & (JOINT_AXES_A | JOINT_AXES_B) {
        JOINT_AXES_A => a.rotation * new.frame_a,
        JOINT_AXES_B => b.rotation * new.frame_a,
        _ => new.frame_a,
    };
    let or_length = |limit: f32| if new.kind == JOINT_DISTANCE && limit < 0.0 { end_a.distance(end_b) } else { limit };
    let [low, high, rest] = [new.travel.low, new.travel.high, new.travel.rest].map(or_length);
    let to_world = new.a == new.b;
    Joint {
        flags: new.flags & (JOINT_ALIVE | JOINT_COLLIDES | JOINT_RAIL_A),
        anchor_a: a.rotation.inverse().rotate(end_a - from_tile(a)),
        anchor_b: if to_world { end_b } else { b.rotation.inverse().rotate(end_b - from_tile(b)) },
        frame_a: a.rotation.inverse() * frame,
        frame_b: if to_world { frame } else { b.rotation.inverse() * frame },
        travel: Freedom {
            low,
            high,
            rest,
            measure: if new.kind == JOINT_DISTANCE { end_a.distance(end_b) } else { 0.0 },
            ..new.travel
        },
        ..*new
    }
}

pub fn prepare(state: &mut State, h: f32) {
    state.live.joints.pick(&mut state.joints).tasks(MIN_TASK).for_each(|joint| {
        joint.in_tree = 0;
        if !joint.holds() {
            return;
        }
        let [a, b] = [joint.a, joint.b].map(|slot| &state.bodies[slot as usize]);
        if joint.flags & JOINT_SEVERED != 0 && a.is(DYNAMIC) {
            joint.set_broken();
        }
        let [frame_a, frame_b] = joint.frames();
        (joint.world_anchor_a, joint.axes_a) = (a.rotation.rotate(joint.anchor_a), a.rotation * frame_a);
        (joint.between, joint.world_anchor_b, joint.axes_b) = match joint.a == joint.b {
            true => ((a.tile - joint.tile).as_vec3() + (a.offset - joint.anchor_b), Vec3::ZERO, frame_b),
            false => (a.relative_to(b), b.rotation.rotate(joint.anchor_b), b.rotation * frame_b),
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
