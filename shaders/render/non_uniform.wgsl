// Returns the condition, but makes it seem to depend on the vertex or pixel at `index`. When a draw
// shader branches on uniforms alone, Mesa 22's lavapipe recompiles it for every draw and leaks each
// copy.
fn non_uniform(condition: bool, index: u32) -> bool {
    return condition | (index == 0xffffffffu);
}
