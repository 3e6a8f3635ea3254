//! Pictures in a row, written as they come.

mod gif;
#[cfg(feature = "cli")]
mod mp4;

use std::io;

pub use self::gif::Gif;
#[cfg(feature = "cli")]
pub use self::mp4::Mp4;
use super::Picture;

pub trait Movie {
    /// Every picture has the size that the movie was started with.
    fn add(&mut self, picture: &Picture) -> io::Result<()>;

    /// Gives the file its name. A movie that is dropped leaves nothing.
    fn finish(self: Box<Self>) -> io::Result<()>;
}
