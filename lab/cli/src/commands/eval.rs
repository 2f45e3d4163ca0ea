//! `fp64-lab eval`.

use anyhow::Result;
use fp64_lab_engine::eval::Evaluation;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_probes::Probe;

use super::Status;
use crate::options::assignment;
use crate::output;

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

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let probe = Probe::single(&self.expr, &self.values, &self.promoted)?;
        let evaluation = Evaluation::new(lab, selection, probe)?;
        output::answer(&evaluation.json(), || evaluation.text())?;
        Ok(Status::AsExpected)
    }
}
