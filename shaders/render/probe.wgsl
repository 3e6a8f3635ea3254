// Colourings and overlays, from the simulation's own lists.

// Loads are summed as whole numbers, of this many to a typical weight.
const LOAD_STEPS = 64.0;
const AWAKE_COLOR = vec3f(0.9, 0.3, 0.06);
const TOP_LEVEL = 31.0;

struct Probe {
    coloring: u32,
    top_speed: f32,
    // The impulse that bears a typical body for a step.
    weight_impulse: f32,
    body_size: f32,
    contact_count: u32,
    contact_block: u32,
    finest_cell: f32,
    // In seconds.
    step_time: f32,
}

struct Aabb {
    low: vec3f,
    high: vec3f,
}

@group(0) @binding(5) var<uniform> probe: Probe;
@group(0) @binding(6) var<storage, read> contact_words: array<u32>;
@group(0) @binding(7) var<storage, read> aabbs: array<Aabb>;
@group(0) @binding(8) var<storage, read> loads: array<u32>;
// The same buffer as `loads`.
@group(0) @binding(9) var<storage, read_write> load_sums: array<atomic<u32>>;

fn contact_word(contact: u32, word: u32) -> u32 {
    let block = probe.contact_block;
    return contact_words[contact / block * block * CONTACT_WORDS + (word / 4u * block + contact % block) * 4u + word % 4u];
}

fn contact_vector(contact: u32, word: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(contact_word(contact, word), contact_word(contact, word + 1u), contact_word(contact, word + 2u)));
}

// Its normal force, in typical weights.
fn contact_load(contact: u32) -> f32 {
    return bitcast<f32>(contact_word(contact, CONTACT_IMPULSE)) / probe.weight_impulse;
}

@compute @workgroup_size(THREADS)
fn sum_loads(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var contact = thread.x; contact < probe.contact_count; contact += THREADS * groups.x) {
        let load = u32(clamp(contact_load(contact), 0.0, TOP_LOAD) * LOAD_STEPS);
        atomicAdd(&load_sums[contact_word(contact, CONTACT_A)], load);
        atomicAdd(&load_sums[contact_word(contact, CONTACT_B)], load);
    }
}

// What a slot presses on: each other slot, and the bits of the impulse.
struct Touches {
    slot: u32,
    count: atomic<u32>,
    found: array<vec2u>,
}

@group(0) @binding(21) var<storage, read_write> touches: Touches;

@compute @workgroup_size(THREADS)
fn find_touches(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = min(probe.contact_count, arrayLength(&contact_words) / CONTACT_WORDS);
    for (var contact = thread.x; contact < count; contact += THREADS * groups.x) {
        let ends = vec2u(contact_word(contact, CONTACT_A), contact_word(contact, CONTACT_B));
        let impulse = contact_word(contact, CONTACT_IMPULSE);
        if any(ends == vec2u(touches.slot)) && bitcast<f32>(impulse) > 0.0 {
            let at = atomicAdd(&touches.count, 1u);
            if at < arrayLength(&touches.found) {
                touches.found[at] = vec2u(ends.x ^ ends.y ^ touches.slot, impulse);
            }
        }
    }
}

// From blue at 0, through violet and orange, to yellow at 1. It grows lighter all the way.
fn heat(share: f32) -> vec3f {
    let along = 3.0 * saturate(share);
    let cool = mix(vec3f(0.02, 0.06, 0.36), vec3f(0.36, 0.04, 0.36), saturate(along));
    return mix(mix(cool, vec3f(0.92, 0.2, 0.04), saturate(along - 1.0)), vec3f(0.98, 0.85, 0.12), saturate(along - 2.0));
}

fn load_heat(weights: f32) -> vec3f {
    return heat(log2(1.0 + weights) / log2(1.0 + TOP_LOAD));
}

// The colour of a moving body, whose own is `own`.
fn probed_color(slot: u32, style: Style, own: vec3f) -> vec3f {
    switch probe.coloring {
        case BY_MATERIAL: { return style.material_color; }
        case BY_SPEED: { return heat(poses[slot].speed / probe.top_speed); }
        case BY_SLEEP: { return select(vec3f(0.1, 0.2, 0.45), AWAKE_COLOR, (poses[slot].flags & AWAKE) != 0u); }
        case BY_FORCE: { return load_heat(f32(loads[slot]) / LOAD_STEPS); }
        default: { return own; }
    }
}

@vertex
fn contact_vertex(@builtin(vertex_index) vertex: u32) -> LineFragment {
    let contact = vertex / 6u;
    let load = contact_load(contact);
    let point = blended_pose(contact_word(contact, CONTACT_B)).position + contact_vector(contact, CONTACT_ARM);
    let reach = 0.25 * probe.body_size * contact_vector(contact, CONTACT_NORMAL);
    // A body has several contacts, so each is coloured as a body with eight like it.
    var corner = line_corner(Line(point - reach, 3.0, point + reach, vec4f(load_heat(8.0 * load), f32(load > 0.0))), vertex % 6u);
    // A contact lies between two bodies, so it is nearly always hidden.
    corner.hidden = 0.85;
    return corner;
}

// A corner of one of the twelve edges of a slot's box.
fn box_corner(vertex: u32, low: vec3f, high: vec3f, color: vec3f) -> LineFragment {
    let slot = vertex / 72u;
    let edge = vertex / 6u % 12u;
    let axis = (vec3u(0u, 1u, 2u) + edge / 4u) % 3u;
    let upper = ((vec3u(edge % 4u * 2u) >> axis) & vec3u(1u)) == vec3u(1u);
    let shown = (poses[slot].flags & ALIVE) != 0u && any(aabbs[slot].high > aabbs[slot].low);
    let line = Line(select(low, high, upper), 1.2, select(low, high, upper | (axis == vec3u(0u))), vec4f(color, 0.9 * f32(shown)));
    return line_corner(line, vertex % 6u);
}

@vertex
fn bounds_vertex(@builtin(vertex_index) vertex: u32) -> LineFragment {
    let own = aabbs[vertex / 72u];
    return box_corner(vertex, own.low, own.high, vec3f(0.1, 0.9, 0.25));
}

// As in common/grid.wgsl: the cell that holds its centre, on the finest level that is as wide as its bounds.
@vertex
fn cell_vertex(@builtin(vertex_index) vertex: u32) -> LineFragment {
    let own = aabbs[vertex / 72u];
    let size = own.high - own.low;
    let width = max(max(size.x, size.y), max(size.z, 1e-20));
    let edge = probe.finest_cell * exp2(clamp(ceil(log2(width / probe.finest_cell) + 0.01), 0.0, TOP_LEVEL));
    let low = floor((own.low + own.high) / (2.0 * edge)) * edge;
    return box_corner(vertex, low, low + edge, vec3f(1.0));
}
