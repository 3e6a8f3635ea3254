//! The mean density of each storey that anyone was on, over its plan, with a legend and a scale.

use glam::{DVec2, IVec2, Vec3};

use crate::{
    Crowd, DensityCell, Picture, Storey,
    export::canvas::{Canvas, INK},
    scene::crowd::region::Region,
};

/// In pixels: about the width of the picture, the space around a panel, and the height of the legend.
const WIDTH: f64 = 1200.0;
const MARGIN: i32 = 30;
const LEGEND: IVec2 = IVec2::new(300, 14);
/// From the least density to the most. Each is darker than the last, so that the order survives grey print.
const RAMP: [[f32; 3]; 5] =
    [[255., 250., 215.], [254., 204., 92.], [250., 130., 55.], [205., 35., 45.], [85., 0., 60.]];

fn color(share: f64) -> [u8; 3] {
    let along = share.clamp(0.0, 1.0) as f32 * (RAMP.len() - 1) as f32;
    let first = (along as usize).min(RAMP.len() - 2);
    Vec3::from(RAMP[first]).lerp(RAMP[first + 1].into(), along - first as f32).to_array().map(|channel| channel as u8)
}

/// The largest of 1, 2 and 5 times a power of ten that is no more than a value.
fn round_down(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    [5.0, 2.0].into_iter().find(|factor| factor * power <= value).unwrap_or(1.0) * power
}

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
    let mut canvas = Canvas::new(size.max(IVec2::X * (2 * LEGEND.x + 3 * MARGIN)));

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
        canvas.text(corner - IVec2::Y * 18, &format!("{} m: {}", storey.elevation, names.join(", ")));
    }

    let corner = IVec2::new(MARGIN, size.y - MARGIN - LEGEND.y);
    for x in 0..LEGEND.x {
        canvas.fill(
            corner + IVec2::X * x,
            corner + IVec2::new(x + 1, LEGEND.y),
            color(f64::from(x) / f64::from(LEGEND.x)),
        );
    }
    canvas.text(corner - IVec2::Y * 18, "mean density, people/m²");
    let tick = round_down(most / 2.0);
    for value in (0..=(most / tick) as u32).map(|ticks| f64::from(ticks) * tick) {
        let at = corner + IVec2::new((value / most * f64::from(LEGEND.x)) as i32, LEGEND.y);
        canvas.line(at, at + IVec2::Y * 4, INK);
        canvas.text(at + IVec2::new(-4, 6), &(value as f32).to_string());
    }
    let (metres, start) = (round_down(f64::from(LEGEND.x) / scale), corner + IVec2::X * (LEGEND.x + 2 * MARGIN));
    canvas.fill(start + IVec2::Y * 4, start + IVec2::new((metres * scale).round() as i32, 8), INK);
    canvas.text(start - IVec2::Y * 18, &format!("{} m", metres as f32));
    canvas.into_picture()
}
