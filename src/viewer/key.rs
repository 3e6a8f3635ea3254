//! The keys that a game can read.

use glam::Vec2;
use winit::keyboard::KeyCode;

/// Declares `Key`, with the codes of each.
macro_rules! keys {
    ($($key:ident: $($code:ident)|+,)*) => {
        /// A key or a mouse button, as a game reads it. Names are of places on a US keyboard, whatever the layout. The keypad
        /// counts as the keys with the same signs, and Esc always closes the window.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Key {
            $(#[doc = concat!($("`", stringify!($code), "` "),+)] $key,)*
            /// The mouse's left button.
            MouseLeft,
            /// Its right button.
            MouseRight,
            /// Its middle button.
            MouseMiddle,
        }

        impl Key {
            pub(super) fn of(code: KeyCode) -> Option<Self> {
                match code {
                    $($(KeyCode::$code)|+ => Some(Self::$key),)*
                    _ => None,
                }
            }
        }
    };
}

keys! {
    Up: ArrowUp, Down: ArrowDown, Left: ArrowLeft, Right: ArrowRight, W: KeyW, A: KeyA, S: KeyS, D: KeyD, Q: KeyQ,
    E: KeyE, Space: Space, Enter: Enter | NumpadEnter, Shift: ShiftLeft | ShiftRight,

    B: KeyB, C: KeyC, F: KeyF, G: KeyG, H: KeyH, I: KeyI, J: KeyJ, K: KeyK, L: KeyL, M: KeyM, N: KeyN, O: KeyO,
    P: KeyP, R: KeyR, T: KeyT, U: KeyU, V: KeyV, X: KeyX, Y: KeyY, Z: KeyZ, Digit0: Digit0 | Numpad0,
    Digit1: Digit1 | Numpad1, Digit2: Digit2 | Numpad2, Digit3: Digit3 | Numpad3, Digit4: Digit4 | Numpad4,
    Digit5: Digit5 | Numpad5, Digit6: Digit6 | Numpad6, Digit7: Digit7 | Numpad7, Digit8: Digit8 | Numpad8,
    Digit9: Digit9 | Numpad9, F1: F1, F2: F2, F3: F3, F4: F4, F5: F5, F6: F6, F7: F7, F8: F8, F9: F9, F10: F10,
    F11: F11, F12: F12, Tab: Tab, Backspace: Backspace, Control: ControlLeft | ControlRight,
    Alt: AltLeft | AltRight, Insert: Insert, Delete: Delete, Home: Home, End: End, PageUp: PageUp,
    PageDown: PageDown, Backquote: Backquote, Minus: Minus | NumpadSubtract, Equal: Equal | NumpadAdd,
    BracketLeft: BracketLeft, BracketRight: BracketRight, Backslash: Backslash, Semicolon: Semicolon, Quote: Quote,
    Comma: Comma, Period: Period | NumpadDecimal, Slash: Slash | NumpadDivide,
}

impl Key {
    /// Whether the viewer leaves it to any game, and not only to one that takes all input.
    pub(super) fn is_for_games(self) -> bool {
        self as u32 <= Self::Shift as u32
    }
}

/// A bit for each [`Key`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Keys(u128);

impl Keys {
    pub fn has(self, key: Key) -> bool {
        self.0 >> key as u32 & 1 != 0
    }

    pub fn with(self, key: Key, present: bool) -> Self {
        Self(self.0 & !(1 << key as u32) | u128::from(present) << key as u32)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// 1 if any of `more` is in it, less 1 if any of `less` is.
    pub fn axis(self, less: &[Key], more: &[Key]) -> f32 {
        let any = |keys: &[Key]| f32::from(keys.iter().any(|&key| self.has(key)));
        any(more) - any(less)
    }

    pub fn stick(self) -> Vec2 {
        use Key::*;
        Vec2::new(self.axis(&[Left, A], &[Right, D]), self.axis(&[Down, S], &[Up, W]))
    }
}

/// What is down, and what has changed since the last step. A tap between two steps is both pressed and released.
#[derive(Debug, Default)]
pub struct Keyboard {
    pub held: Keys,
    pub pressed: Keys,
    pub released: Keys,
}

impl Keyboard {
    /// Makes these the keys that are down.
    pub fn hold(&mut self, keys: Keys) {
        self.pressed.0 |= keys.0 & !self.held.0;
        self.released.0 |= self.held.0 & !keys.0;
        self.held = keys;
    }

    pub fn forget_changes(&mut self) {
        *self = Self { held: self.held, ..Self::default() };
    }
}
