//! Takes a world apart for a snapshot, and puts it together again.

mod characters;
mod crowd;
mod forms;
mod joints;
mod log;
mod slots;
mod sources;

use std::{collections::BTreeMap, sync::Arc};

use characters::Cast;
use crowd::People;
use glam::DVec3;
use joints::Joints;
use log::Log;
use slots::Slots;

use super::{
    library::{Library, Shelves},
    rows::ParticleRow,
    stored::ensure,
    warm::Warm,
};
use crate::{
    Action, EmitterId, EventFilter, Query, Result, Settings, Shape, World,
    backend::{Engine, State},
    bake::Baker,
    layout::*,
    scene::{check::Check, limits},
    world::{
        emitters::Source,
        families::Families,
        queries::{Asked, Surveys},
        scale::Scale,
        timeline::Timeline,
    },
};

/// A shape is put back at its old row only within this many, which are 2 GiB.
const FARTHEST_SHAPE: u32 = 1 << 27;

macro_rules! saved {
    ($($(#[$doc:meta])* $name:ident as $form:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        pub struct $name { $($(#[$field_doc])* $field: $kind,)* }
        $crate::snapshot::stored::mirror! { $name as $form { $($field: $kind,)* }; }
    )*};
}
use saved;

saved! {
    /// All that it takes to make a world again.
    Saved as WorldForm {
        settings: Settings,
        origin: DVec3,
        steps: u64,
        owed: f64,
        prepared: Option<u64>,
        definitions: u64,
        scale: Scale,
        /// In the order that they were baked.
        shapes: Vec<Shape>,
        slots: Slots,
        joints: Joints,
        families: Families,
        particles: Vec<ParticleRow>,
        emitters: BTreeMap<EmitterId, Source>,
        emitters_added: u64,
        characters: Cast,
        crowd: Option<People>,
        strays: Asked,
        sensors: Vec<(Arc<str>, Query)>,
        timeline: Timeline,
        filter: EventFilter,
        log: Log,
        /// Since the last step: something was added, removed or moved; the filter changed.
        edited: bool,
        refiltered: bool,
    }
}

impl Saved {
    pub fn of(world: &mut World, library: &mut Library) -> Result<(Saved, Warm)> {
        world.wait()?;
        let step_params = world.step_params();
        #[rustfmt::skip]
        let World {
            engine, baker, registry, settings, origin, scale, params, emitters, emitters_added, ties, characters,
            kinematics, throng, strays, rays, timeline, filter, log, steps, prepared, definitions, owed,
            // Waiting has emptied these.
            births: _, edits: _, surveys: _,
        } = &*world;
        let state = engine.state(&step_params, &baker.geometry)?;
        let (shapes, rows) = baker.baked().into_iter().unzip();
        let grains = state.grains.old_grains.iter().zip(&state.grains.old_tags);
        let saved = Self {
            settings: settings.clone(),
            origin: *origin,
            steps: *steps,
            owed: *owed,
            prepared: *prepared,
            definitions: *definitions,
            scale: Scale { ..*scale },
            shapes,
            slots: Slots::new(registry, kinematics, &state),
            joints: Joints::new(ties, &state.joints, library),
            families: registry.families.clone(),
            particles: grains.map(|(grain, tag)| ParticleRow::new(grain, tag)).collect(),
            emitters: emitters.clone(),
            emitters_added: *emitters_added,
            characters: Cast::new(characters, registry),
            crowd: throng
                .iter()
                .zip(&registry.routes)
                .map(|(throng, routes)| People::new(throng, routes, registry.static_changes))
                .next(),
            strays: Asked(strays.0.clone()),
            sensors: rays.clone(),
            timeline: Timeline { deeds: timeline.deeds.clone(), deaths: timeline.deaths.clone() },
            filter: *filter,
            log: Log::new(log),
            edited: params.has(WITH_EDITS),
            refiltered: params.has(WITH_EVENTS),
        };
        Ok((saved, Warm::new(&state, rows)))
    }

    /// Makes the world again, on the CPU.
    pub fn restore(self, warm: Option<Warm>, shelves: &Shelves) -> Result<World> {
        self.validate()?;
        #[rustfmt::skip]
        let Self {
            settings, origin, steps, owed, prepared, definitions, scale, shapes, slots, joints, families, particles,
            emitters, emitters_added, characters, crowd, strays, sensors, timeline, filter, log, edited, refiltered,
        } = self;
        let (mut baker, mut state) = (Baker::new(), State::default());
        let starts =
            warm.iter().flat_map(|warm| &warm.shape_rows).map(|&row| if row < FARTHEST_SHAPE { row } else { 0 });
        shapes.iter().zip(starts.chain(std::iter::repeat(0))).for_each(|(shape, start)| baker.bake_from(shape, start));
        let rows: Vec<_> = baker.baked().into_iter().map(|(_, row)| row).collect();
        let (mut registry, kinematics) = slots.restore(&mut baker, origin, steps, &mut state)?;
        let ties = joints.restore(shelves, &mut state)?;
        (state.grains.old_grains, state.grains.old_tags) = sources::grains(&particles, &families)?;
        registry.families = families;
        let throng = crowd.map(|people| people.restore(&mut registry, steps)).transpose()?;
        crowd::validate_walkers(&registry, throng.as_ref())?;
        let (characters, mut log) = (characters.restore(&registry, &mut baker, steps)?, log.restore());

        state.geometry = baker.geometry.clone();
        match warm.filter(|warm| warm.shape_rows == rows) {
            Some(warm) => warm.apply(&mut state)?,
            None => log::start_cold(&mut log, &registry, &mut state),
        }
        let start = |slot: u32| state.old_pairs.partition_point(|pair| pair.a < slot) as u32;
        state.old_offsets = (0..=registry.slot_count()).map(start).collect();

        let flags = if edited { WITH_EDITS } else { 0 } | if refiltered { WITH_EVENTS } else { 0 };
        #[rustfmt::skip]
        let mut world = World {
            engine: Engine::on_cpu(state),
            params: Params { flags, ..Params::default() },
            births: Births::default(), edits: Vec::new(), surveys: Surveys::default(), rays: sensors,
            baker, registry, settings, origin, scale, emitters, emitters_added, ties, characters, kinematics, strays,
            throng, timeline, filter, log, steps, prepared, definitions, owed,
        };
        world.send_all().map(|()| world)
    }

    /// Checks the parts that are taken over as they are.
    fn validate(&self) -> Result<()> {
        self.settings.validate()?;
        self.filter.validate()?;
        let check = Check::new("world", "");
        check.vector("origin", self.origin, 2.0 * limits::COORDINATE)?;
        check.within("owed", self.owed, 0.0..=1.0)?;
        let Scale { least_inner, commonest: (outer, _), stiffening } = self.scale;
        check.within("stiffening", stiffening, 0.0..=1e3)?;
        ensure(least_inner > 0.0 && (1e-9..1e9).contains(&outer), "the scale of its bodies is out of range")?;
        self.sensors.iter().try_for_each(|(name, query)| query.validate(Check::new("ray", name)))?;
        let mut deeds = self.timeline.deeds.values().flatten();
        deeds.try_for_each(|deed| Action { time: 0.0, deed: deed.clone() }.validate())?;
        sources::validate_families(&self.families)?;
        self.emitters.values().try_for_each(|source| sources::validate_emitter(source, &self.families, self.steps))
    }
}
