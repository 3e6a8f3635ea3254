//! Finds the bodies that each particle may meet in this step, as planes.

use glam::Vec3;
use rayon::prelude::*;

use super::families;
use crate::{
    backend::{ParticleBuffers, State},
    cpu::{MIN_TASK, narrowphase::flag},
    dynamics::motion,
    geometry::{
        collide::{self, Piece, Query},
        parts, surfaces,
        tree::{self, Leaf},
    },
    layout::*,
    portable::Rotate,
};

const TASK: usize = 2 * MIN_TASK;

pub fn run(state: &mut State, params: &Params) {
    let moving = (0..).zip(state.bodies.iter().zip(&state.aabbs)).filter(|(_, (body, _))| body.is(MOVING));
    let moving =
        tree::build(moving.map(|(item, (_, bounds))| Leaf { low: bounds.low, high: bounds.high, item }).collect());
    let mut tags = std::mem::take(&mut state.particles.tags);
    let stirs = fastest_nearby(&state.particles, &tags);
    let task = |(task, (tags, stirs)): (usize, (&mut [Tag], &[f32]))| {
        let mut found = Vec::new();
        for (index, (tag, &stir)) in (task * TASK..).zip(tags.iter_mut().zip(stirs)) {
            add_around(state, (index, tag, stir), &moving, params, &mut found);
        }
        found
    };
    let body_contacts =
        tags.par_chunks_mut(TASK).zip(stirs.par_chunks(TASK)).enumerate().map(task).collect::<Vec<_>>().concat();
    state.particles.tags = tags;

    state.particles.shares.clear();
    state.particles.shares.resize(state.bodies.len(), 0);
    for (place, body_contact) in body_contacts.iter().enumerate().rev() {
        let slot = body_contact.slot as usize;
        state.particles.tags[body_contact.particle as usize].body_contacts = place as u32;
        if body_contact.flags & BODY_CONTACT_CLOSE != 0 && state.bodies[slot].is(DYNAMIC) {
            state.particles.shares[slot] += 1;
            state.marks[slot].flags |= flag(body_contact.normal_impulse > 0.0, MARK_SUPPORTED);
            // A body sleeps only among particles that do, since it would not notice the others go.
            if body_contact.flags & BODY_CONTACT_AWAKE != 0 {
                state.marks[slot].flags |= MARK_RESTLESS;
                state.marks[slot].wake = u32::from(state.bodies[slot].is(ASLEEP));
            }
        }
    }
    state.particles.body_contacts = body_contacts;
    wake_bodies_of_the_dead(state, params);
}

/// Wakes the bodies that a particle pressed on, if it has died since.
fn wake_bodies_of_the_dead(state: &mut State, params: &Params) {
    let (all, families) = (&state.particles, families(&state.geometry, params));
    let pressed = all.old_body_contacts.iter().filter(|old| old.particle != NONE && old.normal_impulse > 0.0);
    for old in pressed.filter(|old| state.bodies[old.slot as usize].is(ASLEEP)) {
        let (particle, tag) = (&all.old_particles[old.particle as usize], &all.old_tags[old.particle as usize]);
        state.marks[old.slot as usize].wake |= u32::from(!families[particle.family as usize].lives(particle, tag));
    }
}

/// For each particle, the speed of the fastest among itself and its neighbours.
fn fastest_nearby(all: &ParticleBuffers, tags: &[Tag]) -> Vec<f32> {
    let speeds: Vec<_> = all.particles.iter().map(|particle| particle.velocity.length()).collect();
    let mut fastest = speeds.clone();
    for (index, tag) in tags.iter().enumerate() {
        for other in all.neighbours[tag.neighbour_range()].iter().map(|neighbour| neighbour.other as usize) {
            (fastest[index], fastest[other]) = (fastest[index].max(speeds[other]), fastest[other].max(speeds[index]));
        }
    }
    fastest
}

