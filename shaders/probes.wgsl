// Rays, casts and overlap tests.

import package::collide::casts::{Cast, NEW_CAST, advance_cast};
import package::collide::piece::{part_number, piece_of, piece_seen_from};
import package::core::buffers::{bodies, counters, motions};
import package::core::math::{IDENTITY, ZERO, axes_of, most3, precedes};
import package::core::motion::{position_of, relative_to};
import package::core::terrain::{GroundSearch, is_terrain, next_triangle};
import package::core::tree::{TreeSearch, parts_of, search_tree};
import package::probes::march::{Path, begin_march, next_moving, next_on_path, path_of, reach, search_leg};

@group(0) @binding(4) var<storage, read> probes: array<Probe>;
@group(0) @binding(10) var<storage, read_write> hits: array<RawHit>;

fn report_hit(hit: RawHit) {
    let index = atomicAdd(&counters.hits, 1u);
    if index < capacities.hits {
        hits[index] = hit;
    }
}

// A probe's shape and place, as a body's.
fn body_of(probe: Probe) -> Body {
    var body = Body();
    body.tile = probe.tile;
    body.offset = probe.offset;
    body.rotation = probe.rotation;
    body.half = probe.half;
    body.radius = probe.radius;
    body.kind = probe.kind;
    body.inner = probe.radius - most3(-probe.half);
    body.outer = probe.radius + length(probe.half);
    return body;
}

fn find_out_of_bounds(slot: u32) {
    let fence = body_of(probes[0]);
    let non_finite = has(bodies[slot].flags, NON_FINITE);
    if has(bodies[slot].flags, MOVING) && (non_finite || !all(abs(relative_to(bodies[slot], fence)) <= fence.half)) {
        var hit = RawHit();
        hit.slot = slot;
        hit.part = u32(non_finite);
        report_hit(hit);
    }
}

fn find_hits(index: u32) {
    let probe = probes[index];
    let shape = body_of(probe);
    let piece = piece_of(shape, 0u, ZERO);
    let path = path_of(piece, IDENTITY, position_of(shape), probe.direction);
    reach = probe.reach;
    begin_march(path);
    var statics = search_tree(params.fixed_tree, ZERO, ZERO);
    var best = RawHit();
    best.distance = HUGE;
    // One loop takes bodies, their parts and the steps of each cast, since FXC needs minutes for deeply nested ones.
    var slot = NONE;
    var parts = TreeSearch();
    var ground = GroundSearch();
    // The next leg over a height field, or NONE.
    var leg = NONE;
    var part = NONE;
    var casting = Cast();
    loop {
        if casting.steps_left == 0u {
            part = NONE;
            if HAS_TERRAIN && ground.next < ground.end {
                part = next_triangle(&ground);
            } else if HAS_TERRAIN && leg != NONE {
                ground = search_leg(Path(relative_to(shape, bodies[slot]), path.slowness, path.half), bodies[slot].row, leg);
                leg = select(leg + 1u, NONE, ground.row == NONE);
            } else if parts.row < parts.end {
                let position = relative_to(bodies[slot], shape);
                part = next_on_path(path_of(piece, transpose(axes_of(bodies[slot].rotation)), -position, probe.direction), &parts);
            } else {
                slot = next_on_path(path, &statics);
                if slot == NONE {
                    slot = next_moving(path);
                }
                if slot == NONE {
                    break;
                }
                if slot != probe.ignore && has(bodies[slot].flags, MOVING | FIXED) && has(bodies[slot].layers, probe.mask) {
                    parts = search_tree(parts_of(bodies[slot]), ZERO, ZERO);
                    leg = select(NONE, 0u, is_terrain(bodies[slot]));
                    part = select(NONE, 0u, parts.end == 0u && leg == NONE);
                }
            }
            if part == NONE {
                continue;
            }
            casting = NEW_CAST;
        }
        let body = bodies[slot];
        let position = relative_to(body, shape);
        let other = piece_seen_from(body, part, shape);
        let tolerance = ROUNDING * (length(select(position, other.position, other.is_ground)) + shape.outer + select(body.outer, SOLID_DEPTH, other.is_ground));
        casting = advance_cast(casting, piece, other, probe.direction, probe.reach, tolerance);
        let touch = casting.touch;
        if casting.steps_left > 0u || touch.distance > probe.reach {
            continue;
        }
        let hit = RawHit(touch.point, touch.distance, touch.normal, index, position, slot, body.rotation, motions[slot].linear, part_number(body, part));
        if probe.mode == PROBE_EVERY {
            report_hit(hit);
        } else if hit.distance < best.distance || (hit.distance == best.distance && precedes(vec2u(slot, hit.part), vec2u(best.slot, best.part))) {
            best = hit;
            reach = max(hit.distance, 0.0);
        }
    }
    if best.distance < HUGE {
        report_hit(best);
    }
}
