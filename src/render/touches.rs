//! What one body presses on, found among the contacts without waiting for the GPU.

use std::{collections::BTreeMap, mem::offset_of};

use bytemuck::Zeroable;
use wgpu::BufferUsages;

use super::{
    pipelines::{Kernel, Pipelines},
    probe::Uniform,
    targets::upload,
};
use crate::{Gpu, Result, World, backend::Download, layout::Manifold, world::viewing::LatestContacts};

/// The most contacts that the GPU lists.
const MOST: usize = 1023;

/// Each is the other slot, and the bits of the impulse in a step.
pub enum Touches {
    Here(Vec<[u32; 2]>),
    /// Its first record is the body's own slot, and how many there are.
    Coming(Download),
}

impl Touches {
    pub(super) fn ask(gpu: &Gpu, pipelines: &mut Pipelines, world: &World, slot: u32) -> Result<Self> {
        match world.latest_contacts() {
            LatestContacts::Host(all) => {
                let own = all.filter(|contact| (contact.a == slot || contact.b == slot) && contact.total_impulse > 0.0);
                Ok(Self::Here(
                    own.map(|contact| [contact.a ^ contact.b ^ slot, contact.total_impulse.to_bits()]).collect(),
                ))
            }
            LatestContacts::Device { contacts, block, count: (counts, offset) } => {
                let (mut uniform, mut found) = (Uniform::zeroed(), [[0; 2]; MOST + 1]);
                (uniform.contact_block, found[0][0]) = (block, slot);
                let uniform = upload(gpu, "probe", &[uniform], BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
                let found = upload(gpu, "touches", &found, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
                let (mut encoder, room) = (gpu.encoder(), contacts.size() as usize / size_of::<Manifold>());
                encoder.copy_buffer_to_buffer(counts, offset, &uniform, offset_of!(Uniform, contact_count) as u64, 4);
                pipelines.dispatch(
                    &mut encoder,
                    Kernel::FindTouches,
                    &[(5, &uniform), (6, contacts), (21, &found)],
                    room as u32,
                );
                Download::of(gpu, encoder, &found, 0, found.size()).map(Self::Coming)
            }
        }
    }

    /// Once they have come: the normal impulse in a step, by the other's slot.
    pub fn take(&self, gpu: &Gpu) -> Option<BTreeMap<u32, f32>> {
        let found = match self {
            Self::Here(found) => found.clone(),
            Self::Coming(download) => {
                let all = download.is_due().then(|| download.records::<[u32; 2]>(gpu))?.ok()?;
                all[1..][..MOST.min(all[0][1] as usize)].to_vec()
            }
        };
        let mut sums = BTreeMap::new();
        found.into_iter().for_each(|[other, bits]| *sums.entry(other).or_default() += f32::from_bits(bits));
        Some(sums)
    }
}
