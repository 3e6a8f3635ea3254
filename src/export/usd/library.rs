//! The distinct looks of a run's bodies: a name, a shape and a colour each.

use std::{
    collections::{BTreeSet, HashMap},
    fmt::Display,
    io::{self, Write},
    sync::Arc,
};

use super::{
    shape,
    text::{Tuple, identifier, quoted},
};
use crate::{
    Body, Shape,
    render::palette::{self, Palette},
};

/// sRGB.
type Color = [u8; 3];

#[derive(Default)]
pub struct Library {
    looks: Vec<Look>,
    /// By value, since each body that is spawned may bring its own copy of a definition.
    numbers: HashMap<(Arc<str>, shape::Key, Option<Color>), usize>,
    palette: Palette,
    pub with_models: bool,
}

struct Look {
    name: Arc<str>,
    shape: Shape,
    color: Color,
}

impl Library {
    /// The number of a body's look. They count up from zero.
    pub fn look(&mut self, body: &Body) -> usize {
        let bytes = |color: [f32; 3]| color.map(|channel| (channel * 255.0).round() as u8);
        let key = (body.name.clone(), shape::Key::of(&body.shape), body.color.map(bytes));
        *self.numbers.entry(key).or_insert_with(|| {
            let color = bytes(self.palette.body(body));
            self.looks.push(Look { name: body.name.clone(), shape: body.shape.clone(), color });
            self.looks.len() - 1
        })
    }

    pub fn identifier(&self, look: usize) -> String {
        identifier(&self.looks[look].name, look)
    }

    pub fn identifiers(&self) -> impl ExactSizeIterator<Item = String> + Clone {
        (0..self.looks.len()).map(|look| self.identifier(look))
    }

    /// A prim for each look.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for (look, identifier) in self.looks.iter().zip(self.identifiers()) {
            writeln!(out, "    def Xform \"{identifier}\" (displayName = {})\n    {{", quoted(&look.name))?;
            let (color, material) = (linear(look.color), material(look.color));
            let paint = [
                format!("color3f[] primvars:displayColor = [{color}]"),
                format!("rel material:binding = </World/Materials/{material}>"),
            ];
            shape::write(out, &identifier, &look.shape, self.with_models, &paint)?;
            writeln!(out, "    }}")?;
        }
        Ok(())
    }
}

/// A material for each colour.
pub fn write_materials(out: &mut impl Write, libraries: [&Library; 2]) -> io::Result<()> {
    let colors: BTreeSet<_> = libraries.iter().flat_map(|library| &library.looks).map(|look| look.color).collect();
    writeln!(out, "def Scope \"Materials\"\n{{")?;
    for (name, color) in colors.into_iter().map(|color| (material(color), linear(color))) {
        writeln!(
            out,
            r#"    def Material "{name}"
    {{
        token outputs:surface.connect = </World/Materials/{name}/Surface.outputs:surface>
        def Shader "Surface"
        {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor = {color}
            float inputs:roughness = 0.7
            token outputs:surface
        }}
    }}"#
        )?;
    }
    writeln!(out, "}}")
}

fn material([red, green, blue]: Color) -> String {
    format!("color_{red:02x}{green:02x}{blue:02x}")
}

fn linear(color: Color) -> impl Display {
    Tuple(palette::linear(color.map(|channel| f32::from(channel) / 255.0)).to_array())
}
