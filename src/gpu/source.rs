//! A kernel's whole WGSL: its own files, with the shared records, the uniforms and an entry point.

use super::kernel::{Domain, Kernel};
use crate::layout::*;

/// Contacts are stored in blocks of this many, row by row, so that neighbouring threads read neighbouring bytes.
pub const CONTACT_BLOCK: usize = 32;
pub const CONTACT_ROWS: usize = size_of::<Contact>() / 16;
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

    pub fn source(self) -> String {
        let files = self.files();
        let mut source = wgsl::declarations() + include_str!("../../shaders/common/uniforms.wgsl") + files;
        source.extend(FEATURES.iter().map(|(name, _)| format!("override {name}: bool = true;\n")));
        if files.contains("> geometry:") {
            source += &wgsl::geometry_loaders();
        }
        source + &contact_accessors(files) + &self.main()
    }

    /// Each thread strides on, so the host's guess at a count changes the speed and never the result.
    fn main(self) -> String {
        let (function, workgroup) = (self.function(), self.workgroup());
        let each = |first: &str, end: &str, more: &str| {
            format!(
                "let end = flag(plan.failed == 0u, {end});
                for (var i = {first} + thread.x; i < end; i += groups.x * {workgroup}u) {{ {function}(i{more}); }}"
            )
        };
        let below = |end: &str| each("0u", end, "");
        let body = match self.domain() {
            Domain::Slots => below("params.slots"),
            Domain::Counters => below("max(room.buckets, params.slots) + 1u"),
            Domain::Entries => below("plan.moving"),
            Domain::SolverBodies => each("1u", "plan.moving + 1u", ""),
            Domain::Pairs => below("plan.pairs"),
            Domain::OldPairs => below("plan.old_pairs"),
            Domain::Contacts => below("plan.segments[DORMANT].y"),
            Domain::Overflow => each("plan.segments[LEFTOVER].x", "plan.segments[LEFTOVER].y", ""),
            Domain::Hubs => below("plan.hubs"),
            Domain::Grains => below("plan.grains"),
            Domain::OldGrains => below("plan.old_grains"),
            Domain::Cells => below("plan.grain_buckets + 2u"),
            Domain::Walls => below("plan.walls"),
            Domain::Joints => below("params.joints"),
            Domain::Items => below("room.items"),
            // A dispatch of one workgroup takes all the rounds from `turn` on.
            Domain::Queue => format!(
                "for (var bidding = turn;; bidding++) {{
                    {}
                    if bidding >= flag(groups.x == 1u, COLOUR_ROUNDS) {{ break; }}
                    storageBarrier();
                }}",
                each("0u", "atomicLoad(&tally.queued)", ", bidding")
            ),
            // Wide and narrow colours run the same compiled code, so the host's choice changes no rounding.
            Domain::Colour => format!(
                "var left = plan.busy_colours & (select(NONE, 1u, turn < room.wide_colours) << turn);
                loop {{
                    let span = plan.segments[firstTrailingBit(left) % COLOURS];
                    {}
                    left &= left - 1u;
                    if left == 0u {{ break; }}
                    storageBarrier();
                }}",
                each("span.x", "flag(left != 0u, span.y)", "")
            ),
            Domain::Own => return String::new(),
        };
        format!(
            "@compute @workgroup_size({workgroup})
            fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {{
                {body}
            }}"
        )
    }
}

/// Functions that read and write whichever of `contacts` and `old_contacts` the files declare.
fn contact_accessors(files: &str) -> String {
    let record = wgsl::record("Contact");
    let place = |buffer: &'static str| {
        move |row: usize| {
            let (block, first) = (CONTACT_BLOCK, row * CONTACT_BLOCK);
            format!("{buffer}[at / {block}u * {}u + {first}u + at % {block}u]", block * CONTACT_ROWS)
        }
    };
    let mut code = String::new();
    if files.contains("> old_contacts:") {
        code += &record.loader("load_old_contact", place("old_contacts"));
    }
    if files.contains("> contacts:") {
        code += &record.loader("load_contact", place("contacts"));
    }
    if files.contains("read_write> contacts:") {
        let (impulses, rolling) = (std::mem::offset_of!(Contact, impulses) / 16, CONTACT_ROWS - 1);
        code += &record.storer("store_contact", 0..CONTACT_ROWS, place("contacts"));
        code += &record.storer("store_impulses", impulses..rolling, place("contacts"));
        code += &record.storer("store_rolling", rolling..CONTACT_ROWS, place("contacts"));
    }
    code
}
