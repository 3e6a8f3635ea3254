//! Saved bodies and zones.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::saved;
use crate::{
    Result,
    backend::State,
    bake::Baker,
    layout::*,
    scene::{Guidance, check::Check},
    snapshot::{
        groups::Groups,
        rows::BodyRow,
        stored::{columns, damaged, ensure},
    },
    world::{
        Occupant,
        bodies::{
            Bodies,
            guides::Guides,
            kinematics::{Kinematics, Track},
            registry::{Registry, Slot},
        },
        context::Context,
    },
};

columns! {
    SlotRow as SlotColumns {
        id: u64,
        alive: u8,
        /// Indices in `occupants`, and in `guidances` or `NONE`.
        occupant: u32,
        guidance: u32,
        /// The step count at which a kinematic body was last edited.
        edited_at: u64,
    }
}

saved! {
    Slots as SlotsForm {
        occupants: Vec<Occupant>,
        guidances: Vec<Guidance>,
        /// These two are by slot, free ones included.
        slots: Vec<SlotRow>,
        states: Vec<BodyRow>,
        /// For each living slot that is not dynamic, in order: where the host last put it.
        placements: Vec<BodyRow>,
        vacated: VecDeque<(u64, u32)>,
        /// The slot of the zone at each index of the table of effects, or `NONE`.
        effects: Vec<u32>,
        next_id: u64,
    }
}

