//! tool = "DXC"
//! summary = "An array of matrices that is copied into or out of a structure is transposed, with wgpu's flags."
//! rule = "A structure holds its members' values."
//! workaround = "Copy the matrices one at a time."
//! runners = ["dxc"]
//! symptoms = ["wrong-value"]
//! needs = ["array", "mat", "struct"]
struct S { m: array<mat3x3f, 1> }
fn test(x: f32) -> f32 {
    return S(array(mat3x3f(1.0, x, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0))).m[0][0].y;
}
