//! Adding the copies of assemblies.

use std::{collections::BTreeMap, sync::Arc};

use glam::DVec3;

use super::Spawner;
use crate::{
    Assembly, Body, BodyId, JointId, Result, Target,
    bake::{self, body::Spread},
    layout::{self, BodySpawn, HUGE},
    scene::Motion,
};

/// One copy of an [`Assembly`] in a world. Its bodies and joints are ordinary ones, to be changed or removed singly.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instance {
    bodies: Vec<BodyId>,
    joints: Vec<JointId>,
}

impl Instance {
    /// Its parts, in the order that the assembly was given them.
    pub fn bodies(&self) -> &[BodyId] {
        &self.bodies
    }

    /// Its joints, in the order that the assembly was given them.
    pub fn joints(&self) -> &[JointId] {
        &self.joints
    }
}

impl Spawner<'_> {
    /// Checks assemblies, and adds all of them or none.
    pub fn spawn_assemblies(&mut self, assemblies: &[Assembly]) -> Result<Vec<Instance>> {
        assemblies.iter().try_for_each(Assembly::validate)?;
        self.check_targets(&parts_of(assemblies))?;
        self.add_assemblies(assemblies)
    }

    /// Adds valid assemblies. All that can fail for their own sake comes before any is added.
    pub fn add_assemblies(&mut self, assemblies: &[Assembly]) -> Result<Vec<Instance>> {
        if assemblies.is_empty() {
            return Ok(Vec::new());
        }
        let parts = parts_of(assemblies);
        self.make_room_for(&parts)?;
        self.joints.reserve(assemblies.iter().map(Assembly::joint_count).sum(), self.engine)?;
        let (mut instances, mut rest) = (Vec::new(), &parts[..]);
        for assembly in assemblies {
            let own;
            (own, rest) = rest.split_at(assembly.bodies.len());
            instances.extend(self.add_copies(assembly, own)?);
        }
        Ok(instances)
    }

    /// Adds each part to all the copies at once, so that they share one definition. Then come the joints.
    fn add_copies(&mut self, assembly: &Assembly, parts: &[Arc<Body>]) -> Result<Vec<Instance>> {
        let (frame, origin, count) = (&assembly.frame, self.context.origin, assembly.copies());
        let copies = bake::body::spawns(frame, Spread::of(frame), origin, self.context.next_stream());
        let group = |copy| BodySpawn { group: if assembly.collide { 0 } else { self.context.next_group() }, ..copy };
        let copies: Vec<_> = copies.map(group).collect();

        let mut added = Vec::new();
        for (own, definition) in assembly.bodies.iter().zip(parts) {
            let spread = Spread { count, ..Spread::of(own) };
            let spawns = bake::body::spawns(own, spread, DVec3::ZERO, self.context.next_stream());
            let placed = copies.iter().zip(spawns).map(|(copy, part)| bake::assembly::part(copy, &part));
            let (BodyId(first), outer) = self.add_spawns(definition, count, placed)?;
            added.push((first, if own.motion == Motion::Dynamic { outer } else { HUGE }, &own.shape));
        }

        let by_name: BTreeMap<_, _> = parts.iter().map(|part| &part.name).zip(&added).collect();
        let part_at = |end: &Target| match end {
            Target::Name(name) => *by_name[name],
            _ => unreachable!("it has been validated"),
        };
        let ends = assembly.joints.iter().map(|joint| [&joint.a, joint.b.as_ref().unwrap_or(&joint.a)].map(part_at));
        let ends: Vec<_> = ends.collect();
        let mut instances = Vec::new();
        for (number, copy) in (0..).zip(&copies) {
            let mut joints = Vec::new();
            for (joint, &[(first_a, rank_a, shape_a), (first_b, rank_b, shape_b)]) in assembly.joints.iter().zip(&ends)
            {
                let slot = |first| self.bodies.registry.body(BodyId(first + number)).map(|(slot, _)| slot);
                let record =
                    bake::joints::joint(&bake::assembly::joint(copy, joint, origin), [shape_a, shape_b], origin);
                let record = layout::Joint { a: slot(first_a)?, b: slot(first_b)?, ..record };
                joints.push(self.joints.add_record(record, joint.name.clone(), [rank_a, rank_b]));
            }
            instances
                .push(Instance { bodies: added.iter().map(|(first, ..)| BodyId(first + number)).collect(), joints });
        }
        Ok(instances)
    }
}

fn parts_of(assemblies: &[Assembly]) -> Vec<Arc<Body>> {
    assemblies.iter().flat_map(Assembly::parts).map(Arc::new).collect()
}
