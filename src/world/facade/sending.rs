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
    /// Hands the backend the new bodies, their edits, the new joints, their edits, and those of people.
    pub(super) fn send(&mut self) -> Result<()> {
        self.bodies.send(&mut self.engine)?;
        self.joints.send(&mut self.engine)?;
        self.crowd.iter_mut().try_for_each(|crowd| crowd.send(&mut self.engine))
    }

    /// Hands the backend all that has changed.
    pub(crate) fn send_all(&mut self) -> Result<()> {
        self.send()?;
        if self.joints.refresh_trees(&self.bodies.registry) {
            self.baker.invalidate(Section::JointTrees);
        }
        if self.joints.trees.has_net {
            self.context.scale.add_net();
        } else if self.joints.alive.len() == self.joints.trees.joint_count() {
            self.context.scale.stiffening = 0.0;
        }
        if self.watch.refresh(&self.bodies.registry, &self.joints) {
            self.baker.invalidate(Section::Watched);
        }
        if self.characters.refresh_weights(&self.bodies.registry) {
            self.baker.invalidate(Section::Weights);
        }
        let rounds = self.pace().rounds;
        if self.bodies.guides.refresh(&self.bodies.registry, rounds, &self.context) {
            self.baker.invalidate(Section::Steerings);
        }
        if self.gauges.refresh(&self.bodies.registry, &self.joints) {
            self.baker.invalidate(Section::Gauges);
        }
        if self.crowd.is_some() {
            self.crowd_editor()?.find_targets();
        }
        self.events.members.in_use |= self.bodies.registry.features.in_use() & HAS_PARTICLE_ZONES != 0;
        self.send_substep()?;
        self.send_geometry()
    }

    /// If the length of a substep has changed, has the backend keep its forces as they are.
    fn send_substep(&mut self) -> Result<()> {
        let Params { h, joints, .. } = self.step_params();
        let old = std::mem::replace(&mut self.context.scale.substep, h);
        if old == h || old == 0.0 || self.context.steps == 0 {
            return Ok(());
        }
        // Sleepers must check that they still balance.
        self.bodies.edited = true;
        self.engine.run_command(Command::Rescale { ratio: h / old, joints })
    }

    /// Bakes the sections of the geometry buffer that are out of date, and hands them to the backend.
    pub(super) fn send_geometry(&mut self) -> Result<()> {
        if std::mem::take(&mut self.particles.changed) {
            self.baker.invalidate(Section::Families);
        }
        self.engine.release_geometry();
        let crowd = self.crowd.as_ref();
        let (bodies, joint_trees, gauged) = (&self.bodies, &self.joints.trees, &self.gauges.table);
        let contents = Contents {
            bodies,
            joint_trees,
            families: &self.particles,
            gauged,
            crowd,
            weights: &self.characters.weights,
            watched: &self.watch.table,
        };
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
        let (registry, has_particles) = (&self.bodies.registry, !self.particles.is_empty());
        let has_grains = self.particles.has_any(false);
        let is_calm = !self.bodies.edited && registry.features.in_use() & HAS_UNSTEADY_ZONES == 0;
        let mapped = self.mapped_terrain();
        let flags = [
            // The pairs of a body that has gone take two steps to leave both halves of their double buffer.
            (registry.moving > 0 || !registry.vacated.is_empty(), WITH_BODIES),
            (has_grains && settings.sleep && is_calm, WITH_REST),
            (has_particles && self.events.members.in_use, WITH_PARTICLE_ZONES | WITH_EVENTS),
            (!self.gauges.all.is_empty(), WITH_EVENTS),
            (self.bodies.edited, WITH_EDITS),
            (self.events.refiltered, WITH_EVENTS),
            (settings.sleep, WITH_SLEEP),
            (settings.substeps.is_some(), WITH_SET_SUBSTEPS),
            (self.bodies.registry.seam_makers > 0, WITH_SEAMS),
            (filter.zones, WITH_ZONE_EVENTS | WITH_EVENTS),
            (filter.contacts, WITH_CONTACT_EVENTS | WITH_EVENTS),
            (filter.takes_impacts(), WITH_IMPACT_EVENTS | WITH_EVENTS),
            (self.joints.breakable > 0, WITH_EVENTS),
            (registry.shattering > 0, WITH_SHATTER | WITH_EVENTS),
            (filter.losses, WITH_LOSS_EVENTS | WITH_EVENTS),
            (true, self.bodies.guides.stages),
            (has_particles, WITH_PARTICLES),
            (has_grains, WITH_GRAINS),
            (mapped.is_some(), WITH_HAZARDS),
            (registry.moving > 0 && registry.independent == registry.moving && !has_particles, WITHOUT_GRID),
            (filter.contacts && filter.people, WITH_TOUCH_EVENTS),
            (self.crowd.as_ref().is_some_and(|crowd| !crowd.members.is_empty()), WITH_AGENTS | WITH_EVENTS),
        ];
        let features = [
            (!self.joints.all.is_empty(), HAS_JOINTS),
            (self.joints.alive.len() > self.joints.trees.joint_count(), HAS_SOFT_JOINTS),
            (filter.takes_impacts(), HAS_IMPACTS),
            (!self.gauges.table.is_empty(), HAS_GAUGES | HAS_IMPACTS),
            (settings.sleep, HAS_SLEEP),
            (!self.bodies.ignored.is_empty(), HAS_IGNORED_PAIRS),
            (!self.characters.states.is_empty(), HAS_WEIGHTS),
            (self.own_force.is_some(), HAS_OWN_FORCE),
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
            rounds,
            step: self.context.steps as u32,
            slots: self.bodies.registry.slot_count(),
            flags: gather(0, &flags),
            features: gather(self.bodies.features(), &features),
            finest_cell: self.context.scale.finest_cell(),
            particle_cell: scale::particle_cell(self.particles.sizes),
            fence_low: fence[0],
            fence_high: fence[1],
            joints: self.joints.all.len() as u32,
            event_layers: filter.layers,
            min_impulse: filter.min_impulse,
            hazard_slot: mapped.map_or(0, |(slot, _)| slot),
            hazard_cells: mapped.map_or(0, |(_, field)| field.count.element_product()),
            ..self.context.sections
        }
    }

    /// Takes in what the backend has answered, while the slots that it names still have their ids.
    pub(super) fn take_replies(&mut self) {
        let mut replies = std::mem::take(&mut self.replies);
        self.engine.take_replies(&mut replies);
        for reply in replies.drain(..) {
            if self.history.admits(&reply) {
                self.take_reply(reply);
            }
        }
        self.replies = replies;
    }

    pub(super) fn take_reply(&mut self, reply: Reply) {
        let (steps, registry) = (self.context.steps, &self.bodies.registry);
        let whole = |step: u32| steps - u64::from((steps as u32).wrapping_sub(step));
        match reply {
            Reply::Events([step, round], raw) => self.take_events(whole(step), round, raw),
            Reply::Hits(ticket, raw) => self.queries.answer(ticket, raw, registry, &self.particles),
            Reply::Watched(step, h, bodies, joints) => {
                self.watch.add_report((whole(step) + 1, h), (&bodies, &joints), (registry, &self.joints), &self.context)
            }
            Reply::Mark => {}
        }
    }

    fn take_events(&mut self, step: u64, round: u32, mut raw: Vec<RawEvent>) {
        self.joints.note_breaks(step, &raw);
        let take = |kinds: &[u32]| raw.extract_if(.., |event| kinds.contains(&event.kind)).collect::<Vec<_>>();
        let [of_people, sums, changes, hard_hits] =
            [&[EVENT_ARRIVE, EVENT_CROSS, EVENT_TOUCH][..], &[EVENT_GAUGE], &[EVENT_PARTICLE_ZONE], &[EVENT_SHATTER]]
                .map(take);
        let (registry, due) = (&self.bodies.registry, step + 1 + self.context.settings.shatter_lag());
        self.timeline.shatters.extend(hard_hits.iter().map(|hit| ((due, registry.body_id(hit.a)), hit.speed)));
        self.gauges.add_round((step, round), &sums, registry, &self.joints);
        self.events.add_step(step, round, raw, (registry, &self.joints), self.context.origin);
        let change = |own: &RawEvent| (self.particles.id_at(step, own.part, own.a), own.b, own.own != 0);
        let changes = changes.iter().map(change).collect();
        self.events.unread.extend(self.events.members.add_round(step + 1, changes, registry));
        if let Some(crowd) = &mut self.crowd {
            crowd.add_round(step + 1, of_people, (&self.particles, registry), self.context.origin, &mut self.events);
        }
    }
}
