//! The device, and the pipelines that all worlds on it share.

#[cfg(any(feature = "cli", all(feature = "page", target_family = "wasm")))]
mod compiler;
mod download;
mod loss;
mod waiting;

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

pub use download::Download;

use super::pipelines::Pipelines;
use crate::{Error, Result, blocking::block_on};

/// A GPU that worlds can run on. Clones share the device and its compiled shaders.
///
/// ```no_run
/// use rockfall::{Gpu, Scene, World};
///
/// let gpu = Gpu::new()?;
/// let (harbour, quarry) = (Scene::load("harbour.toml")?, Scene::load("quarry.toml")?);
/// let worlds = [World::with_gpu(&harbour, &gpu)?, World::with_gpu(&quarry, &gpu)?];
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

type Source = (wgpu::Instance, wgpu::Adapter);

struct Shared {
    /// `None` on a caller's device.
    source: Option<Source>,
    info: wgpu::AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    fault: loss::Fault,
    pipelines: Pipelines,
    waits: AtomicU64,
    /// Whether a world has recorded into a caller's encoder, which may be submitted at any later time.
    is_embedded: AtomicBool,
}

fn descriptor() -> wgpu::InstanceDescriptor {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    descriptor = descriptor.with_env();
    // wgpu panics if `WGPU_DX12_COMPILER` asks for a static DXC that is not linked. `Auto` takes it where it is.
    let compiler = &mut descriptor.backend_options.dx12.shader_compiler;
    if matches!(compiler, wgpu::Dx12Compiler::StaticDxc) {
        *compiler = wgpu::Dx12Compiler::Auto;
    }
    descriptor
}

fn instance() -> wgpu::Instance {
    wgpu::Instance::new(descriptor())
}

/// The adapters that can run compute shaders, best first.
async fn ranked(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    use wgpu::DeviceType::*;
    // A browser offers one, and by default the one that saves power.
    let fastest =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let mut adapters = match cfg!(target_family = "wasm") {
        true => instance.request_adapter(&fastest).await.into_iter().collect(),
        false => instance.enumerate_adapters(wgpu::Backends::all()).await,
    };
    adapters
        .retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    let order = [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu];
    adapters.sort_by_key(|adapter| order.iter().position(|&kind| kind == adapter.get_info().device_type));
    adapters
}

impl Gpu {
    /// Opens the best adapter, which may be a software one.
    pub fn new() -> Result<Self> {
        block_on(Self::new_async())
    }

    /// The [twin](crate#in-a-browser) of [`new`](Self::new).
    pub async fn new_async() -> Result<Self> {
        Self::best(true).await
    }

    /// Opens the adapter at this index of [`adapters`](Self::adapters).
    pub fn with_adapter(index: usize) -> Result<Self> {
        block_on(async {
            let instance = instance();
            let adapters = ranked(&instance).await;
            let absent = || Error::NoAdapter(format!("there are {}, so none has index {index}", adapters.len()));
            Self::open(instance, adapters.get(index).ok_or_else(absent)?.clone()).await
        })
    }

    pub(crate) async fn best(allow_software: bool) -> Result<Self> {
        let instance = instance();
        let usable =
            |adapter: &wgpu::Adapter| allow_software || adapter.get_info().device_type != wgpu::DeviceType::Cpu;
        let adapter = ranked(&instance).await.into_iter().find(usable).ok_or_else(|| {
            let advice = match cfg!(target_family = "wasm") {
                true => "use a browser that has WebGPU, with its hardware acceleration on",
                false => {
                    "install a Vulkan, Metal or DirectX 12 driver (on Debian, mesa-vulkan-drivers runs without a GPU)"
                }
            };
            Error::NoAdapter(format!("{advice}, or use the CPU backend"))
        })?;
        Self::open(instance, adapter).await
    }

    async fn open(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self> {
        // The default limits are enough to run; only sizes are raised, to hold more bodies.
        let offered = adapter.limits();
        let required_limits = wgpu::Limits {
            max_buffer_size: offered.max_buffer_size,
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
            ..wgpu::Limits::default().using_resolution(offered)
        };
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("rockfall"),
            required_features,
            required_limits,
            ..Default::default()
        };
        let info = adapter.get_info();
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Error::NoAdapter(format!("{}: {error}", info.name)))?;

