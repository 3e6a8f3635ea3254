//! A white picture to draw maps on. Points are in pixels from the top left, and what lies outside is dropped.

use std::convert::Infallible;

use embedded_graphics::{
    mono_font::{MonoTextStyle, iso_8859_1::FONT_7X14},
    pixelcolor::Rgb888,
    prelude::*,
    primitives::{Line, PrimitiveStyle, Rectangle},
    text::{Baseline, Text},
};
use glam::IVec2;

use crate::Picture;

pub const INK: [u8; 3] = [30; 3];

pub struct Canvas {
    size: IVec2,
    pixels: Vec<[u8; 3]>,
}

fn point(at: IVec2) -> Point {
    at.to_array().into()
}

fn rgb([red, green, blue]: [u8; 3]) -> Rgb888 {
    Rgb888::new(red, green, blue)
}

impl Canvas {
    pub fn new(size: IVec2) -> Self {
        Self { size, pixels: vec![[255; 3]; size.as_usizevec2().element_product()] }
    }

    /// From one corner up to the other, and one pixel at least.
    pub fn fill(&mut self, low: IVec2, high: IVec2, color: [u8; 3]) {
        let Ok(()) = self.fill_solid(&Rectangle::with_corners(point(low), point((high - 1).max(low))), rgb(color));
    }

    pub fn line(&mut self, from: IVec2, to: IVec2, color: [u8; 3]) {
        let Ok(()) =
            Line::new(point(from), point(to)).into_styled(PrimitiveStyle::with_stroke(rgb(color), 1)).draw(self);
    }

    /// Letters beyond Latin-1 come out as question marks.
    pub fn text(&mut self, corner: IVec2, text: &str) {
        let Ok(_) = Text::with_baseline(text, point(corner), MonoTextStyle::new(&FONT_7X14, rgb(INK)), Baseline::Top)
            .draw(self);
    }

    pub fn into_picture(self) -> Picture {
        Picture::new(self.size.as_uvec2().into(), self.pixels)
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        self.size.as_uvec2().to_array().into()
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let bounds = self.bounding_box();
        for Pixel(at, color) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            self.pixels[at.y as usize * self.size.x as usize + at.x as usize] = [color.r(), color.g(), color.b()];
        }
        Ok(())
    }
}
