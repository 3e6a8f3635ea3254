// What a steering body aims at.

import package::core::buffers::bodies;
import package::core::motion::relative_to;
import package::generated::geometry::load_steering;

fn steering_of(body: Body) -> Steering {
    return load_steering(params.steering_table + body.steering * STEERING_ROWS);
}

// From a body to a target that is a slot or AT_POINT.
fn way_to(body: Body, slot: u32, point: vec3f) -> vec3f {
    if slot == AT_POINT {
        return point - vec3f(body.tile) - body.offset;
    }
    return relative_to(bodies[slot], body);
}
