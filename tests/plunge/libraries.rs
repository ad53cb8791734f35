//! The standard libraries, against values that are known without them.

use crate::support::*;

#[test]
fn library_functions_give_known_values() {
    let cases: &[(&str, [f64; 3])] = &[
        (
            "vec3f(easing::ease_in(0.5, 2), easing::ease_out(0.5, 3), easing::ease_in_out(0.25, 2))",
            [0.25, 0.875, 0.125],
        ),
        (
            "vec3f(easing::sine(1.0 / 3.0), easing::pulse(0.5), easing::progress(3, 2, 6))",
            [0.25, 1.0, 0.25],
        ),
        (
            "vec3f(easing::back(0), easing::elastic(0, 3), easing::bounce(0, 3))",
            [0.0; 3],
        ),
        (
            "vec3f(easing::back(2), easing::elastic(2, 3), easing::bounce(2, 3))",
            [1.0; 3],
        ),
        (
            "vec3f(easing::back(0.58), easing::bounce(0.2, 2), easing::ease_in(-1, 2))",
            [1.1, 1.0, 0.0],
        ),
        (
            "color::from_srgb(vec3f(0.5, 0.02, 1))",
            [0.21404, 0.00155, 1.0],
        ),
        (
            "color::to_srgb(vec3f(0.21404, 0.001548, 0))",
            [0.5, 0.02, 0.0],
        ),
        (
            "color::from_hsv(1.0 / 3.0, 1, 1) + 2 * color::from_hsv(5.0 / 6.0, 1, 1)",
            [2.0, 1.0, 2.0],
        ),
        (
            "color::to_srgb(color::from_hsv(1.0 / 12.0, 0.5, 0.8))",
            [0.8, 0.6, 0.4],
        ),
        (
            "color::blackbody(6500) * color::luminance(vec3f(1))",
            [1.0; 3],
        ),
        ("round(color::blackbody(1200))", [1.0, 0.0, 0.0]),
        (
            "quaternion::rotate(quaternion::from_axis_angle(vec3f(1), radians(120.0)), vec3f(1, 2, 3))",
            [3.0, 1.0, 2.0],
        ),
        (
            "quaternion::rotate(quaternion::from_euler(radians(vec3f(90, 0, 90))), vec3f(0, 0, 1))",
            [1.0, 0.0, 0.0],
        ),
        (
            "quaternion::rotate(quaternion::between(vec3f(0, 2, 0), vec3f(0, -1, 0)), vec3f(0, 1, 0))",
            [0.0, -1.0, 0.0],
        ),
        (
            "quaternion::rotate(quaternion::slerp(quaternion::IDENTITY, vec4f(0, 0, 1, 0), 1.0 / 3.0), vec3f(1, 0, 0))",
            [0.5, 0.86603, 0.0],
        ),
        (
            "vec3f(sdf::sphere(vec3f(3, 4, 0), 1), sdf::box(vec3f(4, 5, 0), vec3f(2)), sdf::box(vec3f(), vec3f(2, 4, 6)))",
            [4.0, 5.0, -1.0],
        ),
        (
            "vec3f(sdf::torus(vec3f(5, 4, 0), 2, 1), sdf::cylinder(vec3f(0, 5, 4), 1, 2), sdf::capsule(vec3f(3, 5, 0), vec3f(), vec3f(0, 1, 0), 1))",
            [4.0, 5.0, 4.0],
        ),
        (
            "vec3f(sdf::blend(1, 1, 0.4), sdf::subtract(-1, -0.5), sdf::shell(-1, 0.4))",
            [0.9, 0.5, 0.8],
        ),
        (
            "sdf::repeated(vec3f(4.5, -1.2, 0), vec3f(2))",
            [0.5, 0.8, 0.0],
        ),
        (
            "noise::fractal(vec3f(0.3), 1) - noise::vector(vec3f(0.3))",
            [0.0; 3],
        ),
    ];
    let lines: String = cases
        .iter()
        .enumerate()
        .map(|(index, (code, _))| {
            format!("if Particle.id == {index} {{ Particle.position = {code}; }}\n")
        })
        .collect();
    let state = Project::new(&burst(
        cases.len() as u32,
        &format!("particle_spawn = [{{ wgsl = '''{lines}''' }}]"),
    ))
    .sim(1);
    for (found, (code, expected)) in vectors(column(&state, "position")).iter().zip(cases) {
        assert!(
            found.distance((*expected).into()) < 2e-4,
            "{code} is {found}"
        );
    }
}

#[test]
fn cellular_noise_is_a_distance() {
    let scene = burst(
        2000,
        "particle_spawn = [{ wgsl = 'Particle.size = noise::cellular(f32(Particle.id) * vec3f(0.006, -0.008, 0));' }]",
    );
    let values = numbers(column(&Project::new(&scene).sim(1), "size"));
    let slopes: Vec<f64> = values
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).abs() / 0.01)
        .collect();
    assert!(slopes.iter().all(|slope| *slope < 1.001) && slopes.iter().any(|slope| *slope > 0.9));
}
