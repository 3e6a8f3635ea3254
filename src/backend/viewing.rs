//! The lists that the renderer draws from, wherever the backend keeps them.

use super::{Engine, Grains};
use crate::{Result, layout::*};

/// A list, wherever the backend keeps it.
pub enum List<'a, T> {
    Host(&'a [T]),
    Device(&'a wgpu::Buffer),
}

pub struct ContactList<'a> {
    pub contacts: List<'a, Contact>,
    pub count: u32,
    /// This many contacts lie together, with their first 16 bytes side by side, then their second, and so on.
    pub block: u32,
}

pub enum GrainList {
    Host(Vec<GrainPose>),
    /// The poses, and the arguments of a call that draws a strip of four corners for each.
    Device([wgpu::Buffer; 2]),
}

impl Engine {
    /// The pose of each particle.
    pub fn grain_list(&mut self, params: Params, families: &[Family]) -> Result<GrainList> {
        match self {
            Self::Cpu(state, _) => {
                let Grains { old_grains, old_tags, .. } = &state.grains;
                let pose =
                    |(grain, tag): (&Grain, _)| Some(GrainPose::of(grain, tag, families.get(grain.family as usize)?));
                Ok(GrainList::Host(old_grains.iter().zip(old_tags).filter_map(pose).collect()))
            }
            Self::Gpu(simulation) => simulation.pose_grains(params).map(GrainList::Device),
        }
    }

    /// The contacts of the last step, which must have been waited for.
    pub fn contact_list(&self) -> ContactList<'_> {
        match self {
            Self::Cpu(state, _) => ContactList {
                contacts: List::Host(&state.old_contacts),
                count: state.old_contacts.len() as u32,
                block: 1,
            },
            Self::Gpu(simulation) => {
                let (buffer, count, block) = simulation.contact_buffer();
                ContactList { contacts: List::Device(buffer), count, block }
            }
        }
    }

    /// Each slot's AABB in the last step.
    pub fn bounds_list(&self) -> List<'_, Bounds> {
        match self {
            Self::Cpu(state, _) => List::Host(&state.bounds),
            Self::Gpu(simulation) => List::Device(simulation.bounds_buffer()),
        }
    }
}
