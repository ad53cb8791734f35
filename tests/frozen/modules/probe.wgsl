//! Reads each kind of data, each collider and a grid.

var<input> table: Table;
var<input> grid: Grid;
var<cell> density: f32;
var<particle> readings: array<vec4f, 6>;
var<particle> distances: vec3f;

fn main() {
    let choice = vec3f(0.2 + 0.3 * f32(Particle.id));
    Particle.readings = array(
        vec4f(table[Particle.id].height_m, f32(table.count), f32(Data.supplied.count), Data.tone.level),
        vec4f(Data.cloud[Particle.id].position, Data.wedge.area),
        Data.picture.at(choice.xy),
        vec4f(Data.wedge.point(choice).position, Data.tone.band(440.0)),
        vec4f(Data.arm.node.left_hand.position, grid.at(choice).density),
        vec4f(Data.flow.at(choice), 0.0),
    );
    for (var row = 0; row < 3; row++) {
        Particle.distances[row] = scene_distance(vec3f(3.0 * f32(Particle.id) - 3.0, 1.7, 3.0 * f32(row) - 3.0));
    }
    grid.at(vec3f(0.0, 1.0, 0.0)).density += 0.125;
}
