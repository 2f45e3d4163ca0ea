//! Tables and findings for a terminal or a CI log.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::iter::once;

use comfy_table::{Table, presets};
use fp64_lab_kernel::Backend;
use fp64_lab_results::{
    Cell, CodeCell, CodeStatus, Finding, MissingRunner, Results, Severity, Subject, Target,
};

use crate::checks::Checks;
use crate::facts::Facts;
use crate::grid::Grid;
use crate::news::{
    State, Subjects, gap_details, gaps, next_steps, reading, stories, subject_heading,
};
use crate::order::distinct;
use crate::repair::repairs;
use crate::reproduce::reproduce;
pub use fp64_lab_source::plain;

/// More flavors than this go on in another table.
const COLUMNS: usize = 9;
/// Findings shown for each flavor and severity.
const FINDINGS_SHOWN: usize = 6;
/// The same for each shader, whose findings are of more kinds.
const SHADER_FINDINGS_SHOWN: usize = 12;
const CELLS_SHOWN: usize = 100;
const INPUT_CHARACTERS_SHOWN: usize = 80;
/// Shaders of which one diff is shown.
const DIFFS_SHOWN: usize = 6;
const DIFF_LINES_SHOWN: usize = 60;

/// A table with a ruled header.
pub fn table<Row: IntoIterator<Item = String>>(
    header: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl IntoIterator<Item = Row>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN);
    table.set_header(header.into_iter().map(|title| plain(title.as_ref())));
    for row in rows {
        table.add_row(row.into_iter().map(|text| plain(&text)));
    }
    format!("{table}\n")
}

