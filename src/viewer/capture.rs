//! Saves pictures, movies and snapshots from the window, in the current folder. A browser offers them as downloads.

use std::path::PathBuf;

use crate::{
    Error, Gpu, Result, World,
    render::{
        Staging, Studio,
        movie::{Gif, Movie},
    },
};

/// A movie's frames in a second of the world's time, and the most pixels across it.
const FRAME_RATE: f64 = 25.0;
const MOVIE_WIDTH: u32 = 800;

#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    Picture,
    Snapshot,
    /// Starts one, or ends it.
    Movie,
}

#[derive(Default)]
pub struct Capture {
    /// What to save with the next frame.
    pub wanted: Vec<Saving>,
    filming: Option<Filming>,
}

struct Filming {
    path: PathBuf,
    movie: Box<dyn Movie>,
    studio: Studio,
    /// The playback's generation and the world's time at the last frame, and the frames that are owed since.
    last: (u64, f64),
    owed: f64,
}

/// The first that is not taken.
fn fresh_path(extension: &str) -> PathBuf {
    let mut paths = (1_u64..).map(|number| PathBuf::from(format!("rockfall-{number}.{extension}")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

fn written<T>(path: &std::path::Path, outcome: std::io::Result<T>) -> Result<T> {
    outcome.map_err(|error| Error::File(format!("cannot write {}: {error}", path.display())))
}

impl Capture {
    /// Comes with each frame, whose size in pixels it is given. Returns the last file that it has finished.
    pub async fn attend(
        &mut self,
        gpu: &Gpu,
        (world, generation): (&mut World, u64),
        staging: &Staging<'_>,
        size: [u32; 2],
    ) -> Result<Option<PathBuf>> {
        let mut saved = None;
        for saving in std::mem::take(&mut self.wanted) {
            saved = match saving {
                Saving::Picture => {
                    let (path, picture) = (fresh_path("png"), Studio::new(gpu, size)?.take(world, staging).await?);
                    written(&path, picture.save_png(&path)).map(|()| Some(path))?
                }
                Saving::Snapshot => {
                    let path = fresh_path("snap");
                    world.snapshot_async().await?.save(&path).map(|()| Some(path))?
                }
                Saving::Movie if self.filming.is_some() => self.finish()?,
                Saving::Movie => {
                    let size = size.map(|side| (side * size[0].min(MOVIE_WIDTH) / size[0]).max(1));
                    let (path, studio) = (fresh_path("gif"), Studio::new(gpu, size)?);
                    let movie = written(
                        &path,
                        crate::staged::Staged::create(&path).and_then(|file| Gif::start(file, size, FRAME_RATE)),
                    )?;
                    self.filming = Some(Filming {
                        path,
                        movie: Box::new(movie),
                        studio,
                        last: (generation, world.time()),
                        owed: 1.0,
                    });
                    None
                }
            };
        }
        if let Some(mut filming) = self.filming.take() {
            filming.add_frames((world, generation), staging).await?;
            self.filming = Some(filming);
        }
        Ok(saved)
    }

    pub fn is_filming(&self) -> bool {
        self.filming.is_some()
    }

    /// Ends the movie, if there is one.
    pub fn finish(&mut self) -> Result<Option<PathBuf>> {
        if let Some(Filming { path, movie, .. }) = self.filming.take() {
            return written(&path, movie.finish()).map(|()| Some(path));
        }
        Ok(None)
    }
}

impl Filming {
    /// A movie keeps the world's time, however slowly the window runs.
    async fn add_frames(&mut self, (world, generation): (&mut World, u64), staging: &Staging<'_>) -> Result<()> {
        let (before, then) = std::mem::replace(&mut self.last, (generation, world.time()));
        if before == generation {
            self.owed += ((world.time() - then) * FRAME_RATE).clamp(0.0, FRAME_RATE);
        } else {
            self.studio.forget_world();
        }
        if self.owed >= 1.0 {
            let picture = self.studio.take(world, staging).await?;
            (0..self.owed as u32).try_for_each(|_| written(&self.path, self.movie.add(&picture)))?;
            self.owed = self.owed.fract();
        }
        Ok(())
    }
}
