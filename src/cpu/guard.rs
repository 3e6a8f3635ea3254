//! The last defence against tunnelling: no centre crosses a fixed face, however it was deflected or squeezed.

use glam::{Mat3, Vec3};

use crate::{
    backend::State,
    geometry::{aabbs::turned_box, collide::Piece, tree},
    layout::*,
};

/// The share of its shift that the body in `slot` may take.
pub fn allowed_share(state: &State, slot: usize, params: &Params) -> f32 {
    let (body, motion, geometry) = (&state.bodies[slot], &state.motions[slot], &*state.geometry);
    let shift = motion.shift;
    // A compound's centre may lie in a hollow, and so pass through faces by right.
    if motion.flags & DYNAMIC == 0
        || body.is(COMPOUND)
        || shift.length() < 0.25 * body.inner && state.marks[slot].flags & MARK_DEEP == 0
    {
        return 1.0;
    }
    clear_share(body, shift, &state.bodies, geometry, params)
}

/// The share of `shift` that keeps a body's centre clear of the fixed faces among `bodies`.
pub fn clear_share(body: &Body, shift: Vec3, bodies: &[Body], geometry: &Geometry, params: &Params) -> f32 {
    let skin = GUARD * body.inner;
    let pad = skin + ROUNDING * body.position().abs();
    let (low, high) = (shift.min(Vec3::ZERO) - pad, shift.max(Vec3::ZERO) + pad);
    let mut share: f32 = 1.0;
    for near in tree::search(geometry.tree(params.fixed_tree), body.position() + low, body.position() + high) {
        let other = &bodies[near as usize];
        if other.kind < BOX || body.layers & other.mask == 0 || other.layers & body.mask == 0 {
            continue;
        }
        let position = other.relative_to(body);
        let mut stop_at =
            |part: u32| share = share.min(share_before(&Piece::new(geometry, other, part, position), shift, skin));
        if let parts @ [_, ..] = geometry.parts(other) {
            let (low, high) = turned_box(Mat3::from_quat(other.rotation).transpose(), low - position, high - position);
            tree::search(parts, low, high).for_each(stop_at);
        } else {
            stop_at(0);
        }
    }
    share
}

/// How much of the path from the origin along `shift` stays `skin` outside the faces of a piece.
fn share_before(piece: &Piece, shift: Vec3, skin: f32) -> f32 {
    // The share that stays outside a plane, and where the path meets the plane or ends.
    let approach = |normal: Vec3, corner: Vec3| {
        let (height, drop) = (-normal.dot(corner), -normal.dot(shift));
        let allowed = (height - skin).max(0.0);
        (height >= 0.0 && drop > allowed).then(|| (allowed / drop, shift * (height / drop).min(1.0)))
    };
    if piece.is_round() {
        return 1.0;
    }
    if piece.kind == PLANE {
        return approach(piece.map.y_axis, piece.position).map_or(1.0, |(share, _)| share);
    }
    let shares = piece.facets().filter_map(|facet| {
        let (share, point) = approach(facet.normal, facet.corner)?;
        let mut sides = facet.sides.iter().map(|side| piece.side(side));
        sides
            .all(|(tail, along)| facet.normal.cross(along).normalize().dot(point - tail) > -0.1 * skin)
            .then_some(share)
    });
    shares.fold(1.0, f32::min)
}
