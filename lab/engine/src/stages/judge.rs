//! Turns a runner's raw words into a cell.

use fp64_lab_flavors::Flavor;
use fp64_lab_probes::{Cases, Unjudged, digest};
use fp64_lab_results::{Cause, Cell, Sample, Target, Verdict};

use crate::trials::subnormals;

/// Why a probe of several functions does not cover a flavor.
pub const HAS_NONE: &str = "the flavor has none of these functions";
/// The most samples that a failing cell keeps.
pub const SAMPLES: usize = 3;

/// Judges a probe's results, which start `words` and lie `stride` apart.
pub fn judge(
    flavor: &Flavor,
    probe: &str,
    cases: &Cases,
    target: &Target,
    words: &[u32],
    stride: usize,
) -> Cell {
    let result = |case: usize| [words[case * stride], words[case * stride + 1]];
    let (subnormals, id) = (subnormals(target), target.id());
    let names = [&flavor.name, probe, &id];
    let judgement = cases.judge(&flavor.claim(subnormals), result);
    if judgement.judged == 0 {
        let why = why_unjudged(judgement.unjudged);
        let cell = Cell::without_answer(names, Cause::NotCovered, why);
        return Cell { worst: vec![sample(cases, 0, result(0), why.to_owned())], ..cell };
    }
    let shown = if judgement.passed() || flavor.spec.control { 1 } else { SAMPLES };
    let worst = judgement.worst.iter().take(shown).map(|worst| Sample {
        error: finite(worst.error),
        tolerance: finite(worst.tolerance),
        ..sample(cases, worst.case, worst.got, worst.reason.to_string())
    });
    Cell {
        bits: Some(tenths(judgement.bits)),
        must_fail: flavor.spec.control && cases.exposes_f32(subnormals),
        worst: worst.collect(),
        ..tallied(names, judgement.judged, judgement.failed, (0..cases.len()).flat_map(result))
    }
}

/// A cell for some judged cases and the words of their results. It passes if none failed.
pub fn tallied(
    names: [&str; 3],
    judged: usize,
    failed: usize,
    results: impl IntoIterator<Item = u32>,
) -> Cell {
    Cell {
        verdict: if judged > 0 && failed == 0 { Verdict::Pass } else { Verdict::Fail },
        judged,
        failed,
        cause: None,
        message: None,
        digest: Some(digest(results)),
        ..not_covered(names, "")
    }
}

/// A cell for a probe that does not apply to a flavor.
pub fn not_covered(names: [&str; 3], why: &str) -> Cell {
    Cell::without_answer(names, Cause::NotCovered, format!("not covered: {why}"))
}

/// One cell that fails if any part does. Its samples are named for the parts that they come from.
pub fn merge(names: [&str; 3], mut parts: Vec<(String, Cell)>) -> Cell {
    let results: String = parts.iter().filter_map(|(_, cell)| cell.digest.as_deref()).collect();
    parts.retain(|(_, cell)| cell.judged > 0);
    parts.sort_by_key(|(_, cell)| (cell.failed == 0, cell.bits.map(|bits| (bits * 10.0) as u32)));
    let Some((culprit, worst)) = parts.first() else {
        return not_covered(names, HAS_NONE);
    };
    let cells = || parts.iter().map(|(_, cell)| cell);
    let failing = cells().filter(|cell| cell.verdict == Verdict::Fail).count();
    let samples = parts.iter().take(failing.clamp(1, SAMPLES)).filter_map(|(part, cell)| {
        let sample = cell.worst.first()?;
        Some(Sample { reason: format!("{part}: {}", sample.reason), ..sample.clone() })
    });
    let judged = cells().map(|cell| cell.judged).sum();
    let failed = cells().map(|cell| cell.failed).sum();
    let outcome = || format!("fails {failed} of {judged} cases, first in `{culprit}`");
    Cell {
        message: (failed > 0 && worst.bits.is_none()).then(outcome),
        bits: cells().filter_map(|cell| cell.bits).reduce(f64::min),
        judged,
        failed,
        digest: Some(digest(results.bytes().map(u32::from))),
        must_fail: cells().any(|cell| cell.must_fail),
        worst: samples.collect(),
        ..worst.clone()
    }
}

/// A number, if JSON can hold it.
pub fn finite(number: f64) -> Option<f64> {
    number.is_finite().then_some(number)
}

/// Bits as a cell holds them: rounded down to tenths, so that none is overstated.
pub fn tenths(bits: f64) -> f64 {
    (bits * 10.0).floor() / 10.0
}

/// One case and the words that came back for it.
pub fn sample(cases: &Cases, case: usize, got: [u32; 2], reason: String) -> Sample {
    Sample {
        inputs: cases.inputs(case).iter().map(|(name, value)| format!("{name}={value}")).collect(),
        expected: finite(cases.expected(case)),
        got: cases.format().text(got),
        value: finite(cases.format().decode(got)),
        error: None,
        tolerance: None,
        reason,
    }
}

fn why_unjudged(unjudged: Unjudged) -> &'static str {
    match unjudged {
        Unjudged { out_of_range: 1.., .. } => {
            "not covered: the values are outside the flavor's range"
        }
        Unjudged { undefined: 1.., .. } => "not judged: there is no exact result",
        _ => "not judged: an error within the flavor's claim could change the result entirely",
    }
}
