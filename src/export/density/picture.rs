//! The mean density of each storey that anyone was on, over its plan, with a legend and a scale.

use glam::{DVec2, IVec2};

use crate::{
    Crowd, DensityCell, Picture, Storey,
    export::{
        canvas::{Canvas, INK},
        legend::{BAR, LINE, color, round_down},
    },
    scene::crowd::region::Region,
};

/// In pixels: about the width of the picture, and the space around a panel.
const WIDTH: f64 = 1200.0;
const MARGIN: i32 = 30;

pub fn draw(cells: &[DensityCell], cell: f64, crowd: &Crowd, storeys: &[Storey]) -> Picture {
    let mut panels: Vec<_> = cells.chunk_by(|a, b| a.storey == b.storey).collect();
    panels.sort_by(|a, b| storeys[a[0].storey].elevation.total_cmp(&storeys[b[0].storey].elevation));
    let widen = |[low, high]: [DVec2; 2], own: &DensityCell| {
        [low.min(own.centre - cell / 2.0), high.max(own.centre + cell / 2.0)]
    };
    let [low, high] = cells.iter().fold(crowd.extent(), widen);
    let (span, count) = ((high - low).max(DVec2::splat(cell)), panels.len().max(1));
    let columns = (count as f64 * span.y / span.x).sqrt().round().clamp(1.0, count as f64);
    let rows = (count as f64 / columns).ceil();
    let scale = (WIDTH / columns / span.x).min(2.0 * WIDTH / rows / span.y);
    let pitch = (span * scale).ceil().as_ivec2() + MARGIN;
    let size = pitch * IVec2::new(columns as i32, rows as i32) + IVec2::new(MARGIN, 3 * MARGIN);
    let mut canvas = Canvas::new(size.max(IVec2::X * (2 * BAR.x + 3 * MARGIN)));

    let most = cells.iter().map(|own| own.mean).fold(1e-6, f64::max);
    for (index, panel) in (0..).zip(panels) {
        let (storey, corner) =
            (&storeys[panel[0].storey], IVec2::new(index % columns as i32, index / columns as i32) * pitch + MARGIN);
        let place = |at: DVec2| corner + (DVec2::new(at.x - low.x, high.y - at.y) * scale).round().as_ivec2();
        let half = DVec2::new(cell, -cell) / 2.0;
        panel
            .iter()
            .for_each(|own| canvas.fill(place(own.centre - half), place(own.centre + half), color(own.mean / most)));
        let level: Vec<_> = storeys.iter().filter(|other| other.elevation == storey.elevation).collect();
        let names: Vec<_> = level.iter().map(|storey| &*storey.name).collect();
        for stair in crowd.stairs.iter().filter(|stair| names.contains(&&*stair.from) || names.contains(&&*stair.to)) {
            let corners = stair.corners();
            (0..4).for_each(|at| canvas.line(place(corners[at]), place(corners[(at + 1) % 4]), [150; 3]));
        }
        let walls = level.iter().flat_map(|storey| &storey.walkable).flat_map(|plan| Region::new(plan).outline().walls);
        walls.for_each(|[from, to]| canvas.line(place(from), place(to), INK));
        canvas.text(corner - LINE, &format!("{} m: {}", storey.elevation, names.join(", ")));
    }

    let corner = IVec2::new(MARGIN, size.y - MARGIN - BAR.y);
    let tick = round_down(most / 2.0);
    let ticks = (0..=(most / tick) as u32).map(|ticks| f64::from(ticks) * tick);
    canvas.legend(corner, "mean density, people/m²", ticks.map(|value| (value / most, (value as f32).to_string())));
    canvas.scale_bar(corner + IVec2::X * (BAR.x + 2 * MARGIN), scale, BAR.x);
    canvas.into_picture()
}
