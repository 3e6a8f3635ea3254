//! Reading state back. On the GPU, each of these waits for the steps so far.

use std::borrow::Cow;

use glam::{DVec3, Quat, Vec3};

use super::{Occupant, World};
use crate::{
    BodyId, Error, Result,
    backend::{Counts, Record, Usage},
    layout::*,
};

/// A body at one instant.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// Which body.
    pub id: BodyId,
    /// Its centre of mass.
    pub position: DVec3,
    /// How it is turned.
    pub rotation: Quat,
    /// In m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
    /// In kg; zero for a kinematic or fixed body.
    pub mass: f32,
    /// False for a sleeping or fixed body.
    pub awake: bool,
    /// Of a particle, else zero.
    pub(crate) radius: f32,
}

impl BodyState {
    pub(super) fn new(id: BodyId, origin: DVec3, body: &Body, mover: &Mover) -> Self {
        Self {
            id,
            position: origin + body.tile.as_dvec3() + body.offset.as_dvec3(),
            rotation: body.rotation,
            velocity: mover.linear,
            angular_velocity: mover.angular,
            mass: body.mass,
            awake: body.is(MOVING) && !body.is(ASLEEP),
            radius: 0.0,
        }
    }
}

/// Counts from the last step.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Stats {
    /// Dynamic and kinematic bodies, characters, particles and agents.
    pub bodies: usize,
    /// Those of them that are not asleep.
    pub awake: usize,
    /// Those of them that are particles.
    pub particles: usize,
    /// Those of them that are people of the crowd.
    pub agents: usize,
    /// Particles that were impossibly crowded, and so were spread out in place of colliding.
    pub crowded: usize,
    /// Pairs whose bounds overlap.
    pub pairs: usize,
    /// Contacts of up to four points, those of sleeping bodies included.
    pub contacts: usize,
    /// Compute dispatches; zero on the CPU.
    pub dispatches: u32,
    /// The size of the backend's buffers.
    pub bytes: u64,
}

/// How deep bodies and particles overlap, in metres, over the contacts that pushed or overlapped in the last step.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Overlap {
    /// The 99th percentile.
    pub p99: f32,
    /// The deepest.
    pub largest: f32,
}

