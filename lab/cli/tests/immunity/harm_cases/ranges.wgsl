// broken: tile root wave versine entropy
// options: --range corner=6.3e6..6.4e6 --range camera=6.3e6..6.4e6 --range depth=-1..1 --range p=0..1
// options: --range u=0.5..1 --range drive=-8..8 --range time=1e6..1e7 --range angle=1e-3..1e-2
fn tile(corner: f32, camera: f32, inside: f32) -> f32 { return (corner - camera) + inside; } //~ relative-to-eye
fn root(depth: f32) -> f32 { return sqrt(depth) * 8.0; } //~ domain
fn entropy(p: f32) -> f32 { return -p * log2(p); } //~ domain
fn wave(time: f32) -> f32 { return sin(time); } //~ amplified
fn versine(angle: f32) -> f32 { return (1.0 - cos(angle)) / (angle * angle); } //~ amplified

// Each of these is broken without its range.
fn right_half(u: f32) -> f32 { return pow(u - 0.5, 2.0); }
fn soft_limit(drive: f32) -> f32 { return tanh(drive); }
