// Particles as balls, and agents as capsules. Each is six corners of one draw, or if it is tiny, one point of another.

struct ParticlePose {
    // The position, and the radius: zero if it is dead.
    ball: vec4f,
    velocity: vec3f,
    // sRGB, and in alpha its stretch.
    color: u32,
}

@group(0) @binding(16) var<storage, read> particles: array<ParticlePose>;
// The indices of a pass's balls from the front, and of its points from the back.
@group(0) @binding(17) var<storage, read> listed: array<u32>;
// Its second word is the number of particles.
@group(0) @binding(18) var<storage, read> particle_count: array<u32, 2>;
// The same buffers as `listed`.
@group(0) @binding(19) var<storage, read_write> shadow_list: array<u32>;
@group(0) @binding(20) var<storage, read_write> opaque_list: array<u32>;

// For each of the four draws: how many of a workgroup's particles it gets, and where those start in its list.
var<workgroup> group_counts: array<atomic<u32>, 4>;
var<workgroup> group_starts: array<u32, 4>;

// A particle keeps no previous position, so it is taken back along its velocity.
fn particle_ball(particle: ParticlePose) -> Ball {
    let centre = particle.ball.xyz - particle.velocity * (1.0 - view.blend) * probe.step_time;
    return Ball(centre, particle.ball.w, particle.ball.w > 0.0, f32(255u - (particle.color >> 24u)) / 16.0);
}

// A workgroup takes its places in each list at once, since millions of threads would queue for one counter.
@compute @workgroup_size(THREADS)
fn cull_particles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32, @builtin(num_workgroups) groups: vec3u) {
    for (var first = group.x * THREADS; first < arrayLength(&particles); first += THREADS * groups.x) {
        let index = first + thread;
        let ball = particle_ball(particles[min(index, arrayLength(&particles) - 1u)]);
        let radii = apparent_radii(ball.centre, ball.radius * (1.0 + ball.stretch));
        let is_listed = (radii >= vec2f()) & vec2(index < particle_count[1] && ball.alive);
        let draw = vec2u(0u, 2u) + vec2u(radii < vec2f(SPECK));
        var rank = vec2u();
        if is_listed.x {
            rank.x = atomicAdd(&group_counts[draw.x], 1u);
        }
        if is_listed.y {
            rank.y = atomicAdd(&group_counts[draw.y], 1u);
        }
        workgroupBarrier();
        if thread < 4u {
            let corners = select(6u, 1u, thread % 2u == 1u);
            group_starts[thread] = atomicAdd(&draws[thread].corners, corners * atomicExchange(&group_counts[thread], 0u)) / corners;
        }
        workgroupBarrier();
        let at = vec2u(group_starts[draw.x], group_starts[draw.y]) + rank;
        if is_listed.x {
            shadow_list[select(at.x, arrayLength(&shadow_list) - 1u - at.x, draw.x == 1u)] = index;
        }
        if is_listed.y {
            opaque_list[select(at.y, arrayLength(&opaque_list) - 1u - at.y, draw.y == 3u)] = index;
        }
    }
}

fn particle_color(particle: ParticlePose) -> vec3f {
    switch probe.coloring {
        case BY_SPEED: { return heat(length(particle.velocity) / probe.top_speed); }
        case BY_SLEEP: { return AWAKE_COLOR; }
        // Its radius is all that stays with it as particles are sorted.
        default: { return varied(pow(unpack4x8unorm(particle.color).rgb, vec3f(2.2)), bitcast<u32>(particle.ball.w), 0.2); }
    }
}

fn listed_speck(vertex: u32) -> ParticlePose {
    return particles[listed[arrayLength(&listed) - 1u - vertex]];
}

@vertex
fn particle_vertex(@builtin(vertex_index) vertex: u32) -> BallFragment {
    let particle = particles[listed[vertex / 6u]];
    return ball_corner(particle_ball(particle), particle_color(particle), vertex % 6u);
}

@vertex
fn particle_disc_vertex(@builtin(vertex_index) vertex: u32) -> DiscFragment {
    return disc_corner(particle_ball(particles[listed[vertex / 6u]]), vertex % 6u);
}

@vertex
fn particle_speck_vertex(@builtin(vertex_index) vertex: u32) -> SpeckFragment {
    return speck_of(particle_ball(listed_speck(vertex)), particle_color(listed_speck(vertex)));
}

@vertex
fn particle_speck_shadow_vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return speck_corner(view.to_shadow, particle_ball(listed_speck(vertex)));
}
