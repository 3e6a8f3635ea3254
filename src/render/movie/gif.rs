//! A looping GIF. Each frame holds only the pixels that have changed, with a palette made for them.

use std::io::{self, BufWriter, IntoInnerError};

use color_quant::NeuQuant;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::Movie;
use crate::{Picture, staged::Staged};

/// The index that leaves a pixel as it was. The others are colours.
const UNCHANGED: u8 = 255;
/// A pixel is drawn again once a channel has moved this far, of 255.
const NOTICEABLE: u8 = 4;
/// One that its frame's palette missed by this much is tried again in the next, so that it leaves no ghost.
const BLEMISH: u8 = 7;
/// Pixels that a palette is learned from, and a large prime that scatters them over the picture.
const SAMPLES: usize = 30_000;
const SCATTER: usize = 104_729;
/// Bayer's thresholds, which break up bands in the sky. They stay in place from frame to frame, so they do not shimmer.
const DITHER: [[i8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

pub struct Gif {
    encoder: Encoder<BufWriter<Staged>>,
    /// Each pixel's true colour when it was last drawn.
    drawn: Vec<Option<[u8; 3]>>,
    frames: u64,
    per_second: f64,
}

impl Gif {
    /// Frames a second. Players slow down a GIF that has more.
    #[cfg(feature = "cli")]
    pub const FASTEST: f64 = 50.0;

    pub fn start(file: Staged, [width, height]: [u32; 2], per_second: f64) -> io::Result<Self> {
        let mut encoder = Encoder::new(BufWriter::new(file), width as u16, height as u16, &[]).map_err(plain)?;
        encoder.set_repeat(Repeat::Infinite).map_err(plain)?;
        Ok(Self { encoder, drawn: vec![None; (width * height) as usize], frames: 0, per_second })
    }

    /// A GIF counts time in hundredths of a second; rounding each frame's start keeps the error from adding up.
    fn next_delay(&mut self) -> u16 {
        let start = |frame: u64| (100.0 * frame as f64 / self.per_second).round();
        let delay = start(self.frames + 1) - start(self.frames);
        self.frames += 1;
        delay as u16
    }
}

impl Movie for Gif {
    fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let (pixels, [width, height]) = (picture.pixels(), picture.size().map(|side| side as usize));
        let within = |limit: u8, a: [u8; 3], b: [u8; 3]| a.iter().zip(b).all(|(a, b)| a.abs_diff(b) < limit);
        let changed: Vec<_> = (0..pixels.len())
            .filter(|&at| !self.drawn[at].is_some_and(|old| within(NOTICEABLE, old, pixels[at])))
            .collect();

        let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, 255];
        let (mut indices, mut palette) = (vec![UNCHANGED; pixels.len()], Vec::new());
        if !changed.is_empty() {
            let sample = |number: usize| opaque(pixels[changed[number * SCATTER % changed.len()]]);
            let colors = NeuQuant::new(1, UNCHANGED.into(), &(0..SAMPLES).flat_map(sample).collect::<Vec<_>>());
            palette = colors.color_map_rgb();
            for at in changed {
                let nudge = (DITHER[at / width % 4][at % width % 4] - 7) / 3;
                let dithered = pixels[at].map(|channel| channel.saturating_add_signed(nudge));
                let index = colors.index_of(&opaque(dithered));
                let true_enough = within(BLEMISH, palette.as_chunks().0[index], pixels[at]);
                (indices[at], self.drawn[at]) = (index as u8, true_enough.then_some(pixels[at]));
            }
        }
        palette.resize(3 * 256, 0);
        let mut frame = Frame::from_palette_pixels(width as u16, height as u16, indices, palette, Some(UNCHANGED));
        (frame.delay, frame.dispose) = (self.next_delay(), DisposalMethod::Keep);
        self.encoder.write_frame(&frame).map_err(plain)
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.encoder.into_inner().map_err(plain)?.into_inner().map_err(IntoInnerError::into_error)?.finish()
    }
}

fn plain(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
