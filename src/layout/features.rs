//! The parts of the engine that a world may have no use for. Kernels are compiled without them for such a world.

/// Declares a bit for each feature, and in WGSL a pipeline constant of the same name.
macro_rules! features {
    ($($(#[$doc:meta])* $name:ident = $bit:literal;)*) => {
        $($(#[$doc])* pub const $name: u32 = 1 << $bit;)*
        pub const FEATURES: &[(&str, u32)] = &[$((stringify!($name), $name),)*];
    };
}

features! {
    HAS_JOINTS = 0;
    HAS_RESTITUTION = 1;
    HAS_ROLLING_FRICTION = 2;
    HAS_ZONES = 3;
    /// Spheres or capsules.
    HAS_ROUND_SHAPES = 4;
    /// Hulls, meshes, compounds or height fields.
    HAS_HULLS = 5;
    /// Bonds, or joints that no tree holds.
    HAS_SOFT_JOINTS = 6;
    /// Impact events are wanted, or gauges need to know of bounces.
    HAS_IMPACTS = 7;
    HAS_CYLINDERS = 8;
    HAS_SLEEP = 9;
    HAS_GAUGES = 10;
    /// Zones with gusts or waves.
    HAS_UNSTEADY_ZONES = 11;
    HAS_PARTICLE_ZONES = 12;
    /// Some body's `Extras` are not plain.
    HAS_EXTRAS = 13;
    HAS_CONVEYORS = 14;
    HAS_IGNORED_PAIRS = 15;
    /// Characters may weigh on bodies.
    HAS_WEIGHTS = 16;
    HAS_OWN_FORCE = 17;
    /// Height fields.
    HAS_TERRAIN = 18;
    HAS_MATERIAL_PAIRS = 19;
}
