//! Rays, casts and overlap tests against particles. They lie in the order of their cells, so a box around a short run of
//! them rules out most probes.

use glam::Vec3;
use rayon::prelude::*;

use super::families;
use crate::{backend::State, layout::*, portable::Rotate};

pub fn run(state: &State, probes: &[Probe], params: &Params) -> Vec<RawHit> {
    let (all, families) = (&state.particles, families(&state.geometry, params));
    let probes: Vec<_> = (0..).zip(probes).filter(|(_, probe)| probe.particles != 0).collect();
    let run = |(particles, tags): (&[Particle], &[Tag])| {
        let members = || particles.iter().zip(tags);
        let (low, high) = members().fold((Vec3::splat(HUGE), Vec3::splat(-HUGE)), |(low, high), (particle, tag)| {
            let extent = Vec3::Y * families[particle.family as usize].stretch + particle.radius;
            (low.min(particle.centre(tag) - extent), high.max(particle.centre(tag) + extent))
        });
        let mut hits = Vec::new();
        for &(index, probe) in probes.iter().filter(|(_, probe)| meets_box(probe, low, high)) {
            let seen = members().filter(|(particle, tag)| {
                let family = &families[particle.family as usize];
                let kind = if family.walks() { HITS_PEOPLE } else { HITS_GRAINS };
                family.lives(particle, tag) && probe.particles & kind != 0 && family.layers & probe.mask != 0
            });
            let found = seen.filter_map(|(particle, tag)| {
                Some(RawHit { probe: index, ..cast(probe, particle, tag, families[particle.family as usize].stretch)? })
            });
            match probe.mode {
                PROBE_FIRST => hits.extend(found.min_by(RawHit::order)),
                _ => hits.extend(found),
            }
        }
        hits
    };
    if probes.is_empty() {
        return Vec::new();
    }
    all.old_particles
        .par_chunks(PARTICLE_RUN as usize)
        .zip(all.old_tags.par_chunks(PARTICLE_RUN as usize))
        .flat_map_iter(run)
        .collect()
}

fn meets_box(probe: &Probe, low: Vec3, high: Vec3) -> bool {
    let origin = probe.tile.as_vec3() + probe.offset;
    let pad =
        probe.half.length() + probe.radius + 4.0 * ROUNDING * (origin.abs() + low.abs().max(high.abs())).max_element();
    let direction = Vec3::select(probe.direction.abs().cmplt(Vec3::splat(1e-12)), Vec3::splat(1e-12), probe.direction);
    let (a, b) = ((low - pad - origin) / direction, (high + pad - origin) / direction);
    a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(probe.reach)
}

/// The gap between a probe and a particle is convex in the distance travelled, so Newton's steps never pass the first touch.
fn cast(probe: &Probe, particle: &Particle, tag: &Tag, stretch: f32) -> Option<RawHit> {
    let position = (tag.anchor - probe.tile).as_vec3() + (particle.offset(tag) - probe.offset);
    let [centre, direction] = [position, probe.direction].map(|vector| probe.rotation.inverse().rotate(vector));
    let (tolerance, mut distance) = (ROUNDING * (position.length() + particle.radius), 0.0);
    // An agent is met at the sphere on its axis that is nearest, which steps toward the probe's core and back find.
    let (axis, mut rise) = (probe.rotation.inverse().rotate(Vec3::Y), 0.0);
    for _ in 0..CAST_STEPS {
        let middle = centre - direction * distance;
        for _ in 0..if stretch > 0.0 { AXIS_STEPS } else { 0 } {
            rise = ((middle + axis * rise).clamp(-probe.half, probe.half) - middle).dot(axis).clamp(-stretch, stretch);
        }
        let local = middle + axis * rise;
        let beyond = local.abs() - probe.half;
        // From the probe's core toward the particle's centre, which may lie inside it.
        let nearest_face = Vec3::AXES[beyond.max_position()];
        let toward = (beyond.max(Vec3::ZERO).normalize_or(nearest_face)).copysign(local);
        let gap = beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - probe.radius - particle.radius;
        if gap <= tolerance {
            let normal = -(probe.rotation.rotate(toward));
            return Some(RawHit {
                point: position + Vec3::Y * rise + normal * particle.radius,
                distance: if distance == 0.0 { gap.min(0.0) } else { distance },
                normal,
                position,
                slot: PARTICLE_HIT | particle.family,
                rotation: glam::Quat::IDENTITY,
                velocity: particle.velocity,
                part: tag.serial,
                ..RawHit::default()
            });
        }
        let closing = toward.dot(direction);
        if gap >= closing * (probe.reach - distance) {
            return None;
        }
        distance += gap / closing;
    }
    None
}
