// A convex piece in place: a core (point, segment, cylinder or polytope) and a radius around it.

import package::collide::cylinder::{cylinder_facet, cylinder_of, is_cap, radial};
import package::core::math::{ZERO, axes_of, cofactors, square, symmetric, unit_or, with_y};
import package::core::motion::{point_relative_to, relative_to};
import package::core::terrain::{code_at, heights_of, is_terrain, terrain_at};
import package::generated::geometry::{geometry, load_face, load_node, load_part, load_point, load_polytope};

struct Piece {
    kind: u32,
    polytope: Polytope,
    position: vec3f,
    // From the stored polytope to world axes. For a capsule or cylinder, column 1 is half of its axis. A cylinder's
    // polytope is the box around it.
    map: mat3x3f,
    radius: f32,
    // A sphere of this radius about `position` lies inside.
    inner: f32,
    // It is a triangle or prism of a height field, which is solid below. Its top is the stored triangle.
    is_ground: bool,
}

// A face of a piece, in place.
struct Facet {
    normal: vec3f,
    corner: vec3f,
    // The index of its first side.
    sides: u32,
    side_count: u32,
}

// An edge of a polytope as it is stored, not yet in place.
struct Edge {
    tail: vec3f,
    // From tail to head.
    along: vec3f,
    // The face that has it as a side, and the face that has it backward.
    faces: vec2u,
}

// A plane that parts two pieces, or along which they overlap least.
struct Gap {
    // From b toward a.
    normal: vec3f,
    // Exact along the normal, and so never more than the true distance.
    separation: f32,
    // Where on b they are nearest.
    point: vec3f,
    // Whether the normal is that of a face of b.
    on_face: bool,
}

// A body's shape with its centre at `position`, or its triangle or part at row `part`. It is no height field.
fn piece_of(body: Body, part: u32, position: vec3f) -> Piece {
    let axes = axes_of(body.rotation);
    if HAS_HULLS && body.kind == MESH {
        let a = load_point(part).at;
        let ab = load_point(part + 1u).at - a;
        let ac = load_point(part + 2u).at - a;
        let map = axes * mat3x3f(ab, ac, normalize(cross(ab, ac)));
        return Piece(TRIANGLE, load_polytope(TRIANGLE_ROW), position + axes * a, map, 0.0, 0.0, false);
    }
    if HAS_HULLS && part != 0u {
        let own = load_part(part);
        let map = axes * axes_of(own.rotation) * symmetric(own.half, ZERO);
        return Piece(own.kind, load_polytope(own.row), position + axes * own.position, map, own.radius, own.inner, false);
    }
    let scale = select(body.half, vec3f(1.0), body.kind == PLANE);
    let map = mat3x3f(axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z);
    return Piece(body.kind, load_polytope(body.row), position, map, body.radius, body.inner, false);
}

// Of any body, with the centre of `viewer` as the origin.
fn piece_seen_from(body: Body, part: u32, viewer: Body) -> Piece {
    // The shorter sum is precise enough for all but a height field.
    if !HAS_TERRAIN {
        return piece_of(body, part, relative_to(body, viewer));
    }
    var piece = Piece();
    if is_terrain(body) {
        piece = piece_of_ground(terrain_at(body.row), part);
    } else {
        piece = piece_of(body, part, ZERO);
    }
    piece.position = point_relative_to(body, piece.position, viewer);
    return piece;
}

fn piece_of_ground(terrain: Terrain, part: u32) -> Piece {
    let half = (part - 1u) % 2u;
    let quad = vec2u((part - 1u) / 2u % terrain.count.x, (part - 1u) / 2u / terrain.count.x);
    let heights = heights_of(terrain, quad, half);
    let corner = (vec2f(quad + half) - vec2f(terrain.count / 2u)) * terrain.spacing;
    let across = (vec2f(quad + (1u - half)) - vec2f(terrain.count / 2u)) * terrain.spacing - corner;
    let along_z = vec3f(0.0, heights.y - heights.x, across.y);
    let along_x = vec3f(across.x, heights.z - heights.x, 0.0);
    let is_on_rim = has(code_at(terrain, quad), ON_RIM);
    let map = mat3x3f(along_z, along_x, select(normalize(cross(along_z, along_x)), vec3f(0.0, SOLID_DEPTH, 0.0), is_on_rim));
    return Piece(select(TRIANGLE, HULL, is_on_rim), load_polytope(select(TRIANGLE_ROW, PRISM_ROW, is_on_rim)), vec3f(corner.x, heights.x, corner.y), map, 0.0, 0.0, true);
}

