//! Edits the shipped flavors in one place at a time. The probes or the audit must catch each edit,
//! unless `survivors.toml` says why it keeps the contract.
//!
//! The possible edits are dealt by a hash into five draws. `FP64_LAB_MUTANTS=0` runs the draw whose
//! survivors are listed, and 1 to 4 run the others. With no variable, a slice of draw 0 runs.

#![cfg(test)]

#[path = "../support/mod.rs"]
pub mod support;

mod edits;
mod hunt;
mod library;

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use hunt::{LONG_RUN, LongRun, compiles, long_runs, survivors};
use library::{Library, Mutant};

const DRAWS: u32 = 5;
/// The slice is one in this many of draw 0.
const SLICES: u32 = 4;

/// By flavor and then by mutant, why it keeps the contract.
fn listed() -> BTreeMap<String, BTreeMap<String, String>> {
    toml::from_str(include_str!("survivors.toml")).unwrap()
}

/// A mutant keeps its number when other code changes.
fn number(mutant: &Mutant) -> u32 {
    u32::from_le_bytes(*Sha256::digest(&mutant.name).first_chunk().unwrap())
}

fn assert_only_listed_mutants_survive(flavor: &str, is_wanted: impl Fn(&str) -> bool) {
    let draw: Option<u32> = std::env::var("FP64_LAB_MUTANTS").ok().map(|text| {
        text.parse().ok().filter(|draw| *draw < DRAWS).expect("set FP64_LAB_MUTANTS to 0 to 4")
    });
    let library = Library::built_in(flavor);
    let mut mutants = library.mutants(is_wanted);
    mutants.retain(|mutant| match draw {
        Some(draw) => number(mutant) % DRAWS == draw,
        None => number(mutant).is_multiple_of(DRAWS * SLICES),
    });
    mutants.retain(|mutant| compiles(&library, mutant));
    assert!(mutants.len() >= 5, "only {} mutants", mutants.len());

    let (alive, mut reasons) = (survivors(&library, mutants), listed().remove(flavor).unwrap());
    let mut faults = Vec::new();
    let evidence = draw.map(|_| long_runs(&library, &alive));
    for (index, Mutant { name, line, .. }) in alive.iter().enumerate() {
        println!("{name} survives\n    {line}");
        match evidence.as_ref().map(|all| &all[index]) {
            Some(LongRun::Fails(cell)) => {
                faults.push(format!("{name} passes the probes, but not {LONG_RUN} cases: {cell}"));
            }
            Some(long_run) => println!("    {long_run:?}"),
            None => {}
        }
        if reasons.remove(name).is_none() {
            faults.push(format!("{name} survives: catch it, or say why it keeps the contract"));
        }
    }
    if draw == Some(0) {
        faults.extend(reasons.keys().map(|name| format!("{name} is listed, but does not survive")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn in_integer() {
    assert_only_listed_mutants_survive("integer", |file| file.starts_with("integer"));
}

#[test]
fn in_soft_f64() {
    assert_only_listed_mutants_survive("soft-f64", |_| true);
}

/// The helper and vector functions are edited here, where their fences count.
#[test]
fn in_fenced() {
    let is_edited_elsewhere =
        |file: &str| ["integer", "binary64", "functions"].iter().any(|dir| file.starts_with(dir));
    assert_only_listed_mutants_survive("fenced", |file| !is_edited_elsewhere(file));
}
