// The gap between any two polytopes, from the separating axes of their faces and of their crossing edges.

import package::collide::gap::{Query, reversed};
import package::collide::piece::{Edge, Gap, Piece, edge_of, facet_of, inward_from, may_push, normal_across, over_face, place};
import package::core::math::{UP, ZERO, closest_points, rejected};

fn two_polytopes(a: Piece, b: Piece, query: Query) -> Gap {
    var best = widest_face(a, b, -HUGE);
    if best.separation > query.limit {
        return best;
    }
    let face_a = widest_face(b, a, best.separation + query.slop);
    if face_a.on_face {
        best = reversed(face_a);
    }
    if best.separation > query.limit {
        return best;
    }
    return widest_crossing(a, b, best, query.slop);
}

// The widest gap over a face of b. If none is wider than `to_beat`, `on_face` is false.
fn widest_face(a: Piece, b: Piece, to_beat: f32) -> Gap {
    var best = Gap(UP, to_beat, ZERO, false);
    for (var i = 0u; i < b.polytope.face_count; i++) {
        let facet = facet_of(b, i);
        // The sphere inside a bounds the gap, and rules out most faces at once.
        if may_push(b, facet, a.position) && dot(facet.normal, a.position - facet.corner) - a.inner > best.separation {
            let gap = over_face(a, facet.normal, facet.corner);
            if gap.separation > best.separation {
                best = gap;
            }
        }
    }
    return best;
}

// The outward normals of the faces to the left and right of an edge.
fn face_normals(piece: Piece, edge: Edge) -> mat2x3f {
    let along = piece.map * edge.along;
    let inward = inward_from(piece, edge);
    return mat2x3f(normalize(cross(along, inward[0])), normalize(cross(inward[1], along)));
}

// The same bound as for faces, on the gaps to b along all the normals of an edge of a.
fn bound_across(a: Piece, edge: Edge, b: Piece) -> f32 {
    // A triangle's map is skewed, so the ways into its faces are not at right angles to the edge.
    let toward = rejected(b.position - place(a, edge.tail), normalize(a.map * edge.along));
    let heights = toward * face_normals(a, edge);
    let between_faces = all(toward * inward_from(a, edge) <= vec2f());
    return select(max(heights.x, heights.y), length(toward), between_faces) - b.inner;
}

// The widest gap between two edges that are both outermost along their common normal, unless `faces` will do.
fn widest_crossing(a: Piece, b: Piece, faces: Gap, slop: f32) -> Gap {
    var best = faces;
    var to_beat = faces.separation + slop;
    for (var i = 0u; i < a.polytope.edge_count; i++) {
        let edge = edge_of(a, i);
        let tail = place(a, edge.tail);
        let along = a.map * edge.along;
        let normals = face_normals(a, edge);
        let left = normals[0];
        let right = normals[1];
        let count = select(0u, b.polytope.edge_count, bound_across(a, edge, b) > to_beat);

        let stored_left = left * b.map;
        let stored_right = right * b.map;
        for (var j = 0u; j < count; j++) {
            let other = edge_of(b, j);
            if dot(other.along, stored_left) * dot(other.along, stored_right) <= 0.0 {
                let normal = normal_across(b, other, along);
                let separation = dot(normal, tail - place(b, other.tail));
                if separation > to_beat && dot(normal, left + right) < 0.0 {
                    to_beat = separation;
                    best = Gap(normal, separation, closest_points(tail, along, place(b, other.tail), b.map * other.along)[1], false);
                }
            }
        }
    }
    return best;
}
