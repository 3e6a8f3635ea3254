//! GeoTIFF files: a band of heights to read, and bands on the same grid to write.

use std::io::Cursor;

use glam::DVec2;
use tiff::{
    ColorType, TiffError, TiffResult,
    decoder::{Decoder, DecodingResult, Limits},
    encoder::{Compression, DeflateLevel, TiffEncoder, colortype},
    tags::{PhotometricInterpretation, SampleFormat, Tag},
};

use super::{
    Heightfield, check_count,
    raster::{Raster, Reference},
};
use crate::{Error, Result};

/// GDAL's XML, which has each band's name, scale and offset.
const METADATA: Tag = Tag::Unknown(42112);
/// A GeoTIFF key, and its two values.
const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
/// What is written where the ground has a hole.
const NO_DATA: f32 = -9999.0;

type File<'a> = Decoder<Cursor<&'a [u8]>>;

fn unreadable(error: TiffError) -> Error {
    Error::File(match error {
        TiffError::UnsupportedError(cause) => format!(
            "this kind of TIFF cannot be read ({cause}); save it with no colour table, as \
             `gdal_translate -ot Float32 -co COMPRESS=DEFLATE` does"
        ),
        cause => format!("it is cut short or damaged ({cause}); export or copy it again"),
    })
}

/// Empty if the tag is absent.
fn numbers(file: &mut File, tag: Tag) -> Result<Vec<f64>> {
    file.find_tag(tag).and_then(|value| value.map_or(Ok(Vec::new()), |value| value.into_f64_vec())).map_err(unreadable)
}

fn text(file: &mut File, tag: Tag) -> String {
    file.get_tag_ascii_string(tag).unwrap_or_default()
}

