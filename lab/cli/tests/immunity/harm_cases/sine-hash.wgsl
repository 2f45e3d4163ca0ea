// broken: sine_hash
// The last bits of a sine, scaled up, become the whole result.
fn sine_hash(cell: vec2f) -> f32 {
    return fract(sin(cell.x * 17.31 + cell.y * 91.77) * 51234.567); //~ amplified
}
// Control: a harmless use of the same built-ins.
fn ripple(t: f32) -> f32 {
    return 0.5 + 0.5 * sin(t);
}
