//! What a game has told a world beside its definitions: where kinematic bodies are going, what ignores what, and what is watched.

use std::collections::{BTreeMap, BTreeSet};

use super::saved;
use crate::{
    BodyId, JointId, Result,
    snapshot::stored::ensure,
    world::{bodies::Bodies, watch::Watch},
};

saved! {
    Directions as DirectionsForm {
        /// By slot, as in `Bodies`.
        keyed: BTreeMap<u32, u64>,
        arriving: BTreeMap<u32, u64>,
        /// Each pair once.
        ignored: Vec<[u32; 2]>,
        watched_bodies: BTreeSet<BodyId>,
        watched_joints: BTreeSet<JointId>,
    }
}

impl Directions {
    /// `None` if there are none.
    pub fn new(Bodies { keyed, arriving, ignored, .. }: &Bodies, watch: &Watch) -> Option<Self> {
        let count = keyed.len() + arriving.len() + ignored.len() + watch.bodies.len() + watch.joints.len();
        (count > 0).then(|| Self {
            keyed: keyed.clone(),
            arriving: arriving.clone(),
            ignored: ignored.iter().copied().filter(|[a, b]| a < b).collect(),
            watched_bodies: watch.bodies.clone(),
            watched_joints: watch.joints.clone(),
        })
    }

    pub fn restore(self, bodies: &mut Bodies, steps: u64) -> Result<Watch> {
        let Self { keyed, arriving, ignored, watched_bodies, watched_joints } = self;
        let mut paths = keyed.iter().chain(&arriving);
        ensure(
            paths.all(|(slot, since)| bodies.kinematics.tracks.contains_key(slot) && *since <= steps),
            "a path is of no kinematic body",
        )?;
        ensure(
            ignored.as_flattened().iter().all(|&slot| slot < bodies.registry.slot_count()),
            "a body ignores one that there is not",
        )?;
        (bodies.keyed, bodies.arriving) = (keyed, arriving);
        bodies.ignored = ignored.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]).collect();
        Ok(Watch { bodies: watched_bodies, joints: watched_joints, ..Watch::default() })
    }
}
