//! The same scene with more things in it, or fewer. More are made smaller, so that they fill the space that they did.

use std::sync::Arc;

use glam::{DVec3, UVec3};

use super::{
    Body, Emitter, Grid, Motion, Particles, Scene, crowd::Start, emitter::Emitted, fracture::Pieces, limits,
    particles::Arrangement,
};
use crate::Result;

/// The scales that are searched, and the halvings of that range.
const SCALES: [f64; 2] = [0.01, 500.0];
const HALVINGS: u32 = 32;
/// Grids that interleave are looked for among this many definitions on each side.
const NEARBY: usize = 8;

/// About how many things move in a scene at once.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Count {
    pub bodies: u64,
    /// People too.
    pub particles: u64,
}

impl Count {
    pub fn total(self) -> u64 {
        self.bodies.saturating_add(self.particles)
    }
}

impl Scene {
    pub(crate) fn count(&self) -> Count {
        let moving = self.all_bodies().filter(|body| body.motion != Motion::Fixed).map(Body::slots);
        let people = self.crowd.iter().flat_map(|crowd| &crowd.groups).map(|group| group.count());
        let particles = self.particles.iter().map(Particles::count).chain(people);
        let emitted = |of_particles: bool| {
            let emitters = self.emitters.iter().filter(move |emitter| emitter.body().is_particle == of_particles);
            emitters.map(|emitter| {
                let (life, rate) = (emitter.body().lifetime.unwrap_or(f64::INFINITY), self.settings.rate);
                let steps = self.settings.step_at(self.settings.duration.min(emitter.start + life));
                emitter.total(steps, rate, [emitter.per_second, 0.0])
            })
        };
        Count {
            bodies: moving.chain(emitted(false)).fold(self.characters.len() as u64, u64::saturating_add),
            particles: particles.chain(emitted(true)).fold(0, u64::saturating_add),
        }
    }

    /// The version with the largest count that is `allowed`, or if none is, the one with the least.
    pub(crate) fn largest(&self, allowed: impl Fn(Count) -> bool) -> Result<Self> {
        let [mut low, mut high] = SCALES;
        for _ in 0..HALVINGS {
            let scale = (low * high).sqrt();
            // A hull that has become too small to make counts as too many.
            if self.resized(scale).is_ok_and(|scene| allowed(scene.count())) { low = scale } else { high = scale }
        }
        // Things are left at their own size if no more of them would come of making them smaller.
        let found = self.resized(low)?;
        Ok(if found.count() == self.count() { self.clone() } else { found })
    }

    /// With `scale` times as many along each axis: those of grids, releases, fractures, fills, emitters and groups.
    fn resized(&self, scale: f64) -> Result<Self> {
        let mut scene = Self { assemblies: Vec::new(), parts: Vec::new(), ..self.clone() };
        for (index, body) in scene.bodies.iter_mut().enumerate().filter(|(_, body)| body.motion == Motion::Dynamic) {
            if let Some(release) = &mut body.release {
                Arc::make_mut(release).count = times(release.count, scale);
            } else if let Some(Pieces::Cut(fracture, prepared)) = &mut body.pieces {
                (fracture.pieces, *prepared) = (times(fracture.pieces, scale), None);
            } else if body.pieces.is_none() {
                regrid(body, nearby(&self.bodies, index), scale)?;
            }
        }
        let sets: Vec<_> = self.particles.iter().map(|set| set.body.clone()).collect();
        for (index, set) in scene.particles.iter_mut().enumerate() {
            let shrinking = match set.arrangement {
                Some(Arrangement::Fill(_)) => scale,
                None if set.body.copies() > 1 => {
                    regrid(&mut set.body, nearby(&sets, index), scale).map(|()| scale.max(1.0))?
                }
                _ => continue,
            };
            shrink_particles(set, shrinking);
        }
        scene.emitters.iter_mut().try_for_each(|emitter| resize_emitter(emitter, scale))?;
        for group in scene.crowd.iter_mut().flat_map(|crowd| &mut crowd.groups) {
            if let Start::Within(_, count) = &mut group.start {
                *count = times(*count, scale);
            }
        }
        // A step must be as much shorter as things are smaller.
        let finer = |substeps: u32| (f64::from(substeps) * scale.max(1.0)).min(*limits::SUBSTEPS.end()) as u32;
        scene.settings.substeps = self.settings.substeps.map(finer);
        // The parts of an assembly are tuned to each other, so they keep their size.
        Ok(self.assemblies.iter().cloned().fold(scene, |scene, mut assembly| {
            if assembly.copies() > 1 {
                recount(&mut assembly.frame, scale);
            }
            scene.assembly(assembly)
        }))
    }
}

fn nearby(all: &[Body], index: usize) -> &[Body] {
    &all[index.saturating_sub(NEARBY)..all.len().min(index + NEARBY + 1)]
}

fn times(count: u32, scale: f64) -> u32 {
    ((f64::from(count) * scale * scale * scale).round() as u32).max(count.min(1))
}

/// Changes a grid's counts and nothing else. It keeps its middle in plan, and its lowest layer.
fn recount(body: &mut Body, scale: f64) {
    let span = body.grid.span();
    body.grid.count = (body.grid.count.as_dvec3() * scale).round().as_uvec3().max(UVec3::ONE);
    body.position += ((span - body.grid.span()) / 2.0).with_y(0.0);
}

