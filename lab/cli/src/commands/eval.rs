//! `fp64-lab eval`.

use anyhow::Result;
use fp64_lab_probes::{Cases, Probe};
use fp64_lab_report::terminal;
use fp64_lab_results::{Cell, Evidence, MissingRunner, Results, Verdict};
use serde::Serialize;

use super::Status;
use crate::options::assignment;
use crate::output;
use fp64_lab_engine::lab::{Lab, Runners};
use fp64_lab_engine::stages::probe;
use fp64_lab_engine::trials::{Trial, expressions};

/// Compute one double-single expression on each flavor and runner
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab eval \"a * b - a\" a=1e8 b=1.000000005
  fp64-lab eval \"sqrt(x)\" x=0x1p1:0x1p-30 --flavor fenced --runner strict")]
pub struct Args {
    /// The expression
    #[arg(allow_hyphen_values = true)]
    expr: String,
    /// Each variable, as a decimal or hexadecimal number or as an exact pair HIGH:LOW
    #[arg(value_name = "NAME=VALUE", value_parser = assignment)]
    values: Vec<(String, String)>,
    /// Give this variable as a plain f32, whose low word is a literal zero in the shader
    #[arg(long, value_name = "NAME")]
    promoted: Vec<String>,
}

#[derive(Serialize)]
struct Answer<'a> {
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

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let probe = Probe::single(&self.expr, &self.values, &self.promoted)?;

        let flavors = lab.flavors_and_controls()?;
        // A pair rounds its inputs more than a double does, so each row has its own exact value too.
        let format = flavors.iter().map(|flavor| flavor.spec.format).min().unwrap_or_default();
        let exact = Cases::of(&probe, format).expected(0);
        let mut results = Results::default();
        let runners = Runners { live: false, ..lab.runners()? };
        let probes = [probe];
        let trials = expressions::prepare(&probes, &flavors);
        probe::run_trials(
            lab,
            &flavors,
            trials.iter().map(|trial| trial as &dyn Trial),
            &runners,
            &mut results,
        )?;
        let rows = results.cells.iter().filter_map(|cell| row(&results, cell)).collect();
        let answer = Answer { exact, results: rows, missing_runners: &results.missing_runners };
        output::answer(&answer, || text(exact, &results))?;
        Ok(Status::AsExpected)
    }
}

fn row<'a>(results: &'a Results, cell: &'a Cell) -> Option<Row<'a>> {
    let (target, sample) = (results.target(&cell.target)?, cell.worst.first());
    Some(Row {
        flavor: &cell.flavor,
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

fn text(exact: f64, results: &Results) -> String {
    let rows = results.cells.iter().map(|cell| {
        let value = cell
            .worst
            .first()
            .map(|sample| sample.value.map_or(sample.got.clone(), |v| format!("{v:?}")));
        let why = cell.message.as_ref().map(|message| format!(" ({message})"));
        [
            cell.flavor.clone(),
            cell.target.clone(),
            value.unwrap_or_default(),
            cell.bits.map(|bits| format!("{bits:.1}")).unwrap_or_default(),
            format!("{}{}", cell.verdict, why.unwrap_or_default()),
        ]
    });
    let table = terminal::table(["flavor", "runner", "value", "bits", "verdict"], rows);
    format!("exact: {exact:?}\n{table}{}", terminal::missing_runners(results))
}
