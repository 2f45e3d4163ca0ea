//! Constants that naga works out before the proof sees them.

use fp64_lab_audit::{Premise, Verdict};

use crate::audit;

/// The lines that the proof of `f` names as folded.
fn named(wgsl: &str) -> Vec<usize> {
    let audit = audit(wgsl, Some("f"));
    assert_eq!(audit.verdict, Verdict::Proved, "{wgsl}");
    let folded = audit.assumptions.iter().filter(|one| one.premise == Premise::FoldedConstant);
    folded.map(|one| one.location.as_ref().unwrap().line).collect()
}

fn returning(value: &str) -> String {
    format!(
        "fn f() -> f32 {{\nreturn {value};\n}}\nconst B = A;\nconst A = BIG % 0.1f;\nconst BIG = 100000.1f;"
    )
}

#[test]
fn a_constant_that_tint_may_fold_otherwise_is_named() {
    for value in [
        "100000.1f % 0.1f",
        "fma(1.0000001f, 1.0000001f, -1.0000002f)",
        "1.0000000596046447753906251f",
        "select(1.0, 2.0, sin(BIG) > 0.0)",
        "(mat2x2f(BIG, 0.1, -BIG, 0.3) * vec2f(0.7)).x",
        "sin(1.0f)",
        "-abs(cos(1.0f))",
        "vec2<f32>(1.0, sin(1.0f)).y",
        "bitcast<f32>(bitcast<u32>(sin(1.0f)))",
        "B",
        "vec2f(B * 2.0).y",
    ] {
        assert_eq!(named(&returning(value)), [2], "{value}");
    }
}

#[test]
fn it_is_named_in_the_function_that_holds_it() {
    assert_eq!(named("fn f() -> f32 { return g(); }\nfn g() -> f32 {\nreturn 7.1f % 0.1f; }"), [3]);
    assert_eq!(named("fn f() -> f32 { return 1.0; }\nfn g() -> f32 { return 7.1f % 0.1f; }"), []);
}

#[test]
fn exact_constants_need_no_assumption() {
    for value in ["BIG * 0.1f - 1.0", "floor(BIG)", "0x1.8p-3f", "1.0 / 3.0"] {
        assert_eq!(named(&returning(value)), [], "{value}");
    }
    assert_eq!(named("fn f() -> u32 { return 7u % 4u; }"), []);
}
