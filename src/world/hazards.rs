//! The hazard map: where dynamic bodies have gone over a height field, how high and how hard.

use glam::UVec2;

use super::bodies::registry::Registry;
use crate::{BodyId, Heightfield, Result, layout::HazardCell, scene::check::Check};

/// One of the things that a [`HazardMap`] says of each cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum HazardBand {
    /// How often a body's centre entered the cell, or began there.
    Passes,
    /// The most kinetic energy of a body there, spin included, in J.
    Energy,
    /// The highest centre above the ground, in m.
    Height,
    /// The centres that are in the cell now.
    Deposits,
}

impl HazardBand {
    /// In the order of a file's bands.
    pub const ALL: &[Self] = &[Self::Passes, Self::Energy, Self::Height, Self::Deposits];

    /// As in a file.
    pub fn name(self) -> &'static str {
        ["passes", "energy", "height", "deposits"][self as usize]
    }

    /// Empty for a count.
    pub fn unit(self) -> &'static str {
        ["", "J", "m", ""][self as usize]
    }
}

/// What [`World::hazard_map`](crate::World::hazard_map) reads. Its cells are the height field's own.
#[derive(Clone)]
pub struct HazardMap {
    terrain: Heightfield,
    cells: Vec<[f32; 4]>,
}

impl HazardMap {
    pub(super) fn new(terrain: &Heightfield, cells: &[HazardCell]) -> Self {
        let values = |(cell, ground): (&HazardCell, &f32)| match ground.is_nan() {
            true => [f32::NAN; 4],
            false => {
                [cell.passes as f32, f32::from_bits(cell.energy), f32::from_bits(cell.height), cell.deposits as f32]
            }
        };
        let heights = terrain.lines.iter().flat_map(|line| &line.heights);
        Self { terrain: terrain.clone(), cells: cells.iter().zip(heights).map(values).collect() }
    }

    /// The ground that it is of, which says where each cell lies.
    pub fn terrain(&self) -> &Heightfield {
        &self.terrain
    }

    /// A band's value in each cell, in the order of the heights. It is zero where nothing has been, and NaN in a hole.
    pub fn band(&self, band: HazardBand) -> impl ExactSizeIterator<Item = f32> {
        self.cells.iter().map(move |cell| cell[band as usize])
    }

    /// A band's value in one cell; `None` in a hole or past the edge.
    pub fn value(&self, band: HazardBand, [i, j]: [u32; 2]) -> Option<f32> {
        self.terrain.height([i, j]).map(|_| self.cells[(i + j * self.terrain.count.x) as usize][band as usize])
    }

    /// Replaces a band, as with the sum of several runs. `values` are in the order of the heights. Holes stay holes.
    pub fn set_band(&mut self, band: HazardBand, values: &[f32]) -> Result<()> {
        let (check, cells) = (Check::new("hazard map", ""), self.cells.len());
        check.that(values.len() == cells, band.name(), &format!("must be {cells} numbers, not {}", values.len()))?;
        let mut on_ground = self.cells.iter().zip(values).filter(|(cell, _)| !cell[0].is_nan());
        on_ground.try_for_each(|(_, &value)| check.within(band.name(), value, 0.0..=f32::MAX.into()))?;
        let on_ground = self.cells.iter_mut().zip(values).filter(|(cell, _)| !cell[0].is_nan());
        on_ground.for_each(|(cell, &value)| cell[band as usize] = value);
        Ok(())
    }

    /// Writes a GeoTIFF with each band, in the terrain's own coordinates and reference system. If that fails, an earlier file
    /// of the name stays as it was.
    #[cfg(feature = "import")]
    pub fn save_geotiff(&self, path: impl AsRef<std::path::Path>) -> std::io::Result<()> {
        self.encode_geotiff(crate::staged::Staged::create(path.as_ref())?)?.finish()
    }

    #[cfg(feature = "import")]
    pub(crate) fn encode_geotiff<W: std::io::Write>(&self, mut file: W) -> std::io::Result<W> {
        let bands = std::array::from_fn(|band| (HazardBand::ALL[band].name(), HazardBand::ALL[band].unit()));
        let bytes = crate::scene::terrain::geotiff::write(&self.terrain, bands, &self.cells);
        file.write_all(&bytes.map_err(std::io::Error::other)?).map(|()| file)
    }
}

impl std::fmt::Debug for HazardMap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("HazardMap").field("size", &self.terrain.size()).finish_non_exhaustive()
    }
}

/// The height field that a world maps hazards on, and how many cells it had when that began.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub terrain: BodyId,
    pub count: UVec2,
}

impl Mapping {
    /// Its slot and its heights, unless it has gone or has been given another grid.
    pub fn find(self, registry: &Registry) -> Option<(u32, &Heightfield)> {
        let (slot, body) = registry.body(self.terrain).ok()?;
        Some((slot, body.shape.terrain().filter(|field| field.count == self.count)?))
    }
}
