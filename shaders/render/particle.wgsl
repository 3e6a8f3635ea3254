// Particles as balls, and agents as capsules. Each is a strip of four corners.

struct ParticleVertex {
    @builtin(vertex_index) corner: u32,
    // The position, and the radius: zero if it is dead.
    @location(0) ball: vec4f,
    @location(1) velocity: vec3f,
    // sRGB, and in alpha its stretch, as a `ParticlePose` has it.
    @location(2) color: vec4f,
}

// A particle keeps no previous position, so it is taken back along its velocity.
fn particle_ball(particle: ParticleVertex) -> Ball {
    let centre = particle.ball.xyz - particle.velocity * (1.0 - view.blend) * probe.step_time;
    return Ball(centre, particle.ball.w, particle.ball.w > 0.0, (1.0 - particle.color.a) * 255.0 / 16.0);
}

// The corner of `square_corner` that is this one of a strip.
fn strip_corner(corner: u32) -> u32 {
    return (0x2510u >> (4u * corner)) & 15u;
}

fn particle_color(particle: ParticleVertex) -> vec3f {
    switch probe.coloring {
        case BY_SPEED: { return heat(length(particle.velocity) / probe.top_speed); }
        case BY_SLEEP: { return AWAKE_COLOR; }
        // Its radius is all that stays with it as particles are sorted.
        default: { return varied(pow(particle.color.rgb, vec3f(2.2)), bitcast<u32>(particle.ball.w), 0.2); }
    }
}

@vertex
fn particle_vertex(particle: ParticleVertex) -> BallFragment {
    return ball_corner(particle_ball(particle), particle_color(particle), strip_corner(particle.corner));
}

@vertex
fn particle_disc_vertex(particle: ParticleVertex) -> DiscFragment {
    return disc_corner(particle_ball(particle), strip_corner(particle.corner));
}
