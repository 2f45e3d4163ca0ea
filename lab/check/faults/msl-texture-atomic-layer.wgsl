//! tool = "naga's MSL and GLSL back ends"
//! summary = "An atomic on an array of textures is written with its layer missing or misplaced."
//! rule = "Texture atomics are wgpu's extension, and take a layer."
//! workaround = "Use one `texture_storage_2d` for each layer."
//! runners = ["msl-llvm", "glsl-glslang"]
//! symptoms = ["refused"]
//! needs = ["texture_storage_2d_array", "atomic"]
@group(0) @binding(0) var a: texture_storage_2d_array<r32uint, atomic>;
@compute @workgroup_size(1) fn main() { textureAtomicAdd(a, vec2(0), 1, 5u); }
