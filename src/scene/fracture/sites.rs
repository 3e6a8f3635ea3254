//! The sites of the cells: irregular, but spread so that no cell is a sliver.
//!
//! Uniform samples of the solid are split across their longest direction, again and again, into one equal group a
//! site. That needs no notion of spacing, so it suits a pane or a beam as well as a block.

use glam::DVec3;

use crate::scene::{hull::Hull, random::Random};

const SAMPLES_PER_SITE: usize = 12;
/// How far a site strays from the middle of its group, toward one of the group's samples.
const STRAY: f64 = 0.25;

/// Points inside `hull`, relative to its centre. Neighbours in the list tend to be neighbours in space.
/// They lie closer together toward a `focus`.
pub fn sites(hull: &Hull, count: usize, seed: u64, focus: Option<DVec3>) -> Vec<DVec3> {
    let mut random = Random::new(seed, 0);
    let mut samples = samples(hull, count * SAMPLES_PER_SITE, &mut random);
    if let Some(focus) = focus {
        // Each sample moves toward the focus by a random share, and stays in the hull if the focus is brought into it.
        let beyond = hull.faces.iter().map(|face| hull.plane(face)).map(|(normal, offset)| normal.dot(focus) / offset);
        let focus = focus / beyond.fold(1.0, f64::max);
        samples.iter_mut().for_each(|sample| *sample = focus.lerp(*sample, 0.1 + 0.9 * share(&mut random)));
    }
    let mut sites = vec![DVec3::ZERO; count];
    place(&mut sites, &mut samples, random);
    sites
}

/// Uniform in 0..1.
fn share(random: &mut Random) -> f64 {
    (random.bits() >> 11) as f64 / (1u64 << 53) as f64
}

/// Picks by volume among the tetrahedra from the centre to each triangle, and then a point in that one.
fn samples(hull: &Hull, count: usize, random: &mut Random) -> Vec<DVec3> {
    let mut total = 0.0;
    let tetrahedron = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| hull.corners[index as usize].as_dvec3());
        total += a.dot(b.cross(c)).abs();
        (total, [a, b, c])
    };
    let tetrahedra: Vec<_> = hull.triangles.iter().map(tetrahedron).collect();
    let sample = |_| {
        let volume = share(random) * total;
        let (_, [a, b, c]) = tetrahedra[tetrahedra.partition_point(|(up_to, _)| *up_to < volume)];
        // The gaps between sorted uniform numbers are uniform barycentric coordinates.
        let mut cuts = [(); 3].map(|()| share(random));
        cuts.sort_by(f64::total_cmp);
        a * cuts[0] + b * (cuts[1] - cuts[0]) + c * (cuts[2] - cuts[1])
    };
    (0..count).map(sample).collect()
}

fn place(sites: &mut [DVec3], samples: &mut [DVec3], mut random: Random) {
    let mean = samples.iter().sum::<DVec3>() / samples.len() as f64;
    if let [site] = sites {
        *site = mean.lerp(samples[(random.bits() % samples.len() as u64) as usize], STRAY);
        return;
    }
    // Three steps of power iteration find a long direction, and keep enough of the random start to avoid a lattice.
    let stretch = |axis: DVec3| {
        samples.iter().map(|&sample| (sample - mean) * axis.dot(sample - mean)).sum::<DVec3>().normalize_or(axis)
    };
    let axis = stretch(stretch(stretch(random.in_cube().as_dvec3())));
    samples.sort_by(|a, b| axis.dot(*a).total_cmp(&axis.dot(*b)));

    let lower = (sites.len() as f64 * (0.4 + 0.2 * share(&mut random))).round() as usize;
    let (sites, samples) = (sites.split_at_mut(lower), samples.split_at_mut(lower * SAMPLES_PER_SITE));
    let other = Random::new(random.bits(), 1);
    rayon::join(|| place(sites.0, samples.0, random), || place(sites.1, samples.1, other));
}
