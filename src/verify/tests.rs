//! Faults that are planted in the GPU's results are found, and traced to their stages.

use std::collections::BTreeSet;

use glam::Vec3;

use super::*;
use crate::{
    Action, Area, Body, Bounce, Crowd, EventFilter, Gauge, Grid, Group, Heightfield, Homing, Joint, Particles,
    Settings, Wind, Zone, testing,
};

/// Every stage has something to do in its first steps. Slot 0 is a crate on a slab, 1 homes, and 2 is jointed.
fn everything() -> Scene {
    let ball = |name: &str, x: f64| Body::dynamic(Shape::sphere(0.2)).name(name).position([x, 1.0, -1.0]);
    let square = |from: f64, to: f64| Area::rectangle([from, 0.0], [to, 4.0]).unwrap();
    let crowd = Crowd::new().walkable(square(0.0, 12.0)).cell(0.25).goal("exit", square(11.0, 12.0));
    let sand = Particles::new(0.05).position([6.0, 0.05, -1.0]).grid(Grid::new([2, 2, 2], [0.099; 3]));
    Scene::new()
        .settings(Settings::default().substeps(4))
        .events(EventFilter::default())
        .body(Body::dynamic(Shape::cuboid([0.5; 3])).name("crate").position([2.0, 0.35, -1.0]))
        .body(ball("hound", 3.0).homing(Homing::new("bob", 1.0)).bounce(Bounce::default()))
        .body(ball("bob", 4.0))
        .body(Body::fixed(Shape::cuboid([1.0, 0.2, 1.0])).position([2.0, 0.0, -1.0]))
        .joint(Joint::ball("bob").anchor([4.0, 2.0, -1.0]))
        .particles(sand)
        .body(
            Body::fixed(Shape::heightfield(Heightfield::new([4, 2], [1.0; 2], &[0.0; 8]).unwrap()))
                .position([1.0, -3.0, -1.2]),
        )
        .hazard_map(None)
        .gauge(Gauge::new("scale", "crate"))
        .zone(Zone::new(Shape::sphere(0.12)).position([6.0, 0.05, -1.0]).count_particles(true))
        .zone(Zone::everywhere().wind(Wind::default().velocity([1.0, 0.0, 0.0])))
        .crowd(crowd.group(Group::at([[8.0, 3.0]]).goal("exit")))
        .action(Action::impulse(0.0, "crate", [1.0, 0.0, 0.0]))
}

fn of_crate(state: &State) -> usize {
    state.pairs.iter().position(|pair| pair.a == 0 && pair.is(PAIR_CONTACT)).unwrap()
}

fn crate_contact(state: &mut State) -> &mut Manifold {
    let index = state.pairs[of_crate(state)].manifold;
    &mut state.manifolds[index as usize]
}

fn sand_body_contact(state: &mut State) -> &mut BodyContact {
    let is_sand = |body_contact: &BodyContact| {
        body_contact.flags & BODY_CONTACT_USED != 0
            && state.particles.particles[body_contact.particle as usize].radius < 0.1
    };
    let index = state.particles.body_contacts.iter().position(is_sand).unwrap();
    &mut state.particles.body_contacts[index]
}

type Fault = fn(&mut State, &mut Vec<RawHit>);

