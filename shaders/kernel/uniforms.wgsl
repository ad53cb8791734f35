// The uniforms that generated code reads.

// The same for all kernels of a step.
struct Frame {
    step: u32,
    time: f32,
    step_rate: f32,
    mouse_down: u32,
    camera_position: vec3f,
    // The system's place on its timeline, in steps and in seconds, and its loop.
    timeline_step: u32,
    camera_forward: vec3f,
    timeline: f32,
    mouse_origin: vec3f,
    loop_index: u32,
    mouse_direction: vec3f,
    // The steps left in the system's `duration`, counting this one.
    active_steps: u32,
    grab_target: vec3f,
    grabbed_id: u32,
    // The particle that is being inspected and traced, or MISSING.
    selected_id: u32,
    wrapped_time: f32,
    // The step's start and length, in ticks of 1/65536 s. The start wraps.
    ticks: u32,
    step_ticks: u32,
    // The plane of the distance slice: a corner, and its two edges.
    sdf_slice_corner: vec3f,
    sdf_slice_edges: mat2x3f,
    // `timeline` without rounding: whole seconds, and ticks.
    exact_timeline: vec2u,
    // The instances of the selected and of the grabbed particle.
    selected_instance: u32,
    grabbed_instance: u32,
    // A host's budget: from where distances count, the share that is spawned far away, and between
    // which distances it falls to that.
    budget_eye: vec3f,
    budget_least: f32,
    budget_range: vec2f,
}

// Per-kernel parameters. They are uniforms, so they can change without a compile.
struct Params {
    // Where the emitter's record starts in `state`.
    record: u32,
    // The slots in each column.
    capacity: u32,
    links: u32,
    substeps: u32,
    quad_columns: u32,
    word_columns: u32,
    // Where the emitter's part starts in `atomics`, and in `dispatch_args`.
    deaths: u32,
    dispatch_args: u32,
    // The kernel's pass index in the step's schedule, and the amount added for each later substep.
    first_pass: u32,
    passes_per_substep: u32,
    emitter_seed: u32,
    // Where the stage's number of iterations is in `state`, if the CPU does not know it.
    iteration_limit: u32,
    // Where a list for the entry point starts in `data`, and how many words it has.
    table: u32,
    table_length: u32,
    // Where the emitter's published count of particles is in `shared_data`.
    published_count: u32,
    // Whether particles must stay in order of id.
    ordered: u32,
    // The offset in `shared_data` of the scratch memory, which lasts for one pass.
    scratch: u32,
    // The most particles that live at once, in each instance.
    room: u32,
    // The same as `record`, except in an extra page, where it is the first page's record.
    whole_record: u32,
    is_instanced: u32,
    data: array<vec4u, DATA_QUADS>,
}
