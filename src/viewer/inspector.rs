//! What a thing that has been clicked is and does. While the world runs, nothing here waits for the GPU.

use std::{collections::BTreeMap, time::Duration};

use egui::{Align2, Context, Grid, Window};
use glam::Vec2;
use web_time::Instant;

use crate::{
    BodyId, BodyState, JointId, Query, Result, Sketch, Ticket, World,
    render::{Camera, Renderer, Touches},
    world::viewing::FetchedParticles,
};

/// From one search of the contacts to the next.
const REFRESH: Duration = Duration::from_millis(200);
/// The most contacts, and the most joints, that it lists.
const ROWS: usize = 8;
/// A particle is found in a copy of them all, so among more than this it is looked for only in a pause.
const SEARCHED_PARTICLES: usize = 100_000;
const MARK: [f32; 3] = [0.2, 1.0, 0.4];

#[derive(Default)]
pub struct Inspector {
    pub sketch: Sketch,
    /// The ray of a click, on its way.
    pick: Option<Ticket>,
    chosen: Option<Chosen>,
}

struct Chosen {
    id: BodyId,
    /// `None` for a static, and until it has been read.
    state: Option<BodyState>,
    /// The force on each, in N.
    joints: Vec<(String, Option<f32>)>,
    touching: BTreeMap<u32, f32>,
    search: Option<Touches>,
    /// For a particle or a person: the copy that it is to be found in, and how many things pressed on it in the last.
    copy: Option<FetchedParticles>,
    pressed_by: u32,
    /// When the last search began, and the world's step then.
    searched: Option<(Instant, u64)>,
    /// What it has put on the watch list, and so must take off.
    watches_body: bool,
    watched_joints: Vec<JointId>,
}

fn label(world: &World, id: BodyId) -> String {
    format!("{} #{}", world.name(id).unwrap_or_default(), id.to_bits()).trim().into()
}

impl Inspector {
    /// `place` is in window heights from the middle.
    pub fn click(&mut self, world: &mut World, camera: &Camera, place: Vec2) -> Result<()> {
        let ray = Query::ray(world.origin() + camera.eye().as_dvec3(), camera.ray(place));
        self.pick = Some(world.begin_query(&[ray.every(true).particles(true).people(true)])?);
        Ok(())
    }

    pub fn chosen(&self) -> Option<BodyId> {
        self.chosen.as_ref().map(|chosen| chosen.id)
    }

    /// Whether an answer is on its way, which takes more frames to see.
    pub fn is_waiting(&self) -> bool {
        self.pick.is_some()
            || self.chosen.as_ref().is_some_and(|chosen| chosen.search.is_some() || chosen.copy.is_some())
    }

    pub fn close(&mut self, world: &mut World) {
        if let Some(Chosen { id, watches_body, watched_joints, .. }) = self.chosen.take() {
            // What has gone is off the list already.
            watches_body.then(|| world.watch(id, false));
            watched_joints.into_iter().for_each(|joint| _ = world.watch_joint(joint, false));
        }
    }

    /// Comes before each frame.
    pub async fn update(&mut self, world: &mut World, renderer: &mut Renderer, is_paused: bool) -> Result<()> {
        self.sketch.clear();
        if self.is_waiting() {
            world.poll()?;
        }
        if let Some(hits) = self.pick.as_ref().and_then(Ticket::hits) {
            self.pick = None;
            self.close(world);
            // The camera may stand behind a wall's plane, which is inside it. A click on a plane only lets go.
            let hit = hits.of(0).iter().find(|hit| !hit.inside);
            let hit = hit
                .filter(|hit| !world.shape(hit.body).is_ok_and(|shape| matches!(shape.0, crate::scene::Form::Plane)));
            self.chosen = hit.map(|hit| Chosen::new(hit.body));
        }
        if self.chosen().is_some_and(|id| world.name(id).is_err()) {
            self.close(world);
        }
        let Some(chosen) = &mut self.chosen else { return Ok(()) };
        if world.contains(chosen.id) {
            chosen.read(world, is_paused).await?;
            chosen.search_contacts(world, renderer, is_paused)?;
        } else {
            chosen.search_particles(world, is_paused)?;
        }
        chosen.state.inspect(|state| _ = self.sketch.point(state.position, MARK));
        Ok(())
    }

