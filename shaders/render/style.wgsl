// A renderer's settings that are the same for every particle. A renderer draws *items*: chains for
// a ribbon or a tube, and particles otherwise.

struct Style {
    // The indices in one instance of the draw, and the items that an instance holds.
    indices: u32,
    batch: u32,
    particles_per_item: u32,
    // The joints per strand, the curve segments between two joints, and the sides of a tube.
    joints: u32,
    segments: u32,
    sides: u32,
    // A flipbook's columns and rows.
    frames: vec2u,
    // The length in mesh units that `size` corresponds to.
    unit: f32,
    // As in kernel/trail.wgsl, and the steps between two joints.
    trail_start: u32,
    trail_every: u32,
    trail_entries: u32,
    trail_spacing: f32,
    // As in kernel/heading.wgsl.
    heading_start: u32,
    // If trails linger: the column that has the step of death, and where the number of remains is in
    // `state`. Otherwise that is MISSING.
    death_step: u32,
    remains: u32,
    tile_length: f32,
    // For cull.wgsl: which of the scan's dispatches this is, and where its sums are in `draws`.
    scan_dispatch: u32,
    first_partial: u32,
    // In a sort group: where the range of this slice is in `order`.
    range: u32,
    // Its index among the draws that share a list.
    member: u32,
    // The index of its mesh among the renderer's, and where that one's skin is in `assets`.
    mesh: u32,
    meshes: u32,
    skin: u32,
    // Factors on the maps.
    motion_scale: f32,
    normal_scale: f32,
    alpha_scale: f32,
    // In one item.
    vertices: u32,
    emission: vec3f,
}
