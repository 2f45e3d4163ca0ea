//! Computes one expression on each flavor and runner.

use anyhow::Result;
use fp64_lab_probes::{Cases, Probe};
use fp64_lab_report::terminal;
use fp64_lab_results::{Cell, Evidence, MissingRunner, Results, Verdict};
use serde::Serialize;

use crate::execute::execute;
use crate::lab::Lab;
use crate::plan::Plan;
use crate::selection::Selection;
use crate::settings::Policy;

/// An expression's exact value, and what each flavor and runner made of it.
pub struct Evaluation {
    exact: f64,
    results: Results,
}

#[derive(Serialize)]
struct Json<'a> {
    exact: f64,
    results: Vec<Row<'a>>,
    missing_runners: &'a [MissingRunner],
}

#[derive(Serialize)]
struct Row<'a> {
    flavor: &'a str,
    runner: &'a str,
    variant: Option<&'a str>,
    evidence: Evidence,
    value: Option<f64>,
    exact: Option<f64>,
    words: Option<&'a str>,
    bits: Option<f64>,
    verdict: Verdict,
    message: Option<&'a str>,
}

impl Evaluation {
    /// Runs a probe that has one case, such as [`Probe::single`] makes.
    pub fn new(lab: &Lab, selection: &Selection, probe: Probe) -> Result<Self> {
        let flavors = lab.flavors_and_controls(selection)?;
        // A pair rounds its inputs more than a double does, so each row has its own exact value too.
        let format = flavors.iter().map(|flavor| flavor.spec.format).min().unwrap_or_default();
        let exact = Cases::of(&probe, format).expected(0);
        let plan = Plan::of_expressions(selection, flavors, vec![probe]);
        let policy = Policy { no_cache: true, ..lab.settings.policy };
        Ok(Self { exact, results: execute(lab, &plan, &lab.runners(selection)?, policy)? })
    }

    /// What `--format json` prints.
    pub fn json(&self) -> impl Serialize {
        let Self { exact, results } = self;
        let rows = results.cells.iter().filter_map(|cell| row(results, cell)).collect();
        Json { exact: *exact, results: rows, missing_runners: &results.missing_runners }
    }

    /// A table for a person.
    pub fn text(&self) -> String {
        let Self { exact, results } = self;
        let rows = results.cells.iter().map(|cell| {
            let value = cell
                .worst
                .first()
                .map(|sample| sample.value.map_or(sample.got.clone(), |v| format!("{v:?}")));
            let why = cell.message.as_ref().map(|message| format!(" ({message})"));
            [
                cell.subject.to_string(),
                cell.target.clone(),
                value.unwrap_or_default(),
                cell.bits.map(|bits| format!("{bits:.1}")).unwrap_or_default(),
                format!("{}{}", cell.verdict, why.unwrap_or_default()),
            ]
        });
        let table = terminal::table(["flavor", "runner", "value", "bits", "verdict"], rows);
        format!("exact: {exact:?}\n{table}{}", terminal::missing_runners(results))
    }
}

fn row<'a>(results: &'a Results, cell: &'a Cell) -> Option<Row<'a>> {
    let (target, sample) = (results.target(&cell.target)?, cell.worst.first());
    Some(Row {
        flavor: cell.subject.name(),
        runner: &target.runner,
        variant: target.variant.as_deref(),
        evidence: target.evidence,
        value: sample.and_then(|sample| sample.value),
        exact: sample.and_then(|sample| sample.expected),
        words: sample.map(|sample| sample.got.as_str()),
        bits: cell.bits,
        verdict: cell.verdict,
        message: cell.message.as_deref(),
    })
}
