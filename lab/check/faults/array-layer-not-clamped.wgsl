//! tool = "naga's back ends, or the drivers"
//! summary = "The layer of a texture array is not clamped when it is negative or huge."
//! rule = "It is clamped to the layers that the texture has."
//! workaround = "Clamp it yourself."
//! runners = ["msl-llvm", "vulkan", "gl", "chromium-webgpu"]
//! symptoms = ["wrong-value"]
//! needs = ["texture_2d_array or texture_cube_array or texture_depth_2d_array or texture_depth_cube_array"]
@group(0) @binding(0) var t: texture_2d_array<f32>;
@group(0) @binding(1) var s: sampler;
fn test(signed: i32, unsigned: u32) -> vec2f {
    let first = textureSampleLevel(t, s, vec2(0.3), signed, 0).r;
    return vec2(first, textureSampleLevel(t, s, vec2(0.3), unsigned | 0x80000000u, 0).r);
}
