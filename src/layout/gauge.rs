//! What the backends sum for gauges. They know only which bodies and joints are gauged; the host adds those up by name.

use glam::DVec3;

use super::{Gauged, Geometry, Params};

constants! {
    /// Each gauged thing has a sum for what bodies and joints do to it, and then one for what particles do.
    FROM_BODIES: u32 = 0;
    FROM_PARTICLES: u32 = 1;
    /// Words of each number of a sum, and how many of their bits lie below the binary point.
    SUM_WORDS: u32 = 4;
    SUM_FRACTION_BITS: i32 = 80;
    /// One of a gauged thing's sums over a step. `a` is its key, `part` the sum's source, `normal` the impulse, and `moment`
    /// the angular impulse about `point`. The field `impulse` holds the step's seconds.
    EVENT_GAUGE: u32 = 8;
}

records! {
    /// An impulse and an angular impulse, as six 128-bit whole numbers, since their sums do not depend on order.
    struct GaugeSum {
        words: [u32; 24],
    }
}

impl GaugeSum {
    pub fn vectors(&self) -> [DVec3; 2] {
        let numbers = bytemuck::cast::<_, [[u32; 4]; 6]>(self.words).map(bytemuck::cast::<_, i128>);
        bytemuck::cast(numbers.map(|number| number as f64 * 0.5_f64.powi(SUM_FRACTION_BITS)))
    }
}

impl Geometry {
    /// In the order of their keys.
    pub fn gauged(&self, params: &Params) -> &[Gauged] {
        self.list(params.gauge_table, params.gauged)
    }

    /// The index among those of a slot, or of `JOINT_PART` and a joint's index.
    pub fn gauged_index(&self, key: u32, params: &Params) -> Option<usize> {
        self.gauged(params).binary_search_by_key(&key, |gauged| gauged.key).ok()
    }
}
