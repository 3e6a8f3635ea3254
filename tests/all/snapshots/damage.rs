//! Snapshots that are cut short, altered, or from the future.

use ciborium::Value;
use rockfall::{Backend, Error, Snapshot};

use super::{everything::everything, play_to};
use crate::{
    fuzz::{Dice, fuzz},
    support::*,
};

type Section = ([u8; 12], Vec<u8>);

fn saved() -> Vec<u8> {
    let mut world = on_cpu(&everything());
    play_to(&mut world, 58);
    world.snapshot().unwrap().into_bytes()
}

fn split(bytes: &[u8]) -> Vec<Section> {
    let (mut rest, mut sections) = (&bytes[20..bytes.len() - 4], Vec::new());
    while !rest.is_empty() {
        let (section, after) = rest.split_at(20 + u64::from_le_bytes(rest[12..20].try_into().unwrap()) as usize);
        sections.push((section[..12].try_into().unwrap(), section[20..].to_vec()));
        rest = after;
    }
    sections
}

/// As the manual describes a file.
fn join(version: u32, sections: &[Section]) -> Vec<u8> {
    let framed = |(head, content): &Section| [&head[..], &(content.len() as u64).to_le_bytes(), content].concat();
    let body: Vec<_> = sections.iter().flat_map(framed).collect();
    let bytes = [&b"ROCKSNAP"[..], &version.to_le_bytes(), &(body.len() as u64 + 24).to_le_bytes(), &body].concat();
    [&bytes[..], &crc32fast::hash(&bytes).to_le_bytes()].concat()
}

fn refusal(bytes: &[u8]) -> String {
    match Snapshot::from_bytes(bytes).and_then(|snapshot| snapshot.restore(Backend::Cpu)) {
        Err(Error::File(message)) => message,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_cut_or_a_flipped_bit_is_refused() {
    let bytes = saved();
    for at in (0..64).chain((64..bytes.len()).step_by(997)).chain(bytes.len() - 8..bytes.len()) {
        assert!(refusal(&bytes[..at]).contains("cut short"), "{at}");
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        refusal(&flipped);
    }
    assert!(refusal(&[&bytes[..], b"more"].concat()).contains("damaged"));
}

#[test]
fn what_a_later_release_adds_is_skipped_unless_it_is_required() {
    let bytes = saved();
    let mut sections = split(&bytes);
    assert_eq!(join(1, &sections), bytes);
    assert!(refusal(&join(2, &sections)).contains("version 2"));
    assert!(refusal(&join(1, &sections[1..])).contains("no \"library\" section"));

    // The solver's memory is of other layouts.
    sections[2].1 = vec![7; 100];
    sections.push((*b"future\0\0\0\0\0\0", vec![1, 2, 3]));
    let mut world = Snapshot::from_bytes(join(1, &sections)).unwrap().restore(Backend::Cpu).unwrap();
    assert!(world.the("sleeper").awake);
    sections.last_mut().unwrap().0[8] = 1;
    assert!(refusal(&join(1, &sections)).contains("\"future\" section, which needs a newer release"));
}

fn nodes<'a>(value: &'a mut Value, leaves: &mut Vec<&'a mut Value>) {
    match value {
        // The first few stand for the rest.
        Value::Array(items) => items.iter_mut().take(4).for_each(|item| nodes(item, leaves)),
        Value::Map(entries) => entries.iter_mut().for_each(|(_, item)| nodes(item, leaves)),
        _ => leaves.push(value),
    }
}

fn spoil(value: &mut Value, draw: usize) {
    match value {
        Value::Integer(number) => *number = [0, 1, 7, 60, 4_000_000_000, u64::MAX][draw % 6].into(),
        Value::Float(number) => *number = [0.0, -1.0, 1e20, f64::NAN][draw % 4],
        Value::Bool(flag) => *flag ^= true,
        Value::Bytes(bytes) if draw.is_multiple_of(7) => bytes.truncate(bytes.len() / 2),
        Value::Bytes(bytes) if !bytes.is_empty() => {
            let at = draw / 8 % bytes.len();
            bytes[at] ^= 1 << (draw % 8);
        }
        _ => *value = 3.into(),
    }
}

#[test]
fn fuzz_wrong_values_under_a_right_checksum() {
    let sections = split(&saved());
    let make = |dice: &mut Dice| {
        let (mut sections, which) = (sections.clone(), *dice.pick(&[0, 1, 1, 2]));
        let (content, start) = (&mut sections[which].1, if which == 2 { 4 } else { 0 });
        let (mut tree, mut leaves): (Value, _) = (ciborium::from_reader(&content[start..]).unwrap(), Vec::new());
        nodes(&mut tree, &mut leaves);
        let leaf = dice.below(leaves.len());
        spoil(leaves[leaf], dice.below(usize::MAX));
        content.truncate(start);
        ciborium::into_writer(&tree, &mut *content).unwrap();
        if dice.below(8) == 0 {
            let at = dice.below(content.len());
            content[at] = dice.below(256) as u8;
        }
        join(1, &sections)
    };
    fuzz(600, make, |bytes| {
        let mut world = Snapshot::from_bytes(bytes)?.restore(Backend::Cpu)?;
        (0..2).try_for_each(|_| world.step())?;
        world.states().and(world.snapshot()).map(drop)
    });
}
