//! The surface of a convex hull, and how it is grown around points.

use glam::{DMat3, DVec3};

use super::{Face, Plane};
use crate::scene::limits;

/// Triangles within this share of the hull's width of one plane make one face.
const FLATNESS: f64 = 1e-5;
/// A hull thinner than about this share of its width has no volume.
const THINNEST: f64 = 1e-5;
/// Corners lie on a lattice with this many steps to the width, so that a triple product is exact in an `i128`.
const STEPS: f64 = (1_u64 << 40) as f64;
/// Rounding may have the sign of a height under this wrong.
const UNSURE: f64 = 1e-14;

/// A closed convex surface of triangles, about one unit wide.
pub struct Skin {
    pub corners: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    pub simplified: bool,
}

impl Skin {
    /// The nearest point that can be a corner.
    pub fn on_lattice(point: DVec3) -> DVec3 {
        (point * STEPS).round() / STEPS
    }

    /// Grows a tetrahedron by the farthest outside point, again and again (Barber et al. 1996).
    /// Stopping at the corner limit therefore leaves the corners that matter most.
    pub fn wrap(points: &[DVec3]) -> Option<Self> {
        let mut skin = Self::tetrahedron(points)?;
        let mut planes: Vec<_> = skin.triangles.iter().map(|&t| skin.plane(t)).collect();
        // Each point still outside, and the plane that it is highest above.
        let mut outside: Vec<_> = points.iter().map(|&point| (point, highest(point, planes[0], &planes))).collect();
        loop {
            outside.retain(|&(point, plane)| height(point, plane) > FLATNESS / 10.0);
            // Of points equally high, the one farthest from the middle is a true corner.
            let scores = outside.iter().map(|&(p, plane)| (height(p, plane) + 1e-9 * p.length_squared(), p));
            let farthest = scores.reduce(|best, next| if next.0 > best.0 { next } else { best });
            let Some((_, tip)) = farthest.filter(|_| skin.corners.len() < limits::HULL_CORNERS) else {
                skin.simplified = !outside.is_empty();
                return Some(skin);
            };
            skin.extend_to(tip, &mut planes);
            let kept = planes.len();
            planes.extend(skin.triangles[kept..].iter().map(|&t| skin.plane(t)));
            for (point, plane) in &mut outside {
                let replaced = height(tip, *plane) > -UNSURE;
                let (best, rivals) = if replaced { (*planes.first()?, 0) } else { (*plane, kept) };
                *plane = highest(*point, best, &planes[rivals..]);
            }
        }
    }

    fn tetrahedron(points: &[DVec3]) -> Option<Self> {
        let most = |score: &dyn Fn(DVec3) -> f64| {
            let score = |p: &DVec3| score(*p) + 1e-9 * p.length_squared();
            points.iter().copied().max_by(|a, b| score(a).total_cmp(&score(b)))
        };
        let a = most(&DVec3::length)?;
        let b = most(&|p| p.distance(a))?;
        let c = most(&|p| (p - a).cross(b - a).length())?;
        let normal = (b - a).cross(c - a).try_normalize()?;
        let d = most(&|p| normal.dot(p - a).abs())?;
        let corners = if normal.dot(d - a) < 0.0 { vec![a, b, c, d] } else { vec![a, c, b, d] };
        let triangles = vec![[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]];
        (normal.dot(d - a).abs() > THINNEST).then_some(Self { corners, triangles, simplified: false })
    }

    /// Replaces the triangles that `point` sees by a cone from their rim, and drops their `planes`.
    fn extend_to(&mut self, point: DVec3, planes: &mut Vec<Plane>) {
        let sight: Vec<_> =
            self.triangles.iter().zip(&*planes).map(|(&t, &plane)| self.sees(point, t, plane)).collect();
        let (mut of_planes, mut of_triangles) = (sight.iter(), sight.iter());
        planes.retain(|_| of_planes.next() == Some(&false));
        let seen: Vec<_> = self.triangles.extract_if(.., |_| of_triangles.next() == Some(&true)).collect();
        let tip = self.corners.len() as u32;
        self.corners.push(point);
        self.triangles.extend(rim(&seen).into_iter().map(|[from, to]| [from, to, tip]));

        let mut renumbered = vec![None; self.corners.len()];
        let mut used = Vec::with_capacity(self.corners.len() + 1);
        for index in self.triangles.as_flattened_mut() {
            *index = *renumbered[*index as usize].get_or_insert_with(|| {
                used.push(self.corners[*index as usize]);
                used.len() as u32 - 1
            });
        }
        self.corners = used;
    }

    fn points(&self, triangle: [u32; 3]) -> [DVec3; 3] {
        triangle.map(|index| self.corners[index as usize])
    }

