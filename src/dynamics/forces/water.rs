//! Buoyancy and the resistance of water.
//!
//! Foam on water is a very stiff spring. So the force is taken where the body will be, by the waterline's area
//! and moments, in one small implicit solve over rise, roll and pitch.

use std::f32::consts::TAU;

use glam::{Mat3, Vec3};

use super::{
    Pull, Subject, flow, look_ahead,
    submerged::{Submerged, under},
};
use crate::{
    dynamics::motion,
    geometry::math::{free_axes, gain_under_drag},
    layout::*,
    portable::Rotate,
};

/// All the waters around one body. They do not add up: the one that wets the most gives the geometry.
#[derive(Default)]
pub struct Flood {
    deepest: Submerged,
    /// The normal of its surface, and how much deeper than the body's present place it was measured.
    up: Vec3,
    sunk: f32,
    /// The displaced volumes, and sums weighted by them.
    volume: f32,
    bearing_density: f32,
    resistance: f32,
    flow: Vec3,
    has_waves: bool,
}

impl Flood {
    pub fn add(&mut self, subject: &Subject, zone: &Body, effects: &Effects) {
        let Subject { body, piece, params, .. } = subject;
        let place = body.relative_to(zone);
        let mut current = effects.flow + flow::field_at(subject, zone, effects.flow_field);
        let (mut up, mut depth) = (Vec3::Y, zone.half.y - place.y);
        if effects.wave_amplitude > 0.0 {
            // A body much longer than the waves rides over them, and they die away with depth.
            let (wave_number, heading) =
                (TAU * effects.crests_per_metre.length(), effects.crests_per_metre.normalize());
            let amplitude = effects.wave_amplitude * libm::expf(-(wave_number * piece.reach(heading)).powi(2) / 6.0);
            let (sin, cos) = flow::wave(effects.crests_per_metre.dot(place), 0, effects.wave_phase_per_step, params);
            let fade = libm::expf(-wave_number * depth.max(0.0));
            current += (heading * cos + Vec3::Y * sin) * (amplitude * fade * effects.wave_rate);
            up = (Vec3::Y + heading * (amplitude * fade * wave_number * sin)).normalize();
            depth += amplitude * cos;
        }

        // Measured where it is heading, so that the step in which it enters already slows it.
        let falling = if depth * up.y <= -piece.reach(-up) { -params.gravity.y * params.dt } else { 0.0 };
        let sunk = ((falling - subject.velocity.y) * params.dt).clamp(0.0, piece.inner.max(-depth));
        let wet = under(subject.geometry, body, piece, up, (depth + sunk) * up.y);
        let volume = (wet.volume - under(subject.geometry, body, piece, Vec3::Y, -zone.half.y - place.y).volume)
            .max(0.0)
            * within_sides(subject, zone);
        if volume <= 0.0 {
            return;
        }
        if wet.volume > self.deepest.volume {
            (self.deepest, self.up, self.sunk) = (wet, up, sunk);
        }
        self.volume += volume;
        self.bearing_density += if body.width >= effects.min_size { volume * effects.water_density } else { 0.0 };
        self.resistance += volume * effects.water_density * effects.water_drag;
        self.flow += current * (volume * effects.water_density * effects.water_drag);
        self.has_waves |= effects.wave_amplitude > 0.0;
    }

    pub fn wet_share(&self, body: &Body) -> f32 {
        (self.volume.min(self.deepest.volume) / body.volume).min(1.0)
    }

    pub fn act(&self, subject: &Subject, pull: &mut Pull) {
        if self.volume <= 0.0 {
            return;
        }
        let Subject { body, params, velocity, spin, .. } = *subject;
        let Submerged { volume, moment, waterplane } = self.deepest;
        let (dt, per_volume) = (params.dt, 1.0 / self.volume.max(volume));
        let (neutral, _) = look_ahead(0.0, params);
        let mid_step = (volume - waterplane.y_axis.y * (self.sunk + velocity.y * dt / 2.0)).clamp(0.0, body.volume);
        let rate = per_volume * mid_step / body.mass;
        pull.drag += self.resistance * rate;
        pull.angular_drag += self.resistance * rate;
        pull.acceleration += self.flow * rate;
        pull.unsteady |= self.has_waves && self.bearing_density > 0.0 && volume < body.volume;

        // Vectors of three below are (about x, along y, about z).
        let weight = self.bearing_density * per_volume * -params.gravity.y;
        let inverse_inertia = Mat3::from(motion::inverse_inertia(body));
        let (gain, angular_gain) = (gain_under_drag(pull.drag, dt), gain_under_drag(pull.angular_drag, dt));
        let level = |turning: Vec3| turning.with_y(0.0) * angular_gain;
        let rising = Vec3::Y * (free_axes(body.flags).y * gain / body.mass);
        let mobility = Mat3::from_cols(level(inverse_inertia.x_axis), rising, level(inverse_inertia.z_axis));
        let stiffness = waterplane * weight.max(0.0);
        let response = stiffness * mobility;
        let (_, implicit) = look_ahead((response.x_axis.x + response.y_axis.y + response.z_axis.z) / dt, params);

        let now = spin.with_y(velocity.y);
        let unaided = (spin * (1.0 - pull.angular_drag * angular_gain))
            .with_y(velocity.y + (pull.acceleration.y - pull.drag * velocity.y) * gain);
        let ahead = (now * neutral + unaided * implicit) * dt + Vec3::Y * self.sunk;
        let measured = (moment.cross(self.up).with_y(volume)) * weight;
        let force = (Mat3::IDENTITY + response * (implicit * dt)).inverse() * (measured - stiffness * ahead);

        // Water bears no more than the whole volume, and holds a body down only enough to stop it.
        let most_held = -implicit * velocity.y.max(0.0) * body.mass / dt;
        let borne = force.y.min((weight * body.volume).abs()).max(most_held.min(weight * body.volume));
        let share = if force.y.abs() > 0.0 { (borne / force.y).clamp(0.0, 1.0) } else { 1.0 };
        let sideways = -params.gravity.with_y(0.0) * (self.bearing_density * per_volume * volume);
        pull.acceleration += (self.up * (borne / self.up.y) + sideways) / body.mass;
        pull.angular_acceleration += inverse_inertia * force.with_y(0.0) * share;
    }
}

/// The share of a body's extent, along each of the zone's level axes, that lies between its sides.
fn within_sides(subject: &Subject, zone: &Body) -> f32 {
    let share = |axis: Vec3, half: f32| {
        let axis = zone.rotation.rotate(axis);
        let (centre, ahead, behind) =
            (axis.dot(subject.body.relative_to(zone)), subject.piece.reach(axis), subject.piece.reach(-axis));
        ((ahead.min(half - centre) + behind.min(half + centre)) / (ahead + behind)).max(0.0)
    };
    share(Vec3::X, zone.half.x) * share(Vec3::Z, zone.half.z)
}
