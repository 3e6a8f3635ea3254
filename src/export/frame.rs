//! A world at one step, in a form that another thread can write.

use std::sync::{Arc, LazyLock};

use glam::{DVec3, Vec3};

use crate::{
    Body, BodyState, Result, Shape, World,
    scene::Form,
    world::readout::{Entry, Readout},
};

pub struct Frame {
    pub step: u64,
    /// In seconds.
    pub time: f64,
    /// A point near the scene's middle.
    pub origin: DVec3,
    pub moving: Rows,
    pub statics: Rows,
}

/// A frame that the first thread to need it puts together.
pub type LazyFrame = LazyLock<Frame, Box<dyn FnOnce() -> Frame + Send>>;

/// A frame that is on its way from the backend.
pub struct Exposure {
    pub step: u64,
    time: f64,
    origin: DVec3,
    readout: Readout,
}

impl Exposure {
    pub fn begin(world: &mut World, with_stresses: bool) -> Result<Self> {
        Ok(Self {
            step: world.step_count(),
            time: world.time(),
            origin: world.origin(),
            readout: world.begin_readout(with_stresses)?,
        })
    }

    pub fn has_arrived(&self) -> bool {
        self.readout.has_arrived()
    }

    /// It must have arrived.
    pub fn develop(self) -> LazyFrame {
        let Self { step, time, origin, readout } = self;
        LazyLock::new(Box::new(move || Frame {
            step,
            time,
            origin,
            moving: Rows::new(readout.moving()),
            statics: Rows::new(readout.statics()),
        }))
    }
}

/// Bodies in id order.
pub struct Rows {
    states: Vec<BodyState>,
    /// Each body's index in `definitions`, and its scale.
    kinds: Vec<(u32, f32)>,
    /// Of a particle, its contacts and pressure.
    pub stresses: Vec<(u32, f32)>,
    /// One for each run of like bodies.
    definitions: Vec<Arc<Body>>,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub state: &'a BodyState,
    pub body: &'a Body,
    /// The factor that its definition's shape is scaled by.
    pub scale: f32,
}

impl Rows {
    fn new(entries: Vec<Entry>) -> Self {
        let (mut kinds, mut definitions) = (Vec::with_capacity(entries.len()), Vec::new());
        for &(_, body, scale, _) in &entries {
            if !definitions.last().is_some_and(|last| Arc::ptr_eq(last, body)) {
                definitions.push(body.clone());
            }
            kinds.push((definitions.len() as u32 - 1, scale));
        }
        let stresses = entries.iter().map(|entry| entry.3).collect();
        Self { stresses, states: entries.into_iter().map(|(state, ..)| state).collect(), kinds, definitions }
    }

    pub fn get(&self, index: usize) -> Row<'_> {
        let (definition, scale) = self.kinds[index];
        Row { state: &self.states[index], body: &self.definitions[definition as usize], scale }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.states.len()).map(|index| self.get(index))
    }

    /// Each body's dimensions.
    pub fn dimensions(&self) -> Vec<Dimensions> {
        let unscaled: Vec<_> = self.definitions.iter().map(|body| Dimensions::of(&body.shape)).collect();
        let scaled = |&(definition, scale): &(u32, f32)| {
            let Dimensions { radius, size } = unscaled[definition as usize];
            Dimensions { radius: radius * scale, size: size * scale }
        };
        self.kinds.iter().map(scaled).collect()
    }
}

impl Row<'_> {
    pub fn is_person(&self) -> bool {
        self.body.is_particle && self.body.shape.is_capsule()
    }

    /// Signed, as the formats give an empty place the id -1.
    pub fn id(&self) -> i64 {
        self.state.id.to_bits().cast_signed()
    }
}

/// How large a shape is, in metres.
#[derive(Clone, Copy)]
pub struct Dimensions {
    /// A sphere's, capsule's or cylinder's own; for other shapes, from the centre to the farthest corner.
    pub radius: f32,
    /// The edges of the least box about the centre that holds it, along its own axes.
    pub size: Vec3,
}

impl Dimensions {
    pub fn of(shape: &Shape) -> Self {
        match &shape.0 {
            _ if let Some(own) = shape.primitive().filter(|own| own.is_round()) => {
                Self { radius: own.radius, size: own.size }
            }
            &Form::Cylinder { radius, height } => Self { radius, size: Vec3::splat(2.0 * radius).with_y(height) },
            &Form::Box { size } => Self::around(&[size / 2.0]),
            Form::Hull(hull) => Self::around(&hull.corners),
            Form::Mesh(mesh) => Self::around(mesh.triangles.as_flattened()),
            Form::Heightfield(field) => Self::around(&field.bounds()),
            Form::Compound(compound) => Self::around(compound.triangles.as_flattened()),
            _ => Self::around(&[]),
        }
    }

    fn around(corners: &[Vec3]) -> Self {
        Self {
            radius: corners.iter().map(|corner| corner.length_squared()).fold(0.0, f32::max).sqrt(),
            size: 2.0 * corners.iter().map(|corner| corner.abs()).fold(Vec3::ZERO, Vec3::max),
        }
    }
}
