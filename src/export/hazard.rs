//! A picture of a hazard map: each band over a hillshade, with north up.

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3};

use super::{
    canvas::Canvas,
    legend::{BAR, LINE, color, round_down},
};
use crate::{HazardBand, HazardMap, Heightfield, Picture};

/// In pixels: the longer side of a panel, its least width, and the space around it.
const PANEL: f64 = 640.0;
const LEAST_WIDTH: i32 = BAR.x + 160;
const MARGIN: i32 = 24;
/// Toward the light, as maps have it: from the north-west, 45° up.
const LIGHT: DVec3 = DVec3::new(-0.5, std::f64::consts::FRAC_1_SQRT_2, -0.5);
/// The most powers of ten that a logarithmic scale spans.
const DECADES: f64 = 4.0;

impl HazardMap {
    /// Each band over a hillshade, with north up, a legend and a scale bar.
    pub fn picture(&self) -> Picture {
        draw(self)
    }
}

fn draw(map: &HazardMap) -> Picture {
    let (terrain, [first, end]) = (map.terrain(), window(map));
    let span = (end - first).as_dvec2() * terrain.spacing();
    let scale = PANEL / span.max_element();
    let size = (span * scale).round().as_ivec2().max(IVec2::ONE);
    let pitch = size.max(IVec2::X * LEAST_WIDTH) + IVec2::new(MARGIN, 4 * LINE.y + MARGIN);
    let mut canvas = Canvas::new(2 * pitch + IVec2::new(MARGIN, MARGIN + LINE.y));
    let corner = terrain.east_north(first.into()) + terrain.spacing() * DVec2::new(-0.5, 0.5);
    canvas.text(
        IVec2::new(MARGIN, MARGIN / 2),
        &format!("North is up. The top left corner is at {:.0} E, {:.0} N.", corner.x, corner.y),
    );

    let cell_at = |pixel: IVec2| first + (pixel.as_dvec2() / size.as_dvec2() * (end - first).as_dvec2()).as_uvec2();
    for (index, &band) in (0..).zip(HazardBand::ALL) {
        let (corner, shares) = (IVec2::new(index % 2, index / 2) * pitch + MARGIN + LINE, Scale::of(map, band));
        for pixel in (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))) {
            let (low, high) = (cell_at(pixel), cell_at(pixel + 1).max(cell_at(pixel) + 1));
            let Some(light) = hillshade(terrain, low) else { continue };
            // A pixel shows the most of its cells, so that no lone track is lost.
            let cells = (low.y..high.y).flat_map(|j| (low.x..high.x).map(move |i| [i, j]));
            let most = cells.filter_map(|cell| map.value(band, cell)).fold(0.0, f32::max);
            let shaded = match most > 0.0 {
                true => Vec3::from(color(shares.of_value(most.into())).map(f32::from)) * (0.8 + 0.2 * light),
                false => Vec3::splat(70.0 + 165.0 * light),
            };
            canvas.fill(corner + pixel, corner + pixel + 1, shaded.to_array().map(|channel| channel as u8));
        }
        let under = corner + IVec2::Y * (size.y + 6) + LINE;
        let title =
            if band.unit().is_empty() { band.name().into() } else { format!("{}, {}", band.name(), band.unit()) };
        canvas.legend(under, &title, shares.ticks().into_iter().map(|value| (shares.of_value(value), label(value))));
        canvas.scale_bar(under + IVec2::X * (BAR.x + 2 * MARGIN), scale, LEAST_WIDTH - BAR.x - 2 * MARGIN);
    }
    canvas.into_picture()
}

/// The first cell to show, and one past the last: those that anything has passed, and some around them.
fn window(map: &HazardMap) -> [UVec2; 2] {
    let count = UVec2::from(map.terrain().size());
    let passed = (0..).zip(map.band(HazardBand::Passes)).filter(|(_, passes)| *passes > 0.0);
    let cells = passed.map(|(index, _)| [UVec2::new(index % count.x, index / count.x); 2]);
    let [low, high] =
        cells.reduce(|[low, high], [cell, _]| [low.min(cell), high.max(cell)]).unwrap_or([UVec2::ZERO, count]);
    let around = UVec2::splat((high - low).max_element() / 6 + 8);
    [low.saturating_sub(around), (high + 1 + around).min(count)]
}

/// From 0 in shade to 1; `None` in a hole.
fn hillshade(terrain: &Heightfield, cell: UVec2) -> Option<f32> {
    let own = terrain.height(cell.into())?;
    let slope = |way: UVec2| {
        let ends = [cell.wrapping_sub(way), cell + way].map(|at| terrain.height(at.into()));
        f64::from(ends[1].unwrap_or(own) - ends[0].unwrap_or(own)) / ends.iter().flatten().count().max(1) as f64
    };
    let slope = DVec2::new(slope(UVec2::X), slope(UVec2::Y)) / terrain.spacing();
    Some(DVec3::new(-slope.x, 1.0, -slope.y).normalize().dot(LIGHT).max(0.0) as f32)
}

/// Heights are on a linear scale, and the other bands on a logarithmic one.
struct Scale {
    /// Zero if it is linear.
    least: f64,
    most: f64,
}

impl Scale {
    fn of(map: &HazardMap, band: HazardBand) -> Self {
        let most = f64::from(map.band(band).fold(0.0, f32::max));
        match band {
            HazardBand::Height => Self { least: 0.0, most: most.max(0.01) },
            HazardBand::Energy => {
                Self { least: 10_f64.powf(most.max(1e-6).log10().ceil() - DECADES), most: most.max(1e-6) }
            }
            _ => Self { least: 1.0, most: most.max(10.0) },
        }
    }

    fn of_value(&self, value: f64) -> f64 {
        if self.least == 0.0 { value / self.most } else { (value / self.least).ln() / (self.most / self.least).ln() }
    }

    fn ticks(&self) -> Vec<f64> {
        let next =
            |value: &f64| Some(if self.least == 0.0 { value + round_down(self.most / 2.0) } else { value * 10.0 });
        std::iter::successors(Some(self.least), next).take_while(|value| *value <= self.most).collect()
    }
}

fn label(value: f64) -> String {
    let (unit, prefix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| value >= 0.999 * unit).unwrap_or((1.0, ""));
    format!("{}{prefix}", (value / unit) as f32)
}
