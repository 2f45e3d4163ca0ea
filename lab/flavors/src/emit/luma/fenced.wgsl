// TwoSum (Knuth). Exact, and overflows needlessly only from the largest f32. It compares nothing:
// ordering two constant low words would be a condition on the fence word alone.
fn fp64_two_sum(a: f32, b: f32, word: u32) -> vec2f {
    let sum = fp64_pin(a + b, word);
    let b_part = fp64_pin(sum - a, word);
    let a_part = fp64_pin(sum - b_part, word);
    return vec2f(sum, fp64_pin(fp64_pin(a - a_part, word) + fp64_pin(b - b_part, word), word));
}

// The dot product, summed in lane order. The lanes move up through variables, because a driver may
// inline the uniforms of whatever is kept in an indexed array.
fn fp64_dot4(a: array<vec2f, 4>, b: array<vec2f, 4>) -> vec2f {
    var total = mul_fp64(a[0], b[0]);
    var next = vec4f(a[1], b[1]);
    var later = vec4f(a[2], b[2]);
    for (var i = 1; i < 4; i++) {
        total = sum_fp64(total, mul_fp64(next.xy, next.zw));
        next = later;
        later = vec4f(a[3], b[3]);
    }
    return total;
}

// The same sum as a normalised pair. One that is so already keeps its bits, subnormals included.
fn fp64_settled(a: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let pinned = fp64_pin2(a, words.y);
    let sum = fp64_two_sum(pinned.x, pinned.y, words.x);
    return select(sum, a, sum.x == pinned.x);
}
