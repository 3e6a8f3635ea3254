//! Bodies that are born during a run, which widen the frames before them.

use std::{fs, io::Read};

use super::*;
use crate::{Backend, Body, Scene, Settings, Shape, World};

/// Four frames, of balls that stay at x = 1, 2 and 3: none; the first; the first two; the last two.
fn written(start: Start) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let mut writer =
        start(Staged::create(&path).unwrap(), &Plan { path: &path, rate: 60.0, every: 1, with_models: false }).unwrap();
    let mut world = World::new(&Scene::new().settings(Settings::default().gravity([0.0; 3])), Backend::Cpu).unwrap();
    let mut frame = |world: &mut World| {
        writer.write(&Exposure::begin(world, false).unwrap().develop()).unwrap();
        world.step().unwrap();
    };
    let ball = |name, x| Body::dynamic(Shape::sphere(0.1)).name(name).position([x, 0.0, 0.0]);
    frame(&mut world);
    let a = world.spawn(ball("a", 1.0)).unwrap();
    frame(&mut world);
    world.spawn(ball("b", 2.0)).unwrap();
    frame(&mut world);
    world.remove(a).unwrap();
    world.spawn(ball("a", 3.0)).unwrap();
    frame(&mut world);
    writer.complete().unwrap()().unwrap();
    fs::read(path).unwrap()
}

#[test]
fn npz_pads_early_frames_with_nan() {
    let mut archive = zip::ZipArchive::new(io::Cursor::new(written(npz::start))).unwrap();
    let mut array = Vec::new();
    archive.by_name("position.npy").unwrap().read_to_end(&mut array).unwrap();
    let (header, numbers) = array.split_at(128);
    assert!(String::from_utf8_lossy(header).contains("'shape': (4,2,3,)"));
    let xs: Vec<_> = numbers.as_chunks().0.iter().step_by(3).map(|&bytes| f64::from_ne_bytes(bytes)).collect();
    assert_eq!(format!("{xs:?}"), "[NaN, NaN, 1.0, NaN, 1.0, 2.0, 3.0, 2.0]");
}

#[test]
fn usd_hides_the_unborn_and_shares_prototypes() {
    let text: String = String::from_utf8(written(usd::start)).unwrap().split_whitespace().collect();
    for expected in [
        "ids.timeSamples={0.0:[-1,-1],1.0:[0,-1],2.0:[0,1],3.0:[2,1],}",
        "protoIndices.timeSamples={0.0:[0,0],1.0:[0,0],2.0:[0,1],}",
        "scales.timeSamples={0.0:[(0,0,0),(0,0,0)],1.0:[(1,1,1),(0,0,0)],2.0:[(1,1,1),(1,1,1)],}",
        "3.0:[(3,0,0),(2,0,0)],",
    ] {
        assert!(text.contains(expected), "{expected} is not in {}", &text[text.find("ids.time").unwrap()..]);
    }
}
