//! Finds the bodies that each grain may meet in this step, as planes.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::families;
use crate::{
    backend::State,
    cpu::GRAIN,
    dynamics::motion,
    geometry::{
        bounds::turned_box,
        collide::{self, Piece, Query},
        tree::{self, Leaf},
    },
    layout::*,
};

pub fn run(state: &mut State, params: &Params) {
    let moving = (0..).zip(state.bodies.iter().zip(&state.bounds)).filter(|(_, (body, _))| body.is(MOVING));
    let moving =
        tree::build(moving.map(|(item, (_, bounds))| Leaf { low: bounds.low, high: bounds.high, item }).collect());
    let indices = (0..state.grains.grains.len()).into_par_iter().with_min_len(GRAIN);
    let walls: Vec<_> = indices.flat_map_iter(|index| around(state, index, &moving, params)).collect();

    state.grains.shares.clear();
    state.grains.shares.resize(state.bodies.len(), 0);
    for (place, wall) in walls.iter().enumerate().rev() {
        let slot = wall.slot as usize;
        state.grains.tags[wall.grain as usize].walls = place as u32;
        // Grains never sleep, and a body that they bear or bury would not notice them go.
        if wall.flags & WALL_CLOSE != 0 && state.bodies[slot].is(DYNAMIC) {
            state.grains.shares[slot] += 1;
            state.marks[slot].flags |= MARK_RESTLESS;
            state.marks[slot].wake = u32::from(state.bodies[slot].is(ASLEEP));
        }
    }
    state.grains.walls = walls;
}

fn around(state: &State, index: usize, moving: &[Node], params: &Params) -> Vec<Wall> {
    let (grain, tag, geometry) = (&state.grains.grains[index], &state.grains.tags[index], &*state.geometry);
    let family = &families(geometry, params)[grain.family as usize];
    let own = grain.body(tag, family);
    // It may be knocked in any direction, as fast as it or its fastest neighbour moves.
    let stir = (grain.velocity.length() * params.dt).max((tag.reach >> 16) as f32 / STIR_UNITS * grain.radius);
    let reach = WALL_MARGIN * grain.radius + stir + params.gravity.length() * params.dt * params.dt;
    let extent = reach + grain.radius + own.half + ROUNDING * own.position().abs();
    let (low, high) = (own.position() - extent, own.position() + extent);

    let mut near: Vec<_> = tree::search(moving, low, high).collect();
    near.sort_unstable();
    let mut walls = Vec::new();
    for slot in tree::search(geometry.tree(params.fixed_tree), low, high).chain(near) {
        let (body, mover) = (&state.bodies[slot as usize], &state.movers[slot as usize]);
        if body.layers & own.mask == 0 || own.layers & body.mask == 0 {
            continue;
        }
        let blank = Wall { grain: index as u32, slot, gap: reach, ..Wall::default() };
        let mut add = |part: u32| {
            walls.extend(plane(Wall { part, ..blank }, (grain, family, &own), (body, mover), geometry, params))
        };
        match geometry.parts(body) {
            [] => add(0),
            parts => {
                let (centre, extent) = (own.relative_to(body), extent + motion::stray(body, mover, params));
                let (low, high) =
                    turned_box(Mat3::from_quat(body.rotation).transpose(), centre - extent, centre + extent);
                tree::search(parts, low, high).for_each(add);
            }
        }
    }

    // An edge that lies on or under another wall's face is a seam.
    let point = |wall: &Wall| wall.arm + state.bodies[wall.slot as usize].relative_to(&own);
    let under = |edge: &Wall, face: &Wall| {
        face.normal.dot(point(edge) - point(face))
            < SEAM * grain.radius + collide::rounding(&own, &state.bodies[edge.slot as usize])
    };
    let is_anchored = |wall: &Wall| !state.bodies[wall.slot as usize].is(DYNAMIC);
    let faces: Vec<_> =
        walls.iter().filter(|wall| wall.flags & WALL_ON_FACE != 0 && is_anchored(wall)).copied().collect();
    walls.retain(|wall| {
        wall.flags & WALL_ON_FACE != 0 || !is_anchored(wall) || !faces.iter().any(|face| under(wall, face))
    });

    let old = state.grains.old_walls.get(state.grains.old_tags[tag.was as usize].walls as usize..).unwrap_or_default();
    for wall in &mut walls {
        let same = old
            .iter()
            .take_while(|old| old.grain == tag.was)
            .find(|old| (old.slot, old.part) == (wall.slot, wall.part));
        (wall.grip, wall.pressure) = same.map_or((Vec3::ZERO, 0.0), |old| (old.grip, old.pressure));
    }
    walls
}

/// The plane at which a grain first meets a piece; or if it does not, the one that parts them now.
fn plane(
    wall: Wall,
    (grain, family, own): (&Grain, &Family, &Body),
    (body, mover): (&Body, &Mover),
    geometry: &Geometry,
    params: &Params,
) -> Option<Wall> {
    let (mut a, b) = Piece::both(geometry, own, body, wall.part);
    // To scenery, an agent is a capsule from the knees up, on a leg that feels for the ground.
    let on_legs = family.walks() && !body.is(DYNAMIC) && !b.is_round();
    if on_legs {
        (a.position.y, a.map.y_axis.y) = (STEP_HEIGHT / 2.0, family.stretch - STEP_HEIGHT / 2.0);
    }
    let (limit, travel) = (
        wall.gap + motion::stray(body, mover, params),
        grain.velocity * params.dt - motion::travel(body, mover, params),
    );
    let query = Query { limit, slop: SLOP * grain.radius + collide::rounding(own, body), seed: 0 };
    let first = collide::find_gap(&a, &b, query);
    if on_legs
        && (first.separation >= limit || first.normal.y > GROUND)
        && let Some(touch) = collide::under_foot(&b, collide::rounding(own, body))
    {
        let (gap, arm) = ((touch.distance - own.outer) * touch.normal.y, touch.point - body.relative_to(own));
        return (gap < limit).then_some(Wall {
            normal: touch.normal,
            arm,

            flags: WALL_USED | WALL_ON_FACE,
            gap,
            ..wall
        });
    }
    if first.separation >= limit {
        return None;
    }
    let swing = motion::swing(body, mover, params);
    let (gap, time) =
        collide::sweep(&a, &b, first, travel, query).or((first.separation < swing).then_some((first, 0.0)))?;
    let separation = gap.separation - time * travel.dot(gap.normal);
    let close = separation < GRAIN_TOUCH * grain.radius + (-travel.dot(gap.normal)).max(0.0) + swing;
    Some(Wall {
        normal: gap.normal,
        arm: gap.point - body.relative_to(own),

        flags: WALL_USED | if gap.on_face { WALL_ON_FACE } else { 0 } | if close { WALL_CLOSE } else { 0 },
        gap: separation,
        friction: family.friction_root * body.friction.sqrt(),
        restitution: family.restitution.max(body.restitution),
        rolling_arm: family.rolling_friction.max(body.rolling_friction)
            * if b.radius > 0.0 { b.radius.min(a.radius) } else { a.radius },
        ..wall
    })
}
