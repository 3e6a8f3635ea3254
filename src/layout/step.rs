//! What goes into a step, and what comes back from it.

use glam::{IVec3, UVec4, Vec3};

constants! {
    /// Bodies at rest may sleep.
    WITH_SLEEP: u32 = 1;
    /// There are fixed or kinematic shapes other than planes, which may meet in seams.
    WITH_SEAMS: u32 = 2;
    /// Something was added, removed, teleported or changed since the last step.
    WITH_EDITS: u32 = 4;
    WITH_ZONE_EVENTS: u32 = 8;
    WITH_CONTACT_EVENTS: u32 = 16;
    /// Events are wanted, or ends are still owed.
    WITH_EVENTS: u32 = 32;
    WITH_HOMING: u32 = 64;
    WITH_REBOUNDS: u32 = 128;
    WITH_PARTICLES: u32 = 256;
    WITH_LOSS_EVENTS: u32 = 512;
    WITH_AGENTS: u32 = 1024;
    WITH_IMPACT_EVENTS: u32 = 2048;
    /// There are dynamic or kinematic bodies, or there were until lately.
    WITH_BODIES: u32 = 4096;
    /// A `SLEEP_BEAT` ends in this round.
    WITH_BEAT: u32 = 8192;
    /// Nothing that the host knows of disturbs the particles. If they are all settled and no body comes near, they rest:
    /// the step passes over them.
    WITH_REST: u32 = 16384;
    /// The user has set the substeps, so that they may be too few for the load on particles.
    WITH_SET_SUBSTEPS: u32 = 32768;
    /// Zones count particles, or have done.
    WITH_PARTICLE_ZONES: u32 = 65536;
    /// Some particles are no agents, and so may sleep.
    WITH_GRAINS: u32 = 1 << 17;
    /// The contacts of agents with bodies are reported.
    WITH_TOUCH_EVENTS: u32 = 1 << 18;
    /// Some bodies shatter.
    WITH_SHATTER: u32 = 1 << 19;
    WITH_HAZARDS: u32 = 1 << 20;
    /// All that moves is `INDEPENDENT`, so nothing looks for a moving body, and the step sorts none into a grid or tree.
    WITHOUT_GRID: u32 = 1 << 21;

    /// The particles rest in this step and did not in the last, so the other half of each double buffer is out of date.
    BEGAN_RESTING: u32 = 1;
    STILL_RESTING: u32 = 2;

    /// A buffer was too small before any state changed, so the whole step is to be done again.
    FAILED_STEP: u32 = 1;
    /// The step is done, but its events did not fit.
    FAILED_EVENTS: u32 = 2;

    /// Values that a workgroup of a scan takes at a time, and bodies that one of `place_contacts` takes.
    SCAN_BLOCK: u32 = 1024;
    PLACE_BLOCK: u32 = 256;
}

