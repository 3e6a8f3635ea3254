//! What each stage of a step produces.

use glam::{Vec3, Vec4};

use super::item::{Digest, Item, Key};
use crate::{backend::State, geometry::math::tangents, layout::*};

/// Stages that give only whole numbers must match exactly.
pub fn tolerance(stage: Stage) -> f32 {
    match stage {
        Stage::ParticleSort | Stage::Broadphase | Stage::Wake | Stage::Colours => 0.0,
        Stage::Steer | Stage::Aabbs | Stage::Advance | Stage::Events => 1e-4,
        Stage::ParticleSteer
        | Stage::ParticleNeighbours
        | Stage::ParticleBodyContacts
        | Stage::ParticleExternalForces
        | Stage::ParticleScatter
        | Stage::Hazards => 1e-3,
        Stage::Narrowphase | Stage::Seams | Stage::Forces | Stage::Manifolds | Stage::Solve | Stage::Rebound => 1e-3,
    }
}

pub fn of(stage: Stage, state: &State, params: &Params) -> Digest {
    let per_body = |kinds: u32, item: &dyn Fn(usize, &Body) -> Item| -> Digest {
        let bodies = state.bodies.iter().enumerate().filter(|(_, body)| body.is(kinds));
        bodies.map(|(slot, body)| (Key::Body(slot as u32), item(slot, body))).collect()
    };
    let per_pair = |wanted: &dyn Fn(&Pair) -> bool, item: &dyn Fn(usize, &Pair) -> Item| -> Digest {
        let pairs = state.pairs.iter().enumerate().filter(|(_, pair)| wanted(pair));
        pairs.map(|(index, pair)| (Key::Pair(pair.key()), item(index, pair))).collect()
    };
    let has_contact = |pair: &Pair| pair.is(PAIR_CONTACT);
    let mut items = match stage {
        Stage::ParticleSteer
        | Stage::ParticleSort
        | Stage::ParticleNeighbours
        | Stage::ParticleExternalForces
        | Stage::ParticleScatter => Digest::new(),
        Stage::ParticleBodyContacts => per_body(DYNAMIC, &|slot, _| {
            Item::exact([state.particles.shares[slot], state.marks[slot].flags, state.marks[slot].wake])
        }),
        Stage::Steer => per_body(HOMING, &|slot, body| {
            Item::exact([body.flags]).vector(state.motions[slot].linear, speed_scale(body))
        }),
        Stage::Rebound => per_body(BOUNCY, &|slot, body| body_motion(&state.motions[slot], body, params)),
        Stage::Aabbs => per_body(MOVING, &|slot, body| bounds(&state.aabbs[slot], body)),
        Stage::Broadphase => per_pair(&|_| true, &|index, pair| {
            let in_order = index == 0 || state.pairs[index - 1].key() < pair.key();
            let owned = (state.offsets[pair.a as usize]..state.offsets[pair.a as usize + 1]).contains(&(index as u32));
            Item::exact([pair.flags, pair.previous, (in_order && owned).into()])
        }),
        Stage::Narrowphase | Stage::Seams => per_pair(&|_| true, &|index, pair| axis(state, index, pair)),
        Stage::Wake => per_body(DYNAMIC, &|slot, _| {
            Item::exact([state.marks[slot].wake, state.marks[slot].flags, state.marks[slot].carried])
        }),
        Stage::Forces => per_body(DYNAMIC, &|slot, body| load(&state.loads[slot], &state.marks[slot], body, params)),
        Stage::Colours => per_pair(&has_contact, &|_, pair| {
            let overflow_contacts = state.marks[pair.a as usize].overflow_contacts;
            Item::exact([pair.colour(), pair.manifold >> SEGMENT_SHIFT, overflow_contacts])
        }),
        Stage::Manifolds => per_pair(&has_contact, &|_, pair| manifold(state, pair, params)),
        Stage::Solve => per_body(MOVING, &|slot, body| body_motion(&state.motions[slot], body, params)),
        Stage::Advance => per_body(ALIVE, &|slot, body| pose(body, &state.motions[slot], &state.poses[slot], params)),
        Stage::Hazards => {
            let visited = (0..).zip(&state.hazards.cells).filter(|(_, cell)| **cell != HazardCell::default());
            visited.map(|(index, cell)| (Key::Pair((params.hazard_slot, index, 0, 0)), hazard(cell))).collect()
        }
        Stage::Events => {
            let key = |raw: &RawEvent| Key::Event(raw.kind, (raw.a, raw.b, raw.part, raw.own));
            state.events.iter().map(|raw| (key(raw), event(raw))).collect()
        }
    };
    if stage == Stage::Solve {
        items.extend(per_pair(&has_contact, &|_, pair| impulses(state, pair, params)));
    }
    if stage == Stage::Solve {
        items.extend((0..).zip(&state.gauge_sums).map(|(index, sum)| gauge_sum(index, sum, state, params)));
    }
    if stage.has_particles() {
        items.extend(super::particles::items(stage, state, params));
    }
    items
}

