//! The definition of a gauge.

use std::{collections::BTreeSet, sync::Arc};

use super::{Scene, check::Check};
use crate::Result;

/// A `[[gauge]]` of a scene: it reads the force and torque on all the bodies or statics of a name, or those that the
/// joints of a name exert.
///
/// ```
/// use rockfall::{Backend, Body, Gauge, Scene, Shape, World};
///
/// let load = Body::dynamic(Shape::cuboid([1.0; 3])).position([0.0, 0.5, 0.0]).mass(10.0);
/// let scene = Scene::new().body(Body::fixed(Shape::plane()).name("floor")).body(load).gauge(Gauge::new("scale", "floor"));
/// let mut world = World::new(&scene, Backend::Cpu)?;
/// for _ in 0..60 {
///     world.step()?;
/// }
/// assert!((world.gauge("scale")?.force.y + 98.1).abs() < 0.1);
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Gauge {
    pub(crate) name: Arc<str>,
    pub(crate) target: Arc<str>,
}

impl Gauge {
    /// If bodies and joints share the name `target`, it reads the bodies.
    pub fn new(name: &str, target: &str) -> Self {
        Self { name: name.into(), target: target.into() }
    }

    /// `targets` are the names that it may read, and `taken` says that another gauge has its name.
    pub(crate) fn validate(&self, targets: &BTreeSet<&str>, taken: bool) -> Result<()> {
        let check = Check::new("gauge", &self.name);
        check.that(!taken, "name", "is that of another gauge")?;
        match targets.contains(&*self.target) {
            true => Ok(()),
            false => Err(check.unknown("target", &self.target, targets.iter().copied())),
        }
    }
}

impl Scene {
    /// Checks each gauge in turn.
    pub(crate) fn validate_gauges(&self) -> impl Iterator<Item = Result<()>> {
        let (mut targets, mut names) = (self.body_names(), BTreeSet::new());
        let joints = self.joints.iter().chain(self.assemblies.iter().flat_map(|assembly| &assembly.joints));
        targets.extend(joints.map(|joint| &*joint.name).filter(|name| !name.is_empty()));
        self.gauges.iter().map(move |gauge| gauge.validate(&targets, !names.insert(&gauge.name)))
    }
}
