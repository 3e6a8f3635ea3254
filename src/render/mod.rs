//! Draws a world straight from its buffers, on or off screen.

mod batches;
mod camera;
mod catalog;
mod culling;
mod facets;
mod flow;
mod framing;
mod geometry;
mod insight;
mod joints;
mod meshes;
mod mirrored;
#[cfg(any(feature = "cli", feature = "viewer"))]
pub(crate) mod movie;
pub(crate) mod palette;
mod particles;
mod paths;
mod picture;
pub(crate) mod pipelines;
mod probe;
mod rays;
mod renderer;
mod shot;
mod sketch;
mod style;
mod targets;
mod terrain;
#[cfg(feature = "viewer")]
mod touches;

/// What the crate exports.
pub mod api {
    pub use super::{
        insight::{Coloring, Overlay},
        picture::Picture,
        shot::Shot,
        sketch::Sketch,
    };
}

use api::*;
#[cfg(any(feature = "cli", feature = "viewer"))]
pub(crate) use picture::Studio;
pub(crate) use {camera::Camera, framing::Framing, insight::Insight, renderer::Staging};
#[cfg(feature = "viewer")]
pub(crate) use {camera::FIELD_OF_VIEW, insight::Typical, renderer::Renderer, touches::Touches};

/// Makes a world that `gpu` can draw: either on that device, or on the CPU.
#[cfg(any(feature = "cli", feature = "viewer"))]
pub(crate) fn world_to_draw(
    scene: &crate::Scene,
    backend: crate::Backend,
    gpu: &crate::Gpu,
) -> crate::Result<crate::World> {
    use crate::{Backend, World};

    if backend == Backend::Gpu || backend == Backend::Auto && gpu.is_hardware() {
        World::with_gpu(scene, gpu)
    } else {
        World::new(scene, Backend::Cpu)
    }
}
