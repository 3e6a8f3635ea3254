//! The kinds of value that keys take.

use std::sync::Arc;

use glam::{DVec3, Quat, UVec3, Vec3};

use super::{fault::Result, item::Item, tree::Value};
use crate::portable::precise_rotation_by;

/// Something that a scene file can spell. Ranges are left to the definitions' own checks.
pub trait Read: Sized {
    fn read(item: &Item) -> Result<Self>;
}

impl<T: Read> Read for Option<T> {
    fn read(item: &Item) -> Result<Self> {
        item.read().map(Some)
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(item: &Item) -> Result<Self> {
        item.list().ok_or_else(|| item.expected("a list"))?.map(|item| item.read()).collect()
    }
}

impl<T: Read, const N: usize> Read for [T; N] {
    fn read(item: &Item) -> Result<Self> {
        let wrong = || item.expected(&format!("a list of {N} numbers"));
        let parts: Vec<T> = item.list().ok_or_else(wrong)?.map(|item| item.read()).collect::<Result<_>>()?;
        parts.try_into().map_err(|_| wrong())
    }
}

impl Read for bool {
    fn read(item: &Item) -> Result<Self> {
        if let Value::Flag(flag) = item.node.value { Ok(flag) } else { Err(item.expected("true or false")) }
    }
}

impl Read for Arc<str> {
    fn read(item: &Item) -> Result<Self> {
        match item.node.text() {
            Some(text) if text.contains('\u{fffd}') => Err(item.fault("is in an unknown encoding; save it as UTF-8")),
            Some(text) => Ok(text.into()),
            None => Err(item.expected("text in quotes")),
        }
    }
}

impl Read for f64 {
    fn read(item: &Item) -> Result<Self> {
        match item.node.value {
            Value::Real(real) => Ok(real),
            Value::Whole(whole) => Ok(whole as f64),
            _ => Err(item.expected("a number")),
        }
    }
}

impl Read for f32 {
    fn read(item: &Item) -> Result<Self> {
        item.read::<f64>().map(|real| real as f32)
    }
}

fn whole(item: &Item, most: u64) -> Result<u64> {
    let whole = match item.node.value {
        Value::Whole(whole) => Some(whole),
        Value::Real(real) if real.fract() == 0.0 => Some(real as i128),
        _ => None,
    };
    let whole = whole.and_then(|whole| u64::try_from(whole).ok()).filter(|&whole| whole <= most);
    whole.ok_or_else(|| item.expected(&format!("a whole number from 0 to {most}")))
}

impl Read for u64 {
    fn read(item: &Item) -> Result<Self> {
        whole(item, Self::MAX)
    }
}

impl Read for u32 {
    fn read(item: &Item) -> Result<Self> {
        whole(item, Self::MAX.into()).map(|whole| whole as u32)
    }
}

impl Read for DVec3 {
    fn read(item: &Item) -> Result<Self> {
        item.read().map(Self::from_array)
    }
}

impl Read for Vec3 {
    fn read(item: &Item) -> Result<Self> {
        item.read().map(Self::from_array)
    }
}

impl Read for UVec3 {
    fn read(item: &Item) -> Result<Self> {
        item.read().map(Self::from_array)
    }
}

impl Read for Quat {
    fn read(item: &Item) -> Result<Self> {
        match item.list().map(|parts| parts.len()) {
            Some(3) => {
                let [x, y, z] = item.read::<[f64; 3]>()?.map(f64::to_radians);
                Ok((precise_rotation_by(DVec3::Z * z)
                    * precise_rotation_by(DVec3::Y * y)
                    * precise_rotation_by(DVec3::X * x))
                .as_quat())
            }
            Some(4) => item.read().map(Self::from_array),
            _ => Err(item.expected("three angles in degrees, or a quaternion [x, y, z, w]")),
        }
    }
}

/// One number for all three axes, or one for each.
pub fn per_axis(item: &Item) -> Result<DVec3> {
    if item.list().is_some() { item.read() } else { item.read().map(DVec3::splat) }
}

/// A list of layer numbers, as a bit each.
pub fn layers(item: &Item) -> Result<u32> {
    let mut numbers = item.list().ok_or_else(|| item.expected("a list of layer numbers, such as [0, 3]"))?;
    numbers.try_fold(0, |bits, number| Ok(bits | 1 << whole(&number, 31)?))
}

/// `[r, g, b]` or `"#rrggbb"`.
pub fn color(item: &Item) -> Result<[f32; 3]> {
    if item.list().is_some() {
        return item.read();
    }
    let digits = item.node.text().and_then(|text| text.strip_prefix('#'));
    let digits = digits.filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let packed = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let [_, channels @ ..] = packed.ok_or_else(|| item.expected("[r, g, b] or \"#rrggbb\""))?.to_be_bytes();
    Ok(channels.map(|channel| f32::from(channel) / 255.0))
}
