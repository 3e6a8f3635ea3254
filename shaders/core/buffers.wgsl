// The buffers that many kernels use in the same way. A kernel that writes one of the others declares it again, and then
// cannot import anything that reads it from here.

@group(0) @binding(30) var<storage, read> bodies: array<Body>;
@group(0) @binding(31) var<storage, read> motions: array<BodyMotion>;
@group(0) @binding(32) var<storage, read> grid: array<Aabb>;
@group(0) @binding(33) var<storage, read> buckets: array<u32>;
@group(0) @binding(34) var<storage, read> cells: array<u32>;
@group(0) @binding(35) var<storage, read_write> counters: AtomicCounters;
@group(0) @binding(36) var<storage, read> tracked: array<Tracked>;
