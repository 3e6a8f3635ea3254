//! How the engine's types map to the forms that are written.
//!
//! The names and types in each use of these macros are the format. They list every field, so a new one does not
//! compile until it is listed: give it `#[serde(default)]`, and give a renamed one `#[serde(rename)]`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use bytemuck::Pod;
use glam::{DVec2, DVec3, IVec2, IVec3, Mat3, Quat, UVec3, Vec2, Vec3};
use serde::{Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

use super::library::{Library, Shelves};
use crate::{BodyId, EmitterId, Error, JointId, Result, ZoneId, layout::HUGE};

const _: () = assert!(cfg!(target_endian = "little"), "columns are written as they lie in memory");

pub trait Stored: Sized {
    type Form: Serialize + DeserializeOwned;
    fn store(&self, library: &mut Library) -> Self::Form;
    fn load(form: Self::Form, shelves: &Shelves) -> Result<Self>;
}

pub fn damaged(problem: impl Into<String>) -> Error {
    Error::File(problem.into())
}

pub fn ensure(holds: bool, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged(problem)) }
}

pub fn encode(form: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(form, &mut bytes).expect("every form has a CBOR encoding, and a vector takes any write");
    bytes
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    ciborium::from_reader(bytes).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, problem) => damaged(problem),
        _ => damaged("a section is not valid CBOR"),
    })
}

