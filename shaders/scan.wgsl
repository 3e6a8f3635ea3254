// An exclusive prefix sum in place, which turns counts into starts. Each workgroup takes one stretch of the list.
// The stretches are summed in one dispatch and scanned in the next, since workgroups are not guaranteed to make
// progress together.

@group(0) @binding(4) var<storage, read_write> scanned: array<u32>;
// One for each workgroup.
@group(0) @binding(5) var<storage, read_write> sums: array<u32>;

const ROW = 8u;
const THREADS = ROW * ROW;
const EACH = SCAN_BLOCK / THREADS;

var<workgroup> values: array<u32, THREADS>;
var<workgroup> row_sums: array<u32, ROW>;

// A workgroup's first index, and one past its last. The list has one more value than there are counts, so that the
// last start is the total.
fn stretch_of(group: u32, groups: u32) -> vec2u {
    let counts = select(select(capacities.buckets, params.slots, pass_index == 1u), flag(plan.resting == 0u, plan.particle_buckets + TILE_CELLS), pass_index == 2u);
    let total = flag(plan.failed == 0u, counts + 1u);
    let each = (total / (groups * SCAN_BLOCK) + 1u) * SCAN_BLOCK;
    return min(vec2u(group, group + 1u) * each, vec2u(total));
}

// The sum of `value` over the threads before this one, and over them all.
fn prefix_sum(thread: u32, value: u32) -> vec2u {
    values[thread] = value;
    workgroupBarrier();
    var found = vec2u();
    for (var other = thread / ROW * ROW; other < thread; other++) {
        found.x += values[other];
    }
    if thread % ROW == ROW - 1u {
        row_sums[thread / ROW] = found.x + value;
    }
    workgroupBarrier();
    for (var row = 0u; row < ROW; row++) {
        found += vec2u(flag(row < thread / ROW, row_sums[row]), row_sums[row]);
    }
    return found;
}

@compute @workgroup_size(THREADS)
fn sum_blocks(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let stretch = stretch_of(group.x, groups.x);
    var own = 0u;
    for (var i = stretch.x + thread; i < stretch.y; i += THREADS) {
        own += scanned[i];
    }
    let total = prefix_sum(thread, own).y;
    if thread == 0u {
        sums[group.x] = total;
    }
}

@compute @workgroup_size(THREADS)
fn scan_blocks(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    // Found first, since FXC takes `group` to vary by thread once the next loop has read it.
    let stretch = stretch_of(group.x, groups.x);
    var earlier = 0u;
    for (var i = thread; i < group.x; i += THREADS) {
        earlier += sums[i];
    }
    var carried = prefix_sum(thread, earlier).y;
    for (var block = stretch.x; block < stretch.y; block += SCAN_BLOCK) {
        let first = block + thread * EACH;
        let end = min(first + EACH, stretch.y);
        var own = 0u;
        for (var i = first; i < end; i++) {
            own += scanned[i];
        }
        let found = prefix_sum(thread, own);
        var start = carried + found.x;
        for (var i = first; i < end; i++) {
            let count = scanned[i];
            scanned[i] = start;
            start += count;
        }
        carried += found.y;
    }
}
