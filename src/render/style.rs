//! How each definition looks: its size, colour and waves.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::palette::{Palette, channels, linear};
use crate::{
    Body, Shape, Zone,
    scene::{Form, Motion},
};

const WATER: u32 = 0x06597f;
const WIND: u32 = 0xeef8ff;
const OTHER_ZONE: u32 = 0xffc94d;

/// The shaders' `Style`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Style {
    scale: Vec3,
    stretch: f32,
    color: Vec3,
    variation: f32,
    crests_per_metre: Vec2,
    wave_amplitude: f32,
    wave_frequency: f32,
    material_color: Vec3,
    moves: u32,
    /// For a hull: its first corner among the facets, and one past its last.
    pub corners: [u32; 2],
    /// For a moving body: the radius of a ball around it, and the first of the draws that culling may give it to.
    pub reach: f32,
    pub first_draw: u32,
}

impl Style {
    pub fn body(body: &Body, palette: &mut Palette) -> Self {
        let color = palette.body(body);
        let variation = match body.motion {
            Motion::Dynamic if body.copies() > 1 || matches!(body.shape.0, Form::Hull(_)) => 0.28,
            _ if body.copies() > 1 => 0.14,
            _ => 0.0,
        };
        let moves = body.motion != Motion::Fixed;
        let material_color = if moves { linear(palette.material(body.material)) } else { Vec3::ZERO };
        let reach = if moves { reach(&body.shape) } else { 0.0 };
        Self { color: linear(color), variation, material_color, moves: moves.into(), reach, ..Self::sized(&body.shape) }
    }

    pub fn zone(zone: &Zone, shape: &Shape, gravity: Vec3) -> Self {
        let color = match zone {
            Zone { water: Some(_), .. } | Zone { lift: Some(_), .. } => WATER,
            Zone { wind: Some(_), .. } => WIND,
            _ => OTHER_ZONE,
        };
        let mut style = Self { color: linear(channels(color)), ..Self::sized(shape) };
        if let Some(waves) = zone.water.as_ref().and_then(|water| water.waves) {
            style.crests_per_metre = waves.crests_per_metre().xz();
            style.wave_amplitude = waves.height / 2.0;
            style.wave_frequency = waves.frequency(gravity) as f32;
        }
        style
    }

    fn sized(shape: &Shape) -> Self {
        let (scale, stretch) = shape.primitive().map_or((Vec3::ONE, 0.0), |own| own.scale_and_stretch());
        Self { scale, stretch, ..Self::default() }
    }
}

fn reach(shape: &Shape) -> f32 {
    let farthest = |points: &[Vec3]| points.iter().map(|point| point.length()).fold(0.0, f32::max);
    match &shape.0 {
        Form::Hull(hull) => farthest(&hull.corners),
        Form::Mesh(mesh) => mesh.radius(),
        Form::Compound(compound) => {
            let of_part = |part: &crate::Part| (part.centre() - compound.centre).length() as f32 + reach(&part.shape);
            compound.parts.iter().map(of_part).fold(0.0, f32::max)
        }
        _ => shape.primitive().map_or(0.0, |own| own.outer()),
    }
}
