//! Each mode makes the rewrites that it allows, and no others.

use fp64_lab_llvm::Variant;

use crate::harness::{AMPLE, Case, compiler, run};

#[test]
fn each_variant_rewrites_what_its_mode_allows() {
    let tail = 1.0 + 2.0_f32.powi(-12);
    let cases = [
        Case::of("", "a * b - c", [tail, tail, tail * tail]),
        Case::of("", "(a + b) - a", [1e8, 0.5, 0.0]),
        Case::of("", "a - a", [f32::INFINITY, 0.0, 0.0]),
        // A processor's reciprocal estimate would show here, and so would an unfused `fma`.
        Case::of(
            "",
            "vec4f(a.x / b.x, 1.0 / sqrt(a.y), sqrt(a.z), inverseSqrt(a.w))",
            [7.0, 3.0, 0.0],
        ),
        Case::of("", "fma(a, b, -c)", [tail, tail, tail * tail]),
        // Built-in functions are calls, which get the mode's flags too.
        Case::of("", "fma(a, vec4f(3.0), -(a * 3.0))", [0.1, 0.0, 0.0]),
    ];
    let compiler = compiler(AMPLE);
    for (variant, [fuses, reassociates, assumes_finite]) in [
        (Variant::SafeUnfused, [false, false, false]),
        (Variant::SafeFused, [true, false, false]),
        (Variant::RelaxedO2, [true, true, false]),
        (Variant::FastO2, [true, true, true]),
        (Variant::FastReassociateFirst, [false, true, true]),
        (Variant::FastAlternating, [true, true, true]),
    ] {
        let differs = |(case, outcome): (&Case, Result<Vec<u32>, _>)| {
            let float = |bits: &u32| format!("{}", f32::from_bits(*bits));
            !outcome.unwrap().iter().map(float).eq(case.strict().iter().map(float))
        };
        let seen: Vec<bool> =
            cases.iter().zip(run(&compiler, variant, &cases)).map(differs).collect();
        let due = [fuses, reassociates, assumes_finite, false, false, fuses && reassociates];
        assert_eq!(seen, due, "{variant}");
    }
}
