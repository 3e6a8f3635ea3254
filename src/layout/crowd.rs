//! What agents need beside what all particles have. An agent is a particle whose family has a `stretch`: an upright
//! capsule that never turns. So it has another use for a particle's `spin`, behind the accessors here.

use glam::{Vec2, Vec3};

use super::{Geometry, Particle};

constants! {
    /// The level of agents, whose cells are columns of this many metres.
    AGENTS: u32 = 6;
    AGENT_CELL: f32 = 1.0;
    /// In a particle's `state`: it has reached its goal, and goes with the next sort.
    ARRIVED: u32 = 1 << 3;
    /// From here, 8 bits of it hold that goal until the step ends.
    GOAL_SHIFT: u32 = 16;
    /// Its `a` is a serial, `b` a family and `part` a goal.
    EVENT_ARRIVE: u32 = 5;

    /// The anticipation velocity model (Xu, Chraibi and Seyfried 2021), set to follow Weidmann's curve and
    /// measured door flows. Metres within which it heeds others:
    SIGHT: f32 = 2.0;
    /// seconds of walking that it keeps to the one ahead;
    TIME_GAP: f32 = 0.6;
    /// how hard it turns from one that it would touch, and the metres over which that falls by e;
    DODGE: f32 = 3.0;
    DODGE_RANGE: f32 = 0.2;
    /// seconds that it looks ahead, and seconds in which it turns;
    FORESIGHT: f32 = 0.5;
    TURNING_TIME: f32 = 0.3;
    /// and the m/s at which it shuffles on in any crush, so that none lasts.
    SHUFFLE: f32 = 0.05;

    /// Its legs close the gap to the velocity that it wants in this many seconds, at up to this many m/s².
    STRIDE_TIME: f32 = 0.1;
    STRIDE_PUSH: f32 = 5.0;
    /// Metres: it steps onto scenery this high, and has a footing on ground this far below.
    STEP_HEIGHT: f32 = 0.25;
    FOOTING: f32 = 0.1;
    /// It stands on what has a normal with more y than this, which is a slope of 45°.
    GROUND: f32 = 0.7;
    /// kg/m³ of a person, for water.
    PERSON_DENSITY: f32 = 985.0;

    /// A body counts as rubble if it is slower than this in m/s, and heavier than this in kg.
    RUBBLE_SPEED: f32 = 0.3;
    RUBBLE_MASS: f32 = 5.0;
    /// An agent is in a jam if it has less than this share of its free speed.
    JAMMED: f32 = 0.4;
}

records! {
    /// The grid of the flow fields, which follow it in the geometry buffer with a word for each cell.
    /// A word holds a direction's x and z in 12 bits each, and above them one more than the goal that the cell is in.
    struct Chart {
        /// From the world's origin: the lowest x and z.
        corner: Vec3,
        cell: f32,
        columns: u32,
        rows: u32,
        /// Geometry rows in each field.
        stride: u32,
        pad: u32,
    }
}

impl Particle {
    /// The `spin` of an agent that wants this level velocity, and walks at this speed when nothing is in its way.
    pub fn agent_spin(wanted_velocity: Vec3, free_speed: f32) -> Vec3 {
        wanted_velocity.with_y(free_speed)
    }

    pub fn wanted_velocity(&self) -> Vec3 {
        self.spin.with_y(0.0)
    }

    pub fn free_speed(&self) -> f32 {
        self.spin.y
    }

    pub fn reached_goal(&self) -> u32 {
        self.state >> GOAL_SHIFT & 255
    }
}

impl Chart {
    pub fn word(direction: Vec2, goal: Option<u8>) -> u32 {
        let [x, z] = (direction * 2047.0 + 2048.5).to_array().map(|part| part as u32);
        x | z << 12 | goal.map_or(0, |goal| u32::from(goal) + 1) << 24
    }

    /// The direction at a point in a field of the chart at `row`, and the goal that it is in.
    pub fn read(geometry: &Geometry, row: u32, field: u32, point: Vec3) -> (Vec3, Option<u32>) {
        let chart: &Self = geometry.get(row);
        let cell = ((point - chart.corner) / chart.cell).as_uvec3();
        let index = cell.z.min(chart.rows - 1) * chart.columns + cell.x.min(chart.columns - 1);
        let word = geometry.get::<[u32; 4]>(row + 2 + field * chart.stride + index / 4)[index as usize % 4];
        (Self::direction(word), (word >> 24).checked_sub(1))
    }

    pub fn direction(word: u32) -> Vec3 {
        Vec3::new((word & 4095) as f32 - 2048.0, 0.0, (word >> 12 & 4095) as f32 - 2048.0).normalize_or_zero()
    }
}
