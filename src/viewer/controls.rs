//! Which key does what.

use winit::{
    event::{KeyEvent, MouseButton},
    keyboard::{KeyCode, PhysicalKey},
};

use super::{capture::Saving, key::Key};
use crate::{Coloring, Overlay};

/// The keys, as the panel and the command line list them.
pub const CONTROLS: [(&str, &str); 19] = [
    ("drag", "orbit"),
    ("right drag", "pan"),
    ("wheel, + -", "zoom"),
    ("F", "frame the scene"),
    ("click", "inspect a thing"),
    ("Ctrl + drag", "carry a body"),
    ("B", "shoot a ball"),
    ("X", "blast at the pointer"),
    ("P", "pause"),
    ("N", "take one step"),
    (", .", "go back or forward"),
    ("T", "slow motion"),
    ("R", "reset"),
    ("C", "next colouring"),
    ("1 to 8", "overlays"),
    ("L", "next storey alone"),
    ("I M K", "save a picture, movie, snapshot"),
    ("H", "hide or show the panel"),
    ("Esc", "quit"),
];
/// What a game's keys do when there is no game.
pub const FREE_CONTROLS: [(&str, &str); 4] = [
    ("arrows", "orbit"),
    ("W A S D Q E", "fly; faster with Shift"),
    ("V", "drive a character, or let go"),
    ("Space", "pause"),
];

const DIGITS: [KeyCode; 8] = {
    use KeyCode::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8]
};
/// In the order of their keys.
pub const OVERLAYS: [(Overlay, &str); 8] = [
    (Overlay::Contacts, "contacts"),
    (Overlay::Cells, "cells"),
    (Overlay::Bounds, "bounds"),
    (Overlay::Flow, "flow"),
    (Overlay::Rays, "rays"),
    (Overlay::Paths, "paths"),
    (Overlay::Joints, "joints"),
    (Overlay::Stress, "stress"),
];
pub const COLORINGS: [(Coloring, &str); 5] = [
    (Coloring::Own, "own"),
    (Coloring::Material, "material"),
    (Coloring::Speed, "speed"),
    (Coloring::Sleep, "sleep"),
    (Coloring::Force, "contact force"),
];

/// Something that the user asks for, by key or from the panel.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Quit,
    Pause,
    Step,
    SlowMotion,
    Reset,
    Frame,
    /// In notches of a wheel.
    Zoom(f32),
    Panel,
    NextColoring,
    NextStorey,
    Toggle(Overlay),
    Shoot,
    Blast,
    Drive,
    /// To the checkpoint nearest to a step, or to the present one, and then so many further on.
    Scrub(Option<u64>, isize),
    Save(Saving),
    /// A built-in scene, or the one that the viewer was opened with.
    Pick(Option<&'static str>),
}

pub fn game_key(event: &KeyEvent) -> Option<Key> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    Key::of(code)
}

pub fn mouse_key(button: MouseButton) -> Option<Key> {
    match button {
        MouseButton::Left => Some(Key::MouseLeft),
        MouseButton::Right => Some(Key::MouseRight),
        MouseButton::Middle => Some(Key::MouseMiddle),
        _ => None,
    }
}

/// For a key that has gone down. Letters go by their place, as a game's do, so that no layout makes the two clash.
pub fn command(event: &KeyEvent) -> Option<Command> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    Some(match (code, event.logical_key.to_text()) {
        (_, Some("+" | "=")) => Command::Zoom(1.0),
        (_, Some("-")) => Command::Zoom(-1.0),
        (KeyCode::KeyN, _) => Command::Step,
        (KeyCode::Comma, _) => Command::Scrub(None, -1),
        (KeyCode::Period, _) => Command::Scrub(None, 1),
        _ if event.repeat => return None,
        (KeyCode::KeyB, _) => Command::Shoot,
        (KeyCode::Escape, _) => Command::Quit,
        (KeyCode::KeyP | KeyCode::Space, _) => Command::Pause,
        (KeyCode::KeyT, _) => Command::SlowMotion,
        (KeyCode::KeyR, _) => Command::Reset,
        (KeyCode::KeyF, _) => Command::Frame,
        (KeyCode::KeyH, _) => Command::Panel,
        (KeyCode::KeyC, _) => Command::NextColoring,
        (KeyCode::KeyL, _) => Command::NextStorey,
        (KeyCode::KeyX, _) => Command::Blast,
        (KeyCode::KeyI, _) => Command::Save(Saving::Picture),
        (KeyCode::KeyK, _) => Command::Save(Saving::Snapshot),
        (KeyCode::KeyM, _) => Command::Save(Saving::Movie),
        (KeyCode::KeyV, _) => Command::Drive,
        _ => Command::Toggle(OVERLAYS.get(DIGITS.iter().position(|&digit| digit == code)?)?.0),
    })
}
