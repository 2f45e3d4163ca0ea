// Darkens the corners of the screen, where the distance from its middle passes 1.
@group(0) @binding(0) var<uniform> softness: f32;

fn vignette(uv: vec2f) -> f32 {
    let centred = uv * 2.0 - 1.0;
    let inside = 1.0 - dot(centred, centred);
    return pow(inside, softness);
}

@fragment
fn main(@location(0) uv: vec2f, @location(1) colour: vec3f) -> @location(0) vec4f {
    return vec4f(colour * vignette(uv), 1.0);
}
