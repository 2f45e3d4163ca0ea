//! tool = "wgpu's GL back end"
//! summary = "A 1D texture reads as zero on desktop GL, since wgpu makes it 2D and naga declares it 1D."
//! rule = "`textureLoad` reads the texel."
//! workaround = "Use a 2D texture of one row."
//! runners = ["gl"]
//! symptoms = ["wrong-value"]
//! needs = ["texture_1d or texture_storage_1d"]
@group(0) @binding(0) var<storage, read_write> out: vec4f;
@group(0) @binding(1) var t: texture_1d<f32>;
@compute @workgroup_size(1) fn main() { out = textureLoad(t, 3, 0); }
