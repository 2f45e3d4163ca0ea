//! tool = "naga's SPIR-V back end"
//! summary = "A constant vector that is built from a zero vector is invalid SPIR-V."
//! rule = "A vector's constructor may take vectors."
//! workaround = "Write `vec3u(0)`."
//! runners = ["spirv-opt", "vulkan"]
//! symptoms = ["refused"]
//! needs = ["vec", "zero value"]
fn test(n: u32) -> vec4u { return vec4(vec3u(), 1) + n; }
