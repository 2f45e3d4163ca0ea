//! tool = "FXC"
//! summary = "An element of a constant array of `bool` is read wrongly when there is a second such array."
//! rule = "An index picks its element."
//! workaround = "Use arrays of `u32`."
//! runners = ["fxc"]
//! symptoms = ["wrong-value"]
//! needs = ["array", "true or false or bool"]
fn test(i: u32, j: u32) -> vec4<bool> {
    let first = array(true, true, false)[i];
    return vec4(array(vec3(true), vec3(true, true, false))[j], first);
}
