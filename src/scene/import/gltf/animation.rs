//! The path of one node through an animation, as a list of poses.

use std::collections::{BTreeSet, HashMap};

use glam::{DMat4, DQuat, DVec3, DVec4};
use gltf::json;
use serde::Deserialize;

use super::{
    data::Data,
    document::{Document, item, transform},
};
use crate::{portable::slerp, scene::import::Parsed};

/// Poses a second, where the path between keys is not a straight line and a steady turn.
const SAMPLE_RATE: f64 = 60.0;
const MOST_KEYS: usize = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    animations: Vec<Animation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Animation {
    name: String,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: String,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: Option<String>,
}

/// A translation or a rotation over time. A spline has three values for each time: a tangent, a point and a tangent.
struct Curve {
    times: Vec<f64>,
    values: Vec<DVec4>,
    is_step: bool,
    is_spline: bool,
    is_rotation: bool,
}

impl Curve {
    fn new(data: &Data, sampler: &Sampler, is_rotation: bool) -> Parsed<Self> {
        let is = |name| sampler.interpolation.as_deref() == Some(name);
        let (times, is_spline) = (data.accessor::<1>(sampler.input)?, is("CUBICSPLINE"));
        if !(1..=MOST_KEYS).contains(&times.count) {
            return Err(format!("an animation has {} keys, and must have from 1 to {MOST_KEYS}", times.count));
        }
        let (times, count): (Vec<_>, _) =
            ((0..times.count).map(|key| times.get(key)[0]).collect(), times.count * if is_spline { 3 } else { 1 });
        let values: Vec<_> = if is_rotation {
            let all = data.accessor::<4>(sampler.output)?;
            (0..all.count.min(count)).map(|key| all.get(key).into()).collect()
        } else {
            let all = data.accessor::<3>(sampler.output)?;
            (0..all.count.min(count)).map(|key| DVec3::from(all.get(key)).extend(0.0)).collect()
        };
        if values.len() < count || !times.is_sorted() || !times.iter().all(|time| time.is_finite()) {
            return Err("an animation's times are out of order, or have too few values".into());
        }
        Ok(Self { times, values, is_step: is("STEP"), is_spline, is_rotation })
    }

    fn at(&self, time: f64) -> DVec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let (from, to) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let [start, end] = [from, to].map(|key| self.values[if self.is_spline { 3 * key + 1 } else { key }]);
        let span = self.times[to] - self.times[from];
        let t = (time - self.times[from]) / span;
        if from == to || self.is_step {
            start
        } else if self.is_spline {
            // A cubic Hermite spline.
            let tangents = self.values[3 * from + 2] * (1.0 - t) - self.values[3 * to] * t;
            start.lerp(end, t * t * (3.0 - 2.0 * t)) + tangents * (span * t * (1.0 - t))
        } else if self.is_rotation {
            slerp(DQuat::from_vec4(start).normalize(), DQuat::from_vec4(end).normalize(), t).into()
        } else {
            start.lerp(end, t)
        }
    }
}

/// The one of some numbered names that is `wanted`, or with `None`, the only one.
fn pick<'a>(kind: &str, wanted: Option<&str>, all: impl Iterator<Item = (usize, &'a str)> + Clone) -> Parsed<usize> {
    let names = || all.clone().map(|(_, name)| name).take(20).collect::<Vec<_>>();
    match (&all.clone().filter(|(_, name)| wanted.is_none_or(|wanted| wanted == *name)).collect::<Vec<_>>()[..], wanted)
    {
        ([(index, _)], _) => Ok(*index),
        ([], None) => Err(format!("it has no {kind} that moves anything")),
        ([], Some(name)) => Err(format!("it has no {kind} named {name:?}, only {:?}", names())),
        (_, None) => Err(format!("it has several to choose from; give `{kind}`, one of {:?}", names())),
        (_, Some(name)) => Err(format!("more than one {kind} is named {name:?}")),
    }
}

