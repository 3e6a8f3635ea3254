//! ESRI ASCII grids: a header of names and numbers, and then the cells, row by row from the north.

use std::{collections::BTreeMap, str::FromStr};

use glam::DVec2;

use super::{check_count, raster::Raster};
use crate::{Error, Result};

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

/// ArcGIS writes decimal commas where the user's language does.
fn number<T: FromStr>(word: &str) -> Option<T> {
    word.parse().ok().or_else(|| word.replacen(',', ".", 1).parse().ok())
}

pub fn parse(text: &str) -> Result<Raster> {
    let unexpected = |word: &str, wanted: &str| {
        let line = 1 + text[..word.as_ptr().addr() - text.as_ptr().addr()].matches('\n').count();
        Error::File(format!(
            "line {line}: expected {wanted}, and found {:?}",
            word.chars().take(30).collect::<String>()
        ))
    };
    // MS-DOS ends a file with this.
    let mut words = text.trim_end_matches('\u{1a}').split_ascii_whitespace().peekable();
    let mut header = BTreeMap::new();
    while let Some(name) = words.next_if(|word| number::<f64>(word).is_none()) {
        let key = KEYS.into_iter().find(|key| name.to_ascii_lowercase().replace("centre", "center") == *key);
        let key = key.ok_or_else(|| unexpected(name, "a GeoTIFF, or a key of an ESRI ASCII grid such as `ncols`"))?;
        let word = words.next().unwrap_or(name);
        header.insert(key, number::<f64>(word).ok_or_else(|| unexpected(word, &format!("a number for `{key}`")))?);
    }
    let either = |key: &str, other: &str| {
        let value = header.get(key).or(header.get(other)).copied();
        value.ok_or_else(|| Error::File(format!("its header has no `{key}`, so it is no whole ESRI ASCII grid")))
    };
    let whole = |key: &str| match either(key, key)? {
        count if count.fract() == 0.0 && count >= 0.0 => Ok(count as u32),
        count => Err(Error::File(format!("`{key}` must be a whole number, not {count}"))),
    };
    let (count, spacing) =
        ([whole("ncols")?, whole("nrows")?], DVec2::new(either("cellsize", "dx")?, either("cellsize", "dy")?));
    check_count(count)?;
    let to_centre = |key: &str| if header.contains_key(key) { 0.5 } else { 0.0 };
    let first = DVec2::new(either("xllcorner", "xllcenter")?, either("yllcorner", "yllcenter")?)
        + DVec2::new(to_centre("xllcorner"), to_centre("yllcorner") + f64::from(count[1] - 1)) * spacing;

    let no_data = header.get("nodata_value").map_or(-9999.0, |&value| value as f32);
    let value = |word: &str| match number::<f64>(word).map(|value| value as f32) {
        Some(value) => Ok(if value == no_data { f32::NAN } else { value }),
        None => Err(unexpected(word, "a number")),
    };
    let (cells, [columns, rows]) = (count[0] as usize * count[1] as usize, count);
    let values = words.by_ref().take(cells).map(value).collect::<Result<Vec<_>>>()?;
    let found = values.len() + words.count();
    if found != cells {
        let cause =
            if found < cells { "it is cut short; export or copy it again" } else { "check `ncols` and `nrows`" };
        return Err(Error::File(format!("it has {found} values, and its header says {columns} × {rows}: {cause}")));
    }
    Ok(Raster { count, spacing, first, values, reference: Default::default() })
}
