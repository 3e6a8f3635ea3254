//! A crowd's saved floors and flow fields. The floors are kept, since they may be of statics that have since moved.

use std::sync::Arc;

use std::collections::VecDeque;

use glam::{DVec3, Vec2, Vec3};

use super::saved;
use crate::{
    BodyId, Crowd, Result,
    layout::RawHit,
    navigation::{
        Roots,
        floor::Floor,
        ground::Build,
        march::{March, Scratch},
        survey::{Spot, Survey},
        traffic::Traffic,
    },
    scene::{check::Check, limits},
    snapshot::stored::{Listed, columns, ensure, mirror},
    world::{
        bodies::registry::Registry,
        crowd::{Field, Rerouting, Routes},
    },
};

mirror! {
    Roots as RootsForm { corner: Vec2, size: f32, columns: u32, rows: u32, depth: u32, };
    Build as BuildForm { radius: f32, height: f32, mask: u32, };
    Traffic as TrafficForm { costs: Vec<[u8; 2]>, sampled: Vec<[f32; 2]>, };
    Field as FieldForm {
        floor: u32, goals: Vec<u8>, words: Vec<u32>, targets: Vec<(u8, Vec3)>, is_personal: bool, is_outdated: bool,
    };
}

impl Listed for Field {}
impl Listed for SavedFloor {}

columns! {
    /// The fields are as in `Spot`.
    SpotRow as SpotColumns { height: f32, wall: Vec2, is_open: u8, is_buried: u8, }
}

saved! {
    SavedFloor as FloorForm { build: Build, roots: Roots, counts: Vec<u8>, spots: Vec<SpotRow>, traffic: Traffic, }
    SavedRoutes as RoutesForm {
        floors: Vec<SavedFloor>,
        outdated: bool,
        fields: Vec<Field>,
        targets: Vec<(u8, Vec3)>,
        sightings: VecDeque<(BodyId, RawHit)>,
        blended: Option<(u32, u32)>,
        /// The field that is being made again, and the work so far, which is done once more on restoring.
        march: Option<(u32, u64)>,
        next_field: u32,
    }
}

impl SavedFloor {
    fn new((floor, traffic): (&Floor, &Traffic)) -> Self {
        let Survey { roots, counts, spots } = &floor.survey;
        let row = |&Spot { height, wall, is_open, is_buried }: &Spot| SpotRow {
            height,
            wall,
            is_open: is_open.into(),
            is_buried: is_buried.into(),
        };
        let (spots, traffic) = (spots.iter().map(row).collect(), traffic.clone());
        Self { build: floor.build, roots: *roots, counts: counts.clone(), spots, traffic }
    }

    fn restore(self, crowd: &Crowd, origin: DVec3) -> Result<(Floor, Traffic)> {
        let (Self { build, roots, counts, spots, traffic }, check) = (self, Check::new("crowd", ""));
        check.within("depth", roots.depth, 0.0..=16.0)?;
        check.within("cell", roots.finest(), 0.02..=10.0)?;
        check.vector("corner", roots.corner.extend(0.0), 4.0 * limits::COORDINATE)?;
        check.within("radius", build.radius, 0.05..=0.36)?;
        check.within("height", build.height, 0.0..=10.0)?;
        let has_roots = (1..=counts.len() as u64).contains(&(u64::from(roots.columns) * u64::from(roots.rows)));
        let is_costed = [0, spots.len()].contains(&traffic.costs.len()) && traffic.sampled.len() == traffic.costs.len();
        ensure(has_roots && is_costed, "the cells of the crowd's floor are miscounted")?;
        let spot = |SpotRow { height, wall, is_open, is_buried }| Spot {
            height,
            wall,
            is_open: is_open != 0,
            is_buried: is_buried != 0,
        };
        let survey = Survey { roots, counts, spots: spots.into_iter().map(spot).collect() };
        Ok((Floor::new(crowd, survey, build, origin)?, traffic))
    }
}

impl SavedRoutes {
    pub fn new(
        Routes { floors, traffic, statics, fields, targets, rerouting, goals: _ }: &Routes,
        static_changes: u64,
    ) -> Self {
        let Rerouting { sightings, blended, march, next_field, scratch: _ } = rerouting;
        Self {
            floors: floors.iter().map(Arc::as_ref).zip(traffic).map(SavedFloor::new).collect(),
            outdated: *statics != static_changes,
            fields: fields.clone(),
            targets: targets.clone(),
            sightings: sightings.clone(),
            blended: *blended,
            march: march.as_ref().map(|(field, march)| (*field, march.spent)),
            next_field: *next_field,
        }
    }

    pub fn restore(self, crowd: &Crowd, registry: &mut Registry, origin: DVec3) -> Result<Routes> {
        let Self { floors, outdated, mut fields, targets, sightings, blended, march, next_field } = self;
        let restored = floors.into_iter().map(|floor| floor.restore(crowd, origin));
        let (floors, traffic): (Vec<_>, Vec<_>) = restored.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        for Field { floor, goals, words, targets, is_outdated, .. } in &fields {
            let cells = floors.get(*floor as usize).map(Field::length);
            let is_counted = cells.is_some_and(|cells| words.len() == cells || words.is_empty() && !is_outdated);
            let mut named = goals.iter().chain(targets.iter().map(|(goal, _)| goal));
            let is_known = named.all(|&goal| usize::from(goal) < crowd.goals.len())
                && words.iter().all(|word| (word >> 24) as usize <= crowd.goals.len());
            ensure(is_counted && is_known, "a flow field is miscounted")?;
        }
        let mut scratch = Scratch::default();
        floors.iter().for_each(|floor| scratch.fit(floor));
        let resumed = |(index, spent): (u32, u64)| {
            let field = fields.get_mut(index as usize).filter(|field| !field.words.is_empty())?;
            let (floor, traffic) = (&floors[field.floor as usize], &traffic[field.floor as usize]);
            let mut march = March::new(&field.goals, field.targets.clone(), floor, &mut scratch);
            march.advance(spent, (floor, traffic), &mut scratch, &mut field.words);
            Some((index, march))
        };
        let rerouting = Rerouting { march: march.and_then(resumed), sightings, blended, next_field, scratch };
        let statics = registry.static_changes;
        registry.static_changes += u64::from(outdated);
        let floors = floors.into_iter().map(Arc::new).collect();
        Ok(Routes { floors, traffic, statics, fields, goals: Vec::new(), targets, rerouting })
    }
}
