//! The parts of a step.

use super::*;

/// Declares the stages in order, each with its name and the flag of `Params` that it needs, if any.
macro_rules! stages {
    ($($stage:ident = $name:literal if $needs:expr,)*) => {
        /// Each has a file of its name in `shaders/` and in `src/cpu/`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Stage { $($stage,)* }

        impl Stage {
            /// The stages of a step with these parameters.
            pub fn of(params: &Params) -> impl Iterator<Item = Self> + use<> {
                let flags = params.flags;
                let wanted = move |(stage, needs): (Self, u32)| (flags & needs == needs).then_some(stage);
                [$((Self::$stage, $needs),)*].into_iter().filter_map(wanted)
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$stage => $name,)* }
            }
        }
    };
}

const ALWAYS: u32 = 0;

stages! {
    Steer = "steer" if WITH_BODIES | WITH_HOMING,
    Aabbs = "bounds" if ALWAYS,
    Broadphase = "pairs" if WITH_BODIES,
    ParticleSort = "grains/sort" if WITH_PARTICLES,
    ParticleNeighbours = "grains/links" if WITH_PARTICLES,
    ParticleSteer = "grains/steer" if WITH_PARTICLES | WITH_AGENTS,
    ParticleBodyContacts = "grains/walls" if WITH_PARTICLES,
    ParticleExternalForces = "grains/wafts" if WITH_PARTICLES,
    Narrowphase = "axes" if WITH_BODIES,
    Seams = "seams" if WITH_BODIES | WITH_SEAMS,
    Wake = "wake" if WITH_BODIES,
    Forces = "forces" if WITH_BODIES,
    Colours = "colours" if WITH_BODIES,
    Manifolds = "contacts" if WITH_BODIES,
    Solve = "solve" if ALWAYS,
    Rebound = "rebound" if WITH_BODIES | WITH_REBOUNDS,
    ParticleScatter = "grains/scatter" if WITH_PARTICLES,
    Advance = "advance" if WITH_BODIES,
    Hazards = "hazards" if WITH_BODIES | WITH_HAZARDS,
    Events = "events" if WITH_EVENTS,
}

impl Stage {
    pub const FIRST: Self = Self::Steer;

    pub fn has_particles(self) -> bool {
        self == Self::Solve || self.name().starts_with("grains/")
    }

    /// These stages change no state, and count all that must fit. A step that overflows is done again from them.
    pub fn counts(self) -> bool {
        (Self::Aabbs..Self::Manifolds).contains(&self)
    }
}
