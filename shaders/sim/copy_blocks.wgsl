// Copies one range of words for each of an effect's places.

struct Copy {
    // The first place's range, and the distance to the next one's, on both sides.
    source: u32,
    source_stride: u32,
    destination: u32,
    destination_stride: u32,
    words: u32,
    places: u32,
}

@group(0) @binding(0) var<uniform> copy: Copy;
@group(0) @binding(1) var<storage> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

const INVOCATIONS = 64u * 256u;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    for (var index = invocation.x; index < copy.words * copy.places; index += INVOCATIONS) {
        let place = index / copy.words;
        let word = index % copy.words;
        destination[copy.destination + place * copy.destination_stride + word] = source[copy.source + place * copy.source_stride + word];
    }
}
