//! tool = "Mesa 22.3"
//! summary = "`textureDimensions` uses one invocation's level for them all."
//! rule = "The level need not be uniform."
//! workaround = "Shift the size of level 0."
//! runners = ["vulkan", "gl", "chromium-webgpu"]
//! symptoms = ["wrong-value"]
//! needs = ["textureDimensions"]
@group(0) @binding(0) var t: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<vec2u, 4>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < 4u && id.y + id.z == 0u { out[id.x] = textureDimensions(t, id.x % textureNumLevels(t)); }
}
