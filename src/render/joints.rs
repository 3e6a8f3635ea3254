//! Joints and their limits, as lines.

use std::f32::consts::PI;

use glam::{DVec3, Quat, Vec3};

use super::{Sketch, insight::Typical};
use crate::{Result, World, layout::*, world::viewing::PlacedJoint};

const ARM: [f32; 3] = [0.3, 0.85, 1.0];
const AXIS: [f32; 3] = [1.0, 1.0, 1.0];
const LIMIT: [f32; 3] = [1.0, 0.55, 0.1];
/// In typical sizes: the radius of a hinge's arc.
const RADIUS: f32 = 0.8;
/// In radians: the most that one straight piece of an arc spans.
const PIECE: f32 = PI / 16.0;

/// If there are any, this reads them and the bodies back.
pub fn joints(world: &mut World, typical: Typical) -> Result<Sketch> {
    let mut sketch = Sketch::new();
    for joint in world.placed_joints()? {
        let PlacedJoint { kind, centres, anchors, .. } = joint;
        for (centre, anchor) in centres.into_iter().zip(anchors) {
            sketch.line(centre, anchor, ARM);
        }
        match kind {
            JOINT_BOND => continue,
            JOINT_HINGE => hinge(&mut sketch, &joint, RADIUS * typical.size),
            JOINT_DISTANCE => distance(&mut sketch, &joint),
            _ => {}
        }
        sketch.point(anchors[0], ARM).point(anchors[1], ARM);
    }
    Ok(sketch)
}

/// Its axis, a pointer that turns with `a`, and the sector of `b` that the pointer is kept in.
fn hinge(sketch: &mut Sketch, joint: &PlacedJoint, radius: f32) {
    let PlacedJoint { anchors: [pivot, _], centres: [centre, _], axes: [axes_a, axes_b], limits, .. } = *joint;
    let at = |axes: Quat, direction: Vec3| pivot + (axes * direction * radius).as_dvec3();
    // It points at `a`'s centre, so that the sector shows where that can go.
    let pointer = (axes_a.inverse() * (centre - pivot).as_vec3()).with_z(0.0);
    let pointer = if pointer.length() > 0.01 * radius { pointer.normalize() } else { Vec3::X };
    sketch.line(at(axes_b, -Vec3::Z), at(axes_b, Vec3::Z), AXIS).line(pivot, at(axes_a, pointer), AXIS);
    if let Some([low, high]) = limits {
        let pieces = ((high - low) / PIECE).ceil().clamp(1.0, 64.0);
        let angles = (0..=pieces as u32).map(|piece| low + (high - low) * piece as f32 / pieces);
        let arc = angles.map(|angle| at(axes_b * Quat::from_rotation_z(angle), pointer));
        sketch.path([pivot].into_iter().chain(arc).chain([pivot]), LIMIT);
    }
}

/// Its line, and the stretch of that on which `a`'s end may lie.
fn distance(sketch: &mut Sketch, joint: &PlacedJoint) {
    let [end, start] = joint.anchors;
    sketch.line(start, end, AXIS);
    if let Some(limits) = joint.limits.filter(|[low, high]| low < high) {
        let [near, far] = limits.map(|length| start + (end - start).normalize_or(DVec3::Y) * f64::from(length));
        sketch.line(near, far, LIMIT).point(near, LIMIT).point(far, LIMIT);
    }
}
