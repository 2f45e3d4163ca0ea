// Only a flavor with fences needs to know which word is the larger.
fn fp64_is_reversed(a: vec2f) -> bool {
    return false;
}

// The same sum as a normalised pair.
fn fp64_settled(a: vec2f) -> vec2f {
    return normalize_fp64(a);
}
