//! The records of what zones do.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use crate::{
    layout::{Effects, GUSTS, Geometry, Gust, Lattice, NONE, Point},
    portable::Rotate,
    scene::{Settings, VectorField, Water, Wind, Zone, random::Random},
};

/// Appends the table of effects after the fields and gusts that it points to, and returns its row.
pub fn push_table(geometry: &mut Geometry, zones: &[Option<&Zone>], settings: &Settings, origin: DVec3) -> u32 {
    let mut effects = |zone: &Zone| {
        let mut effects = Effects {
            wind_field: push_field(geometry, zone.wind.as_ref().and_then(|wind| wind.field.as_ref())),
            flow_field: push_field(geometry, zone.water.as_ref().and_then(|water| water.field.as_ref())),
            gusts: NONE,
            ..zone.effects(origin)
        };
        if let Some(wind) = &zone.wind {
            (effects.wind, effects.air_density, effects.turbulence) = (wind.velocity, wind.density, wind.turbulence);
            if wind.turbulence > 0.0 {
                effects.gusts = geometry.push(&gusts(wind, settings));
            }
        }
        zone.water.as_ref().map_or(effects, |water| with_water(effects, water, settings))
    };
    let table: Vec<_> = zones.iter().map(|zone| zone.map(&mut effects).unwrap_or_default()).collect();
    geometry.push(&table)
}

fn with_water(effects: Effects, water: &Water, settings: &Settings) -> Effects {
    let still = Effects {
        flow: water.flow,
        water_density: water.density,
        water_drag: water.drag,
        min_size: water.min_size,
        ..effects
    };
    let Some(waves) = water.waves else { return still };
    let frequency = waves.frequency(settings.gravity);
    Effects {
        crests_per_metre: waves.crests_per_metre(),
        wave_amplitude: waves.height / 2.0,
        wave_phase_per_step: phase(-frequency / settings.rate),
        wave_rate: (TAU * frequency) as f32,
        ..still
    }
}

fn phase(turns: f64) -> u32 {
    (turns.rem_euclid(1.0) * 2f64.powi(32)) as u32
}

fn push_field(geometry: &mut Geometry, field: Option<&VectorField>) -> u32 {
    let Some(field) = field else { return NONE };
    let vectors = geometry.push(&field.vectors.iter().copied().map(Point::from).collect::<Vec<_>>());
    let (first_point, spacing, count) = (field.first_point(), field.spacing, field.count);
    geometry.push(&[Lattice { first_point, spacing, count, vectors, ..Lattice::default() }])
}

/// Random waves over three octaves. Speed grows as wavelength^(1/3), as in Kolmogorov's spectrum.
/// Each is carried along by the mean wind, and also changes in the time that its eddy takes to turn.
fn gusts(wind: &Wind, settings: &Settings) -> Vec<Gust> {
    const STREAM: u64 = u64::MAX;
    let mut random = Random::new(settings.seed, STREAM);
    let scale = |index: u32| libm::powf(0.125_f32, index as f32 / (GUSTS - 1) as f32);
    let mean_square: f32 = (0..GUSTS).map(|index| libm::cbrtf(scale(index)).powi(2) / 2.0).sum();
    let gust = |index: u32| {
        let axes = random.rotation();
        let turns_per_metre = axes.rotate(Vec3::X) / (wind.eddy_size * scale(index));
        let speed = wind.turbulence * libm::cbrtf(scale(index)) / mean_square.sqrt();
        let frequency =
            wind.turbulence * turns_per_metre.length() * random.signed() - turns_per_metre.dot(wind.velocity);
        Gust {
            turns_per_metre,
            phase: random.bits() as u32,
            amplitude: axes.rotate(Vec3::Y) * speed,
            phase_per_step: phase(f64::from(frequency) / settings.rate),
        }
    };
    (0..GUSTS).map(gust).collect()
}
