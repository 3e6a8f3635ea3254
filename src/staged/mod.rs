//! Output files that take their name only once they are whole.

use std::{
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, TempPath};

/// How the name of an unfinished file starts.
pub const UNFINISHED: &str = ".rockfall-";

/// Gives a finished output its name. Several can be finished first, so that if one fails none replaces anything.
pub type Publish = Box<dyn FnOnce() -> io::Result<()>>;

/// A file in the making. Dropping it unfinished leaves an earlier file of its name as it was.
pub struct Staged {
    file: File,
    /// `None` for a pipe or device, which is written directly.
    target: Option<PathBuf>,
    /// `None` where a file can have no name at all, so that not even a killed process leaves it behind.
    temporary: Option<TempPath>,
}

impl Staged {
    pub fn create(path: &Path) -> io::Result<Self> {
        let earlier = match fs::metadata(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            found => found.ok(),
        };
        if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
            return Ok(Self { file: File::options().write(true).open(path)?, target: None, temporary: None });
        }
        // A link stays a link: what it points to is replaced.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let (file, temporary) = match nameless::create(folder_of(&target)) {
            Some(file) => (file, None),
            None => {
                let (file, temporary) = beside(&target, |path| File::create_new(path))?.into_parts();
                (file, Some(temporary))
            }
        };
        if let Some(earlier) = earlier {
            file.set_permissions(earlier.permissions())?;
        }
        Ok(Self { file, target: Some(target), temporary })
    }

    /// A file for working data, which vanishes when closed. It is on the same disk, as `/tmp` may be memory.
    #[cfg(feature = "cli")]
    pub fn scratch(&self) -> io::Result<File> {
        self.target.as_deref().map_or_else(tempfile::tempfile, |target| tempfile::tempfile_in(folder_of(target)))
    }

    /// Does all that a full disk can refuse.
    pub fn complete(self) -> io::Result<Publish> {
        let Self { file, target: Some(target), temporary } = self else { return Ok(Box::new(|| Ok(()))) };
        file.sync_data()?;
        let temporary = match temporary {
            Some(temporary) => temporary,
            None => beside(&target, |path| nameless::link(&file, path))?.into_temp_path(),
        };
        Ok(Box::new(|| Ok(temporary.persist(target)?)))
    }

    pub fn finish(self) -> io::Result<()> {
        self.complete()?()
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Staged {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn beside<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(UNFINISHED).make_in(folder_of(target), make)
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::{fs::File, io, os::fd::AsRawFd, path::Path};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// `None` on a file system without `O_TMPFILE`, or with no `/proc` to link from.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        Path::new(&handle(&file)).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::{fs::File, io, path::Path};

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
