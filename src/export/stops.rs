//! A CSV file with a row for each dynamic body: where it began the run, and where it ended it.

use std::{collections::BTreeMap, io};

use glam::{DVec3, Vec3Swizzles};

use super::csv::as_text;
use crate::{
    BodyId, BodyState, Result, World,
    staged::{Publish, Staged},
};

const HEADINGS: &str = "id,name,mass,start_east,start_north,start_elevation,east,north,elevation,distance,state";

struct Row {
    name: String,
    mass: f32,
    /// `None` for a body that came later, and for one that has gone.
    start: Option<DVec3>,
    end: Option<BodyState>,
}

#[derive(Default)]
pub struct Stops(BTreeMap<BodyId, Row>);

impl Stops {
    /// Takes the world as it is for the start of the run, or for its end.
    pub fn note(&mut self, world: &mut World, is_end: bool) -> Result<()> {
        for state in world.states()?.into_iter().filter(|state| state.mass > 0.0 && world.contains(state.id)) {
            let name = world.name(state.id)?.into();
            let row = self.0.entry(state.id).or_insert(Row { name, mass: state.mass, start: None, end: None });
            if is_end { row.end = Some(state) } else { row.start = Some(state.position) }
        }
        Ok(())
    }

    pub fn complete(self, file: Staged) -> io::Result<Publish> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        writer.write_record(HEADINGS.split(','))?;
        let on_map = |at: Option<DVec3>| at.map_or([None; 3], |at| [at.x, 0.0 - at.z, at.y].map(Some));
        for (id, Row { name, mass, start, end }) in self.0 {
            let state = end.map_or("gone", |end| if end.awake { "moving" } else { "stopped" });
            let end = end.map(|end| end.position);
            let distance = start.zip(end).map(|(start, end)| start.xz().distance(end.xz()) as f32);
            writer.serialize((id.to_bits(), as_text(&name), mass, on_map(start), on_map(end), distance, state))?;
        }
        writer.into_inner().map_err(csv::IntoInnerError::into_error)?.complete()
    }
}
