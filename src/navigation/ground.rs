//! Feels the fixed bodies as an agent would.

use glam::{Mat3, Quat, Vec2, Vec3};

use crate::{
    geometry::{
        aabbs::turned_box,
        collide::{self, Piece, Query, Touch},
        tree,
    },
    layout::*,
};

/// The largest agent's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Build {
    pub radius: f32,
    pub height: f32,
    pub mask: u32,
}

pub struct Ground<'a> {
    pub geometry: &'a Geometry,
    pub tree: &'a [Node],
    pub record: &'a (dyn Fn(u32) -> &'a Body + Sync),
    pub build: Build,
}

/// Visits the pieces of a body that may be within `half` of a point, placed from that point.
pub fn pieces<'a>(geometry: &'a Geometry, body: &Body, centre: Vec3, half: Vec3, mut visit: impl FnMut(Piece<'a>)) {
    let position = (body.tile.as_vec3() - centre) + body.offset;
    match geometry.parts(body) {
        [] => visit(Piece::new(geometry, body, 0, position)),
        parts => {
            let (low, high) = turned_box(Mat3::from_quat(body.rotation).transpose(), -position - half, half - position);
            tree::search(parts, low, high).for_each(|part| visit(Piece::new(geometry, body, part, position)));
        }
    }
}

impl Build {
    /// An agent from the knees up, `radius` wide, and how far its centre is above the feet.
    pub fn trunk(self, geometry: &Geometry, radius: f32) -> (Piece<'_>, f32) {
        let (bottom, top) = (STEP_HEIGHT + radius, (self.height - radius).max(STEP_HEIGHT + radius));
        let capsule = Body {
            kind: CAPSULE,
            radius,
            inner: radius,
            half: Vec3::Y * (top - bottom) / 2.0,
            rotation: Quat::IDENTITY,
            ..Body::default()
        };
        (Piece::new(geometry, &capsule, 0, Vec3::ZERO), (top + bottom) / 2.0)
    }
}

pub fn overlap(a: &Piece, b: &Piece) -> bool {
    collide::find_gap(a, b, Query { limit: 0.0, slop: 1e-4, seed: 0 }).separation < 0.0
}

impl<'a> Ground<'a> {
    fn around(&self, centre: Vec3, half: Vec3, mut visit: impl FnMut(Piece<'a>)) {
        let near = tree::search(self.tree, centre - half, centre + half).map(self.record);
        near.filter(|body| body.layers & self.build.mask != 0)
            .for_each(|body| pieces(self.geometry, body, centre, half, &mut visit));
    }

    /// Each surface straight under a point and within `depth`, and whether it is a triangle that is wound to face up.
    fn under(&self, point: Vec3, depth: f32, mut visit: impl FnMut(Touch, bool)) {
        let middle = Vec3::NEG_Y * (depth / 2.0);
        self.around(point + middle, middle.abs() + 1e-3, |piece| {
            let touch = (!piece.is_round())
                .then(|| collide::under_foot(&piece.moved(middle), ROUNDING * (1.0 + piece.position.length())));
            touch
                .flatten()
                .filter(|touch| touch.distance <= depth)
                .into_iter()
                .for_each(|touch| visit(touch, piece.kind == TRIANGLE && piece.map.z_axis.y > 0.0));
        });
    }

    /// Whether an agent of `radius` has room with its feet at a point.
    fn is_clear(&self, feet: Vec3, radius: f32) -> bool {
        let ((trunk, lift), mut clear) = (self.build.trunk(self.geometry, radius), true);
        self.around(feet + Vec3::Y * lift, trunk.map.y_axis + radius, |piece| {
            clear = clear && !overlap(&trunk, &piece)
        });
        clear
    }

    /// The height at which an agent would stand at a place, coming from `height` and going no more than `rise` up or down.
    pub fn footing(&self, place: Vec2, height: f32, rise: f32, radius: f32) -> Option<f32> {
        let (from, mut nearest) = (Vec3::new(place.x, height + rise, place.y), None::<Touch>);
        self.under(from, 2.0 * rise, |touch, _| {
            nearest = nearest.filter(|best| best.distance <= touch.distance).or(Some(touch))
        });
        let feet = from - Vec3::Y * nearest.filter(|touch| touch.normal.y > GROUND)?.distance;
        self.is_clear(feet, radius).then_some(feet.y)
    }

    /// The storey at a place, under `top`: the one nearest to `level`, or else the lowest that is not underground.
    pub fn storey(&self, place: Vec2, [bottom, top]: [f32; 2], level: Option<f32>, radius: f32) -> Option<f32> {
        let mut surfaces = Vec::new();
        self.under(Vec3::new(place.x, top, place.y), top - bottom, |touch, faces_up| {
            surfaces.push((top - touch.distance, faces_up))
        });
        surfaces.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_buried =
            |height: f32| surfaces.iter().find(|above| above.0 > height + 0.01).is_some_and(|above| above.1);
        let open = surfaces.iter().map(|surface| surface.0).filter(|&height| level.is_some() || !is_buried(height));
        let floors = open.filter_map(|height| self.footing(place, height, 0.05, radius));
        floors.min_by(|a, b| level.map_or(a.total_cmp(b), |level| (a - level).abs().total_cmp(&(b - level).abs())))
    }
}
