// The second half of the narrowphase: each contact's points, with the impulses that it had in the last step.

@group(0) @binding(4) var<storage, read> bodies: array<Body>;
@group(0) @binding(5) var<storage, read> movers: array<Mover>;
@group(0) @binding(6) var<storage, read> geometry: array<vec4u>;
@group(0) @binding(7) var<storage, read> axes: array<Axis>;
@group(0) @binding(8) var<storage, read> loads: array<Load>;
@group(0) @binding(9) var<storage, read> old_contacts: array<vec4u>;
@group(0) @binding(10) var<storage, read> pairs: array<Pair>;
@group(0) @binding(11) var<storage, read> contact_entries: array<ContactEntry>;
@group(0) @binding(12) var<storage, read_write> contacts: array<vec4u>;

// Writes the points of a contact that is not reused, or for a joint, a contact with none.
fn find_manifolds(at: u32) {
    let index = contact_entries[at].pair;
    let pair = pairs[index];
    if pair.part >= JOINT_PART {
        var contact = Contact();
        contact.a = pair.a;
        contact.b = pair.b;
        contact.separations = vec4f(UNUSED);
        store_contact(at, contact);
    } else if !has(pair.flags, PAIR_REUSED) {
        store_contact(at, fresh_contact(meeting_of(pair), axes[index]));
    }
}

// Gives a contact what it had in the last step.
fn recall_contacts(at: u32) {
    let pair = pairs[contact_entries[at].pair];
    if pair.part >= JOINT_PART {
        return;
    }
    let meeting = meeting_of(pair);
    var contact = Contact();
    if pair.previous != NONE {
        contact = followed(meeting, load_old_contact(pair.previous));
    }
    if !has(pair.flags, PAIR_REUSED) {
        contact = warmed(load_contact(at), contact);
    }
    if at < plan.segments[DORMANT].x {
        contact.closing_acceleration = dot(contact.normal, loads[pair.b].fall - loads[pair.a].fall);
        contact.total_impulse = 0.0;
        contact.age += params.dt;
        contact.rest_offset = clamp(next_rest_offset(contact), 0.0, MAX_REST_OFFSET * meeting.size);
    }
    store_contact(at, contact);
}

// Moves the offset toward the one at which the load-bearing points just touch.
fn next_rest_offset(contact: Contact) -> f32 {
    let share = min(params.dt / REST_TIME, 0.1);
    let borne = sum4(contact.impulses);
    if borne <= 0.0 {
        return contact.rest_offset * (1.0 - share);
    }
    let sunk = -dot(contact.impulses, contact.separations) / borne;
    let youth = select(1.0, saturate(2.0 - 2.0 * contact.age / SETTLING_TIME), sunk > 0.0);
    let is_level = abs(dot(contact.normal, params.up)) > LEVEL;
    return contact.rest_offset + sunk * select(youth * share, min(params.dt / LEVEL_REST_TIME, 0.1), is_level);
}

fn find_points(meeting: Meeting, axis: Axis, a: Piece, b: Piece) {
    let closed = -axis.time * dot(meeting.travel, axis.normal);
    let least = axis.separation - closed;
    found.count = 0u;
    found.normal = axis.normal;
    found.reach = max(reach_of(meeting, axis.normal) - closed, least + MARGIN * meeting.size);
    found.size = meeting.size;
    if !HAS_ROUND_SHAPES || (a.kind != SPHERE && b.kind != SPHERE) {
        let is_plane = meeting.b.kind == PLANE || has(meeting.pair.flags, PAIR_WHOLE_PLANE);
        clip(a, b, is_plane, axis.point);
    }
    // The faces that were cut may miss the nearest point, as when two edges cross.
    if !has(meeting.pair.flags, PAIR_FACE_ONLY) && least_gap() > least + 2.0 * tolerance_of(meeting, SLOP) {
        add_point(axis.point, least);
    }
    reduce_points();
}

fn fresh_contact(meeting: Meeting, axis: Axis) -> Contact {
    let ours = piece_a(meeting, axis.time);
    let theirs = piece_b(meeting);
    find_points(meeting, axis, ours, theirs);
    // Friction acts amid the points that are nearest to touching.
    let least = least_gap();
    var centre = vec4f();
    var total = 0.0;
    for (var i = 0u; i < found.count; i++) {
        let weight = max(1.0 - (found_points[i].w - least) / (MARGIN * meeting.size), 0.0);
        centre += found_points[i] * weight;
        total += weight;
    }
    centre *= reciprocal(total);

    let a = meeting.a;
    let b = meeting.b;
    let advanced = meeting.travel * axis.time;
    let round_radius = select(max(ours.radius, theirs.radius), min(ours.radius, theirs.radius), ours.radius > 0.0 && theirs.radius > 0.0);
    var contact = Contact();
    contact.a = meeting.pair.a;
    contact.b = meeting.pair.b;
    let bouncy = has(a.flags | b.flags, BOUNCY);
    contact.friction = select(sqrt(a.friction * b.friction), 0.0, bouncy);
    contact.restitution = select(max(a.restitution, b.restitution), 1.0, bouncy);
    contact.normal = axis.normal;
    contact.arm_a = centre.xyz + axis.normal * centre.w - advanced;
    contact.arm_b = centre.xyz - relative_to(b, a);
    contact.rolling_arm = max(a.rolling_friction, b.rolling_friction) * round_radius;
    // With no points it is not worth keeping.
    contact.drift = select(UNUSED, 0.0, total > 0.0);

    let across = tangents(axis.normal);
    let points = mat4x4f(found_points[0] - centre, found_points[1] - centre, found_points[2] - centre, found_points[3] - centre);
    let used = vec4u(0u, 1u, 2u, 3u) < vec4u(found.count);
    let gaps = vec4f(found_points[0].w, found_points[1].w, found_points[2].w, found_points[3].w);
    contact.u = select(vec4f(), vec4f(across[0], 0.0) * points, used);
    contact.v = select(vec4f(), vec4f(across[1], 0.0) * points, used);
    contact.separations = select(vec4f(UNUSED), gaps - dot(advanced, axis.normal), used);
    return contact;
}

// Each old point hands its impulse to the nearest new one, so that the load is kept whole.
fn warmed(fresh: Contact, old: Contact) -> Contact {
    let used = fresh.separations < vec4f(UNUSED / 2.0);
    if dot(old.normal, fresh.normal) <= ALIKE || !used.x {
        return fresh;
    }
    var contact = fresh;
    let across = tangents(fresh.normal);
    let old_across = tangents(old.normal);
    for (var i = 0u; i < 4u; i++) {
        let was = (old.arm_a + old_across * vec2f(old.u[i], old.v[i]) - fresh.arm_a) * across;
        let apart = select(vec4f(HUGE), (fresh.u - was.x) * (fresh.u - was.x) + (fresh.v - was.y) * (fresh.v - was.y), used);
        let low = select(vec2u(0u, 2u), vec2u(1u, 3u), apart.yw < apart.xz);
        let nearest = select(low.x, low.y, min(apart.z, apart.w) < min(apart.x, apart.y));
        contact.impulses += select(vec4f(), vec4f(old.impulses[i]), vec4u(0u, 1u, 2u, 3u) == vec4u(nearest));
    }
    contact.friction_impulse = vec3f((old_across * old.friction_impulse.xy) * across, old.friction_impulse.z);
    contact.grip = vec3f((old_across * old.grip.xy) * across, old.grip.z);
    contact.rolling_impulse = old.rolling_impulse;
    contact.rest_offset = old.rest_offset;
    contact.age = old.age;
    contact.total_impulse = old.total_impulse;
    return contact;
}

