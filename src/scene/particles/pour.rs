//! Fills a convex shape with a random packing. Each sphere is dropped at a random place, and rolls down over the others
//! until it rests (Visscher and Bolsterli 1972).

use glam::{IVec3, Vec3, Vec3Swizzles, Vec4};

use super::ListedParticle;
use crate::{
    Result,
    portable::Dot,
    scene::{Form, Radii, Shape, check::Check, hull::Face, limits, random::Random},
};

/// The share of space that equal spheres fill this way.
const PACKING: f64 = 0.58;
/// Of its radius: how far a sphere may end up inside another, and the move below which it has come to rest.
const TOLERANCE: f32 = 0.01;
/// The most moves of one sphere. It keeps a small one from falling right through a bed of large ones.
const MOVES: u32 = 60;
/// Sweeps over the things in the way of a move.
const SWEEPS: u32 = 16;

pub fn validate(shape: &Shape, radii: &Radii, check: Check) -> Result<()> {
    let is_convex = shape.primitive().is_some() || matches!(shape.0, Form::Hull(_));
    check.that(is_convex, "fill", "must be a box, sphere, capsule, cylinder or hull")?;
    shape.validate(check)?;
    let (container, least) = (Container::new(shape), radii.range().0);
    check.that(container.walls(Vec3::ZERO).all(|wall| wall.w >= least), "fill", "is too small for a particle")?;
    // Past this, `f32` would not tell where spheres touch.
    let (size, cell) = (container.high - container.low, Bed::cell_for(radii));
    check.that(size.max_element() < 2e4 * least, "fill", "is over 10,000 particles long; fill it in parts")?;
    let is_sparse =
        (size / cell).element_product() > limits::PARTICLES as f32 && estimate(shape, radii) <= limits::PARTICLES;
    check.that(
        !is_sparse,
        "fill",
        "takes up too little of the box around it; turn it by `rotation` and not by its points",
    )
}

/// About how many spheres a shape takes.
pub fn estimate(shape: &Shape, radii: &Radii) -> u64 {
    let sphere = 4.0 / 3.0 * std::f64::consts::PI * f64::from(radii.mean_of(|radius| radius * radius * radius));
    (PACKING * f64::from(shape.volume()) / sphere) as u64
}

/// In the shape's own coordinates.
pub fn pour(shape: &Shape, radii: &Radii, random: &mut Random) -> Vec<ListedParticle> {
    let container = Container::new(shape);
    let (mut bed, mut near) = (Bed::new(&container, Bed::cell_for(radii)), Vec::new());
    // It is full once this many in a row have found no room.
    let (patience, mut failures) = (32 + bed.tops.len() / 4, 0);
    while failures < patience && bed.spheres.len() as u64 <= limits::PARTICLES {
        let (radius, Container { low, high, .. }) = (radii.draw(random), container);
        // A place within the shape, so that each part of the floor gets as many as there is room for above it.
        let place = low.midpoint(high) + (high - low) * random.in_cube() / 2.0;
        if container.walls(place).all(|wall| wall.w >= 0.0) {
            let rest = bed.drop(place, radius, &container, &mut near);
            failures = if rest.is_some() { 0 } else { failures + 1 };
            rest.into_iter().for_each(|centre| bed.add(centre.extend(radius)));
        }
    }
    let listed = |sphere: &Vec4| ListedParticle::new(shape.centre() + sphere.truncate().as_dvec3()).radius(sphere.w);
    bed.spheres.iter().map(listed).collect()
}

/// A convex shape, about its centre.
#[derive(Clone, Copy)]
struct Container<'a> {
    shape: &'a Shape,
    low: Vec3,
    high: Vec3,
}

impl<'a> Container<'a> {
    fn new(shape: &'a Shape) -> Self {
        let half = shape.primitive().map_or(Vec3::ZERO, |own| own.size / 2.0);
        let corners = if let Form::Hull(hull) = &shape.0 { &hull.corners[..] } else { &[] };
        let (low, high) = corners.iter().fold((-half, half), |(low, high), &at| (low.min(at), high.max(at)));
        Self { shape, low, high }
    }

    /// For each wall: its inward normal, and how far inside it a point is.
    fn walls(&self, point: Vec3) -> impl Iterator<Item = Vec4> {
        let (below, above) = (point - self.low, self.high - point);
        let sides = (0..3)
            .flat_map(move |axis| [Vec3::AXES[axis].extend(below[axis]), (-Vec3::AXES[axis]).extend(above[axis])]);
        let round = |to_axis: Vec3, radius: f32| to_axis.normalize_or(Vec3::X).extend(radius - to_axis.length());
        let (curved, hull) = match &self.shape.0 {
            &Form::Sphere { radius } => (Some(round(-point, radius)), None),
            &Form::Cylinder { radius, .. } => (Some(round(-point.with_y(0.0), radius)), None),
            &Form::Capsule { radius, .. } => {
                let axis = Vec3::Y * point.y.min(self.high.y - radius).max(self.low.y + radius);
                (Some(round(axis - point, radius)), None)
            }
            Form::Hull(hull) => (None, Some(hull)),
            _ => (None, None),
        };
        let faces = hull.into_iter().flat_map(move |hull| {
            let inside = move |face: &Face| face.normal.dot(hull.corners[face.sides[0][0] as usize] - point);
            hull.faces.iter().map(move |face| (-face.normal).extend(inside(face)))
        });
        sides.chain(curved).chain(faces)
    }
}

