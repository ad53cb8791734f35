// Adds the particles' lights to what a host has drawn. Its materials are unknown, so all count as matt and grey.

import depth_buffer;
import encode;
import point_lights;

@group(1) @binding(0) var depths: Depth;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return at_near_plane(fullscreen_vertex(index), IS_DEPTH_REVERSED);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f, @builtin(sample_index) sample: u32) -> @location(0) vec4f {
    let point = opaque_point(floor(pixel.xy) + 0.5, sample, false);
    var sum = vec3f();
    var nearby = lights_near(point.position);
    while point.exists && has_light(nearby) {
        let light = next_light(&nearby, point.position);
        sum += light.color * saturate(dot(point.normal, light.toward));
    }
    return encoded(vec4f(min(sum * view.host_albedo, vec3f(60000.0)), 0.0));
}
