//! Finds in the kernels' code what a software driver hides: data races, and decisions that two kernels could round
//! in different ways.

use std::collections::BTreeSet;

use naga::{AddressSpace, Expression, Function, Handle, Module, Statement, TypeInner, valid::ModuleInfo};

use crate::gpu::{
    kernel::{Kernel, Kernel::*},
    pipelines::parse,
};

/// Each buffer in which a kernel writes, without atomics, a field that it also touches at an index other than its
/// thread's own; and why no two threads meet there.
const SHARED: &[(&[Kernel], &[&str], &str)] = &[
    (&[SumBlocks], &["sums"], "one thread of a workgroup writes its sum"),
    (&[ScanBlocks], &["scanned"], "each thread has a stretch of its own"),
    (&[EditSome], &["bodies", "motions", "poses"], "the thread of a slot's first edit does them all"),
    (&[PlaceBodies], &["bodies", "motions", "poses"], "the host gives each its own slot"),
    (&[EditJoints], &["joints"], "the host sends one edit of a joint at a time"),
    (&[WriteGeometry], &["geometry"], OFFSET),
    (&[SpawnParticles, PlaceParticles], &["old_particles", "old_tags", "old_agents"], OFFSET),
    (&[FindRubble, FindJams, FindTargets, FindHits, FindOutOfBounds, SampleLoad, FindParticleHits], &["hits"], COUNTED),
    (&[FillGrid], &["grid"], COUNTED),
    (&[SearchMoving, SearchFixed, KeepSleeping, PairJoints], &["pairs"], COUNTED),
    (&[GroupPairs, KeepColours], &["scratch"], COUNTED),
    (&[PlaceContacts], &["split_bodies"], COUNTED),
    (&[ListContacts], &["contact_entries", "tracked_pairs"], COUNTED),
    (&[RenewManifolds], &["manifolds"], "a tracked pair is listed once"),
    (&[ClaimTrees], &["joints", "solver_velocities"], TREE),
    (&[SolveTrees], &["joints", "solver_velocities", "solver_poses", "solver_states", "tree_work"], TREE),
    (&[ListInstances, ListModels], &["instances"], COUNTED),
    (&[PosePeople], &["people"], COUNTED),
    (&[PlaceModels], &["model_starts"], "each thread has a run of models of its own"),
    (&[GatherWatched], &["watched_joints"], OFFSET),
    (&[RefitGrid], &["grid"], "a body has one entry, or an atomic counter gave it a new one"),
    (&[ReportShatters], &["events"], COUNTED),
    (
        &[ReportPairs, ReportLost, ReportAgents, ReportTouches, ReportGauges, ReportZones, ReportDeadMembers],
        &["events"],
        COUNTED,
    ),
    (&[GroupParticles], &["sort_items"], COUNTED),
    (&[FindNeighbours], &["neighbours", "work"], COUNTED),
    (&[OrderPairs], &["work"], "the particle that does not own a pair alone touches its link"),
    (&[SolvePairs, CopyParticles], &["neighbours_after"], OWNED),
    (&[RescalePairs], &["old_neighbours"], OWNED),
    (&[RescaleManifolds], &["fresh_manifolds"], "a manifold has one pair"),
    (&[ListBodyContacts], &["body_contacts"], COUNTED),
    (&[RankPairs], &["pairs"], RANKED),
    (&[RankParticles], &["particles", "tags", "work"], RANKED),
    (&[BidForColours], &["pairs"], "a pair is in the queue once"),
    (&[PlaceContacts], &["pairs"], "a pair has one owner"),
    (&[ListContacts], &["adjacency"], COLOURED),
    (&[Push, Relax], &["solver_velocities", "solver_poses", "solver_states"], COLOURED),
    (&[Push, Relax, PushOverflow, RelaxOverflow], &["joints"], "a joint has one manifold"),
    (&[GatherSplitBodies], &["solver_velocities", "solver_poses", "solver_states"], "a body has one record of sums"),
    (&[GatherImpulseSums], &["solver_velocities", "solver_states"], "a dynamic body has a solver index of its own"),
    (&[Rebound], &["motions"], "it writes dynamic bodies, and reads only those of others that are not"),
    (&[SettleBodyContacts, SolveBodyContacts], &["body_contacts"], FIRST),
    (&[SolveBodyContacts], &["particles_after"], FIRST),
];
const OFFSET: &str = "the index is the thread's own plus a constant";
const COUNTED: &str = "an atomic counter gave the place to one thread";
const OWNED: &str = "a pair of particles has one owner";
const RANKED: &str = "no two items have the same rank";
const COLOURED: &str = "manifolds of a colour share no dynamic body";
const TREE: &str = "a dynamic body or a joint is in one tree";
const FIRST: &str = "the thread of a particle's first body contact does them all";

