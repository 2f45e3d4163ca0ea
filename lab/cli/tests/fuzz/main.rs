//! Seeded mutations of valid text, fed to each parser that the lab has of its own. None may panic.
//!
//! `FP64_LAB_FUZZ` sets how many each gets.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fp64_lab_flavors::{Flavor, FlavorSpec};
use fp64_lab_kernel::{Backend, Code};
use fp64_lab_source::Root;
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
fn scripts() {
    let script = format!(
        "import {{x as y}} from './a';\nconst n = 'é';\nexport const code = `// ${{n}}\n{LIBRARY}`;"
    );
    fuzz_library("a.ts", "{ file = 'a.ts', export = 'code' }", &script);
}

#[test]
fn fxc_listings() {
    fuzz(LISTING, |mutated| fp64_lab_fxc::lower(mutated).is_ok());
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
