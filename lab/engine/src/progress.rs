//! Progress on long work: a bar on a terminal, and an occasional line in a log.

use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::notes;

const SECONDS_BETWEEN_LINES: u64 = 10;

/// Counts finished pieces of work.
pub struct Progress {
    bar: ProgressBar,
    lines_written: AtomicU64,
}

impl Progress {
    /// Starts counting up to `total`.
    pub fn new(work: &'static str, total: usize) -> Self {
        let style =
            ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(total as u64)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_prefix(work)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, lines_written: AtomicU64::new(0) }
    }

    /// Counts `pieces` more, the last of which was `what`.
    pub fn advance(&self, pieces: usize, what: &str) {
        self.bar.set_message(fp64_lab_report::terminal::plain(what));
        self.bar.inc(pieces as u64);
        let due = self.bar.elapsed().as_secs() / SECONDS_BETWEEN_LINES;
        if self.bar.is_hidden() && self.lines_written.fetch_max(due, Ordering::Relaxed) < due {
            let (done, total) = (self.bar.position(), self.bar.length().unwrap_or_default());
            notes::note(format!("{} {done}/{total}: {what}", self.bar.prefix()));
        }
    }
}
