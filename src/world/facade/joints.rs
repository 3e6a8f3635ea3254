//! Adding, changing and reading joints.

use crate::{Joint, JointId, JointState, Result, World, blocking::block_on};

impl World {
    /// Joins bodies as they stand now. It goes when either is removed.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId> {
        self.joints.add(joint, &mut self.bodies, &self.context, &mut self.engine, &mut self.baker)
    }

    /// Removes a joint or a bond, with no event.
    pub fn remove_joint(&mut self, id: JointId) -> Result<()> {
        self.joints.detach(id, &mut self.bodies, &self.context)
    }

    pub(super) fn change_joint(&mut self, id: JointId, with: impl FnOnce(Joint) -> Joint) -> Result<()> {
        self.joints.change(id, with, &mut self.bodies, &self.context)
    }

    /// Replaces a joint's [`motor`](Joint::motor) or servo.
    pub fn set_motor(&mut self, id: JointId, speed: f32, strength: f32) -> Result<()> {
        self.change_joint(id, |joint| joint.motor(speed, strength))
    }

    /// Replaces a joint's motor or [`servo`](Joint::servo) with a servo.
    pub fn set_servo(&mut self, id: JointId, target: f32, speed: f32, strength: f32) -> Result<()> {
        self.change_joint(id, |joint| joint.servo(target, speed, strength))
    }

    /// Replaces a joint's [`limits`](Joint::limits).
    pub fn set_limits(&mut self, id: JointId, min: f32, max: f32) -> Result<()> {
        self.change_joint(id, |joint| joint.limits(min, max))
    }

    /// Replaces a joint's [`spring`](Joint::spring) and its [`rest`](Joint::rest). Its limits stay, so a rod stays rigid
    /// until it is given others.
    pub fn set_spring(&mut self, id: JointId, stiffness: f32, damping: f32, rest: f32) -> Result<()> {
        self.change_joint(id, |joint| joint.spring(stiffness, damping).rest(rest))
    }

    /// Replaces a wheel's [`steer`](Joint::steer). The wheel follows within a few substeps, whatever resists it.
    pub fn set_steer(&mut self, id: JointId, degrees: f32) -> Result<()> {
        self.change_joint(id, |joint| joint.steer(degrees))
    }

    /// Replaces a ball joint's [`swing`](Joint::swing).
    pub fn set_swing(&mut self, id: JointId, degrees: f32) -> Result<()> {
        self.change_joint(id, |joint| joint.swing(degrees))
    }

    /// Replaces a ball joint's [`twist`](Joint::twist).
    pub fn set_twist(&mut self, id: JointId, min: f32, max: f32) -> Result<()> {
        self.change_joint(id, |joint| joint.twist(min, max))
    }

    /// Replaces a ball joint's [`friction`](Joint::friction).
    pub fn set_joint_friction(&mut self, id: JointId, torque: f32) -> Result<()> {
        self.change_joint(id, |joint| joint.friction(torque))
    }

    /// The joints of this name, oldest first. A bond has the name of the body that was cut.
    pub fn joints_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = JointId> + 'a {
        self.joints.named(name)
    }

    /// On the GPU, this waits for the steps so far.
    pub fn joint_state(&mut self, id: JointId) -> Result<JointState> {
        block_on(self.joint_state_async(id))
    }

    /// The [twin](crate#in-a-browser) of [`joint_state`](Self::joint_state).
    pub async fn joint_state_async(&mut self, id: JointId) -> Result<JointState> {
        let (index, _) = self.joints.get(id)?;
        self.wait_async().await?;
        let per_second = 1.0 / self.step_params().h;
        Ok(JointState::new(&self.engine.read(index, 1).await?[0], per_second))
    }
}
