//! The colours of maps, their legends and their scale bars.

use glam::{IVec2, Vec3};

use super::canvas::{Canvas, INK};

/// In pixels: a legend's bar, and a line of text with the space under it.
pub const BAR: IVec2 = IVec2::new(300, 14);
pub const LINE: IVec2 = IVec2::new(0, 18);
/// From the least to the most. Each is darker than the last, so that the order survives grey print.
const RAMP: [[f32; 3]; 5] =
    [[255., 250., 215.], [254., 204., 92.], [250., 130., 55.], [205., 35., 45.], [85., 0., 60.]];

pub fn color(share: f64) -> [u8; 3] {
    let along = share.clamp(0.0, 1.0) as f32 * (RAMP.len() - 1) as f32;
    let first = (along as usize).min(RAMP.len() - 2);
    Vec3::from(RAMP[first]).lerp(RAMP[first + 1].into(), along - first as f32).to_array().map(|channel| channel as u8)
}

/// The largest of 1, 2 and 5 times a power of ten that is no more than a value.
pub fn round_down(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    [5.0, 2.0].into_iter().find(|factor| factor * power <= value).unwrap_or(1.0) * power
}

impl Canvas {
    /// A bar of the colours, with a title above. Each tick is its share of the bar, and its label.
    pub fn legend(&mut self, corner: IVec2, title: &str, ticks: impl Iterator<Item = (f64, String)>) {
        for x in 0..BAR.x {
            self.fill(corner + IVec2::X * x, corner + IVec2::new(x + 1, BAR.y), color(f64::from(x) / f64::from(BAR.x)));
        }
        self.text(corner - LINE, title);
        for (share, label) in ticks {
            let at = corner + IVec2::new((share * f64::from(BAR.x)) as i32, BAR.y);
            self.line(at, at + IVec2::Y * 4, INK);
            self.text(at + IVec2::new(-4, 6), &label);
        }
    }

    /// Of a round number of metres, and no longer than `most` pixels. `scale` is in pixels a metre.
    pub fn scale_bar(&mut self, corner: IVec2, scale: f64, most: i32) {
        let metres = round_down(f64::from(most) / scale);
        self.fill(corner + IVec2::Y * 4, corner + IVec2::new((metres * scale).round() as i32, 8), INK);
        self.text(corner - LINE, &format!("{} m", metres as f32));
    }
}
