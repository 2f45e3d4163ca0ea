//! What the real tools took.

use fp64_lab_kernel::Backend;
use fp64_lab_results::{Results, Timed, Timing};

use super::blocks::Section;
use super::units::seconds;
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
            predicted(results, timing).map_or("-".into(), seconds),
            spread,
        ])
    };
    let header = ["shader", "back end", "tool", "measured median", "predicted", "spread"];
    section.table(header, timings.iter().filter_map(row));
    section.list(overruled(results));
    section.list(distinct(timings.iter().filter_map(|timing| match &timing.outcome {
        Timed::Missing { reason } => Some(format!("missing: {}: {reason}", timing.tool)),
        _ => None,
    })));
    section
}

/// A line for each row whose verdict is not the predicted one.
fn overruled(results: &Results) -> Vec<String> {
    let cells = results.costs.iter().map(|c| (c.subject.name(), &c.op, c.verdict, &c.counts));
    let shaders = results.cost_detail.shaders.iter();
    let shaders =
        shaders.map(|s| (&*s.name, &s.entry_point, s.estimate.verdict, &s.estimate.counts));
    let lines = cells.chain(shaders).filter_map(|(name, entry_point, verdict, counts)| {
        let predicted = counts.predicted_verdict.filter(|predicted| *predicted != verdict)?;
        Some(format!(
            "{name} {entry_point}: HLSL is {verdict} as measured, not {predicted} as predicted"
        ))
    });
    lines.collect()
}

/// The prediction for the same shader, if FXC was timed.
fn predicted(results: &Results, timing: &Timing) -> Option<f64> {
    let cells = results.costs.iter().map(|c| ((c.subject.name(), &c.op, c.backend), &c.counts));
    let shaders = results.cost_detail.shaders.iter();
    let shaders = shaders.map(|s| ((&*s.name, &s.entry_point, s.backend), &s.estimate.counts));
    let wanted = (&*timing.name, &timing.entry_point, Backend::Hlsl);
    let (_, counts) = cells.chain(shaders).find(|(key, _)| *key == wanted)?;
    counts.fxc_predicted_seconds.filter(|_| timing.tool.starts_with("FXC"))
}
