// Stops the path of a centre at the first face that it would cross. `src/cpu/guard.rs` gives the reasoning.

import package::collide::cylinder::{PLANES_ON_LINE, cylinder_of, facet_on_line};
import package::collide::piece::{Facet, Piece, facet_of, is_cylinder, is_round, piece_seen_from, side_of};
import package::core::buffers::{bodies, grid, motions};
import package::core::grid::ENTRY_ASLEEP;
import package::core::grid_search::{next_entry, search_grid};
import package::core::math::{NO_TURN, ZERO, chord, closest_points, square, undone};
import package::core::motion::{may_collide, position_of, relative_to, rotation_of};
import package::core::parts::{PartSearch, has_parts, next_part, search_parts};
import package::core::tables::is_ignored;
import package::core::tree::{next_item, search_tree};

// Where a centre goes in a step, from where its body's centre starts. A ball of `radius` about it is solid.
struct Path {
    start: vec3f,
    end: vec3f,
    radius: f32,
}

struct Stop {
    end: vec3f,
    // The moving body that stopped it, or NONE.
    slot: u32,
}

// The lowest and highest corner of the box around a path, from the world's origin.
fn box_around(body: Body, path: Path) -> mat2x3f {
    let pad = path.radius + ROUNDING * abs(position_of(body));
    return mat2x3f(position_of(body) + (min(path.start, path.end) - pad), position_of(body) + (max(path.start, path.end) + pad));
}

// Where a path ends, and which moving body stopped it. Of those of the kinds `obstacles`, the one that it meets first
// counts. Fixed ones then have the last word.
fn stop_path(body: Body, slot: u32, whole: Path, obstacles: u32) -> Stop {
    var path = whole;
    var by = NONE;
    for (var is_fixed = 0u; is_fixed < 2u; is_fixed++) {
        let around = box_around(body, path);
        var moving = search_grid(around[0], around[1]);
        var statics = search_tree(params.fixed_tree, around[0], around[1]);
        var first = NONE;
        var least = 1.0;
        loop {
            var near = NONE;
            if is_fixed == 0u {
                let entry = next_entry(&moving);
                near = select(grid[flag(entry != NONE, entry)].index & ~ENTRY_ASLEEP, NONE, entry == NONE);
            } else {
                near = next_item(&statics);
            }
            if near == NONE {
                break;
            }
            // One-way bodies are left to contacts.
            let is_obstacle = has(bodies[near].flags, obstacles | FIXED) && !has(bodies[near].flags, ONE_WAY);
            if near != slot && is_obstacle && may_collide(body, bodies[near]) && (slot == NONE || !is_ignored(slot, near)) {
                let share = clear_share(body, path, near);
                if share < least || (share < 1.0 && share == least && near < first) {
                    first = near;
                    least = share;
                }
            }
        }
        if first != NONE {
            path.end = stopped_end(body, path, first, least);
        }
        by = select(by, first, is_fixed == 0u);
    }
    return Stop(path.end, by);
}

fn turn_of(slot: u32) -> vec4f {
    return select(rotation_of(motions[slot]), NO_TURN, bodies[slot].kind < BOX);
}

// A path as the body at `position` sees it, from where that starts the step.
fn seen_by(slot: u32, position: vec3f, path: Path) -> Path {
    let end = path.end - motions[slot].shift;
    return Path(path.start, end + chord(undone(turn_of(slot)), end - position), path.radius);
}

// The share of a path that stays clear of one body.
fn clear_share(body: Body, path: Path, slot: u32) -> f32 {
    let other = bodies[slot];
    let position = relative_to(other, body);
    let seen = seen_by(slot, position, path);
    // That is an arc, whose chord may cut through a body that turns fast.
    let sag = distance(seen.start, seen.end) * length(turn_of(slot).xyz) / 4.0;
    if sag > path.radius || (other.kind < BOX && !has(other.flags, DYNAMIC)) {
        return 1.0;
    }
    var share = 1.0;
    var parts = PartSearch();
    var part = 0u;
    if has_parts(other) {
        let pad = path.radius + ROUNDING * abs(position);
        parts = search_parts(other, min(seen.start, seen.end) - position - pad, max(seen.start, seen.end) - position + pad, seen.start - position);
        part = next_part(&parts);
    }
    for (; part != NONE; part = next_part(&parts)) {
        share = min(share, share_before(piece_seen_from(other, part, body), seen));
    }
    return share;
}

// Where a path ends that a body stops after `share` of it. A kinematic body carries it along.
fn stopped_end(body: Body, path: Path, slot: u32, share: f32) -> vec3f {
    let position = relative_to(bodies[slot], body);
    let stop = mix(path.start, seen_by(slot, position, path).end, share);
    let carried = stop + motions[slot].shift + chord(turn_of(slot), stop - position);
    return select(carried, mix(path.start, path.end, share), has(bodies[slot].flags, DYNAMIC));
}

// If a path would take its centre into a piece, the share of it that brings its ball to touch; else one.
fn share_before(piece: Piece, path: Path) -> f32 {
    let shift = path.end - path.start;
    if is_round(piece) {
        return share_before_ball(closest_points(path.start, shift, piece.position - piece.map[1], 2.0 * piece.map[1])[1], piece.radius, path);
    }
    let skin = GUARD * path.radius;
    var share = 1.0;
    let count = select(select(piece.polytope.face_count, 1u, piece.kind == PLANE), PLANES_ON_LINE, is_cylinder(piece));
    for (var i = 0u; i < count; i++) {
        var facet = Facet(piece.map[1], piece.position, 0u, 0u);
        if is_cylinder(piece) {
            facet = facet_on_line(cylinder_of(piece), i, path.start, shift);
        } else if piece.kind != PLANE {
            facet = facet_of(piece, i);
        }
        let height = dot(facet.normal, path.start - facet.corner);
        let descent = -dot(facet.normal, shift);
        // What lies in the ground may rise out of it.
        if height < 0.0 || descent <= max(height - skin, 0.0) || (piece.is_ground && facet.normal.y <= -1e-3) {
            continue;
        }
        // Where the path meets the face's plane, or ends.
        let point = path.start + shift * min(height / descent, 1.0);
        var within = true;
        for (var j = 0u; j < select(facet.side_count, count, is_cylinder(piece)); j++) {
            if is_cylinder(piece) {
                let plane = facet_on_line(cylinder_of(piece), j, path.start, shift);
                within = within && dot(plane.normal, point - plane.corner) < 1.1 * skin;
            } else {
                let side = side_of(piece, facet, j);
                within = within && dot(normalize(cross(facet.normal, side[1])), point - side[0]) > -0.1 * skin;
            }
        }
        share = select(share, min(share, max(height - path.radius, 0.0) / descent), within);
    }
    return share;
}

// The same for a ball, which stops a path that would sink in by half its own radius.
fn share_before_ball(centre: vec3f, radius: f32, path: Path) -> f32 {
    let shift = path.end - path.start;
    let toward = centre - path.start;
    let nearest = closest_points(centre, ZERO, path.start, shift)[1];
    if dot(shift, toward) <= 0.0 || distance(nearest, centre) >= radius + 0.5 * path.radius {
        return 1.0;
    }
    let touching = (radius + path.radius) * (radius + path.radius) - square(cross(normalize(shift), toward));
    return saturate((dot(normalize(shift), toward) - sqrt(max(touching, 0.0))) / length(shift));
}
