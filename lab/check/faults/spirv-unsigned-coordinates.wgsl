//! tool = "naga's SPIR-V back end"
//! summary = "The bounds check of a `textureLoad` with unsigned coordinates is invalid SPIR-V."
//! rule = "Coordinates may be `i32` or `u32`."
//! workaround = "Convert them to `vec2i`."
//! runners = ["spirv-opt"]
//! symptoms = ["refused"]
//! message = "OpConstantComposite Constituent"
@group(0) @binding(0) var t: texture_2d<u32>;
@group(0) @binding(1) var<storage, read_write> out: vec4u;
@compute @workgroup_size(1) fn main(@builtin(local_invocation_id) id: vec3u) { out = textureLoad(t, id.xy, 0); }
