//! Takes an assembly's parts and joints from its own axes to those of each copy.

use glam::{DQuat, DVec3, Vec3};

use super::split;
use crate::{
    Joint,
    layout::BodySpawn,
    portable::{Rotate, Unit},
};

fn pose(spawn: &BodySpawn) -> (DVec3, DQuat) {
    (spawn.tile.as_dvec3() + spawn.offset.as_dvec3(), spawn.rotation.as_dquat().normalize())
}

/// `copy` is that of the assembly's origin, and `part` is in the assembly's axes.
pub fn part(copy: &BodySpawn, part: &BodySpawn) -> BodySpawn {
    let (position, turn) = pose(copy);
    let arm = turn * pose(part).0;
    let (tile, offset) = split(position + arm);
    BodySpawn {
        tile,
        offset,
        rotation: (copy.rotation * part.rotation).unit(),
        linear: copy.linear + copy.angular.cross(arm.as_vec3()) + copy.rotation.rotate(part.linear),
        angular: copy.angular + copy.rotation.rotate(part.angular),
        ..*copy
    }
}

/// The same joint in the world's axes. `origin` is what `copy` is measured from.
pub fn joint(copy: &BodySpawn, joint: &Joint, origin: DVec3) -> Joint {
    let (position, turn) = pose(copy);
    let [anchor, anchor_a] = [joint.anchor, joint.anchor_a].map(|point| Some(origin + position + turn * point?));
    let turn = if joint.local_axes { DQuat::IDENTITY } else { turn };
    let turned = |direction: Vec3| (turn * direction.as_dvec3().normalize()).as_vec3();
    let suspension = Some(turned(joint.suspension.unwrap_or(Vec3::Y)));
    Joint { anchor, anchor_a, axis: turned(joint.axis), suspension, ..joint.clone() }
}
