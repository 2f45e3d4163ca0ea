//! tool = "naga's GLSL back end"
//! summary = "A variable called `GL_ES` keeps its name, which is a macro in GLSL."
//! rule = "It is an ordinary name in WGSL."
//! workaround = "Rename it."
//! runners = ["glsl-glslang:es300", "angle-fxc", "chromium-webgl2"]
//! symptoms = ["refused"]
//! needs = ["GL_ES"]
fn test(n: u32) -> u32 { var GL_ES = n; return GL_ES; }
