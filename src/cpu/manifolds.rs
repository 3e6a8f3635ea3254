//! The second half of the narrowphase: each contact's points, with the impulses that it had in the last step.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{
    narrowphase::{PairContext, look_ahead},
    tasks::{Disjoint, MIN_TASK, Tasks},
};
use crate::{
    backend::State,
    geometry::{
        collide::{self, Facet, Patch, Piece},
        math::tangents,
        surfaces,
    },
    layout::*,
    portable::Dot,
};

pub fn run(state: &mut State, params: &Params) {
    let (mut pairs, mut manifolds) = (std::mem::take(&mut state.pairs), std::mem::take(&mut state.manifolds));
    manifolds.resize(state.segments[DORMANT as usize].end, Manifold::default());
    let places = Disjoint::new(&mut manifolds);
    let make = |pair: &mut Pair, axis: &Axis| {
        let segment = pair.manifold >> SEGMENT_SHIFT;
        pair.manifold = state.segments[segment as usize].start as u32 + (pair.manifold & ((1 << SEGMENT_SHIFT) - 1));
        // SAFETY: each contact has a place of its own.
        *unsafe { places.get_mut(pair.manifold as usize) } = match pair.joint() {
            Some(_) => Manifold::for_joint(pair),
            None => manifold(&PairContext::new(state, pair, params), axis, segment == DORMANT, params),
        };
    };
    pairs.par_chunks_mut(MIN_TASK).zip(state.axes.par_chunks(MIN_TASK)).tasks(1).for_each(|(pairs, axes)| {
        for (index, axis) in axes.iter().enumerate() {
            look_ahead(state, &pairs[index..]);
            if pairs[index].is(PAIR_CONTACT) {
                make(&mut pairs[index], axis);
            }
        }
    });
    (state.pairs, state.manifolds) = (pairs, manifolds);
}

#[inline(always)]
fn manifold(context: &PairContext, axis: &Axis, dormant: bool, params: &Params) -> Manifold {
    let mut manifold = match context.old_manifold() {
        Some(old) if context.pair.is(PAIR_REUSED) => context.follow(old),
        Some(old) => warm(fresh(context, axis), &context.follow(old)),
        None => fresh(context, axis),
    };
    if dormant {
        return manifold;
    }
    (manifold.total_impulse, manifold.impact_speed) = (0.0, 0.0);
    manifold.age += params.dt;
    manifold.rest_offset = rest_offset(&manifold, params).clamp(0.0, MAX_REST_OFFSET * context.size);
    manifold
}

/// Moves the offset toward the one at which the load-bearing points just touch.
fn rest_offset(manifold: &Manifold, params: &Params) -> f32 {
    let share = |time: f32| (params.dt / time).min(0.1);
    let load = manifold.impulses.element_sum();
    if load <= 0.0 {
        return manifold.rest_offset * (1.0 - share(REST_TIME));
    }
    let sunk = -manifold.impulses.portable_dot(manifold.separations) / load;
    let youth = if sunk > 0.0 { (2.0 - 2.0 * manifold.age / SETTLING_TIME).clamp(0.0, 1.0) } else { 1.0 };
    let is_level = manifold.normal.dot(params.up).abs() > LEVEL;
    manifold.rest_offset + sunk * if is_level { share(LEVEL_REST_TIME) } else { youth * share(REST_TIME) }
}

fn patch(context: &PairContext, (a, b): (&Piece, &Piece), axis: &Axis) -> Patch {
    let closed = -axis.time * context.travel.dot(axis.normal);
    let least = axis.separation - closed;
    let mut patch =
        Patch::new(axis.normal, (context.reach(axis.normal) - closed).max(least + MARGIN * context.size), context.size);
    if context.pair.is(PAIR_IDLE) {
        return patch;
    }
    if a.kind != SPHERE && b.kind != SPHERE {
        let plane = (b.kind == PLANE || context.pair.is(PAIR_WHOLE_PLANE)).then_some(axis.point);
        collide::clip(&a.moved(context.travel * axis.time), b, plane, &mut patch);
    }
    // The faces that were cut may miss the nearest point, as when two edges cross.
    if !context.pair.is(PAIR_FACE_ONLY) && patch.least_gap() > least + 2.0 * context.tolerance(SLOP) {
        patch.add(axis.point, least);
    }
    patch.reduce();
    patch
}

