//! The forms of definitions and events.

use std::sync::Arc;

use glam::{DVec3, Quat, UVec3, Vec3};

use super::stored::{Listed, Stored, ensure, mirror, variants};
use crate::{
    BodyId, Event, EventKind, Hit, JointId, Result, ZoneId,
    scene::{
        ActionKind, Blast, Body, Bounce, Emitted, Emitter, EventFilter, Gauge, Grid, Guidance, Homing, Keyframe,
        Material, MaterialPair, Motion, Motor, Particles, Query, Radii, Settings, Shape, Target, VectorField, Water,
        Waves, Wind, Zone, fracture::Shatter,
    },
};

mirror! {
    Settings as SettingsForm {
        gravity: Vec3, rate: f64, sleep: bool, duration: f64, substeps: Option<u32>, bounds: Option<[DVec3; 2]>,
        #[serde(default)]
        shatter_delay: Option<f64>,
    } unchecked { seed: u64, };
    EventFilter as FilterForm {
        zones: bool, contacts: bool, losses: bool, arrivals: bool, layers: u32, min_impulse: f32,
        #[serde(default)]
        impacts: Option<bool>,
        #[serde(default)]
        people: bool,
    };
    Motor as MotorForm { speed: f32, strength: f32, target: Option<f32>, };
    Material as MaterialForm { density: f32, friction: f32, restitution: f32, rolling_friction: f32, #[serde(default)] tag: u32, #[serde(default)] key: u32, };
    MaterialPair as PairForm { a: Arc<str>, b: Arc<str>, friction: Option<f32>, restitution: Option<f32>, rolling_friction: Option<f32>, };
    Keyframe as KeyframeForm { time: f64, position: Option<DVec3>, rotation: Option<Quat>, };
    Shatter as ShatterForm { pieces: u32, speed: f32, } without { shapes = Arc::default(), };
    Blast as BlastForm { position: DVec3, radius: f32, strength: f32, by_area: bool, mask: u32, };
    Grid as GridForm { count: UVec3, spacing: DVec3, jitter: f32, };
    Homing as HomingForm { target: Target, speed: f32, lead: f32, turn_rate: Option<f32>, };
    Bounce as BounceForm { min_speed: f32, toward: Option<Target>, bias: f32, };
    Guidance as GuidanceForm { homing: Option<Homing>, bounce: Option<Bounce>, };
    // A world holds the pieces of a body, and never the whole.
    Body as BodyForm {
        motion: Motion, is_character: bool, is_particle: bool, shape: Shape, name: Arc<str>, whole: Option<Arc<str>>,
        material: Material, position: DVec3, rotation: Option<Quat>, color: Option<[f32; 3]>, grid: Grid,
        velocity: Vec3, velocity_jitter: f32, angular_velocity: Vec3, mass: Option<f32>, drag: f32,
        angular_drag: f32, lifetime: Option<f64>, force: Vec3, torque: Vec3, guidance: Guidance,
        max_speed: Option<f32>, locks: u32, drive: Option<Vec3>, layers: u32, mask: u32,
        #[serde(default = "one")]
        gravity_scale: f32,
        #[serde(default)]
        inertia: Option<Vec3>,
        #[serde(default = "yes")]
        can_sleep: bool,
        #[serde(default)]
        one_way: bool,
        #[serde(default)]
        surface_velocity: Vec3,
        #[serde(default)]
        keyframes: Option<Arc<[Keyframe]>>,
        #[serde(default)]
        shatter: Option<Shatter>,
        #[serde(default)]
        model: Option<u32>,
        #[serde(default)]
        independent: bool,
    } unchecked { #[serde(default)] user_data: u64, } without { pieces = None, centre_fault = None, release = None, };
    Radii as RadiiForm { bins: Vec<[f32; 3]>, };
    Particles as ParticlesForm { body: Body, radii: Radii, collide: bool, } without { arrangement = None, };
    Gauge as GaugeForm { name: Arc<str>, target: Arc<str>, };
    Emitter as EmitterForm {
        emits: Emitted, size: Vec3, per_second: f64, start: f64, stop: Option<f64>, burst: u32,
        burst_period: Option<f64>,
    };
    VectorField as FieldForm { count: UVec3, spacing: Vec3, origin: Option<Vec3>, vectors: Arc<[Vec3]>, };
    Wind as WindForm { velocity: Vec3, density: f32, turbulence: f32, eddy_size: f32, field: Option<VectorField>, };
    Waves as WavesForm { height: f32, length: f32, direction: Vec3, };
    Water as WaterForm {
        density: f32, flow: Vec3, drag: f32, min_size: f32, waves: Option<Waves>, field: Option<VectorField>,
    };
    Zone as ZoneForm {
        shape: Option<Shape>, name: Arc<str>, position: DVec3, rotation: Quat, mask: u32, drag: Option<f32>,
        acceleration: Vec3, force: Vec3, attract: Option<(DVec3, f32)>, lift: Option<f32>, wind: Option<Wind>,
        water: Option<Water>,
        #[serde(default)]
        count_particles: bool,
        #[serde(default)]
        report_particles: bool,
        #[serde(default)]
        count_people: bool,
        #[serde(default)]
        report_people: bool,
    };
    Query as QueryForm {
        shape: Option<Shape>, origin: DVec3, direction: Vec3, mask: u32, ignore: Option<BodyId>, every: bool,
        #[serde(default)]
        particles: bool,
        #[serde(default)]
        people: bool,
    } unchecked { rotation: Quat, max_distance: f32, };
    Hit as HitForm {
        body: BodyId, distance: f32, point: DVec3, normal: Vec3, inside: bool, depth: f32,
        #[serde(default)]
        local_point: DVec3,
        #[serde(default)]
        part: Option<u32>,
        #[serde(default = "plain_material")]
        material: Material,
    };
    Event as EventForm { step: u64, kind: EventKind, };
}

variants! {
    Motion as MotionForm { Dynamic {}, Kinematic {}, Fixed {}, }
    Target as TargetForm {
        Point { 0 => point: DVec3 },
        Name { 0 => name: Arc<str> },
        Body { 0 => id: BodyId },
    }
    Emitted as EmittedForm {
        Bodies { 0 => definition: Arc<Body> },
        Particles { 0 => definition: Arc<Particles> },
    }
    ActionKind as ActionKindForm {
        Remove { 0 => target: String },
        Impulse { 0 => target: String, 1 => value: Vec3 },
        SetVelocity { 0 => target: String, 1 => value: Vec3 },
        Teleport { 0 => target: String, 1 => value: DVec3 },
        SetGoal { 0 => target: String, 1 => goals: Vec<Arc<str>> },
        SetMotor { 0 => target: String, 1 => motor: Motor },
        SetSteer { 0 => target: String, 1 => value: f32 },
        Explode { position => position: DVec3, radius => radius: f32, speed => speed: f32 },
        Blast { 0 => blast: Blast },
    }
    EventKind as EventKindForm {
        ZoneEnter { zone => zone: ZoneId, name => name: Arc<str>, body => body: BodyId },
        ZoneExit { zone => zone: ZoneId, name => name: Arc<str>, body => body: BodyId },
        ContactBegin {
            body => body: BodyId, other => other: BodyId, point => point: DVec3, normal => normal: Vec3,
            impulse => impulse: f32
        },
        Impact {
            body => body: BodyId, other => other: BodyId, point => point: DVec3, normal => normal: Vec3,
            impulse => impulse: f32, speed => speed: f32
        },
        ContactEnd { body => body: BodyId, other => other: BodyId },
        JointBreak {
            joint => joint: JointId, name => name: Arc<str>, body => body: BodyId, other => other: Option<BodyId>,
            point => #[serde(default)] point: DVec3, force => #[serde(default)] force: f32
        },
        Shatter { body => body: BodyId, pieces => pieces: Vec<BodyId> },
        Ray { name => name: Arc<str>, hit => hit: Option<Hit> },
        Arrive { agent => agent: BodyId, goal => goal: Arc<str> },
        Cross { agent => agent: BodyId, line => line: Arc<str>, forward => forward: bool },
        Gauge { name => name: Arc<str>, force => force: DVec3, torque => torque: DVec3 },
        ZoneCount { zone => zone: ZoneId, name => name: Arc<str>, particles => particles: u64, people => #[serde(default)] people: u64 },
        OutOfBounds { body => body: BodyId },
        NonFinite { body => body: BodyId },
    }
}

impl Listed for Arc<str> {}
impl Listed for ActionKind {}
impl Listed for Event {}
impl Listed for Guidance {}
impl Listed for Keyframe {}
impl Listed for Material {}
impl Listed for MaterialPair {}

fn one() -> f32 {
    1.0
}

fn yes() -> bool {
    true
}

fn plain_material() -> MaterialForm {
    Material::default().store(&mut Default::default())
}

pub fn validate_body(body: &Body) -> Result<()> {
    let is_capsule = body.shape.is_capsule() && body.motion == Motion::Kinematic;
    ensure(!body.is_character || is_capsule, "a character is no kinematic capsule")?;
    ensure(body.locks < 64, "a body locks an axis that there is not")?;
    body.validate()
}
