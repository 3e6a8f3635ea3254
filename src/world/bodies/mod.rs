//! Everything that has a slot: bodies, statics and zones.

mod edits;
mod features;
pub mod guides;
pub mod kinematics;
mod reading;
pub mod registry;
mod strays;

use guides::Guides;
use kinematics::Kinematics;
pub use reading::BodyState;
use registry::Registry;

use super::queries::Asked;
use crate::{
    Result,
    backend::Engine,
    layout::{Births, Edit, Errand},
};

#[derive(Default)]
pub struct Bodies {
    pub registry: Registry,
    pub kinematics: Kinematics,
    pub guides: Guides,
    /// New bodies and edits that have not yet been sent to the backend.
    pub births: Births,
    pub edits: Vec<Edit>,
    /// Something has been added, removed or moved since the last step.
    pub edited: bool,
    /// The last search for bodies that are out of bounds or not finite.
    pub strays: Asked,
}

impl Bodies {
    /// Hands the backend the new bodies, and then the edits.
    pub fn send(&mut self, engine: &mut Engine) -> Result<()> {
        if !self.births.births.is_empty() {
            engine.run_errand(Errand::Births(std::mem::take(&mut self.births)))?;
        }
        if !self.edits.is_empty() {
            engine.run_errand(Errand::Edits(std::mem::take(&mut self.edits)))?;
        }
        Ok(())
    }
}
