//! Hazard maps.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rockfall::{BodyId, HazardBand};

use crate::{
    errors::{Result, guarded, refuse, written},
    world::World,
};

pub fn band(name: &str) -> Result<HazardBand> {
    let names: Vec<_> = HazardBand::ALL.iter().map(|band| band.name()).collect();
    let found = HazardBand::ALL.iter().find(|band| band.name().eq_ignore_ascii_case(name));
    found.map_or_else(|| refuse(format!("`band` must be one of {names:?}, not {name:?}")), |&band| Ok(band))
}

#[pyclass(frozen, module = "rockfall._native")]
pub struct HazardMap(rockfall::HazardMap);

#[pymethods]
impl HazardMap {
    /// Its cells along x and z, their spacing, and the east and north of the first one's centre.
    fn grid(&self) -> ([u32; 2], [f64; 2], [f64; 2]) {
        let terrain = self.0.terrain();
        (terrain.size(), terrain.spacing().into(), terrain.east_north([0, 0]).into())
    }

    /// A band, or the ground's `elevation`.
    fn values<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let (terrain, [x, z]) = (self.0.terrain(), self.0.terrain().size());
        let values = guarded(py, || match name {
            "elevation" => {
                Ok((0..x * z).map(|cell| terrain.height([cell % x, cell / x]).unwrap_or(f32::NAN)).collect())
            }
            _ => Ok(self.0.band(band(name)?).collect::<Vec<_>>()),
        })?;
        Ok(values.into_pyarray(py))
    }

    /// Writes these bands on its ground.
    fn save(
        &self,
        py: Python,
        path: PathBuf,
        as_picture: bool,
        bands: Vec<(String, PyReadonlyArray1<f32>)>,
    ) -> PyResult<()> {
        let bands = bands.iter().map(|(name, values)| Ok((name, values.as_slice()?))).collect::<PyResult<Vec<_>>>()?;
        guarded(py, || {
            let mut map = self.0.clone();
            for (name, values) in bands {
                map.set_band(band(name)?, values)?;
            }
            written(&path, if as_picture { map.picture().save_png(&path) } else { map.save_geotiff(&path) })
        })
    }
}

#[pyfunction]
pub fn hazard_map(py: Python, world: &World) -> PyResult<HazardMap> {
    world.with(py, |world| world.hazard_map().map(HazardMap))
}

#[pyfunction]
pub fn map_hazards(py: Python, world: &World, terrain: Option<i64>) -> PyResult<()> {
    world.with(py, |world| world.map_hazards(terrain.map(|id| BodyId::from_bits(id.cast_unsigned()))))
}
