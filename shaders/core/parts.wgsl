// Finds the pieces of a mesh, a compound or a height field that lie near something.

import package::core::math::{axes_of, turned_box};
import package::core::terrain::{GroundSearch, is_terrain, next_triangle, search_ground_around};
import package::core::tree::{TreeSearch, next_item, parts_of, search_tree};

struct PartSearch {
    tree: TreeSearch,
    ground: GroundSearch,
}

fn has_parts(body: Body) -> bool {
    return body.kind == MESH || has(body.flags, COMPOUND) || is_terrain(body);
}

// The box, and the centre of what it is around, are from the body's centre and in world axes.
fn search_parts(body: Body, low: vec3f, high: vec3f, centre: vec3f) -> PartSearch {
    if is_terrain(body) {
        return PartSearch(TreeSearch(), search_ground_around(body.row, low, high, centre));
    }
    let local = turned_box(transpose(axes_of(body.rotation)), low, high);
    return PartSearch(search_tree(parts_of(body), local[0], local[1]), GroundSearch());
}

// The next part, or NONE.
fn next_part(search: ptr<function, PartSearch>) -> u32 {
    var tree = (*search).tree;
    var ground = (*search).ground;
    var part = next_item(&tree);
    if HAS_TERRAIN && part == NONE {
        part = next_triangle(&ground);
    }
    *search = PartSearch(tree, ground);
    return part;
}
