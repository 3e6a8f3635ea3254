//! What a world holds, as tables and pictures.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rockfall::{Picture, Query, Shot, glam::DVec3};

use crate::{
    columns::{Words, signed, table},
    devices,
    edits::rows,
    errors::{Result, written},
    hazards,
    world::World,
};

table!(Bodies {
    id: Vec<i64>,
    name: Words,
    position: Vec<[f64; 3]>,
    rotation: Vec<[f32; 4]>,
    velocity: Vec<[f32; 3]>,
    angular_velocity: Vec<[f32; 3]>,
    mass: Vec<f32>,
    awake: Vec<bool>,
});

#[pyfunction]
pub fn bodies(py: Python, world: &World, named: Option<&str>) -> PyResult<Bodies> {
    world.with(py, |world| {
        let mut all = Bodies::with_capacity(if named.is_some() { 0 } else { world.body_count() });
        world.visit_bodies(|state, name| {
            if named.is_none_or(|wanted| wanted == name) {
                all.id.push(signed(state.id));
                all.name.push(name);
                all.position.push(state.position.into());
                all.rotation.push(state.rotation.into());
                all.velocity.push(state.velocity.into());
                all.angular_velocity.push(state.angular_velocity.into());
                all.mass.push(state.mass);
                all.awake.push(state.awake);
            }
        })?;
        Ok(all)
    })
}

#[pyfunction]
pub fn ids<'py>(py: Python<'py>, world: &World, name: &str) -> PyResult<Bound<'py, PyArray1<i64>>> {
    Ok(world.with(py, |world| Ok(world.bodies_named(name).map(signed).collect::<Vec<_>>()))?.into_pyarray(py))
}

table!(Particles {
    id: Vec<i64>,
    name: Words,
    position: Vec<[f64; 3]>,
    radius: Vec<f32>,
    velocity: Vec<[f32; 3]>,
    angular_velocity: Vec<[f32; 3]>,
    mass: Vec<f32>,
    awake: Vec<bool>,
});

table!(Stresses { contacts: Vec<i64>, pressure: Vec<f32>, });

#[pyfunction]
pub fn particles(py: Python, world: &World, with_stresses: bool) -> PyResult<(Particles, Option<Stresses>)> {
    world.with(py, |world| {
        let states = world.particles()?;
        let mut all = Particles::with_capacity(states.len());
        for state in states {
            all.id.push(signed(state.id));
            all.name.push(world.name(state.id)?);
            all.position.push(state.position.into());
            all.radius.push(state.radius);
            all.velocity.push(state.velocity.into());
            all.angular_velocity.push(state.angular_velocity.into());
            all.mass.push(state.mass);
            all.awake.push(state.awake);
        }
        let stresses = with_stresses.then(|| world.particle_stresses()).transpose()?.map(|found| {
            let mut stresses = Stresses::with_capacity(found.len());
            stresses.contacts.extend(found.iter().map(|own| i64::from(own.contacts)));
            stresses.pressure.extend(found.iter().map(|own| own.pressure));
            stresses
        });
        Ok((all, stresses))
    })
}

table!(People { id: Vec<i64>, name: Words, position: Vec<[f64; 3]>, velocity: Vec<[f32; 3]>, free_speed: Vec<f32>, });

#[pyfunction]
pub fn people(py: Python, world: &World) -> PyResult<People> {
    world.with(py, |world| {
        let states = world.agents()?;
        let mut all = People::with_capacity(states.len());
        for state in states {
            all.id.push(signed(state.id));
            all.name.push(world.name(state.id)?);
            all.position.push(state.position.into());
            all.velocity.push(state.velocity.into());
            all.free_speed.push(state.free_speed);
        }
        Ok(all)
    })
}

table!(Gauges { name: Words, force: Vec<[f64; 3]>, torque: Vec<[f64; 3]>, });

