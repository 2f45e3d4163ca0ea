// Only a flavor with fences needs to know which word is the larger.
fn fp64_is_reversed(a: vec2f) -> bool {
    return false;
}

// The same sum as a normalised pair.
fn fp64_settle(a: vec2f) -> Fp64Settled {
    return Fp64Settled(normalize_fp64(a), false);
}

// Whether x is +infinity.
fn fp64_is_infinity(x: f32) -> bool {
    return bitcast<u32>(x) == FP64_EXPONENT;
}