pub fn fresh(context: &PairContext, axis: &Axis) -> Manifold {
    let (a, b, normal) = (context.a, context.b, axis.normal);
    let (piece_a, piece_b) = context.pieces();
    let (patch, moved) = (patch(context, (&piece_a, &piece_b), axis), context.travel * axis.time);
    // Friction acts amid the points that are nearest to touching.
    let weight = |point: &Vec4| (1.0 - (point.w - patch.least_gap()) / (MARGIN * context.size)).max(0.0);
    let total: f32 = patch.points().iter().map(weight).sum();
    let centre = patch.points().iter().map(|point| *point * weight(point) / total).sum::<Vec4>();
    let (ours, theirs) = (piece_a.radius, piece_b.radius);
    let round_radius = if ours > 0.0 && theirs > 0.0 { ours.min(theirs) } else { ours.max(theirs) };
    let [friction, restitution, rolling_friction] = coefficients(context, axis).into();
    let rolling_radius =
        if round_radius > 0.0 || rolling_friction == 0.0 { round_radius } else { rolling_radius(context) };
    // What rides on a turning face follows an arc. The face's velocity half way along it points along the chord.
    let rides = context.carries() && piece_b.may_be_flat(normal) && context.pair.is(PAIR_LOADED);
    let ridden = if rides { context.centre_travel() / 2.0 } else { Vec3::ZERO };
    // A cap's points must follow its deepest one round the rim, so they are found again after the least motion.
    let drift =
        if piece_a.has_cap_at(normal) || piece_b.has_cap_at(normal) { (REUSE - SLOP) * context.size } else { 0.0 };
    let bouncy = a.is(BOUNCY) || b.is(BOUNCY);
    let mut manifold = Manifold {
        a: context.pair.a,
        b: context.pair.b,
        friction: if bouncy { 0.0 } else { friction },
        restitution: if bouncy { 1.0 } else { restitution },
        normal,
        anchor_a: centre.truncate() + normal * centre.w - moved,
        anchor_b: centre.truncate() - b.relative_to(a) + ridden,
        rolling_arm: rolling_friction * rolling_radius,
        separations: Vec4::splat(UNUSED),
        // One with no points, or that lasts only a substep, is not worth keeping.
        drift: if total > 0.0 && !context.pair.is(PAIR_TRACKED) { drift } else { UNUSED },
        ..Manifold::default()
    };
    let (first, second) = tangents(normal);
    for (i, point) in patch.points().iter().enumerate() {
        let from_centre = (*point - centre).truncate();
        (manifold.u[i], manifold.v[i]) = (first.dot(from_centre), second.dot(from_centre));
        manifold.separations[i] = point.w - moved.dot(normal);
    }
    let led = BodyMotion { delta_rotation: context.lead(), ..BodyMotion::default() };
    manifold.separations -= manifold.moved_by(&led, &BodyMotion::default()).1;
    manifold
}

/// The friction, restitution and rolling friction of a contact.
#[inline]
fn coefficients(&PairContext { state, pair, a, b, params, .. }: &PairContext, axis: &Axis) -> Vec3 {
    let point = || a.point_relative_to(axis.point, b);
    let [a, b] = [(pair.a, a), (pair.b, b)].map(|end| surfaces::of(&state.geometry, end, point, params));
    let mixed = a.coefficients.max(b.coefficients).with_x((a.coefficients.x * b.coefficients.x).sqrt());
    surfaces::paired(&state.geometry, [a.material, b.material], mixed, params)
}

/// The inner radius of `a`'s section across the axis that it rolls about; of a wheel, that is not half its width.
fn rolling_radius(context: &PairContext) -> f32 {
    let axis = (context.motion_a.angular - context.motion_b.angular).normalize_or_zero();
    let across =
        |facet: Facet| facet.normal.dot(facet.corner) / (1.0 - facet.normal.dot(axis).powi(2)).max(1e-6).sqrt();
    Piece::new(&context.state.geometry, context.a, 0, Vec3::ZERO).facets().map(across).fold(HUGE, f32::min)
}

/// Each old point hands its impulse to the nearest new one, so that the load is kept whole.
pub fn warm(mut manifold: Manifold, old: &Manifold) -> Manifold {
    let place = |of: &Manifold, i: usize| {
        let (first, second) = tangents(of.normal);
        of.anchor_a + first * of.u[i] + second * of.v[i]
    };
    let used = (0..4).filter(|&i| manifold.separations[i] < UNUSED / 2.0).count();
    if used == 0 || old.normal.dot(manifold.normal) <= ALIKE {
        return manifold;
    }
    for from in (0..4).filter(|&i| old.impulses[i] > 0.0) {
        let distance = |i: usize| place(&manifold, i).distance_squared(place(old, from));
        let nearest = (0..used).fold(0, |best, next| if distance(next) < distance(best) { next } else { best });
        manifold.impulses[nearest] += old.impulses[from];
    }
    let ((old_first, old_second), (first, second)) = (tangents(old.normal), tangents(manifold.normal));
    let turned = |along: Vec3| {
        let flat = old_first * along.x + old_second * along.y;
        Vec3::new(first.dot(flat), second.dot(flat), along.z)
    };
    Manifold {
        friction_impulse: turned(old.friction_impulse),
        grip: turned(old.grip),
        rolling_impulse: old.rolling_impulse,
        rest_offset: old.rest_offset,
        age: old.age,
        total_impulse: old.total_impulse,
        ..manifold
    }
}
