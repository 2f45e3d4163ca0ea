// Vectors are arrays of pairs. A vector result goes to the last argument, as in luma.gl's GLSL.
// The lanes are loops because FXC inlines every call, and its time grows faster than the code.
// No variable starts at zero: a fenced constant in a comparison could expose a uniform fence word.

// a + b.
fn vec2_sum_fp64(a: array<vec2f, 2>, b: array<vec2f, 2>, out: ptr<function, array<vec2f, 2>>) {
    for (var i = 0; i < 2; i++) {
        (*out)[i] = sum_fp64(a[i], b[i]);
    }
}

// a - b.
fn vec2_sub_fp64(a: array<vec2f, 2>, b: array<vec2f, 2>, out: ptr<function, array<vec2f, 2>>) {
    for (var i = 0; i < 2; i++) {
        (*out)[i] = sub_fp64(a[i], b[i]);
    }
}

// The product of each pair of lanes.
fn vec2_mul_fp64(a: array<vec2f, 2>, b: array<vec2f, 2>, out: ptr<function, array<vec2f, 2>>) {
    for (var i = 0; i < 2; i++) {
        (*out)[i] = mul_fp64(a[i], b[i]);
    }
}

// The quotient of each pair of lanes.
fn vec2_div_fp64(a: array<vec2f, 2>, b: array<vec2f, 2>, out: ptr<function, array<vec2f, 2>>) {
    for (var i = 0; i < 2; i++) {
        (*out)[i] = div_fp64(a[i], b[i]);
    }
}

// a + (b - a) t.
fn vec2_mix_fp64(
    a: array<vec2f, 2>,
    b: array<vec2f, 2>,
    t: f32,
    out: ptr<function, array<vec2f, 2>>,
) {
    for (var i = 0; i < 2; i++) {
        (*out)[i] = mix_fp64(a[i], b[i], t);
    }
}

// Each lane times a factor.
fn vec2_scalar_mul_fp64(a: array<vec2f, 2>, factor: vec2f, out: ptr<function, array<vec2f, 2>>) {
    for (var i = 0; i < 2; i++) {
        (*out)[i] = mul_fp64(a[i], factor);
    }
}

// The dot product.
fn vec2_dot_fp64(a: array<vec2f, 2>, b: array<vec2f, 2>) -> vec2f {
    return sum_fp64(mul_fp64(a[0], b[0]), mul_fp64(a[1], b[1]));
}

// The length. It has full precision from 2^-39 to 2^63, where its square does.
fn vec2_length_fp64(a: array<vec2f, 2>) -> vec2f {
    return sqrt_fp64(vec2_dot_fp64(a, a));
}

// The length of a - b.
fn vec2_distance_fp64(a: array<vec2f, 2>, b: array<vec2f, 2>) -> vec2f {
    var difference = a;
    vec2_sub_fp64(a, b, &difference);
    return vec2_length_fp64(difference);
}

// a over its length, which must not be zero.
fn vec2_normalize_fp64(a: array<vec2f, 2>, out: ptr<function, array<vec2f, 2>>) {
    let size = vec2_length_fp64(a);
    for (var i = 0; i < 2; i++) {
        (*out)[i] = div_fp64(a[i], size);
    }
}

// A matrix, stored row after row, times a column vector.
fn mat2_vec2_mul_fp64(
    rows: array<vec2f, 4>,
    a: array<vec2f, 2>,
    out: ptr<function, array<vec2f, 2>>,
) {
    for (var i = 0; i < 2; i++) {
        let row = array(rows[2 * i], rows[2 * i + 1]);
        (*out)[i] = vec2_dot_fp64(row, a);
    }
}

// a + b.
fn vec3_sum_fp64(a: array<vec2f, 3>, b: array<vec2f, 3>, out: ptr<function, array<vec2f, 3>>) {
    for (var i = 0; i < 3; i++) {
        (*out)[i] = sum_fp64(a[i], b[i]);
    }
}

// a - b.
fn vec3_sub_fp64(a: array<vec2f, 3>, b: array<vec2f, 3>, out: ptr<function, array<vec2f, 3>>) {
    for (var i = 0; i < 3; i++) {
        (*out)[i] = sub_fp64(a[i], b[i]);
    }
}

// Each lane times a factor.
fn vec3_scalar_mul_fp64(a: array<vec2f, 3>, factor: vec2f, out: ptr<function, array<vec2f, 3>>) {
    for (var i = 0; i < 3; i++) {
        (*out)[i] = mul_fp64(a[i], factor);
    }
}

