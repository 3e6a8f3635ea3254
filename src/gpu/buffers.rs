//! A world's buffers, by the names that shaders bind them under.

use std::collections::HashMap;

use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

use super::{Download, Gpu, capacities, kernel::Kernel, link::MANIFOLD_BLOCK, record::SCAN_WORKGROUPS};
use crate::{Error, Result, layout::*};

/// The values of the `pass_index` uniform, and the bytes from one to the next.
const PASS_INDICES: u32 = 32;
const PASS_INDEX_STRIDE: u32 = 256;
/// Readbacks go in pieces of this many bytes, to bound the staging memory.
const CHUNK: usize = 64 << 20;
/// A command buffer of more bytes than this is given up after this many steps that did not need it, as after a scene is
/// loaded.
const SMALL_COMMAND_DATA: u64 = 64 << 10;
const IDLE_STEPS: u32 = 16;
/// Each of these has an `old_` twin, and the two swap after every step.
const TWINS: [&str; 9] =
    ["pairs", "offsets", "manifolds", "particles", "tags", "neighbours", "body_contacts", "memberships", "agents"];

pub struct Buffers {
    pub gpu: Gpu,
    /// By name, and by which of two twins it is.
    all: HashMap<(&'static str, bool), wgpu::Buffer>,
    /// By kernel, features, turn and parity.
    bind_groups: HashMap<(Kernel, u32, u32, bool), (wgpu::ComputePipeline, wgpu::BindGroup)>,
    steps_since_large_upload: u32,
    /// Which twin is this step's.
    pub parity: bool,
    is_trimming: bool,
    /// Buffers that have been replaced by ones of another size, and have yet to be copied into them.
    outgrown: Vec<(wgpu::Buffer, wgpu::Buffer)>,
}

/// A caller may hold these, or has lent them.
const SHARED: [&str; 4] = ["poses", "instances", "arguments", "model_starts"];

impl Drop for Buffers {
    fn drop(&mut self) {
        self.all.iter().filter(|((name, _), _)| !SHARED.contains(name)).for_each(|(_, buffer)| self.gpu.free(buffer));
    }
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let mut buffers = Self {
            gpu: gpu.clone(),
            all: HashMap::new(),
            bind_groups: HashMap::new(),
            steps_since_large_upload: 0,
            parity: false,
            is_trimming: false,
            outgrown: Vec::new(),
        };
        buffers.reserve::<Params>("params", 1)?;
        buffers.reserve::<Capacities>("capacities", 1)?;
        buffers.reserve::<Plan>("plan", 1)?;
        buffers.reserve::<Counters>("counters", 1)?;
        buffers.reserve::<Joint>("joints", 1)?;
        buffers.reserve::<ForceItem>("force_items", 1)?;
        buffers.reserve::<Body>("templates", 1)?;
        buffers.reserve::<u32>("sums", SCAN_WORKGROUPS)?;
        let pass_indices: Vec<u32> =
            (0..PASS_INDICES * PASS_INDEX_STRIDE / 4).map(|word| word * 4 / PASS_INDEX_STRIDE).collect();
        buffers.reserve::<u32>("pass_index", pass_indices.len() as u32)?;
        let mut encoder = gpu.encoder();
        buffers.write(&mut encoder, "pass_index", 0, &pass_indices)?;
        gpu.queue().submit([encoder.finish()]);
        Ok(buffers)
    }

