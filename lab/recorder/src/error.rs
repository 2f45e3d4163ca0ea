//! Why a page could not be recorded.

use std::fmt;
use std::time::Duration;

use fp64_lab_kernel::Fault;
use fp64_lab_page::Host;
use fp64_lab_source::{plain, quoted};

/// The most hosts or files that a message lists.
const MAX_LISTED: usize = 8;

/// What went wrong.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Cause {
    #[error("cannot open {page}: {why}")]
    Unopened { page: String, why: String },
    #[error("the page threw {0}. --ignore-errors records it anyway")]
    Threw(String),
    #[error("{option} threw {thrown}")]
    Snippet { option: &'static str, thrown: String },
    #[error(
        "the page drew nothing with WebGL or WebGPU. If it starts late or on a click, use --wait-for or --run"
    )]
    NothingDrawn,
    #[error("gave up after {} while waiting for {awaited}. --timeout allows longer", humantime::format_duration(*.limit))]
    TimedOut { limit: Duration, awaited: String },
    #[error("the page reads back pixels that were not drawn")]
    NeedsPixels,
    #[error("the recorder failed in the page: {0}")]
    Recorder(String),
    #[error(transparent)]
    Browser(#[from] Fault),
}

/// What went wrong, with what the page lacked, which is often the reason.
#[derive(Debug, thiserror::Error)]
pub struct RecordError {
    /// What went wrong.
    pub cause: Cause,
    /// The hosts that the page was refused.
    pub blocked: Vec<Host>,
    /// The addresses that were answered with an error, without their queries.
    pub not_found: Vec<String>,
}

impl From<Cause> for RecordError {
    fn from(cause: Cause) -> Self {
        Self { cause, blocked: Vec::new(), not_found: Vec::new() }
    }
}

impl fmt::Display for RecordError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&plain(&self.cause.to_string()))?;
        if !self.not_found.is_empty() {
            let shown = &self.not_found[..self.not_found.len().min(MAX_LISTED)];
            write!(out, "\nThe page did not get {}", plain(&shown.join(", ")))?;
        }
        let hosts = Vec::from_iter(self.blocked.iter().map(Host::to_string));
        blocked_hosts(&hosts).map_or(Ok(()), |advice| write!(out, "\n{advice}"))
    }
}

/// A sentence that names the hosts which were blocked, as the options that would allow them.
pub fn blocked_hosts(hosts: &[String]) -> Option<String> {
    let options = hosts.iter().take(MAX_LISTED).map(|host| format!(" --allow {}", quoted(host)));
    let count = match hosts.len() {
        0 => return None,
        1 => "1 host was blocked. To let the page reach it".to_owned(),
        many @ ..=MAX_LISTED => format!("{many} hosts were blocked. To let the page reach them"),
        many => format!("{many} hosts were blocked. To let the page reach the first {MAX_LISTED}"),
    };
    Some(format!("{count}, add{}", String::from_iter(options)))
}