        let fault = loss::watch(&device);
        Ok(Self::of(Some((instance, adapter)), device, queue, fault))
    }

    fn of(source: Option<Source>, device: wgpu::Device, queue: wgpu::Queue, fault: loss::Fault) -> Self {
        let (info, (pipelines, waits, is_embedded)) = (device.adapter_info(), Default::default());
        Self(Arc::new(Shared { source, info, device, queue, fault, pipelines, waits, is_embedded }))
    }

    /// Runs worlds on a caller's own device, which needs wgpu's default limits and no features. Its error handler
    /// and its device-lost callback are left alone.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let (has, needs) = (device.limits(), wgpu::Limits::default());
        macro_rules! need {
            ($($limit:ident),*) => {$(
                if has.$limit < needs.$limit {
                    let name = stringify!($limit);
                    return Err(Error::NoAdapter(format!("the device's {name} is {}, and must be {}", has.$limit, needs.$limit)));
                }
            )*};
        }
        need!(max_storage_buffers_per_shader_stage, max_uniform_buffers_per_shader_stage);
        need!(
            max_compute_invocations_per_workgroup,
            max_compute_workgroup_size_x,
            max_compute_workgroups_per_dimension
        );
        Ok(Self::of(None, device.clone(), queue.clone(), Arc::default()))
    }

    /// The adapters on this machine, best first. A browser lists none.
    pub fn adapters() -> Vec<wgpu::AdapterInfo> {
        let adapters = block_on(async { Ok(ranked(&instance()).await) }).unwrap_or_default();
        adapters.iter().map(wgpu::Adapter::get_info).collect()
    }

    /// How many times its worlds have waited for it. A frame that leaves this as it was has not stalled.
    pub fn waits(&self) -> u64 {
        self.0.waits.load(Ordering::Relaxed)
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        // Most browsers withhold it.
        if self.0.info.name.is_empty() { "WebGPU" } else { &self.0.info.name }
    }

    /// False for an adapter that runs shaders on the CPU.
    pub fn is_hardware(&self) -> bool {
        self.0.info.device_type != wgpu::DeviceType::Cpu
    }

    /// The device that the simulation's buffers are on.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The queue that steps are submitted to.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// What a window's surface is made from.
    #[cfg(feature = "viewer")]
    pub(crate) fn source(&self) -> Result<(&wgpu::Instance, &wgpu::Adapter)> {
        let borrowed = || Error::Window("the world is on a caller's device".into());
        self.0.source.as_ref().map(|(instance, adapter)| (instance, adapter)).ok_or_else(borrowed)
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device().create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("rockfall") })
    }

    pub(super) fn pipelines(&self) -> &Pipelines {
        &self.0.pipelines
    }

    /// A buffer, or an error if there is no memory for it. One that can be mapped for writing starts mapped.
    pub(crate) fn buffer(&self, label: &'static str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation };
        self.allocate(label, size, |device| device.create_buffer(&descriptor))
    }

    /// The most records that one storage buffer can hold.
    pub(super) fn most<T>(&self) -> u64 {
        let limits = self.device().limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size) / size_of::<T>() as u64
    }

    pub(super) fn note_embedding(&self) {
        self.0.is_embedded.store(true, Ordering::Relaxed);
    }

    /// Gives back a buffer's memory once the work that has been submitted is done. Dropping it does that too, but in a
    /// browser only when the garbage collector comes by, which knows nothing of its size.
    pub(super) fn free(&self, buffer: &wgpu::Buffer) {
        if cfg!(target_family = "wasm") && !self.0.is_embedded.load(Ordering::Relaxed) {
            buffer.destroy();
        }
    }

    /// A buffer to copy into and read back.
    pub(crate) fn staging(&self, size: u64) -> Result<wgpu::Buffer> {
        self.buffer("readback", size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Gpu").field(&self.name()).finish()
    }
}
