//! Symmetric 3×3 matrices.

/// A symmetric matrix packed into six numbers instead of nine, to save memory.
struct Matrix {
    /// xx, yy, zz.
    diagonal: vec3f,
    /// yz, zx, xy.
    off_diagonal: vec3f,
}

fn pack(m: mat3x3f) -> Matrix {
    return Matrix(vec3f(m[0].x, m[1].y, m[2].z), vec3f(m[1].z, m[0].z, m[0].y));
}

fn unpack(m: Matrix) -> mat3x3f {
    let d = m.diagonal;
    let o = m.off_diagonal;
    return mat3x3f(d.x, o.z, o.y, o.z, d.y, o.x, o.y, o.x, d.z);
}

fn sum(a: Matrix, b: Matrix) -> Matrix {
    return Matrix(a.diagonal + b.diagonal, a.off_diagonal + b.off_diagonal);
}
/// scale × I.
fn identity(scale: f32) -> mat3x3f {
    return mat3x3f(scale, 0.0, 0.0, 0.0, scale, 0.0, 0.0, 0.0, scale);
}

/// scale × v vᵀ.
fn outer(v: vec3f, scale: f32) -> mat3x3f {
    let scaled = v * scale;
    return mat3x3f(scaled * v.x, scaled * v.y, scaled * v.z);
}

/// The inverse of a positive definite matrix, by L D Lᵀ factorisation, which is far more precise than cofactors.
fn inverse(m: mat3x3f) -> mat3x3f {
    // Rounding can leave a pivot at or below zero.
    let least = 1e-8 * (m[0].x + m[1].y + m[2].z);
    let first = max(m[0].x, least);
    let below = m[0].yz / first;
    let second = max(m[1].y - below.x * m[0].y, least);
    let corner = (m[1].z - below.x * m[0].z) / second;
    let third = max(m[2].z - below.y * m[0].z - corner * corner * second, least);
    return outer(vec3f(1.0, 0.0, 0.0), 1.0 / first)
        + outer(vec3f(-below.x, 1.0, 0.0), 1.0 / second)
        + outer(vec3f(below.x * corner - below.y, -corner, 1.0), 1.0 / third);
}
