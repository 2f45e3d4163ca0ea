//! What a flavor can be put through. A trial is one kernel, and the probes that its output answers.

mod barrier;
mod binary64;
pub mod expressions;
mod extremes;
mod functions;
mod geodesy;
mod helpers;
mod judge;
mod operations;
mod vectors;
mod workloads;

use anyhow::{Context, Result};
use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::Job;
use fp64_lab_results::{Cell, ProbeInfo, Target};
use rayon::prelude::*;

/// The most cases that an environment variable may ask for.
const MOST_CASES: usize = 1 << 21;

/// One kernel for each flavor, and the judge of its output.
pub trait Trial: Send + Sync {
    /// The probes that it answers. Each digest covers what it feeds to a double-single flavor.
    fn probes(&self) -> Vec<ProbeInfo>;

    /// The flavor's job, or why the flavor is not covered.
    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered>;

    /// One cell for each probe, in order, from the job's output words.
    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, words: &[u32]) -> Vec<Cell>;
}

/// A built-in trial that is not an expression. It is made only when a run selects it.
pub struct Entry {
    /// The names of its probes.
    pub names: &'static [&'static str],
    /// Their kind, which `--probe` takes too.
    pub kind: &'static str,
    /// Generates its inputs and their exact results.
    pub make: fn() -> Result<Box<dyn Trial>>,
}

/// Every built-in trial that is not an expression.
pub fn entries() -> impl Iterator<Item = &'static Entry> {
    [
        operations::ENTRIES,
        extremes::ENTRIES,
        vectors::ENTRIES,
        helpers::ENTRIES,
        barrier::ENTRIES,
        binary64::ENTRIES,
        workloads::ENTRIES,
        functions::ENTRIES,
        geodesy::ENTRIES,
    ]
    .into_iter()
    .flatten()
}

/// Makes those that `--probe` names, or else all.
pub fn selected(named: &[String]) -> Result<Vec<Box<dyn Trial>>> {
    let is_selected =
        |entry: &&Entry| named.is_empty() || named.iter().any(|name| entry.answers_to(name));
    let entries: Vec<&Entry> = entries().filter(is_selected).collect();
    entries.par_iter().map(|entry| (entry.make)()).collect()
}

/// The names of their probes.
pub fn probe_names() -> impl Iterator<Item = String> {
    entries().flat_map(|entry| entry.names).map(ToString::to_string)
}

impl Entry {
    /// Whether `--probe` selects it by this word.
    pub fn answers_to(&self, typed: &str) -> bool {
        self.names.iter().chain([&self.kind]).any(|name| name.eq_ignore_ascii_case(typed))
    }
}

/// The number of cases that an environment variable asks for, or else the default.
fn case_count(variable: &str, default: usize) -> Result<usize> {
    let Ok(text) = std::env::var(variable) else { return Ok(default) };
    let count = text.parse().ok().filter(|count| (default..=MOST_CASES).contains(count));
    count.with_context(|| format!("set {variable} to between {default} and {MOST_CASES}"))
}
