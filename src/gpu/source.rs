//! A kernel's entry point, which calls its function for each index of its domain.

use super::{
    kernel::{Domain, Kernel},
    link::link,
};
use crate::layout::*;

/// The threads of a workgroup that may take several colours, or rounds of bidding, with a barrier between.
pub const LARGE_WORKGROUP: u32 = 256;

impl Kernel {
    pub fn entry_point(self) -> &'static str {
        if self.domain() == Domain::Own { self.function() } else { "main" }
    }

    /// The threads in a workgroup of a generated entry point.
    pub fn workgroup(self) -> u32 {
        if matches!(self.domain(), Domain::Colour | Domain::Queue) { LARGE_WORKGROUP } else { 64 }
    }

    /// The pipeline constants of its variant for a world with these features.
    pub fn constants(self, features: u32) -> Vec<(&'static str, f64)> {
        let chosen = FEATURES.iter().filter(|(_, bit)| self.features() & bit != 0);
        chosen.map(|&(name, bit)| (name, f64::from(features & bit != 0))).collect()
    }

    pub fn source(self) -> Result<String, String> {
        link(self.file(), &self.main(), self.entry_point())
    }

    /// Each thread strides on, so the host's guess at a count changes the speed and never the result.
    fn main(self) -> String {
        let (function, workgroup) = (self.function(), self.workgroup());
        let each = |first: &str, end: &str, arguments: &str| {
            format!(
                "let end = flag(plan.failed == 0u, {end});
                for (var i = {first} + thread.x; i < end; i += groups.x * {workgroup}u) {{ {function}({arguments}); }}"
            )
        };
        let below = |end: &str| each("0u", end, "i");
        let or_tracked = |end: &str, field: &str| {
            let index = format!("select(i, tracked[flag(pass_index > 0u, i)].{field}, pass_index > 0u)");
            each("0u", &format!("select({end}, plan.tracked, pass_index > 0u)"), &index)
        };
        let body = match self.domain() {
            Domain::Slots => below("params.slots"),
            Domain::Buckets => below("max(capacities.buckets, params.slots) + 1u"),
            Domain::Entries => below("plan.moving"),
            Domain::SolverBodies => each("1u", "plan.moving + 1u", "i"),
            Domain::Pairs => below("plan.pairs"),
            Domain::OldPairs => below("plan.old_pairs"),
            Domain::Contacts => below("plan.segments[DORMANT].y"),
            Domain::Overflow => each("plan.segments[OVERFLOW_COLOUR].x", "plan.segments[OVERFLOW_COLOUR].y", "i"),
            Domain::SplitBodies => below("plan.split_bodies"),
            Domain::Tracked => below("plan.tracked"),
            Domain::PairsOrTracked => or_tracked("plan.pairs", "pair"),
            Domain::ContactsOrTracked => or_tracked("plan.segments[DORMANT].y", "at"),
            Domain::Trees => below("params.trees"),
            Domain::Particles => below("plan.particles"),
            Domain::OldParticles => below("plan.old_particles"),
            Domain::Unsorted => below("flag(plan.resting == 0u, plan.old_particles)"),
            Domain::RestingParticles => below("flag(plan.resting == BEGAN_RESTING, plan.old_particles)"),
            Domain::RestingContacts => {
                below("flag(plan.resting == BEGAN_RESTING, max(plan.old_neighbours, plan.old_body_contacts))")
            }
            Domain::Runs => below("(plan.old_particles + PARTICLE_RUN - 1u) / PARTICLE_RUN"),
            Domain::LoadGroups => below("flag(plan.old_particles > 0u, LOAD_GROUPS)"),
            Domain::OldMembers => below("flag(plan.resting == 0u, plan.old_members)"),
            Domain::Cells => below("flag(plan.resting == 0u, plan.particle_buckets + TILE_CELLS + 1u)"),
            Domain::OldBodyContacts => below("plan.old_body_contacts"),
            Domain::GaugeSums => below("2u * params.gauged"),
            Domain::BodyContacts => below("plan.body_contacts"),
            Domain::Joints => below("params.joints"),
            Domain::Watched => below("params.watched_bodies + params.watched_joints"),
            Domain::Items => below("capacities.items"),
            // A dispatch of one workgroup takes all the rounds from `pass_index` on.
            // FXC refuses the barrier if the inner loop reads the outer one's counter.
            Domain::Queue => format!(
                "for (var taken = 0u;; taken++) {{
                    let bidding = pass_index + taken;
                    {}
                    if taken >= flag(groups.x == 1u, COLOUR_ROUNDS - pass_index) {{ break; }}
                    storageBarrier();
                }}",
                each("0u", "atomicLoad(&counters.queued)", "i, bidding")
            ),
            // Wide and narrow colours run the same compiled code, so the host's choice changes no rounding.
            Domain::Colour => format!(
                "var left = plan.busy_colours & (select(NONE, 1u, pass_index < capacities.wide_colours) << pass_index);
                loop {{
                    let span = plan.segments[firstTrailingBit(left) % COLOURS];
                    {}
                    left &= left - 1u;
                    if left == 0u {{ break; }}
                    storageBarrier();
                }}",
                each("span.x", "flag(left != 0u, span.y)", "i")
            ),
            Domain::Own => return String::new(),
        };
        let file = self.file().replace('/', "::");
        format!(
            "import package::{{core::buffers::{{counters, tracked}}, {file}::{function}}};
            @compute @workgroup_size({workgroup})
            fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {{
                {body}
            }}"
        )
    }
}
