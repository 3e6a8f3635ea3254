//! Joints and their limits, as lines.

use std::f32::consts::PI;

use glam::{DVec3, Quat, Vec3};

use super::{Sketch, insight::Typical};
use crate::{Result, World, layout::*, world::viewing::PlacedJoint};

const ARM: [f32; 3] = [0.3, 0.85, 1.0];
const AXIS: [f32; 3] = [1.0, 1.0, 1.0];
const LIMIT: [f32; 3] = [1.0, 0.55, 0.1];
/// With no load, at a quarter of its strength, and at all of it.
const HEAT: [Vec3; 3] = [Vec3::new(0.1, 0.3, 1.0), Vec3::new(1.0, 0.15, 0.2), Vec3::new(1.0, 0.95, 0.2)];
/// In typical sizes: the radius of an arc or a cone.
const RADIUS: f32 = 0.8;
/// In radians: the most that one straight piece of an arc spans.
const PIECE: f32 = PI / 16.0;

/// If there are any, this reads them and the bodies back.
pub async fn joints(world: &mut World, typical: Typical) -> Result<Sketch> {
    let mut sketch = Sketch::new();
    let radius = RADIUS * typical.size;
    for joint in world.placed_joints().await? {
        let PlacedJoint { record, centres, anchors, .. } = joint;
        for (centre, anchor) in centres.into_iter().zip(anchors) {
            sketch.line(centre, anchor, ARM);
        }
        if record.is_hinged() || record.turn.high < UNUSED {
            turn(&mut sketch, &joint, radius);
        }
        match record.kind {
            JOINT_BOND => continue,
            JOINT_BALL if record.travel.high < UNUSED => cone(&mut sketch, &joint, radius),
            JOINT_DISTANCE | JOINT_SLIDER | JOINT_WHEEL => travel(&mut sketch, &joint),
            _ => {}
        }
        sketch.point(anchors[0], ARM).point(anchors[1], ARM);
    }
    Ok(sketch)
}

/// A line between the centres of each pair that can break apart. This too reads the joints and bodies back.
pub async fn stress(world: &mut World) -> Result<Sketch> {
    let (mut sketch, h) = (Sketch::new(), world.step_params().h);
    for PlacedJoint { record, centres, anchors: [a, b], axes } in world.placed_joints().await? {
        if record.may_break() {
            // The root spreads the small loads that most bonds bear.
            let share = record.overload(&record.directions(axes, (a - b).as_vec3a()), h).clamp(0.0, 1.0).sqrt();
            let (from, to) = if share < 0.5 { (HEAT[0], HEAT[1]) } else { (HEAT[1], HEAT[2]) };
            sketch.path([centres[0], a, centres[1]], from.lerp(to, 2.0 * share - f32::from(share >= 0.5)).into());
        }
    }
    Ok(sketch)
}

/// The points of an arc that `direction` sweeps about z.
fn arc(low: f32, high: f32, direction: Vec3) -> impl Iterator<Item = Vec3> {
    let pieces = ((high - low) / PIECE).ceil().clamp(1.0, 64.0);
    (0..=pieces as u32).map(move |piece| Quat::from_rotation_z(low + (high - low) * piece as f32 / pieces) * direction)
}

/// Its axis, a pointer that turns with it, and the sector that the pointer is kept in.
fn turn(sketch: &mut Sketch, joint: &PlacedJoint, radius: f32) {
    let (Freedom { low, high, measure, .. }, side) = (joint.record.turn, 1 - joint.record.rail_side());
    let (pivot, axes) = (joint.anchors[side], joint.axes[0]);
    let at = |direction: Vec3| pivot + (axes * direction * radius).as_dvec3();
    // It points at `a`'s centre, so that the sector shows where that can go.
    let pointer = (axes.inverse() * (joint.centres[0] - pivot).as_vec3()).with_z(0.0);
    let pointer = if pointer.length() > 0.01 * radius { pointer.normalize() } else { Vec3::X };
    sketch.line(at(-Vec3::Z), at(Vec3::Z), AXIS).line(pivot, at(pointer), AXIS);
    if high < UNUSED {
        sketch
            .path([pivot].into_iter().chain(arc(low - measure, high - measure, pointer).map(at)).chain([pivot]), LIMIT);
    }
}

/// The cone of `b` that the axis of `a` is kept in, opening toward `a`'s centre.
fn cone(sketch: &mut Sketch, joint: &PlacedJoint, radius: f32) {
    let PlacedJoint { anchors: [pivot, _], centres: [centre, _], axes: [axes_a, axes_b], record } = *joint;
    let reach = radius.copysign((axes_a * Vec3::Z).dot((centre - pivot).as_vec3()));
    let at = |axes: Quat, direction: Vec3| pivot + (axes * direction * reach).as_dvec3();
    let rim: Vec<_> =
        arc(-PI, PI, Quat::from_rotation_y(record.travel.high) * Vec3::Z).map(|to| at(axes_b, to)).collect();
    for &point in rim.iter().step_by(8) {
        sketch.line(pivot, point, LIMIT);
    }
    sketch.path(rim, LIMIT).line(pivot, at(axes_a, Vec3::Z), AXIS);
}

/// Its line, and the stretch of that on which the end that travels may lie.
fn travel(sketch: &mut Sketch, joint: &PlacedJoint) {
    let PlacedJoint { anchors: [a, b], axes, record, .. } = *joint;
    let (Freedom { low, high, .. }, line) =
        (record.travel, record.directions(axes, (a - b).as_vec3a()).line.as_dvec3());
    let (start, line): (DVec3, _) = if record.rail_side() == 1 { (b, line) } else { (a, -line) };
    sketch.line(b, a, AXIS);
    if low < high && high < UNUSED {
        let [near, far] = [low, high].map(|length| start + line * f64::from(length));
        sketch.line(near, far, LIMIT).point(near, LIMIT).point(far, LIMIT);
    }
}
