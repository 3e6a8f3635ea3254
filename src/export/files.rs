//! Choosing a file's format, starting it, and naming it in errors.

use std::{collections::HashSet, io, path::Path};

use crate::{Error, Result, staged::Staged};

/// Picks from `formats` by a file's extension.
pub fn format<T: Copy>(path: &Path, formats: &[(&str, T)]) -> Result<T> {
    let extension = path.extension().unwrap_or_default();
    let format = formats.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).ok_or_else(|| {
        let known: Vec<_> = formats.iter().map(|(known, _)| format!(".{known}")).collect();
        Error::File(format!("{}: unknown format; the name must end in {}", path.display(), known.join(" or ")))
    })?;
    Ok(format.1)
}

/// Starts a file. This comes before the work, so that a wrong path wastes none.
pub fn create(path: &Path) -> Result<Staged> {
    created(path, Staged::create(path))
}

pub fn created<T>(path: &Path, outcome: io::Result<T>) -> Result<T> {
    outcome.map_err(|error| {
        let full = matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
        let failure = if full { Error::Write } else { Error::File };
        failure(format!("cannot create {}: {error}", path.display()))
    })
}

pub fn written<T>(path: &Path, outcome: io::Result<T>) -> Result<T> {
    outcome.map_err(|error| Error::Write(format!("cannot write {}: {error}", path.display())))
}

pub fn all_different<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths {
        if !seen.insert(std::path::absolute(path).unwrap_or_else(|_| path.into())) {
            return Err(Error::File(format!("two outputs both name {}", path.display())));
        }
    }
    Ok(())
}
