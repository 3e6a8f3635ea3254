//! Saved characters, with what they have seen and are about to.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::{DVec3, Vec3};

use super::saved;
use crate::{
    BodyId, Result,
    bake::Baker,
    layout::BodyMotion,
    scene::limits,
    snapshot::{
        rows::BodyRow,
        stored::{columns, ensure, mirror},
    },
    world::{
        bodies::registry::Registry,
        characters::{
            Characters, State,
            footing::Footing,
            sightings::{Lookout, Sightings, View},
        },
        queries::Asked,
        scenery::solid::Solid,
    },
};

mirror! {
    State as StateForm {
        step_height: f32, max_slope: f32, align: bool, mass: f32, max_push: f32, grip: f32, acceleration: f32,
        locks: u32, drive: Vec3, carried: Vec3, velocity: Vec3, footing: Option<Footing>, lift: f32, placed: bool,
        drift: f32,
        #[serde(default)]
        weighs: bool,
    };
    Footing as FootingForm { body: BodyId, point: DVec3, normal: Vec3, touch: Vec3, };
    Lookout as LookoutForm { step: u64, watchers: Vec<(BodyId, DVec3)>, asked: Asked, void: BTreeSet<u32>, };
}

columns! {
    SeenRow as SeenColumns { id: u64, centre: DVec3, }
}

saved! {
    Cast as CastForm {
        states: BTreeMap<u32, State>,
        coming: VecDeque<Lookout>,
        views: BTreeMap<u32, Sight>,
    }
    /// A view, without the bodies that have since been removed.
    Sight as SightForm {
        step: u64,
        from: DVec3,
        seen: Vec<SeenRow>,
        states: Vec<BodyRow>,
    }
}

impl Cast {
    pub fn new(characters: &Characters, registry: &Registry) -> Self {
        let Characters { states, sightings: Sightings { coming, views }, weights: _ } = characters;
        let lookout = |Lookout { step, watchers, asked, void }: &Lookout| Lookout {
            step: *step,
            watchers: watchers.clone(),
            asked: Asked(asked.0.clone()),
            void: void.clone(),
        };
        let rows = |&(BodyId(id), Solid { body, centre, velocity, spin, slot: _ }): &(BodyId, Solid)| {
            (
                SeenRow { id, centre },
                BodyRow::new(&body, &BodyMotion { linear: velocity, angular: spin, ..BodyMotion::default() }),
            )
        };
        let sight = |View { step, from, bodies }: &View| {
            let (seen, states) = bodies.iter().filter(|(id, _)| registry.body(*id).is_ok()).map(rows).unzip();
            Sight { step: *step, from: *from, seen, states }
        };
        let views = views.iter().map(|(&slot, view)| (slot, sight(view))).collect();
        Self { states: states.clone(), coming: coming.iter().map(lookout).collect(), views }
    }

    pub fn restore(self, registry: &Registry, baker: &mut Baker, steps: u64) -> Result<Characters> {
        let Self { states, coming, views: sights } = self;
        let capsules = registry.occupants().filter(|(_, occupant)| occupant.is_character()).map(|(slot, _)| slot);
        ensure(capsules.eq(states.keys().copied()), "its characters are not those of its capsules")?;
        ensure(states.values().all(is_in_range), "a character is out of range")?;
        for Lookout { watchers, asked, .. } in &coming {
            let watched =
                asked.answer().unwrap_or_default().iter().all(|(_, hit)| (hit.probe as usize) < watchers.len());
            ensure(watched, "a body was seen by no character")?;
        }
        let mut views = BTreeMap::new();
        for (slot, Sight { step, from, seen, states }) in sights {
            ensure(step <= steps && seen.len() == states.len(), "what a character sees is miscounted")?;
            let solid = |(&SeenRow { id, centre }, row): (&SeenRow, &BodyRow)| {
                let (slot, definition) = registry.body(BodyId(id))?;
                let (body, motion) = row.records(&baker.template(definition))?;
                Ok((BodyId(id), Solid { slot, body, centre, velocity: motion.linear, spin: motion.angular }))
            };
            views
                .insert(slot, View { step, from, bodies: seen.iter().zip(&states).map(solid).collect::<Result<_>>()? });
        }
        Ok(Characters { states, sightings: Sightings { coming, views }, weights: Vec::new() })
    }
}

fn is_in_range(state: &State) -> bool {
    let positive = [state.step_height, state.max_slope, state.max_push, state.acceleration].map(|value| value >= 0.0);
    let slow = [state.drive, state.carried, state.velocity].map(|speed| speed.length() <= 1e6 * limits::TOP_SPEED);
    positive == [true; 4] && slow == [true; 3] && state.mass > 0.0 && state.grip > 0.0 && state.locks < 64
}
