//! Every record and constant that both Rust and WGSL see. The WGSL is generated from these declarations.

/// Declares `#[repr(C)]` records, and `RECORDS`, which describes them.
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }
        )*
        pub(super) const RECORDS: &[super::wgsl::Record] = &[$(super::wgsl::Record {
            name: stringify!($name),
            size: size_of::<$name>(),
            fields: &[$(super::wgsl::Field {
                name: stringify!($field),
                kind: <$type as super::wgsl::Shared>::KIND,
                offset: std::mem::offset_of!($name, $field),
            },)*],
        },)*];
    };
}

/// Declares constants, and `constants`, which gives their WGSL.
macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: $type = $value;)*
        pub(super) fn constants() -> String {
            [$(format!("const {}: {} = {:?};\n", stringify!($name), stringify!($type), $name),)*].concat()
        }
    };
}

mod body;
mod chart;
mod command;
mod contact;
mod crowd;
mod features;
mod fetch;
mod gauge;
mod geometry;
mod hazard;
mod joint;
mod packed;
mod particle;
mod solver;
mod stage;
mod step;
mod terrain;
mod tuning;
pub mod wgsl;

pub use body::*;
pub use chart::*;
pub use command::*;
pub use contact::*;
pub use crowd::*;
pub use features::*;
pub use fetch::*;
pub use gauge::*;
pub use geometry::*;
pub use hazard::*;
pub use joint::*;
pub use packed::*;
pub use particle::*;
pub use solver::*;
pub use stage::Stage;
pub use step::*;
pub use terrain::*;
pub use tuning::*;
