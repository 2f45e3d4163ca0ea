//! `fp64-lab accept`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_engine::accept::Proposal;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_report::excused;
use fp64_lab_report::terminal::plain;
use fp64_lab_results::join::some_of;
use fp64_lab_results::{CellId, Unchecked};
use serde_json::json;

use super::Status;
use crate::options::Format;
use crate::output;

/// Record bits, costs and known failures as the baseline
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab accept
  fp64-lab accept fp64-lab-out/results.json --reason \"Mesa 22 does not fuse fma\"")]
pub struct Args {
    /// A results file, from this machine or another [default: measure now]
    results: Option<PathBuf>,
    /// Why the newly failing cells are accepted
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let proposal = Proposal::new(lab, selection, self.results.as_deref())?;
        announce(&proposal)?;
        let written = proposal.record(lab, self.reason.as_deref())?;
        let Proposal { results, unconfirmed, .. } = &proposal;
        let excused = excused::findings(results);
        let answer = json!({ "written": written, "excused": excused, "unconfirmed": unconfirmed });
        let text = || match &written[..] {
            [] => "the baseline already has these results\n".to_owned(),
            paths => paths.iter().map(|path| format!("wrote {}\n", path.display())).collect(),
        };
        output::answer(&answer, text)?;
        Ok(Status::AsExpected)
    }
}

/// Says what is about to be excused or dropped, before any file is written.
fn announce(Proposal { results, dropped, unconfirmed, .. }: &Proposal) -> Result<()> {
    let mut text = excused::terminal(results);
    for Unchecked { subject, message, .. } in dropped {
        text += &(plain(&format!("Dropping records: `{subject}` {message}.")) + "\n");
    }
    if !unconfirmed.is_empty() {
        let cells = some_of(&Vec::from_iter(unconfirmed.iter().map(CellId::to_string)));
        text += &plain(&format!("These time-outs could not be retried, so runs will: {cells}."));
        text += "\n";
    }
    match output::format() {
        Format::Text => output::print(&text)?,
        Format::Json => text.lines().for_each(output::note),
    }
    Ok(())
}
