//! Text files as editors save them: UTF-8 or UTF-16, with or without a byte-order mark.

use std::{fs::File, io::Read, path::Path};

use crate::{Error, Result, memory};

/// Bytes in one file. It also ends the reading of a stream that has no end.
const LONGEST: u64 = 1 << 31;

/// Reads a file. Bytes that are not text become U+FFFD, since old tools leave them in comments.
pub fn read(path: &Path) -> Result<String> {
    Ok(decode(&bytes(path)?))
}

/// Reads a file that need not be text.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause: &dyn std::fmt::Display| Error::File(format!("cannot read {}: {cause}", path.display()));
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return Err(unreadable(&"it has not been given to the page, and a browser has no disk to look on"));
    }
    let file = File::open(path).map_err(|error| unreadable(&error))?;
    let mut bytes = Vec::new();
    let listed = file.metadata().map_or(0, |metadata| metadata.len());
    if listed <= LONGEST {
        memory::ensure("a file", listed)?;
        bytes.reserve_exact(listed as usize);
        file.take(LONGEST + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&error))?;
    }
    if listed.max(bytes.len() as u64) > LONGEST {
        return Err(unreadable(&"it is larger than 2 GiB"));
    }
    Ok(bytes)
}

pub fn decode(bytes: &[u8]) -> String {
    // A byte-order mark overrides this. With none, UTF-16 shows in the zero byte of its first character.
    let unmarked = match bytes {
        [1..=255, 0, ..] => encoding_rs::UTF_16LE,
        [0, 1..=255, ..] => encoding_rs::UTF_16BE,
        _ => encoding_rs::UTF_8,
    };
    let (text, ..) = unmarked.decode(bytes);
    // A newline of one byte, added to UTF-16, ends it in half a character.
    without_mark(&text).trim_end_matches(char::REPLACEMENT_CHARACTER).into()
}

/// Drops a leading byte-order mark.
pub fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Lines that end in LF, CRLF or, as on old Macs, CR.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}
