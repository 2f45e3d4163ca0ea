use fp64_lab_glsl::Glsl;
use fp64_lab_source::{Diagnostic, ShaderFile};

use crate::{assert_refused, read, read_with, spaced};

#[test]
fn macros_expand_as_in_c() {
    for (text, expanded) in [
        ("#define A B\n#define B 1\nint x = A;", "1"),
        ("#define x2 x2 + y\n#define y x2\nint x = x2;", "x2 + x2"),
        ("#define F(a, b) a * b\nint x = F((1, 2), F(3, 4));", "( 1 , 2 ) * 3 * 4"),
        ("#define F(a) a\nint x = F + F\n(2);", "F + 2"),
        ("#define F (a) a\nint x = F;", "( a ) a"),
        ("#define F() 7\n#define G F\nint x = G();", "7"),
        ("#define F(a) [a]\nint x = F();", "[ ]"),
        ("#define f(a) a * g\n#define g(a) f(a)\nint x = f(2)(9);", "2 * 9 * g"),
        ("#define M -\nint x = -M 1;", "- - 1"),
        ("#define E\nint x = 1 +E+ 2;", "1 + + 2"),
        ("#define F(a, b) a + b\nint x = F(1,\n#ifdef F\n2\n#else\n3\n#endif\n);", "1 + 2"),
        ("#define LO\\\nNG 1 /* a\nb */ + 2 // c \\\n d\nint x = LONG;", "1 + 2"),
        ("#define A 1\n#undef A\nint x = A;", "A"),
        ("#line 40 2\n\nint x = __LINE__ + __FILE__ + __VERSION__ + GL_ES;", "41 + 2 + 300 + 1"),
    ] {
        assert_eq!(spaced(&read(text)), format!("int x = {expanded} ;"), "{text}");
    }
}

#[test]
fn conditions_follow_webgl() {
    for (condition, holds) in [
        ("1 + 2 * 3 == 7 && 010 == 0x8 && -7 / 2 == -3 && (1 << 4 | 1) == 17", true),
        ("defined N && N > 1", true),
        ("defined(UNSET) && UNSET > 1 / 0", false),
        ("defined ZERO && !ZERO", true),
        ("defined OFF", false),
        ("HAS_N", true),
    ] {
        let text = format!(
            "#define HAS_N defined(N)\n#if 0\n#if ' junk\n#bogus\n#endif\n#elif {condition}\n\
             T yes;\n#else\nT no;\n#endif"
        );
        let glsl = read_with(&text, &["N=2", "ZERO=0", "OFF=false", "T=vec2"]).unwrap();
        assert_eq!(spaced(&glsl), if holds { "vec2 yes ;" } else { "vec2 no ;" }, "{condition}");
    }
}

#[test]
fn every_token_maps_to_where_it_was_written_and_where_it_was_used() {
    let text = "\u{feff}#define HIDE(x) ((x) * one)\r\n#define TWICE(x) HIDE(x + x)\r\n\
                float f(float a) { // é\r\n  return TWICE(a - 1.0);\r\n}";
    let glsl = read(text);
    assert_eq!(glsl.as_used.text(), glsl.text());
    for (at, token) in glsl.tokens.iter().enumerate() {
        let (_, written) = glsl.source.written(token.span()).unwrap();
        assert_eq!(&text[written], glsl.token(at));
    }
    let place = |symbol| {
        let offset = glsl.text().find(symbol).unwrap();
        [&glsl.source, &glsl.as_used].map(|map| map.locate(offset).map(|at| (at.line, at.column)))
    };
    assert_eq!(place('*'), [Some((1, 22)), Some((4, 10))]);
    assert_eq!(place('+'), [Some((2, 25)), Some((4, 10))]);
    assert_eq!(place('-'), [Some((4, 18)), Some((4, 18))]);
}

