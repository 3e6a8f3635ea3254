// Writes what the host sends: new bodies, and rows of geometry. Like all work, it waits while a step has failed.

import package::core::math::rotate;
import package::core::motion::placed_pose;

@group(0) @binding(4) var<storage, read> spawns: array<BodySpawn>;
@group(0) @binding(5) var<storage, read> templates: array<Body>;
@group(0) @binding(6) var<storage, read> geometry_rows: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(8) var<storage, read_write> motions: array<BodyMotion>;
@group(0) @binding(9) var<storage, read_write> poses: array<RenderPose>;
@group(0) @binding(10) var<storage, read_write> geometry: array<vec4u>;

fn place_bodies(index: u32) {
    var spawn = spawns[index];
    if spawn.parent != 0u {
        let parent = bodies[spawn.parent - 1u];
        let arm = rotate(parent.rotation, vec3f(spawn.tile) + spawn.offset);
        spawn.tile = parent.tile;
        spawn.offset = parent.offset + arm;
        spawn.rotation = parent.rotation;
        spawn.angular = motions[spawn.parent - 1u].angular;
        spawn.linear = motions[spawn.parent - 1u].linear + cross(spawn.angular, arm) + rotate(parent.rotation, spawn.linear);
        spawn.group = parent.effects_or_group;
    }
    var body = templates[spawn.model];
    body.tile = spawn.tile;
    body.offset = spawn.offset;
    body.rotation = spawn.rotation;
    body.effects_or_group = select(spawn.group, body.effects_or_group, spawn.group == 0u);
    var motion = BodyMotion();
    motion.linear = spawn.linear;
    motion.angular = spawn.angular;
    bodies[spawn.slot] = body;
    motions[spawn.slot] = motion;
    poses[spawn.slot] = placed_pose(body, motion);
}

fn write_geometry(index: u32) {
    geometry[capacities.first + index] = geometry_rows[index];
}
