//! What real compilers made of the code, and what was helped and hurt, as Mesa's shader-db tells it.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_kernel::Backend;
use fp64_lab_results::{
    Compared, Compilation, CostRow, Results, Shift, Statistic, Statistics, Tool,
};

use super::blocks::{Figure, Section};
use super::sheets::Sheets;
use super::units::{self, file_name, language, seconds};
use crate::news::counted;
use crate::order::grouped;

/// The most rows that are listed as helped, and as hurt.
const ROWS_SHOWN: usize = 12;
/// A compiler with more rows than this shows each subject's largest.
const ROWS_LISTED: usize = 40;
/// A table leaves out the first of each pair if it has the second, which says nearly the same.
const IMPLIED: [(Statistic, Statistic); 2] =
    [(Statistic::CodeBytes, Statistic::Instructions), (Statistic::LiveVgprs, Statistic::Vgprs)];

/// Each compiler's rows on each back end.
fn by_tool(results: &Results) -> BTreeMap<(Backend, &Tool), Vec<&Statistics>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in &results.cost_detail.statistics {
        groups.entry((row.backend, &row.tool)).or_default().push(row);
    }
    groups
}

/// A file's folder would crowd out its figures, so it is left out unless it tells two rows apart.
fn label(row: &Statistics, all: &[&Statistics]) -> String {
    let name = row.subject.name();
    let is_twin = |other: &&Statistics| {
        other.subject != row.subject && file_name(other.subject.name()) == file_name(name)
    };
    units::label(if all.iter().any(is_twin) { name } else { file_name(name) }, &row.entry_point)
}

/// A table for each compiler, and then the compilers that are missing.
pub(super) fn tables(results: &Results, sheets: &Sheets) -> Vec<Section> {
    let table = |((backend, tool), rows): ((Backend, &Tool), Vec<&Statistics>)| {
        let mut section = Section::new(format!("{} as {tool} compiles it", language(backend)));
        let mut listed = rows.clone();
        if rows.len() > ROWS_LISTED {
            section.paragraph(
                "Only the largest row of each. The others are in report.html and the JSON.",
            );
            let size = |row: &&Statistics| {
                row.outcome.counts().ok()?.get(&Statistic::Instructions).copied()
            };
            let subjects = grouped(listed, |row| &row.subject).into_iter();
            listed = subjects.filter_map(|rows| rows.into_iter().max_by_key(size)).collect();
        }
        let tallies = rows.iter().filter_map(|row| row.outcome.counts().ok());
        let (some, zero): (Vec<_>, Vec<_>) = tallies.flatten().partition(|(_, count)| **count > 0);
        let [mut columns, zero] =
            [some, zero].map(|it| BTreeSet::from_iter(it.iter().map(|it| *it.0)));
        let zero = Vec::from_iter(zero.difference(&columns).map(ToString::to_string)).join(", ");
        for (minor, major) in IMPLIED {
            if columns.contains(&major) {
                columns.remove(&minor);
            }
        }
        let clock = rows.iter().find_map(|row| match row.outcome {
            Compilation::Compiled { clock, .. } => Some(format!("{clock} time")),
            _ => None,
        });
        let line = |row: &&Statistics| {
            let Compilation::Compiled { counts, seconds: time, .. } = &row.outcome else {
                return None;
            };
            let figure = |column| counts.get(column).map_or("-".to_owned(), u64::to_string);
            let texts = columns.iter().map(figure).chain([seconds(*time)]);
            let figures = texts.map(|text| sheets.of(&row.subject, &row.entry_point, text));
            Some(Vec::from_iter([Figure::from(label(row, &listed))].into_iter().chain(figures)))
        };
        let names = columns.iter().map(ToString::to_string);
        let header = ["shader".to_owned()].into_iter().chain(names).chain(clock);
        section.table(header, listed.iter().filter_map(line));
        let uncounted = rows.iter().filter_map(|row| {
            Some(format!("{}: {}", label(row, &listed), row.outcome.counts().err()?))
        });
        let zero = (!zero.is_empty()).then(|| format!("0 in every row: {zero}"));
        section.list(zero.into_iter().chain(uncounted));
        section
    };
    let mut missing = Section::new("Compilers that gave no statistics");
    let absent = results.cost_detail.missing_compilers.iter();
    missing.list(absent.map(|it| format!("{}: {}", it.compiler, it.reason)));
    by_tool(results).into_iter().map(table).chain([missing]).collect()
}

