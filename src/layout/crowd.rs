//! What agents need beside what all particles have. An agent is a particle whose family has a `stretch`: an upright
//! capsule that never turns. So it has other uses for a particle's `spin` and its count of still beats.

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};

use super::Particle;

constants! {
    /// The level of agents. Their cells are this many metres across, and this many high, with y = 0 in the middle of one.
    AGENTS: u32 = 6;
    AGENT_CELL: f32 = 1.0;
    AGENT_CELL_HEIGHT: f32 = 16.0;
    /// Metres up and down within which another agent is looked for.
    AGENT_REACH: f32 = 3.0;
    /// In a particle's `state`: it has reached a goal at which people leave, and goes with the next sort.
    ARRIVED: u32 = 1 << 3;
    /// The events of an agent have its serial for `a` and its family for `b`. This one's `part` is a goal, and its `own`
    /// how often it had arrived before.
    EVENT_ARRIVE: u32 = 5;
    /// Its `part` is a line, and its `own` is 1 for forward.
    EVENT_CROSS: u32 = 10;
    /// In each step that it touches a body, or all but does. Its `part` is the body's slot, and its `own` the body's part.
    EVENT_TOUCH: u32 = 11;

    /// Seconds from one of an agent's decisions to the next, as near as whole steps come. Agents decide in different steps.
    REACTION_TIME: f32 = 0.049;
    /// An agent heeds the others within this many metres of a point this far ahead, and within this many in height.
    SIGHT: f32 = 1.6;
    SIGHT_LEAD: f32 = 0.6;
    SIGHT_HEIGHT: f32 = 1.5;
    /// Speed follows Weidmann's curve (1993), 1 - exp(-γ (1 / density - 1 / jam density)), with these two in people/m².
    WEIDMANN_GAMMA: f32 = 1.913;
    JAM_DENSITY: f32 = 5.4;
    /// The density is of those ahead within this many metres, each weighed by its area over that of this radius.
    DENSITY_REACH: f32 = 1.5;
    USUAL_RADIUS: f32 = 0.18;
    /// Calibrated: the weight in that density of one who comes the other way.
    OPPOSED_WEIGHT: f32 = 0.5;
    /// Calibrated: seconds of walking that it keeps to the one ahead.
    TIME_GAP: f32 = 0.55;
    /// It veers from those whom it would meet within this many seconds, by up to this tangent for each, and passes
    /// them by this many metres. It turns in this many seconds.
    FORESIGHT: f32 = 3.0;
    DODGE: f32 = 2.0;
    BERTH: f32 = 0.1;
    TURNING_TIME: f32 = 0.2;
    /// It veers this many times as far from those who come the other way, and by this tangent at most.
    OPPOSED_DODGE: f32 = 1.5;
    MOST_VEER: f32 = 1.5;
    /// Each who comes the other way makes it veer to the right by this share too, so that lanes form.
    KEEP_RIGHT: f32 = 0.2;
    /// Those whose ways have a cosine under this are met head on, and those over this are followed.
    OPPOSED: f32 = -0.3;
    ALIGNED: f32 = 0.5;
    /// m/s at which it shuffles on in a queue, edges past someone, and steps aside for one who comes the other way.
    SHUFFLE: f32 = 0.02;
    EDGING: f32 = 0.25;
    SIDESTEP: f32 = 0.3;
    /// Its `turn` rises to 1 in this many seconds while it squeezes past someone, and takes this share off its width.
    SHOULDER_TIME: f32 = 0.3;
    SHOULDER_TURN: f32 = 0.35;
    /// If it is still stuck, its `turn` goes on to 2 in this many seconds, and takes the rest off.
    PATIENCE: f32 = 2.0;
    SQUEEZE: f32 = 1.0 - SHOULDER_TURN;
    /// m/s² with which two who overlap push each other off.
    AGENT_PARTING: f32 = 2.0;
    /// Its count of still beats holds its `turn` times this.
    TURN_STEPS: f32 = 3.5;
    /// One who stays at a goal moves in for this many seconds when another needs room, within this many metres, at this
    /// share of its speed. Each passes the need on, less this many seconds.
    URGE: f32 = 1.5;
    URGE_REACH: f32 = 1.0;
    URGE_PACE: f32 = 0.5;
    URGE_LOSS: f32 = 0.1;
    /// Metres beyond its radius within which a goal that moves is made straight for, if nothing is between.
    PURSUIT: f32 = 3.0;

    /// Its legs close the gap to the velocity that it wants in this many seconds, at up to this many m/s².
    STRIDE_TIME: f32 = 0.1;
    STRIDE_PUSH: f32 = 5.0;
    /// m/s: a wanted velocity that is slower only says which way it faces.
    STANDING: f32 = 2e-3;
    /// Metres: it steps onto scenery this high, and has a footing on ground this far below.
    STEP_HEIGHT: f32 = 0.25;
    FOOTING: f32 = 0.1;
    /// It stands on what has a normal with more y than this, which is a slope of 45°.
    GROUND: f32 = 0.7;
    /// kg/m³ of a person, for water.
    PERSON_DENSITY: f32 = 985.0;
    /// The free speed of the person whom a stair's speeds are for, in m/s.
    STAIR_SPEED: f32 = 1.34;

    /// A body counts as rubble if it is slower than this in m/s, and heavier than this in kg.
    RUBBLE_SPEED: f32 = 0.3;
    RUBBLE_MASS: f32 = 5.0;
    /// An agent is in a jam if it has less than this share of its free speed.
    JAMMED: f32 = 0.4;

    /// What an `AgentEdit` sets.
    SETS_FIELD: u32 = 1;
    SETS_SPEED: u32 = 2;
    SETS_POSITION: u32 = 4;
}

