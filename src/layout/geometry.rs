//! Records of the geometry buffer, which the host writes and stages only read. It is addressed in rows of 16 bytes.

use bytemuck::Pod;
use glam::{Quat, UVec2, UVec3, Vec3, Vec4};

use super::{Body, COMPOUND, HEIGHTFIELD, HUGE, MESH, NONE, Params};

constants! {
    /// Every box is this cube from -1 to 1 under a linear map.
    CUBE_ROW: u32 = 0;
    /// Every triangle is this one, with corners 0, x and y, under a linear map.
    TRIANGLE_ROW: u32 = 2;
    /// The same triangle, drawn out to z = -1.
    PRISM_ROW: u32 = 4;
    /// In `Extras::traits`: it may not sleep. The other bits are the key of its material's name, or zero.
    SLEEPLESS: u32 = 1;
    NODE_ROWS: u32 = rows::<Node>();
    PART_ROWS: u32 = rows::<Part>();
    FACE_ROWS: u32 = rows::<Face>();
    GUST_ROWS: u32 = rows::<Gust>();
    EFFECTS_ROWS: u32 = rows::<Effects>();
    STEERING_ROWS: u32 = rows::<Steering>();
    WEIGHT_ROWS: u32 = rows::<Weight>();
    /// In place of a slot: the target is the point beside it.
    AT_POINT: u32 = NONE - 1;
    /// The waves that make up turbulence.
    GUSTS: u32 = 16;
}

