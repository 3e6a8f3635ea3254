//! What spawns, edits and queries produce.

use glam::Vec3;

use super::{
    digest,
    item::{Digest, Item, Key},
    particles,
};
use crate::{backend::State, layout::*};

pub const SPAWNS: (&str, f32) = ("spawns", 1e-4);
pub const EDITS: (&str, f32) = ("edits", 1e-4);
pub const QUERIES: (&str, f32) = ("queries", 1e-3);

/// The name that a command is reported under, and its tolerance.
pub fn kind_of(command: &Command) -> (&'static str, f32) {
    match command {
        Command::Joints(joints) if joints.iter().any(|joint| joint.flags & JOINT_NEW != 0) => SPAWNS,
        Command::BodySpawns(_) | Command::ParticleSpawn(_) | Command::Placements(_) => SPAWNS,
        Command::Edits(..) | Command::SeverBonds(..) | Command::ParticleEdit(_) | Command::AgentEdits(_) => EDITS,
        Command::Joints(_) | Command::Rescale { .. } => EDITS,
        Command::QueryBatch(_) => QUERIES,
    }
}

/// The bodies, joints and particles of a state between steps that are not as they were `before`.
pub fn changes(before: &State, state: &State) -> Digest {
    /// Bit for bit, so that a NaN equals itself. What is past the end of a list counts as zeros.
    fn changed<T: bytemuck::Pod + Default>(before: &[T], now: &[T], index: usize) -> bool {
        bytemuck::bytes_of(&before.get(index).copied().unwrap_or_default()) != bytemuck::bytes_of(&now[index])
    }
    let mut items = Digest::new();
    for (slot, ((body, motion), pose)) in state.bodies.iter().zip(&state.motions).zip(&state.poses).enumerate() {
        let moved = changed(&before.motions, &state.motions, slot) || changed(&before.poses, &state.poses, slot);
        if moved || changed(&before.bodies, &state.bodies, slot) {
            let (speed, size) = (digest::speed_scale(body).max(1e-3), body.outer.max(1e-3));
            let item = Item::default().record("Body", body).record("RenderPose", pose);
            items
                .insert(Key::Body(slot as u32), item.vector(motion.linear, speed).vector(motion.angular, speed / size));
        }
    }
    for (index, joint) in state.joints.iter().enumerate().filter(|&(at, _)| changed(&before.joints, &state.joints, at))
    {
        items.insert(Key::Joint(joint.a, index as u32), Item::default().record("Joint", joint));
    }
    let all = &state.particles;
    for (index, old) in state.old_manifolds.iter().enumerate() {
        if changed(&before.old_manifolds, &state.old_manifolds, index) {
            items.insert(Key::Pair((old.a, old.b, index as u32, 0)), Item::default().record("Manifold", old));
        }
    }
    for (index, (particle, tag)) in all.old_particles.iter().zip(&all.old_tags).enumerate() {
        let pairs = || tag.neighbour_range();
        let first = tag.body_contacts as usize;
        let impulse = all.old_body_contacts.get(first).map_or(0.0, |own| own.normal_impulse / own.mass);
        if changed(&before.particles.old_particles, &all.old_particles, index)
            || index < all.old_agents.len() && changed(&before.particles.old_agents, &all.old_agents, index)
            || pairs().any(|at| changed(&before.particles.old_neighbours, &all.old_neighbours, at))
            || impulse != 0.0 && changed(&before.particles.old_body_contacts, &all.old_body_contacts, first)
        {
            let memory: glam::Vec3A = all.old_neighbours[pairs()].iter().map(Neighbour::shares).sum();
            let position = tag.anchor.as_vec3() + particle.offset(tag);
            let item =
                Item::exact([particle.state, tag.body_contacts]).linear(position, 1.0 + 0.01 * position.length());
            let item =
                item.with([particle.radius.ln()], 1.0).vector(particle.velocity, particles::speed_scale(particle));
            let agent = all.old_agents.get(index).copied().unwrap_or_default();
            let item = item.vector(memory.into(), 20.0).with([impulse], 1.0).and([agent.delay, agent.own_field]);
            items.insert(Key::Particle(particle.family, tag.serial), item.vector(particle.spin, 1.0));
        }
    }
    items
}

/// Where faces are parallel a hit's point is any of several, so only its place along the normal counts.
pub fn hits(hits: &[RawHit], probes: &[Probe]) -> Digest {
    let item = |hit: &RawHit| {
        let is_ray = |probe: &Probe| probe.radius == 0.0 && probe.half == Vec3::ZERO;
        let is_ray = probes.get(hit.probe as usize).is_some_and(is_ray);
        let point = if is_ray { hit.point } else { hit.normal * hit.normal.dot(hit.point) };
        let item = Item::default().with([hit.distance], 1.0).vector(point, 1.0).vector(hit.normal, 10.0);
        let item = item.vector(hit.position, 1.0).with(hit.rotation.to_array(), 2.0).vector(hit.velocity, 1.0);
        (Key::Hit { slot: hit.slot, part: hit.part, probe: hit.probe }, item)
    };
    hits.iter().map(item).collect()
}
