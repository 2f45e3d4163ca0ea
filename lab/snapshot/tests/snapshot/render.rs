use fp64_lab_kernel::{Backend, Code};
use fp64_lab_snapshot::render;
use fp64_lab_translate::Shader;
use rspirv::binary::Assemble;
use rspirv::dr::Operand;
use rspirv::spirv::Op;

use crate::{BACKENDS, EDITS, SHADER, rendered};

/// The lines of a function, from its head to its end.
fn function<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    let is_head = |line: &str| {
        line.starts_with(&format!("%{name} = OpFunction"))
            || !line.starts_with(' ') && line.contains(&format!(" {name}("))
    };
    let lines = text.lines().skip_while(|line| !is_head(line));
    let body: Vec<_> = lines.take_while(|line| !matches!(*line, "}" | "OpFunctionEnd")).collect();
    assert!(body.len() > 1, "no `{name}` in\n{text}");
    body
}

#[test]
fn editing_a_function_changes_only_its_own_lines() {
    for backend in BACKENDS {
        let old = rendered(SHADER, backend);
        for edit in EDITS {
            // A newly used resource is listed in SPIR-V's entry point, and Metal passes it down.
            if edit.contains("guard") && matches!(backend, Backend::Msl | Backend::Spirv) {
                continue;
            }
            let new = rendered(&SHADER.replace("/* edit */", edit), backend);
            assert_ne!(function(&old, "first"), function(&new, "first"));
            for name in ["second", "third"] {
                assert_eq!(function(&old, name), function(&new, name), "{backend}: {edit}");
            }
            let edited = function(&old, "first").join("\n");
            let mut remaining = new.lines();
            for line in old.replace(&edited, "").lines().filter(|line| !line.is_empty()) {
                assert!(remaining.any(|kept| kept == line), "{backend}: {edit}: `{line}`\n{new}");
            }
        }
    }
}

#[test]
fn stage_inputs_keep_their_names_when_a_local_takes_one() {
    let wgsl = "fn first(a: f32) -> f32 { let local = a * a; return local; }
        @fragment fn run(@location(0) depth: f32) -> @location(0) f32 { return first(depth); }";
    for backend in BACKENDS {
        let [old, new] =
            ["square", "depth"].map(|name| rendered(&wgsl.replace("local", name), backend));
        assert_eq!(old.replace("square", "depth"), new, "{backend}");
    }
}

#[test]
fn different_text_stays_different() {
    let text = |code: &str| render(Backend::Hlsl, &Code::Text(code.to_owned())).unwrap();
    let pairs = [
        ("float f(float a_1, float a_2) { return a_1; }", "return a_1", "return a_2"),
        ("float f() { float _e3 = 1; float _e7 = 2; return _e3; }", "return _e3", "return _e7"),
        ("float f(float x) { return x * M_PI_2; }", "PI_2", "PI_4"),
        ("float f(S s) { return s.m_1; }", "m_1", "m_2"),
        ("static float a;\nfloat f(float a_1) { return a_1; }", "return a_1", "return a"),
        ("float min_1(float a) {}\nfloat f() { return min_1(1); }", "n min_1", "n min"),
        ("float f() { { float k_1 = 1; } return k_1; }", "k_1", "k_2"),
    ];
    for (code, from, to) in pairs {
        assert_ne!(text(code), text(&code.replace(from, to)), "{code}");
    }
}

#[test]
fn every_float_constant_has_its_own_text() {
    let translation = Shader::parse(SHADER).unwrap().translate("run", Backend::Spirv.into());
    let mut module = rspirv::dr::load_words(translation.unwrap().words().unwrap()).unwrap();
    let half = [Operand::LiteralBit32(0.5_f32.to_bits())];
    let mut globals = module.types_global_values.iter();
    let place = globals.position(|g| g.class.opcode == Op::Constant && g.operands == half).unwrap();
    let patterns = [0, 1, 0x8000_0000, 0x3f00_0001, 0x7f80_0000, 0x7fc0_0000, 0x7fc0_0001];
    let texts = patterns.map(|bits| {
        module.types_global_values[place].operands = vec![Operand::LiteralBit32(bits)];
        render(Backend::Spirv, &Code::Words(module.assemble())).unwrap()
    });
    assert_eq!(std::collections::BTreeSet::from(texts).len(), patterns.len());
}

#[test]
fn spirv_reads_by_name() {
    let text = rendered(SHADER, Backend::Spirv);
    for expected in ["OpFAdd %f32 %a %b", "OpFunctionCall %Pair %first", "FMin", "%f32_0.5 ="] {
        assert!(text.contains(expected), "no `{expected}` in\n{text}");
    }
}

#[test]
fn bad_code_is_an_error_or_passes_through() {
    assert!(render(Backend::Spirv, &Code::Words(vec![1, 2, 3])).is_err());
    assert!(render(Backend::Spirv, &Code::Text(String::new())).is_err());
    assert!(render(Backend::Msl, &Code::Words(Vec::new())).is_err());
    for code in ["", "}}})", "{{{(", "/* é", "[[", "é.ü"] {
        assert_eq!(render(Backend::Msl, &Code::Text(code.into())).unwrap().trim_end(), code);
    }
}
