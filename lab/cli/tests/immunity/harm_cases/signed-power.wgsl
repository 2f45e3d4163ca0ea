// broken: signed_power signed_power_by
// The base is negative on the left half of the screen, where pow is not defined.
fn signed_power(u: f32) -> f32 { return pow(u - 0.5, 2.0); } //~ domain
// The same, with the exponent known only at run time.
fn signed_power_by(u: f32, e: f32) -> f32 { return pow(u - 0.5, e); } //~ domain
