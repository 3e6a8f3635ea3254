//! Reading state back. On the GPU, each of these waits for the steps so far.

#[cfg(feature = "cli")]
use crate::world::readout::Readout;
use crate::{
    BodyId, BodyState, Error, Overlap, Result, Stats, World,
    backend::{Counts, Usage},
    blocking::block_on,
    layout::*,
    world::stats,
};

impl World {
    /// The state of any one body. For a particle it reads them all.
    pub fn state(&mut self, id: BodyId) -> Result<BodyState> {
        block_on(self.state_async(id))
    }

    /// The [twin](crate#in-a-browser) of [`state`](Self::state).
    pub async fn state_async(&mut self, id: BodyId) -> Result<BodyState> {
        if self.particles.of(id).is_some() {
            return self.particles_as_bodies().await?.find(|particle| particle.id == id).ok_or(Error::StaleId(id.0));
        }
        let (slot, _) = self.bodies.registry.body(id)?;
        self.wait_async().await?;
        self.bodies.state(slot, &self.engine, self.context.origin).await
    }

    /// The state of every dynamic and kinematic body, character, particle and agent, in id order.
    pub fn states(&mut self) -> Result<Vec<BodyState>> {
        block_on(self.states_async())
    }

    /// The [twin](crate#in-a-browser) of [`states`](Self::states).
    pub async fn states_async(&mut self) -> Result<Vec<BodyState>> {
        self.wait_async().await?;
        let mut states = self.bodies.states(&self.engine, self.context.origin).await?;
        states.extend(self.particles_as_bodies().await?);
        states.sort_by_key(|state| state.id);
        Ok(states)
    }

    /// Gives `visit` the state and name of each dynamic and kinematic body and character, in id order, and makes no list.
    pub fn visit_bodies<'a>(&'a mut self, visit: impl FnMut(BodyState, &'a str)) -> Result<()> {
        block_on(self.visit_bodies_async(visit))
    }

    /// The [twin](crate#in-a-browser) of [`visit_bodies`](Self::visit_bodies).
    pub async fn visit_bodies_async<'a>(&'a mut self, mut visit: impl FnMut(BodyState, &'a str)) -> Result<()> {
        self.wait_async().await?;
        let (bodies, motions) =
            (self.bodies.read::<Body>(&self.engine).await?, self.bodies.read::<BodyMotion>(&self.engine).await?);
        self.bodies.registry.in_order().for_each(|(id, slot, name)| {
            let body = &bodies[slot as usize];
            if body.is(MOVING) {
                visit(BodyState::new(BodyId(id), self.context.origin, body, &motions[slot as usize]), name);
            }
        });
        Ok(())
    }

    /// As [`states`](Self::states), with each pose [`blend`](Self::blend) of the way from the last step's to this
    /// one's.
    pub fn interpolated_states(&mut self) -> Result<Vec<BodyState>> {
        block_on(self.interpolated_states_async())
    }

    /// The [twin](crate#in-a-browser) of [`interpolated_states`](Self::interpolated_states).
    pub async fn interpolated_states_async(&mut self) -> Result<Vec<BodyState>> {
        let mut states = self.states_async().await?;
        self.bodies.interpolate(&mut states, self.blend(), &self.engine, &self.context).await?;
        Ok(states)
    }

    /// A digest of every moving body's id, pose and velocity. Runs that are the same bit for bit have the same one.
    pub fn state_hash(&mut self) -> Result<u64> {
        block_on(self.state_hash_async())
    }

    /// The [twin](crate#in-a-browser) of [`state_hash`](Self::state_hash).
    pub async fn state_hash_async(&mut self) -> Result<u64> {
        Ok(stats::state_hash(&self.states_async().await?))
    }

    /// Counts from the last step.
    pub fn stats(&mut self) -> Result<Stats> {
        block_on(self.stats_async())
    }

    /// The [twin](crate#in-a-browser) of [`stats`](Self::stats).
    pub async fn stats_async(&mut self) -> Result<Stats> {
        let (awake, recent) = (self.awake_bodies().await?, self.recent_stats());
        let agents = self.particle_states(true).await?.len();
        let particles = if self.crowd.is_some() { self.particles_async().await?.len() } else { recent.particles };
        let awake = awake + particles.saturating_sub(self.engine.usage().sleepers) + agents;
        Ok(Stats { bodies: self.body_count() + particles + agents, awake, particles, agents, ..recent })
    }