    pub fn show(&mut self, context: &Context, world: &mut World) {
        let Some(chosen) = &self.chosen else { return };
        let mut is_open = true;
        let window = Window::new(label(world, chosen.id)).id(egui::Id::unique("inspector")).open(&mut is_open);
        window.anchor(Align2::RIGHT_BOTTOM, [-8.0; 2]).resizable(false).collapsible(false).fade_in(false).show(
            context,
            |ui| {
                Grid::new("facts").min_row_height(0.0).show(ui, |ui| {
                    for (name, value) in chosen.rows(world) {
                        ui.label(name);
                        ui.label(value);
                        ui.end_row();
                    }
                })
            },
        );
        if !is_open {
            self.close(world);
        }
    }
}

impl Chosen {
    fn new(id: BodyId) -> Self {
        let (state, joints, touching, search, copy, pressed_by, searched, watches_body, watched_joints) =
            Default::default();
        Self { id, state, joints, touching, search, copy, pressed_by, searched, watches_body, watched_joints }
    }

    /// A paused world takes no step that would bring a report, and has nothing to wait for.
    async fn read(&mut self, world: &mut World, is_paused: bool) -> Result<()> {
        let info = world.body(self.id)?;
        if info.is_dynamic() || info.is_kinematic() {
            self.watches_body |= world.watch.bodies.insert(self.id);
            let reported = world.watched().and_then(|report| report.body(self.id)).or(self.state);
            self.state = if is_paused { Some(world.state_async(self.id).await?) } else { reported };
        }
        let named = |(id, name, other): (JointId, &str, Option<BodyId>)| {
            (id, format!("{name} to {}", other.map_or("the world".into(), |other| label(world, other))))
        };
        let joints: Vec<_> = world.joints_on(self.id)?.into_iter().map(named).collect();
        self.joints.clear();
        for (row, (id, name)) in joints.into_iter().enumerate() {
            self.watched_joints.extend((row < ROWS && world.watch.joints.insert(id)).then_some(id));
            let reported = world.watched().and_then(|report| report.joint(id));
            let state = if is_paused && row < ROWS { Some(world.joint_state_async(id).await?) } else { reported };
            self.joints.extend(state.is_none_or(|state| !state.broken).then(|| (name, state.map(|state| state.force))));
        }
        Ok(())
    }

    fn is_due(&self, world: &World, is_paused: bool) -> bool {
        self.searched.is_none_or(|(time, step)| step != world.step_count() && (is_paused || time.elapsed() > REFRESH))
    }

    fn search_particles(&mut self, world: &mut World, is_paused: bool) -> Result<()> {
        if !is_paused && world.engine.counts().particles > SEARCHED_PARTICLES {
            (self.state, self.searched) = (None, None);
        } else if self.copy.is_none() && self.is_due(world, is_paused) {
            (self.copy, self.searched) = (Some(world.fetch_particles()?), Some((Instant::now(), world.step_count())));
        }
        if let Some(copy) = self.copy.take_if(|copy| copy.has_arrived()) {
            let found = world.find_particle(&copy, self.id);
            (self.state, self.pressed_by) = (found.map(|found| found.0), found.map_or(0, |found| found.1));
        }
        Ok(())
    }

    fn search_contacts(&mut self, world: &World, renderer: &mut Renderer, is_paused: bool) -> Result<()> {
        if self.search.is_none() && self.is_due(world, is_paused) {
            self.search = Some(renderer.touches(world, world.slot(self.id)?)?);
            self.searched = Some((Instant::now(), world.step_count()));
        }
        if let Some(found) = self.search.as_ref().and_then(|search| search.take(renderer.gpu())) {
            (self.touching, self.search) = (found, None);
        }
        Ok(())
    }

    fn rows(&self, world: &World) -> Vec<(String, String)> {
        let mass = match (world.body(self.id), self.state) {
            (Ok(info), _) if !info.is_dynamic() => "immovable".into(),
            (Ok(info), _) => format!("{:.3} kg", info.mass()),
            (Err(_), Some(state)) => format!("{:.3} kg", state.mass),
            (Err(_), None) if self.searched.is_none() => return vec![("pause to see more".into(), String::new())],
            (Err(_), None) => return Vec::new(),
        };
        let mut rows = vec![("mass".into(), mass)];
        if let Some(state) = self.state {
            rows.push((
                "speed".into(),
                format!("{:.2} m/s{}", state.velocity.length(), if state.awake { "" } else { ", asleep" }),
            ));
            rows.push(("spin".into(), format!("{:.2} rad/s", state.angular_velocity.length())));
            rows.push(("position".into(), format!("{:.2}", state.position)));
        }
        if !world.contains(self.id) {
            rows.push(("contacts".into(), self.pressed_by.to_string()));
            return rows;
        }
        let newtons = |force: f32| format!("{force:.1} N");
        let named = |(&slot, &impulse): (&u32, &f32)| Some((label(world, world.body_in_slot(slot)?), impulse));
        let mut touching: Vec<_> = self.touching.iter().filter_map(named).collect();
        touching.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rounds = world.step_params().rounds as f32;
        rows.push(("contacts".into(), touching.len().to_string()));
        rows.extend(
            touching
                .iter()
                .take(ROWS)
                .map(|(name, impulse)| (format!("  {name}"), newtons(impulse * rounds * world.rate() as f32))),
        );
        rows.push(("joints".into(), self.joints.len().to_string()));
        rows.extend(
            self.joints
                .iter()
                .take(ROWS)
                .map(|(name, force)| (format!("  {}", name.trim()), force.map(newtons).unwrap_or_default())),
        );
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Body, Joint, Scene, Shape, testing};

