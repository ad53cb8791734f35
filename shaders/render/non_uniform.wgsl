// The condition, made to look as if it depended on the vertex or pixel at `index`.
// When a draw shader branches on uniforms alone, Mesa 22's lavapipe compiles it again for every draw, and leaks each copy.
fn non_uniform(condition: bool, index: u32) -> bool {
    return condition | (index == 0xffffffffu);
}
