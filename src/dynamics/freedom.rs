//! The limits, motor and spring of one length or angle. Every kind of joint has these, in both of the joints' solvers.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

use crate::layout::*;

/// What a pass asks of a freedom, with substeps of `h` seconds.
#[derive(Clone, Copy)]
pub struct Drive {
    /// In 1/s: how fast an error is taken out. It is zero in a relax, which leaves springs as they are too.
    pub rate: f32,
    pub h: f32,
}

/// When a limit that bears nothing, or a motor that gives all that it has, comes to hold a freedom's speed.
#[derive(Clone, Copy, PartialEq)]
pub enum Engaging {
    /// If the speed would otherwise pass its own.
    BySpeed,
    /// The same, and the upper limit does at any speed.
    Taut,
    Never,
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Hold {
    #[default]
    Nothing,
    Spring,
    /// A limit or the motor holds its speed.
    Speed,
}

/// A freedom as a row of a linear system: speed + `give` × the change of impulse = `wanted`.
#[derive(Clone, Copy, Default)]
pub struct Row {
    hold: Hold,
    pub wanted: f32,
    pub give: f32,
    /// While its speed is held: the least and most impulse of limits and motor together, and that of the spring.
    bounds: Vec2,
    spring: f32,
}

impl Row {
    pub fn acts(&self) -> bool {
        self.hold != Hold::Nothing
    }
}

impl Freedom {
    pub fn impulse(&self) -> f32 {
        self.motor_impulse + self.limit_impulse + self.spring_impulse
    }

    pub fn let_go(&mut self) {
        (self.motor_impulse, self.limit_impulse, self.spring_impulse) = Default::default();
    }

    pub fn has_spring(&self) -> bool {
        self.stiffness + self.damping > 0.0
    }

    pub fn is_servo(&self) -> bool {
        self.motor_target < UNUSED
    }

    /// Whether its motor keeps its bodies awake.
    pub fn is_driven(&self) -> bool {
        let is_there =
            self.is_servo() && (self.motor_target.max(self.low).min(self.high) - self.measure).abs() < SERVO_ERROR;
        self.motor_speed != 0.0 && self.motor_strength != 0.0 && !is_there
    }

    /// Before a step, drops the impulse that a weakened motor or a removed spring no longer gives.
    pub fn prepare(&mut self, h: f32) {
        self.motor_impulse = self.motor_impulse.clamp(-self.motor_strength * h, self.motor_strength * h);
        self.spring_impulse *= f32::from(self.has_spring());
    }

    /// `elapsed` is the time since the last measure, or zero if the bodies have not moved since.
    pub fn measure_length(&mut self, length: f32, elapsed: f32) {
        if elapsed > 0.0 {
            self.speed = (length - self.measure) / elapsed;
        }
        self.measure = length;
    }

    /// An angle is kept within half a turn of the middle of its limits. With no limits, a spring or a servo counts
    /// whole turns.
    pub fn measure_angle(&mut self, angle: f32, elapsed: f32) {
        let wrapped = |angle: f32| angle - TAU * ((angle + PI) / TAU).floor();
        let counts_turns = self.high == UNUSED && (self.has_spring() || self.is_servo());
        let middle = if counts_turns { self.measure } else { (self.low + self.high) / 2.0 };
        if elapsed > 0.0 {
            self.speed = wrapped(angle - self.measure) / elapsed;
        }
        self.measure = middle + wrapped(angle - middle);
    }

    /// The least and the most speed that its limits allow. A limit may be reached within the substep, and once it is
    /// passed, the excess is taken out.
    fn allowed(&self, Drive { rate, h }: Drive) -> [f32; 2] {
        let least = |room: f32| if room > 0.0 { -room / h } else { (-room * rate).min(MAX_JOINT_SPEED) };
        [least(self.measure - self.low), -least(self.high - self.measure)]
    }

    fn motor_wants(&self, h: f32) -> f32 {
        let (closing, most) =
            ((self.motor_target - self.measure) * SERVO_RATE.min(TREE_PUSH / h), self.motor_speed.abs());
        if self.is_servo() { closing.clamp(-most, most) } else { self.motor_speed }
    }

    /// The spring's impulse is the first of these, less the second times the speed v that the substep moves at:
    ///
    /// P = -h (k (x - rest + h (v - last v) / 4) + c v)
    ///
    /// That is Newmark's rule of average acceleration, which keeps energy and is stable at any stiffness.
    fn spring(&self, h: f32) -> [f32; 2] {
        let stretch = self.measure - self.rest - self.speed * h / 4.0;
        [-h * self.stiffness * stretch, h * (self.stiffness * h / 4.0 + self.damping)]
    }

