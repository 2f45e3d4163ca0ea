//! What the real tools took.

use fp64_lab_results::{CostRow, Results, Timed, Timing};

use super::blocks::Section;
use super::units::{seconds, short_name};
use crate::order::distinct;

pub(super) fn section(results: &Results) -> Section {
    let mut section = Section::new("Measured compile time");
    let timings = &results.cost_detail.timings;
    let row = |timing: &Timing| {
        let (median, spread) = match &timing.outcome {
            Timed::Measured { clock, seconds: runs } => {
                let (least, most) = (seconds(*runs.first()?), seconds(*runs.last()?));
                let median = (runs[(runs.len() - 1) / 2] + runs[runs.len() / 2]) / 2.0;
                (seconds(median), format!("{least} to {most} {clock}, runs: {}", runs.len()))
            }
            Timed::TimedOut { limit_seconds } => {
                ("timed out".to_owned(), format!("stopped after {limit_seconds} s"))
            }
            Timed::Failed { reason } => ("failed".to_owned(), reason.clone()),
            Timed::Missing { .. } => return None,
        };
        Some([
            format!("{} {}", timing.name, timing.entry_point),
            timing.backend.map_or("-".into(), |backend| backend.to_string()),
            timing.tool.clone(),
            median,
            spread,
        ])
    };
    let header = ["shader", "back end", "tool", "measured median", "spread"];
    section.table(header, timings.iter().filter_map(row));
    section.list(distinct(timings.iter().filter_map(|timing| match &timing.outcome {
        Timed::Missing { reason } => Some(format!("missing: {}: {reason}", timing.tool)),
        _ => None,
    })));
    section
}

/// A line for each row whose verdict is not the predicted one.
pub(super) fn overruled(results: &Results) -> Section {
    let mut section = Section::new("Where FXC overruled the prediction");
    section.list(results.cost_rows().filter_map(|row| {
        let CostRow { entry_point, verdict, counts, .. } = row;
        let predicted = counts.predicted_verdict.filter(|predicted| *predicted != verdict)?;
        let name = short_name(&row);
        Some(format!("{name} {entry_point}: {verdict} as measured, not {predicted} as predicted"))
    }));
    section
}
