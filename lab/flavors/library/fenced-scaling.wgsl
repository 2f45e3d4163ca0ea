// Powers of two that keep a division or a square root clear of overflow and underflow.

// A factor for both sides of a quotient. It takes the larger, of exponent e, to 2^(60 + e/2).
fn fp64_quotient_factor(a: f32, b: f32) -> f32 {
    let larger = bitcast<u32>(max(abs(a), abs(b)));
    return bitcast<f32>(((~larger & 0x7f000000u) >> 1u) + (124u << 23u));
}

// A power of four that takes a normal radicand to between 1/2 and 8.
fn fp64_radicand_factor(a: f32) -> f32 {
    return bitcast<f32>((~bitcast<u32>(a) & 0x7e000000u) | FP64_HIDDEN_BIT);
}

// The power of two that undoes that factor in the root.
fn fp64_root_factor(a: f32) -> f32 {
    return bitcast<f32>(((bitcast<u32>(a) & 0x7e000000u) >> 1u) + (64u << 23u));
}

// 1 / sqrt(a) for a scaled radicand. Any other absorbs the constant; zero gets a finite result.
fn fp64_inverse_root(a: f32, word: u32) -> f32 {
    return fp64_pin(inverseSqrt(fp64_pin(a + 0x1p-100f, word)), word);
}
