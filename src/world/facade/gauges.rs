//! Adding and reading gauges.

use crate::{Gauge, GaugeReading, Result, World, blocking::block_on};

impl World {
    /// Adds a gauge, of bodies or joints that there are or that an emitter makes.
    pub fn add_gauge(&mut self, gauge: Gauge) -> Result<()> {
        let mut targets = self.bodies.registry.by_name.names().collect::<std::collections::BTreeSet<_>>();
        targets.retain(|name| self.bodies.registry.bodies_named(name).next().is_some());
        let emitted =
            self.emitters.sources.values().map(|source| source.definition.body()).filter(|body| !body.is_particle);
        targets.extend(self.joints.by_name.names().chain(emitted.map(|body| &*body.name)));
        targets.remove("");
        gauge.validate(&targets, self.gauges.position(&gauge.name).is_ok())?;
        self.gauges.add(gauge, self.context.steps);
        // Particles that rest must be summed once.
        self.bodies.edited = true;
        Ok(())
    }

    /// Removes the gauge of this name.
    pub fn remove_gauge(&mut self, name: &str) -> Result<()> {
        self.gauges.remove(name)
    }

    /// In the order in which they were added.
    pub fn gauge_names(&self) -> impl Iterator<Item = &str> {
        self.gauges.all.iter().map(|gauge| &*gauge.definition.name)
    }

    /// The means of a gauge over the last step. On the GPU, this waits for the steps so far. [`sense`](Self::sense)
    /// gives the means over any number of steps.
    pub fn gauge(&mut self, name: &str) -> Result<GaugeReading> {
        block_on(self.gauge_async(name))
    }

    /// The [twin](crate#in-a-browser) of [`gauge`](Self::gauge).
    pub async fn gauge_async(&mut self, name: &str) -> Result<GaugeReading> {
        let index = self.gauges.position(name)?;
        self.wait_async().await?;
        let [force, torque] = self.gauges.all[index].last_step.map(|sum| sum * self.context.settings.rate);
        Ok(GaugeReading { force, torque })
    }
}
