//! `fp64-lab cost`.

mod files;
mod timing;

use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_probes::Op;
use fp64_lab_report::{cost as report, terminal};
use fp64_lab_results::{CostCell, CostVerdict, Gap, Results};
use serde_json::{Value, json};

use self::timing::Subject;
pub use self::timing::cpu_seconds;
use super::Status;
use crate::options::one_of;
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::reports;
use fp64_lab_engine::stages::{code, cost};

/// Show what flavors, or any WGSL files, cost to compile on each back end
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab cost
  fp64-lab cost --flavor integer --op div --backend hlsl
  fp64-lab cost shaders/*.wgsl --define SHADOWS --format json
  fp64-lab cost --flavor fenced --measure --fxc d3dcompiler_47.dll --out report")]
pub struct Args {
    /// WGSL files, each a whole module [default: the flavors]
    #[arg(value_name = "FILE", conflicts_with_all = ["flavors", "ops"])]
    files: Vec<PathBuf>,
    /// A name for the files' #if and #ifdef; may be repeated
    #[arg(long = "define", short = 'D', value_name = "NAME[=VALUE]", requires = "files")]
    defines: Vec<String>,
    /// The string to read from a TypeScript or JavaScript file
    #[arg(long, value_name = "NAME", requires = "files")]
    export: Option<String>,
    /// Only this operation of the flavors; may be repeated
    #[arg(long = "op", value_name = "NAME", value_parser = one_of::<Op>("operation"))]
    ops: Vec<Op>,
    /// Also time the real compilers and devices; what FXC does overrules its prediction
    #[arg(long)]
    measure: bool,
    /// Times to run each of them
    #[arg(long, value_name = "N", default_value_t = 3, requires = "measure")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeat: u32,
    /// Also write results.json, report.html and summary.md here
    #[arg(long, value_name = "DIR")]
    pub(super) out: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let (mut results, subjects) = match self.files.is_empty() {
            true => self.count_flavors(lab)?,
            false => files::count(lab, &self.files, self.export.as_deref(), &self.defines)?,
        };
        if self.measure {
            timing::measure(lab, &subjects, self.repeat, &mut results)?;
        }
        match self.files.is_empty() {
            true => results.assess(&lab.baseline(&results)?),
            false => results.findings = files::findings(&results),
        }
        if let Some(folder) = &self.out {
            reports::save(&results, folder)?;
        }
        output::answer(&json(&results), || self.text(&results))?;

        let detail = &results.cost_detail;
        if let Some(gap) = detail.uncounted.iter().find(|gap| gap.verdict == Gap::Error) {
            bail!("cannot count `{}` on {}: {}", gap.name, gap.backend, gap.reason);
        }
        if results.costs.is_empty() && detail.shaders.is_empty() && lab.options.shard.is_none() {
            bail!("nothing was counted; choose other flavors, operations or back ends");
        }
        Ok(Status::of(&results))
    }

    fn count_flavors(&self, lab: &Lab) -> Result<(Results, Vec<Subject>)> {
        let mut flavors = lab.flavors()?;
        let mut results = lab.start_results(&flavors);
        for flavor in &mut flavors {
            flavor.spec.ops.retain(|op, _| self.ops.is_empty() || self.ops.contains(op));
        }
        let code = code::generate(lab, &flavors);
        cost::measure_and_explain(lab, &code, CostVerdict::Ok, &mut results)?;
        flavors.retain(|f| self.measure && results.costs.iter().any(|c| c.flavor == f.name));
        Ok((results, flavors.iter().flat_map(Subject::of_flavor).collect()))
    }

    fn text(&self, results: &Results) -> String {
        let mut parts = vec![report::terminal_in_full(results), terminal::findings(results)];
        // Files have no baseline, so there is nothing to accept.
        parts.extend(self.files.is_empty().then(|| terminal::verdict(results)));
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }
}

/// One list of rows, whether they are of flavors or of files, and whether they have a cost or not.
fn json(results: &Results) -> Value {
    let detail = &results.cost_detail;
    let of_cell = |cell: &CostCell| {
        let mut row = json!(cell);
        (row["name"], row["entry_point"]) = (json!(cell.flavor), json!(cell.op));
        row
    };
    let uncounted = detail.uncounted.iter().map(|gap| {
        let mut row = json!(gap);
        row["inlined_size"] = Value::Null;
        row
    });
    let of_files = detail.shaders.iter().map(|shader| json!(shader));
    let mut answer = json!({
        "shaders": null,
        "growth": detail.growth,
        "budget": detail.budget,
        "fxc_model": detail.fxc_model,
        "timings": detail.timings,
        "findings": results.findings,
    });
    // `json!` would copy them, and a library may have tens of thousands.
    answer["shaders"] =
        results.costs.iter().map(of_cell).chain(of_files).chain(uncounted).collect();
    answer
}
