//! The forms of height fields and of the hazard map.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{
    definitions::MaterialForm,
    library::{Library, Shelves},
    stored::{Stored, columns, ensure, mirror, pack, unpack_any},
};
use crate::{
    BodyId, Heightfield, Result,
    backend::HazardBuffers,
    layout::{HazardCell, HazardTrack},
    scene::terrain::{Line, Reference, check_count},
    world::{bodies::registry::Registry, hazards::Mapping},
};

#[derive(Serialize, Deserialize)]
pub struct HeightfieldForm {
    count: [u32; 2],
    spacing: DVec2,
    first: DVec2,
    /// For each line, its heights, and its types of ground or nothing.
    lines: Vec<(ByteBuf, ByteBuf)>,
    materials: Vec<MaterialForm>,
    /// GeoTIFF's keys, and the numbers and text that they point into.
    keys: Vec<[u16; 4]>,
    numbers: Vec<f64>,
    text: String,
}

impl Stored for Heightfield {
    type Form = HeightfieldForm;

    fn store(&self, library: &mut Library) -> HeightfieldForm {
        let Self { count, spacing, first, ref lines, ref materials, ref reference, lineage: _ } = *self;
        let lines = lines.iter().map(|line| (pack(line.heights.iter().copied()), line.types.clone().into())).collect();
        let (Reference { keys, numbers, text }, materials) = (Reference::clone(reference), materials.store(library));
        HeightfieldForm { count: count.into(), spacing, first, lines, materials, keys, numbers, text }
    }

    fn load(form: HeightfieldForm, shelves: &Shelves) -> Result<Self> {
        let HeightfieldForm { count, spacing, first, lines, materials, keys, numbers, text } = form;
        check_count(count)?;
        ensure(lines.len() == count[1] as usize, "a height field's lines are miscounted")?;
        let line = |(heights, types): (ByteBuf, ByteBuf)| {
            let (heights, width) = (unpack_any(&heights)?, count[0] as usize);
            ensure(
                heights.len() == width && [0, width].contains(&types.len()),
                "a height field's cells are miscounted",
            )?;
            ensure(types.iter().all(|&own| usize::from(own) <= materials.len()), "a type of ground has no material")?;
            Ok(Line::new(heights, types.into_vec()))
        };
        Ok(Self {
            count: count.into(),
            spacing,
            first,
            lines: lines.into_iter().map(line).collect::<Result<_>>()?,
            materials: Stored::load(materials, shelves)?,
            reference: Arc::new(Reference { keys, numbers, text }),
            lineage: Arc::default(),
        })
    }
}

columns! {
    /// A cell that a body has been in.
    CellRow as CellColumns { index: u32, passes: u32, energy: f32, height: f32, deposits: u32, }
    /// Where the map last saw a slot's body: in cells from the map's corner, but for y.
    TrackRow as TrackColumns { slot: u32, at: glam::Vec3, energy: f32, }
}

pub struct SavedHazards {
    terrain: BodyId,
    cells: Vec<CellRow>,
    tracks: Vec<TrackRow>,
}

mirror! {
    SavedHazards as HazardsForm { terrain: BodyId, cells: Vec<CellRow>, tracks: Vec<TrackRow>, };
}

impl SavedHazards {
    pub fn new(terrain: BodyId, HazardBuffers { cells, tracks }: &HazardBuffers) -> Self {
        let cell = |(index, &HazardCell { passes, energy, height, deposits }): (u32, &HazardCell)| {
            let [energy, height] = [energy, height].map(f32::from_bits);
            (passes > 0).then_some(CellRow { index, passes, energy, height, deposits })
        };
        let track = |(slot, own): (u32, &HazardTrack)| {
            Some(TrackRow { slot, at: own.at, energy: f32::from_bits(own.energy.checked_sub(1)?) })
        };
        Self {
            terrain,
            cells: (0..).zip(cells).filter_map(cell).collect(),
            tracks: (0..).zip(tracks).filter_map(track).collect(),
        }
    }

    pub fn restore(self, registry: &Registry, buffers: &mut HazardBuffers) -> Result<Mapping> {
        let count = registry.body(self.terrain)?.1.shape.terrain().map_or(UVec2::ZERO, |field| field.count);
        ensure(count != UVec2::ZERO, "its hazard map is of no height field")?;
        buffers.cells = vec![HazardCell::default(); count.element_product() as usize];
        buffers.tracks = vec![HazardTrack::default(); registry.slot_count() as usize];
        for CellRow { index, passes, energy, height, deposits } in self.cells {
            ensure((index as usize) < buffers.cells.len(), "its hazard map has a cell that there is not")?;
            let [energy, height] = [energy, height].map(|value| value.abs().to_bits());
            buffers.cells[index as usize] = HazardCell { passes, energy, height, deposits };
        }
        for TrackRow { slot, at, energy } in self.tracks {
            let is_near = at.x.abs().max(at.z.abs()) <= 2.0 * count.max_element() as f32;
            ensure(slot < registry.slot_count() && is_near, "its hazard map follows a body that there is not")?;
            buffers.tracks[slot as usize] = HazardTrack { at, energy: energy.abs().to_bits() + 1 };
        }
        Ok(Mapping { terrain: self.terrain, count })
    }
}
