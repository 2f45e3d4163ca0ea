// Records of 41 floats lie end to end. An index that arrives as a float says which field is meant.
fn field_of(index: f32) -> u32 {
    let whole = floor(index);
    return u32(whole % 41.0);
}
