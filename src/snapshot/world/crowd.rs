//! A saved crowd. Its agents are among the particles.

use glam::{DVec3, IVec2, Vec2};

use super::saved;
use crate::{
    Crowd, Result,
    layout::NONE,
    navigation::{
        Lattice,
        field::Field,
        floor::{Build, Floor},
        traffic::Traffic,
    },
    scene::{check::Check, limits},
    snapshot::stored::{Listed, columns, ensure, mirror},
    world::{
        bodies::registry::Registry,
        crowd::{CrowdState, Routes},
        particles::families::Families,
        queries::Asked,
    },
};

mirror! {
    CrowdState as CrowdStateForm {
        definition: Crowd, members: Vec<(u32, u64)>, arrived: u64, last_arrival: u64,
        #[serde(rename = "survey")]
        query_batch: Asked,
    } without { routes = None, };
    Lattice as LatticeForm { corner: Vec2, cell: f32, size: IVec2, origin: DVec3, };
    Build as BuildForm { radius: f32, height: f32, mask: u32, };
    Traffic as TrafficForm { rubble: Vec<u8>, jams: Vec<u8>, };
}

impl Listed for Vec<u8> {}
impl Listed for Vec<u32> {}

columns! {
    /// The height is zero unless it is `open`.
    CellRow as CellColumns { open: u8, height: f32, cost: f32, nearest: u32, }
}

saved! {
    /// The floor is kept, since it may be of statics that have since moved. The flow fields follow from it.
    People as PeopleForm {
        #[serde(rename = "throng")]
        crowd_state: CrowdState,
        lattice: Lattice,
        build: Build,
        cells: Vec<CellRow>,
        goal_cells: Vec<Vec<u32>>,
        outdated: bool,
        traffic: Traffic,
        /// The goals of each field.
        fields: Vec<Vec<u8>>,
    }
}

impl People {
    pub fn new(crowd_state: &CrowdState, static_changes: u64) -> Option<Self> {
        let Routes { floor: Floor { lattice, heights, costs, nearest, goals, build }, statics, traffic, fields } =
            crowd_state.routes.as_ref()?;
        let cell = |cell: usize| {
            let open = !heights[cell].is_nan();
            let height = if open { heights[cell] } else { 0.0 };
            CellRow { open: open.into(), height, cost: costs[cell], nearest: nearest[cell] }
        };
        let (definition, members) = (crowd_state.definition.clone(), crowd_state.members.clone());
        Some(Self {
            crowd_state: CrowdState {
                definition,
                members,
                query_batch: Asked(crowd_state.query_batch.0.clone()),
                routes: None,
                ..*crowd_state
            },
            lattice: *lattice,
            build: *build,
            cells: (0..heights.len()).map(cell).collect(),
            goal_cells: goals.iter().map(|cells| cells.iter().map(|&cell| cell as u32).collect()).collect(),
            outdated: *statics != static_changes,
            traffic: traffic.clone(),
            fields: fields.iter().map(|Field { goals, words: _, reaches: _ }| goals.clone()).collect(),
        })
    }

    /// `registry` has its statics, and is told if they have changed since the floor was found.
    pub fn restore(self, registry: &mut Registry, families: &Families, steps: u64) -> Result<CrowdState> {
        self.validate_floor()?;
        self.validate_groups(families, steps)?;
        let Self { crowd_state, lattice, build, cells, goal_cells, outdated, traffic, fields } = self;
        let floor = Floor {
            lattice,
            heights: cells.iter().map(|cell| if cell.open != 0 { cell.height } else { f32::NAN }).collect(),
            costs: cells.iter().map(|cell| cell.cost).collect(),
            nearest: cells.iter().map(|cell| cell.nearest).collect(),
            goals: goal_cells.iter().map(|cells| cells.iter().map(|&cell| cell as usize).collect()).collect(),
            build,
        };
        let fields = Field::for_goals(&floor, &traffic, fields)?;
        let routes = Some(Routes { floor, statics: registry.static_changes, traffic, fields });
        registry.static_changes += u64::from(outdated);
        Ok(CrowdState { routes, ..crowd_state })
    }

    fn validate_floor(&self) -> Result<()> {
        let (Lattice { corner, cell, size, origin }, count) = (self.lattice, self.cells.len());
        let check = Check::new("crowd", "");
        check.within("cell", cell, 0.02..=10.0)?;
        check.vector("corner", corner.extend(0.0), 4.0 * limits::COORDINATE)?;
        check.vector("origin", origin, 2.0 * limits::COORDINATE)?;
        check.within("radius", self.build.radius, 0.0..=1.0)?;
        check.within("height", self.build.height, 0.0..=10.0)?;
        let sized = size.min_element() > 0 && size.as_u64vec2().element_product() == count as u64;
        let costed = [&self.traffic.rubble, &self.traffic.jams].iter().all(|list| [0, count].contains(&list.len()));
        ensure(sized && costed, "the cells of the crowd's floor are miscounted")?;
        let near = self.cells.iter().map(|cell| &cell.nearest).filter(|&&cell| cell != NONE);
        let known = near.chain(self.goal_cells.iter().flatten()).all(|&cell| (cell as usize) < count);
        ensure(known && self.cells.iter().all(|cell| (1.0..1e6).contains(&cell.cost)), "a cell is out of range")
    }

    fn validate_groups(&self, families: &Families, steps: u64) -> Result<()> {
        let CrowdState { definition: crowd, members, .. } = &self.crowd_state;
        crowd.validate()?;
        let known = self.fields.iter().flatten().all(|&goal| usize::from(goal) < crowd.goals.len());
        let counted = self.goal_cells.len() == crowd.goals.len() && members.len() == crowd.groups.len();
        ensure(known && counted && self.fields.len() <= members.len() + 1, "the crowd is miscounted")?;
        for (group, &(family, added_at)) in crowd.groups.iter().zip(members) {
            let goals = crowd.goals_named(&group.goals, group.check())?;
            let lineage = families.get(family).filter(|lineage| lineage.definition.stretch() > 0.0);
            let routed = lineage.is_some_and(|lineage| self.fields.get(lineage.field as usize) == Some(&goals));
            ensure(routed && added_at <= steps, "a group has the wrong family, field or age")?;
        }
        Ok(())
    }
}

/// Checks that each family of agents is a group's.
pub fn validate_walkers(families: &Families, crowd_state: Option<&CrowdState>) -> Result<()> {
    let mut walkers = families.iter().filter(|(_, lineage)| lineage.definition.stretch() > 0.0);
    let is_member =
        |family| crowd_state.iter().flat_map(|crowd_state| &crowd_state.members).any(|&(member, _)| member == family);
    ensure(walkers.all(|(family, _)| is_member(family)), "an agent is of no group")
}
