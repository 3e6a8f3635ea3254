//! Everything that has a slot: bodies, statics and zones.

mod edits;
mod features;
pub mod guides;
mod info;
mod journal;
pub mod kinematics;
mod out_of_bounds;
mod paths;
mod reading;
pub mod registry;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use guides::Guides;
pub use info::BodyInfo;
use kinematics::Kinematics;
pub use reading::BodyState;
use registry::Registry;

use super::queries::Asked;
use crate::{
    MaterialPair, Result,
    backend::Engine,
    layout::{Body, BodySpawns, Command, Edit},
};

#[derive(Clone, Default)]
pub struct Bodies {
    pub registry: Registry,
    pub kinematics: Kinematics,
    pub guides: Guides,
    /// New bodies and edits that have not yet been sent to the backend.
    pub spawns: BodySpawns,
    pub edits: Vec<Edit>,
    /// The new definitions that those edits name.
    pub templates: Vec<Body>,
    /// By slot: the step count at which a body with keyframes was added, until it has passed the last.
    pub keyed: BTreeMap<u32, u64>,
    /// By slot: the step count at which a kinematic body set off for a pose, where it is to stop.
    pub arriving: BTreeMap<u32, u64>,
    /// The slots that pass through each other, in both orders.
    pub ignored: BTreeSet<[u32; 2]>,
    pub material_pairs: Vec<MaterialPair>,
    /// Releases that wait for the statics to be in place, each with the first of the ids that are kept for it.
    pub to_release: Vec<(u64, Arc<crate::Body>)>,
    /// Something has been added, removed or moved since the last step.
    pub edited: bool,
    /// The last search for bodies that are out of bounds or not finite.
    pub out_of_bounds: Asked,
}

impl Bodies {
    /// Hands the backend the new bodies, and then the edits.
    pub fn send(&mut self, engine: &mut Engine) -> Result<()> {
        if !self.spawns.spawns.is_empty() {
            engine.run_command(Command::BodySpawns(std::mem::take(&mut self.spawns)))?;
        }
        if !self.edits.is_empty() {
            engine.run_command(Command::Edits(std::mem::take(&mut self.edits), std::mem::take(&mut self.templates)))?;
        }
        Ok(())
    }
}
