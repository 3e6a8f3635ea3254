//! What a body, joint or particle has beside its definition, in terms that do not depend on the backends' layouts.

use glam::{IVec3, Quat, Vec3};

use super::stored::{columns, damaged, ensure};
use crate::{Result, layout::*, portable::Dot};

/// The flags that a row's `state` has a bit for, from the lowest.
const STATES: [u32; 6] = [ASLEEP, DISTURBED, DRIVEN, HAS_INPUT, NON_FINITE, ACCELERATING];
/// The flags that follow from a body's definition and guidance.
const DERIVED: u32 =
    LOCKS | ALIVE | COMPOUND | BOUNCY | HOMING | COUNTS_PARTICLES | COUNTS_PEOPLE | ONE_WAY | CONVEYS | INDEPENDENT;
/// By a row's `kind`.
const JOINT_KINDS: [u32; 7] =
    [JOINT_BALL, JOINT_HINGE, JOINT_FIXED, JOINT_DISTANCE, JOINT_BOND, JOINT_SLIDER, JOINT_WHEEL];
/// As `STATES`.
const JOINT_STATES: [u32; 5] = [JOINT_ALIVE, JOINT_BROKEN, JOINT_COLLIDES, JOINT_RAIL_A, JOINT_SEVERED];

columns! {
    /// The fields are as in `Body` and `BodyMotion`.
    BodyRow as BodyColumns {
        tile: IVec3, offset: Vec3, rotation: Quat, velocity: Vec3, angular_velocity: Vec3, state: u8, carried: u8,
        still_time: f32, force: Vec3, torque: Vec3, drive: Vec3, max_speed: f32,
    }
    /// The fields are as in `Joint`, but a bond has its radius in the column `max_torque`. The limits, motor and
    /// measure are those of a hinge's turn, or of any other's travel.
    JointRow as JointColumns {
        kind: u8, state: u8, tile: IVec3, anchor_a: Vec3, anchor_b: Vec3, frame_a: Quat, frame_b: Quat, low: f32,
        high: f32, max_force: f32, max_torque: f32, motor_speed: f32, motor_torque: f32, give: f32,
        turning_give: f32, measure: f32, impulse: Vec3, moment: Vec3, motor_impulse: f32, limit_impulse: f32,
    }
    ParticleRow as ParticleColumns {
        family: u32, serial: u32,
        /// Whole metres from the world's origin, and from there in 2⁻²⁴ m.
        tile: IVec3, ticks: IVec3,
        radius: f32, velocity: Vec3,
        /// For an agent: the velocity that it wants in x and z, and its free speed in y.
        angular_velocity: Vec3,
        arrived: u8,
    }
}

fn to_bits(flags: u32, known: &[u32]) -> u8 {
    known.iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flags & flag != 0))
}

fn from_bits(bits: u8, known: &[u32]) -> u32 {
    (0..).zip(known).filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, flag)| flag).sum()
}

fn is_placed(tile: IVec3) -> bool {
    tile.to_array().iter().all(|along| along.unsigned_abs() <= FARTHEST_TILE as u32 + 256)
}

fn is_rotation(rotation: Quat) -> bool {
    (rotation.portable_dot(rotation).sqrt() - 1.0).abs() < 0.01
}

impl BodyRow {
    #[rustfmt::skip]
    pub fn new(body: &Body, motion: &BodyMotion) -> Self {
        let Body {
            tile, flags, offset, still_time, rotation, max_speed, force, drive, torque,
            half: _, radius: _, kind: _, row: _, inner: _, outer: _, layers: _, mask: _, volume: _,
            friction: _, restitution: _, rolling_friction: _, width: _, inertia_diagonal: _, mass: _,
            inertia_products: _, drag: _, angular_drag: _, steering: _,
            // Each has a table of its own.
            effects_or_group: _,
        } = *body;
        let (state, carried) = (to_bits(flags, &STATES), (flags >> CARRIED_SHIFT) as u8);
        let kept = from_bits(state, &STATES) | u32::from(carried) << CARRIED_SHIFT;
        debug_assert_eq!(flags & !DERIVED, kept, "a body has a flag that snapshots do not keep");
        let (velocity, angular_velocity) = (motion.linear, motion.angular);
        Self { tile, offset, rotation, velocity, angular_velocity, state, carried, still_time, force, torque, drive, max_speed }
    }

