//! Gauges as CSV: a row for each in each frame.

use std::io;

use super::csv::as_text;
use crate::{
    Event, EventKind,
    staged::{Publish, Staged},
};

const HEADINGS: &str = "step,time,gauge,fx,fy,fz,tx,ty,tz";

pub struct GaugeTable {
    writer: csv::Writer<Staged>,
    /// Steps per second.
    rate: f64,
}

impl GaugeTable {
    pub fn new(file: Staged, rate: f64) -> io::Result<Self> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        writer.write_record(HEADINGS.split(','))?;
        Ok(Self { writer, rate })
    }

    pub fn write(&mut self, events: &[Event]) -> io::Result<()> {
        for Event { step, kind } in events {
            if let EventKind::Gauge { name, force, torque } = kind {
                self.writer.serialize((
                    step,
                    *step as f64 / self.rate,
                    as_text(name),
                    force.to_array(),
                    torque.to_array(),
                ))?;
            }
        }
        Ok(())
    }

    pub fn complete(self) -> io::Result<Publish> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error)?.complete()
    }
}