pub fn read(bytes: &[u8]) -> Result<Raster> {
    // The count of cells is checked before they are read, and no tile need be larger than the largest grid.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 8 * crate::scene::limits::TERRAIN_CELLS as usize;
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let mut file = Decoder::new(Cursor::new(bytes)).map_err(unreadable)?.with_limits(limits);
    let count: [u32; 2] = file.dimensions().map_err(unreadable)?.into();
    check_count(count)?;
    if !matches!(file.colortype().map_err(unreadable)?, ColorType::Gray(8..)) {
        return Err(Error::File(
            "it is a picture or has several bands; pick one band of values, as `gdal_translate -b 1` does".into(),
        ));
    }
    let keys: Vec<u16> = file.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(unreadable)?.unwrap_or_default();
    let reference = Reference {
        keys: keys.as_chunks().0.iter().skip(1).copied().collect(),
        numbers: numbers(&mut file, Tag::GeoDoubleParamsTag)?,
        // Keys point into it by the byte, and only ASCII can be written.
        text: text(&mut file, Tag::GeoAsciiParamsTag)
            .bytes()
            .map(|byte| if byte.is_ascii() { byte.into() } else { '?' })
            .collect(),
    };
    let (corner, step) = placement(&mut file)?;
    let mut first = corner + step * if reference.get(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
    let mut values = values(&mut file)?;
    if values.len() != count[0] as usize * count[1] as usize {
        return Err(Error::File(
            "its samples are of a size that cannot be read; save them as `gdal_translate -ot Float32` does".into(),
        ));
    }
    if step.y > 0.0 {
        values = values.rchunks(count[0] as usize).flatten().copied().collect();
        first.y += step.y * f64::from(count[1] - 1);
    }
    Ok(Raster { count, spacing: step.abs(), first, values, reference })
}

/// The east and north of the raster's own (0, 0), and how they change from one column and one row to the next.
fn placement(file: &mut File) -> Result<(DVec2, DVec2)> {
    let [matrix, scale, ties] =
        [Tag::ModelTransformationTag, Tag::ModelPixelScaleTag, Tag::ModelTiepointTag].map(|tag| numbers(file, tag));
    let (corner, step, turn) = match (&matrix?[..], &scale?[..], &ties?[..]) {
        (&[a, b, _, east, c, d, _, north, ..], ..) => (DVec2::new(east, north), DVec2::new(a, d), b.abs() + c.abs()),
        (_, &[x, y, ..], &[column, row, _, east, north, _]) => {
            (DVec2::new(east - column * x, north + row * y), DVec2::new(x, -y), 0.0)
        }
        _ => {
            return Err(Error::File(
                "it does not say where its grid lies; give it a place in metres, as `gdalwarp` does".into(),
            ));
        }
    };
    if turn > 1e-9 * step.x.abs() || step.x <= 0.0 {
        return Err(Error::File(
            "its grid is turned or mirrored; resample it with north up, as `gdalwarp` does".into(),
        ));
    }
    Ok((corner, step))
}

fn values(file: &mut File) -> Result<Vec<f32>> {
    let metadata = text(file, METADATA);
    let item =
        |role: &str| metadata.split_once(&format!("role=\"{role}\">"))?.1.split('<').next()?.trim().parse::<f64>().ok();
    let (scale, offset) = (item("scale").unwrap_or(1.0), item("offset").unwrap_or(0.0));
    let no_data = text(file, Tag::GdalNodata).trim().parse::<f64>().ok();
    macro_rules! convert {
        ($($variant:ident: $type:ty),*) => {
            match file.read_image().map_err(unreadable)? {
                $(DecodingResult::$variant(samples) => {
                    // It is written in decimals, which a float of few digits does not equal.
                    let no_data = no_data.map(|value| if <$type>::MAX as f64 > 1e30 { value as $type as f64 } else { value });
                    samples.into_iter().map(|own| if Some(own as f64) == no_data { f32::NAN } else { (own as f64 * scale + offset) as f32 }).collect()
                })*
                DecodingResult::F16(_) => Vec::new(),
            }
        };
    }
    Ok(convert!(U8: u8, U16: u16, U32: u32, U64: u64, I8: i8, I16: i16, I32: i32, I64: i64, F32: f32, F64: f64))
}

struct FourBands;

impl colortype::ColorType for FourBands {
    type Inner = f32;
    const TIFF_VALUE: PhotometricInterpretation = PhotometricInterpretation::BlackIsZero;
    const BITS_PER_SAMPLE: &[u16] = &[32; 4];
    const SAMPLE_FORMAT: &[SampleFormat] = &[SampleFormat::IEEEFP; 4];

    fn horizontal_predict(row: &[f32], result: &mut Vec<f32>) {
        result.extend_from_slice(row);
    }
}

/// The bytes of a file on a height field's grid and in its reference system. Each band is a name and a unit, and NaN is no data.
pub fn write(field: &Heightfield, bands: [(&str, &str); 4], cells: &[[f32; 4]]) -> TiffResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
    let mut image = encoder.new_image::<FourBands>(field.count.x, field.count.y)?;
    let (tags, Reference { keys, numbers, text }) = (image.encoder(), &*field.reference);
    let corner = field.east_north([0, 0]) + field.spacing * DVec2::new(-0.5, 0.5);
    tags.write_tag(Tag::ExtraSamples, &[0_u16; 3][..])?;
    tags.write_tag(Tag::ModelPixelScaleTag, &field.spacing.extend(0.0).to_array()[..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..])?;
    let mut keys: Vec<_> = keys.iter().copied().filter(|key| key[0] != RASTER_TYPE).collect();
    if !keys.is_empty() {
        keys.push([RASTER_TYPE, 0, 1, PIXEL_IS_AREA]);
        keys.sort_unstable();
        keys.insert(0, [1, 1, 0, keys.len() as u16]);
        tags.write_tag(Tag::GeoKeyDirectoryTag, keys.as_flattened())?;
    }
    if !numbers.is_empty() {
        tags.write_tag(Tag::GeoDoubleParamsTag, &numbers[..])?;
    }
    if !text.is_empty() {
        tags.write_tag(Tag::GeoAsciiParamsTag, text.as_str())?;
    }
    let items = bands.iter().enumerate().map(|(band, (name, unit))| {
        format!(
            "<Item name=\"DESCRIPTION\" sample=\"{band}\" role=\"description\">{name}</Item>\
             <Item name=\"UNITTYPE\" sample=\"{band}\" role=\"unittype\">{unit}</Item>"
        )
    });
    tags.write_tag(METADATA, format!("<GDALMetadata>{}</GDALMetadata>", items.collect::<String>()).as_str())?;
    tags.write_tag(Tag::GdalNodata, NO_DATA.to_string().as_str())?;
    let samples: Vec<_> = cells.as_flattened().iter().map(|&own| if own.is_nan() { NO_DATA } else { own }).collect();
    image.write_data(&samples)?;
    Ok(bytes.into_inner())
}
