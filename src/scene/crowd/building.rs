//! The statics that a crowd's plans and stairs become.

use glam::{DVec2, DVec3};

use super::{
    Crowd, Stair, Storey,
    area::Segment,
    in_world,
    region::{HAIRLINE, Region},
    storey::STAIR_TOLERANCE,
};
use crate::{Body, Result, Shape};

/// Metres. A long slanting triangle would have a box that holds half the plan.
const PANEL: f64 = 4.0;
/// Metres: the height of a stair's sides, which must stay under any floor that people can pass beneath.
const BALUSTRADE: f64 = 1.2;
const FLOOR_COLOR: [f32; 3] = [0.56, 0.6, 0.62];
const STAIR_COLOR: [f32; 3] = [0.66, 0.56, 0.44];
const WALL_COLOR: [f32; 3] = [0.93, 0.91, 0.86];

/// A stair, with the elevations of its foot and head.
struct Flight<'a>(&'a Stair, [f64; 2]);

impl Flight<'_> {
    fn height(&self, point: DVec2) -> f64 {
        let Self(stair, [foot, head]) = self;
        foot + (head - foot) * stair.share(point)
    }

    /// The shares of a segment between which it lies under or over the flight, or along one of its ends.
    fn span(&self, [from, to]: Segment) -> Option<[f64; 2]> {
        let margins = [STAIR_TOLERANCE, -HAIRLINE, STAIR_TOLERANCE, -HAIRLINE];
        let (mut first, mut last) = (0.0_f64, 1.0_f64);
        for ((a, b), margin) in self.0.depths(from).into_iter().zip(self.0.depths(to)).zip(margins) {
            match (a + margin < 0.0, b + margin < 0.0) {
                (true, true) => return None,
                (true, false) => first = first.max((a + margin) / (a - b)),
                (false, true) => last = last.min((a + margin) / (a - b)),
                (false, false) => {}
            }
        }
        (first < last).then_some([first, last])
    }
}

/// The triangles of a mesh, about a point of the world.
struct Surface {
    centre: DVec3,
    corners: Vec<DVec3>,
    triangles: Vec<[u32; 3]>,
}

impl Surface {
    fn new(centre: DVec3) -> Self {
        Self { centre, corners: Vec::new(), triangles: Vec::new() }
    }

    /// Each corner is a point of the plan and a height. A triangle too thin to have a normal is left out.
    fn add_quad(&mut self, corners: [(DVec2, f64); 4]) {
        let (first, corners) = (self.corners.len() as u32, corners.map(|(at, y)| in_world(at, y) - self.centre));
        let has_area = |triangle: &[u32; 3]| {
            crate::scene::mesh::has_area(&triangle.map(|corner| corners[corner as usize].as_vec3()))
        };
        self.corners.extend(corners);
        let triangles = [[0, 1, 2], [0, 2, 3]].into_iter().filter(has_area);
        self.triangles.extend(triangles.map(|triangle| triangle.map(|corner| first + corner)));
    }

    /// A level strip on both sides of a segment.
    fn add_strip(&mut self, [from, to]: Segment, half_width: f64, y: f64) {
        let aside = (to - from).normalize().perp() * half_width;
        self.add_quad([from - aside, to - aside, to + aside, from + aside].map(|at| (at, y)));
    }

    fn add_wall(&mut self, [from, to]: Segment, bottom: f64, top: f64) {
        let panels = ((to - from).abs().min_element() / PANEL).ceil().clamp(1.0, 1024.0) as u32;
        for panel in (0..panels).filter(|_| top > bottom + 0.01) {
            let [a, b] = [panel, panel + 1].map(|end| from.lerp(to, f64::from(end) / f64::from(panels)));
            self.add_quad([(a, bottom), (b, bottom), (b, top), (a, top)]);
        }
    }

    fn body(self, name: &str, color: [f32; 3]) -> Result<Option<Body>> {
        let shape = (!self.triangles.is_empty()).then(|| Shape::mesh(self.corners, &self.triangles)).transpose()?;
        Ok(shape.map(|shape| Body::fixed(shape).name(name).position(self.centre).color(color)))
    }
}

/// A storey that has a plan.
struct Level<'a> {
    storey: &'a Storey,
    region: Region,
    trapezoids: Vec<[DVec2; 4]>,
}

