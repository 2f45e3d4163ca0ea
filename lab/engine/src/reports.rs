//! Writes a run's files.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fp64_lab_report::{Night, page, summary};
use fp64_lab_results::{Results, write_atomically};

use crate::notes;

const RESULTS: &str = "results.json";
const WITHDRAWN: &str = "results.json.old";
const SUMMARY: &str = "summary.md";
const PAGE: &str = "report.html";

/// Writes results.json, summary.md and report.html into `folder`.
pub fn save(results: &Results, folder: &Path) -> Result<()> {
    let path = folder.join(RESULTS);
    results.save(&path)?;
    _ = std::fs::remove_file(folder.join(WITHDRAWN));
    notes::note(format!("wrote {}", path.display()));
    render(results, &summary(results, None), &[], folder).map(drop)
}

/// Sets an earlier run aside, so that a run that cannot finish leaves no verdict behind.
pub fn withdraw(folder: &Path) {
    _ = std::fs::rename(folder.join(RESULTS), folder.join(WITHDRAWN));
    for name in [SUMMARY, PAGE] {
        _ = std::fs::remove_file(folder.join(name));
    }
}

/// Writes `summary` and the page into `folder`, and returns their paths.
pub fn render(
    results: &Results,
    summary: &str,
    history: &[Night],
    folder: &Path,
) -> Result<Vec<PathBuf>> {
    let html = page(results, history).context("cannot render report.html")?;
    let write = |(name, text): (&str, &str)| {
        let path = folder.join(name);
        write_atomically(&path, text.as_bytes())?;
        notes::note(format!("wrote {}", path.display()));
        Ok(path)
    };
    [(SUMMARY, summary), (PAGE, &html)].into_iter().map(write).collect()
}

/// Adds Markdown to the end of a file, such as a job's summary, that others write to as well.
pub fn append(path: &Path, markdown: &str) -> Result<()> {
    let file = OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| writeln!(file, "{markdown}"))
        .with_context(|| format!("cannot write {}", path.display()))
}
