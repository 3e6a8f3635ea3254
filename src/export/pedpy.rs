//! Trajectories of agents in plan coordinates, as PedPy reads them.

use std::io::{self, BufWriter, IntoInnerError, Write};

use super::{Frame, FrameWriter, Plan};
use crate::staged::{Publish, Staged};

struct Trajectories {
    out: BufWriter<Staged>,
    every: u64,
}

pub fn start(file: Staged, plan: &Plan) -> io::Result<Box<dyn FrameWriter>> {
    let mut out = BufWriter::new(file);
    writeln!(out, "# framerate: {}\n# id frame x/m y/m z/m", plan.rate / plan.every as f64)?;
    Ok(Box::new(Trajectories { out, every: plan.every }))
}

impl FrameWriter for Trajectories {
    fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let agents = frame.moving.iter().filter(|row| row.is_person());
        // Frames are evenly spaced, so one that is off the beat is left out.
        for row in agents.filter(|_| frame.step.is_multiple_of(self.every)) {
            let at = row.state.position;
            writeln!(self.out, "{} {} {:.4} {:.4} {:.4}", row.id(), frame.step / self.every, at.x, -at.z, at.y)?;
        }
        Ok(())
    }

    fn complete(self: Box<Self>) -> io::Result<Publish> {
        self.out.into_inner().map_err(IntoInnerError::into_error)?.complete()
    }
}
