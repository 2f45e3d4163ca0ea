//! `report.html`: one file that needs no network.
//!
//! To add a section, give the template what it needs in [`page`], and add a line to `sections`
//! and a macro of that name in `page.html`.

mod cells;
mod gallery;
mod overview;
mod trend;

use fp64_lab_results::{Results, Severity};
use minijinja::value::Serde;
use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value, context};
use serde::Serialize;

pub use self::trend::Night;
use self::trend::Trend;
use crate::cost;
use crate::facts::Facts;
use crate::news::{State, extent, gap_details, headline, next_steps};

/// Renders the page. `history` holds earlier runs, in any order, for the trend.
pub fn page(results: &Results, history: &[Night]) -> Result<String, Error> {
    let trusted = |text: &str| Value::from_safe_string(text.to_owned());
    render(
        include_str!("page.html"),
        context! {
            state => Serde(State::of(results)),
            headline => headline(results),
            extent => extent(results),
            started => results.started.as_str(),
            version => results.lab_version.as_str(),
            regressions => Serde(overview::findings(results, Severity::Regression)),
            improvements => Serde(overview::findings(results, Severity::Improvement)),
            gaps => Serde(gap_details(results)),
            next_steps => Serde(next_steps(results)),
            flavors => Serde(&results.flavors),
            rows => Serde(overview::rows(results)),
            missing_runners => Serde(&results.missing_runners),
            trend => Serde(Trend::new(results, history)),
            facts => Serde(Facts::new(results)),
            gallery => Serde(gallery::Gallery::new(results)),
            checks => Serde(crate::checks::Checks::new(results)),
            audits => Serde(crate::audits::audits(results)),
            code => Serde(overview::code(results)),
            cost => trusted(&cost::html(results)?),
            data => trusted(&script_json(&cells::Data::new(results))?),
            script => trusted(include_str!("page.js")),
        },
    )
}

/// Fills a template, which also gets the `style` that every report has. Text in it is escaped.
pub(crate) fn render(template: &str, values: Value) -> Result<String, Error> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_global("style", Value::from_safe_string(include_str!("page.css").to_owned()));
    templates.add_template("page.html", template)?;
    templates.get_template("page.html")?.render(values)
}

/// JSON that cannot end the `<script>` element around it.
fn script_json(data: &impl Serialize) -> Result<String, Error> {
    let json = serde_json::to_string(data)
        .map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))?;
    Ok(json.replace('<', "\\u003c"))
}
