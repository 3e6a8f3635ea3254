//! ParaView's .pvd: an index to a folder of .vtp files, one a frame.

mod points;

use std::{
    fmt::Write as _,
    fs::{self, File},
    io::{self, BufWriter, IntoInnerError, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::{Frame, FrameWriter, Plan, spool::BUFFER_BYTES};
use crate::staged::{Publish, Staged, UNFINISHED};

struct Pvd {
    index: BufWriter<Staged>,
    folder: PathBuf,
    /// The folder's name as XML.
    link: String,
    /// Each frame's file followed by where it starts. They wait here so that a killed run leaves nothing.
    waiting: BufWriter<File>,
    frames: u64,
}

fn folder_name(index: &Path) -> Option<String> {
    let stem = index.file_stem()?.to_str().filter(|stem| !stem.contains(char::is_control))?;
    Some(format!("{stem}_frames"))
}

/// The files beside it that writing `output` may replace or remove. Only a .pvd has any.
pub fn earlier_frame_files(output: &Path) -> Vec<PathBuf> {
    let is_index = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pvd"));
    let folder = folder_name(output).filter(|_| is_index).and_then(|name| output.with_file_name(name).read_dir().ok());
    let is_frame = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().is_ok_and(|frame| file_name(frame) == name)
    };
    folder.into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_frame).collect()
}

pub fn start(file: Staged, plan: &Plan) -> io::Result<Box<dyn FrameWriter>> {
    let name = folder_name(plan.path);
    let name = name.ok_or_else(|| io::Error::other("its name must be plain text, to be written in XML"))?;
    let folder = std::path::absolute(plan.path.with_file_name(&name))?;
    if folder.symlink_metadata().is_ok() && !folder.is_dir() {
        return Err(io::Error::other(format!("its frames go in {name}, which is not a folder")));
    }
    let waiting = BufWriter::with_capacity(BUFFER_BYTES, file.scratch()?);
    let mut index = BufWriter::new(file);
    writeln!(index, "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>")?;
    Ok(Box::new(Pvd { index, folder, link: as_xml(&name), waiting, frames: 0 }))
}

impl FrameWriter for Pvd {
    fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let start = self.waiting.stream_position()?;
        points::write(&mut self.waiting, frame)?;
        self.waiting.write_all(&start.to_ne_bytes())?;
        let (time, folder, file) = (frame.time, &self.link, file_name(self.frames));
        self.frames += 1;
        writeln!(self.index, "<DataSet timestep=\"{time}\" part=\"0\" file=\"{folder}/{file}\"/>")
    }

    fn takes_stresses(&self) -> bool {
        true
    }

    fn complete(self: Box<Self>) -> io::Result<Publish> {
        let Self { mut index, folder, waiting, frames, .. } = *self;
        // An existing folder may be a link to another disk.
        let near = folder.parent().filter(|_| !folder.is_dir()).unwrap_or(&folder);
        let stage = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(near)?;
        unpack(waiting.into_inner().map_err(IntoInnerError::into_error)?, frames, stage.path())?;
        writeln!(index, "</Collection>\n</VTKFile>")?;
        let publish_index = index.into_inner().map_err(IntoInnerError::into_error)?.complete()?;
        Ok(Box::new(move || {
            fs::create_dir_all(&folder)?;
            let mut names = (0..frames).map(file_name);
            names.try_for_each(|name| fs::rename(stage.path().join(&name), folder.join(&name)))?;
            publish_index()?;
            // The further frames of an earlier, longer run go. Any other file in the folder stays.
            let _ = (frames..).try_for_each(|frame| fs::remove_file(folder.join(file_name(frame))));
            Ok(())
        }))
    }
}

/// Works from the last frame back, cutting each off `waiting`, so that no more disk is needed.
fn unpack(mut waiting: File, frames: u64, folder: &Path) -> io::Result<()> {
    for frame in (0..frames).rev() {
        let mut start = [0; 8];
        let end = waiting.seek(SeekFrom::End(-8))?;
        waiting.read_exact(&mut start)?;
        let start = waiting.seek(SeekFrom::Start(u64::from_ne_bytes(start)))?;
        io::copy(&mut (&waiting).take(end - start), &mut File::create_new(folder.join(file_name(frame)))?)?;
        waiting.set_len(start)?;
    }
    Ok(())
}

fn file_name(frame: u64) -> String {
    format!("frame_{frame:06}.vtp")
}

/// For the value of an attribute.
fn as_xml(text: &str) -> String {
    text.chars().fold(String::new(), |mut xml, letter| {
        let _ = match letter {
            '&' | '<' | '>' | '"' => write!(xml, "&#{};", u32::from(letter)),
            _ => xml.write_char(letter),
        };
        xml
    })
}
