//! `summary.md`: a run as a pull-request comment.

use std::collections::HashSet;

use fp64_lab_results::join::Base;
use fp64_lab_results::{CodeStatus, Results, Severity, Verdict};

use crate::audits::{Audited, audits};
use crate::checks::Checks;
use crate::cost;
use crate::facts::Facts;
use crate::grid::Grid;
use crate::markdown::{Comment, code, fenced, folded, patch, table, text};
use crate::news::{
    State, Story, counted, extent, gap_details, gaps, next_steps, outcome, reading, stories,
    subject_heading,
};
use crate::repair::{Repair, repairs};
use crate::reproduce::reproduce;
use crate::snapshots::{ChangedSnapshot, changed_since, changed_snapshots};

/// Related findings that are named before the rest are only counted.
const OTHERS_NAMED: usize = 3;
/// Repairs that open the summary. The rest are under its next steps.
const REPAIRS_SHOWN: usize = 4;

/// The verdict, then what a reviewer needs, in at most 65,536 characters.
///
/// With a `base` it also has what has changed since, even where the change is accepted.
pub fn summary(results: &Results, base: Option<&Base>) -> String {
    let worse = base.map_or(0, Base::worse);
    let accepts =
        (worse > 0).then(|| format!("accepts {} for the worse", counted(worse, "change")));
    let caveats: Vec<String> = accepts.into_iter().chain(gaps(results)).collect();
    let mark = match State::of(results) {
        State::Failed => "❌",
        State::Passed if caveats.is_empty() => "✅",
        State::Passed | State::Empty => "⚠️",
    };
    let headline = [vec![outcome(results)], caveats].concat().join("; ");
    let changed = base.map_or_else(|| changed_snapshots(results), |at| changed_since(at, results));
    let accepted = |severity| base.into_iter().flat_map(move |at| told(&at.accepted, severity));

    // Each section's share of the bytes leaves room for those after it.
    let mut comment = Comment::default();
    comment.push(&format!("## {mark} fp64-lab: {headline}"));
    comment.push(&repairs(results).iter().take(REPAIRS_SHOWN).map(repair).collect::<String>());
    comment.push(&extent(results));
    comment.push(&base.map(against).unwrap_or_default());
    comment.section("Regressions", 14_000, told(results, Severity::Regression));
    comment.section("Accepted, but worse than the base", 8_000, accepted(Severity::Regression));
    let gap =
        |(subject, said): (String, String)| format!("- {} {}.\n", code(&subject), text(&said));
    comment.section("Gaps in the baseline", 2_000, gap_details(results).into_iter().map(gap));
    comment.section("Changed snapshots", 8_000, snapshot_table(results, &changed));
    comment.section("New and removed snapshots", 2_000, base.into_iter().flat_map(one_sided));
    comment.section("Diffs", 16_000, diffs(&changed));
    comment.section("Better than recorded", 3_000, told(results, Severity::Improvement));
    comment.section("Better than the base", 3_000, accepted(Severity::Improvement));
    comment.section("Bits kept in the worst case", 12_000, grid(results));
    comment.section(Checks::TITLE, 3_000, checks(results));
    comment.section("Audit", 2_000, audit_table(results));
    comment.section("Next", 2_000, next_steps(results).iter().map(next_step));
    comment.push(&aside("Runners that did not run", &missing_runners(results)));
    comment.push(&aside("What each runner does to float code", &facts(results)));
    comment.push(&aside("Compile cost", &cost::markdown(results)));
    comment.finish()
}

fn repair(repair: &Repair) -> String {
    let place = repair.place.as_ref().map(|place| code(place) + ": ").unwrap_or_default();
    let lead = format!("{place}{} {}.", code(&repair.flavor.name), text(&repair.trouble));
    match repair.advice() {
        Ok(command) => format!("{lead} Repair it with:\n{}\n", fenced("sh", command)),
        Err(words) => format!("{lead} {words}.\n\n"),
    }
}

fn told(results: &Results, severity: Severity) -> Vec<String> {
    stories(results, severity).iter().map(|one| story(results, one)).collect()
}

/// Names the base, so that a summary with no changed snapshots means that there are none.
fn against(base: &Base) -> String {
    let cells = &base.judged.code;
    let same = cells.iter().filter(|cell| cell.status == CodeStatus::Matches).count();
    let kept = cells.iter().filter(|cell| !cell.code.is_empty());
    let kept = counted(kept.filter(|c| c.status != CodeStatus::Unchecked).count(), "snapshot");
    let line = format!("Against the base, {}: {same} of {kept} unchanged.", code(&base.commit));
    match &base.caveat {
        Some(why) => format!("{line} **Its baseline cannot be compared:** {}.", text(why)),
        None => line,
    }
}

/// The snapshots that only one side has.
fn one_sided(base: &Base) -> Vec<String> {
    let new = base.judged.code.iter().filter(|cell| cell.status == CodeStatus::Missing);
    let new = new.map(|cell| format!("- {} is new.\n", code(&cell.id())));
    let removed = base.judged.orphans.iter().map(|file| code(&file.to_string_lossy()));
    removed.map(|file| format!("- {file} is no longer generated.\n")).chain(new).collect()
}

fn aside(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { folded(title, body) }
}

