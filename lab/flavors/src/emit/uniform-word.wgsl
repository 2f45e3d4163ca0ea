// Whether the second word is the larger. No compiler can fold this test, so a value that it chooses
// is not made only of uniforms unless `a` is. That keeps a uniform fence word from being inlined.
fn fp64_is_reversed(a: vec2f) -> bool {
    let sizes = abs(fp64_pin2(a, fp64_fence_words().y));
    return sizes.x < sizes.y;
}

// The bits of both words, with no trace of a fence word in them, so that any code may test them.
// Each half of a word passes through a fence as a number, which is exact. The two exchanges cancel,
// and show that no fence here is made only of uniforms unless `value` is.
fn fp64_to_bits(value: vec2f) -> vec2u {
    let bits = bitcast<vec2u>(value);
    let halves = vec4u(bits >> vec2u(16u), bits & vec2u(0xffffu));
    let is_reversed = fp64_is_reversed(value);
    let exchanged = halves.yxwz;
    let numbers = vec4f(vec4i(select(halves, exchanged, is_reversed)));
    let word = fp64_fence_words().x;
    let clean = vec4u(vec4i(vec4f(fp64_pin2(numbers.xy, word), fp64_pin2(numbers.zw, word))));
    let words = clean.xy * 0x10000u + clean.zw;
    let restored = words.yx;
    return select(words, restored, is_reversed);
}
