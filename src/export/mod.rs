//! Writing a run's results, a file for each format.

mod background;
mod canvas;
mod columns;
mod csv;
pub mod density;
mod events;
pub mod files;
mod frame;
mod hazard;
mod legend;
mod npz;
mod outputs;
mod pedpy;
mod recorder;
mod spool;
mod stops;
mod tables;
#[cfg(test)]
mod tests;
mod usd;
mod vtk;

use std::{io, path::Path};

pub use background::Background;
pub use events::EventLines;
pub use frame::{Exposure, Frame};
pub use outputs::Outputs;
pub use recorder::Recorder;
pub use stops::Stops;
pub use tables::{EventTable, Subject};
pub use vtk::earlier_frame_files;

use crate::staged::{Publish, Staged};

/// Of the layout of the .npz, .usda and .vtp files, each of which records it.
const VERSION: u32 = 1;

/// What a format is told before the first frame.
pub struct Plan<'a> {
    /// The file's name, as the user gave it.
    pub path: &'a Path,
    /// Steps per second.
    pub rate: f64,
    /// Steps between frames. The first and last may be off that beat.
    pub every: u64,
    /// A hull or compound is shown as the model that it was made from.
    pub with_models: bool,
}

/// A format that takes frames as they come, so that memory does not grow with the run.
pub trait FrameWriter: Send {
    fn write(&mut self, frame: &Frame) -> io::Result<()>;
    fn complete(self: Box<Self>) -> io::Result<Publish>;

    /// Whether it writes what presses on particles, which takes far more to read back.
    fn takes_stresses(&self) -> bool {
        false
    }
}

pub type Start = fn(Staged, &Plan) -> io::Result<Box<dyn FrameWriter>>;

/// Each format's file extension, and how to start a file of it.
pub const FORMATS: [(&str, Start); 5] =
    [("csv", csv::start), ("npz", npz::start), ("usda", usd::start), ("pvd", vtk::start), ("txt", pedpy::start)];
