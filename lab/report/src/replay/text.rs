//! What `check` prints for a capture.

use std::path::Path;

use fp64_lab_audit::text as layout;
use fp64_lab_results::{MissingRunner, Replay};
use fp64_lab_source::command_line;

use super::causes::{COLUMNS, Cause, by_runner, gaps, verdict};
use crate::check::missing;
use crate::news::counted;
use crate::terminal::table;

/// The JSON and the page have the rest.
const CAUSES_SHOWN: usize = 5;
const GAPS_SHOWN: usize = 12;

/// Text after a label, in lines that fit a terminal.
fn wrapped(label: &str, text: &str) -> String {
    layout::wrapped(label, label.len(), text).into_iter().map(|line| line + "\n").collect()
}

fn cause(cause: &Cause) -> String {
    let worst = cause.worst();
    let headline = wrapped("", &format!("{}: {}", cause.place(), cause.headline()));
    let code = worst.line.zip(worst.cause.as_ref()).map(|(line, cause)| {
        let text = Vec::from_iter(cause.text.split_whitespace()).join(" ");
        wrapped(&format!("{line:>9} | "), &format!("{text:.300}"))
    });
    let facts = cause.facts().into_iter().map(|(label, x)| wrapped(&format!("  {label:<10}"), &x));
    [headline].into_iter().chain(code).chain(facts).chain(["\n".to_owned()]).collect()
}

/// Each cause, the worst first; then a count of draws, those that were left out, and the verdict.
///
/// It ends in no verdict if nothing moved and too little ran for that to be evidence.
pub fn text(replay: &Replay, folder: &Path, absent: &[MissingRunner], is_evidence: bool) -> String {
    let (causes, gaps) = (Cause::all(replay), gaps(replay));
    let more = |count: usize, shown: usize, noun: &str| match count.saturating_sub(shown) {
        0 => String::new(),
        more => format!("--format json has {}\n\n", counted(more, &format!("more {noun}"))),
    };
    let mut out = String::from_iter(causes.iter().take(CAUSES_SHOWN).map(cause));
    out += &more(causes.len(), CAUSES_SHOWN, "cause");
    if !replay.checked.is_empty() {
        out += &table(COLUMNS, by_runner(replay));
    }
    out.extend(gaps.iter().take(GAPS_SHOWN).map(|x| wrapped(&format!("{}: ", x.label), &x.text)));
    out += &more(gaps.len(), GAPS_SHOWN, "reason");
    out.extend(missing(absent).lines().map(|line| wrapped("", line)));
    let Some(verdict) = verdict(replay, is_evidence) else { return out };
    out.push('\n');
    out += &wrapped(if replay.differences.is_empty() { "OK: " } else { "FAILED: " }, &verdict);
    if replay.differences.iter().any(|found| found.line.is_some()) {
        let harden = command_line(["harden", &folder.to_string_lossy(), "-o", "hardened"]);
        out += &format!("To add fences:\n{}", layout::command_text("  ", &harden));
    }
    out
}
