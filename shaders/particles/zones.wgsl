// Reports the particles whose zones have changed, of the zones that count them. It may be run again on the same step if
// the events did not fit.

import package::core::buffers::bodies;
import package::core::math::{ZERO, hash, unrotate};
import package::core::motion::{position_of, relative_to};
import package::core::tree::{next_item, search_tree};
import package::events::report;
import package::generated::geometry::load_family;
import package::particles::particle::{family_of, holds, is_within_fence, particle_body, walks};
import package::particles::stored::{identity_of, load_particle};
import package::particles::work::old_index;

@group(0) @binding(4) var<storage, read_write> memberships: array<ZoneMembership>;
@group(0) @binding(5) var<storage, read> old_memberships: array<ZoneMembership>;

fn report_membership(member: ZoneMembership, slot: u32) {
    let is_agent = walks(load_family(params.family_table + member.family * FAMILY_ROWS));
    report(RawEvent(ZERO, 0.0, ZERO, EVENT_PARTICLE_ZONE, member.serial, slot, member.family, u32(is_agent), ZERO, 0.0));
}

fn recall_zones(index: u32) {
    let was = old_index(index);
    let zones = flag(was < plan.old_members, old_memberships[flag(was < plan.old_members, was)].zones);
    memberships[index] = ZoneMembership(zones, load_particle(index).family, identity_of(index).serial);
}

fn report_zones(index: u32) {
    let particle = load_particle(index);
    let member = memberships[index];
    let own = particle_body(particle, identity_of(index), family_of(particle));
    let centre = position_of(own);
    let reach = vec3f(0.0, select(0.0, own.outer, walks(family_of(particle))), 0.0);
    let kind = select(COUNTS_PARTICLES, COUNTS_PEOPLE, walks(family_of(particle)));
    // One that has arrived or is past the fence goes with the next sort.
    let tree = select(NONE, params.zone_tree, is_within_fence(centre) && !has(particle.state, ARRIVED));
    // If the first search finds a change, the second reports it, and decides.
    for (var reports = 0u; reports < 2u; reports++) {
        var zones = search_tree(tree, centre - (reach + ROUNDING * abs(centre)), centre + (reach + ROUNDING * abs(centre)));
        var sum = 0u;
        for (var slot = next_item(&zones); slot != NONE; slot = next_item(&zones)) {
            let zone = bodies[slot];
            let from_zone = relative_to(own, zone);
            let beyond = max(abs(unrotate(zone.rotation, from_zone - clamp(from_zone, -reach, reach))) - zone.half, ZERO);
            if has(zone.flags, kind) && has(zone.mask, own.layers) && (zone.kind == EVERYWHERE || length(beyond) <= zone.radius) {
                sum += hash(slot + 1u);
                if reports == 1u {
                    report_membership(member, slot);
                }
            }
        }
        if reports == 0u && sum == member.zones {
            return;
        }
        memberships[index].zones = sum;
    }
    report_membership(member, NONE);
}

fn report_dead_members(was: u32) {
    let old = old_memberships[was];
    if old.zones != 0u && !holds(load_family(params.family_table + old.family * FAMILY_ROWS), old.serial) {
        report_membership(old, NONE);
    }
}
