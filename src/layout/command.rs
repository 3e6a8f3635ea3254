//! What a backend is asked to do between steps, and what it answers.

use glam::{IVec3, Quat, Vec3};

use super::{AgentEdit, Body, BodyMotion, Joint, Params, ParticleSpawn, Placement, RawEvent, WatchedBody};
use crate::portable::Rotate;

constants! {
    EDIT_REMOVE: u32 = 0;
    EDIT_IMPULSE: u32 = 1;
    EDIT_ANGULAR_IMPULSE: u32 = 2;
    EDIT_VELOCITY: u32 = 3;
    EDIT_ANGULAR_VELOCITY: u32 = 4;
    EDIT_POSITION: u32 = 5;
    EDIT_ROTATION: u32 = 6;
    EDIT_FORCE: u32 = 7;
    EDIT_DRIVE: u32 = 8;
    EDIT_RELEASE_DRIVE: u32 = 9;
    EDIT_WAKE: u32 = 10;
    EDIT_BLAST: u32 = 11;
    /// The impulse is `value`, and the point is `centre` from `tile`.
    EDIT_IMPULSE_AT: u32 = 12;
    EDIT_TORQUE: u32 = 13;
    EDIT_MAX_SPEED: u32 = 14;
    EDIT_STEERING: u32 = 15;
    EDIT_INPUT: u32 = 16;
    /// A blast whose `speed` is an impulse for each square metre that faces it.
    EDIT_BLAST_BY_AREA: u32 = 17;
    /// Sets the velocities that take it to a position and a rotation in one step, of which there are `speed` a second.
    EDIT_MOVE_TO: u32 = 18;
    EDIT_SLEEP: u32 = 19;
    /// It takes the template whose index is `steering`, and its centre moves by `centre` in its own axes.
    EDIT_REDEFINE: u32 = 20;
    /// What reaches within ±`centre` of the point, along x and z, wakes and finds its contacts afresh.
    EDIT_DISTURB: u32 = 21;

    /// Finds the nearest hit.
    PROBE_FIRST: u32 = 0;
    /// Finds a hit for each body, and for each part of it.
    PROBE_EVERY: u32 = 1;
    /// Finds the moving bodies whose centres are outside its box, and with a `part` of 1, the non-finite ones. It is
    /// alone in its query batch.
    PROBE_OUT_OF_BOUNDS: u32 = 2;
    /// Finds rubble, and one in `ignore` of the agents in jams. It is alone in its query batch. An agent's hit has no
    /// slot, its family and serial for `probe` and `part`, and how jammed it is, from 0 to 1, for `distance`.
    PROBE_TRAFFIC: u32 = 3;
    /// Samples the pairs of particles. It is alone in its query batch. Each of `LOAD_GROUPS` groups of `LOAD_SAMPLES`
    /// particles gives a hit with no slot, if any pair of theirs bears a load. Its `distance` is the most that a spring is
    /// pressed, and the `x` of its `point` the mean overlap of those that are, both as shares of the smaller radius.
    PROBE_LOAD: u32 = 4;
    /// Gives the `position` of the body in the slot `ignore`, in a hit whose `probe` is its `mask`. A query batch has
    /// these alone or not at all.
    PROBE_TARGET: u32 = 5;
    /// The bits of a probe's `particles`.
    HITS_GRAINS: u32 = 1;
    HITS_PEOPLE: u32 = 2;
    LOAD_GROUPS: u32 = 64;
    LOAD_SAMPLES: u32 = 16;
    /// A hit on a particle has this and its family for `slot`, and its serial for `part`. A probe that wants the first hit
    /// gets one from each run of `PARTICLE_RUN` particles.
    PARTICLE_HIT: u32 = 1 << 31;
    PARTICLE_RUN: u32 = 64;
    /// The most advances of a cast toward one piece.
    CAST_STEPS: u32 = 40;
    /// The steps toward the point of an agent's axis that is nearest to a probe.
    AXIS_STEPS: u32 = 8;
    SPAN_BIAS: i32 = 1_050_000_000;
}

