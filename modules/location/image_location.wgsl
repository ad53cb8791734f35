//! Adds a random point on an upright image to the position. Points are weighted by alpha, or by brightness if the image
//! has no transparent pixels.

/// The name of one of the scene's data sources, or a PNG or JPEG file.
var<input> image: Image;
/// The centre of the image.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The width of the image. The height follows from the aspect ratio.
@range(0.0, 10.0) @unit("m") var<input> width: f32 = 2.0;
/// Whether the particle takes the image's colour at that point.
var<input> inherit_color: bool = true;

fn main() {
    let uv = image.point(vec3f(chain_random(0x696d6778u), chain_random(0x696d6779u), chain_random(0x696d677au)));
    Particle.position += center + width * vec3f((uv - 0.5) * vec2f(1.0, -image.size.y / image.size.x), 0.0);
    if inherit_color {
        Particle.color = vec4f(image.pixel(vec2i(uv * image.size)).rgb, Particle.color.a);
    }
}
