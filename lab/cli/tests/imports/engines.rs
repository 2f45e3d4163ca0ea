//! `cost` and `audit` read every entry point of Bevy's and Vello's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;

use crate::crates::{bevy, entry_points, fetched, pipelines, shaders_under};
use crate::support::{Project, Ran};

/// What the audit lowers and has no model of. A function that uses one is `unknown`.
const UNMODELLED: [&str; 6] = [
    "OpRayQuery",
    "an array of bindings",
    "OpImageRead",
    "OpImageTexelPointer",
    "OpAtomic",
    "OpGroupNonUniform",
];

/// What became of one entry point.
struct Reading {
    name: String,
    /// Why it has no cost or no verdict, if it lacks either.
    miss: Option<String>,
    is_unknown: bool,
}

fn read(file: &Path, crates: &[PathBuf], table: &str) -> Vec<Reading> {
    let (wanted, project) = (entry_points(file), Project::empty());
    let (mut costed, mut audited, mut unknown) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let mut reasons = String::new();
    for defines in pipelines(table, file).iter().filter(|_| !wanted.is_empty()) {
        let mut answer = |command: &str| {
            let mut command = project.command(&format!("{command} --format json"));
            command.arg(file).args(defines);
            command.args(crates.iter().flat_map(|folder| ["-I".as_ref(), folder.as_os_str()]));
            let ran = Ran::from(command.output().unwrap());
            assert!(!(ran.out.clone() + &ran.err).contains("panic"), "{file:?}: {}", ran.err);
            reasons.extend(ran.err.lines().filter(|line| !line.starts_with("note")).take(2));
            serde_json::from_str(&ran.out).unwrap_or(Value::Null)
        };
        let (cost, audit) = (answer("cost"), answer("audit"));
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let counted = list(&cost["shaders"]).into_iter().filter(|row| row["inlined_size"].is_u64());
        costed.extend(counted.map(|row| text(&row["entry_point"])));
        let unfollowed = list(&audit["findings"]).into_iter().filter(|x| x["rule"] == "unfollowed");
        let is_listed =
            |why: &str| UNMODELLED.iter().any(|x| why.starts_with(&format!("cannot follow {x}")));
        let lost: Vec<Value> = unfollowed.filter(|x| !is_listed(&text(&x["message"]))).collect();
        for function in list(&audit["subjects"][0]["functions"]) {
            // A line is blamed once, so any such finding counts against each `unknown` function.
            match (function["verdict"] == "unknown", lost.first()) {
                (true, Some(finding)) => reasons += &text(&finding["message"]),
                (is_unknown, _) => {
                    audited.insert(text(&function["name"]));
                    unknown.extend(is_unknown.then(|| text(&function["name"])));
                }
            }
        }
    }
    let reading = |name: String| Reading {
        miss: (!costed.contains(&name) || !audited.contains(&name)).then(|| reasons.clone()),
        is_unknown: unknown.contains(&name),
        name: format!("{} {name}", file.file_name().unwrap().display()),
    };
    wanted.into_iter().map(reading).collect()
}

/// Each of `count` entry points must get a cost and a verdict, but for those that are `invalid` WGSL.
/// No more than `unknown` of them may have that verdict.
fn assert_read(crates: &[PathBuf], table: &str, count: usize, invalid: &[&str], unknown: usize) {
    let files: Vec<PathBuf> = crates.iter().flat_map(|folder| shaders_under(folder)).collect();
    let all: Vec<Reading> = files.par_iter().flat_map(|file| read(file, crates, table)).collect();
    let misses = Vec::from_iter(all.iter().filter_map(|x| Some((&x.name, x.miss.as_ref()?))));
    assert_eq!(Vec::from_iter(misses.iter().map(|(name, _)| *name)), invalid, "{misses:#?}");
    let unknowns = Vec::from_iter(all.iter().filter(|x| x.is_unknown).map(|x| &x.name));
    println!("{} entry points; misses: {misses:#?}; unknown: {unknowns:#?}", all.len());
    assert_eq!(all.len(), count);
    assert!(unknowns.len() <= unknown, "{} are unknown", unknowns.len());
}

#[test]
fn bevy_in_wesl() {
    assert_read(&bevy("0.20.1"), include_str!("bevy.txt"), 133, &[], 13);
}

#[test]
fn bevy_with_naga_oil() {
    // These read an atomic without `atomicLoad`, which WGSL forbids and naga no longer takes.
    let invalid = ["auto_exposure.wgsl compute_average", "auto_exposure.wgsl compute_histogram"];
    assert_read(&bevy("0.19.1"), include_str!("bevy.txt"), 130, &invalid, 14);
}

#[test]
fn vello() {
    assert_read(&[fetched("vello_shaders", "0.12.1")], include_str!("vello.txt"), 20, &[], 0);
}
