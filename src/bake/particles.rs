//! The records of particles.

use glam::{DVec3, Vec3, Vec4};

use super::split;
use crate::{
    Particles,
    layout::{Family, ParticleSpawn, Placement},
};

/// With none alive.
pub fn family(particles: &Particles) -> Family {
    let (body, material, stretch) = (&particles.body, particles.body.material, particles.stretch());
    let [red, green, blue] = body.color.unwrap_or([0.86, 0.72, 0.47]).map(|channel| (channel * 255.0).round() as u8);
    Family {
        mass: body.mass.unwrap_or(0.0),
        mass_per_cube: if body.mass.is_some() { 0.0 } else { 4.0 / 3.0 * std::f32::consts::PI * material.density },
        friction_root: material.friction.sqrt(),
        restitution: material.restitution,
        rolling_friction: material.rolling_friction,
        drag: body.drag,
        layers: body.layers,
        mask: body.mask,
        collides: (particles.collide || stretch > 0.0).into(),
        color: u32::from_le_bytes([red, green, blue, 255 - (16.0 * stretch / particles.radii.range().1).round() as u8]),
        stretch,
        material: material.key,
        ..Family::default()
    }
}

/// Of the whole grid, with no family, serials or seed.
pub fn particle_spawn(Particles { body, radii, .. }: &Particles, origin: DVec3) -> ParticleSpawn {
    let (mut bins, mut so_far) = ([Vec4::ZERO; 16], 0.0);
    let total: f32 = radii.bins.iter().map(|bin| bin[0]).sum();
    for (index, &[share, low, high]) in radii.bins.iter().enumerate() {
        so_far += share;
        bins[index] = Vec4::new(if index + 1 == radii.bins.len() { 2.0 } else { so_far / total }, low, high, 0.0);
        bins[index + 1..].fill(Vec4::X * 2.0);
    }
    let (tile, offset) = split(body.position - origin);
    ParticleSpawn {
        tile,
        offset,
        grid: body.grid.count,
        count: body.copies() as u32,
        spacing: body.grid.spacing.as_vec3(),
        jitter: Vec3::splat(body.grid.jitter),
        velocity: body.velocity,
        velocity_jitter: body.velocity_jitter,
        bins,
        ..ParticleSpawn::default()
    }
}

/// With no family or serial. `centre` is from the world's origin.
pub fn placement(centre: DVec3, radius: f32, velocity: Vec3) -> Placement {
    let (anchor, offset) = split(centre);
    Placement { anchor, offset, radius, velocity, ..Placement::default() }
}
