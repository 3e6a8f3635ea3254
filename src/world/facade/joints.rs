//! Adding, changing and reading joints.

use crate::{Joint, JointId, JointState, Result, World};

impl World {
    /// Joins bodies as they stand now. It goes when either is removed.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId> {
        self.joints.add(joint, &mut self.bodies, &self.context, &mut self.engine, &mut self.baker)
    }

    /// Removes a joint or a bond, with no event.
    pub fn remove_joint(&mut self, id: JointId) -> Result<()> {
        self.joints.detach(id, &mut self.bodies, &self.context)
    }

    /// Replaces a hinge's [`motor`](Joint::motor).
    pub fn set_motor(&mut self, id: JointId, speed: f32, max_torque: f32) -> Result<()> {
        self.joints.set_motor(id, speed, max_torque, &mut self.bodies, &self.context)
    }

    /// The joints of this name, oldest first. A bond has the name of the body that was cut.
    pub fn joints_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = JointId> + 'a {
        self.joints.named(name)
    }

    /// On the GPU, this waits for the steps so far.
    pub fn joint_state(&mut self, id: JointId) -> Result<JointState> {
        let (index, _) = self.joints.get(id)?;
        self.wait()?;
        let per_second = self.context.settings.rate as f32 * self.substeps() as f32;
        Ok(JointState::new(&self.engine.read(index, 1)?[0], per_second))
    }
}
