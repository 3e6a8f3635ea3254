//! CSV files with a row for each event of one kind.

use std::{collections::HashSet, io};

use super::csv::as_text;
use crate::{
    BodyId, Event, EventKind, World,
    staged::{Publish, Staged},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// A row for each gauge in each frame.
    Gauges,
    /// A row for each arrival, and at the end, one for each person who has had none.
    People,
    /// A row for each crossing of a line.
    Flows,
}

pub struct EventTable {
    subject: Subject,
    writer: csv::Writer<Staged>,
    /// Those who have a row, if anyone who arrives may stay.
    stayers: HashSet<BodyId>,
}

impl EventTable {
    pub fn new(subject: Subject, file: Staged) -> io::Result<Self> {
        let headings = match subject {
            Subject::Gauges => "step,time,gauge,fx,fy,fz,tx,ty,tz",
            Subject::People => "id,name,goal,step,time",
            Subject::Flows => "step,time,line,id,name,direction",
        };
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        writer.write_record(headings.split(','))?;
        Ok(Self { subject, writer, stayers: HashSet::new() })
    }

    pub fn write(&mut self, events: &[Event], world: &World) -> io::Result<()> {
        let name_of = |agent: &BodyId| as_text(world.name(*agent).unwrap_or_default());
        let may_stay = world.crowd.iter().flat_map(|crowd| &crowd.definition.goals).any(|goal| goal.stay);
        for Event { step, kind } in events {
            let when = (step, *step as f64 / world.settings().rate);
            match (self.subject, kind) {
                (Subject::Gauges, EventKind::Gauge { name, force, torque }) => {
                    self.writer.serialize((when, as_text(name), force.to_array(), torque.to_array()))?
                }
                (Subject::People, EventKind::Arrive { agent, goal }) => {
                    self.stayers.extend(may_stay.then_some(*agent));
                    self.writer.serialize((agent.to_bits(), name_of(agent), as_text(goal), when))?
                }
                (Subject::Flows, EventKind::Cross { agent, line, forward }) => {
                    let direction = if *forward { 1 } else { -1 };
                    self.writer.serialize((when, as_text(line), agent.to_bits(), name_of(agent), direction))?
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn takes_remaining(&self) -> bool {
        self.subject == Subject::People
    }

    /// Of the people who are in the world at the end.
    pub fn write_remaining(&mut self, people: impl Iterator<Item = BodyId>, world: &World) -> io::Result<()> {
        for id in people.filter(|id| !self.stayers.contains(id)) {
            self.writer.serialize((id.to_bits(), as_text(world.name(id).unwrap_or_default()), [""; 3]))?;
        }
        Ok(())
    }

    pub fn complete(self) -> io::Result<Publish> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error)?.complete()
    }
}