impl Level<'_> {
    fn centre(&self) -> DVec3 {
        in_world(self.region.extent[0].midpoint(self.region.extent[1]), self.storey.elevation)
    }

    /// Whether the middle of any of its trapezoids lies over or under another level.
    fn meets(&self, other: &Self) -> bool {
        self.trapezoids.iter().any(|corners| other.region.contains(corners.iter().sum::<DVec2>() / 4.0))
    }

    fn floor(&self, cracks: &[Segment]) -> Surface {
        let (mut floor, y) = (Surface::new(self.centre()), self.storey.elevation);
        self.trapezoids.iter().for_each(|corners| floor.add_quad(corners.map(|at| (at, y))));
        cracks.iter().for_each(|&crack| floor.add_strip(crack, HAIRLINE, y));
        floor
    }

    /// A wall ends under any flight that passes through it, and so has an opening at each stair's end.
    fn walls(&self, sides: &[Segment], top: f64, flights: &[Flight]) -> Surface {
        let (mut walls, bottom) = (Surface::new(self.centre()), self.storey.elevation);
        let flights: Vec<_> = flights.iter().filter(|flight| flight.1[1] >= bottom && flight.1[0] < top).collect();
        for &[from, to] in sides {
            let lowered = flights.iter().filter_map(|flight| {
                let span = flight.span([from, to])?;
                let [a, b] = span.map(|share| flight.height(from.lerp(to, share)));
                (a.max(b) > bottom - 2.0 * STAIR_TOLERANCE).then_some((span, a.min(b) - 2.0 * STAIR_TOLERANCE))
            });
            let lowered: Vec<_> = lowered.collect();
            let mut cuts: Vec<_> = lowered.iter().flat_map(|(span, _)| *span).chain([0.0, 1.0]).collect();
            cuts.sort_by(f64::total_cmp);
            for shares in cuts.windows(2) {
                let over = lowered.iter().filter(|([first, last], _)| *first <= shares[0] && shares[1] <= *last);
                let top = over.fold(top, |top, (_, height)| top.min(*height));
                walls.add_wall([from.lerp(to, shares[0]), from.lerp(to, shares[1])], bottom, top);
            }
        }
        walls
    }
}

impl Crowd {
    /// The floors, walls and stairs of a valid crowd.
    pub(crate) fn statics(&self) -> Result<Vec<Body>> {
        let (storeys, mut bodies) = (self.all_storeys(), Vec::new());
        let planned = storeys.iter().filter_map(|storey| Some((storey, Region::new(storey.walkable.as_ref()?))));
        let levels: Vec<_> =
            planned.map(|(storey, region)| Level { storey, trapezoids: region.trapezoids(), region }).collect();
        let flights = self.stairs.iter().map(|stair| Ok(Flight(stair, self.ends_of(stair)?.map(|end| end.elevation))));
        let flights = flights.collect::<Result<Vec<_>>>()?;
        for level in &levels {
            let (Storey { name, elevation, .. }, outline) = (level.storey, level.region.outline());
            let named = |part: &str| if &**name == super::GROUND { part.into() } else { format!("{name} {part}") };
            if self.storeys.is_empty() {
                let size = (level.region.extent[1] - level.region.extent[0]).as_vec2();
                let slab = Body::fixed(Shape::cuboid([size.x, 0.5, size.y])).position(level.centre() - DVec3::Y / 4.0);
                bodies.push(slab.name("floor").color(FLOOR_COLOR));
            } else {
                bodies.extend(level.floor(&outline.cracks).body(&named("floor"), FLOOR_COLOR)?);
            }
            let full = elevation + f64::from(self.wall_height);
            // A floor that is less than a metre up is a dais, and no storey above.
            let above = levels.iter().filter(|other| (elevation + 1.0..full).contains(&other.storey.elevation));
            let over = above.filter(|other| level.meets(other) || other.meets(level));
            let top = over.fold(full, |top, other| top.min(other.storey.elevation));
            bodies.extend(level.walls(&outline.walls, top, &flights).body(&named("walls"), WALL_COLOR)?);
        }
        for &Flight(stair, [foot, head]) in &flights {
            let name = if stair.name.is_empty() { "stair" } else { &stair.name };
            let ([a, b, c, d], centre) = (stair.corners(), in_world(stair.foot[0].midpoint(stair.head[1]), foot));
            let (mut ramp, mut sides) = (Surface::new(centre), Surface::new(centre));
            let corners = [(a, foot), (b, foot), (c, head), (d, head)];
            let is_anticlockwise = (b - a).perp_dot(c - b) > 0.0;
            ramp.add_quad(if is_anticlockwise { corners } else { [0, 3, 2, 1].map(|at| corners[at]) });
            // A sill bridges any gap to the storey.
            for (edge, (_, inward), y) in [(stair.foot, stair.edges()[0], foot), (stair.head, stair.edges()[2], head)] {
                ramp.add_strip(edge.map(|at| at - inward * STAIR_TOLERANCE / 2.0), STAIR_TOLERANCE / 2.0, y);
            }
            for (low, high) in [(a, d), (b, c)] {
                sides.add_quad([(low, foot), (high, head), (high, head + BALUSTRADE), (low, foot + BALUSTRADE)]);
            }
            bodies.extend(ramp.body(name, STAIR_COLOR)?);
            bodies.extend(sides.body(&format!("{name} sides"), WALL_COLOR)?);
        }
        Ok(bodies)
    }
}
