//! Height fields, as the geometry buffer holds them.
//!
//! A `Terrain` is followed by the `Surface` of each type of ground, and then by a line for each z: a height for each x, and
//! from the next whole row a code of one byte for each x.
//!
//! The *quad* (i, j) lies between samples (i, j) and (i + 1, j + 1), and has two triangles: half 0 at the first of those,
//! and half 1 at the second. A triangle's part number is 1 + half + 2 × (i + j × count.x).

use glam::{UVec2, Vec2, Vec3};

constants! {
    TERRAIN_ROWS: u32 = super::rows::<Terrain>();
    /// The height of a sample in a hole.
    NO_HEIGHT: f32 = -1e30;
    /// Metres below its surface to which a height field is solid.
    SOLID_DEPTH: f32 = 1000.0;
    /// In a code: the quad at this sample is beside a hole or the edge, so its triangles are prisms, which have walls.
    ON_RIM: u32 = 128;
    /// The bits of a code that hold the sample's type of ground. Type zero is the body's own material.
    GROUND_TYPE: u32 = 127;
    /// Of a quad: a point this far beside a triangle still lies under it. A search may be out by a quarter of that.
    UNDER_SLOP: f32 = 4e-3;
}

records! {
    /// Sample `count / 2` lies straight above or below its body's centre.
    struct Terrain {
        /// This corner and `high` are those of the box around all that is solid, from the body's centre.
        low: Vec3,
        /// Rows from this record to the first line.
        lines: u32,
        high: Vec3,
        /// Rows from one line to the next.
        pitch: u32,
        /// Metres between samples along x and z, and how many there are.
        spacing: Vec2,
        count: UVec2,
    }

    /// What a contact needs of a material.
    struct Surface {
        /// Friction, restitution and rolling friction.
        coefficients: Vec3,
        /// The key of its name, or zero.
        material: u32,
    }

    /// Replaces the mixing rules for two materials. The table is in the order of keys, of which `a` is the lesser.
    struct PairedMaterials {
        a: u32,
        b: u32,
        pad0: u32,
        pad1: u32,
        /// As in a `Surface`; negative where the rule stays.
        coefficients: Vec3,
        pad2: u32,
    }
}
