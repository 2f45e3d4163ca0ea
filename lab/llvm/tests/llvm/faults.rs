//! What goes wrong in one kernel is named, and costs only that kernel.

use std::time::Duration;

use fp64_lab_kernel::Fault;
use fp64_lab_llvm::Variant;

use crate::harness::{AMPLE, Case, compiler, run};

fn sum() -> Case {
    Case::of("", "a + b", [1.0, 2.0, 0.0])
}

fn sum_after(statement: &str) -> Case {
    sum().edited("    return;", &format!("{statement} return;"))
}

#[test]
fn a_compile_error_or_a_crash_costs_one_kernel() {
    let misspelt = sum_after("metal::sqtr(1.0);");
    let cases = [sum(), misspelt, sum_after("__builtin_trap();"), sum()];
    let outcomes = run(&compiler(AMPLE), Variant::SafeUnfused, &cases);
    assert_eq!([&outcomes[0], &outcomes[3]], [&Ok(sum().strict()); 2]);
    for (outcome, words) in outcomes[1..].iter().zip(["no member named 'sqtr'", "signal"]) {
        let Err(fault @ Fault::Exited { .. }) = outcome else { panic!("{outcome:?}") };
        assert!(fault.to_string().contains(words), "{fault}");
    }
}

/// naga leaves the sum of products an `int`, which C++ does not narrow inside braces.
#[test]
fn nagas_uncast_dot_product_in_an_array_is_an_error() {
    let case = Case::of("", "vec4u(array(dot4U8Packed(u.x, v.x), 1u)[w.x % 2u])", [0.0; 3]);
    let outcome = run(&compiler(AMPLE), Variant::SafeUnfused, &[case]).remove(0);
    assert!(
        matches!(&outcome, Err(Fault::Exited { stderr, .. }) if stderr.contains("narrowed")),
        "{outcome:?}"
    );
}

#[test]
fn a_hang_costs_one_kernel() {
    let declaration = "using metal::uint; extern \"C\" int pause();";
    let cases = [sum_after("pause();").edited("using metal::uint;", declaration), sum()];
    let outcomes = run(&compiler(Duration::from_secs(5)), Variant::SafeUnfused, &cases);
    assert_eq!(outcomes, [Err(Fault::TimedOut(5)), Ok(sum().strict())]);
}

#[test]
fn what_the_stand_in_leaves_out_is_named() {
    for (library, expression, construct) in [
        ("var<workgroup> tile: vec4f;", "tile", "workgroup memory"),
        ("", "subgroupAdd(a)", "`metal::simd_sum`"),
        ("enable f16;", "vec4f(vec4h(a) * 2h)", "f16 arithmetic"),
        (
            "@group(0) @binding(2) var cube: texture_3d<f32>;",
            "textureLoad(cube, vec3i(0), 0)",
            "`metal::texture3d`",
        ),
    ] {
        let fault = Case::of(library, expression, [0.0; 3]).launch().err();
        let is_named = matches!(&fault, Some(Fault::Unsupported(why)) if why.contains(construct));
        assert!(is_named, "{expression}: {fault:?}");
    }
}