/// A plain read or write of a storage buffer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    buffer: String,
    /// The fields that lead to it from the record, outermost first.
    fields: Vec<u32>,
    /// Whether it is at the index that the kernel's function was called with.
    is_own: bool,
    writes: bool,
}

struct Walk<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    accesses: BTreeSet<Access>,
    has_float_arithmetic: bool,
}

fn flattened<'a>(block: &'a naga::Block) -> Vec<&'a Statement> {
    let within = |statement: &'a Statement| match statement {
        Statement::Block(block) => flattened(block),
        Statement::If { accept, reject, .. } => [flattened(accept), flattened(reject)].concat(),
        Statement::Loop { body, continuing, .. } => [flattened(body), flattened(continuing)].concat(),
        Statement::Switch { cases, .. } => cases.iter().flat_map(|case| flattened(&case.body)).collect(),
        _ => vec![statement],
    };
    block.iter().flat_map(within).collect()
}

impl<'a> Walk<'a> {
    /// Goes through a kernel's function and all that it calls.
    fn of(module: &'a Module, info: &'a ModuleInfo, name: &str) -> Self {
        let mut walk = Self { module, info, accesses: BTreeSet::new(), has_float_arithmetic: false };
        match module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name)) {
            Some((handle, function)) => walk.visit(function, &info[handle], &[true, false]),
            None => {
                let index = module.entry_points.iter().position(|entry| entry.name == name).unwrap();
                if module.entry_points[index].workgroup_size != [1; 3] {
                    walk.visit(&module.entry_points[index].function, info.get_entry_point(index), &[false; 3]);
                }
            }
        }
        walk
    }

    /// `own` says which of the arguments are the thread's own index.
    fn visit(&mut self, function: &Function, info: &naga::valid::FunctionInfo, own: &[bool]) {
        // These spread one record over several rows.
        let accessors = [
            "load_manifold",
            "store_manifold",
            "store_impulses",
            "store_rolling",
            "load_fresh_manifold",
            "store_fresh_manifold",
        ];
        let is_accessor = accessors.contains(&function.name.as_deref().unwrap_or_default());
        let module = self.module;
        // A particle's block is as much its own as its index, since its lane goes with it.
        let index_of = |index: Handle<Expression>| {
            let called = flattened(&function.body).into_iter().find_map(|statement| match statement {
                Statement::Call { function, arguments, result } if *result == Some(index) => {
                    (module.functions[*function].name.as_deref() == Some("block_of")).then(|| arguments[0])
                }
                _ => None,
            });
            called.unwrap_or(index)
        };
        let is_own = |index: Handle<Expression>| match function.expressions[index_of(index)] {
            Expression::FunctionArgument(argument) => own[argument as usize],
            _ => is_accessor && own[0],
        };
        let type_of = |expression: Handle<Expression>| info[expression].ty.inner_with(&module.types);
        let access = |mut pointer: Handle<Expression>, writes: bool| {
            if type_of(pointer).is_atomic_pointer(&module.types) {
                return None;
            }
            // The last step toward the buffer is the record's index.
            let (mut is_at_own, mut fields, mut last) = (false, Vec::new(), None);
            let global = loop {
                let step = match function.expressions[pointer] {
                    Expression::Access { base, index } => (base, is_own(index), None),
                    Expression::AccessIndex { base, index } => (base, false, Some(index)),
                    Expression::GlobalVariable(global) => break &module.global_variables[global],
                    _ => return None,
                };
                fields.splice(..0, last);
                (pointer, is_at_own, last) = step;
            };
            let buffer = global.name.clone().filter(|_| matches!(global.space, AddressSpace::Storage { .. }))?;
            Some(Access { buffer, fields, is_own: is_at_own, writes })
        };
        for (_, expression) in function.expressions.iter() {
            match *expression {
                Expression::Load { pointer } => self.accesses.extend(access(pointer, false)),
                Expression::Binary { left: operand, .. } | Expression::Math { arg: operand, .. } => {
                    let is_float = |found: &TypeInner| found.scalar_kind() == Some(naga::ScalarKind::Float);
                    self.has_float_arithmetic |= is_float(type_of(operand));
                }
                _ => {}
            }
        }
        for statement in flattened(&function.body) {
            match statement {
                Statement::Store { pointer, .. } => self.accesses.extend(access(*pointer, true)),
                Statement::Call { function: callee, arguments, .. } => {
                    let own: Vec<_> = arguments.iter().map(|&argument| is_own(argument)).collect();
                    self.visit(&module.functions[*callee], &self.info[*callee], &own);
                }
                _ => {}
            }
        }
    }

    /// The buffers in which one thread's write may meet another's read or write.
    fn shared_buffers(&self) -> BTreeSet<String> {
        let meets = |write: &Access, other: &Access| {
            let overlaps = write.fields.iter().zip(&other.fields).all(|(a, b)| a == b);
            write.buffer == other.buffer && overlaps && !(write.is_own && other.is_own)
        };
        let writes = self.accesses.iter().filter(|access| access.writes);
        let shared = writes.filter(|write| self.accesses.iter().any(|other| meets(write, other)));
        shared.map(|write| write.buffer.clone()).collect()
    }
}

