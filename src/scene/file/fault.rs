//! Mistakes in a scene file, and how they are shown.

use super::SceneFile;
use crate::Error;

/// Characters of a line shown on each side of a mistake.
const CONTEXT: usize = 100;

pub type Result<T> = std::result::Result<T, Fault>;

/// Where a key or value was written.
#[derive(Clone, Copy)]
pub enum Place {
    /// Bytes into the text.
    Text(usize),
    /// Which override.
    Override(usize),
}

pub enum Fault {
    Mistake(Place, String),
    /// The file is sound, and the machine could not load it.
    Machine(Error),
}

impl Place {
    pub fn fault(self, problem: impl Into<String>) -> Fault {
        Fault::Mistake(self, problem.into())
    }
}

impl Fault {
    pub fn explain(self, file: &SceneFile) -> Error {
        let (name, place, problem) = match self {
            Self::Mistake(place, problem) => (&file.name, place, problem),
            Self::Machine(error) => return error,
        };
        Error::File(match place {
            Place::Text(offset) => {
                let (line, excerpt) = line_at(&file.text, offset);
                format!("{name}:{line}: {problem}\n{line:>5} | {excerpt}")
            }
            Place::Override(number) => {
                let change = &file.overrides[number];
                format!("{name}: {problem}\n  set | {}={}", change.path, change.value)
            }
        })
    }
}

/// The number of the line that holds `offset`, and as much of it as fits a message.
fn line_at(text: &str, offset: usize) -> (usize, String) {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let in_line = |character: &char| *character != '\n';
    let left: Vec<_> = before.chars().rev().take_while(in_line).take(CONTEXT).collect();
    let right = after.chars().take_while(in_line).take(CONTEXT);
    let excerpt: String = left.into_iter().rev().chain(right).map(|c| if c.is_control() { ' ' } else { c }).collect();
    (before.matches('\n').count() + 1, excerpt.trim().into())
}
