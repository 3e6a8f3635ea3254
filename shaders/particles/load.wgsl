// How hard the springs between particles are pressed, and how they change with the length of a substep.
// `src/cpu/particles/load.rs` gives the reasoning.

import package::core::math::{ZERO, hash};
import package::particles::packed::{next_owned, other_end, shares_of, with_shares};
import package::particles::particle::{between, counted, family_of, walks};
import package::particles::stored::{load_old_particle, old_traits};
import package::probes::report_hit;
import package::rescale::substep_ratio;

@group(0) @binding(6) var<storage, read_write> old_neighbours: array<PackedPair>;
@group(0) @binding(7) var<storage, read_write> old_body_contacts: array<BodyContact>;

// How far two particles overlap, and how far their spring is pressed.
fn overlap_and_depth(a: Particle, b: Particle, pair: PackedPair) -> vec2f {
    let size = a.radius + b.radius;
    let overlap = size - length(counted(a, between(a, b)));
    return vec2f(overlap, overlap + max(shares_of(pair).z * size, min(-overlap, 0.0)));
}

fn sample_load(group: u32) {
    var deepest = 0.0;
    var overlaps = 0.0;
    var pressed = 0.0;
    for (var taken = 0u; taken < LOAD_SAMPLES; taken++) {
        let index = hash(hash(params.step) + group * LOAD_SAMPLES + taken) % plan.old_particles;
        let a = load_old_particle(index);
        var place = select(old_traits(index).neighbours & NO_INDEX, NO_INDEX, walks(family_of(a)));
        for (; place != NO_INDEX; place = next_owned(old_neighbours[place], place)) {
            let b = load_old_particle(other_end(old_neighbours[place].ends, index));
            let found = overlap_and_depth(a, b, old_neighbours[place]) / min(a.radius, b.radius);
            if found.y > 0.0 {
                deepest = max(deepest, found.y);
                overlaps += min(found.x, found.y);
                pressed += 1.0;
            }
        }
    }
    if pressed > 0.0 {
        report_hit(RawHit(vec3f(overlaps / pressed, 0.0, 0.0), deepest, ZERO, 0u, ZERO, NONE, vec4f(), ZERO, group));
    }
}

fn rescale_pairs(index: u32) {
    let a = load_old_particle(index);
    let square = substep_ratio * substep_ratio;
    for (var place = old_traits(index).neighbours & NO_INDEX; place != NO_INDEX; place = next_owned(old_neighbours[place], place)) {
        let pair = old_neighbours[place];
        let b = load_old_particle(other_end(pair.ends, index));
        let found = overlap_and_depth(a, b, pair);
        if found.y > 0.0 {
            old_neighbours[place] = with_shares(pair, vec3f(shares_of(pair).xy * square, (found.y * square - found.x) / (a.radius + b.radius)), 0.5);
        }
    }
}

fn rescale_body_contacts(place: u32) {
    old_body_contacts[place].normal_impulse *= substep_ratio;
}
