//! The narrowphase against parry3d and brute force, on seeded random pairs.

use glam::{DVec3, Quat, Vec3};
use parry3d::{math::Pose, query, shape::SharedShape};
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::{Shape, bake::Baker, scene::random::Random};

/// The same random shape for both libraries. Kinds 0 to 3 can be dynamic, and kind 4 is a triangle.
/// Parry gets only a capsule's core, since its search is less exact on a round surface than this test asks.
fn random_shape(kind: u32, random: &mut Random) -> (Shape, SharedShape) {
    let size = random.in_cube() * 0.4 + 0.6;
    match kind {
        0 => (Shape::sphere(size.x), SharedShape::ball(size.x)),
        1 => (
            Shape::capsule(size.x / 2.0, size.x + 2.0 * size.y),
            SharedShape::segment(Vec3::Y * -size.y, Vec3::Y * size.y),
        ),
        2 => (Shape::cuboid(2.0 * size), SharedShape::cuboid(size.x, size.y, size.z)),
        3 => {
            let points: Vec<_> = (0..8 + random.bits() % 40).map(|_| random.in_cube() * size).collect();
            let shape = Shape::hull(points.iter().copied()).unwrap();
            let centred: Vec<_> = points.iter().map(|point| *point - shape.centre().as_vec3()).collect();
            (shape, SharedShape::convex_hull(&centred).unwrap())
        }
        _ => {
            let [a, b, c] = [Vec3::X, Vec3::Z, -Vec3::ONE].map(|corner| corner + 0.5 * random.in_cube());
            (Shape::mesh([a, b, c].map(DVec3::from), &[[0, 1, 2]]).unwrap(), SharedShape::triangle(a, b, c))
        }
    }
}

fn check_pair(kinds: [u32; 2], seed: u64, wanted: f32) -> Result<(), TestCaseError> {
    let (mut random, mut baker) = (Random::new(seed, 0), Baker::default());
    // A shape keeps its rows only while it is held.
    let [(body_a, theirs_a, _held_a), (body_b, theirs_b, _held_b)] = kinds.map(|kind| {
        let (ours, theirs) = random_shape(kind, &mut random);
        (Body { rotation: random.rotation(), ..baker.shaped(&ours) }, theirs, ours)
    });
    let part = if body_b.kind == MESH { baker.geometry.get::<Node>(body_b.row).item } else { 0 };
    let pose = |position: Vec3, rotation: Quat| Pose::from_parts(position, rotation);
    let skin = |body: &Body| if body.kind == CAPSULE { body.radius } else { 0.0 };
    let oracle = |position: Vec3| {
        let (a, b) = (pose(position, body_a.rotation), pose(Vec3::ZERO, body_b.rotation));
        let mut contact = query::contact(&a, &*theirs_a, &b, &*theirs_b, 100.0).unwrap().unwrap();
        contact.dist -= skin(&body_a) + skin(&body_b);
        contact
    };

    // From well apart, straight along the closest points to about the separation wanted.
    let start = random.rotation() * Vec3::X * 5.0;
    let apart = oracle(start);
    let position = start + apart.normal1 * (apart.dist - wanted);
    let truth = oracle(position).dist;
    let (a, b) =
        (Piece::new(&baker.geometry, &body_a, 0, position), Piece::new(&baker.geometry, &body_b, part, Vec3::ZERO));
    let query = Query { limit: 100.0, slop: 1e-4, seed: 0 };
    let gap = find_gap(&a, &b, query);

    prop_assert!((separation_along(&a, &b, gap.normal) - gap.separation).abs() < 1e-4, "{gap:?}");
    prop_assert!(gap.separation < truth + 2e-3, "{gap:?} is more than {truth}");
    if a.kind == HULL && b.kind == TRIANGLE {
        let general = polytopes::two_polytopes(&a, &b, query);
        prop_assert!((general.separation - gap.separation).abs() < 3e-4, "{gap:?} is not {general:?}");
    }
    // Between two polytopes that are apart, the gap is only a lower bound.
    if truth < 0.0 || a.is_round() || b.is_round() {
        prop_assert!(gap.separation > truth - 2e-3, "{gap:?} is less than {truth}");
    } else {
        prop_assert!(gap.separation > -1e-3, "{gap:?} overlaps at {truth}");
    }

    if a.kind != SPHERE && b.kind != SPHERE {
        let mut patch = Patch::new(gap.normal, 0.2, 0.5);
        clip(&a, &b, None, &mut patch);
        for point in patch.points() {
            let off = |shape: &SharedShape, pose: Pose, at: Vec3| shape.distance_to_point(&pose, at, true);
            let (on_b, on_a) = (point.truncate(), point.truncate() + gap.normal * point.w);
            prop_assert!(
                off(&theirs_b, pose(Vec3::ZERO, body_b.rotation), on_b) < skin(&body_b) + 0.02,
                "{point} is off b"
            );
            prop_assert!(
                off(&theirs_a, pose(position, body_a.rotation), on_a) < skin(&body_a) + 0.02,
                "{point} is off a"
            );
            prop_assert!(point.w > gap.separation - 2e-3, "{point} is deeper than {gap:?}");
        }
    }

    // The same path, swept, ends in a touch at the right time.
    let (far, travel) = (a.moved(start - position), apart.normal1 * 2.0 * apart.dist);
    let (hit, time) = sweep(&far, &b, find_gap(&far, &b, query), travel, query).expect("the path hits");
    let time = time - hit.separation / travel.dot(hit.normal);
    prop_assert!((time - 0.5).abs() < 0.01, "hit at {time}");
    Ok(())
}

