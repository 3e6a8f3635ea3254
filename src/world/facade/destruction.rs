//! Blasts, shattering, and breaking bonds.

use glam::DVec3;

use crate::{
    Blast, Body, BodyId, Event, EventKind, Result, Scenery, Shape, World, bake,
    layout::*,
    scene::{Motion, check::Check, fracture::cut_around, limits},
};

/// The share of the energy that a hit has taken from a body, with which its pieces fly apart.
const BURST: f32 = 0.1;

impl World {
    /// Changes the velocity of every dynamic body and particle away from `position`: by `speed` there, falling to zero at `radius`.
    pub fn explode(&mut self, position: impl Into<DVec3>, radius: f32, speed: f32) -> Result<()> {
        self.blast(Blast::by_speed(position, radius, speed))
    }

    /// Sets off a blast.
    pub fn blast(&mut self, blast: Blast) -> Result<()> {
        blast.validate()?;
        let (tile, value) = bake::split(blast.position - self.context.origin);
        let kind = if blast.by_area { EDIT_BLAST_BY_AREA } else { EDIT_BLAST };
        let (radius, speed, spared) = (blast.radius, blast.strength, !blast.mask);
        let edit = Edit { kind, slot: NONE, tile, value, radius, speed, spared, ..Edit::default() };
        if blast.by_area {
            // It reads their shapes.
            self.send_geometry()?;
        }
        self.characters.blast(&edit, &self.bodies, &self.context, &self.baker.geometry);
        self.particles.blast(edit, &mut self.engine)?;
        self.broadcast(edit)
    }

    /// Breaks every bond within `radius` of a point, as the next step begins. Each gives its event.
    pub fn break_bonds(&mut self, point: impl Into<DVec3>, radius: f32) -> Result<()> {
        let (point, check) = (point.into(), Check::new("break_bonds", ""));
        check.vector("point", point, limits::COORDINATE)?;
        check.within("radius", radius, limits::SIZE)?;
        if self.joints.alive.is_empty() {
            return Ok(());
        }
        self.send()?;
        let (tile, value) = bake::split(point - self.context.origin);
        self.engine.run_command(Command::SeverBonds(
            Edit { tile, value, radius, ..Edit::default() },
            self.joints.all.len() as u32,
        ))
    }

    /// Breaks a dynamic body into its own [`shatter`](Body::shatter) pieces now, and returns their ids. They move as it did,
    /// and apart at about `speed` m/s.
    pub fn shatter(&mut self, id: BodyId, speed: f32) -> Result<Vec<BodyId>> {
        self.send()?;
        self.shatter_sent(id, speed)
    }

    fn shatter_sent(&mut self, id: BodyId, speed: f32) -> Result<Vec<BodyId>> {
        let body = self.bodies.registry.body(id)?.1.clone();
        let shatter =
            body.shatter.as_ref().ok_or_else(|| body.check().fault("shatter", "was not given; use `shatter_at`"))?;
        self.replace_by_pieces(id, &body, shatter.shapes(&body.shape)?, speed)
    }

    /// As [`shatter`](Self::shatter), for any dynamic box or hull. It is cut now, into pieces that are smallest around a
    /// point in its shape's axes, such as a hit's [`local_point`](crate::Hit::local_point). They have no model number.
    pub fn shatter_at(&mut self, id: BodyId, point: impl Into<DVec3>, pieces: u32, speed: f32) -> Result<Vec<BodyId>> {
        let (body, point) = (Body { model: None, ..Body::clone(self.bodies.registry.body(id)?.1) }, point.into());
        body.check().vector("point", point, limits::COORDINATE)?;
        let seed = self.context.settings.seed ^ id.0;
        let shapes = body.check_cut(pieces, || Ok(cut_around(&body.shape, pieces, seed, Some(point))?.pieces))?;
        self.send()?;
        self.replace_by_pieces(id, &body, &shapes, speed)
    }

    /// The body and its edits must have been sent, since new bodies are sent before edits.
    fn replace_by_pieces(&mut self, id: BodyId, body: &Body, shapes: &[Shape], speed: f32) -> Result<Vec<BodyId>> {
        body.check().that(body.motion == Motion::Dynamic, "shatter", "needs a dynamic body")?;
        body.check().within("speed", speed, 0.0..=limits::SPEED)?;
        let (slot, step) = (self.bodies.registry.body(id)?.0, self.context.steps);
        let pieces = self.spawner().add_shards((slot, body), shapes, speed)?;
        if let Some(&end) = self.timeline.ends.get(&id) {
            self.timeline.expire(end, pieces.iter().copied());
        }
        self.vacate(slot);
        self.events.add_loss(Event { step, kind: EventKind::Shatter { body: id, pieces: pieces.clone() } });
        Ok(pieces)
    }

    /// How many steps may be in doubt as the next is prepared, if it is to know of every body that is due to shatter.
    pub(super) fn shatter_lag(&self) -> Option<u64> {
        (self.bodies.registry.shattering > 0).then(|| self.context.settings.shatter_lag())
    }

    /// Shatters the bodies that were hit hard a fixed number of steps ago, which keeps the run repeatable.
    pub(super) fn shatter_due(&mut self) -> Result<()> {
        let due: Vec<_> =
            self.timeline.shatters.extract_if(..(self.context.steps + 1, BodyId(0)), |_, _| true).collect();
        if !due.is_empty() {
            self.send()?;
        }
        for ((_, id), change) in due {
            let Ok((_, body)) = self.bodies.registry.body(id) else { continue };
            // A hit that changes a mass m's velocity by v takes at least m v² / 2 × (1 - e) / (1 + e) from the two bodies.
            let lost = (1.0 - body.material.restitution) / (1.0 + body.material.restitution);
            if body.extras().shatter_speed < HUGE {
                self.shatter_sent(id, (change * (BURST * lost).sqrt()).min(limits::SPEED as f32))?;
            }
        }
        Ok(())
    }

    /// Bonds the new pieces of anchored fractures to the statics.
    pub(super) fn anchor_pieces(&mut self) -> Result<()> {
        if self.joints.to_anchor.is_empty() {
            return Ok(());
        }
        self.scenery()?;
        let scenery = Scenery { context: &self.context, bodies: &self.bodies, geometry: &self.baker.geometry };
        let overhangs = self.joints.anchor_pieces(scenery, &mut self.engine)?;
        overhangs.into_iter().for_each(|sizes| self.context.scale.add_overhang(sizes));
        Ok(())
    }
}
