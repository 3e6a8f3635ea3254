//! Definitions: what a world is made from, whether written in Rust or read from a file.

/// Declares builder methods that each set the field of the same name.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty $(as $stored:ty)?,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            $(let $name: $stored = $name.into();)?
            self.$name = $name.into();
            self
        }
    )*};
}

mod action;
mod action_targets;
mod assembly;
mod blast;
mod body;
pub(crate) mod census;
mod character;
pub(crate) mod check;
pub(crate) mod compound;
pub(crate) mod crowd;
#[cfg(feature = "decompose")]
mod decompose;
mod emitter;
mod event_filter;
mod file;
mod force;
pub(crate) mod fracture;
mod gauge;
pub(crate) mod hull;
#[cfg(feature = "import")]
pub(crate) mod import;
mod joint;
mod keyframes;
pub(crate) mod limits;
mod material;
mod material_pair;
pub(crate) mod mesh;
mod model;
mod particles;
mod query;
mod radii;
pub(crate) mod random;
mod release;
#[cfg(any(test, all(feature = "page", target_family = "wasm")))]
pub(crate) mod resizing;
mod settings;
mod shape;
mod start;
mod steering;
pub(crate) mod terrain;
pub(crate) mod text;
mod zone;

pub use action::Action;
pub(crate) use action::ActionKind;
pub use assembly::Assembly;
pub use blast::Blast;
pub(crate) use body::Motion;
pub use body::{Body, Grid, Lock};
pub use character::Character;
pub(crate) use compound::Compound;
pub use compound::Part;
pub use crowd::{Area, Crowd, FlowLine, Goal, Group, Stair, Storey};
pub(crate) use emitter::Emitted;
pub use emitter::Emitter;
pub use event_filter::EventFilter;
pub use file::SceneFile;
pub use force::{Force, ForceInput};
pub use fracture::Fracture;
pub use gauge::Gauge;
pub use joint::Joint;
pub(crate) use joint::{JointKind, Motor};
pub use keyframes::Keyframe;
pub use material::Material;
pub use material_pair::MaterialPair;
pub(crate) use particles::Sizes;
pub use particles::{ListedParticle, Particles};
pub use query::Query;
pub use radii::Radii;
pub use release::Release;
pub use settings::Settings;
pub(crate) use shape::Form;
pub(crate) use shape::Primitive;
pub use shape::Shape;
pub use start::Start;
pub(crate) use steering::Guidance;
pub use steering::{Bounce, Homing, Target};
pub use terrain::Heightfield;
pub use zone::{VectorField, Water, Waves, Wind, Zone};

use std::{collections::BTreeSet, sync::Arc};

use crate::Result;
use action_targets::ActionTargets;
use check::Check;

/// Everything a [`World`](crate::World) starts with.
///
/// ```
/// use rockfall::{Body, Scene, Settings, Shape};
///
/// let moon = Scene::new().settings(Settings::default().gravity([0.0, -1.62, 0.0])).body(Body::fixed(Shape::plane()));
/// moon.validate()?;
/// assert!(moon.body(Body::dynamic(Shape::sphere(-1.0))).validate().is_err());
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Scene {
    pub(crate) settings: Settings,
    pub(crate) bodies: Vec<Body>,
    pub(crate) assemblies: Vec<Assembly>,
    /// The assemblies' parts, each as a grid of bodies.
    pub(crate) parts: Vec<Body>,
    pub(crate) particles: Vec<Particles>,
    pub(crate) emitters: Vec<Emitter>,
    pub(crate) characters: Vec<Character>,
    pub(crate) joints: Vec<Joint>,
    /// Pairs of names.
    pub(crate) ignored: Vec<[Arc<str>; 2]>,
    pub(crate) pairs: Vec<MaterialPair>,
    /// The name of the height field to map hazards on; empty for the only one.
    pub(crate) hazard_map: Option<Arc<str>>,
    pub(crate) crowd: Option<Crowd>,
    pub(crate) zones: Vec<Zone>,
    pub(crate) actions: Vec<Action>,
    pub(crate) rays: Vec<(Arc<str>, Query)>,
    pub(crate) gauges: Vec<Gauge>,
    pub(crate) events: Option<EventFilter>,
    /// What its files hold that has not been used.
    pub(crate) notes: Vec<String>,
}

