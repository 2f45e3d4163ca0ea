// The rounded product and its error, which is the tail of the significands' product. Exact for
// normal operands, unless the error underflows. It compares nothing: for a uniform times a
// constant, that would be a condition on uniforms and the fence word.
fn fp64_two_prod(a: f32, b: f32, word: u32) -> vec2f {
    let product = fp64_pin(a * b, word);
    let bits = bitcast<vec2u>(vec2f(a, b));
    let z = bitcast<u32>(product);
    let significands = (bits & vec2u(FP64_FRACTION)) | vec2u(FP64_HIDDEN_BIT);
    // The exponents' parity tells whether the significands' product stayed below 2.
    let scale = 128u + (((bits.x ^ bits.y ^ z) & FP64_HIDDEN_BIT) >> 16u);
    // Exact minus rounded, in 2^-31 ULP. All the higher bits cancel, so wrapping loses nothing.
    let error = bitcast<i32>(significands.x * significands.y * scale + (z << 31u));
    let binade = bitcast<f32>(z & (FP64_SIGN | FP64_EXPONENT));
    return vec2f(product, fp64_pin(fp64_pin(f32(error) * 0x1p-54f, word) * binade, word));
}