/// Totals of each count that has moved, and the rows that moved most.
pub(super) fn changes(results: &Results, sheets: &Sheets) -> Section {
    let mut section = Section::new("Statistics against the baseline");
    if results.costs.is_empty() {
        return section;
    }
    let (mut totals, mut notes) = (Vec::new(), Vec::new());
    for ((backend, tool), rows) in by_tool(results) {
        let name = format!("{} on {tool}", language(backend));
        let compared: Vec<Compared> = rows.iter().flat_map(|row| row.compared()).collect();
        let moved = compared.iter().filter(|count| count.shift().is_some());
        for statistic in BTreeSet::from_iter(moved.map(|count| count.statistic)) {
            let own = || compared.iter().filter(|count| count.statistic == statistic);
            let (was, now) = (own().map(|it| it.was).sum(), own().map(|it| it.now).sum());
            let [helped, hurt] = [Shift::Helped, Shift::Hurt].map(|shift| {
                own().filter(|count| count.shift() == Some(shift)).count().to_string()
            });
            totals.push([name.clone(), statistic.to_string(), change(was, now), helped, hurt]);
        }
        notes.push(format!("{name}: {}", coverage(&rows)));
    }
    section.table(["compiler", "count", "total", "helped", "hurt"], totals);
    for shift in [Shift::Hurt, Shift::Helped] {
        section.table([&shift.to_string(), "counts"], most_moved(results, sheets, shift));
    }
    section.list(notes.into_iter().chain(results.cost_detail.uncompared.iter().cloned()));
    section
}

fn change(was: u64, now: u64) -> String {
    match was {
        0 => format!("0 to {now}"),
        _ => format!("{was} to {now} ({:+.1}%)", 100.0 * (now as f64 / was as f64 - 1.0)),
    }
}

/// How many rows were compared, and why the rest were not.
fn coverage(rows: &[&Statistics]) -> String {
    let state = |row: &Statistics| match (row.outcome.counts(), &row.recorded) {
        (Err(_), _) => "with no counts",
        (Ok(_), None) => "with no record",
        (Ok(counts), Some(recorded)) if counts == recorded => "unchanged",
        (Ok(_), Some(_)) => "changed",
    };
    let parts = ["changed", "unchanged", "with no record", "with no counts"].into_iter();
    let parts = parts.filter_map(|words| {
        let count = rows.iter().filter(|row| state(row) == words).count();
        (count > 0).then(|| format!("{} {words}", counted(count, "row")))
    });
    Vec::from_iter(parts).join(", ")
}

/// The rows with counts that moved one way, the largest relative change first.
fn most_moved(results: &Results, sheets: &Sheets, shift: Shift) -> Vec<[Figure; 2]> {
    let moved = results.cost_detail.statistics.iter().filter_map(|row| {
        let mut counts = row.compared();
        counts.retain(|count| count.shift() == Some(shift));
        let share = |it: &Compared| it.now.abs_diff(it.was) as f64 / it.was.max(1) as f64;
        let largest = counts.iter().map(share).max_by(f64::total_cmp)?;
        let counts = Vec::from_iter(counts.iter().map(Compared::to_string)).join(", ");
        Some((largest, [row.id().into(), sheets.of(&row.subject, &row.entry_point, counts)]))
    });
    let mut moved = Vec::from_iter(moved);
    moved.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let more = moved.len().saturating_sub(ROWS_SHOWN);
    let more = (more > 0).then(|| [format!("and {more} more"), String::new()].map(Figure::from));
    moved.into_iter().take(ROWS_SHOWN).map(|(_, row)| row).chain(more).collect()
}

/// Adds a line for what each compiler made of one entry point, with the counts that have moved.
pub(super) fn of_entry(section: &mut Section, results: &Results, costs: &[CostRow]) {
    let is_own = |row: &&Statistics| {
        costs.first().is_some_and(|own| {
            own.entry_point == row.entry_point
                && own.subject.map_or(own.name == row.subject.name(), |it| *it == row.subject)
        })
    };
    section.list(results.cost_detail.statistics.iter().filter(is_own).map(|row| {
        let compared = row.compared();
        let count = |(statistic, now): (&Statistic, &u64)| {
            let own = compared.iter().find(|count| count.statistic == *statistic);
            match own.and_then(|count| Some((count.shift()?, count.was))) {
                Some((shift, was)) => format!("{now} {statistic} ({shift}: it was {was})"),
                None => format!("{now} {statistic}"),
            }
        };
        let counts =
            row.outcome.counts().map(|all| Vec::from_iter(all.iter().map(count)).join(", "));
        format!("{} on {}: {}", language(row.backend), row.tool, counts.unwrap_or_else(|why| why))
    }));
}
