//! The compute kernels: where each one's WGSL is, and what it runs over.
//!
//! A kernel is a WGSL function of an index. `source.rs` generates its entry point, and a storage binding gets the
//! buffer of the same name.

use crate::layout::*;

/// What a kernel's index runs over.
#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Slots,
    /// The longer of the grid's buckets and the slots, and one more.
    Buckets,
    /// The grid's entries, one for each moving body.
    Entries,
    /// The solver indices of the moving bodies.
    SolverBodies,
    Pairs,
    OldPairs,
    Queue,
    Contacts,
    /// The contacts of the colour that `pass_index` names; for a narrow one, of all the later ones too.
    Colour,
    /// The contacts with no colour.
    Overflow,
    SplitBodies,
    /// The list of tracked pairs.
    Tracked,
    /// All pairs, or all contacts; but if `pass_index` is not zero, only the tracked ones.
    PairsOrTracked,
    ContactsOrTracked,
    Joints,
    Trees,
    Particles,
    OldParticles,
    /// The old particles, unless they rest.
    Unsorted,
    /// The old particles, or the longer of their two lists of contacts, if they have just begun to rest.
    RestingParticles,
    RestingContacts,
    /// The old particles, `PARTICLE_RUN` at a time.
    Runs,
    LoadGroups,
    /// The old particles that have a membership of zones.
    OldMembers,
    /// The buckets of particles, and one more.
    Cells,
    BodyContacts,
    OldBodyContacts,
    /// Two for each gauged thing.
    GaugeSums,
    /// The bodies and joints of the watch list.
    Watched,
    /// The records of a command.
    Items,
    /// The function is an entry point already.
    Own,
}

const SHAPES: u32 = HAS_ROUND_SHAPES | HAS_HULLS | HAS_CYLINDERS;
const SWEEP: u32 = HAS_SOFT_JOINTS | HAS_RESTITUTION | HAS_ROLLING_FRICTION | HAS_IMPACTS | HAS_CONVEYORS;

macro_rules! kernels {
    ($($file:literal { $($name:ident = $function:ident over $domain:ident $(by $features:expr)?,)* })*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Kernel { $($($name,)*)* }

        impl Kernel {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            /// Its file in `shaders/`, without the extension.
            pub fn file(self) -> &'static str {
                match self { $($(Self::$name)|* => $file,)* }
            }

            pub fn function(self) -> &'static str {
                match self { $($(Self::$name => stringify!($function),)*)* }
            }

            pub fn domain(self) -> Domain {
                match self { $($(Self::$name => Domain::$domain,)*)* }
            }

            /// It has a variant for each subset of these. It is compiled with all the other features on.
            pub fn features(self) -> u32 {
                match self { $($(Self::$name => 0 $(| $features)?,)*)* }
            }
        }
    };
}

