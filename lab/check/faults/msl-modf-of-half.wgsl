//! tool = "naga's MSL back end"
//! summary = "Its helper for `modf` of an `f16` narrows floats in braces, which does not compile."
//! rule = "`modf` takes an `f16`."
//! workaround = "Write `a - trunc(a)`."
//! runners = ["msl-llvm"]
//! symptoms = ["refused"]
//! message = "cannot be narrowed"
enable f16;
fn test(a: f16) -> f16 { return modf(a).fract; }
