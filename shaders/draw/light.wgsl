// Shades solid things: a warm sun, a cool sky, and a rim that lifts them off the dark background.
// Uses draw/view.

const SUN = normalize(vec3f(0.45, 0.8, 0.4));

fn lit(color: vec3f, normal: vec3f, position: vec3f, gloss: f32) -> vec3f {
    let to_eye = normalize(view.eye - position);
    let sun = vec3f(1.0, 0.95, 0.86) * saturate(dot(normal, SUN) * 0.9 + 0.1);
    let sky = mix(vec3f(0.05, 0.04, 0.04), vec3f(0.14, 0.18, 0.27), normal.y * 0.5 + 0.5);
    let highlight = pow(saturate(dot(normal, normalize(SUN + to_eye))), 48.0);
    let grazing = 1.0 - saturate(dot(normal, to_eye));
    return color * (sun + sky) + gloss * (0.35 * highlight + vec3f(0.05, 0.08, 0.13) * grazing * grazing * grazing);
}
