//! A saved crowd. Its agents are among the particles.

use std::collections::BTreeSet;

use glam::Vec3;

use super::{routes::SavedRoutes, saved};
use crate::{
    BodyId, Crowd, Result,
    backend::ParticleBuffers,
    layout::Agent,
    navigation::ground::Build,
    snapshot::stored::{Listed, columns, ensure, mirror},
    world::{
        bodies::registry::Registry,
        context::Context,
        crowd::{Crossings, CrowdState, Routes},
        particles::families::Families,
        queries::Asked,
    },
};

mirror! {
    CrowdState as CrowdStateForm {
        definition: Crowd, members: Vec<(u32, u64)>, arrived: u64, last_arrival: u64,
        #[serde(rename = "survey")]
        query_batch: Asked,
        #[serde(default)]
        target_batch: Asked,
        #[serde(default)]
        crossings: Vec<Crossings>,
        #[serde(default)]
        touching: BTreeSet<(BodyId, BodyId)>,
        #[serde(default)]
        source_sites: Vec<Vec<Vec3>>,
    } without { routes = Routes::default(), edits = Default::default(), };
    Crossings as CrossingsForm { forward: u64, backward: u64, first: u64, last: u64, };
}

impl Listed for Crossings {}
impl Listed for Vec<Vec3> {}

columns! {
    /// The fields are as in `Agent`.
    AgentRow as AgentColumns {
        way: Vec3, turn: f32, veer: f32, urge: f32, stays_by: u32, pace: f32, delay: u32, own_field: u32, arrivals: u32,
    }
}

saved! {
    /// A file with no `routes` has its floor in another form, which is passed over. They are then found afresh.
    People as PeopleForm {
        #[serde(rename = "throng")]
        crowd_state: CrowdState,
        #[serde(default)]
        routes: Option<SavedRoutes>,
        #[serde(default)]
        agents: Option<Vec<AgentRow>>,
    }
}

impl People {
    /// Of a crowd whose edits have been sent.
    pub fn new(crowd: &CrowdState, agents: &[Agent], static_changes: u64) -> Self {
        let row = |&Agent { way, turn, veer, urge, stays_by, pace, delay, own_field, arrivals, reached: _ }: &Agent| {
            AgentRow { way, turn, veer, urge, stays_by, pace, delay, own_field, arrivals }
        };
        Self {
            crowd_state: CrowdState {
                definition: crowd.definition.clone(),
                members: crowd.members.clone(),
                crossings: crowd.crossings.clone(),
                touching: crowd.touching.clone(),
                query_batch: Asked(crowd.query_batch.0.clone()),
                target_batch: Asked(crowd.target_batch.0.clone()),
                source_sites: crowd.source_sites.clone(),
                routes: Routes::default(),
                edits: Default::default(),
                ..*crowd
            },
            routes: Some(SavedRoutes::new(&crowd.routes, static_changes)),
            agents: Some(agents.iter().map(row).collect()),
        }
    }

    /// `registry` has its statics, and is told if they have changed since the floors were found.
    pub fn restore(
        self,
        registry: &mut Registry,
        families: &Families,
        context: &Context,
        all: &mut ParticleBuffers,
    ) -> Result<CrowdState> {
        let Self { crowd_state: mut crowd, routes, agents } = self;
        crowd.definition.validate()?;
        let Crowd { groups, lines, .. } = &crowd.definition;
        let counted = crowd.members.len() == groups.len() && crowd.crossings.len() == lines.len();
        ensure(counted && crowd.source_sites.len() <= groups.len(), "the crowd is miscounted")?;
        ensure(
            crowd.source_sites.iter().flatten().all(|site| site.abs().max_element() < 1e6),
            "a source is out of reach",
        )?;
        let is_routed = routes.is_some();
        if let Some(routes) = routes {
            crowd.routes = routes.restore(&crowd.definition, registry, context.origin)?;
        }
        let field = |index: u32| crowd.routes.fields.get(index as usize).filter(|field| !field.words.is_empty());
        for (group, &(family, added_at)) in groups.iter().zip(&crowd.members) {
            let lineage = families.get(family).filter(|lineage| lineage.definition.stretch() > 0.0);
            let floor = lineage.and_then(|lineage| Some(&crowd.routes.floors[field(lineage.field)?.floor as usize]));
            let has_floor = !is_routed || floor.is_some_and(|floor| floor.build == Build::of(group));
            ensure(
                lineage.is_some() && has_floor && added_at <= context.steps,
                "a group has the wrong family, field or age",
            )?;
        }
        let agent = |AgentRow { way, turn, veer, urge, stays_by, pace, delay, own_field, arrivals }| {
            let is_led = own_field == 0 || field(own_field - 1).is_some_and(|field| field.is_personal);
            ensure(is_led && (0.0..=2.0).contains(&turn) && way.length() < 1.01, "a person is out of range")?;
            Ok(Agent { way, turn, veer, urge, stays_by, pace, delay, own_field, arrivals, reached: 0 })
        };
        all.old_agents = agents.into_iter().flatten().map(agent).collect::<Result<_>>()?;
        all.old_agents.resize(if groups.is_empty() { 0 } else { all.old_particles.len() }, Agent::default());
        all.has_agents = !groups.is_empty();
        Ok(crowd)
    }
}

/// Checks that each family of agents is a group's.
pub fn validate_walkers(families: &Families, crowd_state: Option<&CrowdState>) -> Result<()> {
    let mut walkers = families.iter().filter(|(_, lineage)| lineage.definition.stretch() > 0.0);
    let is_member =
        |family| crowd_state.iter().flat_map(|crowd_state| &crowd_state.members).any(|&(member, _)| member == family);
    ensure(walkers.all(|(family, _)| is_member(family)), "an agent is of no group")
}
