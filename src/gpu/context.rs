//! The device, and the pipelines that all worlds on it share.

#[cfg(feature = "cli")]
mod compiler;
mod loss;

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use super::pipelines::Pipelines;
use crate::{Error, Result};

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

struct Shared {
    /// `None` on a caller's device.
    source: Option<(wgpu::Instance, wgpu::Adapter)>,
    info: wgpu::AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    fault: loss::Fault,
    pipelines: Pipelines,
    waits: AtomicU64,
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
fn ranked(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    use wgpu::DeviceType::*;
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters
        .retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    let order = [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu];
    adapters.sort_by_key(|adapter| order.iter().position(|&kind| kind == adapter.get_info().device_type));
    adapters
}

impl Gpu {
    /// Opens the best adapter, which may be a software one.
    pub fn new() -> Result<Self> {
        Self::best(true)
    }

    /// Opens the adapter at this index of [`adapters`](Self::adapters).
    pub fn with_adapter(index: usize) -> Result<Self> {
        let instance = instance();
        let adapters = ranked(&instance);
        let absent = || Error::NoAdapter(format!("there are {}, so none has index {index}", adapters.len()));
        Self::open(instance, adapters.get(index).ok_or_else(absent)?.clone())
    }

    pub(crate) fn best(allow_software: bool) -> Result<Self> {
        let instance = instance();
        let usable =
            |adapter: &wgpu::Adapter| allow_software || adapter.get_info().device_type != wgpu::DeviceType::Cpu;
        let adapter = ranked(&instance).into_iter().find(usable).ok_or_else(|| {
            let advice =
                "install a Vulkan, Metal or DirectX 12 driver (on Debian, mesa-vulkan-drivers runs without a GPU)";
            Error::NoAdapter(format!("{advice}, or use the CPU backend"))
        })?;
        Self::open(instance, adapter)
    }

    fn open(instance: wgpu::Instance, adapter: wgpu::Adapter) -> Result<Self> {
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
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::NoAdapter(format!("{}: {error}", info.name)))?;

        let (fault, pipelines) = (loss::watch(&device), Pipelines::default());
        Ok(Self(Arc::new(Shared {
            source: Some((instance, adapter)),
            info,
            device,
            queue,
            fault,
            pipelines,
            waits: 0.into(),
        })))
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
        let (info, pipelines) = (device.adapter_info(), Pipelines::default());
        let (device, queue) = (device.clone(), queue.clone());
        Ok(Self(Arc::new(Shared {
            source: None,
            info,
            device,
            queue,
            fault: Arc::default(),
            pipelines,
            waits: 0.into(),
        })))
    }

    /// The adapters on this machine, best first.
    pub fn adapters() -> Vec<wgpu::AdapterInfo> {
        ranked(&instance()).iter().map(wgpu::Adapter::get_info).collect()
    }

    /// How many times its worlds have waited for it. A frame that leaves this as it was has not stalled.
    pub fn waits(&self) -> u64 {
        self.0.waits.load(Ordering::Relaxed)
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.0.info.name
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

    /// Waits for a submission, or for all of them.
    pub(crate) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.0.waits.fetch_add(1, Ordering::Relaxed);
        self.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    /// Runs the callbacks of the work that is done.
    pub(crate) fn poll(&self, how: wgpu::PollType) -> Result<()> {
        self.catching(|| self.device().poll(how))?.map(drop).map_err(|error| Error::Gpu(error.to_string()))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Gpu").field(&self.name()).finish()
    }
}
