// Each function's result shows whether a fence survives a branch on uniforms. fences.toml has the
// arguments.
//
// Mesa's `nir_inline_uniforms` replaces every uniform in such a condition by its value, throughout
// the shader. lavapipe keeps the outcome only if that halves the shader, so most of the code is in
// the branch that is not taken.

struct Settings {
    zero: u32,
    zoom: f32,
}

@group(0) @binding(auto) var<uniform> settings: Settings;
@group(0) @binding(auto) var fp64_fence: texture_2d<u32>;

fn pin(x: f32, word: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) + word);
}

// Adds to a sum, and keeps the rounding errors beside it.
fn add(total: vec2f, small: f32, word: u32) -> vec2f {
    let sum = pin(total.x + small, word);
    let error = pin(small - pin(sum - total.x, word), word);
    return vec2f(sum, pin(total.y + error, word));
}

fn add_4_times(total: vec2f, small: f32, word: u32) -> vec2f {
    return add(add(add(add(total, small, word), small, word), small, word), small, word);
}

fn add_16_times(total: vec2f, small: f32, word: u32) -> vec2f {
    let midway = add_4_times(add_4_times(total, small, word), small, word);
    return add_4_times(add_4_times(midway, small, word), small, word);
}

fn is_zoomed(word: u32) -> bool {
    return pin(settings.zoom, word) > 1.0;
}

fn uniform_word(large: f32, small: f32) -> f32 {
    if is_zoomed(settings.zero) {
        return add(vec2f(large, 0.0), small, settings.zero).y;
    }
    let midway = add_16_times(vec2f(large, 0.0), small, settings.zero);
    return add_16_times(midway, small, settings.zero).y;
}

fn texel_word(large: f32, small: f32) -> f32 {
    let word = textureLoad(fp64_fence, vec2i(), 0).x;
    if is_zoomed(word) {
        return add(vec2f(large, 0.0), small, word).y;
    }
    return 0.0;
}
