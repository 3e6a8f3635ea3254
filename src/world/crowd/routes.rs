//! Keeps a crowd's flow fields true to its goals, the statics, the rubble and its own jams.

use glam::{Vec3, Vec3Swizzles};

use super::{CrowdEditor, CrowdState};
use crate::{
    Result, Settings,
    bake::{self, Section},
    layout::{Body, Chart, Geometry, NONE, PROBE_TRAFFIC, Probe},
    navigation::{
        field::Field,
        floor::{Build, Floor, Ground},
        traffic::Traffic,
    },
    world::particles::families::Families,
};

/// Seconds from one query batch of the traffic to the next, on a floor of up to this many cells; more take longer.
const QUERY_PERIOD: f64 = 1.5;
const PROMPT_CELLS: f64 = 4e5;
/// About the most agents that a query batch looks at.
const SAMPLE: u64 = 10_000;

pub struct Routes {
    pub floor: Floor,
    /// The count of changes to the statics when the floor was found.
    pub statics: u64,
    pub traffic: Traffic,
    /// One for each set of goals that a group has.
    pub fields: Vec<Field>,
}

impl Routes {
    pub fn index_of(&self, goals: &[u8]) -> usize {
        self.fields.iter().position(|field| field.goals == goals).expect("each group's goals have a field")
    }

    pub fn push_chart(&self, geometry: &mut Geometry) {
        let (lattice, [columns, rows]) = (&self.floor.lattice, self.floor.lattice.size.as_uvec2().to_array());
        let (corner, stride) = (Vec3::new(lattice.corner.x, 0.0, lattice.corner.y), (columns * rows).div_ceil(4));
        geometry.push(&[Chart { corner, cell: lattice.cell, columns, rows, stride, pad: 0 }]);
        self.fields.iter().for_each(|field| _ = geometry.push(&field.words));
    }
}

/// What a crowd does about its traffic before a step.
pub enum TrafficTask {
    /// Asks the backend where the rubble and the jams are.
    QueryBatch(Probe),
    /// Acts on the answer, in which one agent stands for this many.
    Reroute { one_in: u32 },
}

impl CrowdState {
    /// Traffic is asked for now and then, and acted on a fixed number of steps later, which keeps the run repeatable.
    pub fn traffic_task(&self, families: &Families, steps: u64, settings: &Settings) -> Option<TrafficTask> {
        let cells = self.routes.as_ref()?.floor.lattice.len();
        let (late, seconds) = (settings.lag() + 1, QUERY_PERIOD * (cells as f64 / PROMPT_CELLS).max(1.0));
        let period = settings.step_at(seconds).max(2 * late);
        let one_in = self.people(families).div_ceil(SAMPLE).clamp(1, 1 << 20) as u32;
        // The first comes half a period in, when people have got going.
        match (steps + period / 2) % period {
            0 => Some(TrafficTask::QueryBatch(Probe { mode: PROBE_TRAFFIC, ignore: one_in, ..Probe::default() })),
            since => (since == late).then_some(TrafficTask::Reroute { one_in }),
        }
    }
}

impl CrowdEditor<'_> {
    /// Makes whatever of the floor and the fields is missing or out of date, and points each family at its field.
    pub(super) fn find_routes(&mut self) -> Result<()> {
        let (crowd, registry) = (&self.crowd.definition, self.registry);
        let least = Build { radius: 0.0, height: 0.0, mask: 0 };
        let largest =
            crowd.groups.iter().map(|group| Build { radius: group.radius, height: group.height, mask: group.mask });
        let build = largest.fold(least, |a, b| Build {
            radius: a.radius.max(b.radius),
            height: a.height.max(b.height),
            mask: a.mask | b.mask,
        });
        if self
            .crowd
            .routes
            .as_ref()
            .is_none_or(|routes| routes.floor.build != build || routes.statics != registry.static_changes)
        {
            let (geometry, record) = (&*self.baker.geometry, |slot: u32| registry.record(slot));
            let floor = Floor::new(
                crowd,
                &Ground { geometry, tree: geometry.tree(self.context.sections.fixed_tree), record: &record, build },
                self.context.origin,
            )?;
            let routes =
                Routes { floor, statics: registry.static_changes, traffic: Traffic::default(), fields: Vec::new() };
            self.crowd.routes = Some(routes);
        }
        let wanted = crowd
            .groups
            .iter()
            .map(|group| crowd.goals_named(&group.goals, group.check()))
            .collect::<Result<Vec<_>>>()?;
        let routes = self.crowd.routes.as_mut().expect("they have just been made");
        routes.fields.retain(|field| wanted.contains(&field.goals));
        let mut missing: Vec<_> =
            wanted.iter().filter(|goals| routes.fields.iter().all(|field| field.goals != **goals)).cloned().collect();
        missing.sort();
        missing.dedup();
        routes.fields.extend(Field::for_goals(&routes.floor, &routes.traffic, missing)?);
        for (goals, &(family, _)) in wanted.iter().zip(&self.crowd.members) {
            self.families.get_mut(family).into_iter().for_each(|lineage| lineage.field = routes.index_of(goals) as u32);
        }
        self.baker.invalidate(Section::Chart);
        Ok(())
    }

    /// Takes in the last query batch of the traffic, and makes the flow fields again if it has changed.
    pub fn reroute(&mut self, one_in: u32) -> Result<()> {
        let query_batch = std::mem::take(&mut self.crowd.query_batch);
        let (mut rubble, mut jams) = (Vec::new(), Vec::new());
        for (id, hit) in query_batch.answer().unwrap_or_default() {
            if hit.slot == NONE {
                jams.push((hit.position.xz(), hit.distance * one_in as f32));
            } else if let Ok((_, body)) = self.registry.body(*id) {
                let (tile, offset) = bake::split(hit.position.as_dvec3());
                rubble.push(Body { tile, offset, rotation: hit.rotation, ..self.baker.template(body) });
            }
        }
        if self.crowd.routes.as_ref().is_some_and(|routes| routes.statics != self.registry.static_changes) {
            self.find_routes()?;
        }
        let Some(routes) = &mut self.crowd.routes else { return Ok(()) };
        rubble.retain(|body| body.layers & routes.floor.build.mask != 0);
        let traffic = routes.traffic.next(&routes.floor, &self.baker.geometry, &rubble, &jams);
        if traffic == routes.traffic {
            return Ok(());
        }
        (routes.traffic, routes.fields) = (traffic, Vec::new());
        self.find_routes()
    }
}