/// The spheres so far, each listed in the cells that its box meets.
struct Bed {
    /// Centres and radii.
    spheres: Vec<Vec4>,
    low: Vec3,
    cell: f32,
    counts: IVec3,
    cells: Vec<Vec<u32>>,
    /// The highest point in each column of cells.
    tops: Vec<f32>,
}

impl Bed {
    fn cell_for(radii: &Radii) -> f32 {
        (4.0 * radii.mean_of(|radius| radius)).max(radii.range().1 / 4.0)
    }

    fn new(&Container { low, high, .. }: &Container, cell: f32) -> Self {
        let counts = ((high - low) / cell).as_ivec3() + 1;
        let cells = vec![Vec::new(); counts.element_product() as usize];
        Self {
            spheres: Vec::new(),
            low,
            cell,
            counts,
            cells,
            tops: vec![low.y; counts.xz().element_product() as usize],
        }
    }

    /// The cells that come within `reach` of a point. A cell's index modulo the number of columns is its column's.
    fn cells_near(&self, point: Vec3, reach: f32) -> impl Iterator<Item = usize> + use<> {
        let counts = self.counts;
        let cell = |by: f32| ((point + by - self.low) / self.cell).as_ivec3().clamp(IVec3::ZERO, counts - 1);
        let [low, high] = [-reach, reach].map(cell);
        let rows = (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| (y * counts.z + z) * counts.x));
        rows.flat_map(move |row| (row + low.x) as usize..=(row + high.x) as usize)
    }

    fn add(&mut self, sphere: Vec4) {
        for cell in self.cells_near(sphere.truncate(), sphere.w) {
            self.cells[cell].push(self.spheres.len() as u32);
            let column = cell % self.tops.len();
            self.tops[column] = self.tops[column].max(sphere.y + sphere.w);
        }
        self.spheres.push(sphere);
    }

    /// Lists the spheres that come within `reach` of a point.
    fn list_near(&self, point: Vec3, reach: f32, near: &mut Vec<Vec4>) {
        near.clear();
        self.cells_near(point, reach).flat_map(|cell| &self.cells[cell]).for_each(|&index| {
            let sphere = self.spheres[index as usize];
            if sphere.truncate().distance_squared(point) < (reach + sphere.w).powi(2) && !near.contains(&sphere) {
                near.push(sphere);
            }
        });
    }

    /// Where a sphere that is let fall over `place` comes to rest, if it finds room.
    fn drop(&self, place: Vec3, radius: f32, container: &Container, near: &mut Vec<Vec4>) -> Option<Vec3> {
        let top = self.cells_near(place, radius).map(|cell| self.tops[cell % self.tops.len()]).fold(f32::MIN, f32::max);
        let (mut centre, mut listed) = (place.with_y((top + radius).min(container.high.y - radius)), Vec3::MAX);
        let (mut planes, mut is_resting) = (Vec::new(), false);
        for moves in 0..MOVES + 4 {
            if centre.distance_squared(listed) > radius * radius / 4.0 {
                listed = centre;
                self.list_near(centre, 2.0 * radius, near);
            }
            let tangent = |other: &Vec4| {
                let (normal, distance) = (centre - other.truncate()).normalize_and_length();
                normal.extend(distance - other.w)
            };
            planes.clear();
            let all = near.iter().map(tangent).chain(container.walls(centre));
            planes.extend(all.filter(|plane| plane.w < 1.5 * radius).map(|plane| (plane - Vec4::W * radius, 0.0)));
            if is_resting && planes.iter().all(|(plane, _)| plane.w > -TOLERANCE * radius) {
                return Some(centre);
            }
            let shift = nearest_allowed(Vec3::NEG_Y * if is_resting { 0.0 } else { radius / 2.0 }, &mut planes);
            centre += shift.clamp_length_max(radius / 2.0);
            is_resting |= shift.length() < TOLERANCE * radius || moves >= MOVES;
        }
        None
    }
}

/// The shift nearest to `wanted` that closes no gap by more than its width (Hildreth 1957). Each plane is a normal and
/// a gap, beside how far it has pushed.
fn nearest_allowed(wanted: Vec3, planes: &mut [(Vec4, f32)]) -> Vec3 {
    let mut shift = wanted.extend(1.0);
    for _ in 0..SWEEPS {
        for (plane, pushed) in &mut *planes {
            let more = (-plane.portable_dot(shift)).max(-*pushed);
            (shift, *pushed) = (shift + plane.with_w(0.0) * more, *pushed + more);
        }
    }
    shift.truncate()
}
