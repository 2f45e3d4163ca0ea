// broken: soft_limit
// tanh through exp overflows to NaN for a large argument.
fn soft_limit(drive: f32) -> f32 { return tanh(drive); } //~ domain
// Control: the usual repair.
fn soft_limit_clamped(drive: f32) -> f32 { return tanh(clamp(drive, -12.0, 12.0)); }
