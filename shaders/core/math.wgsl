// Small pieces of mathematics that several stages use.

const PI = 3.14159265;
const ZERO = vec3f(0.0);
const UP = vec3f(0.0, 1.0, 0.0);
const NO_TURN = vec4f(0.0, 0.0, 0.0, 1.0);
const IDENTITY = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);

fn square(v: vec3f) -> f32 {
    return dot(v, v);
}

// Whether no component is `NEAR_INFINITY` or NaN. It compares bits, since a compiler may assume that there is no NaN.
fn is_finite(v: vec3f) -> bool {
    return all((bitcast<vec3u>(v) & vec3u(0x7fffffffu)) < bitcast<vec3u>(vec3f(NEAR_INFINITY)));
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, v * inverseSqrt(max(square(v), 1e-36)), square(v) > 1e-36);
}

// The part of v at right angles to a unit vector.
fn rejected(v: vec3f, unit: vec3f) -> vec3f {
    return v - unit * dot(v, unit);
}

fn shortened(v: vec3f, most: f32) -> vec3f {
    return select(v, unit_or(v, ZERO) * most, square(v) > most * most);
}

// 1 / value, or zero for an axis along which nothing can move.
fn reciprocal(value: f32) -> f32 {
    return select(0.0, 1.0 / max(value, 1e-30), value > 1e-30);
}

fn sum4(v: vec4f) -> f32 {
    return v.x + v.y + v.z + v.w;
}

fn least4(v: vec4f) -> f32 {
    return min(min(v.x, v.y), min(v.z, v.w));
}

fn most3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn with_y(v: vec3f, y: f32) -> vec3f {
    return vec3f(v.x, y, v.z);
}

// A symmetric matrix from its xx, yy, zz and its xy, xz, yz.
fn symmetric(d: vec3f, p: vec3f) -> mat3x3f {
    return mat3x3f(d.x, p.x, p.y, p.x, d.y, p.z, p.y, p.z, d.z);
}

fn diagonal_of(m: mat3x3f) -> vec3f {
    return vec3f(m[0].x, m[1].y, m[2].z);
}

fn absolute(m: mat3x3f) -> mat3x3f {
    return mat3x3f(abs(m[0]), abs(m[1]), abs(m[2]));
}

// The matrix that takes areas where `m` takes points.
fn cofactors(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

fn inverse(m: mat3x3f) -> mat3x3f {
    let c = cofactors(m);
    return transpose(c) * (1.0 / dot(m[0], c[0]));
}

// 1 for each axis whose bit, of the low three, is clear.
fn free_axes(locks: u32) -> vec3f {
    return select(ZERO, vec3f(1.0), (vec3u(locks) & vec3u(1u, 2u, 4u)) == vec3u(0u));
}

// Two unit vectors whose cross product is n (Duff et al. 2017).
fn tangents(n: vec3f) -> mat2x3f {
    let side = select(-1.0, 1.0, n.z >= 0.0);
    let a = -1.0 / (side + n.z);
    let b = n.x * n.y * a;
    return mat2x3f(1.0 + side * n.x * n.x * a, side * b, -side * n.x, b, side + n.y * n.y * a, -n.y);
}

fn axes_of(q: vec4f) -> mat3x3f {
    let d = 2.0 * q.xyz;
    let same = q.xyz * d;
    let mixed = q.xxy * d.yzz;
    let w = q.w * d;
    return mat3x3f(
        1.0 - (same.y + same.z), mixed.x + w.z, mixed.y - w.y,
        mixed.x - w.z, 1.0 - (same.x + same.z), mixed.z + w.x,
        mixed.y + w.y, mixed.z - w.x, 1.0 - (same.x + same.y),
    );
}

// How far a rotation moves the end of v. It loses nothing to rounding when the rotation is small.
fn chord(q: vec4f, v: vec3f) -> vec3f {
    return 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + chord(q, v);
}

fn undone(q: vec4f) -> vec4f {
    return vec4f(-q.xyz, q.w);
}

fn unrotate(q: vec4f, v: vec3f) -> vec3f {
    return rotate(undone(q), v);
}

// The rotation `first`, then `second`.
fn compose(second: vec4f, first: vec4f) -> vec4f {
    let axis = second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz);
    return vec4f(axis, second.w * first.w - dot(second.xyz, first.xyz));
}

