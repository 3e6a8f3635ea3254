// Searches a tree of boxes in the geometry buffer.

import package::generated::geometry::{load_node, load_polytope};

struct TreeSearch {
    row: u32,
    end: u32,
    low: vec3f,
    high: vec3f,
}

fn boxes_overlap(low: vec3f, high: vec3f, other_low: vec3f, other_high: vec3f) -> bool {
    return all(low <= other_high) && all(other_low <= high);
}

// `root` may be NONE.
fn search_tree(root: u32, low: vec3f, high: vec3f) -> TreeSearch {
    let first = flag(root != NONE, root);
    return TreeSearch(first, flag(root != NONE, first + load_node(first).span * NODE_ROWS), low, high);
}

// The tree of a body's triangles or parts; NONE if it is one piece or a height field.
fn parts_of(body: Body) -> u32 {
    if has(body.flags, COMPOUND) {
        return load_polytope(body.row).parts;
    }
    return select(NONE, body.row, body.kind == MESH);
}

// The next item whose box overlaps, or NONE.
fn next_item(search: ptr<function, TreeSearch>) -> u32 {
    var item = NONE;
    while item == NONE && (*search).row < (*search).end {
        let node = load_node((*search).row);
        let overlaps = boxes_overlap((*search).low, (*search).high, node.low, node.high);
        (*search).row += select(node.span, 1u, overlaps) * NODE_ROWS;
        item = select(NONE, node.item, overlaps);
    }
    return item;
}
