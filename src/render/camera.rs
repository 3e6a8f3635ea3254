//! An orbit camera, and what the shaders need to know of it.

use bytemuck::{Pod, Zeroable};
use glam::{
    DVec3, Mat3, Mat4, Vec2, Vec3,
    camera::rh::{proj::directx, view::look_to_mat4},
};

use super::targets::SHADOW_SIZE;
use crate::{
    Result,
    scene::{check::Check, limits},
};

/// From the bottom of the picture to the top, in radians.
pub const FIELD_OF_VIEW: f32 = 0.72;
/// Toward the sun: over the default camera's left shoulder, so that shadows fall where they can be seen.
const SUN: Vec3 = Vec3::new(-0.45, 0.72, 0.53);
/// Shadows cover this many view distances on each side of the focus: when the whole scene is framed, and from within it.
const SHADOW_REACH: [f32; 2] = [0.9, 2.5];
/// Metres. A camera nearer than this to its focus still sees as far through the haze.
const CLEAR_AIR: f32 = 30.0;

#[derive(Clone, Copy)]
pub struct Camera {
    /// The point it looks at, from the world's origin.
    pub focus: Vec3,
    /// Radians about y, from +z toward +x.
    pub yaw: f32,
    /// Radians above the horizon.
    pub pitch: f32,
    /// Metres from the focus.
    pub distance: f32,
    /// Whether it stands within the scene, so that shadows must reach well beyond the focus.
    pub within: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self { focus: Vec3::ZERO, yaw: 0.62, pitch: 0.33, distance: 10.0, within: false }
    }
}

/// The shaders' `View`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct View {
    to_clip: Mat4,
    to_shadow: Mat4,
    to_ray: Mat4,
    eye: Vec3,
    blend: f32,
    focus: Vec3,
    distance: f32,
    sun: Vec3,
    time: f32,
    forward: Vec3,
    near: f32,
    shadow_texel: f32,
    horizon: f32,
    pixels: Vec2,
    /// The heights between which things are drawn.
    pub slice: Vec2,
    pad: Vec2,
}

impl Camera {
    /// `origin` is the world's.
    pub fn looking(eye: DVec3, target: DVec3, origin: DVec3) -> Result<Self> {
        let check = Check::new("camera", "");
        check.vector("eye", eye, limits::COORDINATE)?;
        check.vector("target", target, limits::COORDINATE)?;
        let (focus, back) = ((target - origin).as_vec3(), (eye - target).as_vec3());
        check.that(back.length() >= 1e-4, "eye", "must be apart from `target`")?;
        let (yaw, pitch) = (back.x.atan2(back.z), back.y.atan2(back.x.hypot(back.z)));
        Ok(Self { focus, yaw, pitch, distance: back.length(), within: true })
    }

    /// Its right, up and backward directions, as columns.
    pub fn axes(&self) -> Mat3 {
        Mat3::from_rotation_y(self.yaw) * Mat3::from_rotation_x(-self.pitch)
    }

    /// From the world's origin.
    pub fn eye(&self) -> Vec3 {
        self.focus + self.axes().z_axis * self.distance
    }

    /// `time` is in seconds.
    pub(super) fn view(&self, pixels: Vec2, blend: f32, time: f32) -> View {
        let aspect = pixels.x / pixels.y;
        let Self { focus, distance, .. } = *self;
        let axes = self.axes();
        let (eye, forward, near) = (self.eye(), -axes.z_axis, distance / 100.0);
        let spread = (FIELD_OF_VIEW / 2.0).tan();
        let (sun, reach) = (SUN.normalize(), SHADOW_REACH[usize::from(self.within)] * distance);
        // Both depths are reversed, 1 being nearest, which spreads a float's precision evenly.
        let lens = directx::perspective_infinite_reverse(FIELD_OF_VIEW, aspect, near);
        let sun_lens = directx::orthographic(-reach, reach, -reach, reach, 4.0 * reach, -4.0 * reach);
        // The shadow map moves by whole texels, so that the edges of shadows do not crawl as the camera slides.
        let (sun_axes, texel) = (look_to_mat4(Vec3::ZERO, -sun, Vec3::Y), 2.0 * reach / SHADOW_SIZE as f32);
        let sun_focus = (sun_axes.transform_point3(focus) / texel).round() * texel;
        View {
            to_clip: lens * look_to_mat4(eye, forward, axes.y_axis),
            to_shadow: sun_lens * Mat4::from_translation(-sun_focus) * sun_axes,
            to_ray: Mat4::from_mat3(axes * Mat3::from_diagonal(Vec3::new(spread * aspect, spread, -1.0))),
            eye,
            blend,
            focus,
            distance,
            sun,
            time,
            forward,
            near,
            shadow_texel: texel,
            horizon: distance.max(CLEAR_AIR.min(10.0 * distance)),
            pixels,
            slice: Vec2::new(-1e30, 1e30),
            pad: Vec2::ZERO,
        }
    }
}
