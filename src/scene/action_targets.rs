//! What the names in a scene stand for, as the targets of actions.

use std::collections::BTreeMap;

use super::{Action, ActionKind, Crowd, Emitter, Joint, JointKind, Motion, Scene, Target, check::Check};
use crate::Result;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A body, static, emitter, character or zone.
    Placed(Motion),
    Particles,
    Joint(JointKind),
    Group,
}

impl Kind {
    /// How it moves, if the action looks for its target among things of this kind.
    fn motion_for(self, action_kind: &ActionKind) -> Option<Motion> {
        match self {
            Self::Placed(motion) => Some(motion),
            Self::Particles => (!matches!(action_kind, ActionKind::Teleport(..))).then_some(Motion::Dynamic),
            Self::Joint(_) => matches!(action_kind, ActionKind::Remove(_)).then_some(Motion::Fixed),
            Self::Group => None,
        }
    }
}

/// Made once for all of a scene's actions, so that checking one does not go through the whole scene.
pub struct ActionTargets<'a> {
    /// Each kind is listed once, however many things of it share the name.
    kinds: BTreeMap<&'a str, Vec<Kind>>,
    crowd: Option<&'a Crowd>,
}

impl<'a> ActionTargets<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        let bodies = scene.all_bodies().chain(scene.emitters.iter().map(Emitter::body));
        let joints = scene.joints.iter().chain(scene.assemblies.iter().flat_map(|assembly| &assembly.joints));
        let things = bodies
            .flat_map(|body| body.names().map(|(name, _)| (name, Kind::Placed(body.motion))))
            .chain(scene.characters.iter().map(|character| (&*character.name, Kind::Placed(Motion::Dynamic))))
            .chain(scene.zones.iter().map(|zone| (&*zone.name, Kind::Placed(Motion::Fixed))))
            .chain(scene.particles.iter().map(|particles| (&*particles.body.name, Kind::Particles)))
            .chain(joints.map(|joint| (&*joint.name, Kind::Joint(joint.kind))))
            .filter(|(name, _)| !name.is_empty());
        let groups = scene.crowd.iter().flat_map(|crowd| &crowd.groups).map(|group| (&*group.name, Kind::Group));
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for (name, kind) in things.chain(groups) {
            let known = kinds.entry(name).or_default();
            if !known.contains(&kind) {
                known.push(kind);
            }
        }
        Self { kinds, crowd: scene.crowd.as_ref() }
    }

    /// Checks an action, and that its target is something that it can act on.
    pub fn validate(&self, action: &Action) -> Result<()> {
        action.validate()?;
        let (check, action_kind) = (Check::new("action", ""), &action.kind);
        let Some(target) = action_kind.target() else { return Ok(()) };
        let kinds = self.kinds.get(target).map_or(&[][..], Vec::as_slice);
        let unknown = |fits: &dyn Fn(&Kind) -> bool| {
            let names = self.kinds.iter().filter(|(_, kinds)| kinds.iter().any(fits)).map(|(&name, _)| name);
            Err(check.unknown("target", target, names))
        };
        if action_kind.changes_joints() {
            let joints = kinds.iter().filter_map(|kind| if let Kind::Joint(kind) = kind { Some(*kind) } else { None });
            let changed = |kind| action_kind.changed(Joint::new(kind, Target::Name(target.into())).name(target));
            let checked = joints.map(|kind| changed(kind).validate_settings()).reduce(Result::and);
            return checked.unwrap_or_else(|| unknown(&|kind| matches!(kind, Kind::Joint(_))));
        }
        let is_group = kinds.contains(&Kind::Group);
        match (action_kind, self.crowd) {
            (ActionKind::SetGoal(_, goals), Some(crowd)) if is_group => {
                return crowd.goals_named(goals, check).map(drop);
            }
            (ActionKind::SetGoal(..), _) => return unknown(&|&kind| kind == Kind::Group),
            (ActionKind::Teleport(..), _) if kinds.contains(&Kind::Particles) => {
                return Err(check.fault("target", format!("is {target:?}, and particles cannot be teleported")));
            }
            (ActionKind::Teleport(..), _) => {}
            _ if is_group => return Ok(()),
            _ => {}
        }
        let mut motions = kinds.iter().filter_map(|kind| kind.motion_for(action_kind)).peekable();
        if motions.peek().is_none() {
            return unknown(&|kind| kind.motion_for(action_kind).is_some());
        }
        let movable = motions.any(|motion| action_kind.acts_on(motion));
        check.that(movable, "target", &format!("is {target:?}, which this action cannot move"))
    }
}
