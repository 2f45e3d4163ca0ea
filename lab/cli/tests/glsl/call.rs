use serde_json::{Value, json};

use crate::project;

fn called(name: &str, text: &str, arguments: &str) -> Value {
    let answer = project(name, text).json(0, &format!("call {name} {arguments} --runner strict"));
    answer["results"][0].clone()
}

#[test]
fn out_parameters_take_no_argument_and_are_shown() {
    let text = "#define ds vec2\nstruct Count { int n; bool odd; };
float fma(float a, float b, float c) { return a * b + c; }
float f(ds a, out ds r, inout Count c) { r = a.yx; c.n++; c.odd = !c.odd; return fma(a.x, a.y, 1.0); }";
    let row = called("a.glsl", text, "f 2,3 7,true");
    assert_eq!((&row["values"], &row["written"]), (&json!([7.0]), &json!([3.0, 2.0, 8, 0])));
}

#[test]
fn a_whole_es_100_shader_gives_its_functions_its_uniforms_and_attributes() {
    let many: String = (0..20).map(|n| format!("uniform float u{n};\n")).collect();
    let sum = Vec::from_iter((0..20).map(|n| format!("u{n}"))).join(" + ");
    let text = format!(
        "attribute vec2 at; varying float v; invariant gl_Position;\n{many}uniform sampler2D texture;
uniform struct Eye {{ float zoom; }} eye;
float round(float x) {{ return floor(x + 0.5); }}
float f(float x) {{ v = round(x); return v * eye.zoom + at.y + {sum}; }}
void main() {{ gl_Position = vec4(f(1.0)); }}"
    );
    let row = called("a.vert", &text, "f 2.6 --set eye.zoom=100 --set at=0,0.5 --fill 1");
    assert_eq!(row["values"], json!([320.5]), "{row}");
    project("a.vert", &text).expect(2, "call a.vert f 1").says("`at`").says("a.vert:1:16");
}

#[test]
fn an_overload_is_named_by_its_types() {
    let text = "float f(float a) { return a; } float f(vec2 a) { return a.y; }";
    assert_eq!(called("a.glsl", text, "'f(vec2)' 1,2")["values"], json!([2.0]));
    project("a.glsl", text).expect(2, "call a.glsl f 1").says("'f(float)', 'f(vec2)'");
}
