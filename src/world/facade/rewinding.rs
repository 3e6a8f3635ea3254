//! Checkpoints, and going back to them.

use std::{fmt, sync::Arc};

use crate::{
    Force, Result, World,
    backend::SavedState,
    bake::Versions,
    scene::check::Check,
    world::{
        bodies::Bodies,
        characters::Characters,
        context::Context,
        crowd::CrowdState,
        emitters::Emitters,
        events::EventLog,
        gauges::Gauges,
        hazards::Mapping,
        history::Inbox,
        joints::joint_table::JointTable,
        particles::{families::Families, load::LoadWatch},
        queries::Queries,
        timeline::Timeline,
        watch::Watch,
    },
};

/// Declares a copy of the parts of a world. A new part does not compile until it is listed.
macro_rules! parts {
    ($($part:ident: $type:ty,)*) => {
        struct Parts { $($part: $type,)* }

        impl Parts {
            fn of(World { $($part,)* engine: _, baker: _, history: _, replies: _, pool: _ }: &World) -> Self {
                Self { $($part: $part.clone(),)* }
            }

            fn put_in(&self, world: &mut World) {
                $(world.$part.clone_from(&self.$part);)*
            }
        }
    };
}

parts! {
    context: Context,
    bodies: Bodies,
    joints: JointTable,
    particles: Families,
    load: LoadWatch,
    emitters: Emitters,
    crowd: Option<CrowdState>,
    characters: Characters,
    queries: Queries,
    gauges: Gauges,
    events: EventLog,
    timeline: Timeline,
    watch: Watch,
    hazards: Option<Mapping>,
    own_force: Option<Force>,
}

/// A world at one instant, which that world can be [rewound](World::rewind) to any number of times. Its bodies and particles
/// stay on the device. To keep a world for longer, or for another process, take a [`Snapshot`](crate::Snapshot).
///
/// ```
/// use rockfall::{Backend, Body, Scene, Shape, World};
///
/// let mut world = World::new(&Scene::new().body(Body::dynamic(Shape::sphere(1.0))), Backend::Cpu)?;
/// let start = world.checkpoint()?;
/// world.step()?;
/// let hash = world.state_hash()?;
/// world.rewind(&start)?;
/// world.step()?;
/// assert_eq!((world.step_count(), world.state_hash()?), (1, hash));
/// # Ok::<(), rockfall::Error>(())
/// ```
pub struct Checkpoint {
    state: SavedState,
    /// Their shapes keep their rows of the geometry buffer for as long as these hold them.
    parts: Parts,
    versions: Versions,
    inbox: Arc<Inbox>,
}

impl Checkpoint {
    /// The world's [`step_count`](World::step_count) when it was made.
    pub fn step_count(&self) -> u64 {
        self.parts.context.steps
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Checkpoint").field("steps", &self.step_count()).finish_non_exhaustive()
    }
}

impl World {
    /// Copies the world as the steps and edits so far leave it. It never waits.
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        self.send_all()?;
        self.take_replies();
        let (state, inbox) = (self.engine.checkpoint()?, self.history.open_inbox());
        let unread = std::mem::take(&mut self.events.unread);
        let checkpoint = Checkpoint { state, parts: Parts::of(self), versions: self.baker.versions(), inbox };
        self.events.unread = unread;
        self.engine.dispatch().map(|()| checkpoint)
    }

    /// Goes back to a checkpoint of this world, in place and without waiting. The same calls then give the same bits, and the
    /// same ids. Ids from after the checkpoint are not to be used again, and events from after it that have not been taken
    /// are dropped.
    pub fn rewind(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        Check::new("world", "").that(
            self.history.has_opened(&checkpoint.inbox),
            "checkpoint",
            "is of another world",
        )?;
        self.take_replies();
        self.engine.rewind(&checkpoint.state)?;
        // These belong to the process, and not to the simulation.
        let (sections, revision, issued, owed) =
            (self.context.sections, self.bodies.registry.revision, self.queries.issued, self.timeline.owed);
        let (mut unread, journal_end) = (std::mem::take(&mut self.events.unread), self.bodies.registry.journal.end());
        checkpoint.parts.put_in(self);
        (self.context.sections, self.queries.issued, self.timeline.owed) = (sections, issued, owed);
        self.bodies.registry.revision = revision + 1;
        self.bodies.registry.journal.restart_after(journal_end);
        self.baker.go_back_to(checkpoint.versions);
        self.engine.release_geometry();
        self.bodies.registry.terrains().for_each(|(_, body)| _ = self.baker.shape_row(&body.shape));
        // Their events have been given out already.
        self.history.go_back_to(&checkpoint.inbox).into_iter().for_each(|reply| self.take_reply(reply));
        unread.retain(|event| event.step <= checkpoint.step_count());
        self.events.unread = unread;
        self.engine.set_force(self.own_force.as_ref())?;
        self.send_all()?;
        self.engine.dispatch()
    }
}
