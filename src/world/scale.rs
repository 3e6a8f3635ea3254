//! What follows from where a scene lies and how large its bodies are.

use glam::DVec3;

use crate::{
    Scene, Settings,
    layout::{self, DYNAMIC, HUGE, MARGIN},
    scene::{Motion, Sizes, mesh::extent},
};

/// Substeps per second for bodies of this inner radius or more, under Earth's gravity.
const SUBSTEP_RATE: f64 = 240.0;
const REFERENCE_RADIUS: f64 = 0.1;
/// The same for particles, whose springs are softer than a body's contacts.
const PARTICLE_SUBSTEP_RATE: f64 = 480.0;
const REFERENCE_PARTICLE: f64 = 0.05;
/// The same for people with nothing else that moves. They bear no pile.
const CROWD_SUBSTEP_RATE: f64 = 60.0;
/// Particles find their neighbours about this often, in substeps.
pub const ROUND: u32 = 8;
/// Grid levels finer than that of the commonest bodies.
const FINER_LEVELS: i32 = 8;

/// The middle of the scene's moving bodies, or failing those of its statics and zones, in whole metres.
pub fn origin_of(scene: &Scene) -> DVec3 {
    let others = scene.emitters.iter().map(|emitter| emitter.body());
    let any_moving = scene.crowd.is_some()
        || !scene.characters.is_empty()
        || !scene.particles.is_empty()
        || !scene.emitters.is_empty()
        || scene.all_bodies().any(|body| body.motion != Motion::Fixed);
    let bodies = scene.all_bodies().chain(others).filter(|body| !any_moving || body.motion != Motion::Fixed);
    let corners = bodies.flat_map(|body| {
        if let Some(release) = &body.release {
            return release.area.extent().map(|at| crate::scene::crowd::in_world(at, 0.0));
        }
        [DVec3::ZERO, body.grid.span()]
            .map(|to| body.keyed_pose(0.0).map_or(body.position, |pose| pose.0) + body.shape.centre() + to)
    });
    let plan = scene
        .crowd
        .iter()
        .flat_map(|crowd| crowd.extent().map(|at| crate::scene::crowd::in_world(at, crowd.level.unwrap_or(0.0))));
    let corners = corners.chain(scene.particles.iter().flat_map(|particles| particles.corners()));
    let corners = corners.chain(plan).chain(scene.characters.iter().map(|character| character.position));
    let (low, high) = extent(corners.chain(scene.zones.iter().filter(|_| !any_moving).map(|zone| zone.position)));
    if low.is_finite() { ((low + high) / 2.0).round() } else { DVec3::ZERO }
}

/// How a step is divided.
#[derive(Clone, Copy)]
pub struct Pace {
    pub rounds: u32,
    /// In each round.
    pub substeps: u32,
}

/// The edge of the finest cells for particles: the largest just fit the cells of one level.
pub fn particle_cell(Sizes(sizes): Sizes) -> f32 {
    sizes.map_or(1.0, |(least, most)| {
        2.0 * (1.0 + layout::MOST_SKIN) * most / libm::exp2f(libm::log2f(most / least).floor())
    })
}

/// The sizes of the dynamic bodies.
#[derive(Clone)]
pub struct Scale {
    /// Of those that there are now.
    pub least_inner: f32,
    /// The outer radius of the definition with the most copies, and how many it has.
    pub commonest: (f32, u64),
    /// The least haste that nets and bonds need under Earth's gravity, or zero.
    pub stiffening: f32,
    /// The substeps that the load on particles needs, or zero.
    pub loaded: u32,
    /// The seconds of the substep that the backend's impulses are for, or zero.
    pub substep: f32,
}

impl Default for Scale {
    fn default() -> Self {
        Self { least_inner: HUGE, commonest: (0.5, 0), stiffening: 0.0, loaded: 0, substep: 0.0 }
    }
}

impl Scale {
    pub fn add(&mut self, body: &layout::Body, copies: u64) {
        if body.is(DYNAMIC) && copies > self.commonest.1 {
            self.commonest = (body.outer, copies);
        }
    }

    /// A net's joints are soft, and stretch by the square of the substep.
    pub fn add_net(&mut self) {
        self.stiffening = self.stiffening.max(2.0);
    }

    /// Bonds are as stiff as the substep lets them be, so a body of pieces `piece` across has a speed of sound of
    /// about piece / substep. It sags as (height / that)², and buckles past height³ ∝ (width × that)².
    /// The two divisors were measured on standing walls.
    pub fn add_bonded(&mut self, height: f32, width: f32, piece: f32) {
        let needed = (height / piece / 4.0).max(libm::powf(height, 1.5) / (width * piece) / 32.0);
        self.stiffening = self.stiffening.max(needed.clamp(2.0, 8.0));
    }

    /// A bonded cantilever droops, as a share of its length, by length³ / (height × its speed of sound)². This keeps that
    /// to about half a percent.
    pub fn add_overhang(&mut self, [length, height, piece]: [f32; 3]) {
        self.stiffening = self.stiffening.max((libm::powf(length, 1.5) / (height * piece) / 4.0).min(8.0));
    }

    /// A body falls its own size in a time that goes as √(size / gravity), and a substep must stay short beside that.
    pub fn pace(&self, Sizes(particles): Sizes, is_crowd_alone: bool, settings: &Settings) -> Pace {
        if is_crowd_alone && settings.substeps.is_none() {
            return Pace { rounds: 1, substeps: (CROWD_SUBSTEP_RATE / settings.rate - 0.05).ceil().max(1.0) as u32 };
        }
        let gravity = f64::from(settings.gravity.length()) / 9.81;
        let haste = (gravity * REFERENCE_RADIUS / f64::from(self.least_inner)).sqrt().clamp(1.0, 4.0);
        let haste = haste.max(f64::from(self.stiffening) * gravity.sqrt().clamp(1.0, 2.0));
        let particle_haste = particles.map_or(0.0, |(least, most)| {
            // Small particles lie in the gaps between large ones, and bear little.
            let radius = f64::from(least * most).sqrt();
            (gravity * REFERENCE_PARTICLE / radius).sqrt().clamp(1.0, 8.0)
        });
        let needed = (SUBSTEP_RATE * haste).max(PARTICLE_SUBSTEP_RATE * particle_haste) / settings.rate;
        // One round is what any particles get, unless the rate is high.
        let loaded = if particles.is_some() && self.loaded > ROUND { self.loaded } else { 0 };
        let substeps = settings.substeps.unwrap_or(((needed - 0.05).ceil().clamp(4.0, 256.0) as u32).max(loaded));
        let rounds = if particles.is_some() { ((substeps + ROUND / 2 - 1) / ROUND).max(1) } else { 1 };
        Pace { rounds, substeps: substeps.div_ceil(rounds) }
    }

    /// Set so that the commonest bodies just fit the cells of one level, with their margins and a little motion.
    pub fn finest_cell(&self) -> f32 {
        2.0 * self.commonest.0 * (1.1 + MARGIN) * 0.5_f32.powi(FINER_LEVELS)
    }
}
