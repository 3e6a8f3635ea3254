// Sweeps over the contacts that got no colour. Each acts on a share of its bodies' masses, and the shares are then
// averaged (Tonge et al. 2012). Such a body is a hub: many threads add to its sums, and `gather_hubs` alone writes it.

@group(0) @binding(8) var<storage, read> marks: array<Marks>;
@group(0) @binding(9) var<storage, read_write> hubs: array<AtomicHub>;

// Where each of a hub's sums starts.
const LINEAR = 0u;
const ANGULAR = 6u;
const BOUNCE_LINEAR = 12u;
const BOUNCE_ANGULAR = 18u;
// The changes of a bounce, times the share of the substep that had passed.
const LATE_LINEAR = 24u;
const LATE_ANGULAR = 30u;

fn push_overflow(at: u32) { solve_overflow(at, PUSHING); }
fn relax_overflow(at: u32) { solve_overflow(at, RELAXING); }

fn slots_of(at: u32) -> vec2u {
    let whole = load_contact(at);
    return vec2u(whole.a, whole.b);
}

fn shares_of(slots: vec2u) -> vec2f {
    return vec2f(vec2u(marks[slots.x].leftovers, marks[slots.y].leftovers));
}

fn solve_overflow(at: u32, sweep: u32) {
    let entry = contact_entries[at];
    let slots = slots_of(at);
    if solve_entry(at, entry, sweep, shares_of(slots)) {
        add_to_hub(slots.x, entry.a, end_a);
        add_to_hub(slots.y, entry.b, end_b);
    }
}

fn add_to_hub(slot: u32, body: u32, end: End) {
    if !has(end.flags, DYNAMIC) {
        return;
    }
    let hub = marks[slot].hub;
    if !is_tame_end(end) {
        atomicOr(&hubs[hub].flags, SPOILT);
        return;
    }
    let linear = (end.linear - solver_velocities[body].linear) / f32(marks[slot].leftovers);
    let angular = (end.angular - solver_velocities[body].angular) / f32(marks[slot].leftovers);
    let bounced = HAS_RESTITUTION && bounce_delay >= 0.0;
    add_to_sum(hub, select(LINEAR, BOUNCE_LINEAR, bounced), linear);
    add_to_sum(hub, select(ANGULAR, BOUNCE_ANGULAR, bounced), angular);
    if bounced {
        add_to_sum(hub, LATE_LINEAR, linear * (bounce_delay / params.h));
        add_to_sum(hub, LATE_ANGULAR, angular * (bounce_delay / params.h));
    }
}

fn add_to_sum(hub: u32, first: u32, value: vec3f) {
    let words = to_words(value);
    for (var axis = 0u; axis < 3u; axis++) {
        if words.high[axis] != 0 {
            atomicAdd(&hubs[hub].sums[first + axis], words.high[axis]);
        }
        atomicAdd(&hubs[hub].sums[first + 3u + axis], words.low[axis]);
    }
}

fn take_words(hub: u32, first: u32) -> vec3i {
    let x = atomicExchange(&hubs[hub].sums[first], 0);
    let y = atomicExchange(&hubs[hub].sums[first + 1u], 0);
    return vec3i(x, y, atomicExchange(&hubs[hub].sums[first + 2u], 0));
}

fn take_sum(hub: u32, first: u32) -> vec3f {
    return from_words(Words(take_words(hub, first), take_words(hub, first + 3u)));
}

fn gather_hubs(hub: u32) {
    let body = atomicLoad(&hubs[hub].body);
    var linear = ZERO;
    var angular = ZERO;
    if HAS_RESTITUTION {
        linear = take_sum(hub, BOUNCE_LINEAR);
        angular = take_sum(hub, BOUNCE_ANGULAR);
        change_free_velocity(body, linear, angular);
        solver_poses[body].shift -= take_sum(hub, LATE_LINEAR) * params.h;
        solver_poses[body].turn -= take_sum(hub, LATE_ANGULAR) * params.h;
    }
    solver_velocities[body].linear += take_sum(hub, LINEAR) + linear;
    solver_velocities[body].angular += take_sum(hub, ANGULAR) + angular;
    solver_velocities[body].flags |= atomicExchange(&hubs[hub].flags, 0u);
}
