//! The simulation's inner lists, bound for colourings and overlays.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{
    insight::{Coloring, Insight, Overlay, Typical},
    pipelines::{Kernel, Pipelines},
    targets::upload,
};
use crate::{
    Gpu, Result, World,
    layout::{Aabb, Manifold},
    world::viewing::List,
};

/// The most contacts or boxes that an overlay draws: more would only hide each other.
const MOST_MARKS: u32 = 1 << 21;

/// The shaders' `Probe`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Uniform {
    coloring: u32,
    top_speed: f32,
    weight_impulse: f32,
    body_size: f32,
    pub contact_count: u32,
    pub contact_block: u32,
    finest_cell: f32,
    step_time: f32,
}

/// What one frame binds. A list that nothing shows is a placeholder.
pub struct Probe {
    pub uniform: wgpu::Buffer,
    pub contacts: wgpu::Buffer,
    pub bounds: wgpu::Buffer,
    /// For each slot, the force of its contacts; `sum_loads` fills it.
    pub loads: wgpu::Buffer,
    insight: Insight,
    contact_count: u32,
    box_count: u32,
}

/// What the shaders need to know of these records.
pub fn constants() -> String {
    let words = [
        ("A", offset_of!(Manifold, a)),
        ("B", offset_of!(Manifold, b)),
        ("NORMAL", offset_of!(Manifold, normal)),
        ("ARM", offset_of!(Manifold, anchor_b)),
        ("IMPULSE", offset_of!(Manifold, total_impulse)),
        ("WORDS", size_of::<Manifold>()),
    ];
    let colorings = [
        ("MATERIAL", Coloring::Material),
        ("SPEED", Coloring::Speed),
        ("SLEEP", Coloring::Sleep),
        ("FORCE", Coloring::Force),
    ];
    words.map(|(name, bytes)| format!("const CONTACT_{name} = {}u;", bytes / 4)).concat()
        + &colorings.map(|(name, coloring)| format!("const BY_{name} = {}u;", coloring as u32)).concat()
        + &format!("const TOP_LOAD = {:?};", Typical::TOP_LOAD)
}

fn bindable<T: Pod>(gpu: &Gpu, label: &'static str, list: Option<List<T>>) -> Result<wgpu::Buffer> {
    match list.unwrap_or(List::Host(&[])) {
        List::Host(items) => upload(gpu, label, items, BufferUsages::STORAGE),
        List::Device(buffer) => Ok(buffer.clone()),
    }
}

impl Insight {
    /// Whether it shows the last step's contacts, which must then be waited for.
    pub(super) fn needs_contacts(&self) -> bool {
        self.coloring == Coloring::Force || self.shows(Overlay::Contacts)
    }
}

impl Probe {
    pub fn new(gpu: &Gpu, world: &mut World, insight: Insight, typical: Typical) -> Result<Self> {
        let by_force = insight.coloring == Coloring::Force;
        let list = insight.needs_contacts().then(|| world.contact_list());
        let (contact_count, contact_block) = list.as_ref().map_or((0, 1), |list| (list.count, list.block));
        let contacts = bindable(gpu, "contacts", list.map(|list| list.contacts))?;
        let boxed = insight.shows(Overlay::Cells) || insight.shows(Overlay::Bounds);
        let bounds = bindable(gpu, "bounds", boxed.then(|| world.aabb_list()))?;
        let uniform = Uniform {
            coloring: insight.coloring as u32,
            top_speed: typical.top_speed(),
            weight_impulse: typical.weight() / world.settings().rate as f32,
            body_size: typical.size,
            contact_count,
            contact_block,
            finest_cell: world.finest_cell(),
            step_time: 1.0 / world.settings().rate as f32,
        };
        let load_count = if by_force { world.slot_count().max(1) } else { 1 };
        Ok(Self {
            uniform: upload(gpu, "probe", &[uniform], BufferUsages::UNIFORM)?,
            loads: gpu.buffer("loads", 4 * u64::from(load_count), BufferUsages::STORAGE)?,
            box_count: world.slot_count().min((bounds.size() / size_of::<Aabb>() as u64) as u32),
            contacts,
            bounds,
            insight,
            contact_count,
        })
    }

    /// How many contacts or boxes an overlay draws.
    pub fn marks(&self, overlay: Overlay) -> u32 {
        let count = if overlay == Overlay::Contacts { self.contact_count } else { self.box_count };
        if self.insight.shows(overlay) { count.min(MOST_MARKS) } else { 0 }
    }

    pub fn sum_loads(&self, encoder: &mut wgpu::CommandEncoder, pipelines: &mut Pipelines) {
        if self.insight.coloring == Coloring::Force {
            let buffers = [(5, &self.uniform), (6, &self.contacts), (9, &self.loads)];
            pipelines.dispatch(encoder, Kernel::SumLoads, &buffers, self.contact_count);
        }
    }
}
