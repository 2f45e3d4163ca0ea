//! What a run's checks came to: a row for each shader, and one line for the suite of known faults.

use std::collections::BTreeSet;

use fp64_lab_results::join::some_of;
use fp64_lab_results::{Cell, Results, Verdict};
use serde::Serialize;

use crate::news::counted;
use crate::order::grouped;

/// The reasons for skips vary in length from a few words to a compiler's whole complaint.
const REASON_CHARACTERS: usize = 100;

/// The section that each report has, if anything was checked.
#[derive(Serialize)]
pub(crate) struct Checks {
    pub header: [&'static str; 6],
    /// For each shader: its name, its cells of each verdict, and the functions that nothing compared.
    pub rows: Vec<[String; 6]>,
    /// How many of the known faults still show.
    pub faults: Option<String>,
}

impl Checks {
    pub const TITLE: &str = "Checks against the reference";

    pub fn new(results: &Results) -> Self {
        let of_shaders = results.cells.iter().filter(|cell| cell.subject.as_shader().is_some());
        Self {
            header: ["shader", "pass", "fail", "error", "skipped", "compared on no runner"],
            rows: grouped(of_shaders, |cell| &cell.subject).iter().map(|own| row(own)).collect(),
            faults: faults(results),
        }
    }
}

fn row(cells: &[&Cell]) -> [String; 6] {
    let count = |verdict| cells.iter().filter(|cell| cell.verdict == verdict).count().to_string();
    let mut idle = grouped(cells.iter().copied(), |cell| &cell.probe);
    idle.retain(|own| own.iter().all(|cell| cell.verdict == Verdict::Skipped));
    let names = Vec::from_iter(idle.iter().map(|own| own[0].probe.clone()));
    let why = idle.first().map(|own| {
        let reason = crate::markdown::clipped(&own[0].outcome(), REASON_CHARACTERS);
        format!("{} ({reason})", some_of(&names))
    });
    [
        cells[0].subject.name().to_owned(),
        count(Verdict::Pass),
        count(Verdict::Fail),
        count(Verdict::Error),
        count(Verdict::Skipped),
        why.unwrap_or_default(),
    ]
}

fn faults(results: &Results) -> Option<String> {
    let with = |verdicts: &[Verdict]| {
        let cells = results.cells.iter().filter(|cell| verdicts.contains(&cell.verdict));
        BTreeSet::from_iter(cells.filter_map(|cell| cell.subject.as_fault()))
    };
    let showing = with(&[Verdict::Fail, Verdict::Error]);
    let unseen = &with(&[Verdict::Pass]) - &showing;
    let skipped = &(&with(&[Verdict::Skipped]) - &showing) - &unseen;
    let total = Some(showing.len() + unseen.len() + skipped.len()).filter(|total| *total > 0)?;
    let mut line =
        format!("Of {} on these runners, {} still", counted(total, "known fault"), showing.len());
    line += if showing.len() == 1 { " shows" } else { " show" };
    for (words, names) in [("not seen", unseen), ("skipped", skipped)] {
        let names = Vec::from_iter(names.into_iter().map(str::to_owned));
        line.extend((!names.is_empty()).then(|| format!("; {words}: {}", some_of(&names))));
    }
    Some(line + ".")
}
