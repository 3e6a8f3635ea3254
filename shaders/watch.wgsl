// Gathers the bodies and joints of the watch list, for a step's report.

import package::core::buffers::{bodies, motions};
import package::generated::geometry::geometry;

@group(0) @binding(4) var<storage, read> joints: array<Joint>;
@group(0) @binding(5) var<storage, read_write> watched_bodies: array<WatchedBody>;
@group(0) @binding(6) var<storage, read_write> watched_joints: array<Joint>;

fn gather_watched(index: u32) {
    let at = geometry[params.watch_table + index / 4u][index % 4u];
    if index < params.watched_bodies {
        let body = bodies[at];
        watched_bodies[index] = WatchedBody(body.tile, body.flags, body.offset, at, body.rotation, motions[at].linear, body.mass, motions[at].angular, 0u);
    } else {
        watched_joints[index - params.watched_bodies] = joints[at];
    }
}
