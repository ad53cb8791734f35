// What the passes before a renderer's draw write.

import renderer;

// The arguments of an indexed draw. The word LISTED has the number of pairs in `keyed`, and ITEMS
// that without the padding.
@group(2) @binding(2) var<storage, read_write> draws: array<u32>;
@group(2) @binding(3) var<storage, read_write> keyed: array<vec2u>;
@group(2) @binding(4) var<storage, read_write> sides: array<vec4f>;

const LISTED = 5u;
const ITEMS = 7u;
// For ribbons without `links`: the number of joints in `sides`, and seven words from ribbon_bounds.wgsl.
const JOINED = 6u;
const JOINT_BOUNDS = 8u;
