// Blends a frame into its history, and starts again wherever the history has become NaN.
@group(0) @binding(0) var history: texture_2d<f32>;
@group(0) @binding(1) var frame: texture_2d<f32>;

fn blended(old: vec3f, fresh: vec3f) -> vec3f {
    let mixed = mix(old, fresh, 0.1);
    let brightness = dot(mixed, vec3f(0.3, 0.6, 0.1));
    if !(brightness >= 0.0 || brightness < 0.0) { return fresh; }
    return mixed;
}

@fragment
fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(at.xy);
    return vec4f(blended(textureLoad(history, pixel, 0).rgb, textureLoad(frame, pixel, 0).rgb), 1.0);
}
