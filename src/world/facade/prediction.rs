//! Predicting and aiming flights.

use glam::DVec3;

use crate::{
    Aim, Flight, Launch, Projectile, Result, World,
    blocking::block_on,
    layout::NONE,
    scene::check::Check,
    world::prediction::{
        self, MOST_STEPS, aim,
        flyer::{self, Takeoff},
    },
};

impl World {
    /// A dynamic body's path for up to `seconds`, and its first hit, under the same gravity, drag, force, zones,
    /// locks and speed cap as a step's. Kinematic bodies are taken to go on as they are going. Other dynamic bodies,
    /// homing and actions to come are left out.
    ///
    /// ```
    /// use rockfall::{Backend, Body, Scene, Shape, World};
    ///
    /// let mut world = World::new(&Scene::new().body(Body::fixed(Shape::plane())), Backend::Cpu)?;
    /// let ball = Body::dynamic(Shape::sphere(0.1)).position([0.0, 5.0, 0.0]).velocity([3.0, 0.0, 0.0]);
    /// let hit = world.predict(&ball, 10.0)?.hit.expect("it comes down");
    /// assert!((hit.point.x - 3.0).abs() < 0.01);
    /// # Ok::<(), rockfall::Error>(())
    /// ```
    pub fn predict<'a>(&mut self, projectile: impl Into<Projectile<'a>>, seconds: f64) -> Result<Flight> {
        block_on(self.predict_async(projectile, seconds))
    }

    /// The [twin](crate#in-a-browser) of [`predict`](Self::predict).
    pub async fn predict_async<'a>(&mut self, projectile: impl Into<Projectile<'a>>, seconds: f64) -> Result<Flight> {
        Check::new("prediction", "").within("seconds", seconds, 0.0..=MOST_STEPS / self.context.settings.rate)?;
        let start = self.takeoff(projectile.into()).await?;
        Ok(prediction::predict(self.scenery()?, &start, seconds))
    }

    /// The velocity, given now, that takes a body's centre of mass within a centimetre of `target`, under the same
    /// forces as [`predict`](Self::predict). `None` if it is out of reach. What lies in the way is not considered.
    ///
    /// ```
    /// use rockfall::{Aim, Backend, Body, Scene, Shape, World};
    ///
    /// let mut world = World::new(&Scene::new(), Backend::Cpu)?;
    /// let ball = Body::dynamic(Shape::sphere(0.1)).drag(0.1);
    /// assert!(world.aim(&ball, [30.0, 0.0, 0.0], Aim::High(25.0))?.is_some());
    /// assert!(world.aim(&ball, [30.0, 0.0, 0.0], Aim::High(10.0))?.is_none());
    /// # Ok::<(), rockfall::Error>(())
    /// ```
    pub fn aim<'a>(
        &mut self,
        projectile: impl Into<Projectile<'a>>,
        target: impl Into<DVec3>,
        aim: Aim,
    ) -> Result<Option<Launch>> {
        block_on(self.aim_async(projectile, target, aim))
    }

    /// The [twin](crate#in-a-browser) of [`aim`](Self::aim).
    pub async fn aim_async<'a>(
        &mut self,
        projectile: impl Into<Projectile<'a>>,
        target: impl Into<DVec3>,
        aim: Aim,
    ) -> Result<Option<Launch>> {
        let target = target.into();
        aim::validate(target, aim, self.context.settings.rate)?;
        let start = self.takeoff(projectile.into()).await?;
        Ok(aim::find_launch(self.scenery()?, start, target, aim))
    }

    async fn takeoff(&mut self, projectile: Projectile<'_>) -> Result<Takeoff> {
        let (slot, gravity_scale, mut records): (_, _, (crate::layout::Body, _)) = match projectile {
            Projectile::Live(id) => {
                let (slot, definition) = self.bodies.registry.body(id)?;
                flyer::check_dynamic(definition)?;
                let gravity_scale = definition.gravity_scale;
                self.wait_async().await?;
                (slot, gravity_scale, (self.engine.read(slot, 1).await?[0], self.engine.read(slot, 1).await?[0]))
            }
            Projectile::Planned(body) => {
                flyer::check_planned(body)?;
                self.engine.release_geometry();
                (NONE, body.gravity_scale, flyer::planned_records(body, &self.context, &mut self.baker))
            }
        };
        records.0.force += self.context.settings.gravity * ((gravity_scale - 1.0) * records.0.mass);
        self.send_geometry()?;
        Ok(Takeoff::new(slot, records, self.step_params(), self.substeps(), &self.context))
    }
}
