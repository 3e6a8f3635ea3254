//! What a run says of its substeps.

use super::console;
use crate::World;

pub struct SubstepNotes {
    first: u32,
    most: u32,
    has_warned: bool,
}

impl SubstepNotes {
    pub fn new(world: &World) -> Self {
        Self { first: world.substeps(), most: world.substeps(), has_warned: false }
    }

    /// Call it after each step.
    pub fn note(&mut self, world: &World) {
        self.most = self.most.max(world.substeps());
        if let Some(needed) = world.substeps_needed().filter(|_| !self.has_warned) {
            self.has_warned = true;
            console::note(format_args!(
                "warning: at {:.1} s the particles overlap too far, since {} substeps are too few for their load; it needs \
                 about {needed}, and gets them if `world.substeps` is left out",
                world.time(),
                world.substeps(),
            ));
        }
    }

    pub fn close(&self, world: &World) {
        let Self { first, most, .. } = *self;
        if [most, world.substeps()] != [first; 2] {
            console::note(format_args!("substeps: {first} at first, {most} at most, {} at the end", world.substeps()));
        }
    }
}
