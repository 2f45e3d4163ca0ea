//! tool = "naga's HLSL and GLSL back ends"
//! summary = "A `break if` whose condition comes from a call in the loop's body gives invalid HLSL, and a panic for GLSL."
//! rule = "The condition may be any `bool`."
//! workaround = "Declare the condition with `var`."
//! runners = ["hlsl-glslang", "glsl-glslang", "fxc", "dxc", "angle-fxc", "gl", "chromium-webgl2"]
//! symptoms = ["crashed", "refused"]
//! needs = ["break if"]
fn one() -> u32 { return 1; }
fn test(n: u32) -> u32 {
    loop {
        let done = 1 >= one();
        continuing { break if done; }
    }
    return n;
}
