// TwoSum (Knuth) in each of two lanes: the rounded sums in xy, and their errors in zw. Exact, and
// overflows needlessly only from the largest f32. It compares nothing: ordering two constant low
// words would be a condition on the fence word alone.
fn fp64_two_sums(a: vec2f, b: vec2f, word: u32) -> vec4f {
    let sums = fp64_pin2(a + b, word);
    let b_parts = fp64_pin2(sums - a, word);
    let a_errors = fp64_pin2(a - fp64_pin2(sums - b_parts, word), word);
    return vec4f(sums, fp64_pin2(a_errors + fp64_pin2(b - b_parts, word), word));
}

// The same in one lane.
fn fp64_two_sum(a: f32, b: f32, word: u32) -> vec2f {
    return fp64_two_sums(vec2f(a), vec2f(b), word).xz;
}

// madd (Zhang and Aiken, 2025). Relative error about 2u², under cancellation too.
fn sum_fp64(a: vec2f, b: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let both = fp64_two_sums(fp64_pin2(a, words.y), fp64_pin2(b, words.y), word);
    let head = fp64_quick_two_sum(both.x, both.y, word);
    let errors = fp64_pin(fp64_pin(both.z + both.w, word) + head.y, word);
    return fp64_quick_two_sum(head.x, errors, word);
}

// The same sum as a normalised pair. One that is so already keeps its bits, subnormals included.
fn fp64_settle(a: vec2f) -> Fp64Settled {
    let words = fp64_fence_words();
    let pinned = fp64_pin2(a, words.y);
    let sum = fp64_two_sum(pinned.x, pinned.y, words.x);
    let sizes = abs(sum);
    return Fp64Settled(select(sum, a, sum.x == pinned.x), sizes.x < sizes.y);
}

// Whether x is +infinity. Of a fenced value's bits, it tests only the exponent.
fn fp64_is_infinity(x: f32) -> bool {
    let pinned = fp64_pin(x, fp64_fence_words().y);
    return ((bitcast<u32>(pinned) & FP64_EXPONENT) == FP64_EXPONENT) & (pinned > 2.0);
}

// A matrix, stored row after row, times a column vector. One loop has the only product and sum,
// since FXC's time grows faster than the code.
fn mat4_vec4_mul_fp64(
    rows: array<vec2f, 16>,
    a: array<vec2f, 4>,
    out: ptr<function, array<vec2f, 4>>,
) {
    // A driver may inline the uniforms of whatever is kept in an indexed array. So the lanes pass
    // through variables, and each total starts from a zero that varies.
    var next = vec4f(a[0], a[1]);
    var later = vec4f(a[2], a[3]);
    let is_reversed = fp64_is_reversed(a[0]);
    let zero = fp64_exchanged(vec2f(0.0, -0.0), is_reversed);
    var total = zero;
    // FXC runs through each turn of a loop whose count it knows, and in WebGL unrolls it.
    let first = u32(is_reversed);
    for (var turn = first; turn - first < 16u; turn++) {
        let i = turn - first;
        let lane = next.xy;
        total = sum_fp64(select(total, zero, (i & 3u) == 0u), mul_fp64(rows[i], lane));
        (*out)[i >> 2u] = total;
        next = vec4f(next.zw, later.xy);
        later = vec4f(later.zw, lane);
    }
}
