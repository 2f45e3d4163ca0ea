//! The compile-cost report. It is written once, as blocks, which each format then draws.

mod blocks;
mod causes;
mod changes;
mod chart;
mod files;
mod flavors;
mod fxc;
mod json;
mod shaders;
mod timings;
mod units;

use fp64_lab_results::{Model, Results};

use self::blocks::Section;
pub use self::json::json;

fn sections(results: &Results) -> Vec<Section> {
    let detail = &results.cost_detail;
    let has_flavors = !results.costs.is_empty();
    let mut sections =
        vec![flavors::overview(results), shaders::overview(results), changes::section(results)];
    sections.extend(flavors::back_ends(results));
    sections.push(shaders::notes(results));
    sections.extend(shaders::tables(results));
    sections.extend(causes::of_flavors(results));
    sections.extend(files::sections(detail));
    sections.push(files::uncounted(results));
    sections.extend(detail.fxc_model.as_ref().filter(|_| has_flavors).map(fxc::section));
    sections.push(timings::section(results));
    sections
}

/// The overview and the changes, for a command that reports other things too.
pub(crate) fn terminal(results: &Results) -> String {
    let uncounted = files::uncounted(results);
    blocks::terminal(&[
        flavors::overview(results),
        shaders::overview(results),
        changes::section(results),
        uncounted,
    ])
}

/// The whole report, for a terminal.
fn terminal_in_full(results: &Results) -> String {
    blocks::terminal(&sections(results))
}

/// The whole report with its findings and, if the costs have a baseline to accept, the verdict.
pub fn answer(results: &Results, has_baseline: bool) -> String {
    let mut parts = vec![terminal_in_full(results), crate::terminal::findings(results)];
    parts.extend(has_baseline.then(|| crate::terminal::verdict(results)));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

/// The whole report as Markdown.
pub(crate) fn markdown(results: &Results) -> String {
    blocks::markdown(&sections(results))
}

/// The whole report as escaped HTML, to go inside a `<section>`.
pub(crate) fn html(results: &Results) -> Result<String, minijinja::Error> {
    blocks::html(&sections(results))
}

/// How well a model predicts FXC, for a terminal.
pub fn calibration(model: &Model) -> String {
    blocks::terminal(&[fxc::section(model)])
}