    /// Makes every list as long as `slots` and `capacities` ask.
    pub fn fit(&mut self, slots: u32, capacities: &Capacities) -> Result<()> {
        let cells = capacities::particle_buckets(capacities.particles) + TILE_CELLS + 1;
        self.reserve::<Body>("bodies", slots)?;
        self.reserve::<BodyMotion>("motions", slots)?;
        self.reserve::<RenderPose>("poses", slots)?;
        self.reserve::<Aabb>("aabbs", slots)?;
        self.reserve::<Aabb>("grid", slots)?;
        self.reserve::<Marks>("marks", slots)?;
        self.reserve::<Load>("loads", slots)?;
        self.reserve::<u32>("offsets", slots + 1)?;
        self.reserve::<u32>("buckets", capacities.buckets + 1)?;
        self.reserve::<u32>("solver_indices", slots)?;
        self.reserve::<SolverVelocity>("solver_velocities", slots + 1)?;
        self.reserve::<SolverPose>("solver_poses", slots + 1)?;
        self.reserve::<SolverState>("solver_states", slots + 1)?;
        self.reserve::<Pair>("pairs", capacities.pairs)?;
        self.reserve::<Axis>("axes", capacities.pairs)?;
        // The stages take turns with it: 16 bytes for each pair, and last a word for each body and colour.
        self.reserve::<[u32; 4]>("scratch", capacities.pairs.max((slots + 1) * (COLOURS / 4)))?;
        self.reserve::<ContactEntry>("contact_entries", capacities.manifolds)?;
        self.reserve::<Manifold>("manifolds", capacities.manifolds.next_multiple_of(MANIFOLD_BLOCK as u32))?;
        self.reserve::<Tracked>("tracked", capacities.tracking * capacities.manifolds)?;
        self.reserve::<ImpulseSum>("renewal_sums", capacities.tracking * (slots + 1))?;
        self.reserve::<SplitBody>("split_bodies", capacities.split_bodies)?;
        let blocks = capacities.particles.div_ceil(PARTICLE_BLOCK);
        self.reserve::<PackedParticle>("particles", capacities.particles)?;
        self.reserve::<[(Traits, Identity); PARTICLE_BLOCK as usize]>("tags", blocks)?;
        self.reserve::<ParticleWork>("work", blocks.max(capacities.neighbours.div_ceil(BLOCK_PAIRS)))?;
        self.reserve::<Agent>("agents", capacities.agents * capacities.particles)?;
        self.reserve::<u32>("cells", cells)?;
        // The sort has the use of it first.
        let for_sort = (capacities.particles as usize * size_of::<SortItem>()).div_ceil(size_of::<PackedPair>());
        self.reserve::<PackedPair>("neighbours", capacities.neighbours.max(for_sort as u32).max(2))?;
        self.reserve::<BodyContact>("body_contacts", capacities.body_contacts)?;
        self.reserve::<ImpulseSum>("impulse_sums", if capacities.particles > 0 { slots } else { 0 })?;
        self.reserve::<RawEvent>("events", capacities.events)
    }

    /// As `fit`, but lists that are longer than asked are cut down. Nothing that is needed may lie past their new ends.
    pub fn trim(&mut self, slots: u32, capacities: &Capacities) -> Result<()> {
        self.is_trimming = true;
        let outcome = self.fit(slots, capacities);
        self.is_trimming = false;
        outcome
    }

    /// The most records that one buffer can hold.
    pub fn most<T>(&self) -> u64 {
        self.gpu.most::<T>()
    }

