//! Looks at other particles.

var<input> others: Reader;
var<particle> company: u32;

fn main() {
    Particle.company = 100 * others.count + u32(others.has(others.id_at(0)));
    var near = others.near(Particle.position, 5.0);
    while others.next(&near) {
        Particle.company += u32(others[near.id].mass);
    }
}
