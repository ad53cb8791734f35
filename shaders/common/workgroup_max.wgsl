// A reduction within a workgroup, so that only its results meet at the atomics in memory.

var<workgroup> maxima: array<atomic<u32>, 9>;

// Every thread must call it. Each of the first nine gets the maximum of one component.
fn workgroup_max(thread: u32, first: vec3u, second: vec3u, third: vec3u) -> u32 {
    let own = min(thread, 8u);
    atomicStore(&maxima[own], 0u);
    workgroupBarrier();
    for (var axis = 0u; axis < 3u; axis++) {
        atomicMax(&maxima[axis], first[axis]);
        atomicMax(&maxima[3u + axis], second[axis]);
        atomicMax(&maxima[6u + axis], third[axis]);
    }
    workgroupBarrier();
    return atomicLoad(&maxima[own]);
}
