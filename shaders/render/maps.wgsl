// A renderer's images, and where a fragment samples them.

import renderer;

// The two colour maps are premultiplied.
@group(2) @binding(5) var linear_sampler: sampler;
@group(2) @binding(6) var color_texture: texture_2d<f32>;
@group(2) @binding(7) var normal_map: texture_2d<f32>;
@group(2) @binding(8) var emission_map: texture_2d<f32>;
@group(2) @binding(9) var motion_map: texture_2d<f32>;
@group(2) @binding(10) var six_way_a: texture_2d<f32>;
@group(2) @binding(11) var six_way_b: texture_2d<f32>;

// A place between two frames of a flipbook.
struct FlipbookPlace {
    frames: vec2u,
    uvs: mat2x2f,
    blend: f32,
    // The change of the coordinates to the next pixel, in x and in y.
    steps: mat2x2f,
}

var<private> flipbook: FlipbookPlace;

// The frame, within the flipbook's count. It is negative while the last frame blends into the first.
fn looped_frame(slot: u32) -> f32 {
    let cells = f32(emitter.style.frames.x * emitter.style.frames.y);
    let count = select(cells, min(floor(frame_count_of(slot)), cells), frame_count_of(slot) >= 1.0);
    let frame = max(frame_of(slot), 0.0);
    let looped = floor(frame) - count * floor((floor(frame) + 0.5) / count);
    return select(looped + fract(frame), -1.0 - looped - fract(frame), looped == count - 1.0);
}

fn enter_flipbook(uv: vec2f, steps: mat2x2f, looped: f32) {
    // Interpolation can leave a whole number a little short.
    let is_last = looped < -0.5;
    let frame = select(looped, -1.0 - looped, is_last);
    let current = u32(frame + 1e-4);
    let blend = saturate(frame - f32(current));
    flipbook = FlipbookPlace(vec2u(current, select(current + 1u, 0u, is_last)), mat2x2f(uv, uv), blend, steps);
    if HAS_MOTION_MAP {
        // Each frame is moved to where its content is at this moment.
        let earlier = 2.0 * frame_texel(motion_map, uv, flipbook.frames.x).xy - 1.0;
        let later = 2.0 * frame_texel(motion_map, uv, flipbook.frames.y).xy - 1.0;
        flipbook.uvs += mat2x2f(-earlier * blend, later * (1.0 - blend)) * emitter.style.motion_scale;
    }
}

// Each level of a texture keeps the frames apart, so a sample only has to stay half a texel inside.
fn frame_texel(map: texture_2d<f32>, uv: vec2f, frame: u32) -> vec4f {
    let frames = emitter.style.frames;
    let texels = vec2f(textureDimensions(map)) / vec2f(frames);
    let footprint = max(length(flipbook.steps[0] * texels), length(flipbook.steps[1] * texels));
    let level = min(log2(max(footprint, 1.0)), f32(textureNumLevels(map) - 1u));
    let cell = vec2u(frame % frames.x, frame / frames.x);
    let margin = min(0.5 * exp2(ceil(level)) / texels, vec2f(0.5));
    return textureSampleLevel(map, linear_sampler, (vec2f(cell) + clamp(uv, margin, 1.0 - margin)) / vec2f(frames), level);
}

// A sprite or a decal must have entered its flipbook.
fn texel_of(map: texture_2d<f32>, uv: vec2f) -> vec4f {
    if IS_SPRITE || IS_DECAL {
        return mix(frame_texel(map, flipbook.uvs[0], flipbook.frames.x), frame_texel(map, flipbook.uvs[1], flipbook.frames.y), flipbook.blend);
    }
    return textureSample(map, linear_sampler, uv);
}
