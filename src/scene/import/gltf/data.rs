//! Buffers, and the numbers that accessors pick from them. The `gltf` crate's readers panic on damaged files.

use std::{cell::OnceCell, collections::HashMap, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use gltf::json::{self, accessor::ComponentType, validation::Checked::Valid};

use super::document::{Document, item};
use crate::scene::import::{Parsed, Read};

pub struct Data<'a> {
    document: &'a Document,
    /// A GLB file's binary chunk.
    chunk: Option<&'a [u8]>,
    /// By URI. Each is read when first needed, so a lost one that holds only images does not matter.
    loaded: HashMap<&'a str, OnceCell<Parsed<Vec<u8>>>>,
    read: Read<'a>,
}

/// Elements of `N` numbers, known to lie within their buffer.
pub struct Elements<'a, const N: usize> {
    pub count: usize,
    bytes: &'a [u8],
    stride: usize,
    component: ComponentType,
    normalized: bool,
    /// The places whose elements are replaced, in rising order, and the replacements.
    sparse: Option<Box<(Elements<'a, 1>, Self)>>,
}

impl<'a> Data<'a> {
    pub fn new(document: &'a Document, chunk: Option<&'a [u8]>, read: Read<'a>) -> Self {
        let uris = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
        Self { document, chunk, loaded: uris.map(|uri| (uri, OnceCell::new())).collect(), read }
    }

    pub fn accessor<const N: usize>(&self, index: usize) -> Parsed<Elements<'_, N>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        self.resolve(accessor).map_err(|problem| format!("accessor {index}: {problem}"))
    }

    fn resolve<const N: usize>(&self, accessor: &json::Accessor) -> Parsed<Elements<'_, N>> {
        let (Valid(component), Valid(kind)) = (accessor.component_type, accessor.type_) else {
            return Err("its type is unknown".into());
        };
        if kind.multiplicity() != N {
            return Err(format!("its elements have {} numbers where {N} are needed", kind.multiplicity()));
        }
        let (offset, count) = (accessor.byte_offset.unwrap_or_default().0, accessor.count.0);
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(view.value(), offset, count, component.0)?,
            None => Elements::zeros(count),
        };
        elements.normalized = accessor.normalized;
        if let Some(json::accessor::sparse::Sparse { count, indices, values, .. }) = &accessor.sparse {
            let Valid(kind) = indices.component_type else { return Err("its type of index is unknown".into()) };
            let places = self.elements(indices.buffer_view.value(), indices.byte_offset.0, count.0, kind.0)?;
            let values = self.elements(values.buffer_view.value(), values.byte_offset.0, count.0, component.0)?;
            elements.sparse = Some(Box::new((places, Elements { normalized: accessor.normalized, ..values })));
        }
        Ok(elements)
    }

    fn elements<const N: usize>(
        &self,
        view: usize,
        offset: u64,
        count: u64,
        component: ComponentType,
    ) -> Parsed<Elements<'_, N>> {
        let view = item(&self.document.buffer_views, view, "buffer view")?;
        let size = N * component.size();
        let stride = view.byte_stride.map_or(size, |stride| stride.0.max(size));
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
        let bytes = part(self.buffer(view.buffer.value())?, view.byte_offset.unwrap_or_default().0, view.byte_length.0)
            .and_then(|view| part(view, offset, length))
            .ok_or("it reaches past the end of its buffer")?;
        Ok(Elements { count: count as usize, bytes, stride, component, normalized: false, sparse: None })
    }

    fn buffer(&self, index: usize) -> Parsed<&[u8]> {
        match item(&self.document.buffers, index, "buffer")?.uri.as_deref() {
            Some(uri) => self.loaded[uri].get_or_init(|| self.load(uri)).as_deref().map_err(Clone::clone),
            None => self.chunk.filter(|_| index == 0).ok_or_else(|| format!("buffer {index} has no data")),
        }
    }

    fn load(&self, uri: &str) -> Parsed<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (kind, content) = data.split_once(',').unwrap_or_default();
            if !kind.ends_with(";base64") {
                return Ok(unescape(content));
            }
            let mut digits = unescape(content);
            digits.retain(|digit| !digit.is_ascii_whitespace() && *digit != b'=');
            return STANDARD_NO_PAD.decode(digits).map_err(|error| format!("its embedded buffer is damaged: {error}"));
        }
        if uri.contains("://") {
            return Err(format!("its buffer {uri:?} is not a path relative to the file"));
        }
        let name = String::from_utf8_lossy(&unescape(uri)).replace('\\', "/");
        // Some tools do not escape names, so a % may stand for itself.
        let bytes = (self.read)(Path::new(&name)).or_else(|error| (self.read)(Path::new(uri)).map_err(|_| error));
        bytes.map_err(|error| error.to_string())
    }
}

impl<const N: usize> Elements<'_, N> {
    /// What an accessor with no buffer view holds, apart from its sparse replacements.
    fn zeros(count: u64) -> Self {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        Self { count, bytes: &[0; N], stride: 0, component: ComponentType::U8, normalized: false, sparse: None }
    }

    /// `index` must be under `count`.
    pub fn get(&self, index: usize) -> [f64; N] {
        if let Some((places, values)) = self.sparse.as_deref() {
            let (mut low, mut high) = (0, places.count);
            while low < high {
                let middle = (low + high) / 2;
                match (places.get(middle)[0] as usize).cmp(&index) {
                    std::cmp::Ordering::Less => low = middle + 1,
                    std::cmp::Ordering::Equal => return values.get(middle),
                    std::cmp::Ordering::Greater => high = middle,
                }
            }
        }
        std::array::from_fn(|at| self.number(&self.bytes[index * self.stride + at * self.component.size()..]))
    }

    fn number(&self, bytes: &[u8]) -> f64 {
        let (two, four) = (|| [bytes[0], bytes[1]], || [bytes[0], bytes[1], bytes[2], bytes[3]]);
        let (value, largest): (f64, f64) = match self.component {
            ComponentType::I8 => (bytes[0].cast_signed().into(), i8::MAX.into()),
            ComponentType::U8 => (bytes[0].into(), u8::MAX.into()),
            ComponentType::I16 => (i16::from_le_bytes(two()).into(), i16::MAX.into()),
            ComponentType::U16 => (u16::from_le_bytes(two()).into(), u16::MAX.into()),
            ComponentType::U32 => (u32::from_le_bytes(four()).into(), u32::MAX.into()),
            ComponentType::F32 => return f32::from_le_bytes(four()).into(),
        };
        if self.normalized { (value / largest).max(-1.0) } else { value }
    }
}

fn part(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

/// Turns each `%` and two hexadecimal digits into that byte.
fn unescape(uri: &str) -> Vec<u8> {
    let mut parts = uri.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let escaped = part.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escaped.unwrap_or((b'%', part));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    bytes
}
