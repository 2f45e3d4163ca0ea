// The phase of a wave after a long time. `fma` recovers what the product loses.
fn phase(frequency: f32, time: f32) -> f32 {
    let turns = frequency * time;
    let residual = fma(frequency, time, -turns);
    return fract(fract(turns) + residual);
}
