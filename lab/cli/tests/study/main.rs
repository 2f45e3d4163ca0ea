//! Tries to refute the audit's proof: generates programs, and runs the proved ones on real compilers.
//!
//! docs/study.md describes the method and the environment variables. `--nocapture` shows the tables.

#![cfg(test)]

mod case;
mod compare;
mod compilers;
mod coverage;
mod grammar;
mod harden;
mod reference;
mod sample;
mod tally;
mod trace;

use std::env;
use std::str::FromStr;

use rayon::prelude::*;

use crate::case::Case;
use crate::compare::{CONTROLS, Finding, PROVED, compare, control};
use crate::compilers::Compiler;
use crate::reference::{Assumed, Reference};
use crate::sample::{Sampler, is_testable};
use crate::tally::Tally;

/// Proved programs that go through the compilers together.
const BATCH: usize = 125;
/// Programs of each kind of control, which go with the first batch and every twentieth after it.
const CONTROL_BATCH: usize = 20;
/// Controls whose uniform word a driver may inline. Each takes a shader of its own.
const INLINING_BATCH: usize = 6;

fn setting<T: FromStr>(name: &str, default: T) -> T {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} cannot be `{text}`"));
    env::var(name).map_or(default, parse)
}

/// The first of some unproved programs that can be run, with every assumption granted.
fn controls(cases: impl Iterator<Item = Case>) -> Vec<Reference> {
    let programs = cases.filter_map(|case| Reference::new(case, Assumed::Everything).ok());
    programs.filter(is_testable).take(CONTROL_BATCH).collect()
}

/// Those with ballast come last, since lavapipe takes each of them alone.
fn in_order(programs: &[Reference]) -> Vec<&Reference> {
    let mut programs: Vec<&Reference> = programs.iter().collect();
    programs.sort_by_key(|program| program.case.has_ballast());
    programs
}

fn study(runners: &str) {
    let count: usize = setting("FP64_LAB_STUDY", 40);
    let first_seed = setting("FP64_LAB_STUDY_SEED", 0);
    let reduces = setting("FP64_LAB_STUDY_REDUCE", 0) != 0;
    let compilers: Vec<Compiler> =
        runners.split_terminator(',').flat_map(compilers::find).collect();
    let mut sampler =
        Sampler { next_seed: first_seed, tally: Tally::default(), refused: Vec::new() };
    let mut false_proofs = 0;
    for (batch, done) in (0..count).step_by(BATCH).enumerate() {
        sampler.refused.clear();
        let proved: Vec<Reference> =
            (done..count).take(BATCH).map(|_| sampler.next_proved()).collect();
        let mut unproved = Vec::new();
        if batch % 20 == 0 && count >= CONTROL_BATCH {
            let unfenced = proved.iter().map(|it| it.case.without_fences());
            unproved.push(("fences removed", controls(unfenced)));
            let later = (sampler.next_seed..).map(Case::new).filter(Case::invites_inlining);
            unproved.push(("uniform word in a branch", controls(later.take(INLINING_BATCH))));
            unproved.push(("not proved", controls(sampler.refused.drain(..))));
        }
        let run = |compiler| {
            let mut tally = Tally::default();
            for (label, programs) in &unproved {
                control(compiler, label, &in_order(programs), &mut tally);
            }
            (compare(compiler, &in_order(&proved), &mut tally), tally)
        };
        for (differences, tally) in compilers.par_iter().map(run).collect::<Vec<_>>() {
            sampler.tally.absorb(tally);
            for difference in differences {
                false_proofs += usize::from(difference.finding == Finding::FalseProof);
                println!("{}", if reduces { difference.reduced() } else { difference }.describe());
            }
        }
    }

    let tally = sampler.tally;
    println!("Seeds {first_seed} to {}\n", sampler.next_seed - 1);
    match env::var_os("FP64_LAB_STUDY_TOTALS") {
        Some(file) => println!("{}", tally.accumulate(file.as_ref())),
        None => println!("{tally}"),
    }
    assert_eq!(false_proofs, 0, "proved programs differ from `strict`; they are printed above");
    for Compiler { name, .. } in compilers.iter().filter(|_| count >= CONTROL_BATCH) {
        assert!(tally.get(PROVED, name, "compared") * 10 >= count * 9, "{name} refuses too many");
        let changed = tally.get(CONTROLS, name, "fences removed: differ");
        assert!(changed > 0, "{name} changes nothing even without fences, so it shows nothing");
    }
}

#[test]
fn no_proved_program_differs() {
    study(&setting("FP64_LAB_STUDY_RUNNERS", "clang,lavapipe".to_owned()));
}

#[test]
#[ignore = "needs FXC"]
fn fxc_changes_no_proved_program() {
    study("fxc");
}
