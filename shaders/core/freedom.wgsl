// The limits, motor and spring of one length or angle. `src/dynamics/freedom.rs` gives the reasoning.
//
// `rate` is how fast an error is taken out, in 1/s. It is zero in a relax, which leaves springs as they are too.

import package::core::math::{PI, reciprocal};

const HOLDS_NOTHING = 0.0;
const HOLDS_SPRING = 1.0;
// A limit or the motor holds its speed.
const HOLDS_SPEED = 2.0;

// A freedom as a row of a linear system: speed + give × the change of impulse = wanted.
struct FreedomRow {
    wanted: f32,
    give: f32,
    // x is what it holds. While that is its speed, y and z are the least and most impulse of limits and motor together,
    // and w is that of the spring.
    held: vec4f,
}

// A freedom after a solve, and an impulse.
struct Solved {
    freedom: Freedom,
    impulse: f32,
}

fn row_acts(held: vec4f) -> bool {
    return held.x != HOLDS_NOTHING;
}

fn impulse_of(own: Freedom) -> f32 {
    return own.motor_impulse + own.limit_impulse + own.spring_impulse;
}

fn let_go(own: Freedom) -> Freedom {
    var after = own;
    after.motor_impulse = 0.0;
    after.limit_impulse = 0.0;
    after.spring_impulse = 0.0;
    return after;
}

fn has_spring(own: Freedom) -> bool {
    return own.stiffness + own.damping > 0.0;
}

fn is_servo(own: Freedom) -> bool {
    return own.motor_target < UNUSED;
}

// Whether its motor keeps its bodies awake.
fn is_driven(own: Freedom) -> bool {
    let is_there = is_servo(own) && abs(min(max(own.motor_target, own.low), own.high) - own.measure) < SERVO_ERROR;
    return own.motor_speed != 0.0 && own.motor_strength != 0.0 && !is_there;
}

// Before a step, drops the impulse that a weakened motor or a removed spring no longer gives.
fn prepared(own: Freedom) -> Freedom {
    var after = own;
    after.motor_impulse = clamp(own.motor_impulse, -own.motor_strength * params.h, own.motor_strength * params.h);
    after.spring_impulse *= f32(has_spring(own));
    return after;
}

// `has_moved` says that a substep has passed since the last measure.
fn with_length(own: Freedom, measure: f32, has_moved: bool) -> Freedom {
    var after = own;
    after.speed = select(own.speed, (measure - own.measure) / params.h, has_moved);
    after.measure = measure;
    return after;
}

fn within_half_a_turn(angle: f32) -> f32 {
    return angle - 2.0 * PI * floor(angle / (2.0 * PI) + 0.5);
}

// An angle is kept within half a turn of the middle of its limits. With no limits, a spring or a servo counts whole turns.
fn with_angle(own: Freedom, angle: f32, has_moved: bool) -> Freedom {
    let counts_turns = own.high == UNUSED && (has_spring(own) || is_servo(own));
    let middle = select((own.low + own.high) / 2.0, own.measure, counts_turns);
    var after = own;
    after.speed = select(own.speed, within_half_a_turn(angle - own.measure) / params.h, has_moved);
    after.measure = middle + within_half_a_turn(angle - middle);
    return after;
}

// The least and the most speed that its limits allow.
fn allowed_speeds(own: Freedom, rate: f32) -> vec2f {
    let room = vec2f(own.measure - own.low, own.high - own.measure);
    return select(min(-room * rate, vec2f(MAX_JOINT_SPEED)), -room / params.h, room > vec2f()) * vec2f(1.0, -1.0);
}

fn motor_wants(own: Freedom) -> f32 {
    let closing = (own.motor_target - own.measure) * min(SERVO_RATE, TREE_PUSH / params.h);
    return select(own.motor_speed, clamp(closing, -abs(own.motor_speed), abs(own.motor_speed)), is_servo(own));
}

// The spring's impulse is x, less y times the speed that the substep moves at.
fn spring_of(own: Freedom) -> vec2f {
    let stretch = own.measure - own.rest - own.speed * params.h / 4.0;
    return vec2f(-own.stiffness * stretch, own.stiffness * params.h / 4.0 + own.damping) * params.h;
}

