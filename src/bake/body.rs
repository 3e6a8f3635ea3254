//! The records of bodies and zones.

use glam::{DVec3, Mat3, Quat, UVec3, Vec3};

use super::{Baker, split};
use crate::{
    layout::*,
    portable::Unit,
    scene::{self, Form, Motion, Primitive, Shape, Zone, random::Random},
};

/// Where the copies of a definition go, beside its grid's spacing.
#[derive(Clone, Copy)]
pub struct Spread {
    pub position: DVec3,
    pub count: u64,
    /// ± metres on each axis.
    pub jitter: Vec3,
}

impl Spread {
    pub fn of(definition: &scene::Body) -> Self {
        Self { position: definition.position, count: definition.copies(), jitter: Vec3::splat(definition.grid.jitter) }
    }
}

/// Where each copy of a definition starts. `random` gives the jitter and the random rotations.
pub fn spawns(
    definition: &scene::Body,
    spread: Spread,
    origin: DVec3,
    mut random: Random,
) -> impl Iterator<Item = BodySpawn> {
    let (grid, centre) = (definition.grid, definition.shape.centre());
    (0..spread.count as u32).map(move |copy| {
        let count = grid.count;
        let cell = UVec3::new(copy % count.x, copy / count.x % count.y, copy / count.x / count.y % count.z);
        let keyed = definition.keyed_pose(0.0);
        let position = keyed.map_or(spread.position, |pose| pose.0)
            + cell.as_dvec3() * grid.spacing
            + (random.in_cube() * spread.jitter).as_dvec3();
        let linear = definition.velocity + random.in_cube() * definition.velocity_jitter;
        let rotation = definition.rotation.map_or_else(|| random.rotation(), Quat::unit);
        let rotation = keyed.map_or(rotation, |pose| pose.1);
        let (tile, offset) = split(position + turned(centre, rotation) - origin);
        BodySpawn { tile, offset, rotation, linear, angular: definition.angular_velocity, ..BodySpawn::default() }
    })
}

/// As `spawns`, with a copy for each start.
pub fn listed_spawns(
    definition: &scene::Body,
    starts: &[scene::Start],
    origin: DVec3,
    random: Random,
) -> impl Iterator<Item = BodySpawn> {
    let (spread, centre) = (Spread { count: starts.len() as u64, ..Spread::of(definition) }, definition.shape.centre());
    spawns(definition, spread, origin, random).zip(starts).map(move |(own, start)| {
        let rotation = start.rotation.map_or(own.rotation, Quat::unit);
        let (tile, offset) = split(start.position + turned(centre, rotation) - origin);
        let (linear, angular) = (own.linear + start.velocity, own.angular + start.angular_velocity);
        BodySpawn { tile, offset, rotation, linear, angular, ..own }
    })
}

fn turned(centre: DVec3, rotation: Quat) -> DVec3 {
    if centre == DVec3::ZERO { centre } else { rotation.as_dquat().normalize() * centre }
}