impl Slots {
    pub fn new(registry: &Registry, kinematics: &Kinematics, guides: &Guides, next_id: u64, state: &State) -> Self {
        #[rustfmt::skip]
        let Registry {
            slots, vacated, scenery, effects,
            static_changes: _, runs: _, by_name: _, free: _, moving: _, seam_makers: _, revision: _, features: _,
            sizes: _, shattering: _, independent: _, journal: _,
        } = registry;
        let Guides { entries, followed, unused: _, table: _, made_at: _, stages: _ } = guides;
        let Kinematics { tracks, tree: _, planted: _, fastest: _ } = kinematics;
        let mut saved = Self {
            occupants: Vec::new(),
            guidances: entries.iter().map(|(guidance, _)| guidance.clone()).collect(),
            slots: Vec::new(),
            states: state.bodies.iter().zip(&state.motions).map(|(body, motion)| BodyRow::new(body, motion)).collect(),
            placements: Vec::new(),
            vacated: vacated.clone(),
            effects: vec![NONE; effects.len()],
            next_id,
        };
        let mut indices = HashMap::new();
        for (slot, Slot { id, alive, occupant, inner: _ }) in (0..).zip(slots) {
            let occupant = *indices.entry(occupant.address()).or_insert_with(|| {
                saved.occupants.push(occupant.clone());
                saved.occupants.len() as u32 - 1
            });
            let guidance = followed.get(&slot).copied().unwrap_or(NONE);
            let mut row = SlotRow { id: *id, alive: u8::from(*alive), occupant, guidance, edited_at: 0 };
            if let Some(Track { edited: (body, motion), edited_at, now: _ }) = tracks.get(&slot) {
                row.edited_at = *edited_at;
                saved.placements.push(BodyRow::new(body, motion));
            } else if let Some((body, _)) = scenery.get(&slot) {
                if body.is(ZONE) && body.effects() != NONE {
                    saved.effects[body.effects() as usize] = slot;
                }
                saved.placements.push(BodyRow::new(body, &BodyMotion::default()));
            }
            saved.slots.push(row);
        }
        saved
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    /// `state` gets its bodies and movers.
    pub fn restore(self, groups: &Groups, baker: &mut Baker, context: &Context, state: &mut State) -> Result<Bodies> {
        let Self { occupants, guidances, slots, states, placements, vacated, effects, next_id } = self;
        let check = Check::new("world", "");
        check.room_for(slots.len() as u64)?;
        ensure(slots.len() == states.len(), "its bodies are miscounted")?;
        guidances.iter().try_for_each(|guidance| guidance.validate(check, true))?;
        let template = |occupant: &Occupant| match occupant {
            Occupant::Body(body) => baker.template(body),
            // Of a zone that has been removed, the next step asks only whether it had effects.
            Occupant::Zone(zone) => baker.zone(zone, if zone.is_trigger() { NONE } else { 0 }, context.origin),
        };
        let templates: Vec<_> = occupants.iter().map(template).collect();
        let effects_of: HashMap<_, _> = effects.iter().copied().zip(0..).collect();

        let free = free_indices(slots.iter().map(|row| row.alive != 0), &vacated)?;
        let mut registry = Registry { vacated, free, effects: vec![None; effects.len()], ..Registry::default() };
        let entries = guidances.into_iter().map(|guidance| (guidance, 0)).collect();
        let mut guides = Guides { entries, ..Guides::default() };
        let (mut kinematics, mut placements) = (Kinematics::default(), placements.iter());
        for (slot, (row, saved)) in (0..).zip(slots.iter().zip(&states)) {
            let occupant = occupants.get(row.occupant as usize).ok_or_else(|| damaged("a body has no definition"))?;
            let (mut template, alive) = (templates[row.occupant as usize], row.alive != 0);
            registry.slots.push(Slot { id: row.id, alive, inner: 0.0, occupant: occupant.clone() });
            match occupant {
                _ if !alive => template.flags = 0,
                Occupant::Zone(zone) if !zone.is_trigger() => {
                    template.effects_or_group =
                        *effects_of.get(&slot).ok_or_else(|| damaged("a zone has lost its effects"))?;
                    registry.effects[template.effects() as usize] = Some(zone.clone());
                }
                _ if row.guidance != NONE => follow(&mut guides, slot, row.guidance, &mut template)?,
                _ => {}
            }
            if template.is(MOVING | FIXED) {
                template.effects_or_group = groups.of(slot);
            }
            let (body, motion) = saved.records(&template)?;
            registry.set_size(slot, &body);
            state.bodies.push(body);
            state.motions.push(motion);
            if body.is(KINEMATIC | FIXED | ZONE) {
                let placed = placements.next().ok_or_else(|| damaged("a body has no place"))?.records(&template)?;
                ensure(row.edited_at <= context.steps, "a body was edited in the future")?;
                match body.is(KINEMATIC) {
                    true => kinematics.insert(slot, placed, row.edited_at),
                    false => _ = registry.set_record(slot, placed.0, &baker.geometry),
                }
            }
        }
        let unused = (0..).zip(&guides.entries).filter(|(_, (_, followers))| *followers == 0);
        guides.unused = unused.map(|(index, _)| index).collect();
        enrol(&mut registry, &slots, next_id)?;
        Ok(Bodies { registry, kinematics, guides, ..Bodies::default() })
    }
}

fn follow(guides: &mut Guides, slot: u32, index: u32, body: &mut Body) -> Result<()> {
    let entry = guides.entries.get_mut(index as usize).filter(|_| body.is(DYNAMIC));
    let (guidance, followers) = entry.ok_or_else(|| damaged("a body has a guidance that it cannot have"))?;
    *followers += 1;
    guides.followed.insert(slot, index);
    body.steering = index;
    body.flags |= guidance.homing.as_ref().map_or(0, |_| HOMING) | guidance.bounce.as_ref().map_or(0, |_| BOUNCY);
    Ok(())
}

/// Counts the living, and makes a run of each stretch of ids with one definition.
fn enrol(registry: &mut Registry, rows: &[SlotRow], next_id: u64) -> Result<()> {
    let mut living: Vec<_> = (0..).zip(rows).filter(|(_, row)| row.alive != 0).collect();
    living.sort_by_key(|(_, row)| row.id);
    let ids = living.iter().map(|(_, row)| row.id).chain([next_id]);
    ensure(ids.is_sorted_by(|a, b| a < b), "a body's id is not its own")?;
    for run in living.chunk_by(|(_, a), (_, b)| a.id + 1 == b.id && a.occupant == b.occupant) {
        let occupant = registry.occupant(run[0].0).clone();
        registry.add_run(run[0].1.id, &occupant, run.iter().map(|&(slot, _)| slot).collect());
    }
    Ok(())
}

/// The indices that are neither in use nor waiting to be freed.
pub fn free_indices(in_use: impl Iterator<Item = bool>, vacated: &VecDeque<(u64, u32)>) -> Result<BTreeSet<u32>> {
    let mut free: BTreeSet<_> = (0..).zip(in_use).filter(|(_, used)| !used).map(|(index, _)| index).collect();
    ensure(vacated.iter().all(|(_, index)| free.remove(index)), "something that was removed is still there")?;
    Ok(free)
}