// The row that it adds to an exact solve, given the impulses that it has and the `speed` that they leave.
fn freedom_row(own: Freedom, speed: f32, may_engage: bool, is_taut: bool, rate: f32) -> FreedomRow {
    let allowed = allowed_speeds(own, rate);
    let spring = spring_of(own);
    let strength = own.motor_strength * params.h;
    let is_full = own.motor_impulse >= strength;
    let is_reversed = own.motor_impulse <= -strength;
    let springs = rate > 0.0 && spring.y > 1e-20;
    var wanted = min(max(motor_wants(own), allowed.x), allowed.y);
    var bounds = vec2f(-strength, strength);
    if own.low >= own.high {
        wanted = clamp((own.low - own.measure) * rate, -MAX_JOINT_SPEED, MAX_JOINT_SPEED);
        bounds = vec2f(-HUGE, HUGE);
    } else if own.limit_impulse > 0.0 || (own.limit_impulse == 0.0 && may_engage && is_full && speed < allowed.x) {
        wanted = allowed.x;
        bounds = vec2f(strength, HUGE);
    } else if own.limit_impulse < 0.0 || (may_engage && is_reversed && (speed > allowed.y || is_taut)) {
        wanted = allowed.y;
        bounds = vec2f(-HUGE, -strength);
    } else if (is_full && (speed <= wanted || !may_engage)) || (is_reversed && (speed >= wanted || !may_engage)) {
        let give = select(0.0, 1.0 / max(spring.y, 1e-20), springs);
        return FreedomRow((spring.x - own.spring_impulse) * give, give, vec4f(select(HOLDS_NOTHING, HOLDS_SPRING, springs), 0.0, 0.0, 0.0));
    }
    return FreedomRow(wanted, 0.0, vec4f(HOLDS_SPEED, bounds, select(own.spring_impulse, spring.x - spring.y * wanted, springs)));
}

// Adds to its impulses as much of `change` as its row allows. The impulse returned is the excess.
fn kept_by(own: Freedom, held: vec4f, change: f32) -> Solved {
    var after = own;
    if held.x != HOLDS_SPEED {
        after.spring_impulse += select(0.0, change, row_acts(held));
        return Solved(after, 0.0);
    }
    let wanted = own.motor_impulse + own.limit_impulse + (own.spring_impulse - held.w) + change;
    let allowed = min(max(wanted, held.y), held.z);
    after.motor_impulse = clamp(allowed, -own.motor_strength * params.h, own.motor_strength * params.h);
    after.limit_impulse = select(allowed - after.motor_impulse, 0.0, allowed == after.motor_impulse);
    after.spring_impulse = held.w;
    return Solved(after, select(wanted - allowed, 0.0, allowed == wanted));
}

// Solves it alone, on a row of this mobility. The impulse returned is the change, beside the `softness` of its impulses
// that it lets go, which the caller applies. `slip` is the speed that all the joint's letting go adds.
fn solved_alone(own: Freedom, mobility: f32, speed: f32, slip: f32, softness: f32, rate: f32) -> Solved {
    let mass = reciprocal(mobility);
    let strength = own.motor_strength * params.h;
    let spring = spring_of(own);
    let kept = vec3f(own.spring_impulse, own.motor_impulse, own.limit_impulse) * (1.0 - softness);
    let sprung = select(0.0, (spring.x - spring.y * (speed + slip) - kept.x) / (1.0 + spring.y * mobility), rate > 0.0);
    var after = own;
    after.spring_impulse = kept.x + sprung;
    after.motor_impulse = clamp(kept.y + mass * (motor_wants(own) - (speed + slip + sprung * mobility)), -strength, strength);
    let change = sprung + (after.motor_impulse - kept.y);
    let limits = kept.z + mass * (allowed_speeds(own, rate) - (speed + change * mobility));
    after.limit_impulse = max(limits.x, 0.0) + min(limits.y, 0.0);
    return Solved(after, change + (after.limit_impulse - kept.z));
}
