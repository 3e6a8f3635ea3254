// What zones do to a body or a particle. `zone_from` goes through those near it in slot order.

import package::collide::cylinder::cylinder_of;
import package::collide::piece::{Piece, area_of, is_cylinder, is_round, segment_of};
import package::core::buffers::bodies;
import package::core::math::{PI, UP, ZERO, gain_under_drag, unit_or};
import package::core::motion::{effects_index, relative_to};
import package::forces::flow::wind_at;
import package::forces::water::{Flood, add_water, feel_water, flood};
import package::generated::geometry::load_effects;
@if(FOR_PARTICLES) import package::particles::external_forces::zone_from;
@if(!FOR_PARTICLES) import package::forces::zone_from;

// dv/dt = acceleration - drag × v, and the like for spin.
struct Pull {
    acceleration: vec3f,
    drag: f32,
    angular_acceleration: vec3f,
    angular_drag: f32,
    // It changes with time, so the body may not sleep.
    unsteady: bool,
}

// A body at the start of a step.
struct Subject {
    // Its slot, or a particle's index.
    index: u32,
    body: Body,
    // With its centre at the origin.
    piece: Piece,
    velocity: vec3f,
    spin: vec3f,
}

var<private> pull: Pull;

// A zone with effects, or NONE; and the cursor for the next.
struct Near {
    slot: u32,
    inside: bool,
    next: u32,
}

fn effects_of(near: Near) -> Effects {
    return load_effects(params.effects_table + effects_index(bodies[near.slot]) * EFFECTS_ROWS);
}

// Each phase goes through all the zones, and uses the sums of the one before.
const FIELDS = 0u;
const WATERS = 1u;
const WINDS = 2u;

fn feel_zones(subject: Subject) {
    let body = subject.body;
    var drag = -1.0;
    var phase = FIELDS;
    var cursor = 0u;
    flood = Flood();
    // One loop takes all the phases, since each call of `zone_from` is compiled as a copy.
    while phase <= WINDS {
        let near = zone_from(subject, cursor);
        if near.slot == NONE {
            // With no zone near, the later phases have nothing to do.
            phase = select(phase + 1u, WINDS + 1u, cursor == 0u);
            cursor = 0u;
            continue;
        }
        cursor = near.next;
        let effects = effects_of(near);
        let zone = bodies[near.slot];
        if phase == FIELDS && near.inside {
            let toward = unit_or(effects.attract_point - vec3f(body.tile) - body.offset, ZERO);
            pull.acceleration += effects.acceleration + effects.force / body.mass + toward * effects.attraction;
            drag = max(drag, effects.drag);
            pull.drag = select(body.drag, drag, drag >= 0.0);
        }
        if phase == WATERS && effects.lift > 0.0 && near.inside {
            lift(subject, zone, effects.lift / body.mass);
        }
        // Water acts from just before a body enters it, so it takes every zone that is near.
        if phase == WATERS && effects.water_density > 0.0 {
            add_water(subject, zone, effects);
        }
        if phase == WINDS && effects.air_density > 0.0 && near.inside {
            blow(subject, zone, effects, 1.0 - min(min(flood.volume, flood.deepest.volume) / body.volume, 1.0));
        }
    }
    if flood.volume > 0.0 {
        feel_water(subject);
    }
}

// How far ahead a spring's force is taken, in steps: x always, and y of the next step's motion.
fn look_ahead(stiffness: f32) -> vec2f {
    let x = stiffness * params.dt * params.dt;
    return vec2f(0.5 - 0.5 / f32(params.substeps), x / (1.0 + x));
}

// The velocity at the end of the step under the pull so far.
fn unaided(subject: Subject) -> vec3f {
    return subject.velocity + (pull.acceleration - pull.drag * subject.velocity) * gain_under_drag(pull.drag, params.dt);
}

// `stiffness` is the acceleration per metre of depth.
fn lift(subject: Subject, zone: Body, stiffness: f32) {
    let ahead = look_ahead(stiffness);
    let rise = params.dt * (ahead.x * subject.velocity.y + ahead.y * unaided(subject).y);
    let depth = zone.half.y - relative_to(subject.body, zone).y - rise;
    let gain = gain_under_drag(pull.drag, params.dt);
    pull.acceleration.y += stiffness * max(depth, 0.0) / (1.0 + stiffness * ahead.y * params.dt * gain);
}

// Quadratic drag, as a linear one at the speed that the step will end with.
fn blow(subject: Subject, zone: Body, effects: Effects, dry: f32) {
    let air = wind_at(subject, zone, effects);
    let relative = unaided(subject) - air;
    let per_metre = 0.5 * effects.air_density * dry * drag_area(subject.piece, unit_or(relative, UP)) / subject.body.mass;
    let speed = 2.0 * length(relative) / (1.0 + sqrt(1.0 + 4.0 * per_metre * length(relative) * params.dt));
    pull.acceleration += air * (per_metre * speed);
    pull.drag += per_metre * speed;
    // Gusts of three deviations that could not give a twentieth of gravity leave a resting body be.
    let gust = 3.0 * effects.turbulence;
    pull.unsteady = pull.unsteady || per_metre * gust * (gust + 2.0 * length(air)) > 0.05 * length(params.gravity);
}

// The drag coefficient times the area that a piece turns to `direction`.
fn drag_area(piece: Piece, direction: vec3f) -> f32 {
    if is_round(piece) {
        let area = PI * piece.radius * piece.radius + 2.0 * piece.radius * length(cross(segment_of(piece)[1], direction));
        return select(CAPSULE_DRAG, SPHERE_DRAG, piece.kind == SPHERE) * area;
    }
    @if(!FOR_PARTICLES) if is_cylinder(piece) {
        let own = cylinder_of(piece);
        let cap = PI * own.radius * own.radius * abs(dot(own.axis, direction));
        return POLYTOPE_DRAG * cap + CAPSULE_DRAG * 4.0 * own.radius * own.half * length(cross(own.axis, direction));
    }
    var area = 0.0;
    for (var i = 0u; i < piece.polytope.face_count; i++) {
        area += max(dot(area_of(piece, i), direction), 0.0);
    }
    return POLYTOPE_DRAG * area;
}
