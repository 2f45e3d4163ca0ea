//! The translator, and the gaps that this crate fills.

#![cfg(test)]

use fp64_lab_angle::to_hlsl;
use fp64_lab_kernel::Stage;

fn fragment(code: &str) -> String {
    format!("#version 300 es\nprecision highp float;\nin float x;\nout vec4 colour;\n{code}")
}

#[test]
fn only_a_call_of_isnan_that_survives_asks_for_strictness() {
    for (code, is_strict) in [
        ("void main() { colour = vec4(isnan(x)); }", true),
        ("void main() { colour = vec4(isinf(x)); }", false),
        ("void main() { colour = vec4(isnan(1.0)); }", false),
        ("bool uncalled() { return isnan(x); }\nvoid main() { colour = vec4(x); }", false),
    ] {
        let hlsl = to_hlsl(&fragment(code), Stage::Fragment).unwrap().text;
        assert_eq!(hlsl.contains("ANGLE_REQUIRES_IEEE_STRICT_COMPILING"), is_strict, "{code}");
    }
}

#[test]
fn every_gap_is_filled_with_the_shaders_own_inputs_and_outputs() {
    let glsl = "attribute vec3 at; varying vec2 uv[2];
        void main() { uv[1] = at.xy; gl_Position = vec4(at, 1.0); }";
    let hlsl = to_hlsl(glsl, Stage::Vertex).unwrap().text;
    assert!(!hlsl.contains("@@"), "{hlsl}");
    for line in ["_at = input._at;", "float2 _uv[2] : ", "output._uv = _uv;"] {
        assert!(hlsl.contains(line), "{line}: {hlsl}");
    }
}

#[test]
fn resources_are_found_by_their_names_in_the_glsl() {
    let code = "uniform A { float a; }; uniform B { float b; } named; uniform highp usampler2D words;
        uniform sampler2D image; const uint TABLE = 7u;
        void main() {
            colour = a * named.b * texture(image, vec2(x)) + vec4(texelFetch(words, ivec2(TABLE), 0));
        }";
    let registers = to_hlsl(&fragment(code), Stage::Fragment).unwrap().registers;
    let found = Vec::from_iter(registers.iter().map(|(name, at)| format!("{name} {at}")));
    assert_eq!(found, ["A cb2", "B cb3", "image t0", "words t1"]);
}

#[test]
fn a_refusal_has_its_line() {
    let error =
        to_hlsl(&fragment("void main() {\ncolour = lost;\n}"), Stage::Fragment).unwrap_err();
    assert_eq!(error.to_string(), "ANGLE: line 6: 'lost' : undeclared identifier");
    assert!(to_hlsl("void main() {}\0", Stage::Vertex).is_err());
    assert!(to_hlsl("void main() {}", Stage::Compute).is_err());
}
