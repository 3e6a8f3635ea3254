//! A crowd's floors and flow fields, as they lie in the geometry buffer.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Geometry, NONE};

constants! {
    /// In a node: the rest is the first cell of a column. Without it, the node is the index of its four quarters.
    LEAF: u32 = 1 << 31;
    /// In the second word of a cell: it is the highest of its column.
    LAST_CELL: u32 = 1 << 31;
    /// Metres within which a cell knows its nearest wall, and the steps in a metre of the way there.
    WALL_SIGHT: f32 = 1.25;
    WALL_STEPS: f32 = 100.0;
    /// A detour is kept as this many times the square root of its metres. One of `FAR` is too long to say.
    DETOUR_STEPS: f32 = 8.0;
    FAR: u32 = 255;
}

records! {
    /// The first row of each list.
    struct CrowdTables {
        fields: u32,
        goals: u32,
        stairs: u32,
        lines: u32,
        line_count: u32,
        pad0: u32,
        pad1: u32,
        pad2: u32,
    }

    /// A flow field has a word for each cell of its chart. From the lowest byte: the way's x and z, the detour, and one
    /// more than the goal that the way ends at. For an area the detour is 0 inside it and `FAR` outside; for a goal that
    /// moves it is how much longer the way is than a straight line.
    struct FlowField {
        chart: u32,
        words: u32,
        pad0: u32,
        pad1: u32,
    }

    /// A floor: a grid of quadtrees, whose leaves are columns of cells.
    struct Chart {
        /// From the world's origin: the lowest x and z.
        corner: Vec2,
        /// Of a root.
        size: f32,
        pad: u32,
        columns: u32,
        rows: u32,
        /// A word for each node, with the roots first; `NONE` for a leaf with no floor.
        nodes: u32,
        /// Two words for each cell: its height; and the way to its nearest wall in two bytes, one more than its stair,
        /// and `LAST_CELL`.
        cells: u32,
    }

    struct GoalEntry {
        /// The slot that it follows, `NONE` while there is none, or `AT_POINT` for an area.
        slot: u32,
        radius: f32,
        stays: u32,
        pad: u32,
    }

    struct StairEntry {
        /// In x and z, of unit length.
        uphill: Vec2,
        /// The shares of a free speed.
        pace_up: f32,
        pace_down: f32,
    }

    struct LineEntry {
        /// In x and z from the world's origin.
        start: Vec2,
        end: Vec2,
        /// The heights between which it counts feet.
        low: f32,
        high: f32,
        pad0: u32,
        pad1: u32,
    }
}

/// What a chart and a flow field say at an agent's feet.
#[derive(Default)]
pub struct Bearing {
    pub way: Vec2,
    /// In metres.
    pub detour: f32,
    pub goal: Option<u32>,
    /// The unit vector toward the nearest wall, or zero; and the metres to it.
    pub to_wall: Vec2,
    pub wall_distance: f32,
    pub stair: Option<u32>,
    /// The feet are beyond the chart, and the rest is of its nearest cell.
    pub is_beyond: bool,
}

fn in_bytes(vector: Vec2) -> u32 {
    let [x, z] = vector.round().to_array().map(|part| part as i8 as u8);
    u32::from_le_bytes([x, z, 0, 0])
}

fn from_bytes(word: u32) -> Vec2 {
    Vec2::new((word as i8).into(), ((word >> 8) as i8).into())
}

impl Chart {
    pub fn cell(height: f32, wall: Vec2, stair: u16, is_last: bool) -> [u32; 2] {
        [height.to_bits(), in_bytes(wall * WALL_STEPS) | u32::from(stair) << 16 | if is_last { LAST_CELL } else { 0 }]
    }

    pub fn detour(metres: f32) -> u32 {
        ((metres.max(0.0).sqrt() * DETOUR_STEPS).ceil() as u32).min(FAR)
    }

    pub fn word(way: Vec2, detour: u32, goal: Option<u8>) -> u32 {
        in_bytes(way * 127.0) | detour << 16 | goal.map_or(0, |goal| u32::from(goal) + 1) << 24
    }

    pub fn way(word: u32) -> Vec2 {
        from_bytes(word).normalize_or_zero()
    }

    pub fn bearing(geometry: &Geometry, field: &FlowField, feet: Vec3) -> Bearing {
        let chart: &Self = geometry.get(field.chart);
        let (place, count) = ((feet.xz() - chart.corner) / chart.size, UVec2::new(chart.columns, chart.rows));
        let root = place.as_uvec2().min(count - 1);
        let (mut centre, mut half) = (chart.corner + (root.as_vec2() + 0.5) * chart.size, chart.size / 2.0);
        let mut node = geometry.word(chart.nodes, root.y * chart.columns + root.x);
        while node < LEAF {
            let upper = feet.xz().cmpge(centre);
            half /= 2.0;
            centre += Vec2::select(upper, Vec2::splat(half), Vec2::splat(-half));
            node = geometry.word(chart.nodes, node + upper.bitmask());
        }
        if node == NONE {
            return Bearing::default();
        }
        let off = |cell: u32| (f32::from_bits(geometry.word(chart.cells, 2 * cell)) - feet.y).abs();
        let mut cell = node & !LEAF;
        while geometry.word(chart.cells, 2 * cell + 1) & LAST_CELL == 0 && off(cell + 1) < off(cell) {
            cell += 1;
        }
        let (traits, word) = (geometry.word(chart.cells, 2 * cell + 1), geometry.word(field.words, cell));
        let (wall, root) = (from_bytes(traits) / WALL_STEPS, (word >> 16 & FAR) as f32 / DETOUR_STEPS);
        Bearing {
            way: Self::way(word),
            detour: root * root,
            goal: (word >> 24).checked_sub(1),
            to_wall: wall.normalize_or_zero(),
            wall_distance: (centre + wall - feet.xz()).dot(wall.normalize_or_zero()),
            stair: ((traits & !LAST_CELL) >> 16).checked_sub(1),
            is_beyond: place.cmplt(Vec2::ZERO).any() || place.cmpgt(count.as_vec2()).any(),
        }
    }
}
