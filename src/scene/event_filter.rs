//! Which events a world reports.

use super::{check::Check, limits};
use crate::Result;

/// The `[events]` table of a scene. The default takes every event but impacts and the contacts of people.
///
/// ```
/// use rockfall::{Backend, Body, EventFilter, EventKind, Scene, Shape, World};
///
/// let ball = Body::dynamic(Shape::sphere(0.1)).position([0.0, 0.5, 0.0]);
/// let scene = Scene::new().events(EventFilter::default()).body(Body::fixed(Shape::plane())).body(ball);
/// let mut world = World::new(&scene, Backend::Cpu)?;
/// for _ in 0..30 {
///     world.step()?;
/// }
/// assert!(matches!(world.drain_events()[0].kind, EventKind::ContactBegin { .. }));
/// # Ok::<(), rockfall::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct EventFilter {
    pub(crate) zones: bool,
    pub(crate) contacts: bool,
    pub(crate) impacts: Option<bool>,
    pub(crate) losses: bool,
    pub(crate) arrivals: bool,
    pub(crate) people: bool,
    pub(crate) layers: u32,
    pub(crate) min_impulse: f32,
}

impl Default for EventFilter {
    fn default() -> Self {
        Self {
            zones: true,
            contacts: true,
            impacts: None,
            losses: true,
            arrivals: true,
            people: false,
            layers: u32::MAX,
            min_impulse: 0.0,
        }
    }
}

impl EventFilter {
    /// Takes no events.
    pub fn none() -> Self {
        Self::default().zones(false).contacts(false).losses(false).arrivals(false)
    }

    setters! {
        /// Whether to report bodies that enter and leave zones.
        zones: bool,
        /// Whether to report contacts that begin and end.
        contacts: bool,
        /// Whether to report blows. They are left out unless this asks for them.
        impacts: bool,
        /// Whether to report joints that break, and bodies that are removed for being out of bounds.
        losses: bool,
        /// Whether to report agents that reach their goals, and those that cross a [`FlowLine`](crate::FlowLine).
        arrivals: bool,
        /// Whether [`contacts`](Self::contacts) include those of people with bodies and statics, apart from the fixed
        /// ground under their feet. They are left out unless this asks for them.
        people: bool,
        /// Takes only events with a body on one of these layers, a bit each.
        layers: u32,
        /// A contact begins, and a blow counts, only if it gives this impulse in one step, in N·s.
        min_impulse: f32,
    }

    pub(crate) fn is_some(&self) -> bool {
        self.zones || self.contacts || self.losses || self.takes_impacts()
    }

    pub(crate) fn takes_impacts(&self) -> bool {
        self.impacts == Some(true)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        Check::new("events", "").within("min_impulse", self.min_impulse, 0.0..=limits::FORCE)
    }
}
