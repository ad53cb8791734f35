// What the passes before a renderer's draw write.

import renderer;

@group(2) @binding(3) var<storage, read_write> keyed: array<vec2u>;
@group(2) @binding(4) var<storage, read_write> sides: array<vec4f>;
