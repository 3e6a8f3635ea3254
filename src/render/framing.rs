//! Placing the camera so that it shows the bodies, and the scenery near them.

use glam::{Quat, Vec2, Vec3};

use super::camera::{Camera, FIELD_OF_VIEW};
use crate::{
    Result, Shape, World,
    layout::RenderPose,
    scene::{Form, Motion},
    world::Occupant,
};

/// Scenery counts out to this many times the bodies' own spread.
const REACH: f32 = 0.15;
/// The same before the first step, when the scenery is the only hint of where the bodies will go.
const REACH_AT_START: f32 = 3.0;
/// One body in this many, at each end of each axis, may be a stray that is left out.
const OUTLIERS: usize = 50;
/// The share of the picture's width or height that the scene fills.
const FILL: f32 = 0.92;
/// Of more bodies than this, an even sample is enough.
const SAMPLE: usize = 50_000;
/// Quads along a side of the sample of a height field.
const TERRAIN_QUADS: u32 = 128;
/// In metres: the least that is framed of an emitter.
const LEAST_EMITTER: f32 = 0.5;
const CENTRING_ROUNDS: u32 = 8;
/// Radians above the horizon: steep enough to see over walls, and between people.
const PITCH_OVER_A_CROWD: f32 = 0.75;

/// The points that a camera should take in, from one or more instants of a world.
#[derive(Default)]
pub struct Framing {
    bodies: Vec<Vec3>,
    scenery: Vec<Vec3>,
    planes: Vec<RenderPose>,
    started: bool,
    has_crowd: bool,
}

impl Framing {
    pub async fn of(world: &mut World) -> Result<Self> {
        let mut framing = Self::default();
        framing.add(world).await?;
        Ok(framing)
    }

    /// On the GPU backend this reads the poses back.
    pub async fn add(&mut self, world: &mut World) -> Result<()> {
        let poses = world.render_poses().await?.into_owned();
        let particles: Vec<_> = world.particles_as_bodies().await?.collect();
        let stride = (world.body_count() + particles.len()) / SAMPLE + 1;
        // Scrambled, since an even stride through a grid would miss whole sides of it.
        let sampled = |index: usize| (index as u32).wrapping_mul(0x9e37_79b9) <= u32::MAX / stride as u32;
        self.has_crowd = world.evacuation().is_some();
        let Self { bodies, scenery, planes, started, .. } = self;
        (*scenery, *planes, *started) = (Vec::new(), Vec::new(), world.step_count() > 0);
        for (slot, occupant) in world.occupants() {
            let pose = &poses[slot as usize];
            match occupant {
                _ if pose.flags & RenderPose::ALIVE == 0 || !pose.position.is_finite() => {}
                Occupant::Body(body) if matches!(body.shape.0, Form::Plane) => planes.push(*pose),
                Occupant::Body(body) if body.motion == Motion::Fixed => scenery.extend(outline(&body.shape, pose)),
                Occupant::Body(_) if !sampled(slot as usize) => {}
                Occupant::Body(body) => bodies.extend(outline(&body.shape, pose)),
                Occupant::Zone(zone) => scenery.extend(zone.shape.iter().flat_map(|shape| outline(shape, pose))),
            }
        }
        for (_, particle) in particles.iter().enumerate().filter(|&(index, _)| sampled(index)) {
            let position = (particle.position - world.origin()).as_vec3();
            let pose = RenderPose { position, rotation: Quat::IDENTITY, ..Default::default() };
            bodies.extend(outline(&Shape::sphere(particle.radius), &pose));
        }
        // Before the first step, an emitter stands for what it will emit, which spreads the more the farther it falls.
        for [position, size] in world.emitter_boxes().filter(|_| !*started) {
            let height = |plane: &RenderPose| (position - plane.position).dot(plane.rotation * Vec3::Y).abs();
            let fall = planes.iter().map(height).reduce(f32::min).unwrap_or(0.0);
            let pose = RenderPose { position, rotation: Quat::IDENTITY, ..Default::default() };
            bodies.extend(outline(&Shape::cuboid(size.max(Vec3::splat(LEAST_EMITTER.max(fall / 2.0)))), &pose));
        }
        Ok(())
    }

