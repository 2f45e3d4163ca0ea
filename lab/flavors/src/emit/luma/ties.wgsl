// `value`, with its words exchanged if those of `by` are the wrong way round. With a normalised
// `by` it changes nothing, and only shows a compiler that `value` varies as `by` does.
fn fp64_turned(value: vec2f, by: vec2f) -> vec2f {
    let exchanged = value.yx;
    return select(value, exchanged, fp64_is_reversed(by));
}
