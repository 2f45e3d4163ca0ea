//! The tests of `cost` and `snapshot` that need glslang or SPIRV-Tools.

#![cfg(test)]

#[path = "../../cost/tests/cost/counting.rs"]
mod counting;
#[path = "../../snapshot/tests/snapshot/sample.rs"]
mod sample;
#[path = "../../cost/tests/cost/size.rs"]
mod size;
#[path = "../../cost/tests/cost/temporaries.rs"]
mod temporaries;

use fp64_lab_cost::analyse_spirv;
use fp64_lab_kernel::{Backend, Stage};
use fp64_lab_khronos::{Language, Passes, compile, optimize};
use fp64_lab_translate::Shader;
use rspirv::binary::Assemble;

use self::counting::shader;
use self::sample::{EDITS, SHADER, rendered};
use self::size::doubling;

fn words(library: &str, backend: Backend) -> Vec<u32> {
    let code = shader(library).translate("run", backend.into()).unwrap();
    let language = if backend == Backend::Hlsl { Language::Hlsl } else { Language::Glsl };
    match code.text() {
        Some(text) => compile(text, language, Stage::Fragment, &code.entry_point).unwrap(),
        None => code.words().unwrap().to_vec(),
    }
}

#[test]
fn the_count_is_what_real_inlining_leaves() {
    for backend in [Backend::Hlsl, Backend::Spirv, Backend::Glsl] {
        let words = words(&doubling(6), backend);
        let inlined = optimize(&words, Passes::Inline).unwrap();
        let [counted, real] =
            [words, inlined].map(|w| analyse_spirv(&w).unwrap().entry_point().cost());
        assert_eq!(real.calls, 0);
        assert_eq!(counted.inlined, real.inlined, "{backend}");
        assert_eq!(real.inlined.size(), 64);
    }
}

#[test]
fn renumbered_code_compiles_to_the_same_instructions() {
    let instructions = |code: &str, language, entry_point: &str| {
        let words = compile(code, language, Stage::Compute, entry_point).unwrap();
        let mut module = rspirv::dr::load_words(words).unwrap();
        module.debug_names.clear();
        module.assemble()
    };
    for (backend, language) in [(Backend::Hlsl, Language::Hlsl), (Backend::Glsl, Language::Glsl)] {
        let wgsl = SHADER.replace("/* edit */", &EDITS.map(|edit| format!("{{{edit}}}")).concat());
        let raw = Shader::parse(&wgsl).unwrap().translate("run", backend.into()).unwrap();
        let (code, text) = (raw.text().unwrap(), rendered(&wgsl, backend));
        let entry_point = raw.entry_point.as_str();
        assert_ne!(code.trim(), text.trim());
        assert!(
            instructions(code, language, entry_point) == instructions(&text, language, entry_point)
        );
    }
}
