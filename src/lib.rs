//! A GPU simulator of rigid bodies, particles and crowds on wgpu, with a CPU reference backend.
//!
//! A [`Scene`] says what there is at the start, and is built in Rust or read from a [`SceneFile`]. A [`World`] runs it.
//! Units are SI, and y is up. Limits and rates of turning are in degrees, and spins in rad/s.
//!
//! ```
//! use rockfall::{Backend, Body, Grid, Scene, Shape, World};
//!
//! let crates = Body::dynamic(Shape::cuboid([0.5; 3])).position([0.0, 1.0, 0.0]).grid(Grid::new([3, 1, 3], [0.8; 3]));
//! let scene = Scene::new().body(Body::fixed(Shape::plane())).body(crates);
//!
//! let mut world = World::new(&scene, Backend::Auto)?;
//! for _ in 0..120 {
//!     world.step()?;
//! }
//! for state in world.states()? {
//!     assert!((state.position.y - 0.25).abs() < 0.01);
//! }
//! # Ok::<(), rockfall::Error>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | describe things | [`Body`], [`Shape`], [`Joint`], [`Assembly`], [`Fracture`], [`Particles`], [`Emitter`], [`Crowd`], [`Zone`] |
//! | study rockfall on surveyed ground | [`Heightfield`], [`Release`], [`MaterialPair`], [`World::map_hazards`] |
//! | hear what happens | [`EventFilter`], [`World::drain_events`], [`Gauge`] |
//! | build a game on it | [`Query`], [`Character`], [`Bounce`], [`Homing`], [`Projectile`], [`Blast`], [`Force`] |
//! | draw in your own renderer | [`Gpu::from_device`], [`World::record`], [`DrawList`], [`ModelList`], [`World::watch`] |
//! | save, resume and rewind | [`Snapshot`], [`Checkpoint`] |
//!
//! # In a browser
//!
//! The library builds for `wasm32-unknown-unknown`, where it runs on WebGPU. A page cannot block, so each call that waits for
//! the GPU has a *twin*, whose name ends in `_async`. There the blocking call serves the CPU backend, and on the GPU
//! gives [`Error::WouldBlock`] if it would have to wait. On other targets a twin blocks as its original does, so one
//! program serves both.
//!
//! ```
//! use rockfall::{Backend, BodyState, Scene, World};
//!
//! async fn settle(scene: &Scene) -> rockfall::Result<Vec<BodyState>> {
//!     let mut world = World::new_async(scene, Backend::Auto).await?;
//!     while !world.is_still_async().await? {
//!         world.step_async().await?;
//!     }
//!     world.states_async().await
//! }
//! ```
//!
//! # Features
//!
//! | feature | adds |
//! |---|---|
//! | `import` | OBJ, STL and glTF files, by `MeshFile`; GeoTIFF files; lists of particles in NumPy's files |
//! | `decompose` | concave models as compounds, by `Shape::decompose` |
//! | `render` | pictures with no window, by `Picture` and `Shot` |
//! | `viewer`, a default | a window, by `Viewer` |
//! | `cli`, a default | the `rockfall` command, and its files from Rust, by `Outputs` |
//! | `static-dxc` | on x86-64 Windows, the DXC shader compiler. Without it or `dxcompiler.dll`, Direct3D 12 uses the far slower FXC |

#![warn(missing_docs, unnameable_types)]
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod backend;
mod bake;
mod blocking;
#[cfg(feature = "cli")]
#[allow(clippy::disallowed_methods, reason = "no run depends on it")]
mod cli;
mod cpu;
mod dynamics;
mod error;
#[cfg(feature = "cli")]
#[allow(clippy::disallowed_methods, reason = "no run depends on it")]
mod export;
mod geometry;
mod gpu;
mod id;
#[cfg(test)]
mod layers;
mod layout;
mod memory;
mod navigation;
#[cfg(all(feature = "page", target_family = "wasm"))]
#[allow(clippy::disallowed_methods, reason = "no run depends on it")]
mod page;
mod portable;
#[cfg(feature = "render")]
#[allow(clippy::disallowed_methods, reason = "no run depends on it")]
mod render;
#[cfg(any(feature = "cli", all(feature = "page", target_family = "wasm")))]
#[allow(clippy::disallowed_methods, reason = "no run depends on it")]
mod report;
mod scene;
mod snapshot;
#[cfg_attr(target_family = "wasm", path = "staged/browser.rs")]
mod staged;
#[cfg(test)]
mod testing;
#[allow(clippy::disallowed_methods, reason = "no run depends on it")]
mod verify;
#[cfg(feature = "viewer")]
#[allow(clippy::disallowed_methods, reason = "no run depends on it")]
mod viewer;
mod world;

#[cfg(feature = "cli")]
pub use cli::{command_line, command_line_with};
pub use error::{Error, Result};
#[cfg(feature = "cli")]
pub use export::{Outputs, Recorder};
pub use glam;
pub use gpu::Gpu;
pub use id::{BodyId, EmitterId, JointId, ParticlesId, ZoneId};
pub use rayon;
#[cfg(feature = "render")]
pub use render::api::*;
#[cfg(feature = "import")]
pub use scene::import::api::*;
pub use scene::{
    Action, Area, Assembly, Blast, Body, Bounce, Character, Crowd, Emitter, EventFilter, FlowLine, Force, ForceInput,
    Fracture, Gauge, Goal, Grid, Group, Heightfield, Homing, Joint, Keyframe, ListedParticle, Lock, Material,
    MaterialPair, Part, Particles, Query, Radii, Release, Scene, SceneFile, Settings, Shape, Stair, Start, Storey,
    Target, VectorField, Water, Waves, Wind, Zone,
};
pub use snapshot::api::*;
pub use verify::{Difference, Report, StageReport, verify, verify_async};
#[cfg(feature = "viewer")]
pub use viewer::api::*;
pub use wgpu;
pub use world::{
    AgentState, Backend, BodyInfo, BodyState, Change, Checkpoint, DensityCell, DensityMap, Evacuation, Event,
    EventKind, GaugeReading, HazardBand, HazardMap, Hit, Hits, Instance, JointState, LineFlow, Overlap, ParticleState,
    ParticleStress, Scenery, StageProfile, Stats, Ticket, WatchReport, World,
};
pub use world::{characters::api::*, drawing::api::*, prediction::api::*};
