//! A convex piece in place: a core (point, segment, cylinder or polytope) and a radius around it.

use glam::{Mat3, Vec3, Vec3Swizzles};

use super::{Cylinder, wide::Best};
use crate::{
    geometry::{lanes::*, terrain::Heights},
    layout::*,
};

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    geometry: &'a Geometry,
    pub kind: u32,
    row: u32,
    pub position: Vec3,
    /// From the stored polytope to world axes. For a capsule or cylinder, `y_axis` is half of its axis. A cylinder's
    /// polytope is the box around it.
    pub map: Mat3,
    pub radius: f32,
    /// A sphere of this radius about `position` lies inside.
    pub inner: f32,
    /// It is a triangle or prism of a height field, which is solid below. Its top is the stored triangle.
    pub is_ground: bool,
}

/// A face of a piece, in place.
#[derive(Clone, Copy)]
pub struct Facet<'a> {
    pub normal: Vec3,
    pub corner: Vec3,
    /// The tail and head of each, among the piece's corners.
    pub sides: &'a [[u8; 2]],
}

/// An edge of a polytope as it is stored, not yet in place.
#[derive(Clone, Copy)]
pub struct Edge {
    pub tail: Vec3,
    /// From tail to head.
    pub along: Vec3,
    /// The face that has it as a side, and the face that has it backward.
    faces: [u8; 2],
}

impl<'a> Piece<'a> {
    /// A body's shape with its centre at `position`, or its triangle or part at row `part`.
    #[inline(always)]
    pub fn new(geometry: &'a Geometry, body: &Body, part: u32, position: Vec3) -> Self {
        let axes = Mat3::from_quat(body.rotation);
        let whole = Self {
            geometry,
            kind: body.kind,
            row: body.row,
            position,
            map: axes,
            radius: body.radius,
            inner: body.inner,
            is_ground: false,
        };
        match body.kind {
            PLANE => whole,
            HULL if part != 0 => {
                let Part { rotation, position: from_centre, kind, half, radius, row, inner, .. } = *geometry.get(part);
                let map = axes * Mat3::from_quat(rotation) * Mat3::from_diagonal(half);
                Self { kind, row, position: position + axes * from_centre, map, radius, inner, ..whole }
            }
            MESH => {
                let corners = geometry.list::<Point>(part, 3);
                let (a, b, c) = (corners[0].at, corners[1].at, corners[2].at);
                let map = axes * Mat3::from_cols(b - a, c - a, (b - a).cross(c - a).normalize());
                Self { kind: TRIANGLE, row: TRIANGLE_ROW, position: position + axes * a, map, ..whole }
            }
            HEIGHTFIELD => {
                let Some(heights) = Heights::of(geometry, body) else { return whole };
                let ([a, b, c], is_on_rim) = heights.triangle(part);
                let (kind, row, third) = match is_on_rim {
                    true => (HULL, PRISM_ROW, Vec3::Y * SOLID_DEPTH),
                    false => (TRIANGLE, TRIANGLE_ROW, (b - a).cross(c - a).normalize()),
                };
                let map = Mat3::from_cols(b - a, c - a, third);
                Self { kind, row, position: position + a, map, is_ground: true, ..whole }
            }
            _ => Self { map: axes * Mat3::from_diagonal(body.half), ..whole },
        }
    }

    /// As `new`, with the centre of `viewer` as the origin. It is precise however far the piece is from its own body's centre.
    #[inline(always)]
    pub fn seen_from(geometry: &'a Geometry, body: &Body, part: u32, viewer: &Body) -> Self {
        let piece = Self::new(geometry, body, part, Vec3::ZERO);
        Self { position: body.point_relative_to(piece.position, viewer), ..piece }
    }

    /// Of a triangle, or of a prism's top.
    pub fn top_normal(&self) -> Vec3 {
        self.map.x_axis.cross(self.map.y_axis).normalize()
    }

    /// Whether it is ground, and a point lies inside it or under it.
    #[inline]
    pub fn buries(&self, point: Vec3) -> bool {
        self.is_ground && {
            let (Mat3 { x_axis: along_z, y_axis: along_x, .. }, from) = (self.map, point - self.position);
            let way = from.xz() / (along_x + along_z).xz();
            let depth = way.x * along_x.y + way.y * along_z.y - from.y;
            way.min_element() >= -UNDER_SLOP
                && way.element_sum() <= 1.0 + UNDER_SLOP
                && depth > 0.0
                && depth < SOLID_DEPTH
        }
    }

