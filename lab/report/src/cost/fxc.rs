//! FXC's ceiling, and how far its predicted times can be trusted.

use fp64_lab_results::{Accuracy, CeilingPoint, Model};

use super::blocks::Section;
use super::units::seconds;

pub(super) fn section(model: &Model) -> Section {
    let mut section = Section::folded("FXC's ceiling: inlined twoSums");
    section.paragraph(format!(
        "About 30 inlined integer twoSums have been reported to trip Windows's GPU watchdog. These \
         chains were timed when the prediction was fitted ({}; CPU time).",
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
    accuracy(model, &mut section);
    section
}

fn accuracy(model: &Model, section: &mut Section) {
    // Results that were stored before there were projects have scores of all shaders, and no range.
    if !model.projects.is_empty() {
        let [low, high] = model.range;
        section.paragraph(format!(
            "The scores are of shaders that take FXC over 0.1 s. Each project is predicted by a fit \
             that leaves it out, and no fit sees those that are held out. A prediction's range is \
             {low} to {high} times its likeliest time."
        ));
    }
    if model.busy > 0 {
        section.paragraph(format!(
            "{} shaders were timed on a busy machine, where FXC is slower; `calibrate --retime` \
             times them again.",
            model.busy
        ));
    }
    let score = |(name, accuracy): (&str, Accuracy)| {
        let Accuracy { shaders, within_2x, in_range, worst_factor, rank_correlation } = accuracy;
        [
            name.to_owned(),
            format!("{within_2x} of {shaders} ({}%)", 100 * within_2x / shaders.max(1)),
            in_range.map_or("-".to_owned(), |count| count.to_string()),
            format!("{worst_factor:.1}x"),
            format!("{rank_correlation:.3}"),
        ]
    };
    let projects = model.projects.iter().map(|(name, accuracy)| (name.as_str(), *accuracy));
    let scores =
        [("held out", model.held_out), ("fitted", model.fitted)].into_iter().chain(projects);
    let header = ["shaders", "predicted within 2x", "in range", "worst", "rank correlation"];
    section.table(header, scores.filter(|(_, accuracy)| accuracy.shaders > 0).map(score));
}