    /// Grows a buffer, and its twin, to hold `count` records. What it held is kept.
    pub fn reserve<T>(&mut self, name: &'static str, count: u32) -> Result<()> {
        let size = u64::from(count.max(1)) * size_of::<T>() as u64;
        for twin in [false, true].into_iter().take(if TWINS.contains(&name) { 2 } else { 1 }) {
            let fits = |buffer: &wgpu::Buffer| buffer.size() == size || buffer.size() > size && !self.is_trimming;
            if self.all.get(&(name, twin)).is_some_and(fits) {
                continue;
            }
            if size > self.most::<u8>() {
                return Err(Error::TooLarge { buffer: name, needed: size, allowed: self.most::<u8>() });
            }
            let usage = Usage::STORAGE
                | Usage::COPY_SRC
                | Usage::COPY_DST
                | match name {
                    "params" | "capacities" | "plan" | "pass_index" => Usage::UNIFORM,
                    "poses" => Usage::VERTEX,
                    _ => Usage::empty(),
                };
            let buffer = self.gpu.buffer(name, size, usage)?;
            self.outgrown.extend(self.all.insert((name, twin), buffer.clone()).map(|old| (old, buffer)));
            self.bind_groups.clear();
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> &wgpu::Buffer {
        let (name, old) = name.strip_prefix("old_").map_or((name, false), |name| (name, true));
        let twin = TWINS.contains(&name) && self.parity != old;
        let found = self.all.iter().find(|(key, _)| **key == (name, twin));
        found.unwrap_or_else(|| panic!("no buffer is named {name}")).1
    }

    pub fn has(&self, name: &str) -> bool {
        self.all.keys().any(|(own, _)| *own == name.trim_start_matches("old_"))
    }

    /// How many records a buffer has room for.
    pub fn length<T>(&self, name: &str) -> u32 {
        (self.get(name).size() / size_of::<T>() as u64) as u32
    }

    pub fn bytes(&self) -> u64 {
        self.all.values().map(wgpu::Buffer::size).sum()
    }

    /// Sets a kernel's pipeline and its bind group.
    pub fn bind(&mut self, pass: &mut wgpu::ComputePass, kernel: Kernel, features: u32, pass_index: u32) {
        let key = (kernel, features & kernel.features(), pass_index, self.parity);
        if !self.bind_groups.contains_key(&key) {
            let pipeline = self.gpu.pipelines().get(self.gpu.device(), kernel, features);
            let entries = pipeline.bindings.iter().map(|(binding, name)| {
                let (buffer, offset) = match name.as_str() {
                    "pass_index" => ("pass_index", pass_index * PASS_INDEX_STRIDE),
                    "adjacency" => ("scratch", 0),
                    // Within a solve, the last step's manifolds are no longer needed.
                    "fresh_manifolds" => (["manifolds", "old_manifolds"][pass_index as usize], 0),
                    "tracked_pairs" => ("tracked", 0),
                    "next_plan" => ("plan", 0),
                    "edits" | "spawns" | "geometry_rows" | "probes" | "particle_spawn" | "placements"
                    | "joint_edits" | "agent_edits" | "substep_ratio" => ("command_data", 0),
                    "sort_items" => ("neighbours", 0),
                    "people" => ("instances", 0),
                    "saved_plan" => ("saved", 0),
                    "read_tags" => ("tags", 0),
                    "neighbours_before" => (["neighbours", "old_neighbours"][pass_index as usize % 2], 0),
                    "neighbours_after" => (["old_neighbours", "neighbours"][pass_index as usize % 2], 0),
                    "scanned" => (["buckets", "offsets", "cells"][pass_index as usize], 0),
                    "particles_before" => (["particles", "old_particles"][pass_index as usize % 2], 0),
                    "particles_after" => (["old_particles", "particles"][pass_index as usize % 2], 0),
                    name => (name, 0),
                };
                let range = wgpu::BufferBinding { buffer: self.get(buffer), offset: offset.into(), size: None };
                wgpu::BindGroupEntry { binding: *binding, resource: wgpu::BindingResource::Buffer(range) }
            });
            let group = self.gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(kernel.function()),
                layout: &pipeline.pipeline.get_bind_group_layout(0),
                entries: &entries.collect::<Vec<_>>(),
            });
            self.bind_groups.insert(key, (pipeline.pipeline, group));
        }
        let (pipeline, group) = &self.bind_groups[&key];
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
    }

    /// Swaps the twins, and gives up a large command buffer that is no longer used.
    pub fn end_step(&mut self) {
        self.parity ^= true;
        self.steps_since_large_upload = self.steps_since_large_upload.saturating_add(1);
        let is_large =
            self.all.get(&("command_data", false)).is_some_and(|command_data| command_data.size() > SMALL_COMMAND_DATA);
        if self.steps_since_large_upload >= IDLE_STEPS && is_large {
            self.all.remove(&("command_data", false));
            self.bind_groups.clear();
        }
    }

