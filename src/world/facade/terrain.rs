//! Height fields, releases and the hazard map.

use std::sync::Arc;

use glam::UVec2;

use crate::{
    Body, BodyId, HazardMap, Heightfield, Result, Shape, World,
    blocking::block_on,
    scene::{self, check::Check},
    world::hazards::Mapping,
};

impl World {
    /// Replaces the heights of `size` cells of a height field, from the cell `first`. They are ordered as for
    /// [`Heightfield::new`]. What lies on that patch wakes, and what is then under it rises out. It costs only the lines of cells
    /// that it touches.
    pub fn set_heights(&mut self, id: BodyId, first: [u32; 2], size: [u32; 2], heights: &[f32]) -> Result<()> {
        let ((slot, old, field), first, size) = (self.terrain(id)?, UVec2::from(first), UVec2::from(size));
        let field = field.patched(first, size, heights)?;
        // The triangles around the patch move too.
        let corners = [first.saturating_sub(UVec2::ONE), first + size].map(|cell| field.point(cell, 0.0));
        let body = Arc::new(Body { shape: Shape::heightfield(field), ..Body::clone(old) });
        self.engine.release_geometry();
        self.bodies.patch_terrain(slot, body, corners, &mut self.baker);
        self.send_geometry()?;
        self.send()
    }

    /// Starts an empty [`HazardMap`] on a height field, or with `None`, drops the map. Every step then adds the paths of all
    /// dynamic bodies to it, with no reading back. The map goes with its height field.
    ///
    /// ```
    /// use rockfall::{Backend, Body, HazardBand, Heightfield, Scene, Shape, World};
    ///
    /// let ball = Body::dynamic(Shape::sphere(0.5)).position([2.0, 3.0, 2.0]);
    /// let mut world = World::new(&Scene::new().body(ball), Backend::Cpu)?;
    /// let ground = world.spawn(Body::fixed(Shape::heightfield(Heightfield::new([5, 5], [1.0; 2], &[0.0; 25])?)))?;
    /// world.map_hazards(Some(ground))?;
    /// while !world.is_still()? {
    ///     world.step()?;
    /// }
    /// assert_eq!(world.hazard_map()?.value(HazardBand::Height, [2, 2]), Some(3.0));
    /// # Ok::<(), rockfall::Error>(())
    /// ```
    pub fn map_hazards(&mut self, terrain: Option<BodyId>) -> Result<()> {
        let mapping = terrain.map(|id| self.terrain(id).map(|(.., field)| Mapping { terrain: id, count: field.count }));
        let earlier = std::mem::replace(&mut self.hazards, mapping.transpose()?);
        self.place_on_hazard_map(true).inspect_err(|_| self.hazards = earlier)
    }

    /// The hazard map so far. On the GPU, it waits for the steps so far.
    pub fn hazard_map(&mut self) -> Result<HazardMap> {
        block_on(self.hazard_map_async())
    }

    /// The [twin](crate#in-a-browser) of [`hazard_map`](Self::hazard_map).
    pub async fn hazard_map_async(&mut self) -> Result<HazardMap> {
        self.place_on_hazard_map(false)?;
        self.wait_async().await?;
        let none = || {
            Check::new("hazard map", "")
                .fault("terrain", "has not been given to `map_hazards` or by a [hazard] table, or has gone")
        };
        let (_, field) = self.mapped_terrain().ok_or_else(none)?;
        Ok(HazardMap::new(field, &self.engine.read(0, field.count.element_product()).await?))
    }

    /// Maps hazards on the height field of a name, or if that is empty on the only one, unless there is a map already.
    pub(crate) fn ensure_hazard_map(&mut self, name: &str) -> Result<()> {
        if self.mapped_terrain().is_some() {
            return Ok(());
        }
        let terrains = self.bodies.registry.terrains().map(|(slot, body)| (self.id_at(slot), &*body.name));
        self.map_hazards(Some(scene::terrain_to_map(name, terrains)?))
    }

    /// The slot and the heights of what hazards are mapped on.
    pub(crate) fn mapped_terrain(&self) -> Option<(u32, &Heightfield)> {
        self.hazards?.find(&self.bodies.registry)
    }

    /// Tells the map, if there is one, of bodies that have been added, removed or teleported since the last step.
    pub(super) fn place_on_hazard_map(&mut self, clear: bool) -> Result<()> {
        self.hazards = self.hazards.filter(|_| self.mapped_terrain().is_some());
        if self.hazards.is_none() || !clear && !self.bodies.edited {
            return Ok(());
        }
        self.pooled(|world| {
            world.send_all().and_then(|()| world.engine.place_on_hazard_map(world.step_params(), clear))
        })
    }

    /// Adds the releases among the bodies that have just been added.
    pub(super) fn release_waiting(&mut self) -> Result<()> {
        if self.bodies.to_release.is_empty() {
            return Ok(());
        }
        self.send_geometry()?;
        self.spawner().release_waiting()
    }

    fn terrain(&self, id: BodyId) -> Result<(u32, &Body, &Heightfield)> {
        let (slot, body) = self.bodies.registry.body(id)?;
        Ok((slot, body, body.shape.terrain().ok_or_else(|| body.check().fault("shape", "must be a height field"))?))
    }
}
