//! `fp64-lab compare`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::reports;
use fp64_lab_engine::selection::Selection;
use fp64_lab_engine::upstream::{Comparison, measure_both};
use fp64_lab_report::terminal::plain;
use fp64_lab_report::{diff, markdown};

use super::Status;
use crate::other_translator::{CHOICES, OtherTranslator};
use crate::output;

/// Set another naga, or another translator, beside the built-in one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab compare --wgpu ../wgpu
  fp64-lab compare --wgpu trunk --runner vulkan
  fp64-lab compare --naga-cli naga
  fp64-lab compare --command 'tint --format {format} --entry-point {entry_point} -o {output} {input}'

Exit status: 0 if nothing differs, 1 if anything does.")]
#[command(mut_group(CHOICES, |group| group.required(true)))]
pub struct Args {
    #[command(flatten)]
    other: OtherTranslator,
    /// Write each side's results and reports to built-in/ and other/ in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also append the differences to this file, as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let other = self.other.named();
        let other = other.context("name the other side with --wgpu, --naga-cli or --command")?;
        let sides = measure_both(lab, selection, other)?;
        if let Some(folder) = &self.out {
            reports::save(&sides.built_in, &folder.join("built-in"))?;
            reports::save(&sides.other, &folder.join("other"))?;
        }
        let answer = sides.compare()?;
        if let Some(path) = &self.markdown {
            let verdict = markdown::text(&verdict(&answer));
            reports::append(path, &format!("{}\n{verdict}\n", diff::markdown(&answer.diff)))?;
        }
        output::answer(&answer, || text(&answer))?;
        Ok(Status::findings_if(!answer.diff.is_empty()))
    }
}

fn verdict(found: &Comparison) -> String {
    let Comparison { built_in, other, targets, diff } = found;
    let word = if diff.is_empty() { "SAME" } else { "DIFFERENT" };
    let numbers = match targets.is_empty() {
        true => "code and cost only".to_owned(),
        false => format!("code, cost and numbers on {}", targets.join(", ")),
    };
    let (differences, cells) = (diff.changes.len(), diff.compared);
    format!(
        "{word}: {other} against the built-in {built_in} \
             (differences: {differences}; cells: {cells}; {numbers})"
    )
}

fn text(found: &Comparison) -> String {
    // A diff's last line passes whatever is no worse, and here any difference counts.
    let report = diff::terminal(&found.diff);
    let changes = report.trim_end().rfind('\n').map_or("", |end| &report[..=end]);
    format!("{changes}{}\n", plain(&verdict(found)))
}
