//! Everything that has a slot: bodies, statics and zones.

mod edits;
mod features;
pub mod guides;
pub mod kinematics;
mod out_of_bounds;
mod reading;
pub mod registry;

use guides::Guides;
use kinematics::Kinematics;
pub use reading::BodyState;
use registry::Registry;

use super::queries::Asked;
use crate::{
    Result,
    backend::Engine,
    layout::{BodySpawns, Command, Edit},
};

#[derive(Default)]
pub struct Bodies {
    pub registry: Registry,
    pub kinematics: Kinematics,
    pub guides: Guides,
    /// New bodies and edits that have not yet been sent to the backend.
    pub spawns: BodySpawns,
    pub edits: Vec<Edit>,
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
            engine.run_command(Command::Edits(std::mem::take(&mut self.edits)))?;
        }
        Ok(())
    }
}
