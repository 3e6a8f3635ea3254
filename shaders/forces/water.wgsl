// Buoyancy and the resistance of water, in one small implicit solve over rise, roll and pitch.

import package::collide::piece::reach_along;
import package::core::math::{IDENTITY, PI, UP, free_axes, gain_under_drag, inverse, reciprocal, rotate, with_y};
import package::core::motion::{inverse_inertia_of, relative_to};
import package::forces::flow::{field_at, wave};
import package::forces::submerged::{Submerged, immerse};
import package::forces::zones::{Subject, look_ahead, pull, unaided};

// All the waters around one body. They do not add up: the one that wets the most gives the geometry.
struct Flood {
    deepest: Submerged,
    // The normal of its surface, and how much deeper than the body's present place it was measured.
    up: vec3f,
    sunk: f32,
    // The displaced volumes, and sums weighted by them.
    volume: f32,
    bearing_density: f32,
    resistance: f32,
    flow: vec3f,
    has_waves: bool,
}

var<private> flood: Flood;

fn add_water(subject: Subject, zone: Body, effects: Effects) {
    let piece = subject.piece;
    let at = relative_to(subject.body, zone);
    var current = effects.flow + field_at(subject, zone, effects.flow_field);
    var up = UP;
    var depth = zone.half.y - at.y;
    if effects.wave_amplitude > 0.0 {
        // A body much longer than the waves rides over them, and they die away with depth.
        let wave_number = 2.0 * PI * length(effects.crests_per_metre);
        let heading = normalize(effects.crests_per_metre);
        let spanned = wave_number * reach_along(piece, heading);
        let amplitude = effects.wave_amplitude * exp(-min(spanned * spanned / 6.0, 80.0));
        let phase = wave(dot(effects.crests_per_metre, at), 0u, effects.wave_phase_per_step);
        let fade = exp(-min(wave_number * max(depth, 0.0), 80.0));
        current += (heading * phase.y + UP * phase.x) * (amplitude * fade * effects.wave_rate);
        up = normalize(UP + heading * (amplitude * fade * wave_number * phase.x));
        depth += amplitude * phase.y;
    }

    // Measured where it is heading, so that the step in which it enters already slows it.
    let falling = select(0.0, -params.gravity.y * params.dt, depth * up.y <= -reach_along(piece, -up));
    let sunk = clamp((falling - subject.velocity.y) * params.dt, 0.0, max(piece.inner, -depth));
    let immersion = immerse(subject, up, (depth + sunk) * up.y, -zone.half.y - at.y);
    let wet = immersion.wet;
    let sides = within_sides(subject, zone, vec3f(1.0, 0.0, 0.0)) * within_sides(subject, zone, vec3f(0.0, 0.0, 1.0));
    let volume = max(wet.volume - immersion.under_bed, 0.0) * sides;
    if volume <= 0.0 {
        return;
    }
    if wet.volume > flood.deepest.volume {
        flood.deepest = wet;
        flood.up = up;
        flood.sunk = sunk;
    }
    let mass = volume * effects.water_density;
    flood.volume += volume;
    flood.bearing_density += select(0.0, mass, subject.body.width >= effects.min_size);
    flood.resistance += mass * effects.water_drag;
    flood.flow += current * (mass * effects.water_drag);
    flood.has_waves = flood.has_waves || effects.wave_amplitude > 0.0;
}

// The share of a body's extent, along one of the zone's level axes, that lies between its sides.
fn within_sides(subject: Subject, zone: Body, local: vec3f) -> f32 {
    let axis = rotate(zone.rotation, local);
    let centre = dot(axis, relative_to(subject.body, zone));
    let side = dot(zone.half, local);
    let ahead = reach_along(subject.piece, axis);
    let behind = reach_along(subject.piece, -axis);
    return max((min(ahead, side - centre) + min(behind, side + centre)) / (ahead + behind), 0.0);
}

fn feel_water(subject: Subject) {
    let body = subject.body;
    let dt = params.dt;
    let wet = flood.deepest;
    let rising = subject.velocity.y;
    let per_volume = 1.0 / max(flood.volume, wet.volume);
    let mid_step = clamp(wet.volume - wet.waterplane[1].y * (flood.sunk + rising * dt / 2.0), 0.0, body.volume);
    let rate = per_volume * mid_step / body.mass;
    pull.drag += flood.resistance * rate;
    pull.angular_drag += flood.resistance * rate;
    pull.acceleration += flood.flow * rate;
    pull.unsteady = pull.unsteady || (flood.has_waves && flood.bearing_density > 0.0 && wet.volume < body.volume);

    // Vectors of three below are (about x, along y, about z).
    let weight = flood.bearing_density * per_volume * -params.gravity.y;
    let inverse_inertia = inverse_inertia_of(body);
    let angular_gain = gain_under_drag(pull.angular_drag, dt);
    let heave = UP * (free_axes(body.flags).y * gain_under_drag(pull.drag, dt) / body.mass);
    let mobility = mat3x3f(with_y(inverse_inertia[0], 0.0) * angular_gain, heave, with_y(inverse_inertia[2], 0.0) * angular_gain);
    let stiffness = wet.waterplane * max(weight, 0.0);
    let response = stiffness * mobility;
    let lead = look_ahead((response[0].x + response[1].y + response[2].z) / dt);

    let later = with_y(subject.spin * (1.0 - pull.angular_drag * angular_gain), unaided(subject).y);
    let ahead = (with_y(subject.spin, rising) * lead.x + later * lead.y) * dt + UP * flood.sunk;
    let measured = with_y(cross(wet.moment, flood.up), wet.volume) * weight;
    let force = inverse(IDENTITY + response * (lead.y * dt)) * (measured - stiffness * ahead);

    // Water bears no more than the whole volume, and holds a body down only enough to stop it.
    let most_held = -lead.y * max(rising, 0.0) * body.mass / dt;
    let borne = max(min(force.y, abs(weight * body.volume)), min(most_held, weight * body.volume));
    let share = select(1.0, saturate(borne * sign(force.y) * reciprocal(abs(force.y))), abs(force.y) > 0.0);
    let sideways = -with_y(params.gravity, 0.0) * (flood.bearing_density * per_volume * wet.volume);
    pull.acceleration += (flood.up * (borne / flood.up.y) + sideways) / body.mass;
    pull.angular_acceleration += inverse_inertia * with_y(force, 0.0) * share;
}
