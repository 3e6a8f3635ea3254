//! The top level of a scene file, and its `[world]` and `[events]` tables.

use std::collections::BTreeMap;

use super::{
    action, assembly,
    assets::Assets,
    body, character,
    fault::Result,
    gameplay,
    item::Item,
    joint, particles, terrain,
    values::{self, Read},
    zone,
};
use crate::{
    EventFilter,
    scene::{ActionTargets, MaterialPair, Motion, Scene, Settings, Sizes},
};

/// The newest `version` of the format.
const VERSION: u64 = 1;

const LISTS: [&str; 13] = [
    "joint",
    "body",
    "static",
    "assembly",
    "particles",
    "emitter",
    "character",
    "zone",
    "ray",
    "gauge",
    "action",
    "ignore",
    "pair",
];

pub fn scene(root: &Item, assets: &mut Assets) -> Result<Scene> {
    // Unknown tables are refused before any mesh is loaded, but after the version, which may explain them.
    let mut scene = Scene::new();
    let (materials, crowd, hazard, lists) = root.table(|table| {
        table.optional("version").as_ref().map_or(Ok(()), version)?;
        table.fill("world", &mut scene.settings)?;
        table.fill("events", &mut scene.events)?;
        let lists = LISTS.into_iter().map(|key| Ok((key, table.tables(key)?))).collect::<Result<BTreeMap<_, _>>>()?;
        Ok((table.optional("material"), table.optional("crowd"), table.optional("hazard"), lists))
    })?;
    let mut materials = materials.as_ref().map_or(Ok(Default::default()), body::materials)?;
    scene.pairs = lists["pair"].iter().map(|item| terrain::pair(item, &mut materials)).collect::<Result<_>>()?;
    MaterialPair::validate_all(&scene.pairs)
        .zip(&lists["pair"])
        .try_for_each(|(outcome, item)| outcome.map_err(|error| item.blame(error)))?;
    let mut total = 0;
    for (key, motion) in [("body", Motion::Dynamic), ("static", Motion::Fixed)] {
        for item in &lists[key] {
            let body = body::body(item, motion, &materials, assets)?;
            total += body.slots();
            body.check().room_for(total).map_err(|error| item.blame(error))?;
            scene.bodies.push(body);
        }
    }
    for item in &lists["assembly"] {
        let assembly = assembly::assembly(item, &scene.assemblies, &materials, assets)?;
        total += assembly.slots();
        assembly.check().room_for(total).map_err(|error| item.blame(error))?;
        scene = scene.assembly(assembly);
    }
    scene.zones = lists["zone"].iter().map(|item| zone::zone(item, assets)).collect::<Result<_>>()?;
    scene.particles =
        lists["particles"].iter().map(|item| particles::particles(item, &materials, assets)).collect::<Result<_>>()?;
    scene.emitters =
        lists["emitter"].iter().map(|item| particles::emitter(item, &materials, assets)).collect::<Result<_>>()?;
    let with_radius =
        lists["particles"].iter().chain(lists["emitter"].iter().filter(|item| item.node.get("radius").is_some()));
    let widen = |sizes, (particles, item): (&crate::Particles, &Item)| {
        particles.widen(sizes).map_err(|error| item.blame(error))
    };
    scene.all_particles().zip(with_radius).try_fold(Sizes::default(), widen)?;
    scene.characters = lists["character"].iter().map(character::character).collect::<Result<_>>()?;
    scene.crowd = crowd.map(|item| super::crowd::crowd(&item, assets, &scene.body_names())).transpose()?;
    scene.rays = lists["ray"].iter().map(|item| gameplay::ray(item, assets)).collect::<Result<_>>()?;

    // What refers to other things by name comes last.
    if let Some(item) = hazard {
        scene.hazard_map = Some(terrain::hazard_map(&item)?);
        scene.validate_hazard_map().map_err(|error| item.blame(error))?;
    }
    let names = scene.body_names();
    let emitted = scene.emitters.iter().map(|emitter| emitter.body()).zip(&lists["emitter"]);
    let assemblies = scene.assemblies.iter().zip(&lists["assembly"]);
    let parts = assemblies.flat_map(|(assembly, item)| assembly.bodies.iter().map(move |part| (part, item)));
    for (body, item) in scene.bodies.iter().zip(&lists["body"]).chain(parts).chain(emitted) {
        body.validate_targets(&names).map_err(|error| item.blame(error))?;
    }
    let (joints, census) = (lists["joint"].iter().map(joint::joint).collect::<Result<Vec<_>>>()?, scene.census());
    joints
        .iter()
        .zip(&lists["joint"])
        .try_for_each(|(joint, item)| census.validate(joint).map_err(|error| item.blame(error)))?;
    let ignored = |item: &Item| {
        let names = item.table(|table| Ok([table.required("a")?.read()?, table.required("b")?.read()?]))?;
        census.validate_ignored(&names).map(|()| names).map_err(|error| item.blame(error))
    };
    (scene.ignored, scene.joints) = (lists["ignore"].iter().map(ignored).collect::<Result<_>>()?, joints);
    scene.notes = assets.notes();
    scene.gauges = lists["gauge"].iter().map(Item::read).collect::<Result<_>>()?;
    scene
        .validate_gauges()
        .zip(&lists["gauge"])
        .try_for_each(|(outcome, item)| outcome.map_err(|error| item.blame(error)))?;
    let targets = ActionTargets::of(&scene);
    let checked = |item: &Item| {
        let action = action::action(item)?;
        targets.validate(&action).map(|()| action).map_err(|error| item.blame(error))
    };
    scene.actions = lists["action"].iter().map(checked).collect::<Result<_>>()?;
    Ok(scene)
}

fn version(item: &Item) -> Result<()> {
    match item.read()? {
        0 => Err(item.expected("1 or more")),
        1..=VERSION => Ok(()),
        newer => Err(item.fault(format!("is {newer}, and this Rockfall reads up to {VERSION}; get a newer Rockfall"))),
    }
}

impl Read for Settings {
    fn read(item: &Item) -> Result<Self> {
        let mut settings = Self::default();
        item.table(|table| {
            table.fill("gravity", &mut settings.gravity)?;
            table.fill("rate", &mut settings.rate)?;
            table.fill("seed", &mut settings.seed)?;
            table.fill("sleep", &mut settings.sleep)?;
            table.fill("duration", &mut settings.duration)?;
            if let Some(item) = table.optional("bounds") {
                let corners = item.table(|table| Ok([table.required("min")?.read()?, table.required("max")?.read()?]));
                settings.bounds = Some(corners?);
            }
            table.fill("shatter_delay", &mut settings.shatter_delay)?;
            table.fill("substeps", &mut settings.substeps)
        })?;
        settings.validate().map_err(|error| item.blame(error))?;
        Ok(settings)
    }
}

impl Read for EventFilter {
    fn read(item: &Item) -> Result<Self> {
        let mut filter = Self::default();
        item.table(|table| {
            table.fill("zones", &mut filter.zones)?;
            table.fill("contacts", &mut filter.contacts)?;
            table.fill("impacts", &mut filter.impacts)?;
            table.fill("losses", &mut filter.losses)?;
            table.fill("arrivals", &mut filter.arrivals)?;
            table.fill("people", &mut filter.people)?;
            filter.layers = table.optional("layers").as_ref().map_or(Ok(filter.layers), values::layers)?;
            table.fill("min_impulse", &mut filter.min_impulse)
        })?;
        filter.validate().map_err(|error| item.blame(error))?;
        Ok(filter)
    }
}
