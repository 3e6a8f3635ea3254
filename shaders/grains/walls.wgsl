// Turns what `near.wgsl` listed into planes.

@group(0) @binding(4) var<storage, read> bodies: array<Body>;
@group(0) @binding(5) var<storage, read> movers: array<Mover>;
@group(0) @binding(6) var<storage, read> geometry: array<vec4u>;
@group(0) @binding(7) var<storage, read> grains: array<Grain>;
@group(0) @binding(8) var<storage, read> tags: array<Tag>;
@group(0) @binding(9) var<storage, read> old_tags: array<Tag>;
@group(0) @binding(10) var<storage, read> old_walls: array<Wall>;
@group(0) @binding(11) var<storage, read_write> walls: array<Wall>;
@group(0) @binding(12) var<storage, read_write> marks: array<AtomicMarks>;
@group(0) @binding(13) var<storage, read_write> shoves: array<AtomicShove>;

fn rounding_of(radius: f32, body: Body, apart: f32) -> f32 {
    return ROUNDING * (radius + select(apart, 0.0, body.kind == PLANE));
}

fn clear_shares(slot: u32) {
    atomicStore(&shoves[slot].shares, 0u);
}

// The plane at which a grain first meets a piece; or if it does not, the one that parts them now.
fn find_planes(place: u32) {
    var wall = walls[place];
    if wall.grain == NONE {
        return;
    }
    let grain = grains[wall.grain];
    let family = family_of(grain);
    let own = grain_body(grain, tags[wall.grain], family);
    let body = bodies[wall.slot];
    let mover = movers[wall.slot];
    let centre = relative_to(body, own);
    let b = piece_of(body, wall.part, centre);
    let limit = wall.gap + stray_of(body, mover);
    let travel = grain.velocity * params.dt - travel_of(body, mover);
    let swing = swing_of(body, mover);
    // To scenery, an agent is a capsule from the knees up, on a leg that feels for the ground.
    let on_legs = walks(family) && !has(body.flags, DYNAMIC) && !is_round(b);
    var a = piece_of(own, 0u, ZERO);
    a.position.y += f32(on_legs) * STEP_HEIGHT / 2.0;
    a.map[1].y -= f32(on_legs) * STEP_HEIGHT / 2.0;
    let rounding = rounding_of(own.outer, body, length(centre));
    let swept = sweep(a, b, travel, Query(limit, SLOP * grain.radius + rounding, 0u));
    if on_legs && (swept.first.separation >= limit || swept.first.normal.y > GROUND) {
        let touch = under_foot(b, rounding);
        if touch.distance < HUGE {
            wall.normal = touch.normal;
            wall.arm = touch.point - centre;
            wall.gap = (touch.distance - own.outer) * touch.normal.y;
            wall.flags = flag(wall.gap < limit, WALL_USED | WALL_ON_FACE);
            walls[place] = wall;
            return;
        }
    }
    if swept.first.separation >= select(limit, min(limit, swing), swept.missed) {
        return;
    }
    var gap = swept.gap;
    if swept.missed {
        gap = swept.first;
    }
    wall.normal = gap.normal;
    wall.arm = gap.point - centre;
    wall.gap = gap.separation - select(swept.time, 0.0, swept.missed) * dot(travel, gap.normal);
    let close = wall.gap < GRAIN_TOUCH * grain.radius + max(-dot(travel, gap.normal), 0.0) + swing;
    wall.flags = WALL_USED | flag(gap.on_face, WALL_ON_FACE) | flag(close, WALL_CLOSE);
    wall.friction = family.friction_root * sqrt(body.friction);
    wall.restitution = max(family.restitution, body.restitution);
    wall.rolling_arm = max(family.rolling_friction, body.rolling_friction) * select(grain.radius, min(grain.radius, b.radius), b.radius > 0.0);
    walls[place] = wall;
}

// From a wall's grain to its body.
fn centre_from_grain(wall: Wall) -> vec3f {
    let tag = tags[wall.grain];
    return vec3f(bodies[wall.slot].tile - tag.anchor) + (bodies[wall.slot].offset - offset_of(grains[wall.grain], tag));
}

// An edge that lies on or under another wall's face is a seam. Only edges are changed here, and only faces heeded.
fn is_seam(wall: Wall) -> bool {
    let body = bodies[wall.slot];
    if has(wall.flags, WALL_ON_FACE) || has(body.flags, DYNAMIC) {
        return false;
    }
    let radius = grains[wall.grain].radius;
    let tolerance = SEAM * radius + rounding_of(radius, body, length(centre_from_grain(wall)));
    var hidden = false;
    for (var i = tags[wall.grain].walls; i < plan.walls && walls[i].grain == wall.grain; i++) {
        let is_face = has(walls[i].flags, WALL_ON_FACE) && !has(bodies[walls[i].slot].flags, DYNAMIC);
        hidden = hidden || (is_face && dot(walls[i].normal, (wall.arm + centre_from_grain(wall)) - (walls[i].arm + centre_from_grain(walls[i]))) < tolerance);
    }
    return hidden;
}

// One thread per grain, since its walls are judged by each other: the thread of the first, while the others return.
fn settle_walls(first: u32) {
    let index = walls[first].grain;
    if index == NONE || tags[index].walls != first {
        return;
    }
    for (var place = first; place < plan.walls && walls[place].grain == index; place++) {
        settle_wall(place);
    }
}

fn settle_wall(place: u32) {
    let wall = walls[place];
    if wall.flags == 0u || is_seam(wall) {
        walls[place].flags = 0u;
        return;
    }
    let was = tags[wall.grain].was;
    for (var i = old_tags[was].walls; i < plan.old_walls && old_walls[i].grain == was; i++) {
        if old_walls[i].slot == wall.slot && old_walls[i].part == wall.part {
            walls[place].grip = old_walls[i].grip;
            walls[place].pressure = old_walls[i].pressure;
        }
    }
    // Grains never sleep, and a body that they bear or bury would not notice them go.
    let flags = bodies[wall.slot].flags;
    if has(wall.flags, WALL_CLOSE) && has(flags, DYNAMIC) {
        atomicAdd(&shoves[wall.slot].shares, 1u);
        atomicOr(&marks[wall.slot].flags, MARK_RESTLESS);
        atomicStore(&marks[wall.slot].wake, flag(has(flags, ASLEEP), 1u));
    }
}
