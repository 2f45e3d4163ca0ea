//! The modules are proved with luma.gl's uniform as their fence word.

use super::{ARITHMETIC, Assembly, BOTH};
use crate::support::{Project, rows};

/// The audit of the modules as they are assembled, which must exit with 0.
fn audit(assembly: Assembly, options: &str) -> serde_json::Value {
    let file = if assembly.language == "wgsl" { "assembled.wgsl" } else { "assembled.glsl" };
    let project = Project::empty();
    // With no entry point, each function is audited.
    let text = assembly.text();
    let main = text.rfind("@compute").or(text.rfind("void main(")).unwrap();
    project.write(file, &text[..main]);
    project.json(0, &format!("audit {file} {options}"))
}

#[test]
fn both_modules_are_proved() {
    for (flavor, language) in
        [("fenced", "wgsl"), ("fenced", "glsl"), ("fused", "wgsl"), ("integer", "wgsl")]
    {
        let assembly = Assembly { flavor, replaced: BOTH, ..Assembly::of(10, language) };
        let options = if flavor == "fused" { "--assume fused-fma" } else { "" };
        let functions = &audit(assembly, options)["subjects"][0]["functions"];
        assert!(rows(functions, &[("verdict", "proved")]).len() > 30, "{assembly:?}");
    }
}

#[test]
fn the_arithmetic_stays_proved_beside_lumas_exp_and_log() {
    for (flavor, language) in [("fenced", "wgsl"), ("fenced --fence-in texture", "glsl")] {
        let assembly = Assembly { flavor, replaced: &[ARITHMETIC], ..Assembly::of(10, language) };
        for function in ["sum_fp64", "mul_fp64", "div_fp64", "sqrt_fp64"] {
            let answer = audit(assembly, &format!("--function {function}"));
            assert_eq!(answer["verdict"], "proved", "{function} of {assembly:?}");
        }
    }
}
