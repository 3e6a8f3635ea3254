// Lists the bodies and parts that each particle may meet in this step.

import package::core::buffers::{bodies, counters, grid};
import package::core::grid::ENTRY_ASLEEP;
import package::core::grid_search::{next_entry, search_grid};
import package::core::math::{ZERO, axes_of, most3, turned_box, unrotate};
import package::core::motion::{may_collide, position_of, relative_to};
import package::core::parts::{has_parts, next_part, search_parts};
import package::core::tree::{next_item, parts_of, search_tree};
import package::generated::geometry::load_node;
import package::particles::particle::{family_of, is_asleep, level_of, particle_body, walks};
import package::particles::stored::{block_of, identity_of, lane_of, load_particle, tags};

@group(0) @binding(6) var<storage, read_write> body_contacts: array<BodyContact>;

struct Listing {
    own: Body,
    // How far it may reach from its centre, and the body contact that each of its own starts as.
    extent: vec3f,
    blank: BodyContact,
    // The body contacts that are reserved for it, and how many it has found. Those that do not fit are only counted.
    first: u32,
    reserved: u32,
    count: u32,
    // How many of them are of fixed bodies, which come first.
    still: u32,
    // `NEAR_FIXED` and `NEAR_KINEMATIC`, for the guard.
    near: u32,
}

var<private> listing: Listing;

fn list_body_contacts(index: u32) {
    let particle = load_particle(index);
    let traits = &tags[block_of(index)].traits[lane_of(index)];
    listing = Listing();
    listing.own = particle_body(particle, identity_of(index), family_of(particle));
    listing.blank.particle = index;
    listing.blank.mass = listing.own.mass;
    listing.blank.radius = particle.radius;
    listing.blank.flags = flag(walks(family_of(particle)), BODY_CONTACT_WALKS) | flag(level_of(particle) == LOOSE, BODY_CONTACT_LOOSE) | flag(!is_asleep(particle), BODY_CONTACT_AWAKE);
    listing.blank.gap = bitcast<f32>((*traits).body_contacts);
    listing.extent = listing.blank.gap + particle.radius + listing.own.half + ROUNDING * abs(position_of(listing.own));
    // The last search decides. A compiler may copy it and round each copy in its own way, so none trusts another's
    // count.
    loop {
        listing.count = 0u;
        search_bodies();
        if listing.count == listing.reserved {
            break;
        }
        for (var i = 0u; i < listing.reserved; i++) {
            body_contacts[listing.first + i].particle = NONE;
        }
        listing.reserved = listing.count;
        listing.first = atomicAdd(&counters.body_contacts, listing.count);
        if listing.first + listing.count > capacities.body_contacts {
            return;
        }
    }
    (*traits).body_contacts = select(NO_INDEX, listing.first, listing.count > 0u) | listing.near;
}

fn search_bodies() {
    let low = position_of(listing.own) - listing.extent;
    let high = position_of(listing.own) + listing.extent;
    var statics = search_tree(params.fixed_tree, low, high);
    listing.still = 0u;
    for (var slot = next_item(&statics); slot != NONE; slot = next_item(&statics)) {
        consider(slot, ZERO);
    }
    listing.still = listing.count;
    var moving = search_grid(low, high);
    for (var entry = next_entry(&moving); entry != NONE; entry = next_entry(&moving)) {
        consider(grid[entry].index & ~ENTRY_ASLEEP, grid[entry].high - grid[entry].low);
    }
}

// `across` is the size of a moving body's bounds.
fn consider(slot: u32, across: vec3f) {
    let body = bodies[slot];
    if !may_collide(listing.own, body) {
        return;
    }
    let centre = relative_to(listing.own, body);
    if !has_parts(body) {
        // A box around the core, or a plane, rules out most.
        let local = unrotate(body.rotation, centre);
        let outside = select(length(max(abs(local) - body.half, ZERO)) - body.radius, local.y, body.kind == PLANE);
        if body.kind == HULL || has(body.flags, MOVING) || outside < most3(listing.extent) + ROUNDING * length(centre) {
            add_body_contact(slot, 0u);
        }
        return;
    }
    // Its bounds are wider than it is by at least how far it moves.
    let root = load_node(flag(has(body.flags, MOVING), parts_of(body)));
    let tight = turned_box(axes_of(body.rotation), root.low, root.high);
    let extent = listing.extent + select(0.0, length(max(across - (tight[1] - tight[0]), ZERO)), has(body.flags, MOVING));
    var parts = search_parts(body, centre - extent, centre + extent, centre);
    for (var part = next_part(&parts); part != NONE; part = next_part(&parts)) {
        add_body_contact(slot, part);
    }
}

// The order of the grid varies from run to run, and that of the tree with its history, so each kind is sorted by slot.
fn add_body_contact(slot: u32, part: u32) {
    listing.near |= flag(has(bodies[slot].flags, FIXED), NEAR_FIXED) | flag(has(bodies[slot].flags, KINEMATIC), NEAR_KINEMATIC);
    if listing.count < listing.reserved {
        var place = listing.count;
        for (; place > listing.still && body_contacts[listing.first + place - 1u].slot > slot; place--) {
            body_contacts[listing.first + place] = body_contacts[listing.first + place - 1u];
        }
        body_contacts[listing.first + place] = listing.blank;
        body_contacts[listing.first + place].slot = slot;
        body_contacts[listing.first + place].part = part;
    }
    listing.count++;
}
