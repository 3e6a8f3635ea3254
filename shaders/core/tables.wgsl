// Searches the sorted tables of the geometry buffer.

import package::core::math::precedes;
import package::generated::geometry::geometry;

// The row of the record whose first two words are `key`, or NONE. Each of `count` records takes `rows` rows.
fn find_row(table: u32, count: u32, rows: u32, key: vec2u) -> u32 {
    var row = table;
    for (var left = count; left > 1u; left -= left / 2u) {
        row += flag(!precedes(key, geometry[row + left / 2u * rows].xy), left / 2u * rows);
    }
    return select(NONE, row, count > 0u && all(geometry[row].xy == key));
}

// Whether two slots pass through each other.
fn is_ignored(a: u32, b: u32) -> bool {
    return HAS_IGNORED_PAIRS && find_row(params.ignored_table, params.ignored, 1u, vec2u(a, b)) != NONE;
}
