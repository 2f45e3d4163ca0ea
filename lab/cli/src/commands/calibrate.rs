//! `fp64-lab calibrate`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_engine::calibrate;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;

use super::Status;
use crate::output;

/// Time the real FXC on a corpus of shaders, and fit the prediction to it
#[derive(clap::Args)]
#[command(
    after_help = "The corpus is the configuration's shaders, and some that the lab writes. A table's name up
to its first hyphen is its project. Timings that the folder has for the same HLSL are kept, and
--time-limit is of CPU time.

Examples:
  fp64-lab calibrate lab/cost/calibration --config corpus/fp64-lab.toml --fxc d3dcompiler_47.dll
  fp64-lab calibrate lab/cost/calibration --refit"
)]
pub struct Args {
    /// The folder for samples.jsonl and model.json
    folder: PathBuf,
    /// Fit the stored samples again, with no FXC
    #[arg(long)]
    refit: bool,
    /// Also time again the shaders that were timed on a busy machine
    #[arg(long, conflicts_with = "refit")]
    retime: bool,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let model = match self.refit {
            true => calibrate::refit(&self.folder)?,
            false => calibrate::measure(lab, selection, &self.folder, self.retime)?,
        };
        output::answer(&model, || fp64_lab_report::cost::calibration(&model))?;
        Ok(Status::AsExpected)
    }
}
