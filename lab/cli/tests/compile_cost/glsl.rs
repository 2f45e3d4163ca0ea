//! GLSL files and flavors, on every back end.

use serde_json::Value;

use crate::row;
use crate::support::{Project, repository, rows};

const BACKENDS: [&str; 4] = ["msl", "hlsl", "spirv", "glsl"];
/// The files in `glsl/`.
const CONSTRUCTS: &str = "constructs.vert constructs.frag old.frag";

/// `step2` has 4 operations, and the two overloads of `walk` 12 and 1.
const LIBRARY: &str = "\
#include \"step.glsl\"
vec4 walk(vec4 v) {
    v.xy = step2(v.xy, v.zw);
#ifndef SHORT
    v.zw = step2(v.zw, v.xy);
    v.xy = step2(v.xy, v.zw);
#endif
    return v;
}
float walk(float x) { return x * x; }
";

fn project() -> Project {
    let project = Project::empty();
    project.write("step.glsl", "vec2 step2(vec2 a, vec2 b) { return (a + b) * (a - b) + a; }\n");
    project.write("walk.glsl", LIBRARY);
    for name in CONSTRUCTS.split(' ') {
        let file = repository().join("lab/cli/tests/compile_cost/glsl").join(name);
        project.write(name, &std::fs::read_to_string(file).unwrap());
    }
    project
}

