// Products, quotients and roots with no `fma`.

// The rounded product and its error. Exact for normal operands, unless the error underflows.
//
// The error is the tail of the significands' product, which one wrapping integer multiply gives.
// Dekker's split would cost more fences, and its low half is flushed for operands below 2^-103.
fn fp64_two_prod(a: f32, b: f32, word: u32) -> vec2f {
    let product = fp64_pin(a * b, word);
    let x = bitcast<u32>(a);
    let y = bitcast<u32>(b);
    let z = bitcast<u32>(product);
    // Only 25 bits of the tail count. Setting each factor's 25th bit is cheaper than clearing it,
    // and adds x + y to the tail's.
    let tail = (x | (3u * FP64_HIDDEN_BIT)) * (y | (3u * FP64_HIDDEN_BIT));
    // The exponents' parity tells whether the significands' product stayed below 2.
    let parities = x ^ y ^ z;
    let below_two = (parities & FP64_HIDDEN_BIT) != 0u;
    // Exact minus rounded, in 2^-31 ULP. All the higher bits cancel, so wrapping loses nothing.
    // Multiplies, unlike shifts, do not compete with the masks for a GPU's logic units.
    let error_from_two = tail * 128u + parities * 0x80000000u;
    let error_below_two = tail * 256u + z * 0x80000000u;
    let error = bitcast<i32>(select(error_from_two, error_below_two, below_two));
    // The mask hides the product as a fence would, and a fence would add `word` to its sign again.
    let binade = bitcast<f32>(z & (FP64_SIGN | FP64_EXPONENT));
    return vec2f(product, fp64_pin(fp64_pin(f32(error) * 0x1p-54f, word) * binade, word));
}

// DWTimesDW1 (Dekker). Relative error 5u² (Muller and Rideau, 2022).
fn mul_fp64(a: vec2f, b: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let x = fp64_pin2(a, words.y);
    let y = fp64_pin2(b, words.y);
    let product = fp64_two_prod(x.x, y.x, word);
    let cross_terms = fp64_pin(fp64_pin(x.x * y.y, word) + fp64_pin(x.y * y.x, word), word);
    return fp64_quick_two_sum(product.x, fp64_pin(product.y + cross_terms, word), word);
}

// The first 12 bits of x, once `bias` is added to its last place. Two such have an exact product.
fn fp64_head(x: f32, bias: u32) -> f32 {
    return bitcast<f32>((bitcast<u32>(x) + bias) & 0xfffff000u);
}

// a - bc, with the product rounded.
fn fp64_less_product(a: f32, b: f32, c: f32, word: u32) -> f32 {
    return fp64_pin(a - fp64_pin(b * c, word), word);
}

// a - qb, for a digit q of 12 bits and the two halves of b. Both products are exact.
fn fp64_remainder(a: f32, q: f32, halves: vec2f, word: u32) -> f32 {
    return fp64_less_product(fp64_less_product(a, q, halves.x, word), q, halves.y, word);
}

// x - qy, given that remainder of the high words.
fn fp64_whole_remainder(x: vec2f, y: vec2f, q: f32, of_highs: f32, word: u32) -> f32 {
    return fp64_pin(of_highs + fp64_less_product(x.y, q, y.y, word), word);
}

// q + remainder / divisor.
fn fp64_corrected(q: f32, remainder: f32, divisor: f32, word: u32) -> f32 {
    return fp64_pin(q + fp64_pin(remainder / divisor, word), word);
}

// Long division: two digits of 12 bits make the high word, and their remainder gives the low one.
// Measured relative error below 8u² with the least accurate `/` that WGSL allows.
fn div_fp64(a: vec2f, b: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let dividend = fp64_pin2(a, words.y);
    let divisor = fp64_pin2(b, words.y);
    let factor = fp64_quotient_factor(dividend.x, divisor.x);
    let x = fp64_pin2(dividend * factor, word);
    let y = fp64_pin2(divisor * factor, word);
    let half = fp64_head(y.x, 0u);
    let halves = vec2f(half, fp64_pin(y.x - half, word));

    // The bias outweighs the device's error, so the second digit never needs a 13th bit.
    let first = fp64_head(fp64_pin(x.x / y.x, word), 6u);
    let remainder = fp64_remainder(x.x, first, halves, word);
    let high = fp64_corrected(first, fp64_whole_remainder(x, y, first, remainder, word), y.x, word);
    let of_highs = fp64_remainder(remainder, fp64_pin(high - first, word), halves, word);
    let rest = fp64_whole_remainder(x, y, high, of_highs, word);
    let seed = fp64_pin(rest / y.x, word);
    let low = fp64_corrected(seed, fp64_less_product(rest, seed, y.x, word), y.x, word);
    return fp64_quick_two_sum(high, low, word);
}

// Two Newton steps from a root of 12 bits: one gives the high word, and the next the low one.
// Measured relative error below 8u² with the least accurate `inverseSqrt` that WGSL allows.
fn sqrt_fp64(a: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let radicand = fp64_pin2(a, words.y);
    let x = fp64_pin2(radicand * fp64_radicand_factor(radicand.x), word);
    let inverse = fp64_inverse_root(x.x, word);
    let slope = fp64_pin(inverse * 0.5, word);

    // Rounded to nearest, so that one step comes within a quarter of an ULP.
    let first = fp64_head(fp64_pin(x.x * inverse, word), 0x800u);
    let remainder = fp64_less_product(x.x, first, first, word);
    let high = fp64_pin(first + fp64_pin(fp64_pin(remainder + x.y, word) * slope, word), word);
    // high² is first² + 2 first second + second², and each term is exact.
    let second = fp64_pin(high - first, word);
    let twice = bitcast<f32>(bitcast<u32>(first) + FP64_HIDDEN_BIT);
    let rest = fp64_remainder(remainder, second, vec2f(twice, second), word);
    let low = fp64_pin(fp64_pin(rest + x.y, word) * slope, word);
    return fp64_pin2(fp64_quick_two_sum(high, low, word) * fp64_root_factor(radicand.x), word);
}
