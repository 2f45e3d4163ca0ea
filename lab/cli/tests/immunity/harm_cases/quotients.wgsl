// broken: whole_part column texel fortyfirsts
fn whole_part(a: f32, d: f32) -> f32 { return floor(a / d); } //~ inexact-quotient
fn column(index: f32, width: f32) -> f32 { return index % width; } //~ inexact-quotient
fn texel(n: u32, width: u32) -> i32 { return i32(f32(n) / f32(width)); } //~ inexact-quotient
fn fortyfirsts(p: f32) -> f32 { return fract(floor(p * 100.0) / 41.0); } //~ inexact-quotient

fn centred(index: f32, width: f32) -> f32 { return floor((index + 0.5) / width); }
fn high_byte(index: f32) -> f32 { return floor(index / 256.0); }
fn stripes(x: f32, period: f32) -> f32 { return fract((x * 0.37 + 0.1) / period); }