    /// The two pieces of a pair, with `a`'s centre as the origin.
    pub fn both(geometry: &'a Geometry, a: &Body, b: &Body, part: u32) -> (Self, Self) {
        (Self::new(geometry, a, 0, Vec3::ZERO), Self::new(geometry, b, part, b.relative_to(a)))
    }

    #[inline]
    pub fn moved(&self, by: Vec3) -> Self {
        Self { position: self.position + by, ..*self }
    }

    pub fn is_round(&self) -> bool {
        self.kind < BOX
    }

    #[inline]
    pub fn cylinder(&self) -> Option<Cylinder> {
        (self.kind == CYLINDER).then(|| Cylinder::of(self))
    }

    /// Whether it is a cylinder, and this normal is near that of a cap.
    #[inline]
    pub fn has_cap_at(&self, normal: Vec3) -> bool {
        self.cylinder().is_some_and(|cylinder| cylinder.axis.dot(normal).abs() > ALIKE)
    }

    #[inline]
    pub fn may_be_flat(&self, normal: Vec3) -> bool {
        !self.is_round() && (self.kind != CYLINDER || self.has_cap_at(normal))
    }

    /// Whether its surface is curved, with no edge, where it has this normal.
    pub fn is_smooth_at(&self, normal: Vec3) -> bool {
        self.is_round() || self.cylinder().is_some_and(|cylinder| cylinder.axis.dot(normal).abs() < 1e-3)
    }

