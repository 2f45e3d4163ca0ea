//! Seeded mutations of valid text, fed to each parser that the lab has of its own. None may panic.
//!
//! `FP64_LAB_FUZZ` sets how many each gets.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fp64_lab_audit::Subject;
use fp64_lab_flavors::{Flavor, FlavorSpec};
use fp64_lab_kernel::{Backend, Code};
use fp64_lab_source::{Root, ShaderFile};
use rand_core::{Rng, SeedableRng};
use support::{CONFIG, LIBRARY, Project, repository};

const SPLINTERS: [&str; 24] = [
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "/*",
    "*/",
    "//",
    "\n",
    "\r",
    "#if ",
    "#endif",
    "`",
    "${",
    "\\",
    "é",
    "\u{2028}",
    "\u{feff}",
    ";",
    ",",
    "4294967296",
    "-",
    "uniform ",
];

const GLSL: &str = "#version 300 es
uniform highp float one, spare[2];
uniform Knobs { vec2 both; } knobs;
struct Pair { float hi, lo; };
#ifdef FENCED
Pair plus(const in Pair a, Pair b) { return Pair(a.hi * one + b.hi, a.lo + b.lo); } // sloppy
#endif
";

const LISTING: &str = "cs_5_1
dcl_immediateConstantBuffer { { 0x3f800000, 2, 3, 4} }
dcl_constantbuffer CB0[2:2][1], immediateIndexed, space=0
dcl_resource_raw T0[0:0], space=0
dcl_uav_raw U0[1:1], space=0
dcl_input vThreadID.x
dcl_temps 3
dcl_indexableTemp x0[2], 4
dcl_thread_group 64, 1, 1
ishl r2.x, vThreadID.x, l(4)
ld_raw r0.xyzw, r2.x, T0[0].xyzw
loop
breakc_nz r0.w
mad r1.xy, -r0.xyxx, |r0.zzzz|, CB0[2][0].xyxx
if_z r1.x
mov x0[r0.w + 0].x, icb[r0.w + 0].x
endif
iadd r0.w, r0.w, l(1)
endloop
store_raw U0[1].xyzw, r2.x, r1.xyzw
ret
";

/// Gives `parse` the text itself, which it must take, and then mutations, of which it must refuse some.
fn fuzz(text: &str, parse: impl Fn(&str) -> bool) {
    assert!(parse(text), "the unmutated text is refused");
    let count = std::env::var("FP64_LAB_FUZZ").map_or(300, |count| count.parse().unwrap());
    let mut refused = 0;
    for seed in 0..count {
        let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
        let mut below = |limit: usize| random.next_u32() as usize % limit;
        let mut mutated = text.to_owned();
        for _ in 0..=below(4) {
            let start = mutated.floor_char_boundary(below(mutated.len() + 1));
            let end = mutated.floor_char_boundary(start + below(24));
            let filling = match below(3) {
                0 => String::new(),
                1 => mutated[start..end].repeat(2),
                _ => SPLINTERS[below(SPLINTERS.len())].to_owned(),
            };
            mutated.replace_range(start..end, &filling);
        }
        let taken = catch_unwind(AssertUnwindSafe(|| parse(&mutated)));
        refused += u64::from(!taken.unwrap_or_else(|_| panic!("seed {seed} panics:\n{mutated}")));
    }
    assert!(refused > 0, "every mutation was taken");
}

fn fuzz_library(file: &str, source: &str, text: &str) {
    let project = Project::empty();
    let table = CONFIG.replace("[flavors.mine]", "").replace("\"mine.wgsl\"", source);
    let spec: FlavorSpec = toml::from_str(&table).unwrap();
    fuzz(text, |mutated| {
        project.write(file, mutated);
        match Flavor::load("mine", spec.clone(), &Root::Folder(project.path(""))) {
            Ok(flavor) => !flavor.digest().is_empty(),
            Err(error) => error.to_string().is_empty(),
        }
    });
}

fn snapshot(name: &str) -> String {
    let stored = std::fs::read_to_string(repository().join("snapshots").join(name)).unwrap();
    stored.splitn(3, "---\n").last().unwrap().to_owned()
}

#[test]
fn wgsl_libraries() {
    fuzz_library("a.wgsl", "'a.wgsl'", LIBRARY);
}

#[test]
fn glsl_libraries() {
    fuzz_library("a.glsl", "'a.glsl'", GLSL);
}

