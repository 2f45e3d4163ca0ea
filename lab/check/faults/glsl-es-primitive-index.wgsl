//! tool = "naga's GLSL back end"
//! summary = "For ES 3.00 it reads `gl_PrimitiveID`, which that language lacks."
//! rule = "A back end must refuse what it cannot express."
//! workaround = "Pass the index as a flat varying."
//! runners = ["glsl-glslang:es300"]
//! symptoms = ["refused"]
//! needs = ["primitive_index"]
enable primitive_index;
@fragment fn main(@builtin(primitive_index) index: u32) -> @location(0) u32 { return index + 1u; }
