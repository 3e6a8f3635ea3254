//! The compiled kernels of one device.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use wgpu::naga;

use super::kernel::Kernel;

#[derive(Clone)]
pub struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    /// The number and name of each binding that the kernel uses.
    pub bindings: Arc<[(u32, String)]>,
}

/// A kernel, and those of its features that are on.
type Variant = (Kernel, u32);

#[derive(Default)]
pub struct Pipelines(Mutex<HashMap<Variant, Arc<OnceLock<Pipeline>>>>);

impl Pipelines {
    /// The variant for a world with these features. It is compiled on first use, which holds up no other kernel.
    pub fn get(&self, device: &wgpu::Device, kernel: Kernel, features: u32) -> Pipeline {
        let variant = (kernel, features & kernel.features());
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(variant).or_default().clone();
        cell.get_or_init(|| compile(device, variant)).clone()
    }

    #[cfg(all(feature = "page", target_family = "wasm"))]
    pub fn has(&self, kernel: Kernel, features: u32) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains_key(&(kernel, features & kernel.features()))
    }
}

/// Parses and validates WGSL. The error shows the line at fault.
pub fn parse(source: &str) -> Result<(naga::Module, naga::valid::ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(source))?;
    Ok((module, info))
}

/// The globals that a kernel's entry point uses, in any of its variants.
pub fn globals_of(kernel: Kernel, source: &str) -> Result<Vec<naga::GlobalVariable>, String> {
    let (module, info) = parse(source)?;
    let entry = module.entry_points.iter().position(|entry| entry.name == kernel.entry_point());
    let uses = info.get_entry_point(entry.ok_or("no entry point")?);
    let used = module.global_variables.iter().filter(|(handle, _)| !uses[*handle].is_empty());
    Ok(used.map(|(_, global)| global.clone()).collect())
}

fn compile(device: &wgpu::Device, (kernel, features): Variant) -> Pipeline {
    let linked = kernel.source().and_then(|source| Ok((globals_of(kernel, &source)?, source)));
    let (globals, source) = linked.unwrap_or_else(|error| panic!("a test validates every kernel: {error}"));
    let label = Some(kernel.function());
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: Some(kernel.entry_point()),
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &kernel.constants(features),
            ..Default::default()
        },
        cache: None,
    });
    let binding = |global: naga::GlobalVariable| Some((global.binding?.binding, global.name?));
    Pipeline { pipeline, bindings: globals.into_iter().filter_map(binding).collect() }
}