/// Each pose takes the node from where the file places it to where it is at that time.
pub fn poses(
    text: &str,
    document: &Document,
    data: &Data,
    [node, animation]: [Option<&str>; 2],
) -> Parsed<Vec<(f64, DVec3, DQuat)>> {
    let File { animations } =
        json::deserialize::from_str(text).map_err(|error| format!("it is not valid glTF: {error}"))?;
    let moved =
        |channel: &Channel| channel.target.node.filter(|_| matches!(&*channel.target.path, "translation" | "rotation"));
    let named = |own: &&Animation| animation.is_none_or(|name| own.name == name);
    let animated: BTreeSet<_> =
        animations.iter().filter(named).flat_map(|own| &own.channels).filter_map(moved).collect();
    animation.map_or(Ok(0), |_| pick("animation", animation, animations.iter().map(|own| &*own.name).enumerate()))?;
    let nodes = document.nodes.iter().map(|node| node.name.as_deref().unwrap_or("")).enumerate();
    let node = pick("node", node, nodes.filter(|(index, _)| node.is_some() || animated.contains(index)))?;

    // Finding the places has shown that no node is its own ancestor, unless it has no root at all.
    let rest = document.places()?[node];
    let parents: HashMap<_, _> = document
        .nodes
        .iter()
        .enumerate()
        .flat_map(|(parent, own)| own.children.iter().map(move |&child| (child, parent)))
        .collect();
    let chain: Vec<_> =
        std::iter::successors(Some(node), |child| parents.get(child).copied()).take(document.nodes.len()).collect();
    let in_chain = |channel: &&Channel| moved(channel).is_some_and(|node| chain.contains(&node));
    let moving = animations
        .iter()
        .enumerate()
        .filter(|(_, own)| named(own) && own.channels.iter().any(|channel| in_chain(&channel)));
    let animation = &animations[pick("animation", None, moving.map(|(index, own)| (index, &*own.name)))?];

    let mut curves = HashMap::new();
    for Channel { sampler, target } in animation.channels.iter().filter(in_chain) {
        let is_rotation = target.path == "rotation";
        curves.insert(
            (target.node, is_rotation),
            Curve::new(data, item(&animation.samplers, *sampler, "sampler")?, is_rotation)?,
        );
    }
    let mut times: Vec<_> = curves.values().flat_map(|curve| &curve.times).map(|time| time.max(0.0)).collect();
    // A turn about any point but the file's origin takes that origin along an arc.
    if curves.values().any(|curve| curve.is_step || curve.is_spline || curve.is_rotation) {
        let samples = times.iter().fold(0.0, |last: f64, &time| last.max(time)) * SAMPLE_RATE;
        if samples > MOST_KEYS as f64 {
            return Err(format!("its animation takes more than {MOST_KEYS} keys"));
        }
        times.extend((0..=samples as u32).map(|sample| f64::from(sample) / SAMPLE_RATE));
    }
    times.sort_by(f64::total_cmp);
    times.dedup_by(|next, last| *next - *last < 1e-5);

    let local = |index: usize, time: f64| {
        let (own, at) =
            (&document.nodes[index], |is_rotation| curves.get(&(Some(index), is_rotation)).map(|curve| curve.at(time)));
        let (translation, rotation) =
            (at(false).map_or(own.translation, DVec4::truncate), at(true).map_or(own.rotation, DQuat::from_vec4));
        own.matrix.unwrap_or_else(|| transform(translation, rotation, own.scale.unwrap_or(DVec3::ONE)))
    };
    let pose = |time: f64| {
        let place = chain.iter().fold(DMat4::IDENTITY, |place, &index| local(index, time) * place);
        let ((_, turned, to), (_, was, from)) =
            (place.to_scale_rotation_translation(), rest.to_scale_rotation_translation());
        let rotation = (turned * was.inverse()).normalize();
        (time, to - rotation * from, rotation)
    };
    Ok(times.into_iter().map(pose).collect())
}
