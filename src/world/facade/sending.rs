//! What goes to the backend and what comes back.

use crate::{
    Result, World,
    bake::Section,
    layout::*,
    world::{
        contents::Contents,
        scale::{self, Pace},
    },
};

impl World {
    /// Hands the backend the new bodies, their edits, the new joints and their edits, in that order.
    pub(super) fn send(&mut self) -> Result<()> {
        self.bodies.send(&mut self.engine)?;
        self.joints.send(&mut self.engine)
    }

    /// Hands the backend all that has changed.
    pub(crate) fn send_all(&mut self) -> Result<()> {
        self.send()?;
        if self.joints.refresh_trees(&self.bodies.registry) {
            self.baker.invalidate(Section::JointTrees);
        }
        if self.joints.trees.has_net {
            self.context.scale.add_net();
        }
        let rounds = self.pace().rounds;
        if self.bodies.guides.refresh(&self.bodies.registry, rounds, &self.context) {
            self.baker.invalidate(Section::Steerings);
        }
        self.send_geometry()
    }

    /// Bakes the sections of the geometry buffer that are out of date, and hands them to the backend.
    pub(super) fn send_geometry(&mut self) -> Result<()> {
        if std::mem::take(&mut self.particles.changed) {
            self.baker.invalidate(Section::Families);
        }
        if self.baker.is_stale() {
            self.engine.release_geometry();
        }
        let routes = self.crowd.as_ref().and_then(|crowd| crowd.routes.as_ref());
        let contents =
            Contents { bodies: &self.bodies, joint_trees: &self.joints.trees, families: &self.particles, routes };
        let context = &mut self.context;
        let changed = self.baker.refresh(&contents, &context.settings, context.origin, &mut context.sections);
        self.engine.set_geometry(&self.baker.geometry, &changed)
    }

    /// What the backend needs to know for the next step.
    pub(crate) fn step_params(&self) -> Params {
        let (Pace { rounds, substeps }, filter) = (self.pace(), self.events.filter);
        let settings = &self.context.settings;
        let dt = 1.0 / (settings.rate * f64::from(rounds));
        let everywhere = [-HUGE, HUGE].map(glam::Vec3::splat);
        let fence =
            settings.bounds.map_or(everywhere, |corners| corners.map(|at| (at - self.context.origin).as_vec3()));
        let flags = [
            (self.bodies.edited, WITH_EDITS),
            (self.events.refiltered, WITH_EVENTS),
            (settings.sleep, WITH_SLEEP),
            (self.bodies.registry.seam_makers > 0, WITH_SEAMS),
            (filter.zones, WITH_ZONE_EVENTS | WITH_EVENTS),
            (filter.contacts, WITH_CONTACT_EVENTS | WITH_EVENTS),
            (filter.takes_impacts(), WITH_IMPACT_EVENTS | WITH_EVENTS),
            (self.joints.breakable > 0, WITH_EVENTS),
            (filter.losses, WITH_LOSS_EVENTS | WITH_EVENTS),
            (true, self.bodies.guides.stages),
            (!self.particles.is_empty(), WITH_PARTICLES),
            (self.crowd.as_ref().is_some_and(|crowd| !crowd.members.is_empty()), WITH_AGENTS | WITH_EVENTS),
        ];
        let features = [
            (!self.joints.all.is_empty(), HAS_JOINTS),
            (self.joints.alive.len() > self.joints.trees.joint_count(), HAS_SOFT_JOINTS),
            (filter.takes_impacts(), HAS_IMPACTS),
            (self.bodies.guides.stages & WITH_REBOUNDS != 0, HAS_RESTITUTION),
        ];
        let gather = |first: u32, more: &[(bool, u32)]| {
            more.iter().filter(|(on, _)| *on).fold(first, |all, (_, bits)| all | bits)
        };
        Params {
            gravity: settings.gravity,
            up: -settings.gravity.normalize_or_zero(),
            dt: dt as f32,
            h: (dt / f64::from(substeps)) as f32,
            substeps,
            step: self.context.steps as u32,
            slots: self.bodies.registry.slot_count(),
            flags: gather(0, &flags),
            features: gather(self.bodies.registry.features.in_use(), &features),
            finest_cell: self.context.scale.finest_cell(),
            particle_cell: scale::particle_cell(self.particles.sizes),
            fence_low: fence[0],
            fence_high: fence[1],
            joints: self.joints.all.len() as u32,
            event_layers: filter.layers,
            min_impulse: filter.min_impulse,
            ..self.context.sections
        }
    }

    /// Takes in what the backend has answered, while the slots that it names still have their ids.
    pub(super) fn take_replies(&mut self) {
        for reply in self.engine.take_replies() {
            match reply {
                Reply::Events([step, round], raw) => {
                    let step = self.context.steps - u64::from((self.context.steps as u32).wrapping_sub(step));
                    self.joints.note_breaks(step, &raw);
                    let (arrivals, raw) = raw.into_iter().partition(|event| event.kind == EVENT_ARRIVE);
                    self.events.add_step(step, round, raw, (&self.bodies.registry, &self.joints), self.context.origin);
                    if let Some(crowd) = &mut self.crowd {
                        let events = crowd.arrive(step + 1, arrivals, &self.particles);
                        if self.events.filter.arrivals {
                            self.events.unread.extend(events);
                        }
                    }
                }
                Reply::Hits(ticket, raw) => self.queries.answer(ticket, raw, &self.bodies.registry),
            }
        }
    }
}
