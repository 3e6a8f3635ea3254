//! The forms of a crowd's definition.

use std::sync::Arc;

use glam::DVec2;
use serde_bytes::ByteBuf;

use super::{
    library::{Library, Shelves},
    stored::{Listed, Stored, mirror, pack, unpack, variants},
};
use crate::{
    Area, Crowd, FlowLine, Goal, Group, Result, Stair, Storey,
    scene::crowd::{Place, Start},
};

mirror! {
    Crowd as CrowdForm {
        walkable: Option<Area>, wall_height: f32, cell: Option<f32>, level: Option<f64>, goals: Vec<Goal>,
        groups: Vec<Group>,
        #[serde(default)]
        storeys: Vec<Storey>,
        #[serde(default)]
        stairs: Vec<Stair>,
        #[serde(default)]
        lines: Vec<FlowLine>,
    };
    Group as GroupForm {
        name: Arc<str>, start: Start, goals: Vec<Arc<str>>, speed: f32, speed_sd: f32, radius: f32, height: f32,
        mass: f32, color: [f32; 3], layers: u32, mask: u32,
        #[serde(default)]
        storey: Option<Arc<str>>,
        #[serde(default)]
        delay: (f64, f64),
    } unchecked { flow: Option<(f64, f64, Option<f64>)>, };
    Storey as StoreyForm { name: Arc<str>, elevation: f64, walkable: Option<Area>, };
    Stair as StairForm {
        name: Arc<str>, from: Arc<str>, to: Arc<str>, foot: [DVec2; 2], head: [DVec2; 2], speed_up: f32, speed_down: f32,
    };
    FlowLine as LineForm { name: Arc<str>, ends: [DVec2; 2], storey: Option<Arc<str>>, };
}

/// Its name, its area, what it follows, its storey, and whether people stay. A file may end it after the area.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct GoalForm(
    <Arc<str> as Stored>::Form,
    Option<<Area as Stored>::Form>,
    #[serde(default)] Option<(<Arc<str> as Stored>::Form, f32)>,
    #[serde(default)] Option<<Arc<str> as Stored>::Form>,
    #[serde(default)] bool,
);

impl Stored for Goal {
    type Form = GoalForm;

    fn store(&self, library: &mut Library) -> GoalForm {
        let Self { name, place, storey, stay } = self;
        let (area, follow) = match place {
            Place::Area(area) => (Some(area.store(library)), None),
            Place::Follow(target, radius) => (None, Some((target.store(library), *radius))),
        };
        GoalForm(name.store(library), area, follow, storey.store(library), *stay)
    }

    fn load(GoalForm(name, area, follow, storey, stay): GoalForm, shelves: &Shelves) -> Result<Self> {
        let place = match follow {
            Some((target, radius)) => Place::Follow(Stored::load(target, shelves)?, radius),
            None => Place::Area(Area::load(area.unwrap_or_default(), shelves)?),
        };
        Ok(Self { name: Stored::load(name, shelves)?, place, storey: Stored::load(storey, shelves)?, stay })
    }
}

variants! {
    Start as StartForm {
        Within { 0 => area: Area, 1 => count: u32 },
        At { 0 => positions: Arc<[DVec2]> },
    }
}

impl Listed for Goal {}
impl Listed for Group {}
impl Listed for Storey {}
impl Listed for Stair {}
impl Listed for FlowLine {}

impl Stored for Arc<[DVec2]> {
    type Form = ByteBuf;

    fn store(&self, _: &mut Library) -> ByteBuf {
        pack(self.iter().copied())
    }

    fn load(form: ByteBuf, _: &Shelves) -> Result<Self> {
        unpack(form).map(Self::from)
    }
}

impl Stored for Area {
    /// Polygons, of rings, of points.
    type Form = Vec<Vec<ByteBuf>>;

    fn store(&self, _: &mut Library) -> Self::Form {
        self.0.iter().map(|rings| rings.iter().map(|ring| pack(ring.iter().copied())).collect()).collect()
    }

    fn load(form: Self::Form, _: &Shelves) -> Result<Self> {
        Self::new(form.into_iter().map(|rings| rings.into_iter().map(unpack).collect()).collect::<Result<_>>()?)
    }
}
