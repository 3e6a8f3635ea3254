//! Ground that is given by a grid of heights.

mod ascii_grid;
#[cfg(feature = "import")]
pub(crate) mod geotiff;
mod raster;

use std::{fmt, path::Path, sync::Arc};

use glam::{DVec2, DVec3, UVec2, Vec3};
pub(crate) use raster::{Reference, load};
use rayon::prelude::*;

use super::{Area, Material, check::Check, crowd::region::Region, limits, text};
use crate::{Result, layout::GROUND_TYPE, memory};

/// Heights on a regular grid in x and z, for [`Shape::heightfield`](crate::Shape::heightfield).
///
/// Each height lies at the centre of its cell, and flat triangles join them. The ground is solid to 1 km below that surface.
/// A map's (east, north) is the world's (x, -z). Clones share their heights.
///
/// ```
/// use rockfall::{Area, Body, Heightfield, Material, Shape};
///
/// let heights: Vec<f32> = (0..64 * 64).map(|cell| 30.0 - 0.5 * (cell % 64) as f32).collect();
/// let scree = Area::rectangle([40.0, -126.0], [126.0, 0.0])?;
/// let slope = Heightfield::new([64, 64], [2.0, 2.0], &heights)?.ground(&scree, Material::default().friction(0.9))?;
/// let hill = Body::fixed(Shape::heightfield(slope));
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Clone)]
pub struct Heightfield {
    pub(crate) count: UVec2,
    pub(crate) spacing: DVec2,
    /// The x and z of the first cell's centre.
    pub(crate) first: DVec2,
    /// One for each z. A patch replaces only those that it touches.
    pub(crate) lines: Vec<Arc<Line>>,
    /// Of each type of ground, from type 1.
    pub(crate) materials: Vec<Material>,
    pub(crate) reference: Arc<Reference>,
    /// Shared by one body's height field as it is patched. All those versions take turns in the same rows of the geometry buffer.
    pub(crate) lineage: Arc<()>,
}

#[derive(Clone)]
pub(crate) struct Line {
    /// NaN in a hole.
    pub heights: Vec<f32>,
    /// Empty if all are zero.
    pub types: Vec<u8>,
    /// The least and the greatest height.
    pub range: [f32; 2],
}

impl Line {
    pub fn new(heights: Vec<f32>, types: Vec<u8>) -> Arc<Self> {
        // `min` and `max` pass over NaN.
        let range = heights.iter().fold([f32::MAX, f32::MIN], |[low, high], &own| [low.min(own), high.max(own)]);
        Arc::new(Self { heights, types, range })
    }
}

fn check() -> Check<'static> {
    Check::new("heightfield", "")
}

/// Checks a number of cells before any memory is taken for them.
pub(crate) fn check_count([x, z]: [u32; 2]) -> Result<()> {
    check().that(x >= 2 && z >= 2, "size", &format!("must be at least 2 × 2 cells, not {x} × {z}"))?;
    let (cells, most) = (u64::from(x) * u64::from(z), limits::TERRAIN_CELLS);
    check().that(cells <= most, "size", &format!("is {x} × {z} cells, and {most} are the most; crop or coarsen it"))?;
    // As they are read, kept, and baked in a buffer that grows by doubling.
    memory::ensure("a height field", 20 * cells)
}

impl Heightfield {
    /// `size` cells along x and z, `spacing` metres apart, with the first at x = z = 0. In `heights` x runs fastest, and NaN is
    /// a hole.
    pub fn new(size: [u32; 2], spacing: impl Into<DVec2>, heights: &[f32]) -> Result<Self> {
        check_count(size)?;
        let cells = size[0] as usize * size[1] as usize;
        check().that(heights.len() == cells, "heights", &format!("must be {cells} numbers, not {}", heights.len()))?;
        let field = Self {
            count: size.into(),
            spacing: spacing.into(),
            first: DVec2::ZERO,
            lines: heights.chunks(size[0] as usize).map(|line| Line::new(line.into(), Vec::new())).collect(),
            materials: Vec::new(),
            reference: Arc::default(),
            lineage: Arc::default(),
        };
        field.validate().map(|()| field)
    }