    /// How many dynamic and kinematic bodies are awake.
    pub(crate) async fn awake_bodies(&mut self) -> Result<usize> {
        self.wait_async().await?;
        Ok(self.bodies.moving_where(&self.engine, |body| !body.is(ASLEEP)).await?.len())
    }

    /// What is known with no waiting, of the last step that has reported: people count as particles, and all as awake.
    pub(crate) fn recent_stats(&self) -> Stats {
        let Counts { pairs, contacts, particles, .. } = self.engine.counts();
        let (Usage { dispatches, bytes, crowded, .. }, bodies) = (self.engine.usage(), self.body_count() + particles);
        Stats { bodies, awake: bodies, particles, agents: 0, crowded, pairs, contacts, dispatches, bytes }
    }

    /// Whether all is asleep, at rest or has arrived, and nothing more is due: no action, emission, keyframe or end of a
    /// lifetime.
    pub fn is_still(&mut self) -> Result<bool> {
        block_on(self.is_still_async())
    }

    /// The [twin](crate#in-a-browser) of [`is_still`](Self::is_still).
    pub async fn is_still_async(&mut self) -> Result<bool> {
        /// m/s and rad/s: a kinematic body or a character that is slower stands still.
        const AT_REST: f32 = 1e-3;
        self.wait_async().await?;
        let (timeline, counts) = (&self.timeline, self.engine.counts());
        let waiting = [
            timeline.actions.len(),
            timeline.ends.len(),
            timeline.shatters.len(),
            self.emitters.sources.len(),
            self.bodies.keyed.len(),
        ];
        let is_due = waiting != [0; 5]
            || self.particles.iter().any(|(_, lineage)| !lineage.deaths.is_empty())
            || self.crowd.as_ref().is_some_and(|crowd| crowd.expects_more(&self.context));
        // A contact that was solved in the last step answers without reading any body.
        if is_due || counts.contacts > counts.dormant {
            return Ok(false);
        }
        let (bodies, motions) =
            (self.bodies.read::<Body>(&self.engine).await?, self.bodies.read::<BodyMotion>(&self.engine).await?);
        let moves = |(body, motion): (&Body, &BodyMotion)| match body.flags & MOVING {
            DYNAMIC => !body.is(ASLEEP),
            KINEMATIC => motion.linear.length().max(motion.angular.length()) > AT_REST,
            _ => false,
        };
        if bodies.iter().zip(&*motions).any(moves) {
            return Ok(false);
        }
        let (Stats { particles, agents, .. }, sleepers) = (self.stats_async().await?, self.engine.usage().sleepers);
        let may_fall = self.context.steps == 0 && !self.characters.states.is_empty();
        let have_arrived = agents == 0 || self.evacuation().is_some_and(|crowd| crowd.arrived >= crowd.people);
        Ok(particles <= sleepers && have_arrived && !may_fall)
    }

    /// How deep bodies overlapped at the start of the last step.
    pub fn overlap(&mut self) -> Result<Overlap> {
        block_on(self.overlap_async())
    }

    /// The [twin](crate#in-a-browser) of [`overlap`](Self::overlap).
    pub async fn overlap_async(&mut self) -> Result<Overlap> {
        self.wait_async().await?;
        Overlap::read(&self.engine).await
    }

    /// The bodies that will be removed for not being finite, if the world goes on.
    #[cfg(feature = "cli")]
    pub(crate) async fn non_finite(&mut self) -> Result<Vec<BodyId>> {
        self.wait_async().await?;
        self.bodies.moving_where(&self.engine, |body| body.is(NON_FINITE)).await
    }

    /// Starts to read every state back, and does not wait.
    #[cfg(feature = "cli")]
    pub(crate) fn begin_readout(&mut self, with_stresses: bool) -> Result<Readout> {
        self.send()?;
        Ok(Readout::begin(&self.bodies.registry, &self.particles, &self.context, &mut self.engine, with_stresses))
    }
}
