//! Keeps a command's outputs off the files that it reads.

use std::path::{Path, PathBuf};

use super::failure::{Failure, Result};

/// Refuses an output that is one of `inputs`, by any spelling or through a link.
pub fn protect(inputs: &[PathBuf], outputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    for output in outputs {
        let output = output.as_ref();
        if let Some(input) = inputs.iter().find(|input| same_plain_file(input, output)) {
            let (output, input) = (output.display(), input.display());
            return Err(Failure::BadInput(format!("the output {output} would replace the input {input}")));
        }
    }
    Ok(())
}

/// A pipe or device is never replaced, and opening one to compare it could block.
fn same_plain_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}