// The dot product, summed in lane order.
fn vec3_dot_fp64(a: array<vec2f, 3>, b: array<vec2f, 3>) -> vec2f {
    var total = mul_fp64(a[0], b[0]);
    for (var i = 1; i < 3; i++) {
        total = sum_fp64(total, mul_fp64(a[i], b[i]));
    }
    return total;
}

// The length. It has full precision from 2^-39 to 2^63, where its square does.
fn vec3_length_fp64(a: array<vec2f, 3>) -> vec2f {
    return sqrt_fp64(vec3_dot_fp64(a, a));
}

// The length of a - b.
fn vec3_distance_fp64(a: array<vec2f, 3>, b: array<vec2f, 3>) -> vec2f {
    var difference = a;
    vec3_sub_fp64(a, b, &difference);
    return vec3_length_fp64(difference);
}

// a over its length, which must not be zero.
fn vec3_normalize_fp64(a: array<vec2f, 3>, out: ptr<function, array<vec2f, 3>>) {
    let size = vec3_length_fp64(a);
    for (var i = 0; i < 3; i++) {
        (*out)[i] = div_fp64(a[i], size);
    }
}

// A matrix, stored row after row, times a column vector.
fn mat3_vec3_mul_fp64(
    rows: array<vec2f, 9>,
    a: array<vec2f, 3>,
    out: ptr<function, array<vec2f, 3>>,
) {
    for (var i = 0; i < 3; i++) {
        let row = array(rows[3 * i], rows[3 * i + 1], rows[3 * i + 2]);
        (*out)[i] = vec3_dot_fp64(row, a);
    }
}

// A vector of plain f32 as a vector of pairs. Exact.
fn vec4_fp64(a: vec4f, out: ptr<function, array<vec2f, 4>>) {
    *out = array(vec2f(a.x, 0.0), vec2f(a.y, 0.0), vec2f(a.z, 0.0), vec2f(a.w, 0.0));
}

// a + b.
fn vec4_sum_fp64(a: array<vec2f, 4>, b: array<vec2f, 4>, out: ptr<function, array<vec2f, 4>>) {
    for (var i = 0; i < 4; i++) {
        (*out)[i] = sum_fp64(a[i], b[i]);
    }
}

// a - b.
fn vec4_sub_fp64(a: array<vec2f, 4>, b: array<vec2f, 4>, out: ptr<function, array<vec2f, 4>>) {
    for (var i = 0; i < 4; i++) {
        (*out)[i] = sub_fp64(a[i], b[i]);
    }
}

// Each lane times a factor.
fn vec4_scalar_mul_fp64(a: array<vec2f, 4>, factor: vec2f, out: ptr<function, array<vec2f, 4>>) {
    for (var i = 0; i < 4; i++) {
        (*out)[i] = mul_fp64(a[i], factor);
    }
}

// The dot product, summed in lane order.
fn fp64_dot4(a: array<vec2f, 4>, b: array<vec2f, 4>) -> vec2f {
    var total = mul_fp64(a[0], b[0]);
    for (var i = 1; i < 4; i++) {
        total = sum_fp64(total, mul_fp64(a[i], b[i]));
    }
    return total;
}

// The dot product. Unlike the shorter ones it goes to `out`, as in luma.gl.
fn vec4_dot_fp64(a: array<vec2f, 4>, b: array<vec2f, 4>, out: ptr<function, vec2f>) {
    *out = fp64_dot4(a, b);
}

// The length. It has full precision from 2^-39 to 2^63, where its square does.
fn vec4_length_fp64(a: array<vec2f, 4>) -> vec2f {
    return sqrt_fp64(fp64_dot4(a, a));
}

// The length of a - b.
fn vec4_distance_fp64(a: array<vec2f, 4>, b: array<vec2f, 4>) -> vec2f {
    var difference = a;
    vec4_sub_fp64(a, b, &difference);
    return vec4_length_fp64(difference);
}

// a over its length, which must not be zero.
fn vec4_normalize_fp64(a: array<vec2f, 4>, out: ptr<function, array<vec2f, 4>>) {
    let size = vec4_length_fp64(a);
    for (var i = 0; i < 4; i++) {
        (*out)[i] = div_fp64(a[i], size);
    }
}

// A matrix, stored row after row, times a column vector.
fn mat4_vec4_mul_fp64(
    rows: array<vec2f, 16>,
    a: array<vec2f, 4>,
    out: ptr<function, array<vec2f, 4>>,
) {
    for (var i = 0; i < 4; i++) {
        let row = array(rows[4 * i], rows[4 * i + 1], rows[4 * i + 2], rows[4 * i + 3]);
        (*out)[i] = fp64_dot4(row, a);
    }
}
