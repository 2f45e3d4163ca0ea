//! FXC's ceiling, and how far its predicted times can be trusted.

use fp64_lab_results::{Accuracy, CeilingPoint, Model};

use super::blocks::Section;
use super::units::seconds;

pub(super) fn section(model: &Model) -> Section {
    let mut section = Section::folded("FXC's ceiling: inlined twoSums");
    section.paragraph(format!(
        "About 30 inlined integer twoSums have been reported to trip Windows's GPU watchdog. These \
         chains were timed when the prediction was fitted ({}; CPU time), and were held out of the \
         fit.",
        model.timed_on
    ));
    let row = |point: &CeilingPoint| {
        let measured = seconds(point.measured_seconds);
        [
            point.library.clone(),
            point.calls.to_string(),
            point.inlined_size.to_string(),
            if point.finished { measured } else { format!("stopped after {measured}") },
            seconds(point.predicted_seconds),
        ]
    };
    let header = ["twoSum of", "calls", "size", "measured", "predicted"];
    section.table(header, model.ceiling.iter().map(row));
    let score = |(name, accuracy): (&str, Accuracy)| {
        let Accuracy { shaders, within_2x, worst_factor, rank_correlation } = accuracy;
        let percent = 100 * within_2x / shaders.max(1);
        [
            name.to_owned(),
            format!("{within_2x} of {shaders} ({percent}%)"),
            format!("{worst_factor:.1}x"),
            format!("{rank_correlation:.3}"),
        ]
    };
    let scores = [("held out", model.held_out), ("fitted", model.fitted)];
    section
        .table(["shaders", "predicted within 2x", "worst", "rank correlation"], scores.map(score));
    section
}