    /// Reads an ESRI ASCII grid, with its `.prj` file if it has one, or with the `import` feature, a GeoTIFF. It keeps the
    /// map's own coordinates, which must be metres.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), &text::bytes)
    }

    /// Gives a material to the cells whose centres are in an area, in the shape's own (east, north). The rest have the body's.
    pub fn ground(self, area: &Area, material: Material) -> Result<Self> {
        let region = Region::new(area);
        let [low, high] = region.extent;
        self.ground_where(material, |at| at.cmpge(low).all() && at.cmple(high).all() && region.contains(at))
    }

    /// Gives a material to the cells whose centres, as (east, north), pass a test. With [`value_at`](Self::value_at), the test
    /// can read a second raster. Up to 127 materials can be given.
    pub fn ground_where(mut self, material: Material, is_in: impl Fn(DVec2) -> bool + Sync) -> Result<Self> {
        let index = self.materials.iter().position(|known| *known == material).unwrap_or(self.materials.len());
        self.materials.extend((index == self.materials.len()).then_some(material));
        self.validate()?;
        let painted = |(j, line): (usize, &Arc<Line>)| {
            let mut types = Vec::new();
            for i in (0..self.count.x).filter(|&i| is_in(self.east_north([i, j as u32]))) {
                if types.is_empty() {
                    types.clone_from(&line.types);
                    types.resize(line.heights.len(), 0);
                }
                types[i as usize] = index as u8 + 1;
            }
            if types.is_empty() { line.clone() } else { Line::new(line.heights.clone(), types) }
        };
        Ok(Self { lines: self.lines.par_iter().enumerate().map(painted).collect(), ..self })
    }

    /// How many cells it has along x and z.
    pub fn size(&self) -> [u32; 2] {
        self.count.into()
    }

    /// The metres from one cell to the next along x and z.
    pub fn spacing(&self) -> DVec2 {
        self.spacing
    }

    /// The centre of a cell, as (east, north).
    pub fn east_north(&self, cell: [u32; 2]) -> DVec2 {
        let DVec2 { x, y: z } = self.first + UVec2::from(cell).as_dvec2() * self.spacing;
        DVec2::new(x, -z)
    }

    /// The cell that holds an (east, north), if one does.
    pub fn cell_at(&self, east_north: impl Into<DVec2>) -> Option<[u32; 2]> {
        let place = self.place_of(east_north.into());
        (place.cmpge(DVec2::ZERO).all() && place.cmplt(self.count.as_dvec2()).all()).then(|| place.as_uvec2().into())
    }

    /// A cell's height; `None` in a hole or past the edge.
    pub fn height(&self, [i, j]: [u32; 2]) -> Option<f32> {
        self.lines.get(j as usize)?.heights.get(i as usize).copied().filter(|height| !height.is_nan())
    }

    /// The [`height`](Self::height) of the cell that holds an (east, north).
    pub fn value_at(&self, east_north: impl Into<DVec2>) -> Option<f32> {
        self.height(self.cell_at(east_north)?)
    }

    /// In cells from the map's corner.
    fn place_of(&self, east_north: DVec2) -> DVec2 {
        (east_north.with_y(-east_north.y) - self.first) / self.spacing + 0.5
    }

    /// Of the cell nearest to a point of its own axes; `None` if that has the body's own.
    pub(crate) fn material_at(&self, point: DVec3) -> Option<Material> {
        let cell = self.place_of(DVec2::new(point.x, -point.z)).as_uvec2().min(self.count - 1);
        let ground_type = self.lines[cell.y as usize].types.get(cell.x as usize)?;
        self.materials.get(usize::from(*ground_type).checked_sub(1)?).copied()
    }

    /// At y = 0, so that heights are kept just as they were given.
    pub(crate) fn centre(&self) -> DVec3 {
        let middle = self.east_north((self.count / 2).into());
        DVec3::new(middle.x, 0.0, -middle.y)
    }

    /// From its centre: a point at a height over a cell's centre.
    pub(crate) fn point(&self, cell: UVec2, height: f32) -> Vec3 {
        let plan = (cell.as_vec2() - (self.count / 2).as_vec2()) * self.spacing.as_vec2();
        Vec3::new(plan.x, height, plan.y)
    }

    /// The corners of the box around its surface, from its centre.
    pub(crate) fn bounds(&self) -> [Vec3; 2] {
        let widen = |[low, high]: [f32; 2], line: &Arc<Line>| [low.min(line.range[0]), high.max(line.range[1])];
        let [low, high] = self.lines.iter().fold([f32::MAX, f32::MIN], widen);
        let [low, high] = if low <= high { [low, high] } else { [0.0; 2] };
        [self.point(UVec2::ZERO, low), self.point(self.count - 1, high)]
    }

    /// From its centre, anticlockwise from above. They join so few of its heights that no side has over `most` quads.
    pub(crate) fn triangles(&self, most: u32) -> Vec<[Vec3; 3]> {
        let stride = (self.count.max_element() - 1).div_ceil(most);
        let corner = |cell: UVec2| {
            let cell = cell.min(self.count - 1);
            self.height(cell.into()).map(|height| self.point(cell, height))
        };
        let starts = |count: u32| (0..count - 1).step_by(stride as usize);
        let quads = starts(self.count.y).flat_map(|j| starts(self.count.x).map(move |i| UVec2::new(i, j)));
        let halves = quads.flat_map(|quad| {
            let [a, b, c, d] = [UVec2::ZERO, UVec2::Y, UVec2::X, UVec2::ONE].map(|way| corner(quad + way * stride));
            [[a, b, c], [d, c, b]]
        });
        halves.filter_map(|[a, b, c]| Some([a?, b?, c?])).collect()
    }

    /// The same ground, which can be patched without changing this.
    pub(crate) fn fork(&self) -> Self {
        Self { lineage: Arc::default(), ..self.clone() }
    }

    /// With other heights in `size` cells, from the cell `first`.
    pub(crate) fn patched(&self, first: UVec2, size: UVec2, heights: &[f32]) -> Result<Self> {
        let fits = first.saturating_add(size).cmple(self.count).all();
        check().that(
            fits,
            "size",
            &format!("is {size} from the cell {first}, and there are only {} cells", self.count),
        )?;
        let cells = size.x as usize * size.y as usize;
        check().that(heights.len() == cells, "heights", &format!("must be {cells} numbers, not {}", heights.len()))?;
        let mut field = self.clone();
        for (line, new) in field.lines[first.y as usize..].iter_mut().zip(heights.chunks(size.x.max(1) as usize)) {
            let mut heights = line.heights.clone();
            heights[first.x as usize..][..new.len()].copy_from_slice(new);
            *line = Line::new(heights, line.types.clone());
        }
        field.validate().map(|()| field)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.spacing.to_array().into_iter().try_for_each(|metres| check().within("spacing", metres, limits::SIZE))?;
        for cell in [UVec2::ZERO, self.count - 1] {
            check().vector("origin", self.east_north(cell.into()).extend(0.0), limits::COORDINATE)?;
        }
        let heights = -limits::HEIGHT..=limits::HEIGHT;
        self.bounds().into_iter().try_for_each(|corner| check().within("heights", corner.y, heights.clone()))?;
        check().that(self.materials.len() <= GROUND_TYPE as usize, "ground", "can have at most 127 materials")?;
        self.materials.iter().try_for_each(|material| material.validate(check()))
    }
}

/// A checksum stands for the cells, which may be millions.
impl fmt::Debug for Heightfield {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut checksum = crc32fast::Hasher::new();
        for line in &self.lines {
            checksum.update(bytemuck::cast_slice(&line.heights));
            checksum.update(&line.types);
        }
        let mut fields = formatter.debug_struct("Heightfield");
        fields.field("size", &self.count).field("spacing", &self.spacing).field("first", &self.first);
        fields.field("materials", &self.materials).field("checksum", &checksum.finalize()).finish_non_exhaustive()
    }
}
