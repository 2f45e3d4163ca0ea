//! `fp64-lab compare`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::reports;
use fp64_lab_engine::selection::Selection;
use fp64_lab_engine::upstream::{Comparison, Other, measure_both};
use fp64_lab_report::terminal::plain;
use fp64_lab_report::{diff, markdown};

use super::Status;
use crate::output;

/// Set another naga, or another translator, beside the built-in one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab compare --wgpu ../wgpu
  fp64-lab compare --wgpu trunk --runner vulkan
  fp64-lab compare --naga-cli naga
  fp64-lab compare --command 'tint --format {backend} -o {output} {input}'

Exit status: 0 if nothing differs, 1 if anything does.")]
pub struct Args {
    #[command(flatten)]
    other: Translator,
    #[command(flatten)]
    upstream: Upstream,
    /// Write each side's results and reports to built-in/ and other/ in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also append the differences to this file, as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Translator {
    /// A wgpu checkout, or a revision of --repo, for code, cost and numbers
    #[arg(long, value_name = "PATH|REV")]
    wgpu: Option<String>,
    /// A naga-cli, for code and cost
    #[arg(long, value_name = "PROGRAM", conflicts_with = "repo")]
    naga_cli: Option<PathBuf>,
    /// Any translator, for code and cost; it may use {input}, {output}, {backend} and {entry_point}
    #[arg(long, value_name = "LINE", conflicts_with = "repo")]
    command: Option<String>,
}

/// Where revisions come from.
#[derive(clap::Args)]
pub struct Upstream {
    /// The wgpu repository in which revisions are named [default: wgpu's own, on GitHub]
    #[arg(long, value_name = "PATH|URL")]
    pub repo: Option<String>,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let repository = self.upstream.repo.as_deref();
        let other = match &self.other {
            Translator { wgpu: Some(version), .. } => Other::Wgpu { version, repository },
            Translator { naga_cli: Some(program), .. } => Other::NagaCli(program),
            Translator { command: Some(line), .. } => Other::Command(line),
            _ => bail!("name the other side with --wgpu, --naga-cli or --command"),
        };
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
