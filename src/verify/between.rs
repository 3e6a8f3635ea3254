//! What spawns, edits and queries produce.

use glam::Vec3;

use super::{
    digest, grains,
    item::{Digest, Item, Key},
};
use crate::{backend::State, layout::*};

pub const SPAWNS: (&str, f32) = ("spawns", 1e-4);
pub const EDITS: (&str, f32) = ("edits", 1e-4);
pub const QUERIES: (&str, f32) = ("queries", 1e-3);

/// The name that an errand is reported under, and its tolerance.
pub fn kind_of(errand: &Errand) -> (&'static str, f32) {
    match errand {
        Errand::Joints(joints) if joints.iter().any(|joint| joint.flags & JOINT_NEW != 0) => SPAWNS,
        Errand::Births(_) | Errand::Sowing(_) | Errand::Newcomers(_) => SPAWNS,
        Errand::Edits(_) | Errand::GrainEdit(_) | Errand::Joints(_) => EDITS,
        Errand::Survey(_) => QUERIES,
    }
}

/// The bodies, joints and particles of a state between steps that are not as they were `before`.
pub fn changes(before: &State, state: &State) -> Digest {
    /// Bit for bit, so that a NaN equals itself. What is past the end of a list counts as zeros.
    fn changed<T: bytemuck::Pod + Default>(before: &[T], now: &[T], index: usize) -> bool {
        bytemuck::bytes_of(&before.get(index).copied().unwrap_or_default()) != bytemuck::bytes_of(&now[index])
    }
    let mut items = Digest::new();
    for (slot, ((body, mover), pose)) in state.bodies.iter().zip(&state.movers).zip(&state.poses).enumerate() {
        let moved = changed(&before.movers, &state.movers, slot) || changed(&before.poses, &state.poses, slot);
        if moved || changed(&before.bodies, &state.bodies, slot) {
            let (speed, size) = (digest::speed_scale(body).max(1e-3), body.outer.max(1e-3));
            let item = Item::default().record("Body", body).record("RenderPose", pose);
            items.insert(Key::Body(slot as u32), item.vector(mover.linear, speed).vector(mover.angular, speed / size));
        }
    }
    for (index, joint) in state.joints.iter().enumerate().filter(|&(at, _)| changed(&before.joints, &state.joints, at))
    {
        items.insert(Key::Joint(joint.a, index as u32), Item::default().record("Joint", joint));
    }
    let all = &state.grains;
    for (index, (grain, tag)) in all.old_grains.iter().zip(&all.old_tags).enumerate() {
        if changed(&before.grains.old_grains, &all.old_grains, index) {
            let position = tag.anchor.as_vec3() + grain.offset(tag);
            let item = Item::exact([grain.state, tag.walls]).linear(position, 1.0 + 0.01 * position.length());
            let item = item.with([grain.radius.ln()], 1.0).vector(grain.velocity, grains::speed_scale(grain));
            items.insert(Key::Particle(grain.family, tag.serial), item.vector(grain.spin, 1.0));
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
