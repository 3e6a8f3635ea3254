//! Adding, changing and removing things. Each call does all that it is asked, or nothing.

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rockfall::{
    BodyId, Change, Start,
    glam::{DQuat, DVec3, Quat, Vec3},
};

use crate::{
    columns::signed,
    errors::{InputError, refuse},
    scene::Scene,
    world::World,
};

/// Of an array in C's order.
pub fn rows<'a, T: Element, const N: usize>(array: &'a PyReadonlyArray2<T>) -> PyResult<&'a [[T; N]]> {
    match array.shape()[1] == N && array.is_c_contiguous() {
        true => Ok(array.as_slice()?.as_chunks().0),
        false => Err(InputError::new_err(format!("an array must have rows of {N}, in C's order"))),
    }
}

fn id(bits: &i64) -> BodyId {
    BodyId::from_bits(bits.cast_unsigned())
}

fn vector(row: &[f64]) -> Vec3 {
    DVec3::from_slice(row).as_vec3()
}

fn rotation(row: &[f64]) -> Quat {
    DQuat::from_slice(row).as_quat()
}

#[pyfunction]
pub fn change(
    py: Python,
    world: &World,
    kind: &str,
    ids: PyReadonlyArray1<i64>,
    values: PyReadonlyArray2<f64>,
) -> PyResult<()> {
    let change: fn(&[f64]) -> Change = match kind {
        "position" => |row| Change::Position(DVec3::from_slice(row)),
        "rotation" => |row| Change::Rotation(rotation(row)),
        "velocity" => |row| Change::Velocity(vector(row)),
        "angular_velocity" => |row| Change::AngularVelocity(vector(row)),
        "impulse" => |row| Change::Impulse(vector(row)),
        "angular_impulse" => |row| Change::AngularImpulse(vector(row)),
        "force" => |row| Change::Force(vector(row)),
        "torque" => |row| Change::Torque(vector(row)),
        "drive" => |row| Change::Drive(vector(row)),
        _ => return Err(InputError::new_err(format!("{kind:?} is no kind of change"))),
    };
    let (ids, width, values) = (ids.as_slice()?, values.shape()[1], values.as_slice()?);
    world.with(py, |world| {
        world.change_all(&ids.iter().map(id).collect::<Vec<_>>(), |row| change(&values[row * width..]))
    })
}

/// Adds the scene's bodies. A row of `starts` is a position, a velocity, an angular velocity and a rotation, or NaN for none.
#[pyfunction]
pub fn spawn<'py>(
    py: Python<'py>,
    world: &World,
    scene: &Scene,
    starts: Option<PyReadonlyArray2<f64>>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let start = |row: &[f64; 13]| {
        let start = Start::new(DVec3::from_slice(row)).velocity(vector(&row[3..])).angular_velocity(vector(&row[6..]));
        if row[9].is_nan() { start } else { start.rotation(rotation(&row[9..])) }
    };
    let starts = starts.as_ref().map(rows).transpose()?;
    let ids = world.with(py, |world| match (scene.0.bodies(), starts) {
        ([body], Some(starts)) => world.spawn_at(body.clone(), &starts.iter().map(start).collect::<Vec<_>>()),
        (bodies, _) => world.spawn_all(bodies.to_vec()),
    })?;
    Ok(ids.into_iter().map(signed).collect::<Vec<_>>().into_pyarray(py))
}

#[pyfunction]
pub fn spawn_particles(py: Python, world: &World, scene: &Scene) -> PyResult<()> {
    world.with(py, |world| {
        scene.0.particle_sets().iter().try_for_each(|set| world.spawn_particles(set.clone()).map(drop))
    })
}

#[pyfunction]
pub fn remove(py: Python, world: &World, ids: PyReadonlyArray1<i64>) -> PyResult<()> {
    let ids = ids.as_slice()?;
    world.with(py, |world| world.remove_all(ids.iter().map(id)))
}

#[pyfunction]
pub fn set_heights(
    py: Python,
    world: &World,
    terrain: i64,
    first: [u32; 2],
    heights: PyReadonlyArray2<f32>,
) -> PyResult<()> {
    let (size, heights) = ([1, 0].map(|axis| heights.shape()[axis] as u32), heights.as_slice()?);
    world.with(py, |world| world.set_heights(id(&terrain), first, size, heights))
}

#[pyfunction]
pub fn set_gravity(py: Python, world: &World, gravity: [f32; 3]) -> PyResult<()> {
    world.with(py, |world| world.set_gravity(gravity))
}

#[pyfunction]
pub fn explode(py: Python, world: &World, position: [f64; 3], radius: f32, speed: f32) -> PyResult<()> {
    world.with(py, |world| world.explode(position, radius, speed))
}

#[pyfunction]
pub fn set_goal(py: Python, world: &World, group: &str, goals: Vec<String>) -> PyResult<()> {
    world.with(py, |world| world.set_goal(group, &goals.iter().map(String::as_str).collect::<Vec<_>>()))
}

#[pyfunction]
pub fn set_motor(py: Python, world: &World, name: &str, speed: f32, strength: f32) -> PyResult<()> {
    world.with_state(py, |state| {
        let joints: Vec<_> = state.world.joints_named(name).collect();
        if joints.is_empty() {
            return refuse(format!("no joint is called {name:?}"));
        }
        Ok(joints.into_iter().try_for_each(|joint| state.world.set_motor(joint, speed, strength))?)
    })
}
