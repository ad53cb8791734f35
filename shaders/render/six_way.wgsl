// Lights smoke from two images, which hold how it looks under a light from each of six directions.

import light;

struct SixWay {
    // The sprite's right, top and back, in the world.
    axes: mat3x3f,
    // Under a light along each axis, and against it.
    along: vec3f,
    against: vec3f,
}

// The squares of a unit vector's components sum to 1, so they serve as weights.
fn six_way_response(smoke: SixWay, toward: vec3f) -> f32 {
    let local = toward * smoke.axes;
    return dot(local * local, select(smoke.against, smoke.along, local > vec3f()));
}

fn lit_six_way(surface: Surface, sun: f32, smoke: SixWay) -> vec3f {
    var sum = view.scenery.sunlight * sun * six_way_response(smoke, view.scenery.sun);
    // The six responses of a matt surface add up to about 1.5, and it sees the whole sky. Thin smoke sees no more.
    let whole_sky = max(dot(smoke.along + smoke.against, vec3f(1.0)), 1.5);
    for (var axis = 0; axis < 3; axis++) {
        sum += (sky_light(smoke.axes[axis]) * smoke.along[axis] + sky_light(-smoke.axes[axis]) * smoke.against[axis]) / whole_sky;
    }
    if HAS_LIGHTS {
        var nearby = lights_near(surface.position);
        while has_light(nearby) {
            let light = next_light(&nearby, surface.position);
            sum += light.color * six_way_response(smoke, light.toward);
        }
    }
    return surface.color.rgb * sum + surface.emission;
}