/// Adds a particle's body contacts to a list, and notes in its tag what the guard needs.
fn add_around(
    state: &State,
    (index, tag, stir): (usize, &mut Tag, f32),
    moving: &[Node],
    params: &Params,
    body_contacts: &mut Vec<BodyContact>,
) {
    let (particle, geometry) = (&state.particles.particles[index], &*state.geometry);
    let family = &families(geometry, params)[particle.family as usize];
    let own = particle.body(tag, family);
    // It may be knocked in any direction, as fast as it or its fastest neighbour moves.
    let reach = BODY_CONTACT_MARGIN * particle.radius + (stir + params.gravity.length() * params.dt) * params.dt;
    let extent = reach + particle.radius + own.half + ROUNDING * own.position().abs();
    let (low, high) = (own.position() - extent, own.position() + extent);

    (tag.start, tag.clearance) = (particle.position, reach);

    let near = tree::sorted_search(moving, low, high);
    let first = body_contacts.len();
    let statics = || tree::search(geometry.tree(params.fixed_tree), low, high);
    // Most are near one static at most, which needs no list.
    let (lone, many) = match statics().try_fold(None, |lone: Option<u32>, slot| lone.is_none().then_some(Some(slot))) {
        Some(lone) => (lone, Vec::new()),
        None => (None, tree::sorted_search(geometry.tree(params.fixed_tree), low, high)),
    };
    for slot in lone.into_iter().chain(many).chain(near) {
        let (body, motion) = (&state.bodies[slot as usize], &state.motions[slot as usize]);
        if !own.may_collide(body) || is_out_of_reach(&own, extent, body) {
            continue;
        }
        let blank = BodyContact { particle: index as u32, slot, gap: reach, ..BodyContact::default() };
        let mut add = |part: u32| {
            tag.clearance = tag.clearance.min(clearance_near(body, particle.radius));
            body_contacts.extend(plane(
                BodyContact { part, ..blank },
                (particle, family, &own),
                (body, motion),
                geometry,
                params,
            ))
        };
        if parts::has_parts(body) {
            let (centre, extent) = (own.relative_to(body), extent + motion::max_displacement(body, motion, params));
            parts::near(geometry, body, [centre - extent, centre + extent], Some(centre)).for_each(add);
        } else {
            add(0);
        }
    }

    if body_contacts.len() == first {
        return;
    }

    // An edge that lies on or under another body contact's face is a seam.
    let point = |body_contact: &BodyContact| -body_contact.offset;
    let under = |edge: &BodyContact, face: &BodyContact| {
        face.normal.dot(point(edge) - point(face))
            < SEAM * particle.radius + collide::rounding(&own, &state.bodies[edge.slot as usize])
    };
    let is_anchored = |body_contact: &BodyContact| !state.bodies[body_contact.slot as usize].is(DYNAMIC);
    let is_face = |body_contact: &BodyContact| body_contact.flags & BODY_CONTACT_ON_FACE != 0;
    if !body_contacts[first..].iter().all(is_face) {
        let found = body_contacts.split_off(first);
        let faces = || found.iter().filter(|face| is_face(face) && is_anchored(face));
        let is_seam = |edge: &BodyContact| !is_face(edge) && is_anchored(edge) && faces().any(|face| under(edge, face));
        body_contacts.extend(found.iter().filter(|body_contact| !is_seam(body_contact)));
    }

    let old = state
        .particles
        .old_body_contacts
        .get(state.particles.old_tags[tag.was as usize].body_contacts as usize..)
        .unwrap_or_default();
    for body_contact in &mut body_contacts[first..] {
        let same = old
            .iter()
            .take_while(|old| old.particle == tag.was)
            .find(|old| (old.slot, old.part) == (body_contact.slot, body_contact.part));
        (body_contact.grip, body_contact.normal_impulse) =
            same.map_or((Vec3::ZERO, 0.0), |old| (old.grip, old.normal_impulse));
        (body_contact.mass, body_contact.radius) = (own.mass, particle.radius);
        body_contact.rolling_arm *= f32::from(!family.walks());
        let gauged = geometry.gauged_index(body_contact.slot, params).map_or(0, |index| index as u32 + 1);
        body_contact.flags |= flag(family.walks(), BODY_CONTACT_WALKS)
            | flag(particle.level() == LOOSE, BODY_CONTACT_LOOSE)
            | flag(!particle.is_asleep(), BODY_CONTACT_AWAKE)
            | gauged << BODY_CONTACT_GAUGE_SHIFT;
    }
}

/// A box around a fixed body's core, or its plane, rules out most that the trees let through.
#[inline]
fn is_out_of_reach(own: &Body, extent: Vec3, body: &Body) -> bool {
    let centre = own.relative_to(body);
    let local = body.rotation.inverse().rotate(centre);
    let outside = match body.kind {
        PLANE => local.y,
        _ => (local.abs() - body.half).max(Vec3::ZERO).length() - body.radius,
    };
    let is_plain = body.kind != HULL && !body.is(MOVING) && !parts::has_parts(body);
    is_plain && outside >= extent.max_element() + ROUNDING * centre.length()
}