/// Every section that the results have, then what needs attention, then the verdict.
pub fn report(results: &Results) -> String {
    let sections = [
        code(results),
        crate::cost::terminal(results),
        facts(results),
        audits(results),
        checks(results),
        numbers(results),
        baseline_gaps(results),
        findings(results),
        verdict(results),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

/// What a machine can run, and how to get the rest.
pub fn runners(targets: &[&Target], missing: &[MissingRunner]) -> String {
    let present = targets.iter().map(|target| {
        let versions: Vec<&str> = target.versions().into_values().collect();
        [target.id(), target.evidence_label(), versions.join("; ")]
    });
    let mut text = table(["runner", "evidence", "runs on"], present);
    if !missing.is_empty() {
        let rows = missing.iter().cloned().map(|one| [one.runner, one.reason, one.remedy]);
        text += &format!("\n{}", table(["missing", "why", "to get it"], rows));
    }
    text
}

/// Each flavor's audit verdict.
fn audits(results: &Results) -> String {
    let audits = crate::audits::audits(results);
    if audits.is_empty() {
        return String::new();
    }
    let rows = audits.into_iter().map(|one| [one.subject, one.verdict, one.worst]);
    let header = [subject_heading(results), "verdict", "worst finding"];
    format!("Audit against fast-math\n{}", table(header, rows))
}

/// How each shader's cells came out, and how many of the known faults still show.
fn checks(results: &Results) -> String {
    let Checks { header, rows, faults } = Checks::new(results);
    let shaders = (!rows.is_empty()).then(|| format!("{}\n{}", Checks::TITLE, table(header, rows)));
    shaders.into_iter().chain(faults.map(|line| plain(&line) + "\n")).collect()
}

/// Bits kept by each flavor on each target, and the runners that are missing.
fn numbers(results: &Results) -> String {
    if results.cells.is_empty() {
        return String::new();
    }
    if results.flavors.is_empty() {
        return missing_runners(results);
    }
    let grid = Grid::new(results);
    let ids: Vec<String> = results.targets.iter().map(|target| target.id()).collect();
    let mut out = "Bits kept in the worst case (! marks a regression)\n".to_owned();
    for flavors in results.flavors.chunks(COLUMNS) {
        let header =
            ["runner", "evidence"].into_iter().chain(flavors.iter().map(|f| f.name.as_str()));
        let rows = results.targets.iter().zip(&ids).map(|(target, id)| {
            let squares = flavors.iter().map(|flavor| grid.square(&flavor.name, id));
            let labels =
                squares.map(|square| square.map_or("-".to_owned(), |square| square.label()));
            [id.clone(), target.evidence_label()].into_iter().chain(labels)
        });
        out += &table(header, rows);
    }
    out + &missing_runners(results)
}

/// A line for each runner that could not run.
pub fn missing_runners(results: &Results) -> String {
    let missing = results.missing_runners.iter();
    missing.map(|one| format!("skipped {}: {}\n", plain(&one.runner), plain(&one.reason))).collect()
}

/// Each cell with its worst input, where the run is narrow enough for that to be read.
pub fn by_probe(results: &Results) -> String {
    if results.cells.len() > CELLS_SHOWN {
        return String::new();
    }
    let rows = results.cells.iter().map(|cell| {
        let input = cell.worst.first().map(|worst| worst.inputs.join(" ")).unwrap_or_default();
        let input =
            if input.len() > INPUT_CHARACTERS_SHOWN { "(see --format json)".into() } else { input };
        [cell.id().to_string(), cell.outcome(), input]
    });
    table(["cell", "outcome", "worst input"], rows) + "\n"
}

/// Each flavor's snapshot status on each back end, and the diffs.
fn code(results: &Results) -> String {
    if results.code.is_empty() {
        return String::new();
    }

    let mut out = format!("Snapshots\n{}", statuses(subject_heading(results), &results.code));
    let changed = results
        .code
        .iter()
        .filter(|c| matches!(c.status, CodeStatus::Changed | CodeStatus::Renamed));
    // One edit shows on every back end, and a shared import in every shader.
    let mut shown = BTreeSet::new();
    let changed = changed.filter(|cell| {
        cell.subject.as_shader().is_none()
            || (shown.len() < DIFFS_SHOWN && shown.insert(&cell.subject))
    });
    for cell in changed {
        let diff = cell.detail.as_deref().unwrap_or_default();
        out += &format!("\n{}\n", plain(&cell.id()));
        out += &patch_lines(diff);
    }
    out
}

/// A column for each back end, and a row for each flavor.
fn statuses(heading: &str, cells: &[CodeCell]) -> String {
    let backends: BTreeSet<Backend> = cells.iter().map(|cell| cell.backend).collect();
    let by_place: BTreeMap<_, _> =
        cells.iter().map(|cell| ((&cell.subject, cell.backend), cell)).collect();
    let rows = distinct(cells.iter().map(|cell| &cell.subject)).into_iter().map(|flavor| {
        let status = |backend: &Backend| match by_place.get(&(flavor, *backend)) {
            Some(cell) => cell.status.to_string(),
            None => "-".to_owned(),
        };
        once(flavor.to_string()).chain(backends.iter().map(status)).collect::<Vec<_>>()
    });
    table(once(heading.to_owned()).chain(backends.iter().map(Backend::to_string)), rows)
}

/// The start of a unified diff, behind a bar that keeps each line from being a CI runner's command.
pub(crate) fn patch_lines(diff: &str) -> String {
    let shown = diff.lines().take(DIFF_LINES_SHOWN).map(|line| plain(&format!("| {line}")) + "\n");
    let more = diff.lines().count().checked_sub(DIFF_LINES_SHOWN).filter(|more| *more > 0);
    shown.chain(more.map(|more| format!("| ... {more} more lines\n"))).collect()
}

/// What is true of the first target, and how each other one differs. A table would be too wide.
fn facts(results: &Results) -> String {
    let Facts { names, rows } = Facts::new(results);
    let Some((first, usual)) = rows.first() else { return String::new() };
    let mut out = "What each runner does to float code\n".to_owned();
    for (id, answers) in &rows {
        let notable = (0..names.len()).filter(|at| id == first || answers[*at] != usual[*at]);
        let habits = notable.map(|at| format!("{} {}", names[at], answers[at]));
        let line = match habits.collect::<Vec<_>>().join(", ") {
            habits if id == first => format!("- {id}: {habits}"),
            habits if habits.is_empty() => format!("- {id}: as {first}"),
            habits => format!("- {id}: as {first}, but {habits}"),
        };
        out += &(plain(&line) + "\n");
    }
    out
}

/// The runners that have no record, and the records that are no longer checked.
fn baseline_gaps(results: &Results) -> String {
    let details = gap_details(results);
    let title = (!details.is_empty()).then(|| "Gaps in the baseline\n".to_owned());
    let line = |(subject, message)| plain(&format!("- {subject} {message}")) + "\n";
    title.into_iter().chain(details.into_iter().map(line)).collect()
}

/// The regressions and improvements, a few for each flavor.
pub fn findings(results: &Results) -> String {
    let subjects = Subjects::new(results, results.findings_of(Severity::Regression));
    let mut out = String::new();
    for (severity, title) in
        [(Severity::Improvement, "Better than recorded"), (Severity::Regression, "Regressions")]
    {
        let mut by_subject: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
        for finding in results.findings_of(severity) {
            by_subject.entry(finding.owner()).or_default().push(finding);
        }
        if !by_subject.is_empty() {
            out += &format!("{title}\n");
        }
        if severity == Severity::Regression {
            out.extend(repairs(results).iter().map(|repair| plain(&repair.to_string()) + "\n"));
        }
        // A shader's finding is repeated on each back end, which would crowd out its others.
        let stories = stories(results, severity);
        let leads: HashSet<&String> = stories.iter().map(|story| &story.first.subject).collect();
        for (owner, findings) in &by_subject {
            let is_shader = matches!(owner, Some(Subject::Shader(_) | Subject::Fault(_)));
            let told = findings.iter().filter(|it| !is_shader || leads.contains(&it.subject));
            let shown: Vec<_> =
                told.take(if is_shader { SHADER_FINDINGS_SHOWN } else { FINDINGS_SHOWN }).collect();
            for finding in &shown {
                out += &describe(results, finding, subjects.cell(finding));
            }
            if let more @ 1.. = findings.len() - shown.len() {
                out += &format!("- and {more} more\n");
            }
        }
    }
    out
}

fn describe(results: &Results, finding: &Finding, cell: Option<&Cell>) -> String {
    let mut out = format!("- {}: {}\n", plain(&finding.subject), plain(&finding.message));
    if finding.severity == Severity::Regression {
        let place = finding.location.as_ref().map(|location| format!("at {location}"));
        let details = [place, cell.and_then(reading), cell.map(|cell| reproduce(results, cell))];
        out.extend(details.iter().flatten().map(|line| format!("    {}\n", plain(line))));
    }
    out
}

/// The last lines: how the run came out, and what accepts it.
pub fn verdict(results: &Results) -> String {
    let count = |severity| results.findings_of(severity).count();
    let tallies = [
        (Severity::Regression, "regressions"),
        (Severity::Improvement, "improvements"),
        (Severity::Reported, "other findings, which do not fail the run"),
        (Severity::Known, "known failures"),
    ];
    let shown = tallies
        .iter()
        .filter(|(severity, _)| *severity == Severity::Regression || count(*severity) > 0);
    let tallies: Vec<String> =
        shown.map(|(severity, noun)| format!("{noun}: {}", count(*severity))).collect();
    let word = match State::of(results) {
        State::Passed => "OK",
        State::Failed => "FAILED",
        State::Empty => "NOTHING WAS CHECKED",
    };
    let verdict = format!("{word} ({})", tallies.join("; "));
    let mut out = [vec![verdict], gaps(results)].concat().join("; ") + "\n";
    for (words, command) in next_steps(results) {
        out += &format!("{words}: {command}\n");
    }
    out
}