    #[test]
    fn a_click_shows_a_body_s_mass_contacts_and_joints() {
        let cube =
            |name: &str, y: f64| Body::dynamic(Shape::cuboid([1.0; 3])).name(name).mass(10.0).position([0.0, y, 0.0]);
        let bob = Body::dynamic(Shape::sphere(0.1)).name("bob").mass(1.0).position([0.0, 0.5, -1.0]);
        let scene = Scene::new()
            .body(Body::fixed(Shape::plane()).name("ground"))
            .body(cube("low", 0.5))
            .body(cube("high", 1.5));
        let (scene, gpu) = (scene.body(bob).joint(Joint::fixed("bob").to("low").name("arm")), testing::gpu());
        for mut world in [World::new(&scene, Backend::Cpu).unwrap(), World::with_gpu(&scene, gpu).unwrap()] {
            let (mut inspector, mut renderer) =
                (Inspector::default(), Renderer::new(gpu, wgpu::TextureFormat::Rgba8UnormSrgb).unwrap());
            let camera = Camera::looking([0.0, 0.5, 5.0].into(), [0.0, 0.5, 0.0].into(), world.origin()).unwrap();
            for step in 0..25 {
                if step == 20 {
                    inspector.click(&mut world, &camera, Vec2::ZERO).unwrap();
                }
                world.step().and_then(|()| world.wait()).unwrap();
                pollster::block_on(inspector.update(&mut world, &mut renderer, false)).unwrap();
            }
            let rows: BTreeMap<_, _> = inspector.chosen.as_ref().unwrap().rows(&world).into_iter().collect();
            let number = |name: &str| rows[name].split(' ').next().unwrap().parse::<f32>().unwrap();
            for (name, wanted) in [
                ("mass", 10.0),
                ("speed", 0.0),
                ("contacts", 2.0),
                ("  ground #3", 206.0),
                ("  high #1", 98.1),
                ("  arm to bob #2", 9.81),
            ] {
                assert!((number(name) - wanted).abs() <= 0.03 * wanted + 0.01, "{name}: {rows:?}");
            }
            inspector.close(&mut world);
            assert!(world.watch.bodies.is_empty() && world.watch.joints.is_empty());
        }
    }

    #[test]
    fn a_click_shows_a_particle_s_mass_speed_and_contacts_with_no_wait() {
        let grain = crate::Particles::new(0.5).mass(2.0).position([0.0, 0.5, 0.0]).velocity([0.0, 0.0, -0.3]);
        let smooth = crate::Material::default().friction(0.0);
        let (scene, gpu) = (
            Scene::new().body(Body::fixed(Shape::plane()).material(smooth)).particles(grain),
            crate::Gpu::new().unwrap(),
        );
        for mut world in [World::new(&scene, Backend::Cpu).unwrap(), World::with_gpu(&scene, &gpu).unwrap()] {
            let (mut inspector, mut renderer) =
                (Inspector::default(), Renderer::new(&gpu, wgpu::TextureFormat::Rgba8UnormSrgb).unwrap());
            let camera = Camera::looking([0.0, 0.5, 5.0].into(), [0.0, 0.5, 0.0].into(), world.origin()).unwrap();
            for step in 0..15 {
                if step == 10 {
                    inspector.click(&mut world, &camera, Vec2::ZERO).unwrap();
                }
                world.step().and_then(|()| world.wait()).unwrap();
                let waits = gpu.waits();
                pollster::block_on(inspector.update(&mut world, &mut renderer, false)).unwrap();
                assert_eq!(gpu.waits(), waits);
            }
            let rows: BTreeMap<_, _> = inspector.chosen.as_ref().unwrap().rows(&world).into_iter().collect();
            assert_eq!(["mass", "speed", "contacts"].map(|name| &*rows[name]), ["2.000 kg", "0.30 m/s", "1"]);
        }
    }
}