/// The widest separation that a random search finds, with its normal. Parry's is too rough on a rim.
fn widest_by_search(a: &Piece, b: &Piece, guess: Vec3, random: &mut Random) -> (f32, Vec3) {
    (0..3000).fold((separation_along(a, b, guess), guess), |best, round| {
        let normal = (best.1 + random.in_cube() * 20.0 * 0.996_f32.powi(round)).normalize();
        let separation = separation_along(a, b, normal);
        if separation > best.0 { (separation, normal) } else { best }
    })
}

/// A cylinder against one of `random_shape`'s kinds or, for kind 5, another cylinder. Their axes are `skew` from square.
fn check_cylinder(kind: u32, seed: u64, skew: f32, wanted: f32) -> Result<(), TestCaseError> {
    let (mut random, mut baker) = (Random::new(seed, 0), Baker::default());
    let cylinder = |random: &mut Random| {
        let size = (random.in_cube() * 1.3).exp() * 0.4;
        (Shape::cylinder(size.x, 2.0 * size.y), SharedShape::cylinder(size.y, size.x))
    };
    let shapes =
        [cylinder(&mut random), if kind == 5 { cylinder(&mut random) } else { random_shape(kind, &mut random) }];
    let turn = random.rotation();
    let square = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2 * (random.bits() % 2) as f32);
    let rotations = [turn, turn * square * Quat::from_scaled_axis(random.in_cube() * skew)];
    let bodies = [0, 1].map(|i| Body { rotation: rotations[i], ..baker.shaped(&shapes[i].0) });
    let part = if bodies[1].kind == MESH { baker.geometry.get::<Node>(bodies[1].row).item } else { 0 };
    let other = Piece::new(&baker.geometry, &bodies[1], part, Vec3::ZERO);

    // From well apart, toward the other's centre, to the separation wanted.
    let (query, way) = (Query { limit: 100.0, slop: 1e-4, seed: 0 }, random.rotation() * Vec3::X);
    let mut own = Piece::new(&baker.geometry, &bodies[0], 0, way * 6.0);
    for _ in 0..30 {
        own = own.moved(-way * (find_gap(&own, &other, query).separation - wanted));
    }
    // A triangle need not lie over its body's centre, so it can be missed.
    prop_assume!(own.position.length() < 6.0);
    for (a, b, order) in
        [(&own, &other, [0, 1]), (&other, &own, [1, 0])].into_iter().take(if kind == 4 { 1 } else { 2 })
    {
        let gap = find_gap(a, b, query);
        prop_assert!((separation_along(a, b, gap.normal) - gap.separation).abs() < 1e-5, "{gap:?}");
        let (widest, normal) = widest_by_search(a, b, gap.normal, &mut random);
        prop_assert!(gap.separation > widest - 1e-4, "{gap:?} is less than {widest} along {normal}");

        // As in a manifold, the nearest point counts only if the cut has missed it.
        let mut patch = Patch::new(gap.normal, 0.05, 0.1);
        if a.kind != SPHERE && b.kind != SPHERE {
            clip(a, b, None, &mut patch);
        }
        if patch.least_gap() > gap.separation + 4e-4 {
            patch.add(gap.point, gap.separation);
        }
        for point in patch.points() {
            prop_assert!(point.w > gap.separation - 4e-4, "{point} is deeper than {gap:?}");
            for (i, at) in order.into_iter().zip([point.truncate() + gap.normal * point.w, point.truncate()]) {
                let pose = Pose::from_parts(if i == 0 { own.position } else { Vec3::ZERO }, rotations[i]);
                let skin = if bodies[i].kind == CAPSULE { bodies[i].radius } else { 0.0 };
                let off = shapes[i].1.distance_to_point(&pose, at, true) - skin;
                prop_assert!(off < 0.05, "{point} is {off} off shape {i}, for {gap:?}");
            }
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn gaps_points_and_sweeps_match_parry(a in 0..4_u32, b in 0..5_u32, seed: u64, wanted in -0.06..0.1_f32) {
        check_pair([a, b], seed, wanted)?;
    }

    #[test]
    fn no_normal_parts_a_cylinder_better(kind in 0..8_u32, seed: u64, skew in -7..4_i32, wanted in -0.01..0.03_f32) {
        check_cylinder(kind.min(5), seed, 10_f32.powi(skew).min(3.0), wanted)?;
    }
}
