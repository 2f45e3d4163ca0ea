//! tool = "wgpu's GL back end"
//! summary = "Only the first slice of a 3D storage texture is bound."
//! rule = "`textureStore` writes the texel."
//! workaround = "Use a `texture_storage_2d_array`."
//! runners = ["gl"]
//! symptoms = ["wrong-value"]
//! needs = ["texture_storage_3d"]
@group(0) @binding(0) var t: texture_storage_3d<rgba32sint, write>;
@compute @workgroup_size(1) fn main() { textureStore(t, vec3i(0, 0, 1), vec4i(1, 2, 3, 4)); }
