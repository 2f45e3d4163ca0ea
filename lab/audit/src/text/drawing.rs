//! One finding, with its witness and its cure.

use std::collections::BTreeSet;

use fp64_lab_source::plain;

use super::layout::{COLUMNS, command_lines, list_text, wrapped};
use super::{Detail, Lead};
use crate::outcome::{Finding, Witness};

/// The columns before a row's text, as in `   rewrite  `.
const MARGIN: usize = 12;
/// The columns of one line of a row.
const ROW: usize = COLUMNS - MARGIN - 1;
/// Results that are shown, of a witness that has more.
const RESULTS: usize = 4;
/// The most lines of a replay command that is shown unasked.
const REPLAY_LINES: usize = 3;

fn lead_of(label: &str) -> String {
    format!("   {label:<0$}", MARGIN - 3)
}

fn row(label: &str, text: &str) -> Vec<String> {
    wrapped(&lead_of(label), MARGIN, text)
}

/// The finding over its line, then a row for each thing that is known of it, then a blank line.
pub(super) fn drawing(Lead { finding, alike, subjects }: &Lead, detail: Detail) -> Vec<String> {
    let mut drawn = finding.drawn.lines();
    let mut lines = wrapped("", 2, drawn.next().unwrap_or_default());
    lines.extend(drawn.map(plain));
    if !place_tells(finding, subjects) {
        lines.extend(row("in", &list_text(subjects, ", ", ROW)));
    }
    let others = other_lines(finding, alike);
    if !others.is_empty() {
        lines.extend(row("also at", &list_text(&others, ", ", ROW)));
    }
    lines.extend(finding.witness.iter().flat_map(|witness| witness_rows(witness, detail)));
    lines.extend(finding.cause.iter().flat_map(|cause| row("cure", cause.harm.advice())));
    lines.push(String::new());
    lines
}

/// The finding's place and cause.
pub(super) fn listing(Lead { finding, alike, subjects }: &Lead) -> Vec<String> {
    let Finding { location, function, verdict, rule, cause, message, .. } = finding;
    let place = location.as_ref().map_or(function.clone(), ToString::to_string);
    let what = cause.as_ref().map_or(message, |cause| &cause.id);
    let more = match other_lines(finding, alike).len() {
        0 => String::new(),
        1 => " (and 1 more line)".to_owned(),
        count => format!(" (and {count} more lines)"),
    };
    let within = match place_tells(finding, subjects) {
        true => String::new(),
        false => format!("; in {}", list_text(subjects, ", ", ROW / 2)),
    };
    wrapped("", 2, &format!("{place}: {verdict}[{rule}]: {what}{more}{within}"))
}

/// Whether a finding's place already names each of the subjects that have it.
fn place_tells(finding: &Finding, subjects: &[&str]) -> bool {
    let file = finding.location.as_ref().map(|at| at.file.as_os_str());
    subjects.iter().all(|name| file.is_some_and(|file| file == *name))
}

/// The other lines that have a finding's cause. One in the same file needs only its number.
fn other_lines(finding: &Finding, alike: &[&Finding]) -> Vec<String> {
    let own = finding.location.as_ref().map(|at| (&at.file, at.line));
    let lines = alike.iter().filter_map(|other| other.location.as_ref());
    let lines = BTreeSet::from_iter(lines.map(|at| (&at.file, at.line)));
    let name = |(file, line): (&std::path::PathBuf, usize)| match own {
        Some((own, _)) if own == file => format!("line {line}"),
        _ => format!("{}:{line}", file.display()),
    };
    lines.into_iter().filter(|&line| Some(line) != own).map(name).collect()
}

fn witness_rows(witness: &Witness, detail: Detail) -> Vec<String> {
    let is_whole = detail == Detail::All;
    let rewrite = |rewrite: &String| {
        let mut lines = row("rewrite", rewrite);
        if !is_whole && lines.len() > 2 {
            lines = row("rewrite", &format!("{rewrite:.0$} ...", ROW * 3 / 2));
        }
        lines
    };
    let mut lines = Vec::from_iter(witness.rewrites.iter().flat_map(rewrite));
    let [inputs, right, wrong] = values(witness, is_whole);
    if !inputs.is_empty() {
        lines.extend(row("input", &inputs));
    }
    lines.extend(row("right", &right));
    lines.extend(row("wrong", &format!("{wrong} ({} bits lost in the model)", witness.bits_lost)));
    let replay = command_lines(&lead_of("replay"), &witness.replay);
    lines.extend(match is_whole || replay.len() <= REPLAY_LINES {
        true => replay,
        false => row("replay", "--all prints the command, which is long"),
    });
    lines
}

/// A witness in a sentence or two, however many inputs and results it has.
pub fn witness_summary(witness: &Witness) -> String {
    let [inputs, right, wrong] = values(witness, false);
    let inputs = if inputs.is_empty() { "no input" } else { &inputs };
    format!("With {inputs}, it gives {wrong} for {right}.")
}

/// A witness's inputs, right results and wrong results: all, or else the few that tell the most.
fn values(Witness { inputs, right, wrong, .. }: &Witness, is_whole: bool) -> [String; 3] {
    let mut shown = Vec::from_iter(0..right.len().max(wrong.len()));
    let mut which = String::new();
    if !is_whole && shown.len() > RESULTS {
        let error = |at: usize| match (right.get(at), wrong.get(at)) {
            (Some(right), Some(wrong)) if right.total_cmp(wrong).is_eq() || right == wrong => 0.0,
            // `min` turns a NaN into the greatest error.
            (Some(right), Some(wrong)) => ((wrong - right) / right).abs().min(f64::INFINITY),
            _ => f64::INFINITY,
        };
        which = format!(" (of {} results)", shown.len());
        shown.sort_by(|&a, &b| error(b).total_cmp(&error(a)));
        shown.truncate(shown.partition_point(|&at| error(at) > 0.0).clamp(1, RESULTS));
        shown.sort_unstable();
    }
    let numbers = |all: &[f64]| {
        Vec::from_iter(shown.iter().filter_map(|&at| all.get(at).copied()).map(shortest)).join(", ")
    };
    let mut inputs = Vec::from_iter(inputs);
    let room = if is_whole { usize::MAX } else { ROW * 3 / 2 };
    if inputs.iter().map(|input| input.len() + 1).sum::<usize>() > room {
        // Shrinking sets to zero each input that the fault does not need.
        inputs.sort_by_key(|input| input.ends_with("=0.0") || input.ends_with("=0"));
    }
    [list_text(&inputs, " ", room), numbers(right) + &which, numbers(wrong)]
}

fn shortest(x: f64) -> String {
    let is_integer = x.fract() == 0.0 && x.abs() <= f64::from(u32::MAX);
    match f64::from(x as f32) == x {
        true => format!("{:?}", x as f32),
        false if is_integer => x.to_string(),
        false => format!("{x:?}"),
    }
}
