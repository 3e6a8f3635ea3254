//! Keeps the flow fields true to the rubble, the jams and the goals that move. Each step does a fixed quota of the work,
//! so that none takes long and the run is repeatable.

use std::{collections::VecDeque, ops::Range};

use super::{CrowdEditor, Routes};
use crate::{
    BodyId, Result,
    bake::{self, Section},
    layout::*,
    navigation::march::{MARCH_WORK, March, Scratch},
};

/// Seconds from one sample of the traffic to the next, unless the last is still being worked on.
const SAMPLE_PERIOD: f64 = 1.5;
/// About the most agents that a sample looks at.
const SAMPLE: u64 = 10_000;
/// A step marches through a cell for each person; or through as many as renew a field in this many seconds, or in this
/// many if its goal moves; but within these bounds.
const RENEWAL: f64 = 2.0;
const CHASE_RENEWAL: f64 = 0.25;
const CELLS_IN_A_STEP: [f64; 2] = [256.0, 6144.0];
/// Cells whose traffic is blended in one go, and the work of it.
const BLEND: (usize, u64) = (256, 64);

#[derive(Clone, Default)]
pub struct Rerouting {
    /// The rubble and jams of a sample that are still to be added up. An agent's `distance` is how many it stands for.
    pub sightings: VecDeque<(BodyId, RawHit)>,
    /// Once they are, the floor and the cell up to which the sample has been blended in.
    pub blended: Option<(u32, u32)>,
    /// The field that is being made again. No cost changes while there is one.
    pub march: Option<(u32, March)>,
    /// The search for a field to make again starts here.
    pub next_field: u32,
    pub scratch: Scratch,
}

impl Routes {
    /// Goes on with the march, or starts the next that is due. Returns the work done, a field, and its new words.
    fn march(&mut self, quota: u64) -> Option<(u64, u32, Range<usize>)> {
        let Self { floors, traffic, fields, targets, rerouting, .. } = self;
        if rerouting.march.is_none() {
            let count = fields.len() as u32;
            let index = (0..count).map(|later| (rerouting.next_field % count + later) % count).find(|&index| {
                let field = &fields[index as usize];
                !field.words.is_empty() && (field.is_outdated || field.targets != Self::targets_of(targets, field))
            })?;
            let field = &mut fields[index as usize];
            (field.targets, field.is_outdated) = (Self::targets_of(targets, field), false);
            let march =
                March::new(&field.goals, field.targets.clone(), &floors[field.floor as usize], &mut rerouting.scratch);
            (rerouting.march, rerouting.next_field) = (Some((index, march)), index + 1);
        }
        let (index, march) = rerouting.march.as_mut()?;
        let (index, before, field) = (*index, march.spent, &mut fields[*index as usize]);
        let (floor, traffic) = (&floors[field.floor as usize], &traffic[field.floor as usize]);
        let written = march.advance(before + quota, (floor, traffic), &mut rerouting.scratch, &mut field.words);
        let work = march.spent - before;
        rerouting.march.take_if(|(_, march)| march.is_done(floor));
        Some((work.max(1), index, written))
    }

    /// Blends some more of a sample in, from a floor and a cell on.
    fn blend(&mut self, (floor, first): (u32, u32)) {
        let Some(traffic) = self.traffic.get_mut(floor as usize) else { return self.rerouting.blended = None };
        let cells = traffic.costs.len().min(first as usize)..traffic.costs.len().min(first as usize + BLEND.0);
        self.rerouting.blended = Some(if cells.is_empty() { (floor + 1, 0) } else { (floor, cells.end as u32) });
        if traffic.blend(cells) {
            let affected = self.fields.iter_mut().filter(|field| field.floor == floor && !field.words.is_empty());
            affected.for_each(|field| field.is_outdated = true);
        }
    }
}

