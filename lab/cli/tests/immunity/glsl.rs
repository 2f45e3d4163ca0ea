//! What the audit makes of a GLSL library's precision, conditions and signatures.

use serde_json::Value;

use crate::support::Project;

const LIBRARY: &str = "precision highp int;
uniform highp uint ZERO;
float fp64_hold(float x) { /* fence */ return uintBitsToFloat(floatBitsToUint(x) | ZERO); }
vec2 pair_add(vec2 p, vec2 q) {
    float total = fp64_hold(fp64_hold(p.x) + fp64_hold(q.x));
    return vec2(total, fp64_hold(fp64_hold(q.x) - fp64_hold(total - fp64_hold(p.x))));
}
";

#[track_caller]
fn audit(status: i32, glsl: &str) -> Value {
    let project = Project::empty();
    project.write("pair.glsl", glsl);
    let flavor = "source = 'pair.glsl', ops = { add = 'pair_add' }, uniforms = { ZERO = 0 }";
    project.write("fp64-lab.toml", &format!("flavors.pair = {{ {flavor} }}"));
    project.json(status, "audit --flavor pair")
}

#[test]
fn only_high_precision_is_proved() {
    let proved = audit(0, LIBRARY);
    assert!(!proved["assumptions"].to_string().contains("in-range"), "{proved}");
    let reduced = [
        format!("precision mediump float;\n{LIBRARY}"),
        // A fragment shader's integers are `mediump` unless it says otherwise.
        LIBRARY.replace("precision highp int;", "").replace("uniform highp", "uniform"),
        format!("{LIBRARY}void copy(float x, out mediump float y) {{ y = x; }}"),
    ];
    for glsl in reduced {
        assert_eq!(audit(1, &glsl)["findings"][0]["rule"], "precision", "{glsl}");
    }
}

#[test]
fn conditions_take_the_branch_that_a_browser_takes() {
    for condition in ["#ifndef VULKAN", "#ifndef GL_SPIRV", "#if __VERSION__ == 300"] {
        let unfenced = format!("\n{condition}\nreturn x;\n#endif\n");
        assert_eq!(audit(1, &LIBRARY.replace("/* fence */", &unfenced))["verdict"], "broken");
    }
    let by_driver =
        LIBRARY.replace("/* fence */", "\n#ifndef GL_EXT_gpu_shader5\nreturn x;\n#endif\n");
    assert_eq!(audit(1, &by_driver)["verdict"], "broken");
    assert_eq!(audit(1, &by_driver.replace("#ifndef", "#ifdef"))["verdict"], "unknown");
    let continued = by_driver.replace("GL_EXT_gpu_shader5", "VUL\\\nKAN");
    assert_eq!(audit(1, &continued)["verdict"], "broken");
}

#[test]
fn no_public_function_escapes_the_audit() {
    let with = |signature: &str| format!("{LIBRARY}{signature}\n{{ return (a + b) - a; }}\n");
    assert_eq!(audit(1, &with("float lost(float a, in float b, vec2 c[2])"))["verdict"], "broken");
    let obscured = [
        "#define BOTH float a, float b\nfloat lost(BOTH)",
        "float lost(float a,\n#ifdef X\nfloat c,\n#endif\nfloat b)",
        "#ifdef X\nfloat lost(float b, float a)\n#else\nfloat lost(float a, float b)\n#endif",
        "float lost(float a, float b, float c[1 + 1])",
    ];
    for signature in obscured {
        assert_eq!(audit(1, &with(signature))["verdict"], "broken", "{signature}");
    }
    audit(0, &format!("{}#endif\n", with("#ifdef X\nfloat lost(float a, float b)")));
}
