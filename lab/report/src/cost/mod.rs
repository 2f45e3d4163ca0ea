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
mod sheets;
mod statistics;
mod timings;
mod units;

use fp64_lab_results::{Model, Results};

use self::blocks::Section;
pub use self::json::json;
use self::sheets::Sheets;

fn sections(results: &Results, sheets: &Sheets) -> Vec<Section> {
    let has_flavors = results.costs.iter().any(|cell| cell.subject.as_flavor().is_some());
    let model = results.cost_detail.fxc_model.as_ref().filter(|_| has_flavors);
    let mut sections = overviews(results, sheets);
    sections.push(files::table(results, sheets));
    let details = [
        flavors::back_ends(results, sheets),
        vec![shaders::notes(results)],
        shaders::tables(sheets),
        statistics::tables(results, sheets),
        Vec::from_iter(model.map(fxc::section)),
        vec![timings::section(results)],
    ];
    sections.extend(details.into_iter().flatten());
    sections.extend([files::uncounted(results), timings::overruled(results)]);
    sections
}

fn overviews(results: &Results, sheets: &Sheets) -> Vec<Section> {
    vec![
        flavors::overview(results, sheets),
        shaders::overview(results, sheets),
        changes::section(results, sheets),
        statistics::changes(results, sheets),
    ]
}

/// The whole report, with what to change at the top, where a page is read first.
fn for_a_page(results: &Results, sheets: &Sheets) -> Vec<Section> {
    let mut sections = sections(results, sheets);
    let after_tables = overviews(results, sheets).len() + 1;
    sections.splice(after_tables..after_tables, causes::sections(sheets));
    sections
}

/// The overview and the changes, for a command that reports other things too.
pub(crate) fn terminal(results: &Results) -> String {
    let mut sections = overviews(results, &Sheets::new(results));
    sections.extend([files::uncounted(results), timings::section(results)]);
    sections.push(timings::overruled(results));
    blocks::terminal(&sections)
}

/// The whole report for a terminal, where the end is read first: what to change, and the verdict.
pub fn answer(results: &Results, has_baseline: bool) -> String {
    let sheets = Sheets::new(results);
    let mut sections = sections(results, &sheets);
    sections.extend(causes::sections(&sheets));
    let fit = |line: &str| {
        let text = line.trim_start_matches([' ', '-']);
        blocks::lines(&line[..line.len() - text.len()], text)
    };
    let ending = match has_baseline {
        true => [
            crate::terminal::findings(results).lines().map(fit).collect(),
            crate::terminal::verdict(results),
        ],
        // The findings of files would only repeat their rows.
        false => [String::new(), files::tally(results, &sheets).iter().map(|it| fit(it)).collect()],
    };
    let mut parts = [vec![blocks::terminal(&sections)], ending.into()].concat();
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

/// What a report of files' costs covers, if it is one.
pub(crate) fn extent(results: &Results) -> Option<String> {
    (!results.cost_detail.shaders.is_empty())
        .then(|| files::tally(results, &Sheets::new(results)))?
}

/// The whole report as Markdown.
pub(crate) fn markdown(results: &Results) -> String {
    blocks::markdown(&for_a_page(results, &Sheets::new(results)))
}

/// The whole report as escaped HTML, to go inside a `<section>`.
pub(crate) fn html(results: &Results) -> Result<String, minijinja::Error> {
    let sheets = Sheets::new(results);
    blocks::html(&for_a_page(results, &sheets), &sheets.sections(results))
}

/// How well a model predicts FXC, for a terminal.
pub fn calibration(model: &Model) -> String {
    blocks::terminal(&[fxc::section(model)])
}
