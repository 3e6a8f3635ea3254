//! Reads and searches a height field. Points are from its body's centre. `src/layout/terrain.rs` gives the layout.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::layout::*;

#[derive(Clone, Copy)]
pub struct Heights<'a> {
    pub terrain: &'a Terrain,
    /// From the first line on.
    words: &'a [f32],
}

impl<'a> Heights<'a> {
    /// `None` for a body that is no height field.
    #[inline]
    pub fn of(geometry: &'a Geometry, body: &Body) -> Option<Self> {
        (body.kind == HEIGHTFIELD).then(|| {
            let terrain: &Terrain = geometry.get(body.row);
            Self { terrain, words: bytemuck::cast_slice(&geometry.rows[(body.row + terrain.lines) as usize..]) }
        })
    }

    #[inline]
    pub fn height(&self, sample: UVec2) -> f32 {
        self.words[(4 * sample.y * self.terrain.pitch + sample.x) as usize]
    }

    #[inline]
    fn code(&self, sample: UVec2) -> u32 {
        let first = 4 * (sample.y * self.terrain.pitch + self.terrain.count.x.div_ceil(4));
        self.words[(first + sample.x / 4) as usize].to_bits() >> (8 * (sample.x % 4)) & 255
    }

    /// In quads from the first sample.
    #[inline]
    pub fn place_of(&self, point: Vec3) -> Vec2 {
        point.xz() / self.terrain.spacing + (self.terrain.count / 2).as_vec2()
    }

    /// The type of ground of the nearest sample.
    pub fn ground_type(&self, point: Vec3) -> u32 {
        self.code((self.place_of(point) + 0.5).as_uvec2().min(self.terrain.count - 1)) & GROUND_TYPE
    }

    /// A triangle's samples: that at its right angle, the next along z, and the next along x. They run anticlockwise from above.
    #[inline]
    fn samples(quad: UVec2, half: u32) -> [UVec2; 3] {
        [quad + half, quad + UVec2::new(half, 1 - half), quad + UVec2::new(1 - half, half)]
    }

    /// The heights of those samples.
    #[inline(always)]
    fn heights(&self, quad: UVec2, half: u32) -> [f32; 3] {
        let [a, b, c] = Self::samples(quad, half);
        [self.height(a), self.height(b), self.height(c)]
    }

    #[inline]
    fn part(&self, quad: UVec2, half: u32) -> u32 {
        1 + half + 2 * (quad.x + quad.y * self.terrain.count.x)
    }

    /// A triangle's corners, and whether it is on the rim.
    #[inline(always)]
    pub fn triangle(&self, part: u32) -> ([Vec3; 3], bool) {
        let (Terrain { spacing, count, .. }, index) = (*self.terrain, (part - 1) / 2);
        let quad = UVec2::new(index % count.x, index / count.x);
        let corner = |sample: UVec2| {
            let plan = (sample.as_vec2() - (count / 2).as_vec2()) * spacing;
            Vec3::new(plan.x, self.height(sample), plan.y)
        };
        let [a, b, c] = Self::samples(quad, (part - 1) % 2);
        ([corner(a), corner(b), corner(c)], self.code(quad) & ON_RIM != 0)
    }

    /// The triangle at a place, and its height there; `None` in a hole or past the edge.
    #[inline]
    pub fn surface_at(&self, place: Vec2) -> Option<(u32, f32)> {
        let quad = place.as_uvec2().min(self.terrain.count - 2);
        let within = place - quad.as_vec2();
        let half = u32::from(within.element_sum() > 1.0);
        let ([a, b, c], way) = (self.heights(quad, half), (within - half as f32).abs());
        let is_there = within.min_element() >= 0.0 && within.max_element() <= 1.0 && a.min(b).min(c) > NO_HEIGHT;
        is_there.then(|| (self.part(quad, half), a + way.y * (b - a) + way.x * (c - a)))
    }

    /// The triangle that a point lies under.
    #[inline]
    pub fn burying(&self, point: Vec3) -> Option<u32> {
        let (part, height) = self.surface_at(self.place_of(point))?;
        (point.y < height && point.y > height - SOLID_DEPTH).then_some(part)
    }

    /// The triangles that may reach into a box, or lie above it, in the order of their numbers.
    #[inline]
    pub fn search(self, low: Vec3, high: Vec3) -> impl Iterator<Item = u32> + use<'a> {
        let (from, to) = (self.place_of(low), self.place_of(high));
        let (first, end) = (from.as_uvec2(), (to + 1.0).as_uvec2().min(self.terrain.count - 1));
        let quads = (first.y..end.y).flat_map(move |j| (first.x..end.x).map(move |i| UVec2::new(i, j)));
        let halves = quads.flat_map(|quad| [(quad, 0), (quad, 1)]);
        halves
            .filter(move |&(quad, half)| self.reaches(quad, half, [from, to], low.y))
            .map(move |(quad, half)| self.part(quad, half))
    }

    /// Whether a triangle rises to `floor` anywhere between two places.
    #[inline(always)]
    fn reaches(&self, quad: UVec2, half: u32, [from, to]: [Vec2; 2], floor: f32) -> bool {
        let [a, b, c] = self.heights(quad, half);
        // The box within the quad, from the triangle's right angle.
        let within = |end: Vec2| ((end - quad.as_vec2()).clamp(Vec2::ZERO, Vec2::ONE) - half as f32).abs();
        let (ends, slope) = ([within(from), within(to)], Vec2::new(c - a, b - a));
        let top = (a + (slope * ends[0]).max(slope * ends[1]).element_sum()).min(a.max(b).max(c));
        a.min(b).min(c) > NO_HEIGHT && ends[0].min(ends[1]).element_sum() <= 1.0 && top >= floor
    }
}
