//! Puts mutants through the probes and the audit, each only until it first fails.

use std::collections::BTreeMap;

use fp64_lab_translate::Shader;
use serde_json::Value;
use toml::Table;

use crate::library::{Declared, Library, Mutant};
use crate::support::{Project, Ran};

/// A command, and the public functions that it tries.
type Stage = (&'static str, fn(&str) -> bool);

/// The cheap and the likely come first.
const STAGES: [Stage; 7] = [
    ("probe --runner strict --probe extreme --probe binary64 --probe helper", is_scalar),
    ("probe --runner strict --probe scalar --probe range --probe directed", is_scalar),
    ("probe --runner strict --probe vector", |name| !is_scalar(name)),
    ("probe --runner strict --probe sweep", is_scalar),
    ("audit", |_| true),
    // The model flushes subnormals, and rewrites the code around a call.
    ("probe --runner fast-math --probe extreme --probe binary64 --probe barrier", is_scalar),
    // In GLSL a shift count does not wrap.
    (
        "probe --runner glsl-glslang:es300 --probe extreme --probe binary64 --probe helper",
        is_scalar,
    ),
];
/// Cases of each function in a survivor's longer run.
pub const LONG_RUN: usize = 1 << 18;

fn is_scalar(function: &str) -> bool {
    !["vec", "mat", "mix"].iter().any(|start| function.starts_with(start))
}

/// What a survivor does in a longer run of other cases, beside the original.
#[derive(Debug)]
pub enum LongRun {
    SameBits,
    OtherBitsThatPass,
    /// With the first failing cell.
    Fails(String),
}

/// Whether a mutant is still valid WGSL.
pub fn compiles(library: &Library, mutant: &Mutant) -> bool {
    let parse = |copy: Declared| Shader::parse(&copy.source.replace("binding(auto)", "binding(0)"));
    library.reaching(mutant, |_| true).is_some_and(|copy| parse(copy).is_ok())
}

/// The mutants that no stage catches.
pub fn survivors(library: &Library, mut alive: Vec<Mutant>) -> Vec<Mutant> {
    for (command, is_tried) in STAGES {
        let copies = alive.iter().map(|mutant| library.reaching(mutant, is_tried));
        let mut rows = run(library, command, copies.collect(), None).into_iter();
        let before = alive.len();
        alive.retain(|_| !rows.next().unwrap().iter().any(is_failure));
        println!("{:>4} of {before:>4} caught by {command}", before - alive.len());
    }
    alive
}

/// Runs each survivor and its original on many more cases, and compares their raw results.
pub fn long_runs(library: &Library, survivors: &[Mutant]) -> Vec<LongRun> {
    let both = survivors.iter().flat_map(|mutant| [mutant.clone(), library.undone(mutant)]);
    let copies = both.map(|mutant| library.reaching(&mutant, |_| true)).collect();
    let probes = "--probe extreme --probe binary64 --probe helper --probe scalar --probe vector";
    let rows = run(library, &format!("probe --runner strict {probes}"), copies, Some(LONG_RUN));
    let digests =
        |cells: &[Value]| cells.iter().map(|cell| cell["digest"].clone()).collect::<Vec<_>>();
    let compare = |[mutant, original]: &[Vec<Value>; 2]| match mutant.iter().find(|c| is_failure(c))
    {
        Some(cell) => LongRun::Fails(cell.to_string()),
        None if digests(mutant) == digests(original) => LongRun::SameBits,
        None => LongRun::OtherBitsThatPass,
    };
    rows.as_chunks().0.iter().map(compare).collect()
}

fn is_failure(row: &Value) -> bool {
    !["pass", "skipped", "proved"].contains(&row["verdict"].as_str().unwrap())
}

/// Each copy's cells or audit, from one run of the binary. The unedited library runs too, and must
/// not fail.
fn run(
    library: &Library,
    command: &str,
    copies: Vec<Option<Declared>>,
    cases: Option<usize>,
) -> Vec<Vec<Value>> {
    if copies.iter().all(Option::is_none) {
        return vec![Vec::new(); copies.len()];
    }
    let (project, mut flavors) = (Project::empty(), Table::new());
    let mut names: BTreeMap<String, String> = BTreeMap::new();
    let mut declare = |Declared { source, mut table }| {
        let fresh = format!("copy{}", names.len());
        let name = names.entry(format!("{source}{table}")).or_insert(fresh).clone();
        project.write(&format!("{name}.wgsl"), &source);
        table["source"] = format!("{name}.wgsl").into();
        flavors.insert(name.clone(), table.into());
        name
    };
    let original = declare(library.whole());
    let copies: Vec<Option<String>> =
        copies.into_iter().map(|copy| copy.map(&mut declare)).collect();
    project.write(
        "fp64-lab.toml",
        &Table::from_iter([("flavors".into(), flavors.into())]).to_string(),
    );

    let mut command = project.command(&format!("{command} --format json"));
    command.args(names.values().map(|name| format!("--flavor={name}")));
    for variable in ["FP64_LAB_BINARY64_CASES", "FP64_LAB_EXTREME_CASES"] {
        command.env_remove(variable).envs(cases.map(|cases| (variable, cases.to_string())));
    }
    let ran = Ran::from(command.output().unwrap());
    let answer: Value = serde_json::from_str(&ran.out).expect(&ran.err);
    let (list, key) =
        if answer["cells"].is_array() { ("cells", "flavor") } else { ("subjects", "name") };
    let rows_of = |name: &String| -> Vec<Value> {
        crate::support::rows(&answer[list], &[(key, name)]).into_iter().cloned().collect()
    };
    let failure = rows_of(&original).into_iter().find(is_failure);
    assert_eq!(failure, None, "the unedited library fails");
    copies.iter().map(|name| name.as_ref().map(rows_of).unwrap_or_default()).collect()
}