records! {
    struct Point {
        at: Vec3,
        pad: u32,
    }

    /// Of a tree of boxes, stored depth first so that a search needs no stack.
    struct Node {
        low: Vec3,
        /// Nodes in its subtree, itself included.
        span: u32,
        high: Vec3,
        /// A slot or a triangle's row; `NONE` if it has children.
        item: u32,
    }

    /// Its edges and sides name its corners and faces by a byte each.
    struct Polytope {
        /// Each of these is the first row of a list. An edge is its tail, its head, the face that has it as a side, and the
        /// face that has it backward.
        corners: u32,
        faces: u32,
        edges: u32,
        /// The tree of parts of a `COMPOUND` body.
        parts: u32,
        corner_count: u32,
        face_count: u32,
        edge_count: u32,
        /// A side is its tail and its head, and runs anticlockwise round its face, seen from outside.
        sides: u32,
    }

    /// One shape of a compound. The parts lie just before their tree, the first of them last.
    struct Part {
        rotation: Quat,
        /// From the compound's centre to its own.
        position: Vec3,
        /// This field and the rest are as in a `Body`.
        kind: u32,
        half: Vec3,
        radius: f32,
        row: u32,
        inner: f32,
        volume: f32,
        pad: u32,
    }

    struct Face {
        /// The outward normal times the area.
        area: Vec3,
        /// From the lowest byte: its first side, in two; how many it has; and one of its corners.
        outline: u32,
    }

    /// What a zone does. An effect that it lacks is zero, unless the field says otherwise.
    struct Effects {
        acceleration: Vec3,
        /// Negative if it leaves drag alone.
        drag: f32,
        force: Vec3,
        lift: f32,
        /// From the world's origin.
        attract_point: Vec3,
        attraction: f32,
        wind: Vec3,
        air_density: f32,
        flow: Vec3,
        water_density: f32,
        crests_per_metre: Vec3,
        wave_amplitude: f32,
        /// A phase is a share of a turn in 32 bits, so that it stays exact in a run of any length.
        wave_phase_per_step: u32,
        /// In rad/s.
        wave_rate: f32,
        water_drag: f32,
        min_size: f32,
        /// Each of these three is a row, or `NONE`.
        wind_field: u32,
        flow_field: u32,
        gusts: u32,
        turbulence: f32,
    }

    /// How a body homes and bounces. Each target is a slot, `AT_POINT`, or `NONE` while there is none.
    struct Steering {
        /// From the world's origin, as is `toward_point`.
        quarry_point: Vec3,
        quarry: u32,
        toward_point: Vec3,
        toward: u32,
        speed: f32,
        lead: f32,
        /// The cosine and sine of the most that it turns in a step.
        turn_cosine: f32,
        turn_sine: f32,
        min_speed: f32,
        bias: f32,
        pad0: u32,
        pad1: u32,
    }

    /// What few bodies need. There is one for each slot, but only in a world that `HAS_EXTRAS`.
    struct Extras {
        gravity_scale: f32,
        /// In m/s; `HUGE` if it does not shatter.
        shatter_speed: f32,
        model: u32,
        traits: u32,
    }

    /// The characters that stand on a dynamic body. The table is in the order of slots.
    struct Weight {
        slot: u32,
        pad0: u32,
        mass: f32,
        pad1: u32,
        /// From the world's origin.
        point: Vec3,
        pad2: u32,
    }

    /// Bodies and joints with no loop among them, which are solved together and exactly.
    struct JointTree {
        /// The row of its first entry, and that entry's number among those of all trees.
        row: u32,
        first: u32,
        bodies: u32,
        joints: u32,
    }

    /// Entry i of a tree holds its body i and its joint i, of those that it has. A body's joint to its parent comes
    /// after all its others.
    struct TreeEntry {
        slot: u32,
        joint: u32,
        /// The entries of the joint's bodies. The child is `NONE` if that end is not dynamic.
        parent: u32,
        child: u32,
    }

    /// What the particles of one definition share.
    struct Family {
        /// A particle's mass is the first of these, plus the second times its radius cubed.
        mass: f32,
        mass_per_cube: f32,
        /// The square root of the coefficient.
        friction_root: f32,
        restitution: f32,
        rolling_friction: f32,
        drag: f32,
        layers: u32,
        mask: u32,
        /// The serials of those that live, which wrap.
        first_alive: u32,
        alive: u32,
        /// Zero for sparks.
        collides: u32,
        color: u32,
        /// Of an agent: half the distance between the centres of its caps; zero for a particle.
        stretch: f32,
        /// Which flow field an agent follows.
        field: u32,
        /// An agent's id is this plus its serial: the low word, and the high.
        first_id: UVec2,
        /// The index of an agent's group.
        group: u32,
        /// As in a `Surface`.
        material: u32,
        pad0: u32,
        pad1: u32,
    }

    /// A body or a joint whose loads are summed.
    struct Gauged {
        /// A slot, or `JOINT_PART` and a joint's index.
        key: u32,
        /// Of a joint: 1 if what is wanted is its load on the record's `b`.
        side: u32,
        pad0: u32,
        pad1: u32,
    }

    /// A sine wave of velocity at right angles to its own direction, and so free of divergence.
    struct Gust {
        turns_per_metre: Vec3,
        phase: u32,
        amplitude: Vec3,
        phase_per_step: u32,
    }

    struct Lattice {
        first_point: Vec3,
        pad0: u32,
        spacing: Vec3,
        pad1: u32,
        count: UVec3,
        vectors: u32,
    }
}

pub const fn rows<T>() -> u32 {
    (size_of::<T>() / 16) as u32
}

/// The geometry buffer.
#[derive(Clone, Default)]
pub struct Geometry {
    pub rows: Vec<Vec4>,
    /// Where `push` writes next, if not at the end.
    pub cursor: Option<u32>,
}

impl Geometry {
    /// An empty list may be at any row.
    #[inline]
    pub fn list<T: Pod>(&self, row: u32, count: u32) -> &[T] {
        let row = if count == 0 { 0 } else { row };
        bytemuck::cast_slice(&self.rows[row as usize..(row + count * rows::<T>()) as usize])
    }

    #[inline]
    pub fn get<T: Pod>(&self, row: u32) -> &T {
        &self.list(row, 1)[0]
    }

    /// The tree whose root is at `row`, which may be `NONE`.
    #[inline]
    pub fn tree(&self, row: u32) -> &[Node] {
        if row == NONE { &[] } else { self.list(row, self.get::<Node>(row).span) }
    }

    /// The tree of a body's triangles or parts; empty if it is one piece or a height field.
    #[inline]
    pub fn parts(&self, body: &Body) -> &[Node] {
        match body.kind {
            MESH => self.tree(body.row),
            _ if body.is(COMPOUND) => self.tree(self.get::<Polytope>(body.row).parts),
            _ => &[],
        }
    }

