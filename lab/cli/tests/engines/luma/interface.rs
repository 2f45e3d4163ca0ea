//! The modules declare what luma.gl's declare, and nothing else that an application could meet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fp64_lab_glsl::{Glsl, Options};
use fp64_lab_kernel::Stage;
use fp64_lab_source::{Defines, Source};
use fp64_lab_translate::{Shader, Type};
use regex::Regex;

use super::{ARITHMETIC, Assembly, BOTH, FUNCTIONS};
use crate::support::{Project, repository};

/// The type of each name that a shader declares.
type Interface = BTreeMap<String, String>;

pub fn read_glsl(text: &str) -> Glsl {
    let options = Options { defines: &Defines::default(), include: &[], stage: None };
    Glsl::read(&Source::from_text("assembled.vert", text), &options).unwrap()
}

fn glsl_interface(text: &str) -> Interface {
    fp64_lab_khronos::compile(
        &text.replace("300 es", "310 es"),
        fp64_lab_khronos::Language::Glsl,
        Stage::Vertex,
        "main",
    )
    .unwrap();
    let glsl = read_glsl(text);
    let mut names = Interface::new();
    for function in &glsl.functions {
        let parameters = function.parameters.iter();
        let types = parameters.map(|one| format!("{:?} {}", one.direction, one.variable.ty));
        let signature = format!("{:?} -> {}", Vec::from_iter(types), function.result);
        assert_eq!(names.insert(function.name.clone(), signature), None);
    }
    let globals = glsl.globals.iter().map(|one| &one.variable);
    names.extend(globals.map(|one| (one.name.clone(), one.ty.to_string())));
    names.extend(glsl.structs.iter().map(|one| (one.name.clone(), "struct".to_owned())));
    for block in &glsl.blocks {
        let members = block.members.iter().map(|one| format!("{} {}", one.ty, one.name));
        let layout = format!("{:?} {:?}", Vec::from_iter(members), block.instance);
        names.insert(block.name.clone(), layout);
    }
    names
}

fn wgsl_interface(text: &str) -> Interface {
    let spelled = |ty: &Type| match ty {
        Type::Struct(name, members) => format!("{name} {members:?}"),
        _ => ty.to_string(),
    };
    let others = Regex::new(r"(?m)^(?:@.*)?(const|struct|var<uniform>) (\w+)").unwrap();
    let mut names: Interface =
        others.captures_iter(text).map(|one| (one[2].to_owned(), one[1].to_owned())).collect();
    for function in Shader::parse(text).unwrap().functions() {
        let types = Vec::from_iter(function.parameters.iter().map(|(_, ty)| spelled(ty)));
        let result = function.result.as_ref().map(spelled);
        names.insert(function.name, format!("{types:?} -> {result:?}"));
    }
    names
}

fn interface(assembly: Assembly) -> Interface {
    let read = if assembly.language == "wgsl" { wgsl_interface } else { glsl_interface };
    read(&assembly.text())
}

fn is_private(name: &str) -> bool {
    let name = name.to_lowercase();
    ["fp64_arith_", "fp64_math_", "fp64arith", "fp64math"].iter().any(|one| name.starts_with(one))
        && !name.starts_with("fp64arithmetic")
}

/// Whether it may be one of the helpers with which luma.gl's WGSL is written.
fn is_lumas_helper(name: &str) -> bool {
    ["fp64_", "Fp64", "FP64_"].iter().any(|start| name.starts_with(start))
}

#[test]
fn each_module_has_lumas_signatures_and_no_other_public_name() {
    for (version, language, module) in [
        (9, "wgsl", ARITHMETIC),
        (9, "glsl", ARITHMETIC),
        (9, "glsl", FUNCTIONS),
        (10, "wgsl", ARITHMETIC),
        (10, "wgsl", FUNCTIONS),
        (10, "glsl", ARITHMETIC),
        (10, "glsl", FUNCTIONS),
    ] {
        let lumas = Assembly { module, ..Assembly::of(version, language) };
        let theirs = interface(lumas);
        assert!(theirs.len() > 13);
        let replaced = if module == FUNCTIONS { BOTH } else { &[ARITHMETIC] };
        let flavors = ["fenced", "integer", "fused"];
        for flavor in flavors.into_iter().filter(|&one| one != "fused" || language == "wgsl") {
            let assembly = Assembly { flavor, replaced, ..lumas };
            let mut ours = interface(assembly);
            ours.retain(|name, _| !is_private(name));
            let mut due = theirs.clone();
            due.retain(|name, _| ours.contains_key(name) || !is_lumas_helper(name));
            assert_eq!(ours, due, "{assembly:?}");
        }
    }
}

#[test]
fn either_module_compiles_beside_lumas_other_one_under_each_makers_defines() {
    for (version, language) in [(9, "glsl"), (10, "glsl"), (10, "wgsl")] {
        for (gpu, replaced) in [
            ("apple", &[ARITHMETIC]),
            ("amd", &[ARITHMETIC]),
            ("apple", &[FUNCTIONS]),
            ("unknown", &[FUNCTIONS]),
        ] {
            let names = interface(Assembly { gpu, replaced, ..Assembly::of(version, language) });
            assert!(names.contains_key("sum_fp64") && names.contains_key("exp_fp64"));
        }
    }
}

#[test]
fn lumas_ninth_gains_the_wgsl_functions_of_its_tenth() {
    let [ninth, mut tenth] = [9, 10]
        .map(|version| interface(Assembly { replaced: BOTH, ..Assembly::of(version, "wgsl") }));
    tenth.retain(|name, _| name != "fp64_scale_fp64" && !is_private(name));
    assert_eq!(
        Interface::from_iter(ninth.into_iter().filter(|(name, _)| !is_private(name))),
        tenth
    );
}

/// The helpers that the sources under a folder name, other than those of the modules themselves.
fn helpers_used_under(folder: &Path, found: &mut BTreeSet<String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("math/fp64") {
            helpers_used_under(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "ts") {
            let text = std::fs::read_to_string(path).unwrap();
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            found.extend(words.filter(|word| is_lumas_helper(word)).map(str::to_owned));
        }
    }
}

#[test]
fn each_helper_that_lumas_other_packages_call_is_declared() {
    let mut used = BTreeSet::new();
    for package in ["@luma.gl/graph", "@luma.gl/gpgpu", "@luma.gl/shaders", "@deck.gl/extensions"] {
        let folder = repository().join("matrix/engines/node_modules").join(package).join("src");
        helpers_used_under(&folder, &mut used);
    }
    let lumas = Assembly::of(10, "wgsl");
    let (theirs, ours) = (interface(lumas), interface(Assembly { replaced: BOTH, ..lumas }));
    used.retain(|name| theirs.contains_key(name));
    assert!(used.contains("fp64_decode_bits"));
    used.retain(|name| !ours.contains_key(name));
    assert_eq!(used, BTreeSet::new());
}

#[test]
fn the_assembler_takes_a_whole_library_that_reads_its_uniform() {
    let flavor = "fenced --fence-word 'bitcast<u32>(fp64arithmetic.ONE) ^ 0x3f800000u'";
    let library = Project::empty().expect(0, &format!("emit {flavor} --backend glsl")).out;
    let assembly = Assembly { module: ARITHMETIC, ..Assembly::of(9, "glsl") };
    let shader = assembly.text_with([(ARITHMETIC, library)]);
    assert!(glsl_interface(&shader).contains_key("lerp_fp64"));
}
