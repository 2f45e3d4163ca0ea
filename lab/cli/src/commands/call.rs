//! `fp64-lab call`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_engine::call::Request;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_source::parse_number;

use super::Status;
use crate::options::assignment;
use crate::output;
use crate::shader_file::Reading;

/// Run one function of any WGSL or GLSL file on each runner, and compare it with strict
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab call shader.wgsl two_sum 1e10 1e-10
  fp64-lab call fp64.wgsl mul_fp64 1e8,0 1,5e-9 --set fp64arithmetic.ONE=1 --runner vulkan
  fp64-lab call layer.wgsl project_size 10 --fill 1")]
pub struct Args {
    /// The WGSL or GLSL file, or a TypeScript, JavaScript or Rust file with --export
    file: PathBuf,
    /// The function; for a GLSL overload, with its types, as in 'sum(vec2,float)'
    function: String,
    /// One for each parameter; the scalars of a vector, matrix, array or struct are comma-separated
    #[arg(value_name = "ARG")]
    arguments: Vec<String>,
    /// A value for a uniform that the function reads; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The value of every other uniform that the function reads, such as 0 or 1
    #[arg(long, value_name = "VALUE", value_parser = |text: &str| parse_number(text.trim()))]
    fill: Option<f64>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let text = &self.reading.read(&self.file)?;
        let Self { function, arguments, set: uniforms, .. } = self;
        let request = Request { text, function, arguments, uniforms, fill: self.fill };
        let outputs = request.run(lab, selection)?;
        output::answer(&outputs.json(), || outputs.text())?;
        Ok(Status::AsExpected)
    }
}
