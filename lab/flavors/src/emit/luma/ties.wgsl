// A normalised pair, and a test of its words that is false, though no compiler can know that.
struct Fp64Settled {
    pair: vec2f,
    is_reversed: bool,
}

// `value`, with its words exchanged if `is_reversed`. Where that changes nothing, it is there to show
// that `value` varies as the tested pair does, and so is not made only of uniforms.
fn fp64_exchanged(value: vec2f, is_reversed: bool) -> vec2f {
    let exchanged = value.yx;
    return select(value, exchanged, is_reversed);
}