const FAULTS: &[(&str, Fault)] = &[
    ("spawns", |state, _| state.bodies[0].mass *= 1.01),
    ("spawns", |state, _| state.particles.old_particles[0].radius *= 1.01),
    ("spawns", |state, _| state.joints[0].anchor_a.x += 0.01),
    ("edits", |state, _| state.motions[0].linear.x += 0.01),
    ("queries", |_, hits| hits.iter_mut().for_each(|hit| hit.distance += 0.05)),
    ("queries", |_, hits| hits.clear()),
    ("steer", |state, _| state.motions[1].linear.y += 0.01),
    ("bounds", |state, _| state.aabbs[0].high.x += 0.01),
    ("pairs", |state, _| state.pairs[0].flags ^= PAIR_ANCHORED),
    ("grains/sort", |state, _| state.particles.tags[0].was += 1),
    ("grains/links", |state, _| state.particles.neighbours[0].memory[0] ^= 0x400),
    ("grains/walls", |state, _| sand_body_contact(state).gap += 0.005),
    ("grains/wafts", |state, _| state.particles.external_forces[0].kick.y *= 1.02),
    ("grains/steer", |state, _| state.particles.particles.iter_mut().for_each(|particle| particle.spin.x += 0.05)),
    ("axes", |state, _| state.axes.iter_mut().for_each(|axis| axis.separation += 0.005)),
    ("seams", |state, _| state.axes.iter_mut().for_each(|axis| axis.normal.x += 0.01)),
    ("wake", |state, _| state.marks[0].flags ^= MARK_SUPPORTED),
    ("forces", |state, _| state.loads[0].kick.y *= 1.02),
    ("colours", |state, _| state.marks[0].overflow_contacts += 1),
    ("contacts", |state, _| crate_contact(state).anchor_a.x += 0.01),
    ("solve", |state, _| state.motions[0].linear.x += 0.05),
    ("solve", |state, _| state.motions[0].linear.x = f32::NAN),
    ("solve", |state, _| crate_contact(state).impulses *= 1.2),
    ("solve", |state, _| crate_contact(state).friction_impulse.x += 1.0),
    ("solve", |state, _| state.joints[0].impulse *= 1.2),
    ("solve", |state, _| state.particles.neighbours[0].memory[0] ^= 0x400),
    ("solve", |state, _| sand_body_contact(state).grip += Vec3::splat(0.002)),
    ("solve", |state, _| state.gauge_sums[0][0].y += 10.0),
    ("rebound", |state, _| state.motions[1].linear.x += 0.05),
    ("advance", |state, _| state.bodies[0].offset.z += 0.001),
    ("grains/scatter", |state, _| state.particles.particles[0].shift(Vec3::splat(0.001))),
    ("hazards", |state, _| state.hazards.cells[1].passes += 1),
    ("events", |state, _| state.events.clear()),
];

#[test]
fn a_fault_in_any_stage_is_traced_to_it() {
    let clean = verify(&everything(), testing::gpu(), 3).unwrap();
    assert!(clean.first_difference.is_none() && clean.doubt().is_none(), "{clean:#?}");
    let every_stage = Stage::of(&Params { flags: u32::MAX, ..Params::default() }).map(Stage::name);
    let names: BTreeSet<_> = every_stage.chain(clean.stages.iter().map(|stage| stage.name)).collect();
    assert_eq!(FAULTS.iter().map(|&(name, _)| name).collect::<BTreeSet<_>>(), names);

    let missed = FAULTS.iter().enumerate().filter_map(|(index, &(faulty, fault))| {
        let tamper = |stage: &str, state: &mut State, hits: &mut Vec<RawHit>| {
            if stage == faulty {
                fault(state, hits);
            }
        };
        let found =
            pollster::block_on(verify_with(&everything(), testing::gpu(), 3, &tamper)).unwrap().first_difference;
        let is_in_crate = matches!(faulty, "bounds" | "forces" | "advance" | "edits");
        let is_traced = |found: &Difference| found.stage == faulty && (!is_in_crate || found.body.to_bits() == 0);
        (!found.as_ref().is_some_and(is_traced)).then(|| format!("fault {index}, in {faulty}, gave {found:?}"))
    });
    assert_eq!(missed.collect::<Vec<_>>(), [""; 0]);
}

fn judged(cpu: impl Fn(Option<u64>) -> f32, gpu: f32) -> Judge<'static> {
    let digest = |value: f32| (0..9).map(|slot| (Key::Body(slot), Item::default().with([value], 1.0))).collect();
    let mut judge = Judge { report: Report::default(), first: None, tamper: &|_, _, _| () };
    judge.compare(("solve", 1e-3), &digest(gpu), |seed| digest(cpu(seed)));
    judge
}

#[test]
fn a_nan_on_the_cpu_is_a_difference() {
    assert!(judged(|_| f32::NAN, 0.5).first.is_some());
    assert!(judged(|seed| if seed.is_some() { f32::NAN } else { 0.1 }, 0.5).first.is_some());
}

#[test]
fn too_little_evidence_is_no_agreement() {
    let unsteady = judged(|seed| if seed.is_some() { 0.5 } else { 0.1 }, 0.5);
    assert!(unsteady.first.is_none() && unsteady.report.doubt().is_some());
    assert_eq!(judged(|_| 0.5, 0.5).report.doubt(), None);
    assert!(verify(&Scene::new(), testing::gpu(), 2).unwrap().doubt().is_some());
}
