//! A force that the user writes, once for each backend.

use std::{fmt, sync::Arc};

use bytemuck::Pod;
use glam::{Quat, Vec3};
use wgpu::naga;

use super::check::Check;
use crate::{
    Error, Result,
    layout::{Body, BodyMotion},
};

/// What a [`Force`] is told of a dynamic body, as a step begins. In WGSL the rotation is a `vec4f`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ForceInput {
    /// Its centre of mass, from [`World::origin`](crate::World::origin).
    pub position: Vec3,
    /// In kg.
    pub mass: f32,
    /// How it is turned.
    pub rotation: Quat,
    /// In m/s.
    pub velocity: Vec3,
    /// The layers that it is on, a bit each.
    pub layers: u32,
    /// In rad/s.
    pub angular_velocity: Vec3,
    /// Its [`slot`](crate::World::slot).
    pub slot: u32,
}

type Function = dyn Fn(&ForceInput, &[u8]) -> [Vec3; 2] + Send + Sync;

/// A force of your own on every dynamic body: a WGSL function for the GPU backend, and its twin in Rust for the CPU's.
///
/// Each gives a force in N and a torque in N·m, in the world's axes, which are held for a step. A body does not sleep while
/// either is not zero.
///
/// ```
/// use rockfall::{Backend, Force, Scene, World, glam::Vec3};
///
/// let wgsl = "
///     struct Uniforms { stiffness: f32 }
///     fn force(body: ForceInput, uniforms: Uniforms) -> Wrench {
///         return Wrench(-uniforms.stiffness * body.position, vec3f());
///     }";
/// let spring = Force::new(wgsl, 40.0_f32, |body, stiffness| [-stiffness * body.position, Vec3::ZERO])?;
/// let mut world = World::new(&Scene::new(), Backend::Cpu)?;
/// world.set_own_force(Some(spring.clone()))?;
/// world.set_own_force(Some(spring.uniforms(80.0_f32)?))?;
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Clone)]
pub struct Force {
    /// The whole module.
    pub(crate) source: Arc<str>,
    pub(crate) uniforms: Arc<[u8]>,
    function: Arc<Function>,
}

impl Force {
    /// `wgsl` declares `struct Uniforms`, whose layout `uniforms` has, and `fn force` as above. It is checked here, whatever
    /// the backend, and a mistake is an [`Error::Shader`].
    pub fn new<U: Pod>(
        wgsl: &str,
        uniforms: U,
        function: impl Fn(&ForceInput, &U) -> [Vec3; 2] + Send + Sync + 'static,
    ) -> Result<Self> {
        let source = format!("{wgsl}{}", include_str!("force.wgsl"));
        let bytes = uniform_bytes(&source, wgsl.len())?;
        let problem = format!("take {} bytes, and `Uniforms` takes {bytes} in WGSL, padding included", size_of::<U>());
        Check::new("force", "").that(bytes == size_of::<U>(), "uniforms", &problem)?;
        let function =
            Arc::new(move |body: &ForceInput, bytes: &[u8]| function(body, &bytemuck::pod_read_unaligned(bytes)));
        Ok(Self { source: source.into(), uniforms: bytemuck::bytes_of(&uniforms).into(), function })
    }

    /// The same force with other uniforms. A world that has the one takes the other without compiling anything.
    pub fn uniforms<U: Pod>(&self, uniforms: U) -> Result<Self> {
        let is_alike = size_of::<U>() == self.uniforms.len();
        Check::new("force", "").that(is_alike, "uniforms", "must be of the type that it was made with")?;
        Ok(Self { uniforms: bytemuck::bytes_of(&uniforms).into(), ..self.clone() })
    }

    pub(crate) fn on(&self, slot: u32, body: &Body, motion: &BodyMotion) -> [Vec3; 2] {
        let (&Body { mass, rotation, layers, .. }, position) = (body, body.position());
        let (velocity, angular_velocity) = (motion.linear, motion.angular);
        (self.function)(
            &ForceInput { position, mass, rotation, velocity, layers, angular_velocity, slot },
            &self.uniforms,
        )
    }
}

impl fmt::Debug for Force {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Force").finish_non_exhaustive()
    }
}

/// Checks a module whose first `own` bytes are the user's, and gives the size of its uniforms.
fn uniform_bytes(source: &str, own: usize) -> Result<usize> {
    let mistake = |spans: &mut dyn Iterator<Item = naga::Span>, problem: String| {
        let places = spans.filter(naga::Span::is_defined).map(|span| span.location(source));
        // The last is the narrowest.
        let line = places.filter(|place| place.offset as usize <= own).map(|place| place.line_number).last();
        let needs = "; it needs `struct Uniforms` and `fn force(body: ForceInput, uniforms: Uniforms) -> Wrench`";
        Error::Shader { line, problem: problem + if line.is_some() { "" } else { needs } }
    };
    let module = naga::front::wgsl::parse_str(source)
        .map_err(|error| mistake(&mut error.labels().map(|(span, _)| span).take(1), error.message().into()))?;
    naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default()).validate(&module).map_err(
        |error| {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
            mistake(
                &mut error.spans().map(|&(span, _)| span),
                causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
            )
        },
    )?;
    let mut bytes = 0;
    for (handle, global) in module.global_variables.iter().filter(|(_, global)| global.binding.is_some()) {
        match global.name.as_deref() {
            Some("rockfall_items") => {}
            Some("rockfall_uniforms") => bytes = module.types[global.ty].inner.size(module.to_ctx()) as usize,
            _ => {
                let span = module.global_variables.get_span(handle);
                return Err(mistake(&mut [span].into_iter(), "a force has no bindings of its own".into()));
            }
        }
    }
    Ok(bytes)
}
