//! Gauges: which bodies and joints the backend must sum for, and those sums added up by name.

use std::{collections::HashMap, sync::Arc};

use glam::DVec3;

use super::{Event, EventKind, Occupant, bodies::registry::Registry, joints::joint_table::JointTable};
use crate::{BodyId, Gauge, Result, layout::*, scene::check::Check};

/// What a [`Gauge`] reads.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct GaugeReading {
    /// In N: what bodies, particles and people exert on its bodies, or what its joint exerts on the joint's first body.
    pub force: DVec3,
    /// In N·m, about the centre of the oldest of its bodies, or about its joint's anchor.
    pub torque: DVec3,
}

/// An impulse and an angular impulse, or a force and a torque.
type Wrench = [DVec3; 2];

#[derive(Clone)]
pub struct GaugeState {
    pub definition: Gauge,
    /// The step count from which `total` runs.
    pub since: u64,
    pub total: Wrench,
    pub last_step: Wrench,
    /// The force and torque of particles in the last round in which they did not rest.
    pub from_particles: Wrench,
}

#[derive(Clone, Default)]
pub struct Gauges {
    pub all: Vec<GaugeState>,
    pub table: Vec<Gauged>,
    /// What `table` was made from, if the gauges have not changed since: the revision of the bodies, and how many joints
    /// were added and are alive.
    made_from: Option<[u64; 3]>,
}

fn add_to(sum: &mut Wrench, more: Wrench, factor: f64) {
    *sum = [sum[0] + more[0] * factor, sum[1] + more[1] * factor];
}

impl Gauges {
    pub fn new(all: Vec<GaugeState>) -> Self {
        Self { all, ..Self::default() }
    }

    pub fn add(&mut self, definition: Gauge, steps: u64) {
        let [total, last_step, from_particles] = Default::default();
        self.all.push(GaugeState { definition, since: steps, total, last_step, from_particles });
        self.made_from = None;
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.all.remove(self.position(name)?);
        self.made_from = None;
        Ok(())
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        let names = || self.all.iter().map(|gauge| &*gauge.definition.name);
        names().position(|known| known == name).ok_or_else(|| Check::new("gauge", "").unknown("name", name, names()))
    }

    /// Makes the table again if it is out of date, and returns whether it changed.
    pub fn refresh(&mut self, registry: &Registry, joints: &JointTable) -> bool {
        let now = [registry.revision, joints.added, joints.alive.len() as u64];
        if self.made_from.replace(now) == Some(now) {
            return false;
        }
        let mut table = Vec::new();
        for target in self.all.iter().map(|gauge| &*gauge.definition.target) {
            let slot = |id: BodyId| registry.body(id).ok().map(|(key, _)| Gauged { key, ..Gauged::default() });
            let joint = |id| {
                let (index, joint) = joints.get(id).ok().filter(|(_, joint)| joint.kind != JOINT_BOND)?;
                Some(Gauged { key: JOINT_PART | index, side: joint.reversed.into(), ..Gauged::default() })
            };
            table.extend(registry.bodies_named(target).filter_map(slot).chain(joints.named(target).filter_map(joint)));
        }
        table.sort_unstable_by_key(|gauged| gauged.key);
        table.dedup();
        std::mem::replace(&mut self.table, table) != self.table
    }

    /// Takes in the gauge events of one round of a step.
    pub fn add_round(&mut self, (step, round): (u64, u32), raw: &[RawEvent], registry: &Registry, joints: &JointTable) {
        let mut by_name = HashMap::<&str, Vec<_>>::new();
        for event in raw {
            // Bodies come before joints, and each kind goes by age.
            let (order, names) = match event.a.checked_sub(JOINT_PART).map(|index| &joints.all[index as usize]) {
                Some(joint) => ((true, joint.id.0), [Some(&joint.name), None]),
                None => {
                    let occupant = registry.occupant(event.a);
                    let whole = if let Occupant::Body(body) = occupant { body.whole.as_ref() } else { None };
                    (
                        (false, registry.id(event.a)),
                        [Some(occupant.name()), whole.filter(|&whole| whole != occupant.name())],
                    )
                }
            };
            names.into_iter().flatten().for_each(|name| by_name.entry(name).or_default().push((order, event)));
        }
        by_name.values_mut().for_each(|events| events.sort_unstable_by_key(|(order, event)| (*order, event.part)));
        for gauge in self.all.iter_mut().filter(|gauge| gauge.since <= step) {
            let events = by_name.get(&*gauge.definition.target).map_or(&[][..], Vec::as_slice);
            if round == 0 {
                gauge.last_step = Wrench::default();
            }
            let Some(&((is_joint, _), first)) = events.first() else { continue };
            let (mut sums, seconds) = ([Wrench::default(); 2], f64::from(first.impulse));
            for (_, event) in events.iter().filter(|(order, _)| order.0 == is_joint) {
                let (impulse, arm) = (event.normal.as_dvec3(), event.point.as_dvec3() - first.point.as_dvec3());
                add_to(&mut sums[event.part as usize], [impulse, event.moment.as_dvec3() + arm.cross(impulse)], 1.0);
            }
            if events.iter().any(|(_, event)| event.part == FROM_PARTICLES) {
                gauge.from_particles = sums[FROM_PARTICLES as usize].map(|sum| sum / seconds);
            }
            let mut whole = sums[FROM_BODIES as usize];
            add_to(&mut whole, gauge.from_particles, seconds);
            add_to(&mut gauge.last_step, whole, 1.0);
            add_to(&mut gauge.total, whole, 1.0);
        }
    }

    /// An event for each gauge, with its means since it last gave one. All steps must have been taken in.
    pub fn read(&mut self, step: u64, rate: f64) -> impl Iterator<Item = Event> {
        self.all.iter_mut().filter(move |gauge| gauge.since < step).map(move |gauge| {
            let seconds = (step - std::mem::replace(&mut gauge.since, step)) as f64 / rate;
            let [force, torque] = std::mem::take(&mut gauge.total).map(|sum| sum / seconds);
            Event { step, kind: EventKind::Gauge { name: Arc::clone(&gauge.definition.name), force, torque } }
        })
    }
}
