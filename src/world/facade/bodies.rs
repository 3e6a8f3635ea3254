//! Adding, removing and finding bodies.

use crate::{Assembly, Body, BodyId, Instance, Result, Start, World, scene::Motion, world::spawner::Spawner};

impl World {
    pub(super) fn spawner(&mut self) -> Spawner<'_> {
        let Self { context, engine, baker, bodies, joints, timeline, .. } = self;
        Spawner { context, engine, baker, bodies, joints, timeline }
    }

    /// Adds one body. For a definition with a grid or pieces, use [`spawn_all`](Self::spawn_all).
    pub fn spawn(&mut self, body: Body) -> Result<BodyId> {
        body.check().that(
            body.slots() == 1,
            "grid.count",
            "must make one body here; `spawn_all` takes grids and pieces",
        )?;
        Ok(self.spawn_all([body])?[0])
    }

    /// Adds bodies and grids of bodies, and returns their ids in order. If one is invalid, none is added.
    pub fn spawn_all(&mut self, bodies: impl IntoIterator<Item = Body>) -> Result<Vec<BodyId>> {
        let ids = self.spawner().spawn_all(bodies)?;
        if let Err(error) = self.release_waiting() {
            self.joints.to_anchor.clear();
            self.remove_all(ids.into_iter().filter(|&id| self.contains(id)).collect::<Vec<_>>())?;
            return Err(error);
        }
        self.anchor_pieces().map(|()| ids)
    }

    /// Adds a copy of a body at each start, as cheaply as a grid, and returns their ids. If one is invalid, none is added.
    pub fn spawn_at(&mut self, body: Body, starts: &[Start]) -> Result<Vec<BodyId>> {
        let is_one = body.copies() == 1 && body.release.is_none() && body.keyframes.is_none();
        body.check().that(
            is_one,
            "position",
            "comes from a list here, so there can be no grid, release or keyframes",
        )?;
        if body.motion == Motion::Dynamic && body.pieces.is_none() && !starts.is_empty() {
            return self.spawner().spawn_at(body, starts);
        }
        self.spawn_all(starts.iter().map(|start| start.of(&body)))
    }

    /// Adds assemblies and grids of them, and returns each copy's ids in order. If one is invalid, none is added.
    pub fn spawn_assemblies(&mut self, assemblies: impl IntoIterator<Item = Assembly>) -> Result<Vec<Instance>> {
        self.spawner().spawn_assemblies(&assemblies.into_iter().collect::<Vec<_>>())
    }

    /// Removes bodies. If one of the ids is stale, none is removed.
    pub fn remove_all(&mut self, ids: impl IntoIterator<Item = BodyId>) -> Result<()> {
        let ids: Vec<_> = ids.into_iter().collect();
        ids.iter().try_for_each(|&id| self.bodies.registry.body(id).map(drop))?;
        ids.into_iter().try_for_each(|id| if self.contains(id) { self.remove(id) } else { Ok(()) })
    }

    /// Removes a body. What rested on it wakes, and its contacts and its stays in zones get their end events.
    pub fn remove(&mut self, id: BodyId) -> Result<()> {
        self.vacate(self.bodies.registry.body(id)?.0);
        Ok(())
    }

    /// Removes the body or zone in a slot, with its joints.
    pub(super) fn vacate(&mut self, slot: u32) {
        let edit = self.bodies.remove(slot, &self.context, &mut self.baker);
        self.timeline.ends.remove(&self.bodies.registry.body_id(slot));
        self.joints.release(slot, self.context.steps);
        self.characters.displaced(&edit);
    }

    /// How many dynamic and kinematic bodies there are. [`stats`](Self::stats) counts particles too.
    pub fn body_count(&self) -> usize {
        self.bodies.registry.moving
    }

    /// Whether a body is still in the world.
    pub fn contains(&self, id: BodyId) -> bool {
        self.bodies.registry.contains(id)
    }

    /// A body's shape: for a piece of a fractured body, the hull that was cut for it.
    pub fn shape(&self, id: BodyId) -> Result<&crate::Shape> {
        Ok(&self.bodies.registry.body(id)?.1.shape)
    }

    /// A body's name, which is empty if it was given none.
    pub fn name(&self, id: BodyId) -> Result<&str> {
        match self.particles.of(id) {
            Some(lineage) => Ok(&lineage.body.name),
            None => Ok(&self.bodies.registry.body(id)?.1.name),
        }
    }

    /// The dynamic, kinematic and fixed bodies of this name. They come in id order.
    pub fn bodies_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = BodyId> + 'a {
        self.bodies.registry.bodies_named(name)
    }

    pub(crate) fn id_at(&self, slot: u32) -> BodyId {
        self.bodies.registry.body_id(slot)
    }
}