records! {
    /// What an agent keeps in mind. There is one for each particle of a world with a crowd, in the same order.
    struct Agent {
        /// The level unit vector along which it means to go; zero while it stands.
        way: Vec3,
        /// How far it has turned its shoulders, from 0 to 2.
        turn: f32,
        /// The tangent of the angle from its way to its heading.
        veer: f32,
        /// Seconds for which it will move in, at a goal where it stays.
        urge: f32,
        /// One more than the field by which it came to stay, or zero.
        stays_by: u32,
        /// Its share of its free speed here, which a stair lowers; zero until it next decides, if it is new or edited.
        pace: f32,
        /// It sets out in the step in which this is 1, or at once if it is 0.
        delay: u32,
        /// One more than its own field, or zero if it follows its family's.
        own_field: u32,
        /// One more than the goal that it has reached in this step, or zero.
        reached: u32,
        arrivals: u32,
    }

    /// A change to one agent. A list of them is in the order of family and serial, with one for each at most.
    struct AgentEdit {
        anchor: IVec3,
        serial: u32,
        offset: Vec3,
        family: u32,
        sets: u32,
        own_field: u32,
        speed: f32,
        pad: u32,
    }
}

impl Particle {
    /// The `spin` of an agent that wants this level velocity, and walks at this speed when nothing is in its way.
    pub fn agent_spin(wanted_velocity: Vec3, free_speed: f32) -> Vec3 {
        wanted_velocity.with_y(free_speed)
    }

    pub fn wanted_velocity(&self) -> Vec3 {
        if self.spin.xz().length_squared() < STANDING * STANDING { Vec3::ZERO } else { self.spin.with_y(0.0) }
    }

    pub fn facing(&self) -> Vec2 {
        self.spin.xz().normalize_or_zero()
    }

    pub fn free_speed(&self) -> f32 {
        self.spin.y
    }
}

/// The share of their width that two agents take up between them, if the one that has turned more has this `turn`.
pub fn narrowed(turn: f32) -> f32 {
    1.0 - SHOULDER_TURN * turn.min(1.0) - SQUEEZE * (turn - 1.0).max(0.0)
}
