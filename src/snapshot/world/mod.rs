//! Takes a world apart for a snapshot, and puts it together again.

mod characters;
mod crowd;
mod directions;
mod forms;
mod joints;
mod log;
mod routes;
mod slots;
mod sources;

use std::{collections::BTreeMap, sync::Arc};

use characters::Cast;
use crowd::People;
use directions::Directions;
use glam::DVec3;
use joints::Joints;
use log::Log;
use slots::Slots;

use super::{
    freedoms,
    groups::Groups,
    library::{Library, Shelves},
    rows::ParticleRow,
    stored::ensure,
    terrain::SavedHazards,
    warm::Warm,
};
use crate::{
    Action, EmitterId, EventFilter, MaterialPair, Query, Result, Settings, Shape, World,
    backend::{Engine, State},
    bake::Baker,
    layout::*,
    scene::{check::Check, limits},
    world::{
        bodies::Bodies,
        context::Context,
        emitters::{Emitters, Source},
        gauges::{GaugeState, Gauges},
        particles::{families::Families, load::LoadWatch},
        queries::{Asked, Queries},
        scale::Scale,
        timeline::Timeline,
    },
};

/// A shape is put back at its old row only within this many, which are 2 GiB.
const FARTHEST_SHAPE: u32 = 1 << 27;

