// Splits a time in seconds into a multiple of 1/4 and the rest, so that a phase keeps its bits.
fn split_time(seconds: f32) -> vec2f {
    let shifted = seconds + 3145728.0;
    let quarters = shifted - 3145728.0;
    return vec2f(quarters, seconds - quarters);
}
