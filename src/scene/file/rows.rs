//! Rows of numbers, written out or given by `SceneFile::array`.

use std::{fmt, sync::Arc};

use super::{assets::Assets, fault::Result, item::Item, values::Read};

#[derive(Clone)]
pub struct Rows {
    pub width: usize,
    pub numbers: Arc<Vec<f64>>,
}

impl Rows {
    /// The width is not zero, and every row is whole.
    pub fn read(item: &Item, assets: &Assets) -> Result<Self> {
        let rows = Self::named(item, assets).map_or_else(|| Self::written(item), Ok)?;
        let is_whole = rows.width > 0 && rows.numbers.len().is_multiple_of(rows.width);
        if is_whole { Ok(rows) } else { Err(item.fault("must be one or more whole rows of numbers")) }
    }

    fn named(item: &Item, assets: &Assets) -> Option<Self> {
        assets.arrays.get(item.node.text()?).cloned()
    }

    fn written(item: &Item) -> Result<Self> {
        let rows = item.read::<Vec<Vec<f64>>>()?;
        let width = rows.first().map_or(0, Vec::len);
        if let Some((row, number)) = rows.iter().zip(1..).find(|(row, _)| row.len() != width) {
            return Err(item.fault(format!("has {width} numbers in its first row, and {} in row {number}", row.len())));
        }
        Ok(Self { width, numbers: Arc::new(rows.concat()) })
    }

    pub fn count(&self) -> usize {
        self.numbers.len() / self.width
    }

    /// Rows of three. `convert` refuses a row of a named array that does not hold `what`.
    pub fn triples<T: Read>(
        item: &Item,
        assets: &Assets,
        what: &str,
        convert: fn([f64; 3]) -> Option<T>,
    ) -> Result<Vec<T>> {
        let Some(Self { width, numbers }) = Self::named(item, assets) else { return item.read() };
        let ((rows, []), 3) = (numbers.as_chunks(), width) else {
            return Err(item.fault(format!("must have rows of 3 numbers, not of {width}")));
        };
        let wrong = |index: usize| item.fault(format!("must have {what}, and row {index}, counting from 0, does not"));
        rows.iter().enumerate().map(|(index, &row)| convert(row).ok_or_else(|| wrong(index))).collect()
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} numbers in rows of {}", self.numbers.len(), self.width)
    }
}
