//! Which bodies home and bounce, and the table that tells the backend how.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    f32::consts::PI,
};

use glam::Vec3;

use super::{Bodies, registry::Registry};
use crate::{
    BodyId, Bounce, Homing, Result, Target,
    layout::*,
    scene::{Guidance, Motion, check::Check},
    world::context::Context,
};

#[derive(Clone, Default)]
pub struct Guides {
    /// By index in the table, each with how many bodies follow it.
    pub entries: Vec<(Guidance, usize)>,
    pub unused: BTreeSet<u32>,
    /// By slot.
    pub followed: BTreeMap<u32, u32>,
    pub table: Vec<Steering>,
    /// The registry's revision when the table was made, and the rounds in a step.
    pub made_at: Option<(u64, u32)>,
    /// `WITH_HOMING` and `WITH_REBOUNDS`, as needed.
    pub stages: u32,
}

impl Guides {
    /// Gives bodies their guidance, and returns their `steering` and the flags that go with it.
    pub fn assign(&mut self, slots: &[u32], guidance: &Guidance) -> (u32, u32) {
        if !guidance.is_some() || slots.is_empty() {
            return (0, 0);
        }
        let index = self.unused.pop_first().unwrap_or(self.entries.len() as u32);
        self.entries.resize(self.entries.len().max(index as usize + 1), Default::default());
        self.entries[index as usize] = (guidance.clone(), slots.len());
        self.followed.extend(slots.iter().map(|&slot| (slot, index)));
        self.made_at = None;
        let flag = |on: bool, flag: u32| if on { flag } else { 0 };
        (index, flag(guidance.homing.is_some(), HOMING) | flag(guidance.bounce.is_some(), BOUNCY))
    }

    pub fn release(&mut self, slot: u32) {
        let Some(index) = self.followed.remove(&slot) else { return };
        let entry = &mut self.entries[index as usize];
        entry.1 -= 1;
        if entry.1 == 0 {
            (entry.0, self.made_at) = (Guidance::default(), None);
            self.unused.insert(index);
        }
    }

    pub fn of(&self, slot: u32) -> Guidance {
        self.followed.get(&slot).map(|&index| self.entries[index as usize].0.clone()).unwrap_or_default()
    }

    /// Makes the table again if a guidance has changed, or a target may have come or gone. Returns whether it differs.
    pub fn refresh(&mut self, registry: &Registry, rounds: u32, context: &Context) -> bool {
        let now = Some((registry.revision, rounds));
        if self.made_at == now {
            return false;
        }
        let mut oldest = HashMap::new();
        let mut resolve = |target: Option<&Target>| {
            let id = match target {
                Some(Target::Point(point)) => return ((point - context.origin).as_vec3(), AT_POINT),
                Some(Target::Name(name)) => {
                    *oldest.entry(name.clone()).or_insert_with(|| registry.bodies_named(name).next())
                }
                Some(Target::Body(id)) => Some(*id),
                None => None,
            };
            (Vec3::ZERO, id.and_then(|id| registry.body(id).ok()).map_or(NONE, |(slot, _)| slot))
        };
        let (mut table, mut stages) = (Vec::new(), 0);
        for (Guidance { homing, bounce }, _) in &self.entries {
            let mut steering = Steering::default();
            if let Some(homing) = homing {
                let turn = homing
                    .turn_rate
                    .map_or(PI, |rate| (rate.to_radians() / (context.settings.rate as f32 * rounds as f32)).min(PI));
                (steering.quarry_point, steering.quarry) = resolve(Some(&homing.target));
                (steering.speed, steering.lead) = (homing.speed, homing.lead);
                // Below any cosine, whatever the rounding, if it may turn right round.
                (steering.turn_sine, steering.turn_cosine) = if turn < PI { libm::sincosf(turn) } else { (0.0, -2.0) };
                stages |= WITH_HOMING;
            }
            if let Some(bounce) = bounce {
                (steering.toward_point, steering.toward) = resolve(bounce.toward.as_ref());
                (steering.min_speed, steering.bias) = (bounce.min_speed, bounce.bias);
                stages |= WITH_REBOUNDS;
            }
            table.push(steering);
        }
        let differs = table != self.table;
        (self.table, self.stages, self.made_at) = (table, stages, now);
        differs
    }
}

impl Bodies {
    pub fn set_homing(&mut self, id: BodyId, homing: Option<Homing>, context: &Context) -> Result<()> {
        let bounce = self.guides.of(self.registry.body(id)?.0).bounce;
        self.guide(id, &Guidance { homing: homing.clone(), bounce: None }, Guidance { homing, bounce }, context)
    }

    pub fn set_bounce(&mut self, id: BodyId, bounce: Option<Bounce>, context: &Context) -> Result<()> {
        let homing = self.guides.of(self.registry.body(id)?.0).homing;
        self.guide(id, &Guidance { homing: None, bounce: bounce.clone() }, Guidance { homing, bounce }, context)
    }

    /// Checks the `new` part of a body's guidance, and gives it the `whole`.
    fn guide(&mut self, id: BodyId, new: &Guidance, whole: Guidance, context: &Context) -> Result<()> {
        let (slot, body) = self.registry.body(id)?;
        new.validate(body.check(), body.motion == Motion::Dynamic)?;
        self.check_targets(new, body.check(), &BTreeSet::new())?;
        self.guides.release(slot);
        let (steering, flags) = self.guides.assign(&[slot], &whole);
        self.edited = true;
        self.queue(Edit { kind: EDIT_STEERING, slot, steering, flags, ..Edit::default() }, context);
        Ok(())
    }

    /// Checks that each target is in the world, or has one of the names that are about to be.
    pub fn check_targets(&self, guidance: &Guidance, check: Check, coming: &BTreeSet<&str>) -> Result<()> {
        guidance.targets().try_for_each(|(key, target)| match target {
            Target::Name(name) if !coming.contains(&**name) && self.registry.bodies_named(name).next().is_none() => {
                Err(check.unknown(key, name, self.registry.names().union(coming).copied()))
            }
            Target::Body(id) => self.registry.body(*id).map(drop),
            _ => Ok(()),
        })
    }
}