/// Declares the form of a struct. `unchecked` fields may have any value, and those `without` are not stored.
macro_rules! mirror {
    ($($type:ident as $form:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* }
        $(unchecked { $($(#[$raw_note:meta])* $raw:ident: $raw_kind:ty,)* })? $(without { $($left:ident = $value:expr,)* })?;)*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $form {
            $($(#[$note])* $field: <$kind as $crate::snapshot::stored::Stored>::Form,)*
            $($($(#[$raw_note])* $raw: $raw_kind,)*)?
        }

        impl $crate::snapshot::stored::Stored for $type {
            type Form = $form;

            fn store(&self, library: &mut $crate::snapshot::library::Library) -> $form {
                let Self { $($field,)* $($($raw,)*)? $($($left: _,)*)? } = self;
                $form {
                    $($field: <$kind as $crate::snapshot::stored::Stored>::store($field, library),)*
                    $($($raw: *$raw,)*)?
                }
            }

            fn load(form: $form, shelves: &$crate::snapshot::library::Shelves) -> $crate::Result<Self> {
                Ok(Self {
                    $($field: <$kind as $crate::snapshot::stored::Stored>::load(form.$field, shelves)?,)*
                    $($($raw: form.$raw,)*)?
                    $($($left: $value,)*)?
                })
            }
        }
    )*};
}

/// Declares the form of an enum. Each field is given as the engine has it, and then as it is stored.
macro_rules! variants {
    ($($type:ident as $form:ident { $($variant:ident { $($key:tt => $(#[$note:meta])* $field:ident: $kind:ty),* },)* })*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $form {
            $($variant { $($(#[$note])* $field: <$kind as $crate::snapshot::stored::Stored>::Form),* },)*
        }

        impl $crate::snapshot::stored::Stored for $type {
            type Form = $form;

            fn store(&self, _library: &mut $crate::snapshot::library::Library) -> $form {
                match self {$(
                    Self::$variant { $($key: $field),* } => $form::$variant {
                        $($field: <$kind as $crate::snapshot::stored::Stored>::store($field, _library)),*
                    },
                )*}
            }

            fn load(form: $form, _shelves: &$crate::snapshot::library::Shelves) -> $crate::Result<Self> {
                Ok(match form {$(
                    $form::$variant { $($field),* } => Self::$variant {
                        $($key: <$kind as $crate::snapshot::stored::Stored>::load($field, _shelves)?),*
                    },
                )*})
            }
        }
    )*};
}

/// Declares a row, a list of which is stored as a column for each field.
macro_rules! columns {
    ($($(#[$doc:meta])* $row:ident as $form:ident {
        $(#[$first_doc:meta])* $first:ident: $first_kind:ty, $($(#[$field_doc:meta])* $field:ident: $kind:ty,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $row { $(#[$first_doc])* pub $first: $first_kind, $($(#[$field_doc])* pub $field: $kind,)* }

        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $form { $first: serde_bytes::ByteBuf, $($field: serde_bytes::ByteBuf,)* }

        impl $crate::snapshot::stored::Stored for Vec<$row> {
            type Form = $form;

            fn store(&self, _: &mut $crate::snapshot::library::Library) -> $form {
                use $crate::snapshot::stored::pack;
                $form { $first: pack(self.iter().map(|row| row.$first)), $($field: pack(self.iter().map(|row| row.$field)),)* }
            }

            fn load(form: $form, _: &$crate::snapshot::library::Shelves) -> $crate::Result<Self> {
                use $crate::snapshot::stored::{ensure, unpack};
                let $first = unpack::<$first_kind>(form.$first)?;
                $(let $field = unpack::<$kind>(form.$field)?;)*
                $(ensure($field.len() == $first.len(), concat!("the column `", stringify!($field), "` has the wrong length"))?;)*
                Ok((0..$first.len()).map(|at| $row { $first: $first[at], $($field: $field[at],)* }).collect())
            }
        }
    )*};
}

pub(super) use {columns, mirror, variants};

/// A value that is its own form.
pub trait Plain: Clone {
    /// Whether arithmetic on it is safe.
    fn in_range(&self) -> bool;
}

const OUT_OF_RANGE: &str = "a number is out of range";

macro_rules! plain {
    ($($($type:ty),* => $in_range:expr;)*) => {$($(
        impl Plain for $type {
            fn in_range(&self) -> bool {
                let test: fn(&Self) -> bool = $in_range;
                test(self)
            }
        }

        impl Stored for $type {
            type Form = Self;

            fn store(&self, _: &mut Library) -> Self {
                <Self as Clone>::clone(self)
            }

            fn load(form: Self, _: &Shelves) -> Result<Self> {
                ensure(form.in_range(), OUT_OF_RANGE).map(|()| form)
            }
        }
    )*)*};
}

plain! {
    bool, u8, u32, IVec2, IVec3, UVec3, String, [u8; 2], [u32; 2], [u32; 3] => |_| true;
    u64 => |count| *count < 1 << 53;
    f32 => |value| value.abs() <= HUGE;
    f64 => |value| value.abs() <= HUGE.into();
    Vec2, DVec2, Vec3, DVec3, Quat => |vector| vector.to_array().iter().all(Plain::in_range);
    Mat3 => |matrix| matrix.to_cols_array().iter().all(Plain::in_range);
    [f32; 3], [Vec3; 3], [DVec3; 2], [DVec2; 2], [f32; 2] => |parts| parts.iter().all(Plain::in_range);
}

pub fn pack<T: Pod>(values: impl ExactSizeIterator<Item = T>) -> ByteBuf {
    let mut bytes = ByteBuf::with_capacity(values.len() * size_of::<T>());
    values.for_each(|value| bytes.extend_from_slice(bytemuck::bytes_of(&value)));
    bytes
}

pub fn unpack_any<T: Pod>(bytes: &[u8]) -> Result<Vec<T>> {
    ensure(bytes.len().is_multiple_of(size_of::<T>()), "a column ends within a value")?;
    Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}

pub fn unpack<T: Pod + Plain>(bytes: ByteBuf) -> Result<Vec<T>> {
    let values = unpack_any::<T>(&bytes)?;
    ensure(values.iter().all(T::in_range), OUT_OF_RANGE).map(|()| values)
}

/// Marks the types whose vectors are stored as arrays, and not as columns.
pub trait Listed: Stored {}

macro_rules! packed {
    ($($type:ty),*) => {$(
        impl Stored for Vec<$type> {
            type Form = ByteBuf;

            fn store(&self, _: &mut Library) -> ByteBuf {
                pack(self.iter().copied())
            }

            fn load(form: ByteBuf, _: &Shelves) -> Result<Self> {
                unpack(form)
            }
        }
    )*};
}
packed!(u8, u32, Vec3, [u8; 2], [f32; 2], [u32; 2], [u32; 3], [f32; 3], [Vec3; 3]);

macro_rules! ids {
    ($($type:ident),*) => {$(
        impl Stored for $type {
            type Form = u64;

            fn store(&self, _: &mut Library) -> u64 {
                self.0
            }

            fn load(form: u64, _: &Shelves) -> Result<Self> {
                Ok(Self(form))
            }
        }
    )*};
}
ids!(BodyId, ZoneId, JointId, EmitterId);

macro_rules! lists {
    ($($list:ident: $($bound:ident)&*),*) => {$(
        impl<T: $($bound+)*> Stored for $list<T> {
            type Form = Vec<T::Form>;

            fn store(&self, library: &mut Library) -> Self::Form {
                self.iter().map(|item| item.store(library)).collect()
            }

            fn load(form: Self::Form, shelves: &Shelves) -> Result<Self> {
                form.into_iter().map(|item| T::load(item, shelves)).collect()
            }
        }
    )*};
}
lists!(Vec: Listed, VecDeque: Stored, BTreeSet: Stored & Ord);

impl Listed for BodyId {}
impl<T: Stored> Listed for Option<T> {}
impl<A: Stored, B: Stored> Listed for (A, B) {}

impl<K: Stored + Ord, V: Stored> Stored for BTreeMap<K, V> {
    type Form = Vec<(K::Form, V::Form)>;

    fn store(&self, library: &mut Library) -> Self::Form {
        self.iter().map(|(key, value)| (key.store(library), value.store(library))).collect()
    }

    fn load(form: Self::Form, shelves: &Shelves) -> Result<Self> {
        form.into_iter().map(|entry| <(K, V)>::load(entry, shelves)).collect()
    }
}

impl<T: Stored> Stored for Option<T> {
    type Form = Option<T::Form>;

    fn store(&self, library: &mut Library) -> Self::Form {
        self.as_ref().map(|value| value.store(library))
    }

    fn load(form: Self::Form, shelves: &Shelves) -> Result<Self> {
        form.map(|value| T::load(value, shelves)).transpose()
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    type Form = (A::Form, B::Form);

    fn store(&self, library: &mut Library) -> Self::Form {
        (self.0.store(library), self.1.store(library))
    }

    fn load((a, b): Self::Form, shelves: &Shelves) -> Result<Self> {
        Ok((A::load(a, shelves)?, B::load(b, shelves)?))
    }
}
