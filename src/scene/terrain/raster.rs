//! What a survey file holds, whatever its format, and the checks that it is a map in metres.

use std::{path::Path, sync::Arc};

use glam::DVec2;

use super::{Heightfield, ascii_grid};
use crate::{Error, Result, scene::text};

/// GeoTIFF's keys, and the values that matter here.
pub const MODEL_TYPE: u16 = 1024;
const PROJECTION_CITATION: u16 = 3073;
const LINEAR_UNITS: u16 = 3076;
const GEOGRAPHIC: u16 = 2;
const USER_DEFINED: u16 = 32767;
const METRE: u16 = 9001;
/// The tag whose text a key may point into.
const TEXT_TAG: u16 = 34737;

const REPROJECT: &str = "reproject it to a system in metres, as `gdalwarp -t_srs` or QGIS's Warp does";

/// A map's reference system, as GeoTIFF spells it. It is empty if that is not known.
#[derive(Default, Clone)]
pub struct Reference {
    /// Each is a key, the tag that has its value or zero, a count, and the value or its index in that tag.
    pub keys: Vec<[u16; 4]>,
    pub numbers: Vec<f64>,
    pub text: String,
}

impl Reference {
    /// The value of a key that is a small whole number.
    pub fn get(&self, key: u16) -> Option<u16> {
        self.keys.iter().find(|own| own[0] == key && own[1] == 0).map(|own| own[3])
    }

    /// From the well-known text of a `.prj` file, in the form that GDAL and ArcGIS read back.
    fn from_wkt(wkt: &str) -> Result<Self> {
        let wkt: String = wkt.trim().chars().filter(|letter| letter.is_ascii_graphic() || *letter == ' ').collect();
        let upper = wkt.to_ascii_uppercase();
        if !upper.contains("PROJC") {
            // ArcInfo's older form has a line for each setting.
            let is_in_degrees =
                upper.starts_with("GEO") || upper.starts_with("PROJECTION") && upper.contains("GEOGRAPHIC");
            return Ok(Self {
                keys: Vec::from_iter(is_in_degrees.then_some([MODEL_TYPE, 0, 1, GEOGRAPHIC])),
                ..Self::default()
            });
        }
        let unit =
            upper.rsplit_once("UNIT[").and_then(|(_, rest)| rest.split([',', ']']).nth(1)?.trim().parse::<f64>().ok());
        let text = format!("ESRI PE String = {wkt}|");
        let length = u16::try_from(text.len()).map_err(|_| Error::File("its .prj file is over 64 kB long".into()))?;
        let keys = vec![
            [MODEL_TYPE, 0, 1, USER_DEFINED],
            [PROJECTION_CITATION, TEXT_TAG, length, 0],
            [LINEAR_UNITS, 0, 1, if unit.is_none_or(|metres| metres == 1.0) { METRE } else { USER_DEFINED }],
        ];
        Ok(Self { keys, numbers: Vec::new(), text })
    }
}

/// A grid whose rows run from north to south.
pub struct Raster {
    pub count: [u32; 2],
    pub spacing: DVec2,
    /// The east and north of the first cell's centre.
    pub first: DVec2,
    /// NaN where there is no data.
    pub values: Vec<f32>,
    pub reference: Reference,
}

impl Raster {
    fn into_heightfield(mut self) -> Result<Heightfield> {
        let refuse = |problem: String| Err(Error::File(problem));
        // The lowest float marks no data in many files that do not say so, or that round it.
        self.values.iter_mut().filter(|value| value.abs() > 1e30).for_each(|value| *value = f32::NAN);
        let Some(highest) =
            self.values.iter().filter(|value| !value.is_nan()).map(|value| value.abs()).reduce(f32::max)
        else {
            return refuse("every cell has no data".into());
        };
        let may_be_degrees =
            self.spacing.max_element() < 0.01 && self.first.x.abs() <= 360.0 && self.first.y.abs() <= 90.0;
        let is_higher_than_wide = f64::from(highest) > self.spacing.x * f64::from(self.count[0]);
        match self.reference.get(MODEL_TYPE) {
            Some(GEOGRAPHIC) => return refuse(format!("its grid is in degrees; {REPROJECT}")),
            None if may_be_degrees && is_higher_than_wide => {
                return refuse(format!(
                    "its cells are {} wide, so its grid seems to be in degrees; {REPROJECT}",
                    self.spacing.x
                ));
            }
            _ if self.reference.get(LINEAR_UNITS).is_some_and(|units| units != METRE) => {
                return refuse(format!(
                    "its grid is in feet or some other unit; {REPROJECT}, and convert its heights too"
                ));
            }
            _ => {}
        }
        let field = Heightfield::new(self.count, self.spacing, &self.values)?;
        let field =
            Heightfield { first: self.first.with_y(-self.first.y), reference: Arc::new(self.reference), ..field };
        field.validate().map(|()| field)
    }
}

/// The format is told by the first bytes, since GIS programs give either many extensions.
pub fn load(path: &Path, read: &dyn Fn(&Path) -> Result<Vec<u8>>) -> Result<Heightfield> {
    let bytes = read(path)?;
    let with_projection = |raster: Raster| {
        let beside = ["prj", "PRJ"].into_iter().find_map(|extension| read(&path.with_extension(extension)).ok());
        Ok(Raster { reference: Reference::from_wkt(&text::decode(&beside.unwrap_or_default()))?, ..raster })
    };
    let raster = match bytes[..] {
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => read_geotiff(&bytes),
        _ => ascii_grid::parse(&text::decode(&bytes)).and_then(with_projection),
    };
    drop(bytes);
    raster.and_then(Raster::into_heightfield).map_err(|error| error.in_file(path))
}

#[cfg(feature = "import")]
use super::geotiff::read as read_geotiff;

#[cfg(not(feature = "import"))]
fn read_geotiff(_: &[u8]) -> Result<Raster> {
    Err(Error::File("loading a GeoTIFF needs Rockfall's `import` feature".into()))
}
