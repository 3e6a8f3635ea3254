//! Events, as one table.

use pyo3::prelude::*;
use rockfall::{
    BodyId, Event, EventFilter,
    EventKind::{self, *},
    glam::{DVec3, Vec3},
};

use crate::{
    columns::{Words, signed, table},
    world::World,
};

table!(Events {
    step: Vec<i64>,
    r#type: Words,
    name: Words,
    id: Vec<i64>,
    other: Vec<i64>,
    point: Vec<[f64; 3]>,
    normal: Vec<[f32; 3]>,
    impulse: Vec<f32>,
    speed: Vec<f32>,
    distance: Vec<f32>,
    load: Vec<f32>,
    force: Vec<[f64; 3]>,
    torque: Vec<[f64; 3]>,
    forward: Vec<bool>,
    particles: Vec<i64>,
    people: Vec<i64>,
});

/// Its type as the command's files give it, its name, and its one or two bodies.
fn subject(kind: &EventKind) -> (&'static str, &str, Option<BodyId>, Option<BodyId>) {
    match kind {
        ZoneEnter { name, body, .. } => ("zone_enter", name, Some(*body), None),
        ZoneExit { name, body, .. } => ("zone_exit", name, Some(*body), None),
        ContactBegin { body, other, .. } => ("contact_begin", "", Some(*body), Some(*other)),
        ContactEnd { body, other, .. } => ("contact_end", "", Some(*body), Some(*other)),
        Impact { body, other, .. } => ("impact", "", Some(*body), Some(*other)),
        JointBreak { name, body, other, .. } => ("joint_break", name, Some(*body), *other),
        Shatter { body, .. } => ("shatter", "", Some(*body), None),
        Arrive { agent, goal, .. } => ("arrive", goal, Some(*agent), None),
        Cross { agent, line, .. } => ("cross", line, Some(*agent), None),
        Ray { name, hit, .. } => ("ray", name, hit.map(|hit| hit.body), None),
        Gauge { name, .. } => ("gauge", name, None, None),
        ZoneCount { name, .. } => ("zone_count", name, None, None),
        OutOfBounds { body, .. } => ("out_of_bounds", "", Some(*body), None),
        NonFinite { body, .. } => ("non_finite", "", Some(*body), None),
        _ => ("other", "", None, None),
    }
}

impl Events {
    fn push(&mut self, Event { step, kind, .. }: &Event, piece: Option<BodyId>) {
        let (r#type, name, id, other) = subject(kind);
        self.step.push(step.cast_signed());
        self.r#type.push(r#type);
        self.name.push(name);
        self.id.push(id.map_or(-1, signed));
        self.other.push(other.or(piece).map_or(-1, signed));
        let (point, normal, impulse) = match *kind {
            ContactBegin { point, normal, impulse, .. } | Impact { point, normal, impulse, .. } => {
                (point, normal, impulse)
            }
            Ray { hit: Some(hit), .. } => (hit.point, hit.normal, f32::NAN),
            JointBreak { point, .. } => (point, Vec3::NAN, f32::NAN),
            _ => (DVec3::NAN, Vec3::NAN, f32::NAN),
        };
        self.point.push(point.into());
        self.normal.push(normal.into());
        self.impulse.push(impulse);
        self.speed.push(if let Impact { speed, .. } = *kind { speed } else { f32::NAN });
        self.distance.push(if let Ray { hit: Some(hit), .. } = kind { hit.distance } else { f32::NAN });
        self.load.push(if let JointBreak { force, .. } = *kind { force } else { f32::NAN });
        let [force, torque] = if let Gauge { force, torque, .. } = *kind { [force, torque] } else { [DVec3::NAN; 2] };
        self.force.push(force.into());
        self.torque.push(torque.into());
        self.forward.push(matches!(kind, Cross { forward: true, .. }));
        let [particles, people] =
            if let ZoneCount { particles, people, .. } = *kind { [particles, people] } else { [0; 2] };
        self.particles.push(particles.cast_signed());
        self.people.push(people.cast_signed());
    }
}

#[pyfunction]
pub fn events(py: Python, world: &World) -> PyResult<Events> {
    world.with_state(py, |state| {
        state.world.wait()?;
        state.record()?;
        state.events.extend(state.world.drain_events());
        let mut all = Events::with_capacity(state.events.len());
        for event in std::mem::take(&mut state.events) {
            match &event.kind {
                Shatter { pieces, .. } => pieces.iter().for_each(|&piece| all.push(&event, Some(piece))),
                _ => all.push(&event, None),
            }
        }
        Ok(all)
    })
}

/// `kinds` are zones, contacts, impacts, losses, arrivals and people.
#[pyfunction]
pub fn listen(py: Python, world: &World, kinds: [bool; 6], layers: u32, min_impulse: f32) -> PyResult<()> {
    let [zones, contacts, impacts, losses, arrivals, people] = kinds;
    let filter = EventFilter::default().zones(zones).contacts(contacts).impacts(impacts).losses(losses);
    let filter = filter.arrivals(arrivals).people(people).layers(layers).min_impulse(min_impulse);
    world.with_state(py, |state| match state.recorder {
        Some(_) => crate::errors::refuse("`listen` must come before `record`, whose files depend on it"),
        None => Ok(state.world.listen(filter)?),
    })
}

#[pyfunction]
pub fn sense(py: Python, world: &World) -> PyResult<()> {
    world.with(py, rockfall::World::sense)
}