records! {
    struct Params {
        gravity: Vec3,
        /// Seconds in a step.
        dt: f32,
        /// Against gravity; zero if there is none.
        up: Vec3,
        /// Seconds in a substep.
        h: f32,
        substeps: u32,
        /// Steps done before this one.
        step: u32,
        slots: u32,
        flags: u32,
        /// The rows of the trees of fixed bodies and of zones, or `NONE`.
        fixed_tree: u32,
        zone_tree: u32,
        effects_table: u32,
        /// The edge of the finest grid level's cells.
        finest_cell: f32,
        event_layers: u32,
        min_impulse: f32,
        steering_table: u32,
        family_table: u32,
        /// Particles outside these corners are dropped.
        fence_low: Vec3,
        /// The edge of the finest cells for particles.
        particle_cell: f32,
        fence_high: Vec3,
        /// A step of many substeps is taken in rounds, so that particles find their neighbours often enough.
        /// To a backend each round is a step, and `dt` and `substeps` are a round's.
        round: u32,
        /// How many indices of joints are in use or free.
        joints: u32,
        /// The row of the `CrowdTables`.
        chart: u32,
        /// The `FEATURES` in use. They follow from what the world holds, so a restored world runs the same kernels.
        features: u32,
        /// The row of the first `JointTree`, how many there are, and how many entries they have in all.
        tree_table: u32,
        trees: u32,
        tree_entries: u32,
        /// The row of the first `Gauged`, and how many there are.
        gauge_table: u32,
        gauged: u32,
        /// How many rounds a step has.
        rounds: u32,
        families: u32,
        extras_table: u32,
        /// The row of the slots that are watched, which the indices of the joints follow; and how many there are of each.
        watch_table: u32,
        watched_bodies: u32,
        watched_joints: u32,
        /// Each of these is a row and a count: of ignored pairs, and of `Weight`s.
        ignored_table: u32,
        ignored: u32,
        /// A draw list's positions are from `list_offset` beyond this.
        list_tile: IVec3,
        weight_table: u32,
        list_offset: Vec3,
        weights: u32,
        /// The row of the first `PairedMaterials`, and how many there are. With any, each slot has `Extras`.
        material_table: u32,
        material_pairs: u32,
        /// The slot of the height field that hazards are mapped on, and how many cells it has.
        hazard_slot: u32,
        hazard_cells: u32,
    }

    /// What the host has made room for on the GPU. A step that needs more fails, and is done again.
    struct Capacities {
        pairs: u32,
        manifolds: u32,
        split_bodies: u32,
        events: u32,
        /// A power of two.
        buckets: u32,
        /// How many colours get a dispatch each in a sweep. One workgroup takes the rest, one after another.
        wide_colours: u32,
        /// Not zero if each sweep has dispatches for the contacts with no colour.
        overflow: u32,
        hits: u32,
        /// How many records the command in hand has, and the row that a stretch of geometry goes to.
        items: u32,
        first: u32,
        particles: u32,
        neighbours: u32,
        body_contacts: u32,
        /// Not zero if each substep has dispatches for tracked pairs.
        tracking: u32,
        /// Not zero if each particle has an `Agent`.
        agents: u32,
        pad: u32,
    }

    /// What the GPU counts in a step. A count goes on past the room there is for it.
    struct Counters {
        pairs: u32,
        /// Contacts that need a colour.
        queued: u32,
        split_bodies: u32,
        events: u32,
        hits: u32,
        neighbours: u32,
        body_contacts: u32,
        /// Particles in crowded cells, and a bit for each level that holds a particle.
        crowded: u32,
        particle_levels: u32,
        /// For probes: how far the moving bodies reach along -x, -y, -z, x, y and z, in metres above `-SPAN_BIAS`.
        span: [u32; 6],
        /// For probes: one more than the first grid entry that is not in its cell, and how many entries have been added.
        misplaced: u32,
        added_entries: u32,
        /// A bit for each grid level that holds a body, and for each that holds one that is awake.
        levels: u32,
        awake_levels: u32,
        /// Whether any body was woken to each depth.
        woken: [u32; 12],
        segments: [u32; 18],
        /// Tracked pairs, and how many of them have been listed.
        tracked: u32,
        listed: u32,
        /// Not zero if a particle cannot rest.
        unrest: u32,
        /// Particles that end the step asleep.
        sleepers: u32,
    }

    /// The counts, once they are final and known to fit. Kernels read it as a uniform.
    struct Plan {
        failed: u32,
        pairs: u32,
        old_pairs: u32,
        split_bodies: u32,
        /// Steps done. Some drivers report failed work as done, which this gives away.
        steps: u32,
        levels: u32,
        awake_levels: u32,
        particle_levels: u32,
        /// Between steps, and once this step has dropped the dead.
        old_particles: u32,
        particles: u32,
        /// A power of two. `TILE_CELLS` more follow them, the last of which is for the loose particles.
        particle_buckets: u32,
        body_contacts: u32,
        old_body_contacts: u32,
        crowded: u32,
        /// A bit for each colour that has contacts.
        busy_colours: u32,
        /// Dynamic and kinematic bodies, which are the grid's entries.
        moving: u32,
        tracked: u32,
        old_neighbours: u32,
        /// How many of the old particles have a `ZoneMembership`.
        old_members: u32,
        /// Zero, `BEGAN_RESTING` or `STILL_RESTING`.
        resting: u32,
        /// `x` is a segment's first contact, and `y` one past its last.
        segments: [UVec4; 18],
    }
}

impl Params {
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }
}
