//! Reads any file that holds results.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fp64_lab_page::Recording;
use fp64_lab_results::{Error, Results};
use rayon::prelude::*;

use crate::lab::Lab;
use crate::page::judge_recording;

/// Reads a run's `results.json`, or judges the raw results that a page saved.
pub fn load(lab: &Lab, path: &Path) -> Result<Results> {
    Results::load(path).or_else(|refusal| load_recording(lab, path, refusal))
}

/// The same for several files, keeping only what `keep` makes of each.
pub fn load_each<Kept: Send>(
    lab: &Lab,
    paths: &[PathBuf],
    keep: impl Fn(&Path, Results) -> Kept + Sync,
) -> Result<Vec<Kept>> {
    let parsed: Vec<_> =
        paths.par_iter().map(|path| Ok(keep(path, Results::load(path)?))).collect();
    // Judging a recording takes every core and much memory, so those go one at a time.
    let or_recording = |(path, parsed): (&PathBuf, Result<Kept, Error>)| {
        parsed.or_else(|refusal| Ok(keep(path, load_recording(lab, path, refusal)?)))
    };
    paths.iter().zip(parsed).map(or_recording).collect()
}

/// Judges a file that was refused as results, or repeats the `refusal` if no page saved it either.
fn load_recording(lab: &Lab, path: &Path, refusal: Error) -> Result<Results> {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let recording = Recording::parse(text.trim_start_matches('\u{feff}')).ok_or(refusal)?;
    let judged = recording.map_err(Into::into).and_then(|saved| judge_recording(lab, &saved));
    judged.with_context(|| format!("cannot use {}", path.display()))
}