#[test]
fn a_test_of_a_drivers_macro_is_reported_unless_it_decides_nothing() {
    let tests = |text: &str, defines: &[&str]| read_with(text, defines).unwrap().driver_tests.len();
    let tested = "#ifdef GL_EXT_a\nint a;\n#endif\n";
    assert_eq!(tests(tested, &[]), 1);
    assert_eq!(tests("#define HAS GL_EXT_a\n#if HAS\n#else\n#define B\n#endif", &[]), 1);
    assert_eq!(tests(&format!("#extension GL_EXT_a : enable\n{tested}"), &[]), 1);
    assert_eq!(tests(&format!("#extension GL_EXT_a : require\n{tested}"), &[]), 0);
    assert_eq!(tests(tested, &["GL_EXT_a=false"]), 0);
    assert_eq!(tests("#ifdef GL_EXT_a\n#extension GL_EXT_a : enable\n#endif", &[]), 0);
    assert_eq!(tests("#if __VERSION__ == 300 || defined(GL_EXT_a)\nint a;\n#endif", &[]), 0);
    let high = "#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n#endif";
    assert_eq!(tests(&format!("#version 100\n{high}"), &[]), 1);
    assert_eq!(tests(&format!("#version 300 es\n{high}"), &[]), 0);
}

#[test]
fn faults_name_their_line() {
    assert_refused("\n#if N > 1\n#endif", 2, "--define N=");
    assert_refused("\n#ifdef A\nint a;", 2, "no `#endif`");
    assert_refused("#if 1\n#else\n#elif 1\n#endif", 3, "follows an `#else`");
    assert_refused("#endif", 1, "has no `#if`");
    assert_refused("#define A 1\n#define A 2", 2, "already defined");
    assert_refused("#define F(a) a\n\nint x = F(1, 2);", 3, "takes 1 argument");
    assert_refused("#define F(a) a ## a\nint F(x);", 1, "cannot paste");
    assert_refused("\n#error no lights", 2, "no lights");
    assert_refused("int a;\n/* open", 2, "never closed");
    assert_refused("#version 450 core", 1, "desktop or Vulkan GLSL");
    assert_refused("#version 310 es", 1, "native OpenGL ES");
    assert_refused(
        "\nlayout(set = 0, binding = 1) uniform U { float a; };",
        2,
        "desktop or Vulkan",
    );
    assert_refused("#pragma mapbox: define lowp float opacity", 1, "assembler");
}

#[test]
fn input_past_a_limit_is_refused() {
    let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    assert_refused(&format!("#define M0\n{doubling}M39"), 41, "limit of");
    let nested = format!("#define F(a) a\nint x = {}1{};", "F(".repeat(200), ")".repeat(200));
    assert_refused(&nested, 2, "limit of 128");
    assert_refused(&"#if 1\n".repeat(300), 257, "limit of 256");
    assert_refused(&format!("#if {}1\n#endif", "(".repeat(9999)), 1, "limit of 64");
    assert_refused(&format!("int x = {};", "(".repeat(9999)), 1, "limit of 128");
}

#[test]
fn includes_are_found_beside_their_file_and_in_the_given_folders() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let read = |text: &str| -> Result<Glsl, Diagnostic> {
        write("src/main.glsl", text);
        let (path, include) =
            (folder.path().join("src/main.glsl"), vec![folder.path().join("lib")]);
        Glsl::of(&ShaderFile { path, include, ..ShaderFile::default() }.read(drop)?)
    };
    write("src/math/sum.glsl", "#pragma once\n#include \"../math/sum.glsl\"\n#include \"pi\"");
    write("src/math/pi.glsl", "\nint pi;");
    write("lib/chunk.glsl.js", "export default /* glsl */`int chunk;`;");
    write("lib/cycle.glsl", "#include <cycle>");
    let glsl = read("#include \"math/sum.glsl\"\n#include <chunk>").unwrap();
    assert_eq!(spaced(&glsl), "int pi ; int chunk ;");
    let first = glsl.at_token(0, "").location.unwrap();
    assert!(first.file.ends_with("math/pi.glsl") && first.line == 2, "{first}");
    assert!(read("#include <cycle>").unwrap_err().message.contains("include itself"));
    assert!(read("#include <absent>").unwrap_err().message.contains("--include"));
}
