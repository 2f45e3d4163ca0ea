// broken: relative_to_eye vs
struct Eye { high: vec3f, low: vec3f, vp: mat4x4f }
@group(0) @binding(0) var<uniform> eye: Eye;
fn relative_to_eye(high: vec3f, low: vec3f) -> vec3f {
    return (high - eye.high) + (low - eye.low); //~ relative-to-eye
}
@vertex fn vs(@location(0) high: vec3f, @location(1) low: vec3f) -> @builtin(position) vec4f {
    return eye.vp * vec4f(relative_to_eye(high, low), 1.0);
}
