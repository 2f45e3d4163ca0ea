// a < b.
fn fp64_is_less(a: f32, b: f32) -> bool {
    return a < b;
}

// a == b.
fn fp64_is_equal(a: f32, b: f32) -> bool {
    return a == b;
}

// The floor of one word. Exact.
fn fp64_floor(x: f32) -> f32 {
    return floor(x);
}
