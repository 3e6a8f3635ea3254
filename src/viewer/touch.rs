//! What fingers on a screen mean: one orbits or taps, and two pan and zoom.

use glam::Vec2;
use winit::event::TouchPhase;

/// In window heights: a finger that moves less far taps.
const TAP: f32 = 0.02;

/// Places and drags are in window heights from the window's middle, rightward and downward.
#[derive(Debug, PartialEq)]
pub enum Gesture {
    Tap(Vec2),
    Orbit(Vec2),
    /// The drag of the point between two fingers, and how many times farther apart they have come.
    Pinch(Vec2, f32),
}

#[derive(Default)]
pub struct Fingers {
    /// Each one's id and place, in the order they landed.
    down: Vec<(u64, Vec2)>,
    /// How far they have moved since the first landed; infinite once there have been two.
    dragged: f32,
}

impl Fingers {
    /// A finger whose landing was left out is ignored.
    pub fn take(&mut self, id: u64, phase: TouchPhase, place: Vec2) -> Option<Gesture> {
        if phase == TouchPhase::Started {
            self.down.retain(|&(own, _)| own != id);
            self.dragged = if self.down.is_empty() { 0.0 } else { f32::INFINITY };
            self.down.push((id, place));
            return None;
        }
        let index = self.down.iter().position(|&(own, _)| own == id)?;
        if phase != TouchPhase::Moved {
            self.down.remove(index);
            return (phase == TouchPhase::Ended && self.dragged < TAP).then_some(Gesture::Tap(place));
        }
        let before = std::mem::replace(&mut self.down[index].1, place);
        self.dragged += place.distance(before);
        match self.down[..] {
            [_] => Some(Gesture::Orbit(place - before)),
            [first, second] => {
                let apart = |place: Vec2| place.distance(if index == 0 { second.1 } else { first.1 }).max(TAP);
                Some(Gesture::Pinch((place - before) / 2.0, apart(place) / apart(before)))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use TouchPhase::*;

    use super::*;

    fn gestures(touches: &[(u64, TouchPhase, f32)]) -> Vec<Gesture> {
        let mut fingers = Fingers::default();
        touches.iter().filter_map(|&(id, phase, x)| fingers.take(id, phase, Vec2::X * x)).collect()
    }

    #[test]
    fn one_finger_taps_unless_it_is_dragged_or_cancelled() {
        assert_eq!(gestures(&[(7, Started, 0.25), (7, Ended, 0.25)]), [Gesture::Tap(Vec2::X * 0.25)]);
        assert_eq!(gestures(&[(7, Started, 0.0), (7, Moved, 0.5), (7, Ended, 0.5)]), [Gesture::Orbit(Vec2::X * 0.5)]);
        assert_eq!(gestures(&[(7, Started, 0.0), (7, Cancelled, 0.0), (8, Moved, 0.5), (8, Ended, 0.5)]), []);
    }

    #[test]
    fn two_fingers_pinch_and_never_tap() {
        let touches = [(1, Started, 0.0), (2, Started, 0.25), (2, Moved, 0.75), (1, Ended, 0.0), (2, Ended, 0.75)];
        assert_eq!(gestures(&touches), [Gesture::Pinch(Vec2::X * 0.25, 3.0)]);
    }
}
