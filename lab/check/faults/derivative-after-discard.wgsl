//! tool = "naga's SPIR-V and GLSL back ends"
//! summary = "`discard` ends the pixel, so its neighbours' derivatives are undefined. A driver may keep it running all the same."
//! rule = "A discarded pixel goes on as a helper, for derivatives."
//! workaround = "Take derivatives before `discard`."
//! runners = ["strict", "glsl-glslang", "spirv-opt"]
//! symptoms = ["wrong-value"]
//! needs = ["discard", "dpdx or dpdy or fwidth or dpdxFine or dpdyFine or fwidthFine or dpdxCoarse or dpdyCoarse or fwidthCoarse"]
@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    if at.x < 1.0 { discard; }
    return vec4f(dpdx(at.x));
}