/// The speed of a fall through a body's own size, which the speeds that matter to it go by.
pub fn speed_scale(body: &Body) -> f32 {
    (9.81 * body.outer).sqrt()
}

fn bounds(bounds: &Aabb, body: &Body) -> Item {
    let scale = body.outer + 0.01 * body.position().length();
    Item::default().vector(bounds.low - body.position(), scale).vector(bounds.high - body.position(), scale)
}

fn axis(state: &State, index: usize, pair: &Pair) -> Item {
    let (item, axis) = (Item::exact([pair.flags]), &state.axes[index]);
    // The point is any of several where faces are parallel; the contacts stage shows whether it served.
    if pair.is(PAIR_CONTACT) {
        item.vector(axis.normal, 1.0).with([axis.separation], state.bodies[pair.a as usize].outer)
    } else {
        item
    }
}

fn load(load: &Load, marks: &Marks, body: &Body, params: &Params) -> Item {
    let kick = 9.81 * params.h;
    let item = Item::exact([marks.flags]).vector(load.kick, kick).vector(load.angular_kick, kick / body.inner);
    let item = item.with([load.decay, load.angular_decay], 2.0).vector(load.fall, 9.81);
    item.vector(load.start, speed_scale(body)).vector(load.start_spin, speed_scale(body) / body.outer)
}

/// The points are summed into moments, since their order is free.
fn manifold(state: &State, pair: &Pair, params: &Params) -> Item {
    let (manifold, body) = (&state.manifolds[pair.manifold as usize], &state.bodies[pair.a as usize]);
    let used = Vec4::select(manifold.separations.cmplt(Vec4::splat(UNUSED / 2.0)), Vec4::ONE, Vec4::ZERO);
    let (first, second) = tangents(manifold.normal);
    let moment = |weights: Vec4| first * weights.dot(manifold.u) + second * weights.dot(manifold.v);
    let (size, impulse) = (body.outer, body.mass * 9.81 * params.h);
    Item::exact([manifold.a, manifold.b, used.element_sum() as u32])
        .with([manifold.friction, manifold.restitution, manifold.rolling_arm / size], 1.0)
        .vector(manifold.normal, 1.0)
        .vector(manifold.anchor_a, size)
        .vector(manifold.anchor_b, size)
        .vector(moment(used), size)
        .with([manifold.u.length(), manifold.v.length(), used.dot(manifold.separations), manifold.rest_offset], size)
        .with([manifold.drift.min(size)], size)
        .with([manifold.age], 1.0)
        .with([manifold.impact_speed], speed_scale(body))
        .with([manifold.impulses.element_sum()], impulse)
        .vector(moment(manifold.impulses), size * impulse.max(manifold.impulses.element_sum()))
        .vector(manifold.friction_impulse, impulse)
        .vector(manifold.grip * Vec3::new(1.0, 1.0, size), size)
        .vector(manifold.rolling_impulse, impulse * size)
}

