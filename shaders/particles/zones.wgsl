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
    report(RawEvent(ZERO, 0.0, ZERO, EVENT_PARTICLE_ZONE, member.serial, slot, member.family, 0u, ZERO, 0.0));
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
    // One that is past the fence goes with the next sort.
    let tree = select(NONE, params.zone_tree, is_within_fence(centre) && !walks(family_of(particle)));
    // If the first search finds a change, the second reports it, and decides.
    for (var reports = 0u; reports < 2u; reports++) {
        var zones = search_tree(tree, centre - ROUNDING * abs(centre), centre + ROUNDING * abs(centre));
        var sum = 0u;
        for (var slot = next_item(&zones); slot != NONE; slot = next_item(&zones)) {
            let zone = bodies[slot];
            let beyond = max(abs(unrotate(zone.rotation, relative_to(own, zone))) - zone.half, ZERO);
            if has(zone.flags, COUNTS_PARTICLES) && has(zone.mask, own.layers) && (zone.kind == EVERYWHERE || length(beyond) <= zone.radius) {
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
