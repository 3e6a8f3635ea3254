//! The second half of the narrowphase: each contact's points, with the impulses that it had in the last step.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{GRAIN, axes::Meeting};
use crate::{
    backend::State,
    geometry::{
        collide::{self, Patch, Piece},
        math::tangents,
    },
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let mut pair_of = vec![0; state.segments[DORMANT as usize].end];
    for (index, pair) in state.pairs.iter_mut().enumerate().filter(|(_, pair)| pair.is(PAIR_CONTACT)) {
        let first = state.segments[(pair.contact >> SEGMENT_SHIFT) as usize].start as u32;
        pair.contact = first + (pair.contact & ((1 << SEGMENT_SHIFT) - 1));
        pair_of[pair.contact as usize] = index;
    }
    let mut contacts = std::mem::take(&mut state.contacts);
    let make = |(place, &index): (usize, &usize)| {
        if state.pairs[index].joint().is_some() {
            return Contact::for_joint(&state.pairs[index]);
        }
        let dormant = state.segments[DORMANT as usize].contains(&place);
        contact(state, &Meeting::new(state, &state.pairs[index], params), &state.axes[index], dormant, params)
    };
    pair_of.par_iter().enumerate().with_min_len(GRAIN).map(make).collect_into_vec(&mut contacts);
    state.contacts = contacts;
}

fn contact(state: &State, meeting: &Meeting, axis: &Axis, dormant: bool, params: &Params) -> Contact {
    let mut contact = match meeting.old_contact() {
        Some(old) if meeting.pair.is(PAIR_REUSED) => meeting.follow(old),
        Some(old) if old.normal.dot(axis.normal) > ALIKE => warm(fresh(meeting, axis), &meeting.follow(old)),
        _ => fresh(meeting, axis),
    };
    if dormant {
        return contact;
    }
    let [fall_a, fall_b] = [contact.a, contact.b].map(|slot| state.loads[slot as usize].fall);
    contact.closing_acceleration = contact.normal.dot(fall_b - fall_a);
    contact.total_impulse = 0.0;
    contact.age += params.dt;
    contact.rest_offset = rest_offset(&contact, params).clamp(0.0, MAX_REST_OFFSET * meeting.size);
    contact
}

/// Moves the offset toward the one at which the load-bearing points just touch.
fn rest_offset(contact: &Contact, params: &Params) -> f32 {
    let share = |time: f32| (params.dt / time).min(0.1);
    let load = contact.impulses.element_sum();
    if load <= 0.0 {
        return contact.rest_offset * (1.0 - share(REST_TIME));
    }
    let sunk = -contact.impulses.dot(contact.separations) / load;
    let youth = if sunk > 0.0 { (2.0 - 2.0 * contact.age / SETTLING_TIME).clamp(0.0, 1.0) } else { 1.0 };
    let is_level = contact.normal.dot(params.up).abs() > LEVEL;
    contact.rest_offset + sunk * if is_level { share(LEVEL_REST_TIME) } else { youth * share(REST_TIME) }
}

fn patch(meeting: &Meeting, axis: &Axis) -> Patch {
    let (a, b) = meeting.pieces();
    let closed = -axis.time * meeting.travel.dot(axis.normal);
    let least = axis.separation - closed;
    let mut patch =
        Patch::new(axis.normal, (meeting.reach(axis.normal) - closed).max(least + MARGIN * meeting.size), meeting.size);
    if a.kind != SPHERE && b.kind != SPHERE {
        let plane = (b.kind == PLANE || meeting.pair.is(PAIR_WHOLE_PLANE)).then_some(axis.point);
        collide::clip(&a.moved(meeting.travel * axis.time), &b, plane, &mut patch);
    }
    // The faces that were cut may miss the nearest point, as when two edges cross.
    if !meeting.pair.is(PAIR_FACE_ONLY) && patch.least_gap() > least + 2.0 * meeting.tolerance(SLOP) {
        patch.add(axis.point, least);
    }
    patch.reduce();
    patch
}

fn fresh(meeting: &Meeting, axis: &Axis) -> Contact {
    let (a, b, normal) = (meeting.a, meeting.b, axis.normal);
    let (patch, moved) = (patch(meeting, axis), meeting.travel * axis.time);
    // Friction acts amid the points that are nearest to touching.
    let weight = |point: &Vec4| (1.0 - (point.w - patch.least_gap()) / (MARGIN * meeting.size)).max(0.0);
    let total: f32 = patch.points().iter().map(weight).sum();
    let centre = patch.points().iter().map(|point| *point * weight(point) / total).sum::<Vec4>();
    let (Piece { radius: ours, .. }, Piece { radius: theirs, .. }) = meeting.pieces();
    let round_radius = if ours > 0.0 && theirs > 0.0 { ours.min(theirs) } else { ours.max(theirs) };
    let bouncy = a.is(BOUNCY) || b.is(BOUNCY);
    let mut contact = Contact {
        a: meeting.pair.a,
        b: meeting.pair.b,
        friction: if bouncy { 0.0 } else { (a.friction * b.friction).sqrt() },
        restitution: if bouncy { 1.0 } else { a.restitution.max(b.restitution) },
        normal,
        arm_a: centre.truncate() + normal * centre.w - moved,
        arm_b: centre.truncate() - b.relative_to(a),
        rolling_arm: a.rolling_friction.max(b.rolling_friction) * round_radius,
        separations: Vec4::splat(UNUSED),
        // With no points it is not worth keeping.
        drift: if total > 0.0 { 0.0 } else { UNUSED },
        ..Contact::default()
    };
    let (first, second) = tangents(normal);
    for (i, point) in patch.points().iter().enumerate() {
        let from_centre = (*point - centre).truncate();
        (contact.u[i], contact.v[i]) = (first.dot(from_centre), second.dot(from_centre));
        contact.separations[i] = point.w - moved.dot(normal);
    }
    contact
}

/// Each old point hands its impulse to the nearest new one, so that the load is kept whole.
fn warm(mut contact: Contact, old: &Contact) -> Contact {
    let place = |of: &Contact, i: usize| {
        let (first, second) = tangents(of.normal);
        of.arm_a + first * of.u[i] + second * of.v[i]
    };
    let used = (0..4).filter(|&i| contact.separations[i] < UNUSED / 2.0).count();
    if used == 0 {
        return contact;
    }
    for from in (0..4).filter(|&i| old.impulses[i] > 0.0) {
        let distance = |i: usize| place(&contact, i).distance_squared(place(old, from));
        let nearest = (0..used).fold(0, |best, next| if distance(next) < distance(best) { next } else { best });
        contact.impulses[nearest] += old.impulses[from];
    }
    let ((old_first, old_second), (first, second)) = (tangents(old.normal), tangents(contact.normal));
    let turned = |along: Vec3| {
        let flat = old_first * along.x + old_second * along.y;
        Vec3::new(first.dot(flat), second.dot(flat), along.z)
    };
    Contact {
        friction_impulse: turned(old.friction_impulse),
        grip: turned(old.grip),
        rolling_impulse: old.rolling_impulse,
        rest_offset: old.rest_offset,
        age: old.age,
        total_impulse: old.total_impulse,
        ..contact
    }
}