/// What the solver left in a pair's contact or joint. The scale is an impulse that matters to the lighter body.
fn impulses(state: &State, pair: &Pair, params: &Params) -> Item {
    let (manifold, [a, b]) =
        (&state.manifolds[pair.manifold as usize], [pair.a, pair.b].map(|slot| &state.bodies[slot as usize]));
    let impulse = speed_scale(a) * if b.is(DYNAMIC) { a.mass.min(b.mass) } else { a.mass };
    if let Some(index) = pair.joint() {
        let joint = &state.joints[index as usize];
        let parts = |own: &Freedom| [own.motor_impulse, own.limit_impulse, own.spring_impulse];
        let moment = (impulse + joint.impulse.length()) * a.outer;
        return Item::exact([joint.flags])
            .with([joint.turn.measure, joint.travel.measure], 1.0)
            .vector(joint.impulse, impulse)
            .vector(joint.moment, moment)
            .with(parts(&joint.turn), impulse * a.outer)
            .with(parts(&joint.travel), if joint.kind == JOINT_BALL { impulse * a.outer } else { impulse });
    }
    let (load, friction) = (manifold.impulses.element_sum(), manifold.friction_impulse);
    let (force, torque) = (impulse.max(load), impulse.max(load) * a.outer);
    // A grip means nothing without a load.
    let grip = manifold.grip * Vec3::new(1.0, 1.0, a.outer) * (load / impulse).min(1.0);
    // The GPU also finds it in a world with gauges, where nothing reads it.
    let impact_speed = if params.has(WITH_IMPACT_EVENTS) { manifold.impact_speed } else { 0.0 };
    Item::default()
        .with([load, manifold.total_impulse / params.substeps as f32], impulse)
        .with([manifold.impulses.dot(manifold.u), manifold.impulses.dot(manifold.v), friction.z], torque)
        .with([friction.x, friction.y], force)
        .with([impact_speed], speed_scale(a) + impact_speed)
        .vector(manifold.rolling_impulse, torque)
        .vector(grip, speed_scale(a) * params.dt)
}

fn body_motion(motion: &BodyMotion, body: &Body, params: &Params) -> Item {
    let speed = speed_scale(body);
    Item::exact([motion.flags])
        .vector(motion.linear, speed)
        .vector(motion.angular, speed / body.outer)
        .vector(motion.shift, speed * params.dt)
        .vector(motion.delta_rotation, speed * params.dt / body.outer)
        .with(motion.rotation().to_array(), 1.0)
}

fn pose(body: &Body, motion: &BodyMotion, pose: &RenderPose, params: &Params) -> Item {
    let item = if body.is(MOVING) { body_motion(motion, body, params) } else { Item::default() };
    let item = item.and([body.flags, pose.flags]).with(body.rotation.to_array(), 2.0).with([body.still_time], 1.0);
    let item = item.vector(body.position() - pose.previous_position, 1.0 + 0.01 * pose.position.length());
    let item = item.vector(pose.position - body.position(), 1.0);
    item.with(pose.rotation.to_array(), 2.0).with(pose.previous_rotation.to_array(), 2.0).with([pose.speed], 1.0)
}

/// The scale is an impulse that matters to any one body or particle, since a sum may be of many that cancel.
fn gauge_sum(index: u32, [linear, angular]: &[glam::DVec3; 2], state: &State, params: &Params) -> (Key, Item) {
    let bodies = state.bodies.iter().filter(|body| body.is(DYNAMIC)).map(|body| body.mass * speed_scale(body));
    let particles = state.particles.body_contacts.iter().map(|own| own.mass * (9.81 * own.radius).sqrt());
    let scale = (bodies.fold(0.0, f32::max) + particles.sum::<f32>()) * params.substeps as f32 + 1e-20;
    let key = Key::Event(EVENT_GAUGE, (state.geometry.gauged(params)[index as usize / 2].key, 0, index % 2, 0));
    (key, Item::default().vector(linear.as_vec3(), scale).vector(angular.as_vec3(), 4.0 * scale))
}

fn event(event: &RawEvent) -> Item {
    let item = Item::default().vector(event.point, 1.0).vector(event.normal, 2.0).vector(event.moment, 2.0);
    item.with([event.impulse, event.speed], 1e-6)
}

fn hazard(cell: &HazardCell) -> Item {
    let item = Item::exact([cell.passes, cell.deposits]).with([f32::from_bits(cell.energy)], 1.0);
    item.with([f32::from_bits(cell.height)], 2.0)
}
