//! Reading bodies and joints with no wait.

use crate::{BodyId, BodyInfo, JointId, Result, WatchReport, World};

impl World {
    /// What a body was given, with the edits so far. It never waits.
    pub fn body(&self, id: BodyId) -> Result<BodyInfo<'_>> {
        let left = |end: &u64| end.saturating_sub(self.context.steps) as f64 / self.context.settings.rate;
        Ok(BodyInfo { body: self.bodies.registry.body(id)?.1, lifetime: self.timeline.ends.get(&id).map(left) })
    }

    /// Puts a body on the watch list or takes it off, from the next step on. The list comes back with each step's report, at
    /// a cost that follows its length.
    ///
    /// ```
    /// use rockfall::{Backend, Body, Scene, Shape, World};
    ///
    /// let mut world = World::new(&Scene::new(), Backend::Cpu)?;
    /// let ball = world.spawn(Body::dynamic(Shape::sphere(0.1)))?;
    /// world.watch(ball, true)?;
    /// world.step()?;
    /// let report = world.watched().expect("the CPU is never behind");
    /// assert!(report.step() == 1 && report.body(ball).unwrap().velocity.y < 0.0);
    /// # Ok::<(), rockfall::Error>(())
    /// ```
    pub fn watch(&mut self, id: BodyId, is_watched: bool) -> Result<()> {
        self.bodies.registry.body(id)?;
        _ = if is_watched { self.watch.bodies.insert(id) } else { self.watch.bodies.remove(&id) };
        Ok(())
    }

    /// As [`watch`](Self::watch), for a joint.
    pub fn watch_joint(&mut self, id: JointId, is_watched: bool) -> Result<()> {
        self.joints.get(id)?;
        _ = if is_watched { self.watch.joints.insert(id) } else { self.watch.joints.remove(&id) };
        Ok(())
    }

    /// The latest report of the watch list that has come back. It never waits.
    pub fn watched(&self) -> Option<&WatchReport> {
        self.watch.reports.back()
    }

    /// The report of one step. That of [`lag`](Self::lag) steps ago is always there, if anything was watched then, so a game
    /// that acts on it repeats exactly. Earlier ones may be gone, and later ones may not have come.
    pub fn watched_at(&self, step: u64) -> Option<&WatchReport> {
        self.watch.reports.iter().find(|report| report.step() == step)
    }

    /// The most steps that the GPU may be behind: those of an eighth of a second, and at least 4.
    pub fn lag(&self) -> u64 {
        self.context.settings.lag()
    }
}
