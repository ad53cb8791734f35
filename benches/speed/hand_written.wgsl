// The least that a GPU can do for the work of a burst: no births, deaths or checks.

@group(0) @binding(0) var<storage, read_write> position_and_age: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> velocity_and_lifetime: array<vec4f>;

const COUNT = 1000000u;
const DT = 1.0 / 60.0;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = invocation.x;
    if index < COUNT {
        let place = position_and_age[index];
        let motion = velocity_and_lifetime[index];
        let velocity = motion.xyz + (vec3f(0.0, -9.81, 0.0) - 0.5 * motion.xyz) * DT;
        position_and_age[index] = place + vec4f(velocity * DT, DT);
        velocity_and_lifetime[index] = vec4f(velocity, motion.w);
    }
}