impl CrowdEditor<'_> {
    /// Takes in the answers that are due, and returns the probes to ask now: for the traffic, and for the goals that move.
    /// An answer is acted on a fixed number of steps after it is asked for, whenever it came.
    pub fn watch(&mut self) -> Result<[Option<Vec<Probe>>; 2]> {
        let (steps, late) = (self.context.steps, self.context.settings.lag() + 1);
        let period = self.context.settings.step_at(SAMPLE_PERIOD).max(2 * late);
        let one_in = self.crowd.people(self.families).div_ceil(SAMPLE).clamp(1, 1 << 20) as u32;
        // The first sample comes half a period in, when people have got going.
        let since = (steps + period / 2) % period;
        if since == late {
            self.take_sample(one_in)?;
        }
        let Routes { fields, rerouting, goals, targets, .. } = &mut self.crowd.routes;
        let is_idle = rerouting.blended.is_none() && fields.iter().all(|field| !field.is_outdated);
        let traffic =
            (since == 0 && is_idle).then(|| vec![Probe { mode: PROBE_TRAFFIC, ignore: one_in, ..Probe::default() }]);
        let followed = (0..).zip(&*goals).filter(|(_, goal)| goal.slot < AT_POINT);
        let probe = |(index, goal): (u32, &GoalEntry)| Probe {
            mode: PROBE_TARGET,
            ignore: goal.slot,
            mask: index,
            ..Probe::default()
        };
        let followed: Vec<_> = followed.map(probe).collect();
        if steps.is_multiple_of(late) {
            for (_, hit) in std::mem::take(&mut self.crowd.target_batch).answer().unwrap_or_default() {
                let seen = (hit.probe as u8, hit.position);
                match targets.iter_mut().find(|(goal, _)| *goal == seen.0) {
                    Some((_, known)) if known.distance(seen.1) > 0.05 => *known = seen.1,
                    Some(_) => {}
                    None => targets.push(seen),
                }
            }
        }
        Ok([traffic, (steps.is_multiple_of(late) && !followed.is_empty()).then_some(followed)])
    }

    fn take_sample(&mut self, one_in: u32) -> Result<()> {
        let asked = std::mem::take(&mut self.crowd.query_batch);
        if self.crowd.routes.statics != self.registry.static_changes {
            self.find_routes()?;
        }
        let (Some(hits), routes) = (asked.answer(), &mut self.crowd.routes) else { return Ok(()) };
        // Nobody walks round what they are after.
        let obstacles =
            hits.iter().filter(|(_, hit)| hit.slot == NONE || routes.goals.iter().all(|goal| goal.slot != hit.slot));
        routes.rerouting.sightings =
            obstacles.map(|&(id, hit)| (id, RawHit { distance: hit.distance * one_in as f32, ..hit })).collect();
        routes.rerouting.blended = Some((0, 0));
        Ok(())
    }

    /// Does one step's share of the work.
    pub fn reroute(&mut self) {
        let mut quota = self.quota();
        while quota > 0 {
            let routes = &mut self.crowd.routes;
            let work = match routes.rerouting.blended.filter(|_| routes.rerouting.march.is_none()) {
                Some(place) => match routes.rerouting.sightings.pop_front() {
                    Some((id, hit)) => self.add_sighting(id, &hit),
                    None => {
                        routes.blend(place);
                        BLEND.1
                    }
                },
                None => {
                    let Some((work, field, words)) = routes.march(quota) else { return };
                    self.send_words(field, words);
                    work
                }
            };
            quota = quota.saturating_sub(work);
        }
    }

    fn quota(&self) -> u64 {
        let (routes, rate) = (&self.crowd.routes, self.context.settings.rate);
        let moves = |goal: &u8| routes.goals[usize::from(*goal)].slot != AT_POINT;
        let renewal = |goals: &[u8]| if goals.iter().any(moves) { CHASE_RENEWAL } else { RENEWAL };
        let cells: f64 =
            routes.fields.iter().map(|field| field.words.len() as f64 / (renewal(&field.goals) * rate)).sum();
        let people = self.crowd.people(self.families) as f64;
        MARCH_WORK * cells.max(people).clamp(CELLS_IN_A_STEP[0], CELLS_IN_A_STEP[1]) as u64
    }

    /// Returns the work that it took.
    fn add_sighting(&mut self, id: BodyId, hit: &RawHit) -> u64 {
        let Routes { floors, traffic, .. } = &mut self.crowd.routes;
        let each = floors.iter().zip(traffic);
        let work: u64 = if hit.slot == NONE {
            each.map(|(floor, traffic)| traffic.add_jam(hit.position, hit.distance, floor)).sum()
        } else if let Ok((_, body)) = self.registry.body(id) {
            let (tile, offset) = bake::split(hit.position.as_dvec3());
            let body = Body { tile, offset, rotation: hit.rotation, ..self.baker.template(body) };
            let blocked = each.filter(|(floor, _)| body.layers & floor.build.mask != 0);
            blocked.map(|(floor, traffic)| traffic.add_rubble(&body, floor, &self.baker.geometry)).sum()
        } else {
            0
        };
        work.max(1)
    }

    fn send_words(&mut self, field: u32, words: Range<usize>) {
        if words.is_empty() || self.baker.is_stale(Section::Chart) {
            return;
        }
        let tables: &CrowdTables = self.baker.geometry.get(self.context.sections.chart);
        let row = self.baker.geometry.get::<FlowField>(tables.fields + field).words + words.start as u32 / 4;
        self.engine.release_geometry();
        self.baker.patch(
            Section::Chart,
            row,
            &self.crowd.routes.fields[field as usize].words[words.start / 4 * 4..words.end.next_multiple_of(4)],
        );
    }
}