// The sine and cosine of a share of a turn. WGSL's own need only be good to 2⁻¹¹.
fn sin_cos(turns: f32) -> vec2f {
    let x = PI * (turns - round(turns));
    let s = x * x;
    let sine = x * (1.0 - s / 6.0 * (1.0 - s / 20.0 * (1.0 - s / 42.0 * (1.0 - s / 72.0 * (1.0 - s / 110.0)))));
    let cosine = 1.0 - s / 2.0 * (1.0 - s / 12.0 * (1.0 - s / 30.0 * (1.0 - s / 56.0 * (1.0 - s / 90.0 * (1.0 - s / 132.0)))));
    return vec2f(2.0 * sine * cosine, 1.0 - 2.0 * sine * sine);
}

// The angle with this cosine and sine. WGSL's own is rough, so it gets a Newton step.
fn angle_of(cosine: f32, sine: f32) -> f32 {
    let rough = atan2(sine, cosine);
    let check = sin_cos(rough / (2.0 * PI));
    return rough + sine * check.y - cosine * check.x;
}

// The rotation by a vector's length about its direction.
fn rotation_by(turning: vec3f) -> vec4f {
    let half_angle = sin_cos(length(turning) / (4.0 * PI));
    return vec4f(unit_or(turning, ZERO) * half_angle.x, half_angle.y);
}

// ∫ exp(-rate × t) dt over `time`: the speed that a unit acceleration gives against drag.
fn gain_under_drag(rate: f32, time: f32) -> f32 {
    let x = rate * time;
    if x < 0.05 {
        return time * (1.0 - x / 2.0 * (1.0 - x / 3.0 * (1.0 - x / 4.0)));
    }
    return (1.0 - decay_under_drag(rate, time)) / rate;
}

fn decay_under_drag(rate: f32, time: f32) -> f32 {
    // An exact 1 matters: the error of `exp` would drag on every body in every substep.
    let x = min(rate * time, 80.0);
    return select(exp(-x), 1.0 - x * (1.0 - x / 2.0 * (1.0 - x / 3.0 * (1.0 - x / 4.0))), x < 0.05);
}

fn hash(value: u32) -> u32 {
    var mixed = (value ^ (value >> 16u)) * 0x7feb352du;
    mixed = (mixed ^ (mixed >> 15u)) * 0x846ca68bu;
    return mixed ^ (mixed >> 16u);
}

fn ratio(top: f32, bottom: f32) -> f32 {
    return saturate(top * reciprocal(bottom));
}

// The closest points of the segments from p along d and from q along e; either may be a point.
fn closest_points(p: vec3f, d: vec3f, q: vec3f, e: vec3f) -> mat2x3f {
    let gap = q - p;
    let across = cross(d, e);
    let skew = square(across);
    let s = select(0.5, ratio(dot(cross(gap, e), across), skew), skew > 1e-8 * square(d) * square(e));
    let on_second = q + e * ratio(dot(d * s - gap, e), square(e));
    return mat2x3f(p + d * ratio(dot(on_second - p, d), square(d)), on_second);
}

// The lowest and highest corner of the box around a turned box.
fn turned_box(axes: mat3x3f, low: vec3f, high: vec3f) -> mat2x3f {
    let centre = axes * (low + high) / 2.0;
    let reach = absolute(axes) * (high - low) / 2.0;
    return mat2x3f(centre - reach, centre + reach);
}

// Orders by x, then by y.
fn precedes(first: vec2u, second: vec2u) -> bool {
    return first.x < second.x || (first.x == second.x && first.y < second.y);
}

// A vector in two-word fixed point, since integer sums do not depend on order.
struct Words {
    high: vec3i,
    low: vec3i,
}

// The high word counts these per unit, and the low word these per unit of the high.
const HIGH = 1024.0;
const LOW = 65536.0;

fn to_words(value: vec3f) -> Words {
    let scaled = clamp(value * HIGH, vec3f(-1e9), vec3f(1e9));
    return Words(vec3i(round(scaled)), vec3i(round((scaled - round(scaled)) * LOW)));
}

fn from_words(words: Words) -> vec3f {
    return (vec3f(words.high) + vec3f(words.low) / LOW) / HIGH;
}
