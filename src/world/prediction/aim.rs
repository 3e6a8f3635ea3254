//! The launch velocity that takes a body through a point, found by flying it again and again.

use glam::{DMat3, DVec3, Vec3};

use super::{
    MOST_STEPS,
    flyer::{Flyer, Takeoff},
};
use crate::{
    Result, Scenery,
    dynamics::motion,
    geometry::math::gain_under_drag,
    layout::NONE,
    scene::{check::Check, limits},
    world::scenery::solid::centre_of,
};

/// Metres: a launch passes this near its target, or there is none.
const MOST_MISS: f64 = 0.01;
/// Seconds: no longer flight is tried for a given speed.
const LONGEST: f64 = 120.0;
/// Each flight time that is tried is this much longer than the last.
const GROWTH: f64 = 1.4;

/// Which of the many flights to a point is wanted.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// The one that takes this many seconds. Across the border of a zone it may differ by up to 3%.
    Time(f64),
    /// The quicker of those that start at this speed, in m/s. Across the border of a zone it may differ by up to 1%.
    Low(f32),
    /// The slower of those that start at this speed, in m/s: a lob.
    High(f32),
}

/// How to throw a body at a point.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Launch {
    /// In m/s.
    pub velocity: Vec3,
    /// Seconds until it gets there.
    pub time: f64,
}

pub fn validate(target: DVec3, aim: Aim, rate: f64) -> Result<()> {
    let check = Check::new("aim", "");
    check.vector("target", target, limits::COORDINATE)?;
    match aim {
        Aim::Time(time) => check.within("time", time, 1e-6..=MOST_STEPS / rate),
        Aim::Low(speed) | Aim::High(speed) => check.within("speed", speed, 1e-6..=limits::SPEED),
    }
}

/// `None` if the target is out of reach.
pub fn find_launch(scenery: Scenery, start: Takeoff, target: DVec3, aim: Aim) -> Option<Launch> {
    let way = target - scenery.context.origin - centre_of(&start.body);
    let longest = (MOST_STEPS / scenery.context.settings.rate).min(LONGEST);
    let mut range = Range { scenery, start, target, way, correction: Vec3::ZERO };
    match aim {
        Aim::Time(time) => range.about(time, |_| true),
        Aim::Low(speed) => range.at_speed(speed, false, longest),
        Aim::High(speed) => range.at_speed(speed, true, longest),
    }
}

/// Trial flights of one body at one target.
struct Range<'a> {
    scenery: Scenery<'a>,
    start: Takeoff,
    target: DVec3,
    way: DVec3,
    /// What zones added to the last answer, which is a good start for the next.
    correction: Vec3,
}

