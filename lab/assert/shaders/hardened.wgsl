fn two_sum(a: f32, b: f32) -> vec2f {
    let s = fp64_pin(fp64_hold(a) + fp64_hold(b));
    let v = fp64_pin(s - fp64_hold(a));
    return vec2f(s, fp64_pin(fp64_pin(fp64_hold(a) - fp64_pin(s - v)) + fp64_pin(fp64_hold(b) - v)));
}

// Fences against fast-math: each adds to a float's bits a zero that the compiler cannot see.
// Results (pin), operands (hold) and what min or max chose (pick) each have a zero of their own,
// since one word that is added twice can cancel.
// Never compare those words or branch on them, since one test undoes every fence.

// One rgba32uint texel of zeros.
@group(0) @binding(0) var fp64_fence: texture_2d<u32>;

fn fp64_fence_words() -> vec3u {
    return textureLoad(fp64_fence, vec2i(), 0).xyz;
}

fn fp64_pin(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) + fp64_fence_words().x);
}

fn fp64_hold(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) + fp64_fence_words().y);
}
