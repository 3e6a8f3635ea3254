//! What the stages of particles produce.

use super::item::{Item, Key};
use crate::{backend::State, geometry::math::hash, layout::*};

pub fn items<'a>(stage: Stage, state: &'a State, params: &'a Params) -> impl Iterator<Item = (Key, Item)> + 'a {
    let all = &state.particles;
    all.particles.iter().zip(&all.tags).enumerate().map(move |(index, (particle, tag))| {
        let item = match stage {
            Stage::ParticleSort => {
                let [x, y, z] = particle.position.as_uvec3().to_array();
                let place = tag.anchor.element_sum() as u32;
                Item::exact([x, y, z, place, tag.was, particle.state])
            }
            Stage::ParticleSteer => {
                let agent = all.agents.get(index).copied().unwrap_or_default();
                Item::exact([particle.state]).record("Agent", &agent).vector(particle.spin, 1.0)
            }
            Stage::ParticleNeighbours => neighbours(Item::default(), state, index),
            Stage::ParticleBodyContacts => body_contacts(Item::default(), state, index, 1e-6),
            Stage::Solve => {
                let family = state.geometry.get::<Family>(params.family_table + particle.family * FAMILY_ROWS);
                let impulse = family.mass_of(particle.radius) * speed_scale(particle);
                body_contacts(neighbours(motion(particle, tag, params), state, index), state, index, impulse)
            }
            Stage::ParticleExternalForces => {
                all.external_forces.get(index).map_or_else(Item::default, |external_force| {
                    Item::default()
                        .vector(external_force.kick, 9.81 * params.h)
                        .with([external_force.decay, external_force.spin_decay], 2.0)
                })
            }
            _ => motion(particle, tag, params).and([particle.state]),
        };
        (Key::Particle(particle.family, tag.serial), item)
    })
}

/// The neighbours are summed, since their order is free.
fn neighbours(item: Item, state: &State, index: usize) -> Item {
    let (tag, all) = (&state.particles.tags[index], &state.particles);
    let neighbours = &all.neighbours[tag.neighbour_range()];
    let others = neighbours.iter().fold(0_u32, |sum, neighbour| sum.wrapping_add(hash(neighbour.other)));
    let memory: glam::Vec3A = neighbours.iter().map(Neighbour::shares).sum();
    item.and([neighbours.len() as u32, others]).with(memory.to_array(), 2.0)
}

/// `impulse` is the scale of a body contact's impulse.
fn body_contacts(item: Item, state: &State, index: usize, impulse: f32) -> Item {
    let (all, radius) = (&state.particles, state.particles.particles[index].radius);
    let own = all.body_contacts.get(all.tags[index].body_contacts as usize..).unwrap_or_default().iter();
    let used = own
        .take_while(|body_contact| body_contact.particle as usize == index)
        .filter(|body_contact| body_contact.flags & BODY_CONTACT_USED != 0);
    used.fold(item, |item, body_contact| {
        item.and([body_contact.slot, body_contact.part, body_contact.flags])
            .vector(body_contact.normal, 1.0)
            .vector(body_contact.arm, radius)
            .vector(body_contact.offset, radius)
            .vector(body_contact.grip, radius)
            .with([body_contact.normal_impulse], impulse)
            .with(
                [
                    body_contact.gap / radius,
                    body_contact.radius / radius,
                    body_contact.mass.ln(),
                    body_contact.friction,
                    body_contact.restitution,
                    body_contact.rolling_arm / radius,
                ],
                1.0,
            )
    })
}

pub fn speed_scale(particle: &Particle) -> f32 {
    (9.81 * particle.radius).sqrt() * 4.0
}

fn motion(particle: &Particle, tag: &Tag, params: &Params) -> Item {
    let speed = speed_scale(particle);
    let place = particle.offset(tag);
    let item = Item::default().vector(particle.velocity, speed).vector(particle.spin, speed / particle.radius);
    item.linear(place, speed * params.dt + 1e-3 * place.length())
}