// Of a triangle, or of a prism's top.
fn top_normal(piece: Piece) -> vec3f {
    return normalize(cross(piece.map[0], piece.map[1]));
}

// Whether it is ground, and a point lies inside it or under it.
fn buries(piece: Piece, point: vec3f) -> bool {
    if !HAS_TERRAIN || !piece.is_ground {
        return false;
    }
    let way = (point - piece.position).xz / vec2f(piece.map[1].x, piece.map[0].z);
    let depth = way.x * piece.map[1].y + way.y * piece.map[0].y - (point.y - piece.position.y);
    return min(way.x, way.y) >= -UNDER_SLOP && way.x + way.y <= 1.0 + UNDER_SLOP && depth > 0.0 && depth < SOLID_DEPTH;
}

// The row of a body's part from its number, or zero for zero.
fn part_row(body: Body, own: u32) -> u32 {
    if !HAS_HULLS || own == 0u {
        return 0u;
    }
    return load_polytope(body.row).parts - own * PART_ROWS;
}

// The reverse of `part_row`, which numbers triangles from 1 too.
fn part_number(body: Body, row: u32) -> u32 {
    if is_terrain(body) {
        return row;
    }
    if body.kind == MESH {
        return (load_node(body.row).span + 1u) / 2u + 1u - (body.row - row) / 3u;
    }
    return flag(row != 0u, (load_polytope(body.row).parts - row) / PART_ROWS);
}

// Zero for a body that is no compound.
fn part_count(body: Body) -> u32 {
    if !has(body.flags, COMPOUND) {
        return 0u;
    }
    return (load_node(load_polytope(body.row).parts).span + 1u) / 2u;
}

fn moved(piece: Piece, by: vec3f) -> Piece {
    return Piece(piece.kind, piece.polytope, piece.position + by, piece.map, piece.radius, piece.inner, piece.is_ground);
}

fn is_round(piece: Piece) -> bool {
    return HAS_ROUND_SHAPES && piece.kind < BOX;
}

fn is_cylinder(piece: Piece) -> bool {
    return HAS_CYLINDERS && piece.kind == CYLINDER;
}

// Whether it is a cylinder, and this normal is near that of a cap.
fn has_cap_at(piece: Piece, normal: vec3f) -> bool {
    return is_cylinder(piece) && abs(dot(piece.map[1], normal)) > ALIKE * length(piece.map[1]);
}

fn may_be_flat(piece: Piece, normal: vec3f) -> bool {
    return !is_round(piece) && (!is_cylinder(piece) || has_cap_at(piece, normal));
}

fn place(piece: Piece, point: vec3f) -> vec3f {
    return piece.position + piece.map * point;
}

// The start of a round piece's core or a cylinder's axis, and the way from there to its end.
fn segment_of(piece: Piece) -> mat2x3f {
    return mat2x3f(piece.position - piece.map[1], 2.0 * piece.map[1]);
}

// The point of the core that is farthest along `direction`.
fn support(piece: Piece, direction: vec3f) -> vec3f {
    let local = direction * piece.map;
    var best = select(vec3f(-1.0), vec3f(1.0), local >= ZERO);
    if is_cylinder(piece) {
        best = with_y(unit_or(with_y(local, 0.0), ZERO), best.y);
    } else if HAS_HULLS && piece.kind > BOX {
        best = load_point(piece.polytope.corners).at;
        for (var i = 1u; i < piece.polytope.corner_count; i++) {
            let corner = load_point(piece.polytope.corners + i).at;
            best = select(best, corner, dot(corner, local) > dot(best, local));
        }
    }
    return place(piece, best);
}

// How far the surface goes along a unit direction.
fn reach_along(piece: Piece, direction: vec3f) -> f32 {
    return dot(support(piece, direction), direction) + piece.radius;
}

// A face's outward normal times its area.
fn area_of(piece: Piece, index: u32) -> vec3f {
    return cofactors(piece.map) * load_face(piece.polytope.faces + index * FACE_ROWS).area;
}

// The area of its shadow along a unit direction.
fn facing_area(piece: Piece, direction: vec3f) -> f32 {
    let is_flat = !is_round(piece) && !is_cylinder(piece);
    let radius = select(piece.radius, length(piece.map[0]), is_cylinder(piece));
    let ends = select(1.0, abs(dot(unit_or(piece.map[1], ZERO), direction)), is_cylinder(piece));
    var area = radius * (radians(180.0) * radius * ends + 4.0 * length(cross(piece.map[1], direction)));
    for (var i = 0u; i < flag(is_flat, piece.polytope.face_count); i++) {
        area += max(dot(area_of(piece, i), direction), 0.0);
    }
    return area;
}

