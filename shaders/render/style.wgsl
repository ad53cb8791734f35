// A renderer's keys that are the same for every particle. It draws *items*: chains if it is a ribbon or a tube, or else particles.

struct Style {
    // The indices in one instance of the draw, and the items that an instance holds.
    indices: u32,
    batch: u32,
    particles_per_item: u32,
    // The points that a strand passes through, the pieces of curve between two of them, and a tube's faces.
    joints: u32,
    segments: u32,
    sides: u32,
    // A flipbook's columns and rows.
    frames: vec2u,
    // The length in a mesh that `size` stands for.
    unit: f32,
    // As in kernel/trail.wgsl, and the steps between two joints.
    trail_start: u32,
    trail_every: u32,
    trail_entries: u32,
    trail_spacing: f32,
}