impl Baker {
    /// What all the copies of a definition share.
    pub fn template(&mut self, definition: &scene::Body) -> Body {
        let motion = match definition.motion {
            Motion::Dynamic => DYNAMIC,
            Motion::Kinematic => KINEMATIC,
            Motion::Fixed => FIXED,
        };
        let given = definition.inertia.filter(|_| motion == DYNAMIC);
        let inertia = given
            .map_or(definition.shape.unit_inertia(), |moments| Mat3::from_diagonal(moments / definition.kilograms()));
        let (inertia, shaped) = (invertible(inertia), self.shaped(&definition.shape));
        let conveys = definition.surface_velocity != Vec3::ZERO;
        let products = Vec3::new(inertia.x_axis.y, inertia.x_axis.z, inertia.y_axis.z);
        Body {
            flags: shaped.flags
                | motion
                | definition.locks
                | DISTURBED
                | if definition.one_way { ONE_WAY } else { 0 }
                | if definition.independent { INDEPENDENT } else { 0 }
                | if conveys { CONVEYS } else { 0 }
                | if definition.drive.is_some() { DRIVEN } else { 0 },
            layers: definition.layers,
            mask: definition.mask,
            friction: definition.material.friction,
            restitution: definition.material.restitution,
            rolling_friction: definition.material.rolling_friction,
            inertia_diagonal: Vec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z),
            inertia_products: if conveys { definition.surface_velocity } else { products },
            mass: definition.kilograms(),
            max_speed: definition.max_speed.unwrap_or(scene::limits::TOP_SPEED),
            force: definition.force,
            torque: definition.torque,
            drag: definition.drag,
            drive: definition.drive.unwrap_or_default(),
            angular_drag: definition.angular_drag,
            ..shaped
        }
    }

    /// `effects` is the zone's index in the table of effects, or `NONE`.
    pub fn zone(&mut self, zone: &Zone, effects: u32, origin: DVec3) -> Body {
        let everywhere = Body { kind: EVERYWHERE, ..Body::default() };
        let (tile, offset) = split(zone.position - origin);
        Body {
            tile,
            offset,
            rotation: zone.rotation.unit(),
            flags: ZONE
                | DISTURBED
                | if zone.notices_particles() { COUNTS_PARTICLES } else { 0 }
                | if zone.notices_people() { COUNTS_PEOPLE } else { 0 },
            mask: zone.mask,
            effects_or_group: effects,
            ..zone.shape.as_ref().map_or(everywhere, |shape| self.shaped(shape))
        }
    }

    /// A record with only its shape filled in.
    pub fn shaped(&mut self, shape: &Shape) -> Body {
        let blank =
            Body { row: self.shape_row(shape), volume: shape.volume(), effects_or_group: NONE, ..Body::default() };
        if let Some(own @ Primitive { kind, half, radius, size }) = shape.primitive() {
            let (inner, outer) = (half.min_element() + radius, own.outer());
            return Body { kind, half, radius, inner, outer, width: size.min_element(), ..blank };
        }
        match &shape.0 {
            Form::Compound(compound) => {
                let (parts, wrapping) = (self.parts(compound), hull_body(&compound.wrapping, blank));
                let inner = parts.iter().map(|part| part.inner).fold(wrapping.inner, f32::min);
                let outer = parts.iter().map(|part| part.offset.length() + part.outer).fold(wrapping.outer, f32::max);
                Body { flags: COMPOUND, inner, outer, ..wrapping }
            }
            Form::Hull(hull) => hull_body(hull, blank),
            Form::Mesh(mesh) => Body { kind: MESH, outer: mesh.radius(), ..blank },
            Form::Heightfield(field) => {
                // Neither length depends on the heights, which may be patched.
                let (width, outer) =
                    (field.spacing.length() as f32, field.point(glam::UVec2::ZERO, SOLID_DEPTH).length());
                Body { kind: HEIGHTFIELD, width, outer, ..blank }
            }
            _ => Body { kind: PLANE, ..blank },
        }
    }
}

fn farthest(points: &[Vec3]) -> f32 {
    points.iter().map(|point| point.length()).fold(0.0, f32::max)
}

fn hull_body(hull: &scene::hull::Hull, blank: Body) -> Body {
    let reach = |direction: Vec3| hull.corners.iter().map(|c| c.dot(direction)).fold(0.0, f32::max);
    let normals = || hull.faces.iter().map(|face| face.normal);
    Body {
        kind: HULL,
        half: Vec3::ONE,
        inner: normals().map(reach).fold(HUGE, f32::min),
        outer: farthest(&hull.corners),
        width: normals().map(|normal| reach(normal) + reach(-normal)).fold(HUGE, f32::min),
        ..blank
    }
}

/// Raises a needle's moment about its own length to where an `f32` inverse of the turned tensor is still good to 1%.
/// That changes only what is some 300 times as long as it is thick.
fn invertible(inertia: Mat3) -> Mat3 {
    const LEAST_SHARE: f64 = 1e-5;
    let exact = inertia.as_dmat3();
    let trace = exact.diagonal().element_sum();
    // The other two moments are at most half the trace each.
    let least = exact.determinant() / (trace / 2.0).powi(2);
    inertia + Mat3::IDENTITY * (LEAST_SHARE * trace - least).max(0.0) as f32
}