    #[inline]
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.position + self.map * point
    }

    /// The start of a round piece's core or a cylinder's axis, and the way from there to its end.
    pub fn segment(&self) -> (Vec3, Vec3) {
        (self.position - self.map.y_axis, 2.0 * self.map.y_axis)
    }

    #[inline]
    fn polytope(&self) -> &'a Polytope {
        self.geometry.get(self.row)
    }

    /// The stored corners, not yet in place.
    #[inline]
    pub fn corners(&self) -> &'a [Point] {
        self.geometry.list(self.polytope().corners, self.polytope().corner_count)
    }

    #[inline]
    pub fn faces(&self) -> &'a [Face] {
        self.geometry.list(self.polytope().faces, self.polytope().face_count)
    }

    /// The tail and head of each among the corners, and its two faces.
    #[inline]
    pub fn packed_edges(&self) -> &'a [[u8; 4]] {
        self.geometry.packed(self.polytope().edges, 0, self.polytope().edge_count)
    }

    /// The point of the core that is farthest along `direction`.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let local = self.map.transpose() * direction;
        if self.kind <= BOX {
            return self.place(Vec3::select(local.cmpge(Vec3::ZERO), Vec3::ONE, Vec3::NEG_ONE));
        }
        if self.kind == CYLINDER {
            return self.place(local.with_y(0.0).normalize_or_zero().with_y(if local.y >= 0.0 { 1.0 } else { -1.0 }));
        }
        let (corners, mut most, mut best) = (self.corners(), -HUGE, 0);
        for (index, corner) in corners.iter().enumerate() {
            let reach = corner.at.dot(local);
            best = std::hint::select_unpredictable(reach > most, index, best);
            most = if reach > most { reach } else { most };
        }
        self.place(corners[best].at)
    }

    /// How far the surface goes along a unit direction.
    #[inline]
    pub fn reach(&self, direction: Vec3) -> f32 {
        self.support(direction).dot(direction) + self.radius
    }

    /// The corners of the box around it.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        const WAYS: [[f32; LANES]; 3] =
            [[-1., 0., 0., 1., 0., 0., 0., 0.], [0., -1., 0., 0., 1., 0., 0., 0.], [0., 0., -1., 0., 0., 1., 0., 0.]];
        let reach = in_lanes!(simd => {
            let ways = Vectors::new(WAYS[0].simd_into(simd), WAYS[1].simd_into(simd), WAYS[2].simd_into(simd));
            *self.reaches(simd, ways)
        });
        (-Vec3::from_slice(&reach), Vec3::from_slice(&reach[3..]))
    }

    /// Each face's outward normal times its area.
    pub fn areas(&self) -> impl Iterator<Item = (Vec3, &'a Face)> + use<'a> {
        let cofactors = self.cofactors();
        self.faces().iter().map(move |face| (cofactors * face.area, face))
    }

    /// The area of its shadow along a unit direction.
    pub fn facing_area(&self, direction: Vec3) -> f32 {
        let disc = |radius: f32| std::f32::consts::PI * radius * radius;
        let across = 4.0 * self.map.y_axis.cross(direction).length();
        match self.cylinder() {
            Some(own) => disc(own.radius) * own.axis.dot(direction).abs() + own.radius * across,
            None if self.is_round() => disc(self.radius) + self.radius * across,
            None => self.areas().map(|(area, _)| area.dot(direction).max(0.0)).sum(),
        }
    }

    pub fn facets(&self) -> impl Iterator<Item = Facet<'a>> {
        self.areas().map(|(area, face)| self.facet(area.normalize(), face))
    }

    #[inline]
    fn facet(&self, normal: Vec3, &Face { outline, .. }: &Face) -> Facet<'a> {
        let corner = self.place(self.geometry.get::<Point>(self.polytope().corners + (outline >> 24)).at);
        Facet {
            normal,
            corner,
            sides: self.geometry.packed(self.polytope().sides, outline & 0xffff, outline >> 16 & 255),
        }
    }

    /// The face whose normal is nearest to `direction`.
    pub fn facet_toward(&self, direction: Vec3) -> Facet<'a> {
        if let Some(cylinder) = self.cylinder() {
            return cylinder.facet_toward(direction);
        }
        let (normal, face) = in_lanes!(simd => self.nearest_face(simd, direction));
        self.facet(normal, &self.faces()[face])
    }

    #[inline(always)]
    fn nearest_face<S: Simd>(&self, simd: S, direction: Vec3) -> (Vec3, usize) {
        let (mut best, mut nearest) = (Best { score: -HUGE }, (direction, 0));
        for first in (0..self.faces().len()).step_by(LANES) {
            let normals = self.normals(simd, first);
            if let Some(lane) = best.improve(normals.dot(Vectors::splat(simd, direction))) {
                nearest = (normals.lane(lane), first + lane);
            }
        }
        nearest
    }

    /// The tail of each side of a face, and the way from there to its head.
    #[inline]
    pub fn sides(&self, facet: &Facet<'a>) -> impl Iterator<Item = (Vec3, Vec3)> + use<'_, 'a> {
        let corners = self.corners();
        facet.sides.iter().map(move |side| {
            let [tail, head] = side.map(|corner| corners[usize::from(corner)].at);
            (self.place(tail), self.map * (head - tail))
        })
    }

    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = Edge> + use<'a> {
        let corners = self.corners();
        self.packed_edges().iter().map(move |&[tail, head, left, right]| {
            let [tail, head] = [tail, head].map(|corner| corners[usize::from(corner)].at);
            Edge { tail, along: head - tail, faces: [left, right] }
        })
    }

    /// In place: the ways from an edge into its two faces.
    #[inline]
    pub fn inward(&self, edge: &Edge) -> [Vec3; 2] {
        let normal = |face: u8| self.geometry.get::<Face>(self.polytope().faces + u32::from(face)).area.normalize();
        [self.map * normal(edge.faces[0]).cross(edge.along), self.map * edge.along.cross(normal(edge.faces[1]))]
    }

    /// Whether a face can push on something centred at `point`. A triangle pushes toward the side that it is on.
    pub fn may_push(&self, facet: &Facet, point: Vec3) -> bool {
        self.kind != TRIANGLE
            || (self.map.z_axis.dot(point - self.position) >= 0.0) == (self.map.z_axis.dot(facet.normal) > 0.0)
    }

    /// Whether `other` reaches more than `depth` inside every side of a face.
    pub fn lies_under(&self, facet: &Facet<'a>, other: &Piece, depth: f32) -> bool {
        if let Some(cylinder) = self.cylinder() {
            let inward = cylinder.radial(self.position - other.position);
            return cylinder.is_cap(facet) && other.reach(inward) - inward.dot(self.position) + cylinder.radius > depth;
        }
        self.sides(facet).all(|(tail, along)| {
            let inward = facet.normal.cross(along).normalize();
            other.reach(inward) - inward.dot(tail) > depth
        })
    }

    /// The unit normal at right angles to an edge and to `other`, if the edge is outermost along it.
    pub fn normal_across(&self, edge: &Edge, other: Vec3) -> Option<Vec3> {
        let along = self.map * edge.along;
        let across = along.cross(other);
        let [left, right] = self.inward(edge).map(|inward| across.dot(inward));
        let skew = across.length_squared() > 1e-6 * along.length_squared() * other.length_squared();
        (skew && left.signum() * right >= 0.0).then(|| across.normalize() * if left + right > 0.0 { -1.0 } else { 1.0 })
    }
}