/// How far a particle can go with no need of the guard, if a piece of `body` is within its reach.
fn clearance_near(body: &Body, radius: f32) -> f32 {
    match body.flags & ALIVE {
        KINEMATIC => -1.0,
        FIXED => GUARDED_SHIFT * radius,
        _ => HUGE,
    }
}

/// The plane at which a particle first meets a piece; or if it does not, the one that parts them now.
fn plane(
    body_contact: BodyContact,
    (particle, family, own): (&Particle, &Family, &Body),
    (body, motion): (&Body, &BodyMotion),
    geometry: &Geometry,
    params: &Params,
) -> Option<BodyContact> {
    let b = Piece::seen_from(geometry, body, body_contact.part, own);
    // To scenery, an agent is a capsule from the knees up, on a leg that feels for the ground.
    let on_legs = family.walks() && !body.is(DYNAMIC) && !b.is_round();
    let limit = body_contact.gap + motion::max_displacement(body, motion, params);
    let touch = on_legs.then(|| collide::under_foot(&b, collide::rounding(own, body))).flatten();
    let footing = |touch: collide::Touch| {
        let (gap, arm) = ((touch.distance - own.outer) * touch.normal.y, touch.point - body.relative_to(own));
        // A steep face is felt only once it is reached: one that lies under a floor must not bar the floor's edge.
        (gap < if touch.normal.y > GROUND { limit } else { 0.0 }).then_some(BodyContact {
            normal: touch.normal,
            arm,
            offset: -touch.point,
            flags: BODY_CONTACT_USED | BODY_CONTACT_ON_FACE,
            gap,
            ..body_contact
        })
    };
    // No part of a convex piece lies above its face, so this one is clear of the trunk.
    if let Some(touch) = touch.filter(|touch| touch.normal.y > GROUND && touch.distance > own.outer - STEP_HEIGHT / 2.0)
    {
        return footing(touch);
    }
    let mut a = Piece::new(geometry, own, 0, Vec3::ZERO);
    if on_legs {
        (a.position.y, a.map.y_axis.y) = (STEP_HEIGHT / 2.0, family.stretch - STEP_HEIGHT / 2.0);
    }
    let travel = particle.velocity * params.dt - motion::travel(body, motion, params);
    let query = Query { limit, slop: SLOP * particle.radius + collide::rounding(own, body), seed: 0 };
    let first = collide::find_gap(&a, &b, query);
    if let Some(touch) = touch.filter(|_| first.separation >= limit || first.normal.y > GROUND) {
        return footing(touch);
    }
    if first.separation >= limit {
        return None;
    }
    let swing = motion::swing(body, motion, params.dt);
    let (gap, time) =
        collide::sweep(&a, &b, first, travel, query).or((first.separation < swing).then_some((first, 0.0)))?;
    let separation = gap.separation - time * travel.dot(gap.normal);
    if !body.bears(gap.normal, -separation / particle.radius) {
        return None;
    }
    let close = separation < PARTICLE_TOUCH * particle.radius + (-travel.dot(gap.normal)).max(0.0) + swing;
    let spin = if gap.on_face { motion.angular } else { motion::sweeping_spin(body, motion.angular) };
    let turns = !b.is_round() && spin.length() * params.dt > if body.is(DYNAMIC) { BODY_CONTACT_TURN } else { 0.0 };
    let surface = surfaces::of(geometry, (body_contact.slot, body), || own.point_relative_to(gap.point, body), params);
    let ours = Vec3::new(0.0, family.restitution, family.rolling_friction);
    let mixed = ours.max(surface.coefficients).with_x(family.friction_root * surface.coefficients.x.sqrt());
    let [friction, restitution, rolling_friction] =
        surfaces::paired(geometry, [family.material, surface.material], mixed, params).into();
    Some(BodyContact {
        normal: gap.normal,
        arm: gap.point - body.relative_to(own),
        offset: -gap.point,
        flags: BODY_CONTACT_USED
            | if turns { BODY_CONTACT_TURNS } else { 0 }
            | if gap.on_face { BODY_CONTACT_ON_FACE } else { 0 }
            | if close { BODY_CONTACT_CLOSE } else { 0 },
        gap: separation,
        friction,
        restitution,
        rolling_arm: rolling_friction * if b.radius > 0.0 { b.radius.min(a.radius) } else { a.radius },
        ..body_contact
    })
}
