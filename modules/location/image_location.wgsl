//! Adds a random point of an upright image, where it is opaque. In an image with nothing clear, where it is bright.

/// A source of the scene, or a PNG or JPEG file.
var<input> image: Image;
/// Where its middle is.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// Its height follows from this.
@range(0.0, 10.0) @unit("m") var<input> width: f32 = 2.0;
/// Whether the particle takes the colour there.
var<input> inherit_color: bool = true;

fn main() {
    let uv = image.point(vec3f(chain_random(0x696d6778u), chain_random(0x696d6779u), chain_random(0x696d677au)));
    Particle.position += center + width * vec3f((uv - 0.5) * vec2f(1.0, -image.size.y / image.size.x), 0.0);
    if inherit_color {
        Particle.color = vec4f(image.pixel(vec2i(uv * image.size)).rgb, Particle.color.a);
    }
}
