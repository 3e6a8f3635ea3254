//! The frame of a snapshot: a header, named sections and a checksum. Every version keeps the header and checksum.

use std::io::{self, Read};

const MAGIC: &[u8; 8] = b"ROCKSNAP";
const VERSION: u32 = 1;
/// The magic, the version, and the length of the whole.
const HEADER: usize = 20;
const CHECKSUM: usize = 4;

pub struct Section<'a> {
    /// Of up to 8 bytes.
    pub name: &'a str,
    /// A reader that does not know it must refuse the snapshot.
    pub required: bool,
    pub content: &'a [u8],
}

pub fn join(sections: &[Section]) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 8]].concat();
    bytes.reserve(sections.iter().map(|section| 20 + section.content.len()).sum::<usize>() + CHECKSUM);
    for Section { name, required, content } in sections {
        bytes.extend(name.bytes().chain([0; 8]).take(8));
        bytes.extend(u32::from(*required).to_le_bytes());
        bytes.extend((content.len() as u64).to_le_bytes());
        bytes.extend_from_slice(content);
    }
    let length = (bytes.len() + CHECKSUM) as u64;
    bytes[12..HEADER].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The version and the length.
fn header(bytes: &[u8]) -> Option<(u32, u64)> {
    let (version, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    Some((u32::from_le_bytes(*version), u64::from_le_bytes(*rest.first_chunk()?)))
}

/// Reads no further than `verify` needs, so that a wrong file of any size costs nothing.
pub fn read(mut source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.by_ref().take(HEADER as u64).read_to_end(&mut bytes)?;
    source.take(header(&bytes).map_or(0, |(_, length)| length)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// It must have the sections `always`, and may require those `sometimes`. The error goes on from the snapshot's name.
pub fn verify(bytes: &[u8], always: &[&str], sometimes: &[&str]) -> Result<(), String> {
    let has = bytes.len() as u64;
    let Some((version, length)) = header(bytes) else {
        let begins_well = bytes.iter().zip(MAGIC).all(|(byte, magic)| byte == magic);
        return Err(if begins_well {
            format!("is cut short at {has} bytes")
        } else {
            "is no Rockfall snapshot".into()
        });
    };
    if has < length {
        return Err(format!("is cut short: it has {has} of {length} bytes"));
    }
    let (body, checksum) = bytes.split_at(bytes.len() - CHECKSUM);
    if has > length || body.len() < HEADER || crc32fast::hash(body).to_le_bytes() != checksum {
        return Err("is damaged: its checksum does not match".into());
    }
    if version != VERSION {
        return Err(format!("is of format version {version}, and this release reads {VERSION}; it needs a newer one"));
    }
    let mut rest = &body[HEADER..];
    while !rest.is_empty() {
        let Section { name, required, .. } = take(&mut rest).ok_or("is damaged: a section is malformed")?;
        if required && !always.contains(&name) && !sometimes.contains(&name) {
            return Err(format!("has a {name:?} section, which needs a newer release"));
        }
    }
    match always.iter().find(|&&name| sections(bytes).all(|section| section.name != name)) {
        Some(name) => Err(format!("is damaged: it has no {name:?} section")),
        None => Ok(()),
    }
}

/// Of bytes that have been verified.
pub fn sections(bytes: &[u8]) -> impl Iterator<Item = Section<'_>> {
    let mut rest = &bytes[HEADER..bytes.len() - CHECKSUM];
    std::iter::from_fn(move || take(&mut rest))
}

fn take<'a>(bytes: &mut &'a [u8]) -> Option<Section<'a>> {
    let (name, rest) = bytes.split_first_chunk::<8>()?;
    let (flags, rest) = rest.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (content, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    *bytes = rest;
    let name = str::from_utf8(name).ok()?.trim_end_matches('\0');
    Some(Section { name, required: u32::from_le_bytes(*flags) & 1 == 1, content })
}
