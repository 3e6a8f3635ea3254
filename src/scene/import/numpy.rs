//! Tables of numbers in NumPy's files. The crates that read them would make every build need a C compiler.

use std::io::{Cursor, Read};

use crate::scene::limits;

type Parsed<T> = Result<T, String>;

/// The numbers row by row, and how many a row has. Of a `.npz`, the arrays of these names stand side by side; the first
/// must be there.
pub fn rows(bytes: &[u8], names: [&str; 3]) -> Parsed<(Vec<f64>, usize)> {
    if !bytes.starts_with(b"PK") {
        return array(bytes);
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| error.to_string())?;
    let mut parts = Vec::new();
    for (name, width) in names.into_iter().zip([3, 1, 3]) {
        match archive.by_name(&format!("{name}.npy")) {
            Err(zip::result::ZipError::FileNotFound) if !parts.is_empty() => {}
            Err(zip::result::ZipError::FileNotFound) => return Err(format!("it has no array named `{name}`")),
            file => match array(file.map_err(|error| error.to_string())?) {
                Ok((numbers, found)) if found == width => parts.push((name, numbers, width)),
                Ok((_, found)) => return Err(format!("`{name}` has {found} columns, and needs {width}")),
                Err(problem) => return Err(format!("`{name}`: {problem}")),
            },
        }
    }
    let count = parts[0].1.len() / parts[0].2;
    if let Some((name, numbers, width)) = parts.iter().find(|(_, numbers, width)| numbers.len() != count * width) {
        return Err(format!("`{name}` has {} rows, and `{}` has {count}", numbers.len() / width, names[0]));
    }
    let row = |index: usize| parts.iter().flat_map(move |(_, numbers, width)| &numbers[index * width..][..*width]);
    Ok(((0..count).flat_map(row).copied().collect(), parts.iter().map(|part| part.2).sum()))
}

/// A `.npy` file is a mark, a version, the length of a header that is a Python dictionary, and the numbers.
fn array(mut reader: impl Read) -> Parsed<(Vec<f64>, usize)> {
    let mut take = |count: usize| {
        let mut bytes = Vec::new();
        reader.by_ref().take(count as u64).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        if bytes.len() == count { Ok(bytes) } else { Err("it is cut short".to_owned()) }
    };
    let length_bytes = if take(8)?[6] == 1 { 2 } else { 4 };
    let length = take(length_bytes)?.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    let header = String::from_utf8_lossy(&take(length.min(1 << 16))?).replace(' ', "");
    let between = |start: &str, end: char| Some(header.split_once(start)?.1.split_once(end)?.0);
    let shape = between("'shape':(", ')').ok_or("it has no header of NumPy's")?;
    let (count, width) = match shape.split_terminator(',').map(str::parse::<u64>).collect::<Vec<_>>()[..] {
        [Ok(count @ ..=limits::PARTICLES)] => (count as usize, 1),
        [Ok(count @ ..=limits::PARTICLES), Ok(width @ 1..=16)] => (count as usize, width as usize),
        _ => return Err(format!("an array of shape ({shape}) is not a row for each of up to 2²⁵ particles")),
    };
    let (size, widen): (usize, fn(&[u8]) -> f64) = match between("'descr':'", '\'') {
        Some("<f8") => (8, bytemuck::pod_read_unaligned),
        Some("<f4") => (4, |bytes| bytemuck::pod_read_unaligned::<f32>(bytes).into()),
        Some("<i8") => (8, |bytes| bytemuck::pod_read_unaligned::<i64>(bytes) as f64),
        Some("<i4") => (4, |bytes| bytemuck::pod_read_unaligned::<i32>(bytes).into()),
        kind => return Err(format!("its type is {}; save it as float64", kind.unwrap_or("a record"))),
    };
    let (bytes, by_columns) = (take(count * width * size)?, header.contains("'fortran_order':True"));
    let number =
        |at: usize| widen(&bytes[size * if by_columns { at % width * count + at / width } else { at }..][..size]);
    Ok(((0..count * width).map(number).collect(), width))
}
