//! USD as text: a `PointInstancer` of all that moves, and a prim for each static.

mod instancer;
mod library;
mod scenery;
mod shape;
mod text;

use std::io::{self, BufWriter, IntoInnerError, Write};

use instancer::Instancer;
use scenery::Scenery;

use super::{Frame, FrameWriter, Plan, VERSION, spool::BUFFER_BYTES};
use crate::staged::{Publish, Staged};

struct Usd {
    file: Staged,
    /// Steps to a time code. Each frame has a whole one, which is what Blender and Houdini call a frame.
    every: f64,
    rate: f64,
    /// The first and last time code.
    span: Option<(f64, f64)>,
    instancer: Instancer,
    scenery: Scenery,
}

pub fn start(file: Staged, plan: &Plan) -> io::Result<Box<dyn FrameWriter>> {
    let (mut instancer, mut scenery) = (Instancer::new(&file)?, Scenery::default());
    (instancer.library.with_models, scenery.library.with_models) = (plan.with_models, plan.with_models);
    Ok(Box::new(Usd { file, every: plan.every as f64, rate: plan.rate, span: None, instancer, scenery }))
}

impl FrameWriter for Usd {
    fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let time = frame.step as f64 / self.every;
        self.span = Some((self.span.map_or(time, |(first, _)| first), time));
        self.instancer.add(time, frame)?;
        self.scenery.add(time, frame);
        Ok(())
    }

    fn complete(self: Box<Self>) -> io::Result<Publish> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, self.file);
        let ((first, last), per_second) = (self.span.unwrap_or_default(), self.rate / self.every);
        write!(
            out,
            r#"#usda 1.0
(
    customLayerData = {{
        int rockfallVersion = {VERSION}
    }}
    defaultPrim = "World"
    metersPerUnit = 1
    upAxis = "Y"
    startTimeCode = {first:?}
    endTimeCode = {last:?}
    timeCodesPerSecond = {per_second:?}
    framesPerSecond = {per_second:?}
)

def Xform "World"
{{
"#
        )?;
        library::write_materials(&mut out, [&self.scenery.library, &self.instancer.library])?;
        self.scenery.write(&mut out)?;
        self.instancer.write(&mut out)?;
        writeln!(out, "}}")?;
        out.into_inner().map_err(IntoInnerError::into_error)?.complete()
    }
}
