//! A tunnel of glowing cloud, which spirals toward its middle.

import noise;

fn main() {
    let place = 2.0 * Surface.uv - 1.0;
    let radius = max(length(place), 0.01);
    // With the logarithm of the radius as depth, the clouds shrink toward the middle as if far away.
    let depth = log(radius);
    let turn = atan2(place.y, place.x) + 2.2 * depth + 0.5 * noise::clock();
    let cloud = noise::fractal(vec3f(2.4 * cos(turn), 2.4 * sin(turn), 2.6 * depth + 0.8 * noise::clock()), 4u);
    let veins = pow(1.0 - min(2.2 * abs(cloud.x), 1.0), 6.0);
    let rim = pow(radius, 7.0);
    let mist = mix(vec3f(0.13, 0.01, 0.7), vec3f(0.01, 0.25, 1.0), saturate(0.5 + 2.0 * cloud.y));
    let far_end = vec3f(0.25, 0.55, 1.0) * 7.0 * exp(-(17.0 + 9.0 * cloud.z) * radius);
    Surface.emission = mist * (pow(saturate(0.5 + 1.5 * cloud.z), 3.0) + veins * (0.5 + 2.0 * rim)) * (0.25 + radius) + vec3f(0.2, 0.9, 2.0) * rim * (0.6 + cloud.x) + far_end;
    Surface.color = vec4f(0.0, 0.0, 0.0, saturate(14.0 * (0.97 + 0.08 * cloud.y - radius)));
}
