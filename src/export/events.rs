//! Events as JSON Lines.

use std::io::{self, BufWriter, IntoInnerError, Write};

use serde_json::{Value, json};

use crate::{BodyId, Event, EventKind, staged::Staged};

pub struct EventLines(BufWriter<Staged>);

impl EventLines {
    pub fn new(file: Staged) -> Self {
        Self(BufWriter::new(file))
    }

    pub fn write(&mut self, events: &[Event]) -> io::Result<()> {
        events.iter().try_for_each(|event| writeln!(self.0, "{}", object(event)))
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.into_inner().map_err(IntoInnerError::into_error)?.finish()
    }
}

fn object(Event { step, kind }: &Event) -> Value {
    match kind {
        EventKind::ZoneEnter { name, body, .. } => {
            json!({ "step": step, "type": "zone_enter", "zone": &**name, "id": body.to_bits() })
        }
        EventKind::ZoneExit { name, body, .. } => {
            json!({ "step": step, "type": "zone_exit", "zone": &**name, "id": body.to_bits() })
        }
        EventKind::ContactBegin { body, other, point, normal, impulse } => json!({
            "step": step,
            "type": "contact_begin",
            "id": body.to_bits(),
            "other": other.to_bits(),
            "point": point.to_array(),
            "normal": normal.to_array(),
            "impulse": impulse,
        }),
        EventKind::Impact { body, other, point, normal, impulse, speed } => json!({
            "step": step,
            "type": "impact",
            "id": body.to_bits(),
            "other": other.to_bits(),
            "point": point.to_array(),
            "normal": normal.to_array(),
            "impulse": impulse,
            "speed": speed,
        }),
        EventKind::ContactEnd { body, other } => {
            json!({ "step": step, "type": "contact_end", "id": body.to_bits(), "other": other.to_bits() })
        }
        EventKind::Ray { name, hit: None } => json!({ "step": step, "type": "ray", "ray": &**name, "hit": false }),
        EventKind::Ray { name, hit: Some(hit) } => json!({
            "step": step,
            "type": "ray",
            "ray": &**name,
            "hit": true,
            "id": hit.body.to_bits(),
            "distance": hit.distance,
            "point": hit.point.to_array(),
            "normal": hit.normal.to_array(),
            "inside": hit.inside,
            "part": hit.part,
            "tag": hit.material.tag,
        }),
        EventKind::JointBreak { name, body, other, point, force, .. } => json!({
            "step": step,
            "type": "joint_break",
            "joint": &**name,
            "id": body.to_bits(),
            "other": other.map(BodyId::to_bits),
            "point": point.to_array(),
            "force": force,
        }),
        EventKind::Shatter { body, pieces } => {
            let pieces: Vec<_> = pieces.iter().map(|piece| piece.to_bits()).collect();
            json!({ "step": step, "type": "shatter", "id": body.to_bits(), "pieces": pieces })
        }
        EventKind::Gauge { name, force, torque } => json!({
            "step": step,
            "type": "gauge",
            "gauge": &**name,
            "force": force.to_array(),
            "torque": torque.to_array(),
        }),
        EventKind::ZoneCount { name, particles, people, .. } => {
            json!({ "step": step, "type": "zone_count", "zone": &**name, "particles": particles, "people": people })
        }
        EventKind::Arrive { agent, goal } => {
            json!({ "step": step, "type": "arrive", "id": agent.to_bits(), "goal": &**goal })
        }
        EventKind::Cross { agent, line, forward } => {
            json!({ "step": step, "type": "cross", "id": agent.to_bits(), "line": &**line, "forward": forward })
        }
        EventKind::NonFinite { body } => json!({ "step": step, "type": "non_finite", "id": body.to_bits() }),
        EventKind::OutOfBounds { body } => json!({ "step": step, "type": "out_of_bounds", "id": body.to_bits() }),
    }
}
