//! The one judge: it turns what a trial's oracle says of each case into a cell.

use fp64_lab_flavors::Flavor;
use fp64_lab_probes::{
    Cases, Claim, Format, Judgement, RelativeTo, Subnormals, Tally, Unjudged, digest,
};
use fp64_lab_results::{Cause, Cell, Evidence, Sample, Target, Verdict};

/// Why a probe of several functions does not cover a flavor.
pub const HAS_NONE: &str = "the flavor has none of these functions";
/// What to do about a sum that is accurate only beside its operands.
const SLOPPY: &str = "it passes with relative_to = \"operands\"";
/// The most samples that a failing cell keeps.
pub const SAMPLES: usize = 3;

/// Judges one flavor's answers on one target.
pub struct Judge<'a> {
    pub flavor: &'a Flavor,
    /// What the flavor promises there.
    pub claim: Claim,
    target: String,
}

impl<'a> Judge<'a> {
    pub fn new(flavor: &'a Flavor, target: &Target) -> Self {
        // WGSL lets a device flush subnormals, so only the reference is held to gradual underflow.
        let is_reference = target.evidence == Evidence::Reference;
        let subnormals = if is_reference { Subnormals::Kept } else { Subnormals::MayFlush };
        Self { flavor, claim: flavor.claim(subnormals), target: target.id() }
    }

    /// The cell of an oracle that calls each case right or wrong. It shows the first wrong ones.
    pub fn check<T>(
        &self,
        probe: &str,
        verdicts: impl IntoIterator<Item = (T, bool)>,
        results: impl IntoIterator<Item = u32>,
        most_samples: usize,
        describe: impl Fn(&T) -> Sample,
    ) -> Cell {
        let mut tally = Tally::keeping(most_samples);
        verdicts.into_iter().for_each(|(case, passed)| tally.check(case, passed));
        self.cell(probe, tally.judgement(describe), results)
    }

    /// The cell of an oracle that also gives each case's relative error. It shows the worst
    /// failures, or else the worst pass.
    pub fn grade<T>(
        &self,
        probe: &str,
        grades: impl IntoIterator<Item = (T, bool, f64)>,
        results: impl IntoIterator<Item = u32>,
        describe: impl Fn(&T) -> Sample,
    ) -> Cell {
        let mut tally = Tally::keeping(SAMPLES);
        grades.into_iter().for_each(|(case, passed, error)| tally.grade(case, passed, error));
        let mut judgement = tally.judgement(describe);
        judgement.worst.truncate(judgement.failed.max(1));
        Cell { bits: Some(tenths(judgement.bits)), ..self.cell(probe, judgement, results) }
    }

    /// The cell of a probe whose oracle is exact arithmetic. Its results start `words` and lie
    /// `stride` apart.
    pub fn accuracy(&self, probe: &str, cases: &Cases, words: &[u32], stride: usize) -> Cell {
        let result = |case: usize| [words[case * stride], words[case * stride + 1]];
        let found = cases.judge(&self.claim, result);
        let Judgement { judged, failed, unjudged, bits, .. } = found;
        if judged == 0 {
            let why = why_unjudged(unjudged);
            let worst = vec![sample(cases, 0, result(0), why.to_owned())];
            return Cell { worst, ..self.unjudged(probe, why) };
        }
        let is_control = self.flavor.spec.control;
        let shown = if found.passed() || is_control { 1 } else { SAMPLES };
        // Only the reference speaks for the library itself. Elsewhere a compiler may be at fault.
        let is_sloppy = failed > 0 && !is_control && self.claim.subnormals == Subnormals::Kept && {
            let looser = Claim { relative_to: RelativeTo::Operands, ..self.claim.clone() };
            self.claim.contract.is_none()
                && cases.format() == Format::DoubleSingle
                && cases.judge(&looser, result).passed()
        };
        let worst = found.worst.iter().take(shown).map(|worst| Sample {
            error: finite(worst.error),
            tolerance: finite(worst.tolerance),
            ..sample(cases, worst.case, worst.got, worst.reason.to_string())
        });
        let judgement = Judgement { judged, failed, unjudged, bits, worst: worst.collect() };
        Cell {
            bits: Some(tenths(bits)),
            message: is_sloppy.then(|| SLOPPY.to_owned()),
            must_fail: is_control && cases.exposes_f32(self.claim.subnormals),
            ..self.cell(probe, judgement, (0..cases.len()).flat_map(result))
        }
    }

    /// A cell for a probe that does not apply to the flavor.
    pub fn not_covered(&self, probe: &str, why: &str) -> Cell {
        self.unjudged(probe, &format!("not covered: {why}"))
    }

    /// A cell for a probe of which no case can be called wrong.
    pub fn unjudged(&self, probe: &str, why: &str) -> Cell {
        Cell::without_answer([&self.flavor.name, probe, &self.target], Cause::NotCovered, why)
    }

    /// One cell that fails if any part does. Its samples are named for the parts that they come from.
    pub fn merge(&self, probe: &str, mut parts: Vec<(String, Cell)>) -> Cell {
        let results: String = parts.iter().filter_map(|(_, cell)| cell.digest.as_deref()).collect();
        parts.retain(|(_, cell)| cell.judged > 0);
        parts.sort_by_key(|(_, cell)| {
            (cell.failed == 0, cell.bits.map(|bits| (bits * 10.0) as u32))
        });
        let Some((culprit, worst)) = parts.first() else {
            return self.not_covered(probe, HAS_NONE);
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

    /// It passes if some cases were judged and none failed.
    fn cell(
        &self,
        probe: &str,
        judgement: Judgement<Sample>,
        results: impl IntoIterator<Item = u32>,
    ) -> Cell {
        Cell {
            verdict: if judgement.passed() { Verdict::Pass } else { Verdict::Fail },
            judged: judgement.judged,
            failed: judgement.failed,
            cause: None,
            message: None,
            digest: Some(digest(results)),
            worst: judgement.worst,
            ..self.unjudged(probe, "")
        }
    }
}

/// A number, if JSON can hold it.
pub fn finite(number: f64) -> Option<f64> {
    number.is_finite().then_some(number)
}

/// Bits as a cell holds them: rounded down to tenths, so that none is overstated.
fn tenths(bits: f64) -> f64 {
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
        Unjudged { outside_domain: 1.., .. } => {
            "not covered: an operand is outside the domain that the flavor claims"
        }
        Unjudged { undefined: 1.., .. } => "not judged: there is no exact result",
        _ => "not judged: an error within the flavor's claim could change the result entirely",
    }
}
