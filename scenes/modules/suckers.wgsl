//! A material for tentacles: a pale underside with two rows of suckers, which flash in waves.

@range(0.0, 1.0) var<input> belly: vec4f = vec4f(1.0, 0.55, 0.4, 1.0);
@range(0.0, 10.0) var<input> glow: f32 = 1.5;

fn main() {
    // `uv.x` runs from the root to the tip. The suckers get closer together as the tentacle gets thinner.
    let along = -22.0 * log(1.0 - 0.85 * Surface.uv.x);
    let across = (Surface.uv.y - 0.5) * 6.5;
    let in_cell = 2.0 * vec2f(fract(along + 0.5 * step(across, 0.0)), abs(across)) - 1.0;
    let radius = length(in_cell);
    let lip = smoothstep(0.35, 0.1, abs(radius - 0.6));

    let underside = smoothstep(1.6, 0.9, abs(across));
    let skin = mix(Surface.color.rgb, belly.rgb * 0.45, underside);
    Surface.color = vec4f(mix(skin, belly.rgb, lip) * mix(0.35, 1.0, smoothstep(0.2, 0.45, radius)), 1.0);
    let outward = Surface.tangent * in_cell.x + cross(Surface.tangent, Surface.normal) * in_cell.y * sign(across);
    Surface.normal += 5.0 * lip * (radius - 0.6) * outward;
    let wave = pow(0.5 + 0.5 * sin(9.0 * Surface.uv.x - 3.0 * Engine.time + 6.0 * chain_random(7)), 6.0);
    Surface.emission += belly.rgb * glow * wave * smoothstep(0.5, 0.2, radius);
}