#[test]
fn no_kernel_shares_a_word_without_a_reason() {
    let mut unexplained = Vec::new();
    for &kernel in Kernel::ALL {
        let (module, info) = parse(&kernel.source().unwrap()).unwrap();
        let found = Walk::of(&module, &info, kernel.function()).shared_buffers();
        let listed = SHARED.iter().filter(|(kernels, ..)| kernels.contains(&kernel));
        let listed: BTreeSet<_> = listed.flat_map(|(_, buffers, _)| buffers.iter().map(ToString::to_string)).collect();
        if found != listed {
            unexplained.push(format!("{kernel:?} shares {found:?}, and has reasons for {listed:?}"));
        }
    }
    assert!(unexplained.is_empty(), "{unexplained:#?}");
}

#[test]
fn a_read_of_what_a_neighbour_writes_is_found() {
    let shared = |code: &str| {
        let source = format!(
            "struct Item {{ flags: u32, size: u32 }}
            @group(0) @binding(0) var<storage, read_write> items: array<Item>;
            fn kernel(i: u32) {{ {code} }}"
        );
        let (module, info) = parse(&source).unwrap();
        Walk::of(&module, &info, "kernel").shared_buffers().len()
    };
    assert_eq!(shared("items[i].flags = items[i + 1u].size | items[i].flags;"), 0);
    assert_eq!(shared("items[i].flags = items[i + 1u].flags;"), 1);
    assert_eq!(shared("let other = items[i + 1u]; items[i].flags = other.size;"), 1);
    assert_eq!(shared("items[items[i].size].flags |= 1u;"), 1);
}

#[test]
fn what_fills_a_counted_list_only_reads_stored_decisions() {
    let has_float_arithmetic = |kernel: Kernel| {
        let (module, info) = parse(&kernel.source().unwrap()).unwrap();
        Walk::of(&module, &info, kernel.function()).has_float_arithmetic
    };
    assert!(has_float_arithmetic(FindAabbs));
    for kernel in [FillGrid, GroupPairs, RankPairs, GroupParticles, PlaceContacts, ListContacts] {
        assert!(!has_float_arithmetic(kernel), "{kernel:?} could round a decision in its own way");
    }
}
