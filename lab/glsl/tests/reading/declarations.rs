use fp64_lab_glsl::{Direction, Precision, Spread, Storage, Unpassable, Version};
use fp64_lab_kernel::Stage;

use crate::{assert_refused, read};

const SHADER: &str = "#version 300 es
precision mediump float;
const int N = 1 + 1;
struct Ray { highp vec2 at[N]; bool hit; };
struct Lamp { sampler2D map; };
layout(std140) uniform View { mat2x3 turn; } view;
uniform float a, b[N];
layout(location = 0) in vec2 corner;
flat out int id;
invariant gl_Position;
float sum(float, float);
float sum(float x, float y) { return x + y; }
highp vec2 sum(const in Ray ray, out float[2] rest, inout uint n) { return ray.at[0]; }
void main(void) { gl_Position = vec4(0); }";

#[test]
fn a_whole_shader_lists_what_it_declares() {
    let glsl = read(SHADER);
    assert_eq!((glsl.version, glsl.stage), (Version::Es300, Stage::Vertex));
    let signatures = Vec::from_iter(glsl.functions.iter().map(|function| function.signature()));
    assert_eq!(signatures, ["sum(float,float)", "sum(Ray,float[2],uint)", "main()"]);
    let second = &glsl.functions[1];
    let directions = Vec::from_iter(second.parameters.iter().map(|x| x.direction));
    assert_eq!(directions, [Direction::In, Direction::Out, Direction::InOut]);
    assert_eq!(&glsl.text()[second.body.clone()], "{ return ray.at[0]; }");
    assert_eq!(second.result_precision, Some(Precision::High));
    let globals = Vec::from_iter(glsl.globals.iter().map(|x| (&*x.variable.name, x.storage)));
    use Storage::*;
    assert_eq!(
        globals,
        [("N", Const), ("a", Uniform), ("b", Uniform), ("corner", Input), ("id", Output)]
    );
    assert_eq!(glsl.blocks[0].instance.as_deref(), Some("view"));
    assert_eq!(glsl.default_precision("float", 0), Some(Precision::High));
    assert_eq!(glsl.default_precision("float", second.span.start), Some(Precision::Medium));

    let words = glsl.words("r", &second.parameters[0].variable.ty).unwrap();
    let paths = Vec::from_iter(words.iter().map(|word| &*word.path));
    assert_eq!(paths, ["r.at[0].x", "r.at[0].y", "r.at[1].x", "r.at[1].y", "r.hit"]);
    let lamp = fp64_lab_glsl::Type::Struct("Lamp".to_owned());
    assert_eq!(glsl.words("l", &lamp), Err(Unpassable::Sampler("l.map".to_owned())));
}

#[test]
fn code_with_no_version_tells_its_own() {
    use {Stage::*, Version::*};
    for (text, version, stage) in [
        ("float f() { return 1.0; }", Es300, Fragment),
        ("uniform sampler2D t; vec4 f() { return texture2D(t, vec2(0)); }", Es100, Fragment),
        ("void main() { gl_Position = vec4(0); }", Es100, Vertex),
        ("vec2 centroid(vec2 a) { return a; }", Es100, Fragment),
        ("in vec4 at; void main() { gl_Position = at; }", Es300, Vertex),
        ("float round(float x) { return x; } void main() { round(1.0); }", Es100, Fragment),
        (
            "#if __VERSION__ < 300\nvarying\n#else\nin\n#endif\nvec2 v; void main() {}",
            Es100,
            Fragment,
        ),
    ] {
        let glsl = read(text);
        assert_eq!((glsl.version, glsl.stage), (version, stage), "{text}");
    }
}

#[test]
fn an_edit_keeps_the_map_and_moves_the_spans() {
    let glsl = read("#define SUM a + b\nfloat f(float a, float b) {\nreturn SUM;\n}");
    let start = glsl.functions[0].span.start;
    let edited = glsl.edited(vec![(start..start, "void g() {}\n".to_owned())]).unwrap();
    assert_eq!(edited.functions[1].name, "f");
    let plus = edited.text().find('+').unwrap();
    assert_eq!([&edited.source, &edited.as_used].map(|x| x.locate(plus).unwrap().line), [1, 3]);
}