    /// The row that it adds to an exact solve, given the impulses that it has and the `speed` that they leave.
    ///
    /// As the impulse of limits and motor rises, it holds the upper limit, then the motor's speed, then the lower limit.
    /// Between those the motor gives all that it has, and the speed is left to the spring.
    pub fn row(&self, speed: f32, engaging: Engaging, drive: Drive) -> Row {
        let (Self { low, high, measure, motor_impulse: motor, limit_impulse: limit, .. }, Drive { rate, h }) =
            (*self, drive);
        let ([least, most], [pull, resistance]) = (self.allowed(drive), self.spring(h));
        let (strength, driven) = (self.motor_strength * h, self.motor_wants(h).max(least).min(most));
        let (is_full, is_reversed, springs) = (motor >= strength, motor <= -strength, rate > 0.0 && resistance > 1e-20);
        let (may_engage, is_taut) = (engaging != Engaging::Never, engaging == Engaging::Taut);
        let (wanted, bounds) = if low >= high {
            (((low - measure) * rate).clamp(-MAX_JOINT_SPEED, MAX_JOINT_SPEED), [-HUGE, HUGE])
        } else if limit > 0.0 || limit == 0.0 && may_engage && is_full && speed < least {
            (least, [strength, HUGE])
        } else if limit < 0.0 || may_engage && is_reversed && (speed > most || is_taut) {
            (most, [-HUGE, -strength])
        } else if (!is_full || may_engage && speed > driven) && (!is_reversed || may_engage && speed < driven) {
            (driven, [-strength, strength])
        } else if springs {
            let wanted = (pull - self.spring_impulse) / resistance;
            return Row { hold: Hold::Spring, wanted, give: 1.0 / resistance, ..Row::default() };
        } else {
            return Row::default();
        };
        let spring = if springs { pull - resistance * wanted } else { self.spring_impulse };
        Row { hold: Hold::Speed, wanted, give: 0.0, bounds: bounds.into(), spring }
    }

    /// Adds to its impulses as much of `change` as its row allows, and returns the excess.
    pub fn keep(&mut self, row: &Row, change: f32, h: f32) -> f32 {
        if row.hold != Hold::Speed {
            self.spring_impulse += if row.acts() { change } else { 0.0 };
            return 0.0;
        }
        let wanted = self.motor_impulse + self.limit_impulse + (self.spring_impulse - row.spring) + change;
        let (allowed, strength) = (wanted.max(row.bounds.x).min(row.bounds.y), self.motor_strength * h);
        self.motor_impulse = allowed.clamp(-strength, strength);
        (self.limit_impulse, self.spring_impulse) = (allowed - self.motor_impulse, row.spring);
        wanted - allowed
    }

    /// Solves it alone, on a row of this `mobility`, and returns the change of impulse.
    ///
    /// A soft joint first lets go of `softness` of all its impulses, which the caller applies, and which adds `slip` to
    /// `speed`. The spring and the motor make that good. The limits do not, and so are as soft as the rest of the joint.
    pub fn solve(&mut self, mobility: f32, speed: f32, slip: f32, softness: f32, drive: Drive) -> f32 {
        let ([least, most], [pull, resistance]) = (self.allowed(drive), self.spring(drive.h));
        let (mass, strength) = (if mobility > 1e-30 { 1.0 / mobility } else { 0.0 }, self.motor_strength * drive.h);
        let [spring, motor, limit] =
            [self.spring_impulse, self.motor_impulse, self.limit_impulse].map(|old| old * (1.0 - softness));
        let sprung = (pull - resistance * (speed + slip) - spring) / (1.0 + resistance * mobility);
        let sprung = if drive.rate > 0.0 { sprung } else { 0.0 };
        let short = self.motor_wants(drive.h) - (speed + slip + sprung * mobility);
        (self.spring_impulse, self.motor_impulse) =
            (spring + sprung, (motor + mass * short).clamp(-strength, strength));
        let change = sprung + (self.motor_impulse - motor);
        let speed = speed + change * mobility;
        self.limit_impulse = (limit + mass * (least - speed)).max(0.0) + (limit + mass * (most - speed)).min(0.0);
        change + (self.limit_impulse - limit)
    }
}
