//! Voronoi cells of a convex solid.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::{
    Cut, Fracture, as_hull,
    cell::{Cell, OUTSIDE, Wall},
    nearby::Nearby,
    patch::Patch,
    sites::sites,
};
use crate::{
    Result,
    scene::{Form, Shape, check::Check, hull::Hull},
};

/// A hull's planes are `f32`, so they miss its corners by about this share of its radius.
const ROUNDING: f64 = 4e-7;

/// Cuts a box or hull into exactly `pieces` hulls that fill it. The result depends only on the arguments.
pub fn cut(shape: &Shape, pieces: u32, seed: u64) -> Result<Cut> {
    cut_around(shape, pieces, seed, None)
}

/// As `cut`. The pieces are smaller toward a `focus`, which is in the shape's axes.
pub fn cut_around(shape: &Shape, pieces: u32, seed: u64, focus: Option<DVec3>) -> Result<Cut> {
    let check = Check::new("body", "");
    shape.validate(check)?;
    Fracture::new(pieces, 0.0).validate(check, shape)?;
    let too_fine = || check.fault("fracture", "makes pieces that are under 0.1 mm wide, or too thin to have a volume");
    let whole = as_hull(shape).ok_or_else(too_fine)?;

    let sites = sites(&whole, pieces as usize, seed, focus.map(|focus| focus - whole.centre));
    let nearby = Nearby::new((0..).zip(sites.iter().map(|&site| (site, site))));
    let solid = solid(&whole);
    let piece = |index| Piece::new(index, &cell(index, &sites, &nearby, solid.clone()), &sites, whole.centre);
    let pieces: Vec<_> = (0..pieces).into_par_iter().map(piece).collect::<Option<_>>().ok_or_else(too_fine)?;

    let mut faces = Vec::new();
    for (a, piece) in (0..).zip(&pieces) {
        let origin = whole.centre + sites[a as usize];
        let face = |(b, patch): &(Wall, Patch)| patch.face([a, *b], [&piece.hull, &pieces[*b as usize].hull], origin);
        faces.extend(piece.shared.iter().filter_map(face));
    }
    Ok(Cut { pieces: pieces.into_iter().map(|piece| Shape(Form::Hull(piece.hull))).collect(), faces })
}

/// The whole hull as a cell, about its centre.
fn solid(hull: &Hull) -> Cell {
    let radius = f64::from(hull.radius());
    let mut cell = Cell::cube(2.0 * radius);
    for (wall, face) in (OUTSIDE + 6..).zip(&hull.faces) {
        let (normal, offset) = hull.plane(face);
        cell.clip(wall, ROUNDING * radius, |point| normal.dot(point) - offset);
    }
    cell
}

/// The part of `cell` that is nearer to site `index` than to any other.
fn cell(index: u32, sites: &[DVec3], nearby: &Nearby, mut cell: Cell) -> Cell {
    let site = sites[index as usize];
    // A site more than twice as far as the farthest corner cuts nothing off.
    let mut reach = f64::INFINITY;
    nearby.search((site, site), reach, |other| {
        let toward = sites[other as usize] - site;
        let offset = toward.dot(site + toward / 2.0);
        if other != index && cell.clip(other, 0.0, |point| toward.dot(point) - offset) {
            reach = 2.0 * cell.points().map(|point| point.distance_squared(site)).fold(0.0, f64::max).sqrt();
        }
        reach
    });
    cell
}

struct Piece {
    hull: Arc<Hull>,
    /// The faces toward later pieces, in order, measured from the site.
    shared: Vec<(Wall, Patch)>,
}

impl Piece {
    fn new(index: u32, cell: &Cell, sites: &[DVec3], origin: DVec3) -> Option<Self> {
        let site = sites[index as usize];
        let mut triangles = cell.triangles();
        triangles.iter_mut().flat_map(|(_, triangle)| triangle).for_each(|point| *point -= site);

        let mut hull = Hull::new(&cell.points().collect::<Vec<_>>()).ok()?;
        hull.centre += origin;
        if hull.simplified {
            // Dropping corners shaved it a little, and the pieces must weigh what the whole did.
            hull.grow_to(triangles.iter().map(|(_, [a, b, c])| a.dot(b.cross(*c)).abs() / 6.0).sum::<f64>() as f32);
        }

        let patch = |face: &[(Wall, [DVec3; 3])]| {
            let (other, mut patch) = (face[0].0, Patch::default());
            face.iter().for_each(|&(_, triangle)| patch.add(triangle, sites[other as usize] - site));
            (other, patch)
        };
        let faces = triangles.chunk_by(|a, b| a.0 == b.0).filter(|face| (index..OUTSIDE).contains(&face[0].0));
        Some(Self { hull: Arc::new(hull), shared: faces.map(patch).collect() })
    }
}
