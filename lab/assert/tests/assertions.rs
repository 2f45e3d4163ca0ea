//! Proofs and budgets, as a user's test sees them. `outside.rs` runs this file in another project.

#![cfg(test)]

use std::panic::catch_unwind;

use fp64_lab_assert::{Backend, Budget, Cause, Failure, Seconds, Shader, Verdict};

const PLAIN: &str = include_str!("../shaders/plain.wgsl");

#[track_caller]
fn assert_fails<T>(checked: Result<T, Failure>, cause: Cause, texts: &[&str]) {
    let failure = checked.err().expect("the check passed");
    assert_eq!(failure.cause, cause, "{failure}");
    for text in texts {
        assert!(failure.to_string().contains(text), "no `{text}` in\n{failure}");
    }
}

#[test]
fn a_hardened_function_is_proved_and_within_budget() {
    let shader = Shader::file("shaders/hardened.wgsl");
    shader.assert_proved("two_sum");
    shader.assert_all_proved();
    shader.assert_within(Budget::default());
}

#[test]
fn a_failed_proof_gives_the_line_the_witness_and_the_repair() {
    let texts = [
        "`two_sum` is broken",
        "--> shaders/plain.wgsl:3:13",
        "3 |     let v = s - a;",
        "fp64-lab audit shaders/plain.wgsl --function two_sum --replay",
        "fp64-lab harden shaders/plain.wgsl --function=two_sum --in-place",
    ];
    let checked = Shader::file("shaders/plain.wgsl").check_proved("two_sum");
    assert_fails(checked, Cause::Unproved(Verdict::Broken), &texts);
}

#[test]
fn each_assertion_panics_with_its_report() {
    let shader = Shader::file("shaders/plain.wgsl");
    let tiny = Budget { max_size: 5, ..Budget::default() };
    let panics = [
        (catch_unwind(|| shader.assert_proved("two_sum")), "is not proved"),
        (catch_unwind(|| shader.assert_all_proved()), "is not proved"),
        (catch_unwind(|| shader.assert_within(tiny)), "is over its budget"),
    ];
    for (panic, text) in panics {
        assert!(panic.unwrap_err().downcast::<String>().unwrap().contains(text));
    }
}

#[test]
fn defines_choose_the_code() {
    let wgsl = format!("#ifdef SUM\n{PLAIN}#endif\nfn low(n: u32) -> u32 {{ return n & 1u; }}");
    let shader = Shader::text("a.wgsl", wgsl);
    shader.assert_all_proved();
    let checked = shader.define("SUM").check_all_proved();
    assert_fails(checked, Cause::Unproved(Verdict::Broken), &["a.wgsl:4:13", "--define=SUM"]);
}

#[test]
fn what_cannot_be_checked_fails() {
    let hardened = Shader::file("shaders/hardened.wgsl");
    let shaders = [
        (Shader::file("shaders/plian.wgsl"), "did you mean `plain.wgsl`"),
        (Shader::text("bad.wgsl", "\nfn f( {"), "bad.wgsl:2"),
        (Shader::text("a.glsl", "float f() { return 1.0; }"), "take only WGSL"),
        (Shader::text("empty.wgsl", ""), "no function"),
        (hardened.clone().define("SHADOWS"), "tests `SHADOWS`"),
    ];
    for (shader, text) in shaders {
        assert_fails(shader.check_all_proved(), Cause::Unchecked, &[text]);
        assert_fails(shader.check_within(Budget::default()), Cause::Unchecked, &[text]);
    }
    assert_fails(hardened.check_proved("two_sun"), Cause::Unchecked, &["mean `two_sum`"]);
    let endless = Budget { max_fxc_seconds: Seconds(f64::NAN), ..Budget::default() };
    assert_fails(hardened.check_within(endless), Cause::Unchecked, &["NaN"]);
}

#[test]
fn a_shader_over_budget_gives_the_calls_to_blame() {
    let calls = "pair = two_sum(pair.x, pair.y);\n".repeat(40);
    let entry = "@fragment fn main(@location(0) start: vec2f) -> @location(0) vec2f";
    let wgsl = format!("{PLAIN}{entry} {{\nvar pair = start;\n{calls}return pair;\n}}");
    let shader = Shader::text("a.wgsl", wgsl);
    let within = |max_size| shader.check_within(Budget { max_size, ..Budget::default() });
    let backends: Vec<Backend> = within(300).unwrap().iter().map(|cost| cost.backend).collect();
    assert_eq!(backends, [Backend::Msl, Backend::Hlsl, Backend::Spirv, Backend::Glsl]);
    let texts = [
        "`main` on spirv inlines to 240 operations",
        "a.wgsl:8: calls from `main` to `two_sum` add 240 operations",
        "With one: 6 operations",
    ];
    assert_fails(within(239), Cause::OverBudget, &texts);
}

#[test]
fn what_fxc_refuses_is_over_any_budget() {
    let wgsl = "fn f(x: f32) -> f32 {
        var list: array<f32, 4100>;
        list[u32(x)] = x;
        return list[u32(x * x)];
    }";
    let checked = Shader::text("a.wgsl", wgsl).check_within(Budget::default());
    assert_fails(checked, Cause::OverBudget, &["`f` on hlsl", "X4505"]);
}

#[test]
fn a_long_expression_does_not_need_the_callers_stack() {
    let wgsl = format!("fn f(n: u32) -> u32 {{ return n{}; }}", " ^ n".repeat(900));
    let check = || {
        let shader = Shader::text("long.wgsl", wgsl);
        shader.assert_proved("f");
        shader.assert_within(Budget::default());
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}