impl Range<'_> {
    /// From the target to where a launch is after some time.
    fn miss(&self, velocity: Vec3, time: f64) -> DVec3 {
        let mut start = self.start;
        start.motion.linear = velocity;
        let mut flyer = Flyer::new(self.scenery, &start);
        let steps = time * self.scenery.context.settings.rate;
        (0..steps as u32).for_each(|_| flyer.step());
        let before = flyer.waypoint();
        flyer.step();
        before.toward(flyer.waypoint(), steps.fract()).position - self.target
    }

    /// The closed form for a steady force and drag.
    fn without_zones(&self, time: f64) -> Vec3 {
        let (body, time) = (&self.start.body, time as f32);
        let gain = gain_under_drag(body.drag, time);
        let fall = if body.drag * time > 1e-2 { (time - gain) / body.drag } else { time * time / 2.0 };
        (self.way.as_vec3() - (self.scenery.context.settings.gravity + body.force / body.mass) * fall) / gain
    }

    /// As the body's locks, drive and speed cap leave it.
    fn allowed(&self, velocity: Vec3) -> Vec3 {
        let mut motion = self.start.motion;
        motion.linear = velocity.clamp(Vec3::splat(-limits::SPEED as f32), Vec3::splat(limits::SPEED as f32));
        motion::start_velocity(&self.start.body, &motion, &self.start.params)
    }

    /// An acceptable launch that takes about this time. A zone starts to act at a whole step, so that for any one
    /// time there are thin slices of space that no launch reaches.
    fn about(&mut self, time: f64, accept: impl Fn(&Launch) -> bool) -> Option<Launch> {
        let tries = if self.start.params.zone_tree == NONE { 1 } else { 25 };
        for index in 0..tries {
            let time = time * (1.0 + 0.0025 * f64::from((index + 1) / 2 * if index % 2 == 0 { -1 } else { 1 }));
            let (launch, miss) = self.in_time(time)?;
            if miss <= MOST_MISS && accept(&launch) {
                return Some(launch);
            }
        }
        None
    }

    /// The best launch and its miss, if that is near: Gauss-Newton, halving any change that makes it worse.
    fn in_time(&mut self, time: f64) -> Option<(Launch, f64)> {
        let plain = self.without_zones(time);
        let mut velocity = self.allowed(plain + self.correction);
        let mut miss = self.miss(velocity, time);
        for _ in 0..24 {
            if miss.length() < 0.02 * MOST_MISS {
                break;
            }
            // Wide enough to see past the jump where a zone is entered a step sooner. Inward, away from a speed cap.
            let nudge = -velocity.signum() * (0.005 * velocity.length()).max(0.01);
            let [x, y, z] =
                Vec3::AXES.map(|axis| (self.miss(velocity + axis * nudge, time) - miss) / f64::from(axis.dot(nudge)));
            let slopes = DMat3::from_cols(x, y, z);
            let damping =
                DMat3::IDENTITY * (1e-8 * (x.length_squared() + y.length_squared() + z.length_squared()) + 1e-30);
            let change = ((slopes.transpose() * slopes + damping).inverse() * (slopes.transpose() * miss)).as_vec3();
            let tries =
                (0..6).map(|halvings| velocity - change * 0.5_f32.powi(halvings)).filter(|next| next.is_finite());
            let mut tries = tries.map(|next| self.allowed(next)).map(|next| (next, self.miss(next, time)));
            let Some(better) = tries.find(|(_, next)| next.length() < 0.99 * miss.length()) else { break };
            (velocity, miss) = better;
        }
        let is_near = miss.length() <= MOST_MISS.max(0.05 * self.way.length());
        let launch = is_near.then_some((Launch { velocity, time }, miss.length()));
        self.correction = if launch.is_some() { velocity - plain } else { Vec3::ZERO };
        launch
    }

    /// The speed that a flight time needs falls to a least and rises again. Each side of that holds one answer.
    fn at_speed(&mut self, speed: f32, high: bool, longest: f64) -> Option<Launch> {
        let shortest = (0.25 * self.way.length() / f64::from(speed)).clamp(1e-6, longest);
        let mut excess =
            |time: f64| self.in_time(time).map_or(f32::INFINITY, |(launch, _)| launch.velocity.length() - speed);
        let mut outside = shortest;
        while excess(outside) < 0.0 && outside > 1e-6 {
            outside /= 4.0;
        }
        let mut inside = dip(&mut excess, outside, longest)?;
        if high {
            outside = inside * GROWTH;
            while excess(outside) <= 0.0 {
                (inside, outside) = (outside, Some(outside * GROWTH).filter(|&time| time < longest)?);
            }
        }

        // False position, with the Illinois rule; bisection while one end has no answer.
        let (mut ends, mut last) = ([inside, outside].map(|time| (time, f64::from(excess(time)))), None);
        let mut best = ends[0];
        for _ in 0..40 {
            let [(a, under), (b, over)] = ends;
            if best.1.abs() < 1e-5 * f64::from(speed) || (a - b).abs() < 1e-6 * a {
                break;
            }
            let time = a + (b - a) * if over.is_finite() { (under / (under - over)).clamp(0.01, 0.99) } else { 0.5 };
            let found = (time, f64::from(excess(time)));
            let side = usize::from(found.1 > 0.0);
            ends[side] = found;
            ends[1 - side].1 *= if last.replace(side) == Some(side) { 0.5 } else { 1.0 };
            best = if found.1.abs() < best.1.abs() { found } else { best };
        }
        self.about(best.0, |launch| (launch.velocity.length() - speed).abs() <= 0.01 * speed)
    }
}

/// A time after `first` at which `excess` is not positive.
fn dip(excess: &mut impl FnMut(f64) -> f32, first: f64, longest: f64) -> Option<f64> {
    let (mut time, mut least) = (first, f32::INFINITY);
    loop {
        let found = excess(time);
        if found <= 0.0 {
            return Some(time);
        }
        if found > least {
            break;
        }
        (time, least) = (Some(time * GROWTH).filter(|&time| time < longest)?, found);
    }
    // The least lies between the last three, and may yet be low enough: a golden-section search.
    let (mut ends, mut middle) = ([time / (GROWTH * GROWTH), time], time / GROWTH);
    for _ in 0..14 {
        let wider = usize::from(ends[1] - middle > middle - ends[0]);
        let time = middle + 0.382 * (ends[wider] - middle);
        match excess(time) {
            found if found <= 0.0 => return Some(time),
            found if found < least => (ends[1 - wider], middle, least) = (middle, time, found),
            _ => ends[wider] = time,
        }
    }
    None
}