#[test]
fn glsl_shaders() {
    let project = Project::empty();
    project.write("l.glsl", "#pragma once\n#define TWICE(x) ((x) + (x))\nconst int N = 1 << 1;");
    let text = format!(
        "{GLSL}#include \"l.glsl\"\n#if defined(GL_EXT_a) || __LINE__ > 2\n#define W \\\n highp\n#endif
        layout(location = 0) in W vec2 at; invariant gl_Position; const float H = 0.1 * -(3.0 - 1e-9);
        float[N] f(out float r[N], inout mat2 m) {{ r[0] = TWICE(TWICE(H)) * at.x; return r; }}"
    );
    fuzz(&text, |mutated| {
        let (path, text) = (project.path("a.glsl"), Some(mutated.to_owned()));
        let read = ShaderFile { path, text, ..ShaderFile::default() }.read(drop);
        let glsl = read.and_then(|text| fp64_lab_glsl::Glsl::of(&text));
        glsl.map_err(|error| error.to_string()).is_ok_and(|glsl| {
            // These must stand code that glslang would refuse.
            drop((glsl.calling_all(), glsl.for_kernel(&glsl.functions), glsl.folded()));
            Subject::glsl(&glsl, None, &fp64_lab_khronos::compile_lifted).is_ok()
        })
    });
}

#[test]
fn scripts() {
    let script = format!(
        "import {{x as y}} from './a';\nconst n = 'é';\nexport const code = `// ${{n}}\n{LIBRARY}`;"
    );
    fuzz_library("a.ts", "{ file = 'a.ts', export = 'code' }", &script);
}

fn fuzz_file(name: &str, export: Option<&str>, text: &str) {
    let project = Project::empty();
    project.write("l.wgsl", "#define_import_path a::l\nconst K = #{N};\nfn f() {}");
    project.write("shared/tile.wgsl", "struct Tile { n: u32 }");
    project.write("m.txt", "const included = 1;");
    project.write("m.wesl", "public import a::l::K as J; @if(A) fn f() {} @else fn f() { g(); }");
    let (path, export) = (project.path(name), export.map(Into::into));
    let file = ShaderFile { path, export, defines: vec!["N=2".into()], ..ShaderFile::default() };
    fuzz(text, |mutated| {
        project.write(name, mutated);
        file.read(drop).map_err(|error| error.to_string()).is_ok()
    });
}

const IMPORTING: &str = "#define B 1
#import a::{l as lib, l::{K, f as g}}
#import \"l.wgsl\"::f as h
#import tile
#ifdef A
#else if N >= 2
var<private> t: array<Tile, #{N}u>;
#endif
fn f(@builtin(position) K: vec4f) { for (var g = lib::K; g < #B; g++) { h(); } g(); }
";

#[test]
fn naga_oil_and_vello() {
    fuzz_file("a.wgsl", None, IMPORTING);
}

#[test]
fn wesl() {
    let text = "import package::m::{J, f as g}; @if(A) import super::m::*;
        struct S { @if(A) a: array<f32, 2>, @elif(!B || N) b: f32, @else c: f32 }
        @if(N) fn f(@if(A) p: S, q: S) {
            @if(A) if true {} else {} @else { let J = constants::N; g(); }
            switch J { @if(N) case super::m::J: {} default {} }
        }";
    fuzz_file("a.wesl", None, text);
}

#[test]
fn rust_strings() {
    let text = format!(
        "const Q: char = '\\''; static A: &'static str = \"//\\u{{e9}}\\x41\\\n \\n\";
        /* /* */ */ pub const CODE: &str = concat!(A, r#\"{IMPORTING}\"#, include_str!(\"m.txt\"));"
    );
    fuzz_file("a.rs", Some("CODE"), &text);
}

#[test]
fn fxc_listings() {
    fuzz(LISTING, |mutated| fp64_lab_fxc::lower(mutated).is_ok());
}

#[test]
fn dxc_listings() {
    let listing = include_str!("../../../dxc/tests/loops.ll");
    fuzz(listing, |mutated| fp64_lab_dxc::lower(mutated).is_ok());
}

#[test]
fn msl_for_its_cost() {
    fuzz(&snapshot("f32__msl.snap"), |mutated| {
        fp64_lab_cost::analyse_msl(mutated).is_ok_and(|graph| {
            graph.function("lab_add").is_ok_and(|add| add.cost().inlined.size() > 0)
        })
    });
}

#[test]
fn generated_text_for_its_snapshot() {
    for (backend, name) in [(Backend::Hlsl, "f32__hlsl.snap"), (Backend::Glsl, "f32__glsl.snap")] {
        let text = snapshot(name);
        fuzz(&text, |mutated| {
            let rendered = fp64_lab_snapshot::render(backend, &Code::Text(mutated.to_owned()));
            rendered.is_ok_and(|new| {
                fp64_lab_snapshot::classify(&text, &new) == fp64_lab_snapshot::Change::RenamedOnly
            })
        });
    }
}
