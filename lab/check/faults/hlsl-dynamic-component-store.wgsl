//! tool = "naga's HLSL back end"
//! summary = "A store to a vector's component or a matrix's column that is chosen at run time is written in a way that FXC refuses."
//! rule = "Any integer may index a vector."
//! workaround = "Store the whole vector, with `select`."
//! runners = ["fxc"]
//! symptoms = ["refused"]
//! message = "X3500"
fn test(n: u32) -> vec3u {
    var v = vec3u(1, 2, 3);
    v[n % 3u] = 7u;
    return v;
}
