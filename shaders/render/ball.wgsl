// Balls as impostors: a square that faces the eye, in which each pixel finds its own point of the sphere.

// In pixels: a ball is drawn no smaller, so that a far cloud does not flicker or vanish.
const LEAST_BALL = 0.5;

struct Ball {
    centre: vec3f,
    radius: f32,
    alive: bool,
    // In radii: its halves are this far above and below the centre, which makes an upright capsule.
    stretch: f32,
}

struct BallFragment {
    @builtin(position) clip: vec4f,
    // From the centre, in radii.
    @location(0) offset: vec3f,
    // The centre, and the radius.
    @location(1) @interpolate(flat) ball: vec4f,
    @location(2) @interpolate(flat) color: vec3f,
    // The radius in pixels.
    @location(3) @interpolate(flat) pixels: f32,
    @location(4) @interpolate(flat) stretch: f32,
}

struct BallPixel {
    // Alpha is the share of the pixel that the ball covers. The pipeline turns it into sample coverage.
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

struct DiscFragment {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) stretch: f32,
}

// A ball is drawn whole or not at all, by its lowest point.
fn is_drawn(ball: Ball) -> bool {
    return ball.alive && is_in_slice(ball.centre.y - ball.radius * (1.0 + ball.stretch));
}

// A point of a plane that faces along the unit vector `toward`.
fn facing_corner(toward: vec3f, corner: vec2f) -> vec3f {
    let across = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(toward.y) > 0.99), toward));
    return mat2x3f(across, cross(toward, across)) * corner;
}

fn ball_corner(ball: Ball, color: vec3f, corner: u32) -> BallFragment {
    let to_eye = view.eye - ball.centre;
    let away = length(to_eye);
    let pixel = -dot(to_eye, view.forward) * length(view.to_ray[1].xyz) * 2.0 / view.pixels.y;
    let radius = max(ball.radius, LEAST_BALL * pixel);
    if !is_drawn(ball) || pixel <= 0.0 || away < 1.05 * radius {
        return BallFragment(NOWHERE, vec3f(), vec4f(), vec3f(), 0.0, 0.0);
    }
    // The cone that touches the sphere is wider than it at its centre. Half a pixel more is for the soft edge.
    let reach = away / sqrt(away * away - radius * radius) + 0.5 * pixel / radius;
    let offset = facing_corner(to_eye / away, square_corner(corner) * (reach + ball.stretch * vec2f(0.15, 1.1)));
    let clip = view.to_clip * vec4f(ball.centre + offset * radius, 1.0);
    return BallFragment(clip, offset, vec4f(ball.centre, radius), color, radius / pixel, ball.stretch * ball.radius / radius);
}

// A ball's shadow is that of the disc through its centre that faces the sun.
fn disc_corner(ball: Ball, corner: u32) -> DiscFragment {
    let stretch = ball.stretch * length(view.sun.xz);
    let at = square_corner(corner) * vec2f(1.0, 1.0 + stretch);
    let point = ball.centre + facing_corner(view.sun, at) * ball.radius;
    return DiscFragment(select(NOWHERE, view.to_shadow * vec4f(point, 1.0), is_drawn(ball)), at, stretch);
}

fn body_ball(body: BareVertex) -> Ball {
    let pose = blended_pose(body.slot);
    return Ball(pose.position, styles[body.style].scale.x, pose.alive, 0.0);
}

@vertex
fn ball_vertex(body: BareVertex) -> BallFragment {
    return ball_corner(body_ball(body), solid_color(body.slot, styles[body.style]), body.corner);
}

@vertex
fn disc_vertex(body: BareVertex) -> DiscFragment {
    return disc_corner(body_ball(body), body.corner);
}

@fragment
fn ball_fragment(in: BallFragment) -> BallPixel {
    let ray = normalize(in.ball.xyz - view.eye + in.offset * in.ball.w);
    // The point of the axis that the ray passes nearest is the centre of the ball that it sees.
    let rising = vec3f(0.0, 1.0, 0.0) - ray * ray.y;
    let height = clamp(dot(in.offset, rising) / max(dot(rising, rising), 1e-6), -in.stretch, in.stretch);
    let aside = in.offset - ray * dot(in.offset, ray) - rising * height;
    // In whole samples, so that no driver dithers it.
    let coverage = round(saturate((1.0 - length(aside)) * in.pixels + 0.5) * f32(SAMPLES)) / f32(SAMPLES);
    if coverage == 0.0 {
        discard;
    }
    // A pixel shows the mean of a small ball's normals, which is nearer the eye's direction than its rim is.
    let inner = aside * min(1.0, (1.0 - 0.15 / in.pixels) / max(length(aside), 1e-6));
    let normal = inner - ray * sqrt(saturate(1.0 - dot(inner, inner)));
    let point = in.ball.xyz + (normal + vec3f(0.0, height, 0.0)) * in.ball.w;
    let depth = view.near / max(dot(point - view.eye, view.forward), view.near);
    return BallPixel(vec4f(shade(in.color, point, normal, 0.07), coverage), depth);
}

@fragment
fn disc_fragment(in: DiscFragment) {
    if length(vec2f(in.at.x, max(abs(in.at.y) - in.stretch, 0.0))) > 1.0 {
        discard;
    }
}
