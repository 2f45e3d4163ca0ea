//! Commands that a reader can paste.

use fp64_lab_results::{Cell, ProbeInfo, Results, Target, Verdict};
use fp64_lab_source::{command_line, quoted};

/// An `fp64-lab` command line, with the run's configuration.
pub(crate) fn with_configuration<'a>(
    results: &Results,
    arguments: impl IntoIterator<Item = &'a str>,
) -> String {
    let line = command_line(arguments);
    match &results.config {
        Some(file) => line + " " + &quoted(&format!("--config={}", file.display())),
        None => line,
    }
}

/// The command that shows a cell again.
pub(crate) fn reproduce(results: &Results, cell: &Cell) -> String {
    let route = match results.target(&cell.target) {
        Some(target) => Route::to(target),
        None => Route::Runner(cell.target.clone()),
    };
    format!("{} {}", route.command(results, cell, results.probe(&cell.probe)), route.argument())
}

/// How to get at a target again, with the value for `--runner`.
pub(crate) enum Route {
    /// The lab can run it.
    Runner(String),
    /// It is a browser that saved a page's results, and needs a new page.
    Page(String),
}

impl Route {
    pub fn to(target: &Target) -> Self {
        // `page` knows an API by its Chromium runner, and a stage ends each saved variant's name.
        let api = target.runner.strip_prefix("browser-");
        let stage = target.variant.as_deref().and_then(|variant| variant.rsplit('-').next());
        match api.zip(stage) {
            Some((api, stage)) => Self::Page(format!("chromium-{api}:{stage}")),
            None => Self::Runner(target.selector()),
        }
    }

    /// The word that narrows a command to this target.
    pub fn argument(&self) -> String {
        let (Self::Runner(selector) | Self::Page(selector)) = self;
        quoted(&format!("--runner={selector}"))
    }

    /// A cell's command up to that word: for its worst case if it failed, or else its whole probe.
    pub fn command(&self, results: &Results, cell: &Cell, probe: Option<&ProbeInfo>) -> String {
        if cell.subject.as_flavor().is_none() {
            // `check` reads one file, so any other shader is checked by the name that a run knows.
            let kind = if cell.subject.as_fault().is_some() { "fault" } else { "shader" };
            let by_name = ["run".to_owned(), format!("--{kind}={}", cell.subject.name())];
            let words = if cell.replay.is_empty() { &by_name } else { &cell.replay[..] };
            return with_configuration(results, words.iter().map(String::as_str));
        }
        let worst = cell.worst.first().filter(|_| cell.verdict == Verdict::Fail);
        let this_probe = format!("--probe={}", cell.probe);
        let mut words = match (self, worst.zip(probe.filter(|probe| can_eval(probe)))) {
            (Self::Page(_), _) => vec!["page".to_owned(), this_probe],
            (Self::Runner(_), Some((sample, probe))) => {
                let promoted = probe.promoted.iter().map(|name| format!("--promoted={name}"));
                let start = ["eval".to_owned(), probe.expr.clone()];
                start.into_iter().chain(sample.inputs.clone()).chain(promoted).collect()
            }
            (Self::Runner(_), None) => {
                let retry = (cell.verdict == Verdict::Error).then(|| "--retry-timeouts".to_owned());
                ["probe".to_owned(), this_probe].into_iter().chain(retry).collect()
            }
        };
        words.push(format!("--flavor={}", cell.subject));
        with_configuration(results, words.iter().map(String::as_str))
    }
}

/// `eval` takes expressions, and cannot apply the demand that a flavor rescales.
fn can_eval(probe: &ProbeInfo) -> bool {
    !probe.expr.is_empty() && !probe.demands.iter().any(|demand| demand == "Rescaled")
}