    /// `template` has all that follows from its definition.
    pub fn records(&self, template: &Body) -> Result<(Body, BodyMotion)> {
        let Self { tile, offset, rotation, state, still_time, force, torque, drive, max_speed, .. } = *self;
        ensure(is_placed(tile) && offset.abs().max_element() < 1e9, "a body is out of reach")?;
        ensure(is_rotation(rotation), "a body's rotation is not of unit length")?;
        ensure((0.0..=crate::scene::limits::TOP_SPEED).contains(&max_speed), "a body's top speed is out of range")?;
        let state = from_bits(state, &STATES) & !if template.is(MOVING) { 0 } else { ASLEEP };
        let flags = template.flags & DERIVED | state | u32::from(self.carried) << CARRIED_SHIFT;
        let body = Body { tile, offset, rotation, flags, still_time, force, torque, drive, max_speed, ..*template };
        Ok((body, BodyMotion { linear: self.velocity, angular: self.angular_velocity, ..BodyMotion::default() }))
    }
}

impl JointRow {
    #[rustfmt::skip]
    pub fn new(joint: &Joint) -> Self {
        let Joint {
            kind, flags, tile, anchor_a, anchor_b, frame_a, frame_b, max_force, max_torque, give, turning_give,
            impulse, moment, bond_radius, turn, travel,
            // `freedoms` saves these, and the rest of `turn` and `travel`.
            rail: _, steer: _, friction: _,
            // The host has the first three, and each step works out the rest.
            a: _, b: _, index: _, between: _, world_anchor_a: _, world_anchor_b: _, axes_a: _, axes_b: _,
            given: _, given_a: _, given_b: _, in_tree: _, tension: _, bending: _, last_load: _, pad5: _, pad6: _,
        } = *joint;
        let Freedom { low, high, motor_speed, motor_strength: motor_torque, measure, motor_impulse, limit_impulse, .. } =
            if kind == JOINT_HINGE { turn } else { travel };
        let max_torque = if kind == JOINT_BOND { bond_radius } else { max_torque };
        let kind = JOINT_KINDS.iter().position(|&known| known == kind).expect("every kind of joint is listed") as u8;
        let state = to_bits(flags, &JOINT_STATES);
        debug_assert_eq!(flags, from_bits(state, &JOINT_STATES), "a joint has a flag that snapshots do not keep");
        Self {
            kind, state, tile, anchor_a, anchor_b, frame_a, frame_b, low, high, max_force, max_torque, motor_speed,
            motor_torque, give, turning_give, measure, impulse, moment, motor_impulse, limit_impulse,
        }
    }

    #[rustfmt::skip]
    pub fn record(&self, index: u32, [a, b]: [u32; 2]) -> Result<Joint> {
        let Self {
            kind, state, tile, anchor_a, anchor_b, frame_a, frame_b, low, high, max_force, max_torque, motor_speed,
            motor_torque, give, turning_give, measure, impulse, moment, motor_impulse, limit_impulse,
        } = *self;
        let flags = from_bits(state, &JOINT_STATES);
        if flags & JOINT_ALIVE == 0 {
            return Ok(Joint::default());
        }
        let kind = *JOINT_KINDS.get(usize::from(kind)).ok_or_else(|| damaged("a joint is of no known kind"))?;
        let positive = [max_force, max_torque, motor_torque, give, turning_give].iter().all(|&value| value >= 0.0);
        let placed = is_placed(tile) && is_rotation(frame_a) && is_rotation(frame_b);
        ensure(positive && placed, "a joint is out of range")?;
        let (max_torque, bond_radius) = if kind == JOINT_BOND { (0.0, max_torque) } else { (max_torque, 0.0) };
        let own = Freedom {
            low, high, motor_speed, motor_strength: motor_torque, measure, motor_impulse, limit_impulse, ..Freedom::free()
        };
        let (turn, travel) = if kind == JOINT_HINGE { (own, Freedom::free()) } else { (Freedom::free(), own) };
        Ok(Joint {
            a, b, index, kind, flags, tile, anchor_a, anchor_b, frame_a, frame_b, max_force, max_torque, give,
            turning_give, impulse, moment, bond_radius, turn, travel, ..Joint::plain()
        })
    }
}

impl ParticleRow {
    pub fn new(particle: &Particle, tag: &Tag) -> Self {
        let Particle { position, radius, velocity, spin, family, state } = *particle;
        let Tag {
            anchor: tile,
            serial,
            neighbours: _,
            neighbour_count: _,
            body_contacts: _,
            was: _,
            start: _,
            clearance: _,
        } = *tag;
        Self {
            family,
            serial,
            tile,
            ticks: position.wrapping_sub(tile << 24),
            radius,
            velocity,
            angular_velocity: spin,
            arrived: u8::from(state & ARRIVED != 0),
        }
    }

    pub fn records(&self) -> Result<(Particle, Tag)> {
        let Self { family, serial, tile, ticks, radius, velocity, angular_velocity: spin, arrived } = *self;
        let state = if arrived != 0 { ARRIVED } else { 0 };
        ensure(is_placed(tile), "a particle is out of reach")?;
        let particle = Particle { position: ticks.wrapping_add(tile << 24), radius, velocity, spin, family, state };
        Ok((particle, Tag { anchor: tile, serial, body_contacts: NONE, ..Tag::default() }))
    }
}
