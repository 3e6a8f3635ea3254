//! A scene for a file that has been dropped on the page: the file is the ground, and boxes fall on it.

use std::path::Path;

use glam::DVec3;

use crate::{
    Result, Scene,
    scene::{Form, mesh::extent},
};

/// Boxes along the longer side of the ground, and their layers.
const ALONG: f64 = 24.0;
const LAYERS: u32 = 4;
/// The share of each side that they start over, and their spacing over their edge, which lets them be turned any way.
const COVER: f64 = 0.7;
const SPACING: f64 = 1.8;

/// `read` reads a scene's text, and can find the file.
pub fn around(name: &str, read: impl Fn(&str) -> Result<Scene>) -> Result<String> {
    let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
    let kind = if ["asc", "tif", "tiff"].iter().any(|own| extension == *own) { "heightfield" } else { "mesh" };
    // JSON's strings are TOML's too.
    let ground = format!("[[static]]\nshape = {{ type = \"{kind}\", file = {} }}\n", serde_json::json!(name));
    let scene = read(&ground)?;
    let shape = &scene.bodies[0].shape;
    let corners = match &shape.0 {
        Form::Heightfield(field) => field.bounds().to_vec(),
        _ => shape.triangles().into_flattened(),
    };
    let (low, high) = extent(corners.into_iter().map(|corner| shape.centre() + corner.as_dvec3()));
    let size = high - low;
    let edge = rounded((COVER * size.max_element() / ALONG / SPACING).max(0.01));
    let spacing = rounded(SPACING * edge * 1.05);
    let count = (COVER * size / spacing).floor().max(DVec3::ONE);
    let first = (low.midpoint(high) - (count - 1.0) * spacing / 2.0).with_y(high.y + 2.0 * spacing);
    Ok(format!(
        "# Boxes fall on a file of your own. For a mesh whose z is up, add up = \"z\"; for other units, scale = 0.01.\n\
         {ground}\n\
         [[static]]\nshape = {{ type = \"plane\" }}\nposition = [{:.2}, {:.2}, {:.2}]\n\n\
         [[body]]\nname = \"box\"\nshape = {{ type = \"box\", size = [{edge}, {edge}, {edge}] }}\n\
         position = [{:.2}, {:.2}, {:.2}]\nrotation = \"random\"\n\
         grid = {{ count = [{}, {LAYERS}, {}], spacing = {spacing} }}\n",
        first.x,
        low.y - 0.01,
        first.z,
        first.x,
        first.y,
        first.z,
        count.x,
        count.z,
    ))
}

/// To two figures.
fn rounded(length: f64) -> f64 {
    format!("{length:.1e}").parse().unwrap_or(length)
}
