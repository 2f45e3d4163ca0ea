//! `fp64-lab audit`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_audit::text::Detail;
use fp64_lab_audit::{Condition, Query, Replay, Verdict};
use fp64_lab_engine::audit::{self, Audits};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_report::audit::Answer;
use fp64_lab_source::{Range, command_line};

use super::Status;
use crate::options::one_of;
use crate::output;
use crate::shader_file::Reading;

/// Prove that fast-math cannot change a function, or show how it does
#[derive(clap::Args)]
#[command(
    after_help = "Exits 0 if everything is proved, or is better than the verdict of --fail-on.

Examples:
  fp64-lab audit shader.wgsl --function two_sum
  fp64-lab audit layer.vert --define GLOBE --fail-on broken
  fp64-lab audit globe.wgsl --range eye.high=6.3e6..6.4e6 --all
  fp64-lab audit --flavor fenced"
)]
pub struct Args {
    /// WGSL or GLSL files, captures' folders, or a script with --export [default: the flavors and
    /// shaders]
    #[arg(id = "file", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only this function or entry point, or this operation or function of a flavor
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Bounds on a parameter, attribute or uniform, for the search for harm; may be repeated
    #[arg(long = "range", value_name = "NAME=LO..HI")]
    ranges: Vec<Range>,
    /// Let proofs rely on what only some devices do: fused-fma
    #[arg(long = "assume", value_name = "CONDITION", value_parser = one_of::<Condition>("condition"))]
    conditions: Vec<Condition>,
    /// The best verdict that exits 1
    #[arg(long, value_name = "VERDICT", default_value = "exposed")]
    fail_on: Threshold,
    /// Show every finding, witness and assumption in full
    #[arg(long)]
    all: bool,
    /// Show one witness again, as its finding wrote it
    #[arg(long, value_name = "WITNESS", requires = "function")]
    replay: Option<Replay>,
    #[command(flatten)]
    reading: Reading,
}

/// The verdicts that can fail.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Threshold {
    Exposed,
    Unknown,
    Broken,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let (function, replay) = (self.function.as_deref(), self.replay.as_ref());
        let query = Query { function, replay, ranges: &self.ranges, conditions: &self.conditions };
        let files = Vec::from_iter(self.files.iter().map(|file| self.reading.of(file)));
        let Audits { entries, unread } = match (files.is_empty(), selection.names_subjects()) {
            (true, _) => audit::of_selected(lab, selection, query)?,
            (false, false) => audit::of_files(lab, &files, query)?,
            (false, true) => bail!("give a file or --flavor or --shader, not both"),
        };
        let answer = Answer::of(&entries, unread.is_empty());
        let detail = if self.all || replay.is_some() { Detail::All } else { Detail::Harms };
        output::answer(&answer, || answer.text(detail, &again()))?;
        for (file, why) in &unread {
            format!("cannot audit {}: {why}", file.display()).lines().for_each(output::note);
        }
        if !unread.is_empty() {
            bail!(
                "{} of {} shaders could not be audited",
                unread.len(),
                unread.len() + entries.len()
            );
        }
        let threshold = match self.fail_on {
            Threshold::Exposed => Verdict::Exposed,
            Threshold::Unknown => Verdict::Unknown,
            Threshold::Broken => Verdict::Broken,
        };
        Ok(Status::findings_if(answer.verdict >= threshold))
    }
}

/// This process's command line, without `--all`.
fn again() -> String {
    let given = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let given = Vec::from_iter(given.filter(|word| word != "--all"));
    command_line(given.iter().map(String::as_str))
}
