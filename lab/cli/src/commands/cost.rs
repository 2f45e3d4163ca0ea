//! `fp64-lab cost`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_engine::costs::Effort;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_engine::{costs, reports};
use fp64_lab_probes::Op;
use fp64_lab_report::cost as report;

use super::Status;
use crate::options::one_of;
use crate::output;
use crate::shader_file::Reading;

/// Show what flavors, or any WGSL or GLSL files, cost to compile on each back end
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab cost
  fp64-lab cost --flavor integer --op div --backend hlsl
  fp64-lab cost shaders/*.wgsl --define SHADOWS --format json
  fp64-lab cost scene.wgsl --fxc d3dcompiler_47.dll
  fp64-lab cost --flavor fenced --measure --fxc d3dcompiler_47.dll --out report")]
pub struct Args {
    /// Shaders or libraries, in WGSL or GLSL, or captures' folders [default: the flavors and shaders]
    #[arg(id = "file", value_name = "FILE", conflicts_with_all = ["--flavor", "--shader", "ops"])]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// Only this operation of the flavors; may be repeated
    #[arg(long = "op", value_name = "NAME", value_parser = one_of::<Op>("operation"))]
    ops: Vec<Op>,
    /// Predict FXC's time even if FXC is here
    #[arg(long, conflicts_with = "measure")]
    predict: bool,
    /// Time every compiler and device afresh, and let FXC run past the budget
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
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let file = |path: &PathBuf| self.reading.of(path);
        let effort = match (self.measure, self.predict) {
            (true, _) => Effort::Measure(self.repeat),
            (false, true) => Effort::Predict,
            (false, false) => Effort::Ask,
        };
        let results = match self.files.is_empty() {
            true => costs::of_flavors(lab, selection, &self.ops, effort)?,
            false => costs::of_files(
                lab,
                selection,
                &Vec::from_iter(self.files.iter().map(file)),
                effort,
            )?,
        };
        if let Some(folder) = &self.out {
            reports::save(&results, folder)?;
        }
        output::answer(&report::json(&results), || {
            report::answer(&results, self.files.is_empty())
        })?;
        costs::require_counted(&results)?;
        Ok(Status::of(&results))
    }
}
