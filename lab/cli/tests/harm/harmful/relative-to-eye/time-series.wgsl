// A chart whose times are seconds since 1970, each in two floats.
struct Axes { start_hi: f32, start_lo: f32, seconds: f32, bottom: f32, top: f32 }
@group(0) @binding(0) var<uniform> axes: Axes;

fn to_clip(time_hi: f32, time_lo: f32, value: f32) -> vec2f {
    let y = (value - axes.bottom) / (axes.top - axes.bottom);
    let elapsed = (time_hi - axes.start_hi) + (time_lo - axes.start_lo);
    return vec2f(elapsed / axes.seconds, y) * 2.0 - 1.0;
}

@vertex
fn main(
    @location(0) time_hi: f32,
    @location(1) time_lo: f32,
    @location(2) value: f32,
) -> @builtin(position) vec4f {
    return vec4f(to_clip(time_hi, time_lo, value), 0.0, 1.0);
}
