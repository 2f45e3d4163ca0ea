//! tool = "naga's HLSL back end"
//! summary = "Arrays of a type and of its alias each get a constructor, under one name."
//! rule = "An alias is another name for the same type."
//! workaround = "Spell the element's type in one way."
//! runners = ["hlsl-glslang", "fxc", "dxc"]
//! symptoms = ["refused"]
//! needs = ["alias"]
alias Word = u32;
fn test(n: u32) -> u32 {
    let a = array<u32, 2>(n, 1u);
    let b = array<Word, 2>(2u, n);
    return a[n % 2u] + b[n % 2u];
}
