//! `fp64-lab audit`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_audit::{Audited, Replay, Verdict};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_engine::stages::audits;
use fp64_lab_report::audit::Answer;

use super::Status;
use crate::output;
use crate::shader_file::Reading;

/// Prove that fast-math cannot change a function, or show how it does
#[derive(clap::Args)]
#[command(
    after_help = "Exits 0 if everything is proved, and 1 if anything is exposed, unknown or broken.

Examples:
  fp64-lab audit shader.wgsl --function two_sum
  fp64-lab audit layer.vert --define GLOBE
  fp64-lab audit --flavor fenced"
)]
pub struct Args {
    /// The WGSL or GLSL file, or a script with --export [default: the flavors and shaders]
    file: Option<PathBuf>,
    /// Only this function or entry point, or this operation or function of a flavor
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show one witness again, as its finding wrote it
    #[arg(long, value_name = "WITNESS", requires = "function")]
    replay: Option<Replay>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let (function, replay) = (self.function.as_deref(), self.replay.as_ref());
        let audits = match &self.file {
            Some(_) if selection.names_subjects() => {
                bail!("give a file or --flavor or --shader, not both")
            }
            Some(file) => {
                let compile = |text: &str, stage| lab.tools.compilers.compile_lifted(text, stage);
                vec![Audited::file(
                    &self.reading.of(file),
                    function,
                    replay,
                    &compile,
                    output::note,
                )?]
            }
            None => audits::of_selected(lab, selection, function, replay)?,
        };
        let answer = Answer::of(&audits);
        output::answer(&answer, || answer.text())?;
        Ok(if answer.verdict == Verdict::Proved { Status::AsExpected } else { Status::Findings })
    }
}
