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
    let spoilt = ["metal::sqtr(1.0);", "__builtin_trap();", "_e99;", "metal::int2(1) + uint2(1u);"];
    let cases: Vec<Case> =
        [sum()].into_iter().chain(spoilt.map(sum_after)).chain([sum()]).collect();
    let outcomes = run(&compiler(AMPLE), Variant::SafeUnfused, &cases);
    assert_eq!([&outcomes[0], &outcomes[5]], [&Ok(sum().strict()); 2]);
    let [
        Err(Fault::Uncovered(unknown)),
        Err(Fault::Exited { status, .. }),
        Err(Fault::Failed(undeclared)),
        Err(Fault::Failed(mixed)),
    ] = &outcomes[1..5]
    else {
        panic!("{outcomes:?}")
    };
    assert!(unknown.contains("no member named 'sqtr'"), "{unknown}");
    assert!(status.contains("signal"), "{status}");
    assert_eq!(undeclared, "clang refuses the MSL: use of undeclared identifier '_e99'");
    assert_eq!(mixed, "clang refuses the MSL: an operator has vectors of two types");
}

/// naga leaves the sum of products an `int`, which C++ does not narrow inside braces.
#[test]
fn nagas_uncast_dot_product_in_an_array_is_an_error() {
    let case = Case::of("", "vec4u(array(dot4U8Packed(u.x, v.x), 1u)[w.x % 2u])", [0.0; 3]);
    let outcome = run(&compiler(AMPLE), Variant::SafeUnfused, &[case]).remove(0);
    assert!(matches!(&outcome, Err(Fault::Failed(why)) if why.contains("narrowed")), "{outcome:?}");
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
    let local = sum().edited("    return;", "    threadgroup metal::float4 tile[4];\n    return;");
    for (case, construct) in [
        (Case::of("", "subgroupAdd(a)", [0.0; 3]), "`metal::simd_sum`"),
        (local, "workgroup memory that is not a parameter"),
    ] {
        let fault = case.launch().err();
        let is_named = matches!(&fault, Some(Fault::Unsupported(why)) if why.contains(construct));
        assert!(is_named, "{construct}: {fault:?}");
    }
}
