//! Reads a world's buffers back from the GPU.

use std::sync::Arc;

use bytemuck::Pod;
use glam::UVec4;

use super::{
    Simulation,
    source::{CONTACT_BLOCK, CONTACT_ROWS},
};
use crate::{Result, backend::State, layout::*};

impl Simulation {
    pub fn read<T: Pod>(&self, name: &str, first: u32, count: u32) -> Result<Vec<T>> {
        self.buffers.read(name, first, count)
    }

    /// As `read`, without waiting: `count` records, or with `None`, one for each grain.
    #[cfg(feature = "cli")]
    pub fn fetch<T: Pod + Default>(&mut self, name: &'static str, count: Option<u32>) -> Fetched<T> {
        let fetched = Fetched::default();
        let (record_bytes, delivery) = (size_of::<T>(), fetched.delivery.clone());
        self.jobs
            .push_back(super::Job { work: super::Work::Fetch { name, record_bytes, count, delivery }, receipt: None });
        fetched
    }

    pub fn read_contacts(&self, name: &str, count: u32) -> Result<Vec<Contact>> {
        let rows: Vec<UVec4> =
            self.read(name, 0, count.next_multiple_of(CONTACT_BLOCK as u32) * CONTACT_ROWS as u32)?;
        let contact = |index: usize| {
            let first = index / CONTACT_BLOCK * CONTACT_BLOCK * CONTACT_ROWS + index % CONTACT_BLOCK;
            bytemuck::cast::<[UVec4; CONTACT_ROWS], _>(std::array::from_fn(|row| rows[first + row * CONTACT_BLOCK]))
        };
        Ok((0..count as usize).map(contact).collect())
    }

    /// Brings `state` up to date with what `stage` wrote; with `None`, with all that a step starts from.
    pub fn download(
        &self,
        state: &mut State,
        stage: Option<Stage>,
        params: &Params,
        geometry: &Arc<Geometry>,
    ) -> Result<()> {
        let (plan, slots) = (self.read::<Plan>("plan", 0, 1)?[0], params.slots);
        let contacts = plan.segments[DORMANT as usize].y;
        match stage {
            None => {
                *state = State { geometry: geometry.clone(), ..State::default() };
                state.old_pairs = self.read("old_pairs", 0, plan.old_pairs)?;
                state.old_offsets = self.read("old_offsets", 0, slots + 1)?;
                let all = &mut state.grains;
                (all.old_grains, all.old_tags) =
                    (self.read("old_grains", 0, plan.old_grains)?, self.read("old_tags", 0, plan.old_grains)?);
                (all.old_links, all.old_walls) =
                    (self.read("old_links", 0, self.recent.links)?, self.read("old_walls", 0, plan.old_walls)?);
                // Slots that are new in this step have no old offsets.
                state.old_offsets.iter_mut().fold(0, |last, offset| {
                    *offset = last.max(*offset);
                    *offset
                });
                state.old_contacts = self.read_contacts("old_contacts", self.recent.segments.iter().sum())?;
            }
            Some(Stage::Bounds) => state.bounds = self.read("bounds", 0, slots)?,
            Some(Stage::Pairs) => state.offsets = self.read("offsets", 0, slots + 1)?,
            Some(Stage::Axes | Stage::Seams) => state.axes = self.read("axes", 0, plan.pairs)?,
            Some(Stage::Forces) => state.loads = self.read("loads", 0, slots)?,
            Some(Stage::Colours) => state.segments = plan.segments.map(|range| range.x as usize..range.y as usize),
            Some(Stage::Contacts) => state.contacts = self.read_contacts("contacts", contacts)?,
            Some(Stage::Solve) => {
                state.contacts = self.read_contacts("contacts", contacts)?;
                state.grains.links = self.read("links", 0, state.grains.links.len() as u32)?;
                state.grains.walls = self.read("walls", 0, plan.walls)?;
            }
            Some(Stage::Events) => {
                state.events = self.read("events", 0, self.read::<Tally>("tally", 0, 1)?[0].events)?
            }
            Some(Stage::GrainLinks) => {
                state.grains.links = self.read("links", 0, self.read::<Tally>("tally", 0, 1)?[0].links)?
            }
            Some(Stage::GrainWalls) => {
                state.grains.walls = self.read("walls", 0, plan.walls)?;
                state.grains.shares =
                    self.read::<Shove>("shoves", 0, slots)?.iter().map(|shove| shove.shares).collect();
            }
            Some(Stage::GrainWafts) if params.zone_tree != NONE => {
                state.grains.wafts = self.read("wafts", 0, plan.grains)?
            }
            Some(Stage::GrainWafts | Stage::GrainSort | Stage::GrainSteer | Stage::GrainScatter) => {}
            Some(Stage::Steer | Stage::Wake | Stage::Rebound | Stage::Advance) => {}
        }
        if matches!(
            stage,
            Some(
                Stage::GrainSort
                    | Stage::GrainLinks
                    | Stage::GrainSteer
                    | Stage::GrainWalls
                    | Stage::Solve
                    | Stage::GrainScatter
            )
        ) {
            (state.grains.grains, state.grains.tags) =
                (self.read("grains", 0, plan.grains)?, self.read("tags", 0, plan.grains)?);
        }
        if matches!(stage, None | Some(Stage::Steer | Stage::Solve | Stage::Rebound | Stage::Advance)) {
            state.bodies = self.read("bodies", 0, slots)?;
            state.movers = self.read("movers", 0, slots)?;
            state.poses = self.read("poses", 0, slots)?;
            state.joints = self.read("joints", 0, params.joints)?;
        } else {
            state.marks = self.read("marks", 0, slots)?;
            state.pairs = self.read("pairs", 0, plan.pairs)?;
        }
        Ok(())
    }
}
