// The last defence against tunnelling: no centre crosses a fixed face, however it was deflected or squeezed.

import package::collide::piece::{Facet, Piece, facet_of, is_round, piece_of, side_of};
import package::core::buffers::bodies;
import package::core::math::ZERO;
import package::core::motion::{may_collide, position_of, relative_to};
import package::core::tree::{TreeSearch, next_item, parts_of, search_mesh, search_tree};

@group(0) @binding(4) var<storage, read> marks: array<Marks>;
@group(0) @binding(5) var<storage, read_write> motions: array<BodyMotion>;

// The guard reads other bodies, so it runs before `advance` writes any.
fn guard_bodies(slot: u32) {
    let shift = motions[slot].shift;
    let at_risk = length(shift) >= 0.25 * bodies[slot].inner || has(marks[slot].flags, MARK_DEEP);
    if at_risk && has(motions[slot].flags, DYNAMIC) && !has(bodies[slot].flags, COMPOUND) {
        motions[slot].shift = shift * allowed_share(bodies[slot], shift);
    }
}

// The share of `shift` that a body may take.
fn allowed_share(body: Body, shift: vec3f) -> f32 {
    let skin = GUARD * body.inner;
    let pad = skin + ROUNDING * abs(position_of(body));
    let low = min(shift, ZERO) - pad;
    let high = max(shift, ZERO) + pad;
    var share = 1.0;
    var statics = search_tree(params.fixed_tree, position_of(body) + low, position_of(body) + high);
    for (var near = next_item(&statics); near != NONE; near = next_item(&statics)) {
        let other = bodies[near];
        if other.kind < BOX || !may_collide(body, other) {
            continue;
        }
        let position = relative_to(other, body);
        var triangles = TreeSearch();
        var part = 0u;
        if parts_of(other) != NONE {
            triangles = search_mesh(other, low - position, high - position);
            part = next_item(&triangles);
        }
        for (; part != NONE; part = next_item(&triangles)) {
            share = min(share, share_before(piece_of(other, part, position), shift, skin));
        }
    }
    return share;
}

// How much of the path from the origin along `shift` stays `skin` outside the faces of a piece.
fn share_before(piece: Piece, shift: vec3f, skin: f32) -> f32 {
    var share = 1.0;
    for (var i = 0u; i < select(flag(!is_round(piece), piece.polytope.face_count), 1u, piece.kind == PLANE); i++) {
        var facet = Facet(piece.map[1], piece.position, 0u, 0u);
        if piece.kind != PLANE {
            facet = facet_of(piece, i);
        }
        let height = -dot(facet.normal, facet.corner);
        let descent = -dot(facet.normal, shift);
        let allowed = max(height - skin, 0.0);
        if height < 0.0 || descent <= allowed {
            continue;
        }
        // Where the path meets the face's plane, or ends.
        let point = shift * min(height / descent, 1.0);
        var within = true;
        for (var j = 0u; j < facet.side_count; j++) {
            let side = side_of(piece, facet, j);
            within = within && dot(normalize(cross(facet.normal, side[1])), point - side[0]) > -0.1 * skin;
        }
        share = select(share, min(share, allowed / descent), within);
    }
    return share;
}
