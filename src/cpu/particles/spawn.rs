//! Changes that are made to particles between steps.

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::{chance, in_cube};
use crate::{backend::State, cpu::MIN_TASK, geometry::math::hash, layout::*, portable::Cubed};

pub fn spawn_particles(state: &mut State, particle_spawn: &ParticleSpawn) {
    let new = (0..particle_spawn.count)
        .into_par_iter()
        .with_min_len(MIN_TASK)
        .map(|index| spawned_particle(particle_spawn, index));
    let (particles, tags): (Vec<_>, Vec<_>) = new.unzip();
    state.particles.old_particles.extend(particles);
    state.particles.old_tags.extend(tags);
}

fn spawned_particle(particle_spawn: &ParticleSpawn, index: u32) -> (Particle, Tag) {
    let (serial, grid) = (particle_spawn.first_serial.wrapping_add(index), particle_spawn.grid);
    let seed = hash(particle_spawn.seed ^ hash(serial));
    let cell = UVec3::new(index % grid.x, index / grid.x % grid.y, index / grid.x / grid.y % grid.z);
    let place = particle_spawn.offset + cell.as_vec3() * particle_spawn.spacing + in_cube(seed) * particle_spawn.jitter;
    let draw = chance(seed.wrapping_add(1));
    let bin =
        particle_spawn.bins[particle_spawn.bins[..RADIUS_BINS as usize - 1].iter().filter(|bin| bin.x <= draw).count()];
    let anchor = particle_spawn.tile + place.floor().as_ivec3();
    let mut particle = Particle {
        position: anchor << 24,
        radius: bin.y + (bin.z - bin.y) * chance(seed.wrapping_add(2)),
        velocity: particle_spawn.velocity + in_cube(seed.wrapping_add(3)) * particle_spawn.velocity_jitter,
        family: particle_spawn.family,
        ..Particle::default()
    };
    particle.shift(place - place.floor());
    (particle, Tag { anchor, serial, body_contacts: NONE, ..Tag::default() })
}

pub fn place(state: &mut State, placements: &[Placement]) {
    for &Placement { anchor, serial, offset, radius, spin, family, velocity, delay } in placements {
        if state.particles.has_agents {
            state.particles.old_agents.resize(state.particles.old_particles.len(), Agent::default());
            state.particles.old_agents.push(Agent { delay, ..Agent::default() });
        }
        let mut particle = Particle { position: anchor << 24, radius, velocity, spin, family, state: 0 };
        particle.spin = PackedParticle::new(&particle).spin();
        particle.shift(offset);
        state.particles.old_particles.push(particle);
        state.particles.old_tags.push(Tag { anchor, serial, body_contacts: NONE, ..Tag::default() });
    }
}

pub fn edit_agents(state: &mut State, edits: &[AgentEdit]) {
    let all = &mut state.particles;
    let each = all.old_particles.par_iter_mut().zip(&mut all.old_tags).zip(&mut all.old_agents);
    each.with_min_len(8 * MIN_TASK).for_each(|((particle, tag), agent)| {
        let found = edits.binary_search_by_key(&(particle.family, tag.serial), |edit| (edit.family, edit.serial));
        let Ok(edit) = found.map(|index| &edits[index]) else { return };
        agent.pace = 0.0;
        if edit.sets & SETS_FIELD != 0 {
            agent.own_field = edit.own_field;
        }
        if edit.sets & SETS_SPEED != 0 {
            particle.spin = Particle::agent_spin(particle.spin, edit.speed);
            particle.spin = PackedParticle::new(particle).spin();
        }
        if edit.sets & SETS_POSITION != 0 {
            (tag.anchor, particle.position) = (edit.anchor, edit.anchor << 24);
            particle.shift(edit.offset);
        }
    });
}

/// An impulse's `speed` and `radius` are the family's `mass` and `mass_per_cube`. A blast by area has those and the
/// family's `stretch` for its `centre`.
pub fn edit(state: &mut State, edit: &Edit) {
    let all = state.particles.old_particles.par_iter_mut().zip(&state.particles.old_tags).with_min_len(MIN_TASK);
    all.filter(|(particle, _)| edit.slot == NONE || edit.slot == particle.family).for_each(|(particle, tag)| {
        match edit.kind {
            EDIT_VELOCITY => particle.velocity = edit.value,
            EDIT_IMPULSE => particle.velocity += edit.value / (edit.speed + edit.radius * particle.radius.cubed()),
            _ => {
                let away = (tag.anchor - edit.tile).as_vec3() + (particle.offset(tag) - edit.value);
                let mass = edit.centre.x + edit.centre.y * particle.radius.cubed();
                let area = particle.radius * (std::f32::consts::PI * particle.radius + 4.0 * edit.centre.z);
                let speed = edit.speed * if edit.kind == EDIT_BLAST_BY_AREA { area / mass } else { 1.0 };
                particle.velocity += away.normalize_or(Vec3::Y) * speed * (1.0 - away.length() / edit.radius).max(0.0);
            }
        }
        if particle.velocity != Vec3::ZERO {
            particle.state &= !PARTICLE_ASLEEP;
        }
    });
}
