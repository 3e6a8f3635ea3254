// The gap between a cylinder and any other piece. Each pair of features that may be nearest offers a normal, and the
// one along which the pieces are farthest apart wins.

import package::collide::cylinder::{
    Cylinder, Tangency, cap_toward, cylinder_of, facing_line, facing_rim, gap_to_point, radial,
};
import package::collide::gap::{Query, reversed};
import package::collide::piece::{Gap, Piece, edge_of, inward_from, is_round, over_face, place, segment_of, separation_along};
import package::collide::polytopes::{bound_across, widest_face};
import package::core::math::{UP, ZERO, closest_points, rejected};
import package::generated::geometry::load_point;

fn with_cylinder(a: Piece, b: Piece, query: Query) -> Gap {
    // One call serves both orders, since each call is compiled as a copy.
    var other = a;
    var own = b;
    if b.kind != CYLINDER {
        other = b;
        own = a;
    }
    let favour = CURVED_SLOP * query.slop;
    var best = over_cap(other, cylinder_of(own));
    @if(!FOR_PARTICLES) if !is_round(other) {
        // The flat of b is favoured.
        let to_beat = best.separation + select(-favour, favour, b.kind == CYLINDER);
        var face = Gap();
        if other.kind == CYLINDER {
            face = over_cap(own, cylinder_of(other));
        } else {
            face = widest_face(own, other, to_beat);
        }
        if face.separation > to_beat {
            best = reversed(face);
        }
    }
    let flat = best.separation;
    let is_cap = best.on_face;
    if flat <= query.limit {
        best = widest_curve(other, own, best, favour);
    }
    if b.kind != CYLINDER {
        best = reversed(best);
        best.on_face = !is_cap && best.separation == flat;
    }
    return best;
}

// The wider gap over a cap of b.
fn over_cap(a: Piece, b: Cylinder) -> Gap {
    var gap = over_face(a, b.axis, cap_toward(b, b.axis));
    let bottom = over_face(a, -b.axis, cap_toward(b, -b.axis));
    if bottom.separation > gap.separation {
        gap = bottom;
    }
    let cap = cap_toward(b, gap.normal);
    if distance(gap.point, cap) > b.radius {
        // What lies level is as low far beyond the rim as it is over the cap.
        let segment = segment_of(a);
        let to_axis = rejected(closest_points(segment[0], segment[1], cap, ZERO)[0] - cap, b.axis);
        gap.point = cap + to_axis * b.radius / max(length(to_axis), b.radius);
    }
    return gap;
}

fn wider_at(a: Piece, b: Piece, best: Gap, offered: Tangency, favour: f32) -> Gap {
    let separation = separation_along(a, b, offered.normal);
    if separation > best.separation + favour {
        return Gap(offered.normal, separation, offered.point, false);
    }
    return best;
}

// The widest gap at the side or a rim of the cylinder b, unless `flat` is within `favour` of it.
fn widest_curve(a: Piece, b: Piece, flat: Gap, favour: f32) -> Gap {
    @if(FOR_PARTICLES) let is_polytope = false;
    @if(!FOR_PARTICLES) let is_polytope = !is_round(a) && a.kind != CYLINDER;
    let own = cylinder_of(b);
    var best = flat;
    if a.kind != CYLINDER {
        var nearest = Gap(UP, HUGE, ZERO, false);
        for (var i = 0u; i < select(2u, a.polytope.corner_count, is_polytope); i++) {
            var corner = UP * select(-1.0, 1.0, i == 1u);
            if is_polytope {
                corner = load_point(a.polytope.corners + i).at;
            }
            let gap = gap_to_point(own, place(a, corner));
            if gap.separation < nearest.separation {
                nearest = gap;
            }
        }
        best = wider_at(a, b, best, Tangency(nearest.normal, nearest.point), favour);
    }

    // Each edge, core or axis of a meets the side, and then the rim.
    let lines = select(flag(any(a.map[1] != ZERO), 1u), a.polytope.edge_count, is_polytope);
    for (var i = 0u; i < 2u * lines; i++) {
        var segment = segment_of(a);
        var inward = mat2x3f();
        if is_polytope {
            let edge = edge_of(a, i / 2u);
            if bound_across(a, edge, b) <= flat.separation {
                continue;
            }
            segment = mat2x3f(place(a, edge.tail), a.map * edge.along);
            inward = inward_from(a, edge);
        }
        let offered = facing_line(own, segment, i % 2u == 0u);
        if all(offered.normal * inward >= vec2f()) {
            best = wider_at(a, b, best, offered, favour);
        }
    }
    @if(!FOR_PARTICLES) if a.kind == CYLINDER {
        best = widest_at_rims(a, b, best, favour);
    }
    return best;
}

// The rims of the cylinder a meet the side of b, and then those of its rims that may be nearest. Two rims can cross
// twice.
fn widest_at_rims(a: Piece, b: Piece, so_far: Gap, favour: f32) -> Gap {
    let ours = cylinder_of(b);
    let theirs = cylinder_of(a);
    let on_rim = facing_line(theirs, segment_of(b), false);
    let on_side = on_rim.point + on_rim.normal * separation_along(b, a, on_rim.normal);
    var best = wider_at(a, b, so_far, Tangency(-on_rim.normal, on_side), favour);
    let reach = 2.0 * abs(best.separation);
    for (var bits = 0u; bits < 8u; bits++) {
        let signs = select(vec3f(-1.0), vec3f(1.0), (vec3u(bits) & vec3u(4u, 2u, 1u)) == vec3u());
        let cap = cap_toward(ours, ours.axis * signs.x);
        let other_cap = cap_toward(theirs, theirs.axis * signs.y);
        if distance(cap, other_cap) < ours.radius + theirs.radius + reach {
            let start = cross(theirs.axis, radial(theirs, cap - other_cap)) * signs.z;
            best = wider_at(a, b, best, facing_rim(ours, cap, theirs, other_cap, start), favour);
        }
    }
    return best;
}
