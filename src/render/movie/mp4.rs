//! An MP4, encoded by the `ffmpeg` on the path.

use std::{
    fs::{self, File},
    io::{self, Write},
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

use super::Movie;
use crate::{Picture, staged::Staged};

/// What every player shows: even sides, 4:2:0, and colours that say which standard they follow.
const ENCODING: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart";
const MOVIE: &str = "movie.mp4";
const LOG: &str = "errors.txt";

pub struct Mp4 {
    ffmpeg: Process,
    /// ffmpeg writes here, since it must seek and the output may be a pipe.
    folder: TempDir,
    file: Staged,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // Killing fails only if it has ended already.
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Mp4 {
    pub fn start(file: Staged, [width, height]: [u32; 2], per_second: f64) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("rockfall-").tempdir()?;
        let input =
            format!("-v error -f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {per_second}");
        let mut command = Command::new("ffmpeg");
        command.args(input.split(' ')).args(["-i", "-"]).args(ENCODING.split(' ')).arg(folder.path().join(MOVIE));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(File::create(folder.path().join(LOG))?);
        // Out of reach of the terminal's Ctrl-C, so that it ends only when its input does.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        }
        let ffmpeg = command.spawn().map_err(|error| {
            io::Error::other(format!("an MP4 needs ffmpeg, which did not start: {error}. Install it, or write a .gif"))
        })?;
        Ok(Self { ffmpeg: Process(ffmpeg), folder, file })
    }

    /// Closes ffmpeg's input and waits for it. If it failed, the error is in its own words.
    fn end(&mut self) -> io::Result<()> {
        let status = self.ffmpeg.0.wait()?;
        if status.success() {
            return Ok(());
        }
        let said = fs::read(self.folder.path().join(LOG))?;
        Err(io::Error::other(format!("ffmpeg failed ({status}): {}", String::from_utf8_lossy(&said).trim())))
    }
}

impl Movie for Mp4 {
    fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let input = self.ffmpeg.0.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(picture.pixels().as_flattened()).or_else(|error| self.end().and(Err(error)))
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.end()?;
        io::copy(&mut File::open(self.folder.path().join(MOVIE))?, &mut self.file)?;
        self.file.finish()
    }
}
