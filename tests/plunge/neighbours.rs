//! The neighbour grid against a search of every pair.

use crate::support::*;

const SEARCH: &str = "var<input> others: Reader; var<input> radius: f32;
    var<particle> found: vec3u;
    fn main() {
        Particle.found = vec3u();
        var near = others.near(Particle.position, radius);
        while others.next(&near) {
            // The last of the three depends on the order.
            Particle.found = vec3u(Particle.found.x + 1, Particle.found.y + near.id, Particle.found.z * 31 + near.id);
        }
    }";

/// Positions are multiples of 1/64 and the radius is not, so that no distance is a close call.
fn cloud(count: u32, spread: u32, radius: f64) -> Project {
    let scene = burst(count, &format!("cell_size = 0.25
        particle_spawn = [{{ wgsl = 'Particle.position = floor((vec3f(random(), random(), random()) - 0.25) * {spread}) / 64; Particle.alive = random() > 0.2;' }}]
        particle_update = [{{ module = 'search', radius = {radius} }}]"));
    Project::new(&scene).module("search", SEARCH)
}

#[test]
fn the_grid_finds_every_neighbour_once() {
    // Sparse, crowded into a few cells, all at one point, wider than a cell, wider than the cloud, and alone.
    for (count, spread, radius) in [
        (3000, 300, 0.24),
        (1500, 12, 0.06),
        (1200, 0, 0.1),
        (2000, 200, 0.71),
        (300, 200, 50.0),
        // More rows of cells than a packed position tells apart, and more than one round of the sort.
        (5000, 500, 1.3),
        // Few rows of cells for so many particles, but more cells than particles.
        (2500, 2560, 4.9),
        (1, 9, 0.1),
    ] {
        let state = cloud(count, spread, radius).sim(2);
        let (ids, positions) = (
            numbers(column(&state, "id")),
            vectors(column(&state, "position")),
        );
        for (position, found) in positions.iter().zip(vectors(column(&state, "found"))) {
            let near: Vec<f64> = ids
                .iter()
                .zip(&positions)
                .filter(|(_, other)| other.distance(*position) <= radius)
                .map(|(id, _)| *id)
                .collect();
            assert_eq!(
                [found.x, found.y],
                [near.len() as f64, near.iter().sum()],
                "{count} particles, radius {radius}"
            );
        }
    }
}

#[test]
fn neighbours_come_in_the_same_order_on_any_number_of_threads() {
    assert!(vectors(column(&cloud(6000, 60, 0.2).repeatable(2), "found"))[0].x > 10.0);
}

#[test]
fn a_search_finds_ten_thousand_at_one_point() {
    let scene = burst(
        10_000,
        "particle_update = [{ module = 'search', radius = 'select(-1.0, 0.1, Particle.id == 0)' }]",
    );
    let search = SEARCH.replace("Particle.found = vec3u();", "if radius < 0 { return; }");
    let state = Project::new(&scene).module("search", &search).sim(1);
    let found = vectors(column(&state, "found"))[0];
    assert_eq!([found.x, found.y], [1e4, 9999.0 * 5000.0]);
}