#[pyfunction]
pub fn gauges(py: Python, world: &World) -> PyResult<Gauges> {
    world.with(py, |world| {
        let mut all = Gauges::with_capacity(0);
        for name in world.gauge_names().map(String::from).collect::<Vec<_>>() {
            let reading = world.gauge(&name)?;
            all.name.push(&name);
            all.force.push(reading.force.into());
            all.torque.push(reading.torque.into());
        }
        Ok(all)
    })
}

table!(Hits { hit: Vec<bool>, id: Vec<i64>, distance: Vec<f32>, point: Vec<[f64; 3]>, normal: Vec<[f32; 3]>, });

/// Each row is an origin, a direction and a greatest distance.
#[pyfunction]
pub fn cast_rays(
    py: Python,
    world: &World,
    rays: PyReadonlyArray2<f64>,
    mask: u32,
    particles: bool,
    people: bool,
) -> PyResult<Hits> {
    let rays = rows(&rays)?;
    world.with(py, |world| {
        let query = |&[x, y, z, u, v, w, reach]: &[f64; 7]| {
            let ray =
                Query::ray([x, y, z], DVec3::new(u, v, w).as_vec3()).mask(mask).particles(particles).people(people);
            if reach == f64::INFINITY { ray } else { ray.max_distance(reach as f32) }
        };
        let mut all = Hits::with_capacity(rays.len());
        for hit in world.query(&rays.iter().map(query).collect::<Vec<_>>())?.iter().map(<[_]>::first) {
            all.hit.push(hit.is_some());
            all.id.push(hit.map_or(-1, |hit| signed(hit.body)));
            all.distance.push(hit.map_or(f32::NAN, |hit| hit.distance));
            all.point.push(hit.map_or([f64::NAN; 3], |hit| hit.point.into()));
            all.normal.push(hit.map_or([f32::NAN; 3], |hit| hit.normal.into()));
        }
        Ok(all)
    })
}

#[derive(IntoPyObject)]
pub struct Summary {
    steps: u64,
    time: f64,
    substeps: u32,
    bodies: usize,
    awake: usize,
    still: bool,
    state_hash: String,
    people: u64,
    arrived: u64,
    evacuation_time: f64,
}

#[pyfunction]
pub fn summary(py: Python, world: &World) -> PyResult<Summary> {
    world.with(py, |world| {
        let (stats, crowd) = (world.stats()?, world.evacuation());
        let emptied = crowd.filter(|crowd| stats.agents == 0 || crowd.arrived == crowd.people);
        Ok(Summary {
            steps: world.step_count(),
            time: world.time(),
            substeps: world.substeps(),
            bodies: stats.bodies,
            awake: stats.awake,
            still: world.is_still()?,
            state_hash: format!("{:016x}", world.state_hash()?),
            people: crowd.map_or(0, |crowd| crowd.people),
            arrived: crowd.map_or(0, |crowd| crowd.arrived),
            evacuation_time: emptied.map_or(f64::NAN, |crowd| crowd.last_arrival),
        })
    })
}

fn take(shot: Shot, world: &mut rockfall::World) -> Result<Picture> {
    let gpu = world.gpu().cloned().map_or_else(|| devices::open(0), Ok)?;
    Ok(shot.take(world, &gpu)?)
}

/// Red, green and blue of each pixel in turn. `look` is the eye and its target.
#[pyfunction]
pub fn render<'py>(
    py: Python<'py>,
    world: &World,
    size: [u32; 2],
    look: Option<[[f64; 3]; 2]>,
    band: Option<&str>,
) -> PyResult<Bound<'py, PyArray1<u8>>> {
    let picture = world.with_state(py, |state| {
        let shot = look.into_iter().fold(Shot::new(size), |shot, [eye, target]| shot.look(eye, target));
        take(band.map(hazards::band).transpose()?.into_iter().fold(shot, Shot::band), &mut state.world)
    })?;
    Ok(PyArray1::from_slice(py, picture.pixels().as_flattened()))
}

#[pyfunction]
pub fn save_picture(py: Python, world: &World, size: [u32; 2], path: PathBuf) -> PyResult<()> {
    world.with_state(py, |state| written(&path, take(Shot::new(size), &mut state.world)?.save_png(&path)))
}