fn facet_of(piece: Piece, index: u32) -> Facet {
    let outline = load_face(piece.polytope.faces + index * FACE_ROWS).outline;
    return Facet(normalize(area_of(piece, index)), place(piece, corner_of(piece, outline >> 24u)), outline & 0xffffu, (outline >> 16u) & 255u);
}

// As stored, by the lowest byte of `index`.
fn corner_of(piece: Piece, index: u32) -> vec3f {
    return load_point(piece.polytope.corners + (index & 255u)).at;
}

// As stored: the tail and the head of a side.
fn ends_of(piece: Piece, facet: Facet, index: u32) -> mat2x3f {
    let side = facet.sides + index;
    let ends = geometry[piece.polytope.sides + side / 8u][side / 2u % 4u] >> (16u * (side % 2u));
    return mat2x3f(corner_of(piece, ends), corner_of(piece, ends >> 8u));
}

// The face whose normal is nearest to `direction`.
fn facet_toward(piece: Piece, direction: vec3f) -> Facet {
    if is_cylinder(piece) {
        return cylinder_facet(cylinder_of(piece), direction);
    }
    var best = 0u;
    var nearest = -HUGE;
    for (var i = 0u; i < piece.polytope.face_count; i++) {
        let likeness = dot(normalize(area_of(piece, i)), direction);
        best = select(best, i, likeness > nearest);
        nearest = max(nearest, likeness);
    }
    return facet_of(piece, best);
}

// The tail of a side, and the way from there to its head.
fn side_of(piece: Piece, facet: Facet, index: u32) -> mat2x3f {
    let ends = ends_of(piece, facet, index);
    return mat2x3f(place(piece, ends[0]), piece.map * (ends[1] - ends[0]));
}

fn edge_of(piece: Piece, index: u32) -> Edge {
    let word = geometry[piece.polytope.edges + index / 4u][index % 4u];
    return Edge(corner_of(piece, word), corner_of(piece, word >> 8u) - corner_of(piece, word), vec2u((word >> 16u) & 255u, word >> 24u));
}

// In place: the ways from an edge into its two faces.
fn inward_from(piece: Piece, edge: Edge) -> mat2x3f {
    let left = normalize(load_face(piece.polytope.faces + edge.faces.x * FACE_ROWS).area);
    let right = normalize(load_face(piece.polytope.faces + edge.faces.y * FACE_ROWS).area);
    return piece.map * mat2x3f(cross(left, edge.along), cross(edge.along, right));
}

// Whether a face can push on something centred at `point`. A triangle pushes toward the side that it is on.
fn may_push(piece: Piece, facet: Facet, point: vec3f) -> bool {
    return piece.kind != TRIANGLE || (dot(piece.map[2], point - piece.position) >= 0.0) == (dot(piece.map[2], facet.normal) > 0.0);
}

// Whether `other` reaches more than `depth` inside every side of a face.
fn lies_under(piece: Piece, facet: Facet, other: Piece, depth: f32) -> bool {
    if is_cylinder(piece) {
        let own = cylinder_of(piece);
        let inward = radial(own, piece.position - other.position);
        return is_cap(facet) && reach_along(other, inward) - dot(inward, piece.position) + own.radius > depth;
    }
    var least = HUGE;
    for (var i = 0u; i < facet.side_count; i++) {
        let side = side_of(piece, facet, i);
        let inward = normalize(cross(facet.normal, side[1]));
        least = min(least, reach_along(other, inward) - dot(inward, side[0]));
    }
    return least > depth;
}

// The unit normal at right angles to an edge and to `other`, if the edge is outermost along it; else zero.
fn normal_across(piece: Piece, edge: Edge, other: vec3f) -> vec3f {
    let along = piece.map * edge.along;
    let across = cross(along, other);
    let inward = inward_from(piece, edge);
    let left = dot(across, inward[0]);
    let right = dot(across, inward[1]);
    let skew = square(across) > 1e-6 * square(along) * square(other);
    return select(ZERO, unit_or(across, ZERO) * select(1.0, -1.0, left + right > 0.0), skew && sign(left) * right >= 0.0);
}

// The gap between a piece and the plane through `corner`.
fn over_face(a: Piece, normal: vec3f, corner: vec3f) -> Gap {
    let lowest = support(a, -normal);
    let height = dot(normal, lowest - corner);
    return Gap(normal, height - a.radius, lowest - normal * height, true);
}

// The separation of two pieces along a given direction from b toward a.
fn separation_along(a: Piece, b: Piece, normal: vec3f) -> f32 {
    return -reach_along(a, -normal) - reach_along(b, normal);
}
