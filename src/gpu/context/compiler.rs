//! Which compiler turns the shaders into a device's own code.

use std::sync::LazyLock;

use wgpu::{Backend, Dx12Compiler};

use super::{Gpu, descriptor};

impl Gpu {
    /// Names the compilers of an adapter from [`adapters`](Self::adapters).
    pub(crate) fn shader_compiler(adapter: &wgpu::AdapterInfo) -> &'static str {
        match adapter.backend {
            Backend::Vulkan => "naga to SPIR-V, then the driver",
            Backend::Metal => "naga to MSL, then Metal",
            Backend::Dx12 if Self::uses_fxc(adapter) => "naga to HLSL, then FXC",
            Backend::Dx12 => "naga to HLSL, then DXC",
            Backend::BrowserWebGpu => "the browser's, then the driver",
            _ => "naga, then the driver",
        }
    }

    /// Whether it is a Direct3D 12 adapter for which wgpu takes the old and slow compiler, FXC.
    pub(crate) fn uses_fxc(adapter: &wgpu::AdapterInfo) -> bool {
        static USES_FXC: LazyLock<bool> =
            LazyLock::new(|| picks_fxc(&descriptor().backend_options.dx12.shader_compiler, dxc_loads));
        adapter.backend == Backend::Dx12 && *USES_FXC
    }
}

/// wgpu does not say what it picked, so this follows its rule.
fn picks_fxc(asked: &Dx12Compiler, dxc_loads: impl FnOnce() -> bool) -> bool {
    // wgpu has no static DXC for ARM.
    let linked = cfg!(all(feature = "static-dxc", not(target_arch = "aarch64")));
    match asked {
        Dx12Compiler::Fxc => true,
        Dx12Compiler::Auto => !linked && !dxc_loads(),
        Dx12Compiler::DynamicDxc { .. } | Dx12Compiler::StaticDxc => false,
    }
}

/// An instance that must use `dxcompiler.dll` has no Direct3D adapters without it.
fn dxc_loads() -> bool {
    let mut descriptor = wgpu::InstanceDescriptor { backends: wgpu::Backends::DX12, ..descriptor() };
    descriptor.backend_options.dx12.shader_compiler = Dx12Compiler::default_dynamic_dxc();
    !pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::DX12)).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fxc_is_picked_when_asked_for_or_when_there_is_no_dxc() {
        assert!(picks_fxc(&Dx12Compiler::Fxc, || true));
        assert!(!picks_fxc(&Dx12Compiler::Auto, || true));
        assert!(!picks_fxc(&Dx12Compiler::default_dynamic_dxc(), || false));
        #[cfg(not(feature = "static-dxc"))]
        assert!(picks_fxc(&Dx12Compiler::Auto, || false));
    }
}
