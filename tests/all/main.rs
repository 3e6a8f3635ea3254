//! Every integration test, in one binary because linking is slow.

mod allocations;
mod artists;
mod assemblies;
mod barriers;
#[cfg(feature = "import")]
mod built_in;
mod characters;
#[cfg(feature = "cli")]
mod cli;
mod compounds;
mod contacts;
mod crowds;
mod cylinders;
mod demolition;
#[cfg(all(feature = "cli", feature = "viewer", target_os = "linux"))]
mod desktop;
mod destruction;
mod draw_lists;
mod embedding;
mod energy;
mod events;
#[cfg(feature = "cli")]
mod exports;
mod extremes;
mod fracture;
mod fuzz;
#[cfg(feature = "viewer")]
mod games;
mod gauges;
mod impacts;
#[cfg(feature = "import")]
mod import;
mod joint_trees;
mod joints;
mod live_edits;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod lost_device;
mod machines;
mod motion;
#[cfg(feature = "cli")]
mod movies;
#[cfg(all(feature = "cli", unix))]
mod overwriting;
mod own_force;
mod parity;
mod particles;
mod prediction;
mod queries;
#[cfg(feature = "render")]
mod render;
#[cfg(feature = "cli")]
mod report;
mod rewinding;
mod scene_file;
mod seams;
mod sleep;
mod snapshots;
mod steering;
mod streaming;
mod support;
mod terrain;
mod threads;
mod turning;
mod twins;
#[cfg(all(feature = "cli", feature = "viewer", target_os = "linux"))]
mod viewer;
mod watching;
mod world;
mod zones;
