//! CSV: a row for each body in each frame.

use std::{borrow::Cow, io};

use super::{Frame, FrameWriter, Plan, frame::Row};
use crate::staged::{Publish, Staged};

const HEADINGS: &str = "step,time,id,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,mass";

struct Csv(csv::Writer<Staged>);

pub fn start(file: Staged, _: &Plan) -> io::Result<Box<dyn FrameWriter>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).buffer_capacity(1 << 16).from_writer(file);
    writer.write_record(HEADINGS.split(','))?;
    Ok(Box::new(Csv(writer)))
}

impl FrameWriter for Csv {
    fn write(&mut self, frame: &Frame) -> io::Result<()> {
        for Row { state, body, .. } in frame.moving.iter() {
            // Each number gets the fewest digits that read back as the same value.
            self.0.serialize((
                (frame.step, frame.time, state.id.to_bits(), as_text(&body.name)),
                (state.position.to_array(), state.rotation.to_array()),
                (state.velocity.to_array(), state.angular_velocity.to_array(), state.mass),
            ))?;
        }
        Ok(())
    }

    fn complete(self: Box<Self>) -> io::Result<Publish> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)?.complete()
    }
}

/// Keeps a spreadsheet from running a name as a formula.
pub fn as_text(name: &str) -> Cow<'_, str> {
    if name.starts_with(['=', '+', '-', '@', '\'', '\t', '\r']) { format!("'{name}").into() } else { name.into() }
}