    /// Whether `point` is above a triangle. Any tolerance here would let nearly flat faces tear the surface.
    fn sees(&self, point: DVec3, triangle: [u32; 3], plane: Plane) -> bool {
        let height = height(point, plane);
        if height.abs() > UNSURE {
            return height > 0.0;
        }
        let ([x, y, z], [u, v, w]) = (self.cross(triangle), in_steps(point - self.points(triangle)[0]));
        x * u + y * v + z * w > 0
    }

    /// Twice [`area`](Self::area), exactly, in squared steps of the lattice.
    fn cross(&self, triangle: [u32; 3]) -> [i128; 3] {
        let [a, b, c] = self.points(triangle);
        let (u, v) = (in_steps(b - a), in_steps(c - a));
        [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
    }

    /// The outward normal, as long as the triangle's area.
    fn area(&self, triangle: [u32; 3]) -> DVec3 {
        DVec3::from_array(self.cross(triangle).map(|part| part as f64)) / (2.0 * STEPS * STEPS)
    }

    fn plane(&self, triangle: [u32; 3]) -> Plane {
        let normal = self.area(triangle).normalize_or_zero();
        (normal, normal.dot(self.points(triangle)[0]))
    }

    /// Merges the triangles that share a plane, starting from the largest, whose planes are surest.
    pub fn faces(&self, width: f64) -> Vec<Face> {
        let mut left: Vec<_> = self.triangles.iter().map(|&t| (t, self.area(t))).collect();
        left.sort_by(|a, b| b.1.length().total_cmp(&a.1.length()));
        let mut faces = Vec::new();
        while !left.is_empty() {
            let mut members = vec![left.remove(0)];
            let plane @ (normal, _) = self.plane(members[0].0);
            let in_plane = |(t, area): ([u32; 3], DVec3)| {
                area.dot(normal) >= 0.0 && t.iter().all(|&i| height(self.corners[i as usize], plane).abs() < FLATNESS)
            };
            // It grows from side to side, since a face in several parts would not be convex.
            let mut grown = 0;
            while let Some(&(member, _)) = members.get(grown) {
                let beside = |other: [u32; 3]| other.iter().filter(|corner| member.contains(corner)).count() == 2;
                members.extend(left.extract_if(.., |&mut other| beside(other.0) && in_plane(other)));
                grown += 1;
            }
            let area = members.iter().map(|(_, area)| area.length()).sum::<f64>() * width * width;
            let members: Vec<_> = members.into_iter().map(|(triangle, _)| triangle).collect();
            faces.push(Face { normal: normal.as_vec3(), area: area as f32, sides: rim(&members) });
        }
        faces
    }

    /// Volume, centre of mass and inertia per unit mass, summed over tetrahedra from the origin.
    pub fn mass_properties(&self) -> (f64, DVec3, DMat3) {
        let outer = |v: DVec3| DMat3::from_cols(v * v.x, v * v.y, v * v.z);
        let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for &triangle in &self.triangles {
            let [a, b, c] = self.points(triangle);
            let part = a.dot(b.cross(c)) / 6.0;
            volume += part;
            first += part * (a + b + c) / 4.0;
            second += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (part / 20.0);
        }
        let centre = first / volume;
        let spread = second / volume - outer(centre);
        let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        (volume, centre, DMat3::IDENTITY * trace - spread)
    }
}

#[inline]
fn height(point: DVec3, (normal, offset): Plane) -> f64 {
    normal.dot(point) - offset
}

fn in_steps(vector: DVec3) -> [i128; 3] {
    (vector * STEPS).to_array().map(|part| i128::from(part as i64))
}

/// The plane that `point` is highest above, of `first` and `others`.
fn highest(point: DVec3, first: Plane, others: &[Plane]) -> Plane {
    let mut best = (height(point, first), &first);
    for plane in others {
        let height = height(point, *plane);
        if height > best.0 {
            best = (height, plane);
        }
    }
    *best.1
}

/// The sides that belong to only one of `triangles`.
fn rim(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let sides: Vec<_> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    sides.iter().copied().filter(|&[from, to]| !sides.contains(&[to, from])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{hull::Hull, random::Random};

    #[test]
    fn a_cube_whose_points_are_off_by_any_amount_stays_closed() {
        let mut random = Random::new(1, 0);
        for noise in (3..16).flat_map(|digits| [libm::pow(0.1, f64::from(digits)); 20]) {
            let turn = random.rotation().as_dquat().normalize();
            let lattice = (0..125).map(|at| DVec3::from_array([at % 5, at / 5 % 5, at / 25].map(f64::from)) / 4.0);
            let points: Vec<_> = lattice.map(|point| turn * point + random.in_cube().as_dvec3() * noise).collect();
            let hull = Hull::new(&points).unwrap();
            assert_eq!(hull.triangles.len(), 2 * hull.corners.len() - 4, "{noise}");
            assert!(f64::from(hull.volume - 1.0).abs() < 1e-5 + 10.0 * noise, "{noise}: {}", hull.volume);
        }
    }
}