records! {
    /// A change to one body between steps, or to all of them if `slot` is `NONE`.
    struct Edit {
        /// A vector, or the offset of a point from `tile`.
        value: Vec3,
        kind: u32,
        tile: IVec3,
        slot: u32,
        rotation: Quat,
        /// From the origin of the body's shape, which is what a user places, to its centre.
        centre: Vec3,
        radius: f32,
        speed: f32,
        /// A body's new `steering`, and its new `BOUNCY` and `HOMING`.
        steering: u32,
        flags: u32,
        /// The layers that a blast spares.
        spared: u32,
    }

    /// What sets a new body apart from the others of its template.
    struct BodySpawn {
        tile: IVec3,
        slot: u32,
        offset: Vec3,
        model: u32,
        rotation: Quat,
        linear: Vec3,
        /// Its collision group, or zero to keep the template's.
        group: u32,
        angular: Vec3,
        /// One more than the slot of the body that it is a piece of, or zero. A piece is given in that body's axes, from
        /// its centre, and takes its motion and its group.
        parent: u32,
    }

    /// A sphere, capsule or box that is moved along a line. A ray is a sphere with no radius.
    struct Probe {
        tile: IVec3,
        kind: u32,
        offset: Vec3,
        radius: f32,
        rotation: Quat,
        half: Vec3,
        mask: u32,
        /// Of unit length.
        direction: Vec3,
        reach: f32,
        /// A slot, or `NONE`.
        ignore: u32,
        mode: u32,
        /// Which particles it hits too.
        particles: u32,
        pad: u32,
    }

    /// Its points are from where the probe starts.
    struct RawHit {
        point: Vec3,
        /// Minus the depth, if the probe starts inside.
        distance: f32,
        normal: Vec3,
        probe: u32,
        /// This field and the rest are of the body that was hit.
        position: Vec3,
        slot: u32,
        rotation: Quat,
        velocity: Vec3,
        /// The number of its triangle or part, from 1; else zero.
        part: u32,
    }
}

/// New bodies and zones.
#[derive(Clone, Default)]
pub struct BodySpawns {
    pub templates: Vec<Body>,
    pub spawns: Vec<BodySpawn>,
}

#[derive(Clone)]
pub struct QueryBatch {
    pub ticket: u64,
    /// With no time to cover, so that bounds are of bodies where they stand.
    pub params: Params,
    pub probes: Vec<Probe>,
}

#[derive(Clone)]
pub enum Command {
    /// With the templates that they name.
    Edits(Vec<Edit>, Vec<Body>),
    BodySpawns(BodySpawns),
    QueryBatch(QueryBatch),
    /// Each is new, or removes the joint at its index, or changes its settings.
    Joints(Vec<Joint>),
    /// Of this many joints, the bonds within the edit's `radius` of its point are to break.
    SeverBonds(Edit, u32),
    ParticleSpawn(Box<ParticleSpawn>),
    Placements(Vec<Placement>),
    /// Of the particles of the family in `slot`, or of all.
    ParticleEdit(Edit),
    AgentEdits(Vec<AgentEdit>),
    /// Substeps are now `ratio` times as long. Stored impulses and springs change so as to give the same forces.
    Rescale {
        ratio: f32,
        joints: u32,
    },
}

#[derive(Clone)]
pub enum Reply {
    /// With their step's `step` and `round`.
    Events([u32; 2], Vec<RawEvent>),
    /// With the query batch's ticket; in no particular order.
    Hits(u64, Vec<RawHit>),
    /// With their step's `step` and `h`.
    Watched(u32, f32, Vec<WatchedBody>, Vec<Joint>),
    /// The replies so far were of work before a checkpoint or a rewind.
    Mark,
}

impl BodySpawn {
    pub fn records(&self, template: &Body) -> (Body, BodyMotion) {
        let effects_or_group = if self.group == 0 { template.effects_or_group } else { self.group };
        let body =
            Body { tile: self.tile, offset: self.offset, rotation: self.rotation, effects_or_group, ..*template };
        (body, BodyMotion { linear: self.linear, angular: self.angular, ..BodyMotion::default() })
    }

    /// A piece, as it lies in the world.
    pub fn on(&self, parent: &Body, motion: &BodyMotion) -> Self {
        let arm = parent.rotation.rotate(self.tile.as_vec3() + self.offset);
        Self {
            tile: parent.tile,
            offset: parent.offset + arm,
            rotation: parent.rotation,
            linear: motion.linear + motion.angular.cross(arm) + parent.rotation.rotate(self.linear),
            angular: motion.angular,
            group: parent.group(),
            ..*self
        }
    }
}

impl Edit {
    /// Whether a blast acts on something on these layers.
    pub fn reaches(&self, layers: u32) -> bool {
        self.spared == 0 || layers & !self.spared != 0
    }
}

impl Probe {
    /// Its shape and place, as a body's.
    pub fn body(&self) -> Body {
        let Self { tile, offset, rotation, half, radius, kind, .. } = *self;
        let (inner, outer) = (half.min_element() + radius, half.length() + radius);
        Body { tile, offset, rotation, half, radius, kind, inner, outer, ..Body::default() }
    }
}

impl RawHit {
    /// Nearest first, and of those that the probe starts inside, the deepest.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let nearer = self.distance.total_cmp(&other.distance);
        self.probe.cmp(&other.probe).then(nearer).then((self.slot, self.part).cmp(&(other.slot, other.part)))
    }
}
