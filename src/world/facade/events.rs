//! Choosing and taking events.

use crate::{Event, EventFilter, Result, World};

impl World {
    /// Sets which events are reported from the next step on. What is touching or inside by then is reported as
    /// beginning, and what the new filter leaves out gets its end. With [`EventFilter::none`], events cost nothing.
    pub fn listen(&mut self, filter: EventFilter) -> Result<()> {
        self.events.listen(filter)
    }

    /// Takes the events of the steps that have finished, oldest first, in an order that repeats from run to run.
    ///
    /// It never waits, so on the GPU it may be up to three steps behind; call [`wait`](Self::wait) first to get all.
    /// Events are kept until they are taken.
    pub fn drain_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events.unread)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_listening(&self) -> bool {
        self.events.filter.is_some() || self.events.filter.arrivals
    }
}