impl Scene {
    /// An empty scene with the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Replaces the settings.
        settings: Settings,
        /// Gives it a crowd.
        crowd: Crowd,
        /// Makes the world listen for events from the start.
        events: EventFilter,
    }

    /// Adds a dynamic, kinematic or fixed body, or a grid of them.
    #[must_use]
    pub fn body(mut self, body: Body) -> Self {
        self.bodies.push(body);
        self
    }

    /// Adds a jointed thing, or a grid of them.
    #[must_use]
    pub fn assembly(mut self, assembly: Assembly) -> Self {
        self.parts.extend(assembly.parts());
        self.assemblies.push(assembly);
        self
    }

    /// Adds a set of particles.
    #[must_use]
    pub fn particles(mut self, particles: Particles) -> Self {
        self.particles.push(particles);
        self
    }

    /// Adds an emitter.
    #[must_use]
    pub fn emitter(mut self, emitter: Emitter) -> Self {
        self.emitters.push(emitter);
        self
    }

    /// Adds a character.
    #[must_use]
    pub fn character(mut self, character: Character) -> Self {
        self.characters.push(character);
        self
    }

    /// Adds a joint between bodies of the scene, given by name.
    #[must_use]
    pub fn joint(mut self, joint: Joint) -> Self {
        self.joints.push(joint);
        self
    }

    /// Lets each body of one name pass through each of another, as [`World::set_ignored`](crate::World::set_ignored) does.
    #[must_use]
    pub fn ignore(mut self, a: &str, b: &str) -> Self {
        self.ignored.push([a.into(), b.into()]);
        self
    }

    /// Sets how two materials meet.
    #[must_use]
    pub fn pair(mut self, pair: MaterialPair) -> Self {
        self.pairs.push(pair);
        self
    }

    /// Makes the world [map hazards](crate::World::map_hazards) from the start, on the height field of this name, or with
    /// `None`, on its only one.
    #[must_use]
    pub fn hazard_map(self, terrain: Option<&str>) -> Self {
        Self { hazard_map: Some(terrain.unwrap_or_default().into()), ..self }
    }

    /// Adds a zone.
    #[must_use]
    pub fn zone(mut self, zone: Zone) -> Self {
        self.zones.push(zone);
        self
    }

    /// Adds a sensor: a ray or cast that [`World::sense`](crate::World::sense) reports under this name.
    #[must_use]
    pub fn ray(mut self, name: &str, query: Query) -> Self {
        self.rays.push((name.into(), query));
        self
    }

    /// Adds a gauge.
    #[must_use]
    pub fn gauge(mut self, gauge: Gauge) -> Self {
        self.gauges.push(gauge);
        self
    }

    /// Adds an action to the timeline. Actions at one time happen in the order they were added.
    #[must_use]
    pub fn action(mut self, action: Action) -> Self {
        self.actions.push(action);
        self
    }

    /// Its bodies and statics, to spawn in a world that is already running.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// Its sets of particles, likewise.
    pub fn particle_sets(&self) -> &[Particles] {
        &self.particles
    }

    /// Checks every value, as making a world does, without allocating for the bodies.
    pub fn validate(&self) -> Result<()> {
        self.settings.validate()?;
        self.events.as_ref().map_or(Ok(()), EventFilter::validate)?;
        let mut total = 0;
        for body in &self.bodies {
            body.validate()?;
            total += body.slots();
            body.check().room_for(total)?;
        }
        for assembly in &self.assemblies {
            assembly.validate()?;
            total += assembly.slots();
            assembly.check().room_for(total)?;
        }
        self.characters.iter().try_for_each(Character::validate)?;
        self.particles.iter().try_for_each(Particles::validate)?;
        self.emitters.iter().try_for_each(Emitter::validate)?;
        self.all_particles().try_fold(Sizes::default(), |sizes, particles| particles.widen(sizes))?;
        self.crowd.iter().try_for_each(Crowd::validate)?;
        let census = self.census();
        self.joints.iter().try_for_each(|joint| census.validate(joint))?;
        self.ignored.iter().try_for_each(|names| census.validate_ignored(names))?;
        MaterialPair::validate_all(&self.pairs).collect::<Result<()>>()?;
        self.validate_hazard_map()?;
        let names = self.body_names();
        self.all_bodies()
            .chain(self.emitters.iter().map(Emitter::body))
            .try_for_each(|body| body.validate_targets(&names))?;
        self.crowd.iter().flat_map(|crowd| &crowd.goals).try_for_each(|goal| goal.validate_target(&names))?;
        self.rays.iter().try_for_each(|(name, query)| query.validate(Check::new("ray", name)))?;
        self.zones.iter().try_for_each(Zone::validate)?;
        self.validate_gauges().collect::<Result<()>>()?;
        let targets = ActionTargets::of(self);
        self.actions.iter().try_for_each(|action| targets.validate(action))
    }

    pub(crate) fn validate_hazard_map(&self) -> Result<()> {
        let terrains = self.bodies.iter().filter(|body| body.shape.terrain().is_some()).map(|body| ((), &*body.name));
        self.hazard_map.as_ref().map_or(Ok(()), |name| terrain_to_map(name, terrains))
    }

    /// The parts of assemblies too.
    pub(crate) fn all_bodies(&self) -> impl Iterator<Item = &Body> {
        self.bodies.iter().chain(&self.parts)
    }

    /// Those of emitters too.
    pub(crate) fn all_particles(&self) -> impl Iterator<Item = &Particles> {
        let emitted = self.emitters.iter().filter_map(|emitter| match &emitter.emits {
            Emitted::Particles(particles) => Some(&**particles),
            Emitted::Bodies(_) => None,
        });
        self.particles.iter().chain(emitted)
    }

    pub(crate) fn body_names(&self) -> BTreeSet<&str> {
        let characters = self.characters.iter().map(|character| &*character.name);
        let emitted = self.emitters.iter().map(Emitter::body).filter(|body| !body.is_particle);
        self.all_bodies()
            .chain(emitted)
            .flat_map(|body| body.names().map(|(name, _)| name))
            .chain(characters)
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// What was left out or simplified in the scene's shapes and files, one line each.
    pub fn warnings(&self) -> Vec<String> {
        let warning = |body: &Body| Some(format!("{}: {}", body.check().subject(), body.shape.warning()?));
        self.all_bodies().filter_map(warning).chain(self.notes.iter().cloned()).collect()
    }
}

/// Of some height fields, the one with a name, or if that is empty, the only one.
pub(crate) fn terrain_to_map<'a, T>(name: &str, terrains: impl Iterator<Item = (T, &'a str)>) -> Result<T> {
    let (check, terrains) = (Check::new("hazard map", ""), terrains.collect::<Vec<_>>());
    let names: Vec<_> = terrains.iter().map(|(_, name)| *name).collect();
    let mut named = terrains.into_iter().filter(|(_, own)| name.is_empty() || *own == name);
    match (named.next(), named.next()) {
        (Some((terrain, _)), None) => Ok(terrain),
        (None, _) if names.is_empty() => Err(check.fault("terrain", "needs a [[static]] whose shape is a heightfield")),
        (None, _) => Err(check.unknown("terrain", name, names)),
        _ => Err(check.fault("terrain", "could be any of several height fields; name just one of them in [hazard]")),
    }
}