kernels! {
    "plan" {
        OpenStep = open_step over Own,
        PlanGrid = plan_grid over Own,
        PlanPairs = plan_pairs over Own,
        PlanContacts = plan_contacts over Own,
        CloseStep = close_step over Own,
        CloseQueryBatch = close_query_batch over Own,
        CloseSpawn = close_spawn over Own,
        PlanRest = plan_rest over Own,
        PlanParticles = plan_particles over Own,
        PlanBodyContacts = plan_body_contacts over Own,
    }
    "scan" {
        SumBlocks = sum_blocks over Own,
        ScanBlocks = scan_blocks over Own,
    }
    "edits" {
        EditSome = edit_some over Items,
        EditAll = edit_all over Slots,
    }
    "spawn" {
        PlaceBodies = place_bodies over Items,
        WriteGeometry = write_geometry over Items,
    }
    "particles/traffic" {
        FindRubble = find_rubble over Slots,
        FindJams = find_jams over OldParticles,
        FindTargets = find_targets over Items,
    }
    "probes" {
        FindHits = find_hits over Items by HAS_CYLINDERS | HAS_TERRAIN,
        FindOutOfBounds = find_out_of_bounds over Slots,
    }
    "steer" {
        TakeAim = take_aim over Slots,
    }
    "follow_aim" {
        FollowAim = follow_aim over Slots,
    }
    "aabbs" {
        ClearBuckets = clear_buckets over Buckets,
        FindAabbs = find_aabbs over Slots by HAS_CYLINDERS,
        FillGrid = fill_grid over Slots,
        RefitGrid = refit_grid over Slots by HAS_CYLINDERS,
    }
    "broadphase" {
        SearchMoving = search_moving over Entries by HAS_HULLS | HAS_TERRAIN | HAS_IGNORED_PAIRS,
        SearchFixed = search_fixed over Slots by HAS_HULLS | HAS_TERRAIN | HAS_IGNORED_PAIRS,
        KeepSleeping = keep_sleeping over OldPairs,
        PairJoints = pair_joints over Joints,
    }
    "sort_pairs" {
        GroupPairs = group_pairs over Pairs,
        RankPairs = rank_pairs over Pairs,
    }
    "narrowphase" {
        FindAxes = find_axes over PairsOrTracked by SHAPES | HAS_TERRAIN,
    }
    "seams" {
        JudgeSeams = judge_seams over PairsOrTracked by HAS_CYLINDERS | HAS_TERRAIN,
        MendSeams = mend_seams over PairsOrTracked by HAS_CYLINDERS | HAS_TERRAIN,
    }
    "wake" {
        WakeUnsupported = wake_unsupported over OldPairs,
        MarkNeighbours = mark_neighbours over Pairs,
        SpreadWaking = spread_waking over Pairs,
        WakeTrees = wake_trees over Trees,
    }
    "forces" {
        FindLoads = find_loads over Slots by HAS_ZONES | HAS_CYLINDERS | HAS_EXTRAS | HAS_WEIGHTS | HAS_OWN_FORCE,
        GatherForceInputs = gather_force_inputs over Slots,
    }
    "colours" {
        KeepColours = keep_colours over Pairs,
        BidForColours = bid_for_colours over Queue,
        PlaceContacts = place_contacts over Own,
    }
    "list_contacts" {
        ListContacts = list_contacts over Pairs,
    }
    "manifolds" {
        FindManifolds = find_manifolds over ContactsOrTracked by SHAPES | HAS_TERRAIN | HAS_ROLLING_FRICTION,
        RecallManifolds = recall_manifolds over Contacts by HAS_CYLINDERS,
    }
    "solve/bodies" {
        Prepare = prepare over SolverBodies,
        Kick = kick over SolverBodies,
        Drift = drift over SolverBodies,
        Finish = finish over Slots,
    }
    "solve/warm" {
        Warm = warm over SolverBodies by HAS_JOINTS | HAS_ROLLING_FRICTION,
        WarmOverflow = warm_overflow over Overflow,
    }
    "solve" {
        Push = push over Colour by SWEEP,
        Relax = relax over Colour by SWEEP,
    }
    "solve/overflow" {
        PushOverflow = push_overflow over Overflow by HAS_SOFT_JOINTS | HAS_IMPACTS | HAS_CONVEYORS,
        RelaxOverflow = relax_overflow over Overflow by HAS_SOFT_JOINTS | HAS_IMPACTS | HAS_CONVEYORS,
        GatherSplitBodies = gather_split_bodies over SplitBodies,
    }
    "solve/tracking" {
        RenewManifolds = renew_manifolds over Tracked,
    }
    "solve/tree" {
        ClaimTrees = claim_trees over Trees,
        SolveTrees = solve_trees over Trees,
    }
    "joints" {
        EditJoints = edit_joints over Items,
        SeverBonds = sever_bonds over Joints,
        PrepareJoints = prepare_joints over Joints,
    }
    "gauges" {
        ClearGaugeSums = clear_gauge_sums over GaugeSums,
        GaugeBounces = gauge_bounces over Contacts,
        GaugeContacts = gauge_contacts over Contacts,
        ReportGauges = report_gauges over GaugeSums,
    }
    "rescale" {
        RescaleManifolds = rescale_manifolds over OldPairs,
        RescaleJoints = rescale_joints over Joints,
    }
    "draw" {
        ClearInstances = clear_instances over Own,
        ListInstances = list_instances over Slots,
        ClearModels = clear_models over Items,
        CountModels = count_models over Slots by HAS_EXTRAS,
        PlaceModels = place_models over Own,
        ListModels = list_models over Slots by HAS_EXTRAS,
    }
    "watch" {
        GatherWatched = gather_watched over Watched,
    }
    "rewind" {
        RestoreWords = restore_words over Items,
        RestorePlan = restore_plan over Own,
    }
    "rebound" {
        ClaimRebounds = claim_rebounds over Pairs,
        Rebound = rebound over Slots,
    }
    "guard" {
        GuardBodies = guard_bodies over Slots by HAS_CYLINDERS | HAS_TERRAIN | HAS_IGNORED_PAIRS,
    }
    "advance" {
        Advance = advance over Slots,
    }
    "hazards" {
        ClearHazards = clear_hazards over Items,
        FollowBodies = follow_bodies over Slots,
    }
    "events" {
        ReportPairs = report_pairs over Pairs,
        ReportLost = report_lost over OldPairs,
        ReportShatters = report_shatters over Slots,
    }
    "particles/spawn" {
        SpawnParticles = spawn_particles over Items,
        PlaceParticles = place_particles over Items,
        EditParticles = edit_particles over OldParticles,
        EditAgents = edit_agents over OldParticles,
    }
    "particles/draw" {
        PoseParticles = pose_particles over OldParticles,
        PosePeople = pose_people over OldParticles,
        CountPoses = count_poses over Own,
    }
    "particles/load" {
        SampleLoad = sample_load over LoadGroups,
        RescalePairs = rescale_pairs over OldParticles,
        RescaleBodyContacts = rescale_body_contacts over OldBodyContacts,
    }
    "particles/probes" {
        FindParticleHits = find_particle_hits over Runs,
    }
    "particles/zones" {
        RecallZones = recall_zones over Particles,
        ReportZones = report_zones over Particles,
        ReportDeadMembers = report_dead_members over OldMembers,
    }
    "particles/rest" {
        FindUnrest = find_unrest over OldParticles,
        CountSleepers = count_sleepers over Runs,
        KeepParticles = keep_particles over RestingParticles,
        KeepContacts = keep_contacts over RestingContacts,
    }
    "particles/sort" {
        ClearCells = clear_cells over Cells,
        CountParticles = count_particles over Unsorted,
        GroupParticles = group_particles over Unsorted,
        RankParticles = rank_particles over Particles,
    }
    "particles/neighbours" {
        FindNeighbours = find_neighbours over Particles,
        OrderPairs = order_pairs over Particles,
    }
    "particles/steer" {
        SteerAgents = steer_agents over Particles,
    }
    "particles/agent_events" {
        ReportAgents = report_agents over Particles,
        ReportTouches = report_touches over BodyContacts,
    }
    "particles/near_bodies" {
        ListBodyContacts = list_body_contacts over Particles by HAS_TERRAIN,
    }
    "particles/body_contacts" {
        ClearShares = clear_shares over Slots,
        FindPlanes = find_planes over BodyContacts by HAS_CYLINDERS | HAS_TERRAIN,
        SettleBodyContacts = settle_body_contacts over BodyContacts,
        WakeBodiesOfTheDead = wake_bodies_of_the_dead over OldBodyContacts,
    }
    "particles/external_forces" {
        FindExternalForces = find_external_forces over Particles by HAS_CYLINDERS,
    }
    "particles/solve_pairs" {
        SolvePairs = solve_pairs over Particles by HAS_SLEEP | HAS_MATERIAL_PAIRS,
        CopyParticles = copy_particles over Particles,
    }
    "particles/solve_body_contacts" {
        SolveBodyContacts = solve_body_contacts over BodyContacts by HAS_SLEEP | HAS_GAUGES | HAS_CONVEYORS,
        GatherImpulseSums = gather_impulse_sums over Slots,
    }
    "particles/scatter" {
        Scatter = scatter over Particles by HAS_CYLINDERS | HAS_TERRAIN | HAS_SLEEP | HAS_IGNORED_PAIRS,
    }
}
