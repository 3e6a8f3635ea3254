// Adds the step's paths to the hazard map. `src/cpu/hazards.rs` gives the method.

import package::core::buffers::{bodies, motions};
import package::core::math::{symmetric, unrotate};
import package::core::motion::relative_to;
import package::core::terrain::{ground_at, height_at, place_on, terrain_at};

@group(0) @binding(4) var<storage, read_write> hazard_cells: array<AtomicHazardCell>;
@group(0) @binding(5) var<storage, read_write> hazard_tracks: array<HazardTrack>;

// A cell that no point is in.
const NO_CELL = vec2i(-2000000000);

fn clear_hazards(index: u32) {
    if index < params.hazard_cells {
        atomicStore(&hazard_cells[index].passes, 0u);
        atomicStore(&hazard_cells[index].energy, 0u);
        atomicStore(&hazard_cells[index].height, 0u);
        atomicStore(&hazard_cells[index].deposits, 0u);
    }
    if index < arrayLength(&hazard_tracks) {
        hazard_tracks[index] = HazardTrack();
    }
}

// NONE off the map.
fn index_of(terrain: Terrain, cell: vec2i) -> u32 {
    let at = bitcast<vec2u>(cell);
    return select(NONE, at.x + at.y * terrain.count.x, all(at < terrain.count));
}

// As a track has it, with the energy for `w`.
fn point_of(terrain: Terrain, slot: u32) -> vec4f {
    let body = bodies[slot];
    let from_centre = relative_to(body, bodies[params.hazard_slot]);
    // Far from the map, only the side matters.
    let place = clamp(place_on(terrain, from_centre) + 0.5, -vec2f(terrain.count), 2.0 * vec2f(terrain.count));
    let spin = unrotate(body.rotation, motions[slot].angular);
    let turning = dot(spin, symmetric(body.inertia_diagonal, body.inertia_products) * spin);
    return vec4f(place.x, from_centre.y, place.y, min(abs(0.5 * body.mass * (dot(motions[slot].linear, motions[slot].linear) + turning)), HUGE));
}

// If `pass_index` is not zero, no step has been taken: bodies have been put where they are.
fn follow_bodies(slot: u32) {
    let is_dynamic = has(bodies[slot].flags, DYNAMIC);
    let track = hazard_tracks[slot];
    if select(!is_dynamic && track.energy == 0u, pass_index == 0u && track.energy == 1u, has(bodies[slot].flags, ASLEEP)) {
        return;
    }
    let terrain = terrain_at(bodies[params.hazard_slot].row);
    let now = point_of(terrain, slot);
    let left = select(NO_CELL, vec2i(floor(track.at.xz)), track.energy != 0u);
    let last = select(NO_CELL, vec2i(floor(now.xz)), is_dynamic);
    if any(left != last) {
        add_deposit(index_of(terrain, left), NONE);
        add_deposit(index_of(terrain, last), 1u);
    }
    hazard_tracks[slot] = HazardTrack(now.xyz * f32(is_dynamic), flag(is_dynamic, bitcast<u32>(now.w) + 1u));
    if !is_dynamic {
        return;
    }
    let travelled = pass_index == 0u && track.energy != 0u;
    let start = select(now, vec4f(track.at, bitcast<f32>(max(track.energy, 1u) - 1u)), travelled);
    var cell = select(last, left, travelled);
    while any(cell != last) {
        let toward = sign(last - cell);
        let shares = (vec2f(cell + max(toward, vec2i())) - start.xz) / select((now - start).xz, vec2f(1.0), toward == vec2i());
        let is_along_z = toward.x == 0 || (toward.y != 0 && shares.y < shares.x);
        let border = start + (now - start) * saturate(select(shares.x, shares.y, is_along_z));
        visit(terrain, cell, border, false);
        cell += select(vec2i(toward.x, 0), vec2i(0, toward.y), is_along_z);
        visit(terrain, cell, border, true);
    }
    visit(terrain, last, now, !travelled && any(left != last));
}

// Adding NONE takes one away.
fn add_deposit(index: u32, count: u32) {
    if index != NONE {
        atomicAdd(&hazard_cells[index].deposits, count);
    }
}

fn visit(terrain: Terrain, cell: vec2i, point: vec4f, enters: bool) {
    let index = index_of(terrain, cell);
    if index == NONE {
        return;
    }
    var ground = ground_at(terrain, clamp(point.xz - 0.5, vec2f(), vec2f(terrain.count - 1u))).height;
    // Beside a hole, a cell reaches beyond the triangles.
    ground = select(height_at(terrain, vec2u(cell)), ground, ground > NO_HEIGHT);
    let height = flag(ground > NO_HEIGHT && point.y > ground, bitcast<u32>(point.y - ground));
    let energy = bitcast<u32>(abs(point.w));
    if enters {
        atomicAdd(&hazard_cells[index].passes, 1u);
    }
    // Read first: in a busy cell few are the most so far, and a read does not queue behind the others.
    if atomicLoad(&hazard_cells[index].energy) < energy {
        atomicMax(&hazard_cells[index].energy, energy);
    }
    if atomicLoad(&hazard_cells[index].height) < height {
        atomicMax(&hazard_cells[index].height, height);
    }
}
