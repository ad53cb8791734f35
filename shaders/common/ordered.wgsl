// Maps floats to integers that sort in the same order, so that `atomicMax` can compare them.
// Non-finite values map to 0, meaning none.
fn to_ordered(values: vec3f) -> vec3u {
    let bits = bitcast<vec3u>(values);
    let ordered = select(bits | vec3u(0x80000000u), ~bits, bits >= vec3u(0x80000000u));
    return select(ordered, vec3u(), (bits & vec3u(0x7f800000u)) == vec3u(0x7f800000u));
}