    /// Gives these kernels a caller's buffers under these names, in place of the last.
    pub fn lend(&mut self, lent: &[(&'static str, &wgpu::Buffer)], kernels: &[Kernel]) {
        self.all.extend(lent.iter().map(|&(name, buffer)| ((name, false), buffer.clone())));
        self.bind_groups.retain(|(kernel, ..), _| !kernels.contains(kernel));
    }

    /// Lets go of lent buffers.
    pub fn give_back(&mut self, names: &[&str], kernels: &[Kernel]) {
        self.all.retain(|(name, _), _| !names.contains(name));
        self.lend(&[], kernels);
    }

    /// A new buffer that holds some bytes, to be copied from.
    pub fn staged(&self, bytes: &[u8]) -> Result<wgpu::Buffer> {
        let upload = self.gpu.buffer("upload", bytes.len() as u64, Usage::MAP_WRITE | Usage::COPY_SRC)?;
        upload.get_mapped_range_mut(..).map_err(|error| Error::DeviceLost(error.to_string()))?.copy_from_slice(bytes);
        upload.unmap();
        Ok(upload)
    }

    pub fn has_grown(&self) -> bool {
        !self.outgrown.is_empty()
    }

    /// Fills the buffers that have grown. It must come before any other use of them.
    pub fn catch_up(&mut self, encoder: &mut wgpu::CommandEncoder) {
        for (old, new) in self.outgrown.drain(..) {
            encoder.copy_buffer_to_buffer(&old, 0, &new, 0, old.size().min(new.size()));
        }
    }

    /// Writes records from index `first` on. It goes through the encoder, since the queue's own writes would
    /// overtake the steps recorded there.
    pub fn write<T: Pod>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        name: &str,
        first: u32,
        records: &[T],
    ) -> Result<()> {
        self.catch_up(encoder);
        let bytes: &[u8] = bytemuck::cast_slice(records);
        if bytes.is_empty() {
            return Ok(());
        }
        let upload = self.staged(bytes)?;
        encoder.copy_buffer_to_buffer(
            &upload,
            0,
            self.get(name),
            u64::from(first) * size_of::<T>() as u64,
            upload.size(),
        );
        Ok(())
    }

    /// Writes records at the start of a buffer, which grows to hold them.
    pub fn fill<T: Pod>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        name: &'static str,
        records: &[T],
    ) -> Result<()> {
        self.make_room::<T>(name, records.len())?;
        self.write(encoder, name, 0, records)
    }

    /// As `fill`, from what has been `staged`.
    pub fn fill_from(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        name: &'static str,
        staged: &wgpu::Buffer,
    ) -> Result<()> {
        self.make_room::<u32>(name, staged.size() as usize / 4)?;
        self.catch_up(encoder);
        encoder.copy_buffer_to_buffer(staged, 0, self.get(name), 0, staged.size());
        Ok(())
    }

    fn make_room<T>(&mut self, name: &'static str, count: usize) -> Result<()> {
        if (count * size_of::<T>()) as u64 > SMALL_COMMAND_DATA {
            self.steps_since_large_upload = 0;
        }
        self.reserve::<T>(name, (count.next_power_of_two() as u64).min(self.most::<T>()).max(count as u64) as u32)
    }

    /// Waits for the GPU, and reads `count` records from index `first` on.
    pub async fn read<T: Pod>(&self, name: &str, first: u32, count: u32) -> Result<Vec<T>> {
        let mut records = vec![T::zeroed(); count as usize];
        let start = u64::from(first) * size_of::<T>() as u64;
        for (index, chunk) in bytemuck::cast_slice_mut::<T, u8>(&mut records).chunks_mut(CHUNK).enumerate() {
            let (source, at) = (self.get(name), start + (index * CHUNK) as u64);
            let download = Download::of(&self.gpu, self.gpu.encoder(), source, at, chunk.len() as u64)?;
            download.wait(&self.gpu).await?;
            chunk.copy_from_slice(&download.bytes(&self.gpu)?);
        }
        Ok(records)
    }
}
