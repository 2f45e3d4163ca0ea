// One rgba32uint texel of zeros.
@group(0) @binding(auto) var fp64_fence: texture_2d<u32>;

// Two zeros that the compiler cannot see: x fences results, and y fences arguments. Never compare
// them or branch on them: one test, anywhere in the module, tells the compiler their value.
fn fp64_fence_words() -> vec2u {
    return textureLoad(fp64_fence, vec2i(), 0).xy;
}