impl World {
    pub(super) fn all<T: Record>(&self) -> Result<Cow<'_, [T]>> {
        self.engine.read(0, self.registry.slot_count())
    }

    pub(crate) fn id_at(&self, slot: u32) -> BodyId {
        BodyId(self.registry.id(slot))
    }

    fn describe(&self, slot: u32, body: &Body, mover: &Mover) -> BodyState {
        BodyState::new(self.id_at(slot), self.origin, body, mover)
    }

    /// The state of any one body. For a particle it reads them all.
    pub fn state(&mut self, id: BodyId) -> Result<BodyState> {
        if self.registry.families.of(id).is_some() {
            return self.grains_as_bodies()?.find(|grain| grain.id == id).ok_or(Error::StaleId(id.0));
        }
        let (slot, _) = self.registry.body(id)?;
        self.wait()?;
        Ok(self.describe(slot, &self.engine.read(slot, 1)?[0], &self.engine.read(slot, 1)?[0]))
    }

    /// The state of every dynamic and kinematic body, character, particle and agent, in id order.
    pub fn states(&mut self) -> Result<Vec<BodyState>> {
        self.wait()?;
        let (bodies, movers) = (self.all::<Body>()?, self.all::<Mover>()?);
        let moving = (0..).zip(bodies.iter().zip(&*movers)).filter(|(_, (body, _))| body.is(MOVING));
        let mut states: Vec<_> = moving.map(|(slot, (body, mover))| self.describe(slot, body, mover)).collect();
        drop((bodies, movers));
        states.extend(self.grains_as_bodies()?);
        states.sort_by_key(|state| state.id);
        Ok(states)
    }

    /// As [`states`](Self::states), with each pose [`blend`](Self::blend) of the way from the last step's to this one's.
    pub fn interpolated_states(&mut self) -> Result<Vec<BodyState>> {
        let mut states = self.states()?;
        let (poses, blend) = (self.all::<RenderPose>()?, self.blend());
        for state in &mut states {
            if state.radius > 0.0 {
                state.position -= state.velocity.as_dvec3() * (f64::from(1.0 - blend) / self.settings.rate);
                continue;
            }
            let pose = &poses[self.registry.body(state.id)?.0 as usize];
            state.position += ((pose.previous_position - pose.position) * (1.0 - blend)).as_dvec3();
            state.rotation = pose.previous_rotation.slerp(pose.rotation, blend);
        }
        Ok(states)
    }

    /// A digest of every moving body's id, pose and velocity. Runs that are the same bit for bit have the same one.
    pub fn state_hash(&mut self) -> Result<u64> {
        // FNV-1a, which unlike the standard library's hasher is the same in every release.
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut add =
            |bytes: &[u8]| bytes.iter().for_each(|&byte| hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        for state in self.states()? {
            add(&state.id.0.to_le_bytes());
            add(bytemuck::bytes_of(&state.position));
            add(bytemuck::bytes_of(&state.rotation));
            add(bytemuck::bytes_of(&[state.velocity, state.angular_velocity]));
        }
        Ok(hash)
    }

    /// Counts from the last step.
    pub fn stats(&mut self) -> Result<Stats> {
        self.wait()?;
        let awake = self.all::<Body>()?.iter().filter(|body| body.is(MOVING) && !body.is(ASLEEP)).count();
        let Counts { pairs, contacts, grains: particles, .. } = self.engine.counts();
        let Usage { dispatches, bytes, crowded } = self.engine.usage();
        let agents = self.grain_states(true)?.len();
        let particles = if self.throng.is_some() { self.particles()?.len() } else { particles };
        Ok(Stats {
            bodies: self.body_count() + particles + agents,
            awake: awake + particles + agents,
            particles,
            agents,
            crowded,
            pairs,
            contacts,
            dispatches,
            bytes,
        })
    }

    /// How deep bodies overlapped at the start of the last step.
    pub fn overlap(&mut self) -> Result<Overlap> {
        self.wait()?;
        let depth = |contact: &Contact| {
            let depth = -contact.separations.min_element();
            (depth > 0.0 || contact.total_impulse > 0.0).then_some(depth.max(0.0))
        };
        let mut depths: Vec<_> = self.engine.contacts()?.iter().filter_map(depth).collect();
        depths.extend(self.grain_overlaps()?);
        depths.sort_unstable_by(f32::total_cmp);
        let at = |index: usize| depths.get(index).copied().unwrap_or(0.0);
        Ok(Overlap { p99: at(depths.len() * 99 / 100), largest: at(depths.len().saturating_sub(1)) })
    }

    /// How many dynamic and kinematic bodies there are. [`stats`](Self::stats) counts particles too.
    pub fn body_count(&self) -> usize {
        self.registry.moving
    }

    /// Whether a body is still in the world.
    pub fn contains(&self, id: BodyId) -> bool {
        self.registry.body(id).is_ok()
    }

    /// A body's shape: for a piece of a fractured body, the hull that was cut for it.
    pub fn shape(&self, id: BodyId) -> Result<&crate::Shape> {
        Ok(&self.registry.body(id)?.1.shape)
    }

    /// A body's name, which is empty if it was given none.
    pub fn name(&self, id: BodyId) -> Result<&str> {
        match self.registry.families.of(id) {
            Some(lineage) => Ok(&lineage.body.name),
            None => Ok(&self.registry.body(id)?.1.name),
        }
    }

    /// The dynamic, kinematic and fixed bodies of this name. They come in id order.
    pub fn bodies_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = BodyId> + 'a {
        self.registry
            .named(name)
            .filter(|(_, occupant)| matches!(occupant, Occupant::Body(_)))
            .map(|(id, _)| BodyId(id))
    }
}
