//! The runners that replay a capture, and whether they showed enough for a verdict.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use fp64_lab_capture::{Api, Capture};
use fp64_lab_results::{Evidence, Replay, Target, Verdict};
use fp64_lab_runners::{Runner, RunnerName, Selector};
use strum::VariantArray;

use super::was_tried;
use crate::lab::{Lab, Runners};
use crate::selection::Selection;

/// Whether a runner stands for some way in which an API's shaders reach a GPU.
fn serves(name: RunnerName, api: Api) -> bool {
    use RunnerName::*;
    match name {
        // It is the reference.
        Strict => false,
        FastMath | MslLlvm | Gl => true,
        AngleFxc | ChromiumWebgl2 => api != Api::Webgpu,
        _ => api == Api::Webgpu,
    }
}

/// A device's variant without its stage, and whether that is the vertex stage.
fn adapter(target: &Target) -> Option<((&str, &str), bool)> {
    let variant = target.variant.as_deref().filter(|_| target.evidence == Evidence::Device)?;
    let (adapter, stage) = variant.rsplit_once('-')?;
    Some(((&target.runner, adapter), stage == "vertex"))
}

/// Whether a target replays draws. A device runs the vertex stage, unless `among` lacks that.
pub(crate) fn suits(target: &Target, among: &[Target]) -> bool {
    match adapter(target) {
        Some((own, false)) => !among.iter().any(|other| adapter(other) == Some((own, true))),
        _ => target.evidence != Evidence::Reference,
    }
}

/// The runners that were named, or else those that serve the capture's APIs.
pub fn runners_for(lab: &Lab, selection: &Selection, capture: &Capture) -> Result<Runners> {
    let drawn = capture.draws.iter().filter_map(|draw| capture.program(&draw.program));
    let apis = Vec::from_iter(drawn.map(|program| program.api));
    let wanted = RunnerName::VARIANTS.iter().filter(|x| apis.iter().any(|api| serves(**x, *api)));
    let usual =
        lab.config.runners.clone().unwrap_or_else(|| wanted.map(|x| Selector::from(*x)).collect());
    let mut runners = lab.runners_or(selection, &usual)?;
    let targets = Vec::from_iter(runners.present.iter().map(|runner| runner.target().clone()));
    runners.present.retain(|runner| suits(runner.target(), &targets));
    Ok(runners)
}

/// Refuses to call a replay with no displacement a success, if what was asked for did not happen.
///
/// `each` says that every runner must have compared a vertex. Otherwise one real compiler must.
/// Either way each draw must have run somewhere, since any of them may be the one that jitters.
pub fn require_evidence(replay: &Replay, runners: &[&dyn Runner], each: bool) -> Result<()> {
    let has_compared = |name: &str| {
        let mut own =
            replay.checked.iter().filter(|row| row.runner.split(':').next() == Some(name));
        own.any(|row| row.compared > 0)
    };
    let targets = || runners.iter().map(|runner| runner.target());
    let ran = replay.checked.iter().filter(|row| was_tried(row));
    let ran = BTreeSet::from_iter(ran.flat_map(|row| &row.draws));
    if replay.draws == 0 {
        bail!("nothing was replayed: the capture has no draw");
    } else if runners.is_empty() && each {
        bail!(
            "nothing was replayed: `strict` is the reference, so name a runner to hold against it"
        );
    } else if runners.is_empty() {
        bail!("nothing was replayed on a real compiler; `fp64-lab runners` says how to get one");
    } else if replay.compared_draws == 0 {
        bail!("nothing was replayed: no runner placed a vertex that is in view");
    } else if let Some(row) = replay.checked.iter().find(|row| row.verdict == Verdict::Error) {
        bail!("the replay is incomplete: `{}` could not run {}", row.runner, row.file.display());
    } else if let Some(idle) = targets().find(|target| each && !has_compared(&target.runner)) {
        bail!("nothing was replayed on `{}`: it skipped every draw", idle.runner);
    } else if let Some(draw) = (0..replay.draws).find(|draw| !ran.contains(draw)) {
        bail!("the replay is incomplete: no runner ran draw {draw}, for the reason above");
    }
    Ok(())
}
