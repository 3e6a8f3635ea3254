//! How crowded each part of the plan has been over a run's frames, as a table or a picture.

mod picture;

use std::io;

use super::{Frame, FrameWriter};
use crate::{
    Crowd, DensityCell, DensityMap, Result, Storey,
    staged::{Publish, Staged},
};

#[derive(Clone, Copy)]
pub enum Form {
    Table,
    Picture,
}

pub const FORMS: [(&str, Form); 2] = [("csv", Form::Table), ("png", Form::Picture)];

struct Density {
    file: Staged,
    form: Form,
    map: DensityMap,
    /// In metres.
    cell: f64,
    crowd: Crowd,
    storeys: Vec<Storey>,
}

pub fn start(file: Staged, form: Form, crowd: &Crowd, cell: f64) -> Result<Box<dyn FrameWriter>> {
    let storeys = crowd.all_storeys();
    let map = DensityMap::new(cell, &storeys.iter().map(|storey| storey.elevation).collect::<Vec<_>>())?;
    Ok(Box::new(Density { file, form, map, cell, crowd: crowd.clone(), storeys }))
}

impl FrameWriter for Density {
    fn write(&mut self, frame: &Frame) -> io::Result<()> {
        self.map.add_frame(frame.moving.iter().filter(|row| row.is_person()).map(|row| row.state.position));
        Ok(())
    }

    fn complete(self: Box<Self>) -> io::Result<Publish> {
        let Self { file, form, map, cell, crowd, storeys } = *self;
        if let Form::Picture = form {
            return picture::draw(&map.cells().collect::<Vec<_>>(), cell, &crowd, &storeys)
                .encode_png(file)?
                .complete();
        }
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        writer.write_record(["elevation", "u", "v", "mean", "peak"])?;
        for DensityCell { storey, centre, mean, peak } in map.cells() {
            writer.serialize((storeys[storey].elevation, centre.to_array(), mean as f32, peak as f32))?;
        }
        writer.into_inner().map_err(csv::IntoInnerError::into_error)?.complete()
    }
}