/// A table as one item for each row, so that a long one loses rows and not all.
fn by_row(table: &str) -> Vec<String> {
    let lines: Vec<&str> = table.split_inclusive('\n').collect();
    match lines.split_at_checked(3) {
        Some((head, rest)) => {
            [head.concat()].into_iter().chain(rest.iter().map(|row| (*row).to_owned())).collect()
        }
        None => Vec::new(),
    }
}

fn story(results: &Results, story: &Story) -> String {
    let Story { first, cell, others } = story;
    let mut item = format!("- {} {}", code(&first.subject), text(&first.message));
    if let Some(location) = &first.location {
        item += &format!(", at {}", code(&location.to_string()));
    }
    if let Some(reading) = story.cell.and_then(reading) {
        item += &format!("; {reading}");
    }
    item += ".\n";
    if !others.is_empty() {
        let named: Vec<String> =
            others.iter().take(OTHERS_NAMED).map(|f| code(&f.subject)).collect();
        let more = others.len() - named.len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        item += &format!("  Also {}{more}.\n", named.join(", "));
    }
    if let Some(cell) = cell.filter(|_| first.severity == Severity::Regression) {
        let command = fenced("sh", &reproduce(results, cell));
        item.extend(command.lines().map(|line| format!("  {line}\n")));
    }
    item
}

fn snapshot_table(results: &Results, changed: &[ChangedSnapshot]) -> Vec<String> {
    let rows = changed.iter().map(|ChangedSnapshot { cell, effect, grounds, cost }| {
        let grounds =
            if grounds.is_empty() { String::new() } else { format!(" ({})", text(grounds)) };
        let effect = format!("**{}**{grounds}", effect.label());
        [code(&cell.subject.to_string()), cell.backend.to_string(), effect, text(cost)]
    });
    by_row(&table([subject_heading(results), "back end", "change", "inlined operations"], rows))
}

/// One edit shows in every back end, so each flavor gets one diff before any gets a second.
fn diffs(changed: &[ChangedSnapshot]) -> Vec<String> {
    let mut flavors = HashSet::new();
    let (first, rest): (Vec<_>, Vec<_>) =
        changed.iter().partition(|one| flavors.insert(&one.cell.subject));
    let diff = |one: &ChangedSnapshot| {
        let title = format!("{}: {}", code(&one.cell.id()), one.effect.label());
        format!("{title}\n\n{}", patch(one.cell.detail.as_deref().unwrap_or_default()))
    };
    let shown = first.into_iter().map(|one| diff(one) + "\n");
    let hidden = rest.into_iter().map(|one| {
        folded(&format!("{}: {}", one.cell.backend, one.effect.label()), &diff(one)) + "\n"
    });
    shown.chain(hidden).collect()
}

fn checks(results: &Results) -> Vec<String> {
    let Checks { header, rows, faults } = Checks::new(results);
    let rows = rows.into_iter().map(|[name, pass, fail, error, skipped, idle]| {
        [code(&name), pass, fail, error, skipped, text(&idle)]
    });
    let faults = faults.map(|line| format!("{}\n\n", text(&line)));
    faults.into_iter().chain(by_row(&table(header, rows))).collect()
}

fn grid(results: &Results) -> Vec<String> {
    if results.flavors.is_empty() {
        return Vec::new();
    }
    let grid = Grid::new(results);
    let ids: Vec<String> = results.targets.iter().map(|target| target.id()).collect();
    let rows = results.targets.iter().zip(&ids).map(|(target, id)| {
        let squares = results.flavors.iter().map(|flavor| match grid.square(&flavor.name, id) {
            Some(square) if square.regressed => format!("**{}**", square.label()),
            Some(square) if flavor.control && square.verdict == Verdict::Fail => "fails".to_owned(),
            Some(square) => square.label(),
            None => "-".to_owned(),
        });
        [code(id), target.evidence_label()].into_iter().chain(squares)
    });
    let flavors = results
        .flavors
        .iter()
        .map(|flavor| code(&flavor.name) + if flavor.control { " (control)" } else { "" });
    by_row(&table(["runner".to_owned(), "evidence".to_owned()].into_iter().chain(flavors), rows))
}

fn audit_table(results: &Results) -> Vec<String> {
    let row = |one: Audited| {
        let worst = if one.worst.is_empty() { one.worst } else { code(&one.worst) };
        [code(&one.subject), one.verdict, worst]
    };
    by_row(&table(
        [subject_heading(results), "verdict", "worst finding"],
        audits(results).into_iter().map(row),
    ))
}

fn next_step((words, command): &(&str, String)) -> String {
    format!("{words}:\n{}\n", fenced("sh", command))
}

fn missing_runners(results: &Results) -> String {
    let missing = results.missing_runners.iter();
    missing.map(|one| format!("- {}: {}\n", code(&one.runner), text(&one.reason))).collect()
}

fn facts(results: &Results) -> String {
    let Facts { names, rows } = Facts::new(results);
    if rows.is_empty() {
        return String::new();
    }
    let rows = rows
        .into_iter()
        .map(|(id, answers)| [code(&id)].into_iter().chain(answers.into_iter().map(str::to_owned)));
    table(["runner"].into_iter().chain(names).map(text), rows)
}