/// Thins a grid out, or fills its box with smaller copies. `others` are the definitions around it, and its own.
fn regrid(body: &mut Body, others: &[Body], scale: f64) -> Result<()> {
    let (grid, position) = (body.grid, body.position);
    if body.copies() <= 1 {
        return Ok(());
    }
    if scale <= 1.0 {
        body.grid.count = (grid.count.as_dvec3() * scale).round().as_uvec3().max(UVec3::ONE);
        // By whole cells, so that grids that interleave stay clear of each other.
        body.position += ((grid.count - body.grid.count) / 2).as_dvec3().with_y(0.0) * grid.spacing;
        return Ok(());
    }
    // Grids that take turns in the same cells shrink toward the first of them, as one.
    let cell = (grid.count.as_dvec3() - 1.0).min(DVec3::ONE) * grid.spacing;
    let interleaves = |other: &&Body| {
        let offset = (other.position - position).abs();
        other.grid.count == grid.count
            && other.grid.spacing == grid.spacing
            && (offset.cmplt(cell) | offset.cmpeq(DVec3::ZERO)).all()
    };
    let family: Vec<_> = others.iter().filter(interleaves).collect();
    let first = family.first().map_or(position, |first| first.position);
    // The room that a copy takes beyond its centre is used only where it is known whichever way the copy is turned.
    let is_plain = family.len() <= 1 && body.rotation == Some(Default::default());
    let size = body.shape.primitive().filter(|_| is_plain).map_or(DVec3::ZERO, |own| own.size.as_dvec3());
    let freed = size - size / scale;
    let spacing =
        DVec3::select(grid.count.cmpgt(UVec3::ONE), grid.spacing, size + 2.0 * f64::from(grid.jitter)) / scale;
    let count = DVec3::select(spacing.cmpgt(DVec3::ZERO), (grid.span() + freed) / spacing + 1.0 + 1e-6, DVec3::ONE);
    body.grid = Grid { count: count.as_uvec3(), spacing, jitter: grid.jitter / scale as f32 };
    body.position = first + (position - first) / scale - freed / 2.0;
    body.position += ((grid.span() + freed - body.grid.span()) / 2.0).with_y(0.0);
    shrink(body, scale)
}

/// Its density stays, and so does its acceleration by a force of its own.
fn shrink(body: &mut Body, scale: f64) -> Result<()> {
    let (length, volume) = (scale as f32, (scale * scale * scale) as f32);
    body.shape = body.shape.scaled(1.0 / length)?;
    (body.mass, body.force) = (body.mass.map(|mass| mass / volume), body.force / volume);
    let moment = volume * length * length;
    (body.inertia, body.torque) = (body.inertia.map(|inertia| inertia / moment), body.torque / moment);
    body.shatter = None;
    Ok(())
}

fn shrink_particles(set: &mut Particles, scale: f64) {
    set.radii.bins.iter_mut().flat_map(|[_, low, high]| [low, high]).for_each(|radius| *radius /= scale as f32);
    set.body.shape = super::Shape::sphere(set.radii.range().1);
}

fn resize_emitter(emitter: &mut Emitter, scale: f64) -> Result<()> {
    (emitter.per_second, emitter.burst) = (emitter.per_second * scale * scale * scale, times(emitter.burst, scale));
    match &mut emitter.emits {
        _ if scale <= 1.0 => Ok(()),
        Emitted::Bodies(body) => shrink(Arc::make_mut(body), scale),
        Emitted::Particles(set) => {
            let set = Arc::make_mut(set);
            shrink(&mut set.body, scale).map(|()| shrink_particles(set, scale))
        }
    }
}

#[cfg(all(test, feature = "import"))]
mod tests {
    use crate::{Backend, Body, Grid, Scene, SceneFile, Shape, World};

    #[test]
    fn a_grid_is_refined_within_the_box_that_it_filled() {
        let cubes = Body::dynamic(Shape::cuboid([1.0; 3])).mass(8.0).position([0.5; 3]);
        let scene = Scene::new().body(cubes.grid(Grid::new([3, 1, 2], [1.0; 3])));
        let states = World::new(&scene.resized(2.0).unwrap(), Backend::Cpu).unwrap().states().unwrap();
        assert_eq!((states.len(), states[0].mass), (48, 1.0));
        assert_eq!([states[0].position, states[47].position], [[0.25; 3].into(), [2.75, 0.75, 1.75].into()]);
    }

    #[test]
    fn every_built_in_scene_takes_a_count_and_starts_with_no_more_overlap() {
        for (name, _) in SceneFile::built_ins() {
            let scene = Scene::built_in(name).unwrap();
            let own = scene.count().total();
            assert_eq!(scene.largest(|count| count.total() <= own).unwrap().count().total(), own, "{name}");
            // These have next to nothing but single bodies. A crowd's floor has little room for more.
            let is_fixed = ["seams", "machines"].contains(&name);
            let more = if scene.crowd.is_some() { own + own / 10 } else { 4 * own };
            let overlap = |scene: &Scene| {
                let mut world = World::new(scene, Backend::Cpu).unwrap_or_else(|error| panic!("{name}: {error}"));
                world.step().and_then(|()| world.overlap()).unwrap().largest
            };
            for wanted in [own / 3, more].into_iter().filter(|_| !is_fixed) {
                let resized = scene.largest(|count| count.total() <= wanted).unwrap();
                let count = resized.count().total();
                assert!(count <= wanted && count > wanted / 2, "{name}: {count} for {wanted}");
                let [before, after] = [&scene, &resized].map(overlap);
                // Some rocks of a release start in a cliff's face, and of more rocks, one starts deeper.
                assert!(after <= 1.5 * before + 0.01, "{name} at {count}: {after} m, and {before} m as written");
            }
        }
    }
}
