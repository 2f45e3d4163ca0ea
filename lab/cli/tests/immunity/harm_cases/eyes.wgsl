// broken: tested offset_mode scaled packed seconds plotted
struct View { eye_hi: vec3f, eye_lo: vec3f, origin: vec3f, mode: i32, model: mat4x4f, centre: vec4f, zoom: f32 }
@group(0) @binding(0) var<uniform> view: View;

fn tested(high: vec3f, low: vec3f) -> vec3f {
    var far = high - view.eye_hi;
    if length(far) == 0.0 { far = vec3f(); }
    return far + (low - view.eye_lo); //~ relative-to-eye
}
fn offset_mode(position: vec3f, position64Low: vec3f) -> vec3f {
    var world = (view.model * vec4f(position, 1.0)).xyz;
    if view.mode == 4 && abs(world.y - view.origin.y) < 0.25 { world -= view.origin; }
    return world + (view.model * vec4f(position64Low, 0.0)).xyz; //~ relative-to-eye
}
fn scaled(x_h: f32, x_l: f32) -> f32 {
    return (x_h - view.eye_hi.x) * view.zoom + (x_l - view.eye_lo.x) * view.zoom; //~ relative-to-eye
}
fn packed(p: vec4f) -> vec2f {
    return (p.xy - view.centre.xy) + (p.zw - view.centre.zw); //~ relative-to-eye
}
fn seconds(timeHigh: f32, timeLow: f32, start: f32) -> f32 {
    return timeHigh - start + timeLow; //~ relative-to-eye
}
fn plotted(x: f32, xFract: f32, scale: f32, scaleFract: f32, origin: f32) -> f32 {
    return x * scale + origin + xFract * scale + x * scaleFract; //~ relative-to-eye
}

// No factor is common to the two words, so no order brings them together.
fn scaled_apart(high: f32, low: f32, a: f32, b: f32) -> f32 { return (high - view.eye_hi.x) * a + low * b; }
// These words are the ends of an interval.
fn mirrored(x: f32, low: f32, high: f32) -> f32 { return high - x + low; }
fn remapped(x: f32, low: f32, high: f32) -> f32 { return low + (high - low) * x; }
// Nothing says that these are large.
fn billboard(world: vec3f, corner: vec3f) -> vec3f { return (world - view.origin) + corner; }
