//! The hazard map. Its cells are a height field's own: each has a sample at its centre.

use glam::Vec3;

records! {
    /// Counts and maxima come to the same in any order.
    struct HazardCell {
        passes: u32,
        /// These two are the bits of floats that are not negative, which sort as the floats do.
        energy: u32,
        height: u32,
        deposits: u32,
    }

    /// Where the map last saw a slot's dynamic body.
    struct HazardTrack {
        /// x and z are in cells from the map's corner, and y in metres from the height field's centre.
        at: Vec3,
        /// One more than the bits of its kinetic energy; zero if the slot had no such body.
        energy: u32,
    }
}
