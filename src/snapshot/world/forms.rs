//! The forms of the parts of a world that are stored just as they are.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, OnceLock},
};

use glam::{DVec2, DVec3, Quat, Vec3};

use crate::{
    Body, BodyId, Emitter, Gauge, Particles, Result, Zone, ZoneId,
    layout::RawHit,
    scene::{ActionKind, Sizes},
    snapshot::{
        library::{Library, Shelves},
        stored::{Listed, Stored, mirror, variants},
    },
    world::{
        Occupant,
        emitters::Source,
        gauges::GaugeState,
        particles::{
            families::{Families, Lineage},
            load::LoadWatch,
            zones::ZoneMembers,
        },
        queries::Asked,
        scale::Scale,
        timeline::Timeline,
    },
};

mirror! {
    Scale as ScaleForm {
        least_inner: f32, commonest: (f32, u64), stiffening: f32,
        #[serde(default)]
        loaded: u32,
        #[serde(default)]
        substep: f32,
    };
    LoadWatch as LoadForm { asked: Asked, heavy: u32, light: (u32, u32), crushed: (u32, u32), };
    GaugeState as GaugeStateForm {
        definition: Gauge, since: u64, total: [DVec3; 2], last_step: [DVec3; 2], from_particles: [DVec3; 2],
    };
    ZoneMembers as MembersForm {
        inside: BTreeMap<(BodyId, ZoneId), bool>, counts: BTreeMap<ZoneId, (Arc<str>, u64)>, in_use: bool,
        #[serde(default)]
        people: BTreeMap<ZoneId, u64>,
    };
    // Of those that are left out, two are fields of the saved world itself, and the last follows from `deaths`.
    Timeline as TimelineForm {
        #[serde(rename = "deeds")]
        actions: BTreeMap<u64, Vec<ActionKind>>,
        deaths: BTreeMap<u64, Vec<BodyId>>,
        #[serde(default)]
        shatters: BTreeMap<(u64, BodyId), f32>,
    } without { prepared = None, owed = 0.0, ends = BTreeMap::new(), };
    Source as SourceForm { definition: Emitter, position: DVec3, added_at: u64, family: u32, #[serde(default)] retimed: Option<DVec2>, };
    Lineage as LineageForm {
        number: u64, definition: Arc<Particles>, body: Arc<Body>, seed: u32, born: u64, first_alive: u64,
        deaths: VecDeque<(u64, u64)>, ids: BTreeMap<u64, u64>, open: bool, field: u32,
    };
    Families as FamiliesForm {
        lineages: Vec<Option<Lineage>>, numbered: u64, sizes: Sizes,
    } without { changed = true, buried = VecDeque::new(), };
    // Only the order of a query batch's hits depends on their parts.
    RawHit as SightingForm {
        point: Vec3, distance: f32, normal: Vec3, probe: u32, position: Vec3, slot: u32, rotation: Quat,
        velocity: Vec3,
    } without { part = 0, };
}

variants! {
    Occupant as OccupantForm {
        Body { 0 => definition: Arc<Body> },
        Zone { 0 => definition: Arc<Zone> },
    }
}

impl Listed for Occupant {}
impl Listed for GaugeState {}

impl Stored for Sizes {
    type Form = Option<(f32, f32)>;

    fn store(&self, _: &mut Library) -> Self::Form {
        self.0
    }

    fn load(form: Self::Form, shelves: &Shelves) -> Result<Self> {
        Stored::load(form, shelves).map(Self)
    }
}

impl Stored for Asked {
    type Form = Option<Vec<(u64, SightingForm)>>;

    fn store(&self, library: &mut Library) -> Self::Form {
        self.0.get().map(|hits| hits.store(library))
    }

    fn load(form: Self::Form, shelves: &Shelves) -> Result<Self> {
        let hits = Option::<Vec<(BodyId, RawHit)>>::load(form, shelves)?;
        Ok(Self(Arc::new(hits.map_or_else(OnceLock::new, OnceLock::from))))
    }
}
