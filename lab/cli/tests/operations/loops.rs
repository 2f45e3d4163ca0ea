//! The flavors compile inside a loop under WebGL2 on SwiftShader, where each branch doubles the time.

use regex::Regex;

use crate::support::Project;

/// ANGLE makes a branch of `c ? b : a` unless both values are names or constants.
#[test]
fn no_select_has_an_expression_for_a_value() {
    let value = r"(-?[\w]+|-?[\d.]+|\w?vec\d\([-\du., ]*\))";
    let branchless = Regex::new(&format!(r"^{value} : {value}\)")).unwrap();
    for flavor in ["hybrid", "integer", "fenced", "soft-f64"] {
        let glsl = Project::empty().expect(0, &format!("emit {flavor} --backend glsl")).out;
        assert!(glsl.matches(" ? ").count() > 10, "{flavor} has lost its selects");
        for values in glsl.split(" ? ").skip(1) {
            let line = values.lines().next().unwrap();
            assert!(branchless.is_match(values), "{flavor}: name these with `let`: ? {line}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_zoom_runs_on_swiftshader() {
    let flavors = "--flavor hybrid --flavor integer --flavor fenced --flavor soft-f64";
    let runner = "--runner chromium-webgl2:swiftshader-fragment";
    let results = Project::empty().json(0, &format!("probe --probe mandelbrot {flavors} {runner}"));
    let passed = [("probe", "mandelbrot"), ("verdict", "pass")];
    assert_eq!(crate::support::rows(&results["cells"], &passed).len(), 4);
}