#[test]
fn constants_that_compilers_fold_differently_are_found() {
    let folded = |body: &str| {
        let start = "const float PI = 3.14159265358979, HIGH = 3.1415927;";
        let glsl = read(&format!("{start} float f(float x) {{ {body} }}"));
        Vec::from_iter(
            glsl.folded()
                .iter()
                .map(|x| (glsl.token(x.at).to_owned(), x.spread != Spread::LastBits)),
        )
    };
    assert_eq!(folded("return x * (1.0 / 255.0) + 2.0 * PI - -HIGH;"), []);
    assert_eq!(folded("return x * ((PI - HIGH) * 2.0);"), [("-".to_owned(), true)]);
    assert_eq!(folded("const float big = 1e8; return big + 1.0 - big;"), [("-".to_owned(), true)]);
    assert_eq!(folded("float PI = x; return PI - HIGH;"), []);
    assert_eq!(folded("{ float PI = x; } return PI - HIGH;"), [("-".to_owned(), true)]);
    assert_eq!(folded("return (vec2(1, PI).yx - HIGH).x;")[0], ("-".to_owned(), true));
    assert_eq!(folded("return (vec2(2.0) * vec2(PI, 1) - 0.5)[1];"), []);
    assert_eq!(folded("return x * sqrt(2.0);"), [("sqrt".to_owned(), false)]);
    assert_eq!(folded("return 1.0000000596046447753906251;").len(), 1);
    assert_eq!(folded("return x * (mat2(1.0)[0] * 2.0).x;"), [("*".to_owned(), false)]);
    assert_eq!(
        folded("const float k[2] = float[](0.5, PI); return k[1] * k[0] + float(3u);").len(),
        1
    );
    for same in
        ["1.0 < PI ? 1.0 : PI - 3.0 * x", "float(1 << 4) - 0.1", "f(PI) - HIGH", "x++ - PI + HIGH"]
    {
        assert_eq!(folded(&format!("return {same};")), [], "{same}");
    }
    for (body, operator) in [
        ("return -PI + HIGH;", "+"),
        ("return 0.1 + 0.2 == 0.3 ? 1.0 : x;", "=="),
        ("return vec2(0.1 + 0.2) != vec2(0.3) ? 1.0 : x;", "!="),
        ("const float P = 1 > 0 && !false ? PI : 3.14; return P - HIGH;", "-"),
        ("const float P = 1u > 0u ? PI : 3.14; return P - HIGH;", "-"),
        ("struct S { float a; }; const S s = S(PI); return s.a - HIGH;", "-"),
        ("const struct S { float a; } s = S(PI); return s.a - HIGH;", "-"),
        ("const float[2] k = float[2](HIGH, PI); return k[1] - k[0];", "-"),
        ("return float((1 << 24) + 1) - 16777216.0;", "-"),
        ("return float(4294967295u) - 4294967040.0;", "-"),
        ("return float(ivec2(2.0, 0.99999999).y);", "ivec2"),
        ("float a[3]; return float(a.length()) * PI - 9.424778;", "-"),
        ("float PI = PI - HIGH; return PI;", "-"),
        ("if (x > 0.0) float PI = x; return PI - HIGH;", "-"),
        ("return (mat2(PI, 0.0, -HIGH, 0.0) * vec2(1.0)).x;", "*"),
        ("return dot(vec2(PI, -HIGH), vec2(1.0));", "dot"),
        ("return step(HIGH, PI);", "step"),
    ] {
        assert!(folded(body).contains(&(operator.to_owned(), true)), "{body}");
    }
}

#[test]
fn a_broken_declaration_names_its_line() {
    assert_refused("float a\nfloat b;", 2, "expected `;`");
    assert_refused("\nvoid f() { (}", 2, "ends with `}`");
    assert_refused("\nvoid f() {", 2, "never closed");
}
