// Rays, casts and overlap tests against particles. `src/cpu/particles/probes.rs` gives the reasoning.

import package::core::math::{NO_TURN, UP, ZERO, most3, rotate, unit_or, unrotate};
import package::particles::particle::{centre_of, family_of, lives, offset_of, walks};
import package::particles::stored::{load_old_particle, old_identity};
import package::probes::{probes, report_hit};

fn find_particle_hits(run: u32) {
    let first = run * PARTICLE_RUN;
    let end = min(first + PARTICLE_RUN, plan.old_particles);
    var low = vec3f(HUGE);
    var high = vec3f(-HUGE);
    for (var index = first; index < end; index++) {
        let particle = load_old_particle(index);
        let extent = UP * family_of(particle).stretch + particle.radius;
        low = min(low, centre_of(particle, old_identity(index)) - extent);
        high = max(high, centre_of(particle, old_identity(index)) + extent);
    }
    for (var number = 0u; number < capacities.items; number++) {
        let probe = probes[number];
        var best = RawHit();
        best.distance = HUGE;
        for (var index = first; index < flag(probe.particles != 0u && meets_box(probe, low, high), end); index++) {
            var hit = cast_at(probe, load_old_particle(index), old_identity(index));
            hit.probe = number;
            if probe.mode == PROBE_EVERY && hit.distance < HUGE {
                report_hit(hit);
            } else if hit.distance < best.distance || (hit.distance == best.distance && (hit.slot < best.slot || (hit.slot == best.slot && hit.part < best.part))) {
                best = hit;
            }
        }
        if best.distance < HUGE {
            report_hit(best);
        }
    }
}

fn meets_box(probe: Probe, low: vec3f, high: vec3f) -> bool {
    let origin = vec3f(probe.tile) + probe.offset;
    let pad = length(probe.half) + probe.radius + 4.0 * ROUNDING * most3(abs(origin) + max(abs(low), abs(high)));
    let direction = select(probe.direction, vec3f(1e-12), abs(probe.direction) < vec3f(1e-12));
    let a = (low - pad - origin) / direction;
    let b = (high + pad - origin) / direction;
    return max(most3(min(a, b)), 0.0) <= min(-most3(-max(a, b)), probe.reach);
}

// Its distance is HUGE if it misses.
fn cast_at(probe: Probe, particle: Particle, identity: Identity) -> RawHit {
    let family = family_of(particle);
    let position = vec3f(identity.anchor - probe.tile) + (offset_of(particle, identity) - probe.offset);
    let centre = unrotate(probe.rotation, position);
    let direction = unrotate(probe.rotation, probe.direction);
    var hit = RawHit(ZERO, HUGE, ZERO, 0u, position, PARTICLE_HIT | particle.family, NO_TURN, particle.velocity, identity.serial);
    var travelled = 0.0;
    let is_seen = lives(particle, identity, family) && has(probe.particles, select(HITS_GRAINS, HITS_PEOPLE, walks(family))) && has(family.layers, probe.mask);
    // An agent is met at the sphere on its axis that is nearest.
    let axis = unrotate(probe.rotation, UP);
    var rise = 0.0;
    for (var taken = 0u; taken < flag(is_seen, CAST_STEPS); taken++) {
        let middle = centre - direction * travelled;
        for (var n = 0u; n < flag(walks(family), AXIS_STEPS); n++) {
            rise = clamp(dot(clamp(middle + axis * rise, -probe.half, probe.half) - middle, axis), -family.stretch, family.stretch);
        }
        let local = middle + axis * rise;
        let beyond = abs(local) - probe.half;
        // From the probe's core toward the particle's centre, which may lie inside it.
        let nearest_face = select(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), beyond.y >= beyond.z), vec3f(1.0, 0.0, 0.0), beyond.x >= most3(beyond));
        let toward = unit_or(max(beyond, ZERO), nearest_face) * select(vec3f(1.0), vec3f(-1.0), local < ZERO);
        let gap = length(max(beyond, ZERO)) + min(most3(beyond), 0.0) - probe.radius - particle.radius;
        if gap <= ROUNDING * (length(position) + particle.radius) {
            hit.normal = -rotate(probe.rotation, toward);
            hit.point = position + UP * rise + hit.normal * particle.radius;
            hit.distance = select(travelled, min(gap, 0.0), travelled == 0.0);
            break;
        }
        let closing = dot(toward, direction);
        if gap >= closing * (probe.reach - travelled) {
            break;
        }
        travelled += gap / closing;
    }
    return hit;
}
