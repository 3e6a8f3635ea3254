//! Tables, as an array for each field.

use numpy::{Element, IntoPyArray, PyArrayMethods};
use pyo3::{prelude::*, types::PyDict};

/// A field's values so far.
pub trait Column {
    fn into_array(self, py: Python) -> PyResult<Bound<PyAny>>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Column for Vec<$type> {
            fn into_array(self, py: Python) -> PyResult<Bound<PyAny>> {
                Ok(self.into_pyarray(py).into_any())
            }
        }
    )*};
}

numbers!(bool, i64, f32, f64);

impl<T: Element, const N: usize> Column for Vec<[T; N]> {
    fn into_array(self, py: Python) -> PyResult<Bound<PyAny>> {
        let rows = self.len();
        Ok(self.into_flattened().into_pyarray(py).reshape([rows, N])?.into_any())
    }
}

/// Text, with each run of equal values kept once.
#[derive(Default)]
pub struct Words {
    words: Vec<String>,
    counts: Vec<i64>,
}

impl Words {
    pub fn with_capacity(_: usize) -> Self {
        Self::default()
    }

    #[inline]
    pub fn push(&mut self, word: &str) {
        match self.counts.last_mut() {
            Some(count) if self.words.last().is_some_and(|last| last == word) => *count += 1,
            _ => {
                self.words.push(word.into());
                self.counts.push(1);
            }
        }
    }
}

impl Column for Words {
    fn into_array(self, py: Python) -> PyResult<Bound<PyAny>> {
        let words = py.import("numpy")?.call_method1("array", (self.words, "object"))?;
        words.call_method1("repeat", (self.counts.into_pyarray(py),))
    }
}

pub fn insert(table: &Bound<PyDict>, key: &str, column: impl Column) -> PyResult<()> {
    table.set_item(key, column.into_array(table.py())?)
}

/// Declares a struct of columns, which Python gets as a dict of arrays.
macro_rules! table {
    ($name:ident { $($field:ident: $type:ty,)* }) => {
        pub struct $name { $($field: $type,)* }

        impl $name {
            fn with_capacity(rows: usize) -> Self {
                Self { $($field: <$type>::with_capacity(rows),)* }
            }
        }

        impl<'py> IntoPyObject<'py> for $name {
            type Target = pyo3::types::PyDict;
            type Output = Bound<'py, Self::Target>;
            type Error = PyErr;

            fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
                let table = pyo3::types::PyDict::new(py);
                $($crate::columns::insert(&table, stringify!($field).trim_start_matches("r#"), self.$field)?;)*
                Ok(table)
            }
        }
    };
}

pub(crate) use table;

/// Ids are signed, so that -1 can stand for none.
pub fn signed(id: rockfall::BodyId) -> i64 {
    id.to_bits().cast_signed()
}