    /// The row of a body's part from its number, or zero for zero.
    #[inline]
    pub fn part_row(&self, body: &Body, own: u32) -> u32 {
        if own == 0 { 0 } else { self.get::<Polytope>(body.row).parts - own * PART_ROWS }
    }

    /// The reverse of `part_row`, which numbers triangles from 1 too.
    pub fn part_number(&self, body: &Body, row: u32) -> u32 {
        match body.kind {
            MESH => (self.parts(body).len() as u32).div_ceil(2) + 1 - (body.row - row) / 3,
            HEIGHTFIELD => row,
            _ if row == 0 => 0,
            _ => (self.get::<Polytope>(body.row).parts - row) / PART_ROWS,
        }
    }

    /// Whether two slots pass through each other. The table has each such pair in both orders.
    #[inline]
    pub fn ignores(&self, pair: [u32; 2], params: &Params) -> bool {
        let table = self.list::<[u32; 4]>(params.ignored_table, params.ignored);
        table.binary_search_by_key(&pair, |row| [row[0], row[1]]).is_ok()
    }

    #[inline]
    pub fn extras(&self, slot: u32, params: &Params) -> Extras {
        if params.features & super::HAS_EXTRAS == 0 { Extras::PLAIN } else { *self.get(params.extras_table + slot) }
    }

    /// Each part's number and row; just zeros for a body that is no compound.
    pub fn own_parts<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = (u32, u32)> + 'a {
        let count = if body.is(COMPOUND) { (self.parts(body).len() as u32).div_ceil(2) } else { 0 };
        (count.min(1)..=count).map(move |own| (own, self.part_row(body, own)))
    }

    pub fn end(&self) -> u32 {
        self.rows.len() as u32
    }

    /// Writes records at the cursor or the end, and returns the first one's row.
    pub fn push<T: Pod>(&mut self, records: &[T]) -> u32 {
        let row = self.cursor.unwrap_or(self.end());
        let end = row as usize + size_of_val(records) / 16;
        self.rows.resize(self.rows.len().max(end), Vec4::ZERO);
        self.cursor = self.cursor.map(|_| end as u32);
        self.set(row, records);
        row
    }

    /// As `push`, and touches new memory only once.
    pub fn push_rows(&mut self, mut rows: impl ExactSizeIterator<Item = Vec4>) -> u32 {
        let first = self.cursor.unwrap_or(self.end());
        self.cursor = self.cursor.map(|cursor| cursor + rows.len() as u32);
        self.rows[first as usize..].iter_mut().zip(&mut rows).for_each(|(place, row)| *place = row);
        self.rows.extend(rows);
        first
    }

    /// As `push`, with zeros to the end of the last row.
    pub fn push_words<T: Pod>(&mut self, words: &[T]) -> u32 {
        let (whole, rest) = bytemuck::cast_slice::<T, u8>(words).as_chunks::<16>();
        let (row, mut last) = (self.push(whole), [0; 16]);
        last[..rest.len()].copy_from_slice(rest);
        self.push(&[last][..rest.len().min(1)]);
        row
    }

    /// Some of the records of less than a row that start at `row`.
    #[inline]
    pub fn packed<T: Pod>(&self, row: u32, first: u32, count: u32) -> &[T] {
        &bytemuck::cast_slice(&self.rows[row as usize..])[first as usize..][..count as usize]
    }

    /// One of the words that start at `row`.
    #[inline]
    pub fn word(&self, row: u32, index: u32) -> u32 {
        bytemuck::cast_slice(&self.rows)[4 * row as usize + index as usize]
    }

    pub fn set<T: Pod>(&mut self, row: u32, records: &[T]) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.rows[row as usize..]);
        bytes[..size_of_val(records)].copy_from_slice(bytemuck::cast_slice(records));
    }
}

impl Extras {
    pub const PLAIN: Self = Self { gravity_scale: 1.0, shatter_speed: HUGE, model: 0, traits: 0 };
}

impl From<Vec3> for Point {
    fn from(at: Vec3) -> Self {
        Self { at, pad: 0 }
    }
}