/// The lines at which `caller` calls `step2`.
#[track_caller]
fn call_lines(row: &Value, caller: &str) -> Vec<u64> {
    let calls = rows(&row["breakdown"]["calls"], &[("caller", caller), ("callee", "step2")])[0];
    let places = calls["locations"].as_array().unwrap().iter();
    places.map(|place| place["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_library_has_its_own_names_and_lines_on_every_back_end() {
    let project = project();
    let (whole, short) =
        (project.json(0, "cost walk.glsl"), project.json(0, "cost walk.glsl -D SHORT"));
    for backend in BACKENDS {
        assert_eq!(row(&whole, "step2", backend)["inlined_size"], 4, "{backend}");
        assert_eq!(row(&whole, "walk", backend)["inlined_size"], 12, "{backend}");
        assert_eq!(row(&short, "walk", backend)["inlined_size"], 4, "{backend}");
        assert_eq!(call_lines(row(&whole, "walk", backend), "walk"), [3, 5, 6], "{backend}");
    }
    assert!(row(&whole, "walk", "hlsl")["fxc_predicted_seconds"].as_f64() > Some(0.0));
    project.expect(0, "cost walk.glsl").says("not from ANGLE's Metal back end");
}

#[test]
fn a_shader_that_inlines_too_much_is_over_budget_on_every_back_end() {
    let project = project();
    let calls = "    v = walk(v);\n".repeat(600);
    let main = format!("in vec4 at;\nvoid main() {{\nvec4 v = at;\n{calls}gl_Position = v;\n}}");
    project.write("far.vert", &format!("#version 300 es\n#include \"walk.glsl\"\n{main}"));
    let answer = project.json(1, "cost far.vert --predict");
    for backend in BACKENDS {
        let row = row(&answer, "main", backend);
        assert_eq!([&row["verdict"], &row["stage"]], ["over-budget", "vertex"]);
        assert_eq!(row["breakdown"]["functions"][0]["name"], "step2", "{backend}");
    }
}

#[test]
fn awkward_constructs_are_counted_from_each_back_ends_own_code() {
    let answer = project().json(0, &format!("cost {CONSTRUCTS}"));
    let shaders = rows(&answer["shaders"], &[("verdict", "ok")]);
    assert_eq!(shaders.len(), 3 * BACKENDS.len());
    for shader in shaders {
        assert!(!shader["notes"].to_string().contains("counted from"), "{}", shader["notes"]);
    }
}

#[test]
fn a_mistake_has_its_line_and_a_refusal_by_angle_is_told() {
    let project = project();
    project.edit("step.glsl", "+ a;", "+ lost;");
    project.expect(2, "cost walk.glsl").says("step.glsl:1:").says("lost");
    let endless =
        "uniform int n; void main() { int i = 0; while (i < n) i++; gl_Position = vec4(i); }";
    project.write("while.vert", endless);
    project.expect(2, "cost while.vert").says("on hlsl: ANGLE refuses it");
    project.expect(0, "cost while.vert --backend spirv");
}

#[test]
fn a_flavor_has_rows_and_lines_on_every_back_end() {
    let project = project();
    let thrice = "vec2 plus(vec2 a, vec2 b) {\n return step2(step2(a, b),\n step2(b, a));\n}\n";
    project.write("plus.glsl", &(project.read("step.glsl") + thrice));
    project.write("fp64-lab.toml", "[flavors.mine]\nsource = 'plus.glsl'\nops = { add = 'plus' }");
    let answer = project.json(0, "cost");
    for backend in BACKENDS {
        let row = row(&answer, "add", backend);
        assert_eq!(row["inlined_size"], 12, "{backend}");
        assert!(call_lines(row, "plus").iter().all(|line| [3, 4].contains(line)), "{row}");
        assert!(call_lines(row, "plus").contains(&4), "{row}");
    }
}

/// The head and body of each loop, and whether FXC unrolls it.
const LOOPS: [(&str, &str, bool); 10] = [
    ("int i = 0; i < 32; i++", "", true),
    ("float i = 8.0; i > 0.0; i -= 0.25", "z = floor(z) + i;", true),
    ("int i = 0; i < 253; i++", "z = abs(z);", true),
    ("int i = 0; i < 254; i++", "z = abs(z);", false),
    ("int i = 0; i < count; i++", "", false),
    ("int i = 0; i < 32; i++", "if (z.x > 4.0) break;", false),
    ("int i = 0; i < 32; i++", "z = sin(z);", false),
    ("int i = 0; i < 32; i++", "z /= at.zw;", false),
    ("int i = 0; i < 32; i++", "z += texture(image, z).xy;", false),
    ("int i = 0; i < 32; i++", "for (int j = 0; j < count; j++) z *= z;", false),
];

/// The HLSL row of each of [`LOOPS`].
fn loop_rows(options: &str) -> Vec<Value> {
    let (project, mut files) = (project(), String::new());
    for (number, (head, body, _)) in LOOPS.iter().enumerate() {
        let shader = format!(
            "#version 300 es\nprecision highp float;\n#include \"step.glsl\"
            uniform int count; uniform sampler2D image; in vec4 at; out vec2 z;
            void main() {{ z = at.xy; for ({head}) {{ z = step2(step2(z, at.zw), z); {body} }} }}"
        );
        project.write(&format!("{number}.frag"), &shader);
        files += &format!("{number}.frag ");
    }
    let answer = project.json(0, &format!("cost {files}--backend hlsl{options}"));
    answer["shaders"].as_array().unwrap().clone()
}

#[test]
fn a_constant_loop_of_plain_arithmetic_is_counted_unrolled() {
    let rows = loop_rows("");
    assert_eq!(rows[0]["inlined_size"], 32 * 8);
    assert_eq!(rows[0]["breakdown"]["advice"][0]["advice"], "keep-loop");
    for (row, (head, body, unrolls)) in rows.iter().zip(LOOPS) {
        assert_eq!(row["inlined_size"].as_u64() > Some(100), unrolls, "{head} {body}");
    }
}

#[test]
#[ignore = "needs FXC"]
fn fxc_unrolls_those_loops_and_no_others() {
    let rows = loop_rows(" --measure --repeat 1 --runner strict");
    assert_eq!(rows.len(), LOOPS.len());
    for (row, (head, body, unrolls)) in rows.iter().zip(LOOPS) {
        let instructions = row["measured"]["instructions"].as_u64().unwrap();
        assert_eq!(instructions > 100, unrolls, "{head} {body}");
    }
}

#[test]
#[ignore = "needs FXC"]
fn fxc_compiles_angles_hlsl_of_every_construct() {
    let measure = "--backend hlsl --measure --repeat 1 --runner strict";
    let answer = project().json(0, &format!("cost {CONSTRUCTS} {measure}"));
    let shaders = rows(&answer["shaders"], &[("backend", "hlsl")]);
    assert_eq!(shaders.len(), 3);
    for shader in shaders {
        assert_eq!(shader["measured"]["outcome"], "compiled", "{}", shader["name"]);
    }
}
