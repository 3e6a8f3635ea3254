//! Writes the shared records and constants as WGSL.

use std::{fmt::Write, ops::Range};

use glam::{IVec3, Mat3A, Quat, UVec3, UVec4, Vec2, Vec3, Vec4};

use super::{
    Columns, Freedom, body, chart, command, contact, crowd, gauge, geometry, hazard, joint, packed, particle, solver,
    step, terrain, tuning,
};

pub struct Record {
    pub name: &'static str,
    pub size: usize,
    pub fields: &'static [Field],
}

pub struct Field {
    pub name: &'static str,
    pub kind: Kind,
    pub offset: usize,
}

/// A scalar, a vector, a matrix with columns of three or a `Freedom`, or an array of them if `length` is not zero.
#[derive(Clone, Copy)]
pub struct Kind {
    scalar: &'static str,
    width: usize,
    length: usize,
}

pub trait Shared {
    const KIND: Kind;
}

macro_rules! shared {
    ($($type:ty: $scalar:literal x $width:literal),*) => {$(
        impl Shared for $type {
            const KIND: Kind = Kind { scalar: $scalar, width: $width, length: 0 };
        }
    )*};
}
shared!(f32: "f32" x 1, u32: "u32" x 1, i32: "i32" x 1, Vec3: "f32" x 3, IVec3: "i32" x 3, UVec3: "u32" x 3);
shared!(Vec4: "f32" x 4, Quat: "f32" x 4, UVec4: "u32" x 4, Vec2: "f32" x 2, glam::UVec2: "u32" x 2, Columns: "f32" x 6, Mat3A: "f32" x 9);
shared!(Freedom: "f32" x 13);

impl<T: Shared, const N: usize> Shared for [T; N] {
    const KIND: Kind = Kind { length: N, ..T::KIND };
}

impl Kind {
    fn wgsl(self, atomic: bool) -> String {
        let Self { scalar, width, length } = self;
        let element = match width {
            1 if atomic => format!("atomic<{scalar}>"),
            1 => scalar.to_owned(),
            6 | 9 => format!("mat{}x3<{scalar}>", width / 3),
            13 => "Freedom".to_owned(),
            _ => format!("vec{width}<{scalar}>"),
        };
        if length == 0 { element } else { format!("array<{element}, {length}>") }
    }
}

impl Record {
    /// Which of its words are floating point.
    pub fn float_words(&self) -> impl Iterator<Item = usize> {
        let floats = self.fields.iter().filter(|field| field.kind.scalar == "f32");
        floats.flat_map(|field| (field.offset / 4..).take(field.kind.width * field.kind.length.max(1)))
    }

    fn declaration(&self, prefix: &str) -> String {
        let field = |field: &Field| format!("{}: {}, ", field.name, field.kind.wgsl(prefix == "Atomic"));
        format!("struct {prefix}{} {{ {}}}\n", self.name, self.fields.iter().map(field).collect::<String>())
    }

    /// A function that reads the record at index `at`, where `place(n)` names its nth row of 16 bytes.
    pub fn loader(&self, function: &str, place: impl Fn(usize) -> String) -> String {
        let mut code = format!("fn {function}(at: u32) -> {} {{\n", self.name);
        for row in 0..self.size / 16 {
            let _ = writeln!(code, "    let row{row} = {};", place(row));
        }
        let value = |field: &Field| {
            let (row, lane) = (field.offset / 16, field.offset % 16 / 4);
            format!("bitcast<{}>(row{row}.{}), ", field.kind.wgsl(false), &"xyzw"[lane..lane + field.kind.width])
        };
        code + &format!("    return {}({});\n}}\n", self.name, self.fields.iter().map(value).collect::<String>())
    }

    /// A function that writes `rows` of the record at index `at`.
    pub fn storer(&self, function: &str, rows: Range<usize>, place: impl Fn(usize) -> String) -> String {
        let mut code = format!("fn {function}(at: u32, record: {}) {{\n", self.name);
        for row in rows {
            let bits = |field: &Field| {
                format!("bitcast<{}>(record.{}), ", Kind { scalar: "u32", ..field.kind }.wgsl(false), field.name)
            };
            let parts: String = self.fields.iter().filter(|field| field.offset / 16 == row).map(bits).collect();
            let _ = writeln!(code, "    {} = vec4<u32>({parts});", place(row));
        }
        code + "}\n"
    }
}

pub fn records() -> impl Iterator<Item = &'static Record> {
    [
        body::RECORDS,
        contact::RECORDS,
        command::RECORDS,
        crowd::RECORDS,
        chart::RECORDS,
        joint::RECORDS,
        particle::RECORDS,
        packed::RECORDS,
        gauge::RECORDS,
        geometry::RECORDS,
        solver::RECORDS,
        step::RECORDS,
        terrain::RECORDS,
        hazard::RECORDS,
    ]
    .into_iter()
    .flatten()
}

pub fn record(name: &str) -> &'static Record {
    records().find(|record| record.name == name).expect("records are named by literals in this crate")
}

/// All constants and records.
pub fn declarations() -> String {
    let constants = [
        body::constants(),
        contact::constants(),
        command::constants(),
        crowd::constants(),
        chart::constants(),
        joint::constants(),
        particle::constants(),
        packed::constants(),
        gauge::constants(),
        geometry::constants(),
        solver::constants(),
        step::constants(),
        terrain::constants(),
        tuning::constants(),
    ];
    let plain = records().map(|record| record.declaration(""));
    let atomic = ["Marks", "SplitBody", "ImpulseSum", "Counters", "GaugeSum", "HazardCell"]
        .map(|name| record(name).declaration("Atomic"));
    constants.into_iter().chain(plain).chain(atomic).collect()
}

/// `load_node`, `load_face` and so on, which read from a binding named `geometry`.
pub fn geometry_loaders() -> String {
    let loader = |record: &Record| {
        record.loader(&format!("load_{}", record.name.to_lowercase()), |row| format!("geometry[at + {row}u]"))
    };
    geometry::RECORDS.iter().chain(chart::RECORDS).chain(terrain::RECORDS).map(loader).collect()
}
