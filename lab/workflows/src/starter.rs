//! The files that a repository starts with.

use crate::toml_text::{list, quoted};
use crate::{Nightly, PullRequest};

/// The action and the workflows, each with its path in the user's repository.
pub const FILES: [(&str, &str); 4] = [
    (".github/actions/fp64-lab/action.yml", include_str!("../templates/action.yml")),
    (".github/actions/fp64-lab/setup.sh", include_str!("../templates/setup.sh")),
    (
        ".github/workflows/fp64-lab-pull-request.yml",
        include_str!("../templates/fp64-lab-pull-request.yml"),
    ),
    (".github/workflows/fp64-lab-nightly.yml", include_str!("../templates/fp64-lab-nightly.yml")),
];

/// The folder for snapshots and the baseline. A project may have a `snapshots` of its own.
pub const RECORDS: &str = "fp64-lab";

/// The text of a first `fp64-lab.toml`, with the tables of what it tests.
pub fn configuration(tables: &[String]) -> String {
    let mut sections = vec![
        format!("snapshots = \"{RECORDS}/snapshots\"\nbaseline = \"{RECORDS}/baseline\"\n"),
        tables.join("\n"),
        format!("[pull_request]\nrunners = {}\n", list(&PullRequest::default().runners)),
    ];
    sections.extend(Nightly::default().jobs_or_usual().iter().map(|(name, job)| {
        format!(
            "[nightly.jobs.{name}]\nos = {}\nrunners = {}\n",
            quoted(&job.os),
            list(&job.runners)
        )
    }));
    sections.join("\n")
}