    /// `aspect` is the picture's width over its height.
    pub fn camera(self, aspect: f32) -> Camera {
        let Self { mut bodies, scenery, planes, started, has_crowd } = self;
        let mut camera = Camera::default();
        if has_crowd {
            camera.pitch = PITCH_OVER_A_CROWD;
        }
        if bodies.is_empty() {
            return fit(camera, &scenery, aspect);
        }
        let (low, high) = bulk(&bodies);
        let (middle, spread) = ((low + high) / 2.0, low.distance(high));
        let near = |point: Vec3, reach: f32| point.clamp(low - reach * spread, high + reach * spread);
        bodies.retain(|&point| near(point, 0.25) == point);
        let under = |plane: &RenderPose| middle - (middle - plane.position).project_onto(plane.rotation * Vec3::Y);
        let reach = if started { REACH } else { REACH_AT_START };
        bodies.extend(planes.iter().map(under).filter(|&point| near(point, REACH_AT_START) == point));
        bodies.extend(scenery.into_iter().filter(|&point| near(point, reach) == point));
        fit(camera, &bodies, aspect)
    }
}

/// Points whose convex hull holds the shape.
fn outline(shape: &Shape, pose: &RenderPose) -> impl Iterator<Item = Vec3> {
    let corners = |half: Vec3| {
        let signs = (0..8).map(|bits| Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })));
        signs.map(|sign| sign * half).collect()
    };
    let points: Vec<Vec3> = match &shape.0 {
        _ if let Some(own) = shape.primitive() => corners(own.size / 2.0),
        Form::Hull(hull) => corners(hull.corners.iter().fold(Vec3::ZERO, |half, corner| half.max(corner.abs()))),
        Form::Mesh(mesh) => {
            mesh.triangles.iter().step_by(mesh.triangles.len() / SAMPLE + 1).flatten().copied().collect()
        }
        Form::Heightfield(field) => field.triangles(TERRAIN_QUADS).into_iter().map(|[corner, ..]| corner).collect(),
        Form::Compound(compound) => compound.wrapping.corners.clone(),
        _ => Vec::new(),
    };
    points.into_iter().map(|point| pose.position + pose.rotation * point)
}

/// The lowest and highest corner of the box around all of `points` but the strays.
fn bulk(points: &[Vec3]) -> (Vec3, Vec3) {
    let outliers = points.len() / OUTLIERS;
    let ranked = |rank: usize| {
        Vec3::from_array([0, 1, 2].map(|axis| {
            let mut along: Vec<_> = points.iter().map(|point| point[axis]).collect();
            *along.select_nth_unstable_by(rank, f32::total_cmp).1
        }))
    };
    (ranked(outliers), ranked(points.len() - 1 - outliers))
}

/// Slides each side of the camera's view inward until it touches a point.
fn fit(camera: Camera, points: &[Vec3], aspect: f32) -> Camera {
    let Some(&first) = points.first() else { return camera };
    let axes = camera.axes();
    let slope = Vec2::new(aspect, 1.0) * (FIELD_OF_VIEW / 2.0).tan() * FILL;
    let (mut ahead, mut behind) = (Vec2::NEG_INFINITY, Vec2::NEG_INFINITY);
    let (mut nearest, mut farthest) = (f32::NEG_INFINITY, f32::INFINITY);
    let points: Vec<_> = points.iter().map(|point| axes.transpose() * (point - first)).collect();
    for point in &points {
        ahead = ahead.max(slope * point.z + point.truncate());
        behind = behind.max(slope * point.z - point.truncate());
        (nearest, farthest) = (nearest.max(point.z), farthest.min(point.z));
    }
    let eye_depth = ((ahead + behind) / (2.0 * slope)).max_element();
    // Along the axis that has room to spare, perspective leaves the points off centre. Bisect for even margins.
    let (mut low, mut high) = (ahead - slope * eye_depth, slope * eye_depth - behind);
    for _ in 0..CENTRING_ROUNDS {
        let eye = low.midpoint(high);
        let on_screen = points.iter().map(|point| (point.truncate() - eye) / (eye_depth - point.z));
        let (least, most) = on_screen.fold((Vec2::MAX, Vec2::MIN), |(least, most), at| (least.min(at), most.max(at)));
        let too_low = (least + most).cmpgt(Vec2::ZERO);
        (low, high) = (Vec2::select(too_low, eye, low), Vec2::select(too_low, high, eye));
    }
    let focus = low.midpoint(high).extend((nearest + farthest) / 2.0);
    Camera { focus: first + axes * focus, distance: (eye_depth - focus.z).max(1e-3), ..camera }
}
