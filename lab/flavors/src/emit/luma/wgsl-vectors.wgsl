// A vector of plain f32 as a vector of pairs. Exact.
fn luma_vec4_fp64(a: vec4f) -> array<vec2f, 4> {
    return array(vec2f(a.x, 0.0), vec2f(a.y, 0.0), vec2f(a.z, 0.0), vec2f(a.w, 0.0));
}

// The dot product.
fn luma_vec4_dot_fp64(a: array<vec2f, 4>, b: array<vec2f, 4>) -> vec2f {
    return fp64_dot4(a, b);
}

// A matrix, stored row after row, times a column vector.
fn luma_mat4_vec4_mul_fp64(matrix: array<vec2f, 16>, a: array<vec2f, 4>) -> array<vec2f, 4> {
    var product: array<vec2f, 4>;
    mat4_vec4_mul_fp64(matrix, a, &product);
    return product;
}
