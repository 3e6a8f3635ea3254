//! What `verify` found.

use std::fmt;

use crate::BodyId;

/// A stage with a larger share of borderline items than this, and more than `FEW` of them, was hardly checked.
const MOST_BORDERLINE: f64 = 0.1;
const FEW: u64 = 5;

/// What [`verify`](crate::verify) found.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Report {
    /// The stages that ran, with `spawns`, `edits` and `queries`, in the order that they first did.
    pub stages: Vec<StageReport>,
    /// The first result beyond its tolerance. The backends agree if there is none, and no [`doubt`](Self::doubt).
    pub first_difference: Option<Difference>,
}

/// One stage's results over all steps.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StageReport {
    /// The stage.
    pub name: &'static str,
    /// How many bodies, particles, pairs, joints, events or hits were compared.
    pub compared: u64,
    /// How many more were left out, because a rounding error alone changes them.
    pub borderline: u64,
    /// The largest error, relative to the item's own scale. A difference in a whole number counts as 1.
    pub max_error: f32,
    /// The largest error allowed.
    pub tolerance: f32,
}

/// Where the backends first differ.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Difference {
    /// The step, counted from 1. What is done between steps belongs to the next.
    pub step: u64,
    /// The stage.
    pub stage: &'static str,
    /// The body, or the owner of the pair.
    pub body: BodyId,
    /// What each backend gave.
    pub detail: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { step, stage, body, detail } = self;
        write!(formatter, "step {step}, stage {stage}, body {}: {detail}", body.to_bits())
    }
}

impl Report {
    /// Why finding no difference shows too little: nothing was compared, or a stage had too many borderline items.
    pub fn doubt(&self) -> Option<String> {
        if self.stages.iter().all(|stage| stage.compared == 0) {
            return Some("there was nothing to compare".into());
        }
        self.stages.iter().find_map(|&StageReport { name, compared, borderline, .. }| {
            let all = compared + borderline;
            let too_many =
                compared == 0 && borderline > 0 || borderline > FEW.max((MOST_BORDERLINE * all as f64) as u64);
            too_many
                .then(|| format!("{borderline} of the {all} results of {name} were too near a threshold to compare"))
        })
    }

    pub(super) fn stage(&mut self, (name, tolerance): (&'static str, f32)) -> &mut StageReport {
        let index = self.stages.iter().position(|known| known.name == name).unwrap_or_else(|| {
            self.stages.push(StageReport { name, compared: 0, borderline: 0, max_error: 0.0, tolerance });
            self.stages.len() - 1
        });
        &mut self.stages[index]
    }
}