macro_rules! saved {
    ($($(#[$doc:meta])* $name:ident as $form:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        pub struct $name { $($field: $kind,)* }
        $crate::snapshot::stored::mirror! { $name as $form { $($(#[$note])* $field: $kind,)* }; }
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
        #[serde(rename = "strays")]
        out_of_bounds: Asked,
        sensors: Vec<(Arc<str>, Query)>,
        timeline: Timeline,
        filter: EventFilter,
        log: Log,
        /// Since the last step: something was added, removed or moved; the filter changed.
        edited: bool,
        refiltered: bool,
        #[serde(default)]
        load: Option<LoadWatch>,
        #[serde(default)]
        gauges: Vec<GaugeState>,
        #[serde(default)]
        directions: Option<Directions>,
        #[serde(default)]
        material_pairs: Vec<MaterialPair>,
        #[serde(default)]
        hazards: Option<SavedHazards>,
    }
}

/// What goes in the sections beside the world's.
pub struct Extras {
    pub groups: Groups,
    pub needs_freedoms: bool,
    pub has_measures: bool,
    pub has_game_features: bool,
    pub has_terrain: bool,
    pub warm: Warm,
}

impl Saved {
    pub async fn of(world: &mut World, library: &mut Library) -> Result<(Saved, Extras)> {
        world.wait_async().await?;
        let step_params = world.step_params();
        #[rustfmt::skip]
        let World {
            engine, baker, context, bodies, joints, particles, emitters, crowd, characters, queries, events, timeline,
            load, gauges, watch, hazards,
            // None of these outlasts the process.
            own_force: _, history: _, replies: _, pool: _,
        } = &*world;
        let Context { settings, origin, steps, scale, next_id, definitions, last_group, sections: _ } = context;
        // Waiting has sent the spawns and edits.
        let Bodies {
            registry,
            kinematics,
            guides,
            edited,
            out_of_bounds,
            spawns: _,
            edits: _,
            templates: _,
            keyed: _,
            arriving: _,
            ignored: _,
            material_pairs,
            to_release: _,
        } = bodies;
        let Emitters { sources, added } = emitters;
        let state = engine.state(&step_params, &baker.geometry).await?;
        let (shapes, rows) = baker.baked().into_iter().unzip();
        let tagged = state.particles.old_particles.iter().zip(&state.particles.old_tags);
        let saved = Self {
            settings: settings.clone(),
            origin: *origin,
            steps: *steps,
            owed: timeline.owed,
            prepared: timeline.prepared,
            definitions: *definitions,
            scale: Scale { least_inner: registry.least_inner(), ..*scale },
            shapes,
            slots: Slots::new(registry, kinematics, guides, *next_id, &state),
            joints: Joints::new(joints, &state.joints, library),
            families: particles.clone(),
            particles: tagged.map(|(particle, tag)| ParticleRow::new(particle, tag)).collect(),
            emitters: sources.clone(),
            emitters_added: *added,
            characters: Cast::new(characters, registry),
            crowd: crowd.as_ref().map(|crowd| People::new(crowd, &state.particles.old_agents, registry.static_changes)),
            out_of_bounds: Asked(out_of_bounds.0.clone()),
            sensors: queries.sensors.clone(),
            timeline: Timeline { deaths: timeline.living_deaths(), ..timeline.clone() },
            filter: events.filter,
            log: Log::new(events),
            edited: *edited,
            refiltered: events.refiltered,
            load: Some(LoadWatch { asked: Asked(load.asked.0.clone()), ..*load }),
            gauges: gauges.all.clone(),
            directions: Directions::new(bodies, watch),
            material_pairs: material_pairs.clone(),
            hazards: hazards
                .filter(|_| step_params.has(WITH_HAZARDS))
                .map(|own| SavedHazards::new(own.terrain, &state.hazards)),
        };
        let (groups, needs_freedoms) =
            (Groups::new(*last_group, &state.bodies), state.joints.iter().any(freedoms::is_needed));
        let has_measures = !gauges.all.is_empty() || events.members.in_use;
        let definitions = (0..registry.slot_count()).filter_map(|slot| registry.definition(slot));
        let has_game_features = saved.directions.is_some()
            || definitions
                .chain(sources.values().map(|source| source.definition.body()))
                .any(crate::Body::has_game_features)
            || sources.values().any(|source| source.retimed.is_some())
            || state.joints.iter().any(|joint| joint.flags & JOINT_SEVERED != 0);
        let has_terrain = saved.shapes.iter().any(|shape| shape.terrain().is_some())
            || !material_pairs.is_empty()
            || registry.independent > 0;
        Ok((
            saved,
            Extras {
                groups,
                needs_freedoms,
                has_measures,
                has_game_features,
                has_terrain,
                warm: Warm::new(&state, rows),
            },
        ))
    }

    pub fn slot_count(&self) -> usize {
        self.slots.count()
    }

    /// Makes the world again, on the CPU.
    pub fn restore(self, groups: &Groups, warm: Option<Warm>, shelves: &Shelves) -> Result<World> {
        self.validate()?;
        #[rustfmt::skip]
        let Self {
            settings, origin, steps, owed, prepared, definitions, scale, shapes, slots, joints, families, particles,
            emitters, emitters_added, characters, crowd, out_of_bounds, sensors, timeline, filter, log, edited,
            refiltered, load, gauges, directions, material_pairs, hazards,
        } = self;
        let (mut baker, mut state) = (Baker::default(), State::default());
        baker.check_room(shapes.iter())?;
        state.reserve(slots.count(), particles.len())?;
        let starts =
            warm.iter().flat_map(|warm| &warm.shape_rows).map(|&row| if row < FARTHEST_SHAPE { row } else { 0 });
        shapes.iter().zip(starts.chain(std::iter::repeat(0))).for_each(|(shape, start)| baker.bake_from(shape, start));
        let rows: Vec<_> = baker.baked().into_iter().map(|(_, row)| row).collect();
        let context = Context {
            settings,
            origin,
            steps,
            scale,
            definitions,
            next_id: slots.next_id(),
            last_group: groups.last,
            sections: Params::default(),
        };
        let mut bodies = Bodies {
            edited,
            out_of_bounds,
            material_pairs,
            ..slots.restore(groups, &mut baker, &context, &mut state)?
        };
        let watch = directions.map(|own| own.restore(&mut bodies, steps)).transpose()?.unwrap_or_default();
        let hazards = hazards.map(|own| own.restore(&bodies.registry, &mut state.hazards)).transpose()?;
        let ends = timeline.deaths.iter().flat_map(|(&step, ids)| ids.iter().map(move |&id| (id, step))).collect();
        let joints = joints.restore(shelves, &mut state)?;
        (state.particles.old_particles, state.particles.old_tags) = sources::particles(&particles, &families)?;
        let crowd = crowd.map(|people| people.restore(&mut bodies.registry, &families, &context, &mut state.particles));
        let crowd = crowd.transpose()?;
        crowd::validate_walkers(&families, crowd.as_ref())?;
        let characters = characters.restore(&bodies.registry, &mut baker, steps)?;
        let mut events = log.restore(filter, refiltered);
        log::recall_members(&events.members, &families, &mut state);

        state.geometry = baker.geometry.clone();
        match warm.filter(|warm| warm.shape_rows == rows) {
            Some(warm) => warm.apply(&mut state)?,
            None => log::start_cold(&mut events, &bodies.registry, &mut state),
        }
        let start = |slot: u32| state.old_pairs.partition_point(|pair| pair.a < slot) as u32;
        state.old_offsets = (0..=bodies.registry.slot_count()).map(start).collect();

        #[rustfmt::skip]
        let mut world = World {
            engine: Engine::on_cpu(state),
            replies: Vec::new(),
            pool: None,
            particles: families,
            emitters: Emitters { sources: emitters, added: emitters_added },
            load: load.unwrap_or_default(),
            gauges: Gauges::new(gauges),
            queries: Queries::new(sensors),
            timeline: Timeline { prepared, owed, ends, ..timeline },
            own_force: None,
            history: Default::default(),
            baker, context, bodies, joints, crowd, characters, events, watch, hazards,
        };
        if world.crowd.as_ref().is_some_and(|crowd| crowd.routes.floors.is_empty()) {
            world.send_all()?;
            world.crowd_editor()?.find_routes()?;
        }
        world.send_all().map(|()| world)
    }

    /// Checks the parts that are taken over as they are.
    fn validate(&self) -> Result<()> {
        self.settings.validate()?;
        self.filter.validate()?;
        MaterialPair::validate_all(&self.material_pairs).collect::<Result<()>>()?;
        let check = Check::new("world", "");
        check.vector("origin", self.origin, 2.0 * limits::COORDINATE)?;
        check.within("owed", self.owed, 0.0..=1.0)?;
        let Scale { least_inner, commonest: (outer, _), stiffening, loaded, substep } = self.scale;
        check.within("loaded", loaded, 0.0..=*limits::SUBSTEPS.end())?;
        ensure(substep == 0.0 || (1e-8..=1.0).contains(&substep), "its substep is out of range")?;
        let counts = self.load.iter().flat_map(|load| [load.heavy, load.light.0, load.light.1]);
        ensure(counts.max().unwrap_or(0) <= *limits::SUBSTEPS.end() as u32, "its load is out of range")?;
        check.within("stiffening", stiffening, 0.0..=1e3)?;
        ensure(least_inner > 0.0 && (1e-9..1e9).contains(&outer), "the scale of its bodies is out of range")?;
        self.sensors.iter().try_for_each(|(name, query)| query.validate(Check::new("ray", name)))?;
        let mut actions = self.timeline.actions.values().flatten();
        actions.try_for_each(|action_kind| Action { time: 0.0, kind: action_kind.clone() }.validate())?;
        ensure(self.timeline.shatters.values().all(|&change| change >= 0.0), "a body was hit by less than nothing")?;
        sources::validate_families(&self.families)?;
        self.emitters.values().try_for_each(|source| sources::validate_emitter(source, &self.families, self.steps))
    }
}
