//! `fp64-lab check CAPTURE`.

use std::path::Path;

use anyhow::{Context, Result};
use fp64_lab_capture::Capture;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::replay::{Request, replay, require_evidence, runners_for};
use fp64_lab_engine::selection::Selection;
use fp64_lab_report::replay as report;
use fp64_lab_results::{Evidence, write_atomically};
use fp64_lab_runners::Runner;
use fp64_lab_source::plain;

use super::Status;
use super::check::Answer;
use crate::output;

/// The page's name in the folder of `--out`.
const PAGE: &str = "replay.html";

/// Reads the value of `--pixels`.
pub fn threshold(text: &str) -> Result<f64, &'static str> {
    let pixels = text.parse().ok().filter(|pixels: &f64| (0.0..f64::INFINITY).contains(pixels));
    pixels.ok_or("write a number of pixels that is 0 or more, as in 0.5")
}

/// Replays the capture in `folder`, and writes its page into `out`.
pub fn run(
    lab: &Lab,
    selection: &Selection,
    folder: &Path,
    threshold: f64,
    out: Option<&Path>,
) -> Result<Status> {
    let capture = Capture::read(folder)?;
    for lack in &capture.missing {
        output::note(format!("note: {}", plain(lack)));
    }
    if !capture.blocked.is_empty() {
        let hosts = capture.blocked.join(", ");
        output::note(format!("note: the page was recorded without {}", plain(&hosts)));
    }
    let present = runners_for(lab, selection, &capture)?;
    let (is_named, missing_runners) = (!selection.runners.is_empty(), &present.missing);
    let decides = |runner: &&dyn Runner| is_named || runner.target().evidence != Evidence::Model;
    let (runners, model): (Vec<_>, Vec<_>) = present.all().into_iter().partition(decides);
    let (runners, model) = (&runners, model.first().copied());
    let request = Request { capture: &capture, folder, only: None, runners, model, threshold };
    let found = &replay(lab, request);
    let evidence = require_evidence(found, runners, is_named);
    let text = || report::text(found, folder, missing_runners, evidence.is_ok());
    output::answer(&Answer { found, missing_runners }, text)?;
    if let Some(path) = out.map(|out| out.join(PAGE)) {
        let incomplete = evidence.as_ref().err().map(ToString::to_string);
        let page = report::page(found, &capture.page, missing_runners, incomplete.as_deref());
        write_atomically(&path, page.context("cannot draw the page")?.as_bytes())?;
        output::note(format!("Wrote {}", path.display()));
    }
    if found.differences.is_empty() {
        evidence.map(|()| Status::AsExpected)
    } else {
        Ok(Status::Findings)
    }
}
