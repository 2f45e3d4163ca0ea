//! Holds raw result words against exact results, within the tolerances that a claim gives.

use std::borrow::Cow;
use std::ops::Range;

use multiversion::multiversion;

use crate::arithmetic::Real;
use crate::ball::two_sum;
use crate::block::{BLOCK, blocks};
use crate::bounds::Underflow;
use crate::cases::Radius;
use crate::exact::{Evaluation, Exact};
use crate::number::{power_of_two, rounded_to_odd};
use crate::tally::{Rank, Tally};
use crate::tolerance::Tolerances;
use crate::{Cases, Claim, Demand, Format, Judgement, Reason, Sample, Unjudged};

const SAMPLES: usize = 3;
/// The largest low word as a share of its high word: 8 to 16 ulps, where normalised is half of one.
const MAX_OVERLAP: f64 = power_of_two(-20);

impl Cases {
    /// Judges the two result words that `outputs` gives for each case.
    pub fn judge(&self, claim: &Claim, mut outputs: impl FnMut(usize) -> [u32; 2]) -> Judgement {
        let mut judge = Judge::new(self, claim);
        let mut tolerances = Tolerances::new(self, claim);
        let mut got = [[0; 2]; BLOCK];
        for block in blocks(self.len()) {
            for (got, case) in got.iter_mut().zip(block.clone()) {
                *got = outputs(case);
            }
            judge_block(&mut judge, &mut tolerances, block, &got);
        }
        judge.finish()
    }

    /// The greatest distance of a judged case from its exact result, or infinity for a NaN.
    pub fn greatest_error(&self, claim: &Claim, outputs: impl Fn(usize) -> [u32; 2]) -> f64 {
        let (judge, tolerances) = (Judge::new(self, claim), self.criteria(claim).tolerances);
        let judged = tolerances.into_iter().enumerate().filter(|(_, bound)| !bound.is_nan());
        judged.map(|(case, bound)| judge.decide(case, outputs(case), bound).0).fold(0.0, f64::max)
    }

    /// What [`Cases::judge`] asks of each result, for a reader that cannot call it.
    pub fn criteria(&self, claim: &Claim) -> Criteria<'_> {
        let judge = Judge::new(self, claim);
        let mut bounds = Tolerances::new(self, claim);
        let mut tolerances = Vec::with_capacity(self.len());
        for block in blocks(self.len()) {
            tolerances.extend(bounds.of(block));
        }
        for (case, tolerance) in tolerances.iter_mut().enumerate() {
            if !judge.is_in_range(case) || self.expected(case).is_nan() {
                *tolerance = f64::NAN;
            }
        }
        let high_term = |case| judge.due_high_term(case).unwrap_or(f64::NAN);
        Criteria {
            expected: self.results(),
            tails: &self.tails,
            tolerances,
            scales: judge.scales.iter().map(|scale| judge.clamp(*scale)).collect(),
            high_terms: (0..self.len()).map(high_term).collect(),
            positive_zero: self.demands.contains(&Demand::PositiveZero),
            overlap: [MAX_OVERLAP, judge.underflow.product],
        }
    }
}

/// What a claim asks of each case's result.
#[derive(Clone, Debug)]
pub struct Criteria<'a> {
    /// The double nearest to each exact result.
    pub expected: &'a [f64],
    /// What each of those leaves out.
    pub tails: &'a [f64],
    /// The greatest distance from each exact result, or NaN for a case that is not judged.
    pub tolerances: Vec<f64>,
    /// The positive magnitude against which each error counts as bits lost.
    pub scales: Vec<f64>,
    /// The high term that each result must have, or NaN where any will do.
    pub high_terms: Vec<f64>,
    /// Whether an exact zero must come back as +0.
    pub positive_zero: bool,
    /// The largest low term: the first as a share of its high term, plus the second.
    pub overlap: [f64; 2],
}

/// Everything that this inlines is compiled for each instruction set.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn judge_block(
    judge: &mut Judge<'_>,
    tolerances: &mut Tolerances<'_>,
    block: Range<usize>,
    got: &[[u32; 2]],
) {
    judge.block(block.clone(), got, tolerances.of(block));
}

/// A case, with what came back for it.
struct Answer {
    case: usize,
    got: [u32; 2],
    tolerance: f64,
}

struct Judge<'a> {
    cases: &'a Cases,
    claim: &'a Claim,
    scales: Cow<'a, [f64]>,
    underflow: Underflow,
    range: (f64, f64),
    tally: Tally<Answer>,
    unjudged: Unjudged,
}

impl<'a> Judge<'a> {
    fn new(cases: &'a Cases, claim: &'a Claim) -> Self {
        let (least, most) = claim.range.unwrap_or((0.0, f64::INFINITY));
        Self {
            cases,
            claim,
            scales: cases.scales(claim),
            underflow: Underflow::new(cases.format, claim.subnormals),
            range: (least, most.min(cases.format.largest())),
            tally: Tally::keeping(SAMPLES),
            unjudged: Unjudged::default(),
        }
    }

    /// Ranks and counts the plain cases in vector loops, and examines the rest one by one.
    #[inline(always)]
    fn block(&mut self, block: Range<usize>, got: &[[u32; 2]], tolerances: &[f64]) {
        let cases = self.cases;
        let ranks = &mut [Rank::UNDECIDED; BLOCK][..block.len()];
        if cases.demands.is_empty() && cases.span.is_within(self.range) {
            // With the format a constant, each loop has no branch.
            match cases.format {
                Format::DoubleSingle => {
                    self.rank(Format::DoubleSingle, block.start, got, tolerances, ranks)
                }
                Format::Binary64 => {
                    self.rank(Format::Binary64, block.start, got, tolerances, ranks)
                }
            }
            self.tally.count(ranks);
        }
        let mut bar = self.tally.bar();
        if ranks.iter().fold(false, |any, rank| any | (*rank >= bar)) {
            for (lane, case) in block.enumerate() {
                let (rank, got, tolerance) = (ranks[lane], got[lane], tolerances[lane]);
                if rank == Rank::UNDECIDED {
                    self.examine(case, got, tolerance);
                } else if rank >= bar {
                    self.tally.offer(rank, Answer { case, got, tolerance });
                    bar = self.tally.bar();
                }
            }
        }
    }

    #[inline(always)]
    fn rank(
        &self,
        format: Format,
        start: usize,
        got: &[[u32; 2]],
        tolerances: &[f64],
        ranks: &mut [Rank],
    ) {
        let (cases, count) = (self.cases, ranks.len());
        let (results, scales) =
            (&cases.results()[start..][..count], &self.scales[start..][..count]);
        let (tails, radii) = (&cases.tails[start..][..count], &cases.radii[start..][..count]);
        let (got, tolerances) = (&got[..count], &tolerances[..count]);
        for lane in 0..count {
            let terms = format.terms(got[lane]);
            let (error, doubt) = distance(terms, results[lane], tails[lane], radii[lane]);
            let passed = (error + doubt <= tolerances[lane]) & self.is_normalised(terms);
            let failed = error - doubt > tolerances[lane];
            let rank = Rank::new(failed, self.relative(error, scales[lane]));
            ranks[lane] = if passed | failed { rank } else { Rank::UNDECIDED };
        }
    }

    /// Applies every rule to one case, and records it.
    fn examine(&mut self, case: usize, got: [u32; 2], tolerance: f64) {
        let cases = self.cases;
        if !self.is_in_range(case) {
            self.unjudged.out_of_range += 1;
        } else if cases.expected(case).is_nan() {
            self.unjudged.undefined += 1;
        } else if cases.leaves_domain(self.claim, case) {
            self.unjudged.outside_domain += 1;
        } else if tolerance.is_nan() {
            self.unjudged.unstable += 1;
        } else {
            let (error, reason) = self.decide(case, got, tolerance);
            let relative = self.relative(error, self.scales[case]);
            self.tally.grade(Answer { case, got, tolerance }, !reason.is_failure(), relative);
        }
    }

    fn decide(&self, case: usize, got: [u32; 2], tolerance: f64) -> (f64, Reason) {
        let cases = self.cases;
        let terms = cases.format.terms(got);
        if !terms.iter().all(|term| term.is_finite()) {
            return (f64::INFINITY, Reason::NotFinite);
        }
        let expected = cases.expected(case);
        let (error, within) = match distance(terms, expected, cases.tails[case], cases.radii[case])
        {
            (error, doubt) if error + doubt <= tolerance => (error, true),
            (error, doubt) if error - doubt > tolerance => (error, false),
            _ => self.compare_exactly(case, terms, tolerance).unwrap_or((f64::INFINITY, false)),
        };
        let reason = if !within {
            Reason::BeyondTolerance
        } else if !self.is_normalised(terms) {
            Reason::NotNormalised
        } else if self.due_high_term(case).is_some_and(|due| terms[0] != due) {
            Reason::Misrounded
        } else if cases.demands.contains(&Demand::PositiveZero)
            && expected == 0.0
            && terms[0] == 0.0
            && terms[0].is_sign_negative()
        {
            Reason::NegativeZero
        } else {
            Reason::WithinTolerance
        };
        (error, reason)
    }

    /// The error, and whether it is within tolerance, by big numbers.
    fn compare_exactly(&self, case: usize, terms: [f64; 2], tolerance: f64) -> Option<(f64, bool)> {
        let cases = self.cases;
        let exact = Evaluation::of(&cases.expr, cases.format, cases.words(case))?;
        let error = Exact::from_terms(terms)?.sub(exact.result())?.abs();
        let excess = error.sub(&Exact::from_double(tolerance)?)?;
        Some((error.nearest(), excess.sign().is_le()))
    }

    /// The high term that a case must have, if the probe demands one.
    fn due_high_term(&self, case: usize) -> Option<f64> {
        let (cases, expected) = (self.cases, self.cases.expected(case));
        (cases.demands.contains(&Demand::RoundedHighWord) && expected.abs() >= self.underflow.taper)
            .then(|| match cases.format {
                Format::DoubleSingle => (rounded_to_odd(expected, cases.tails[case]) as f32).into(),
                Format::Binary64 => expected,
            })
    }

    fn is_in_range(&self, case: usize) -> bool {
        self.cases.span_of(case).is_within(self.range)
    }

    #[inline]
    fn is_normalised(&self, [high, low]: [f64; 2]) -> bool {
        low.abs() <= MAX_OVERLAP * high.abs() + self.underflow.product
    }

    #[inline]
    fn relative(&self, error: f64, scale: f64) -> f64 {
        error / self.clamp(scale)
    }

    #[inline]
    fn clamp(&self, scale: f64) -> f64 {
        scale.abs().max(self.underflow.taper).min(f64::MAX)
    }

    fn finish(self) -> Judgement {
        let judgement = self.tally.judgement(|&Answer { case, got, tolerance }| {
            let (error, reason) = self.decide(case, got, tolerance);
            Sample {
                case,
                inputs: self.cases.inputs(case),
                expected: self.cases.expected(case),
                got,
                value: self.cases.format.decode(got),
                error,
                tolerance,
                bits: Rank::new(false, self.relative(error, self.scales[case])).bits(),
                reason,
            }
        });
        Judgement { unjudged: self.unjudged, ..judgement }
    }
}

/// How far a result is from the exact value, and a bound on the error of that figure.
#[inline]
fn distance([high, low]: [f64; 2], expected: f64, tail: f64, radius: Radius) -> (f64, f64) {
    let (sum, rest) = two_sum(high, low);
    let (coarse, fine) = (sum - expected, rest - tail);
    ((coarse + fine).abs(), radius.get() + (coarse.abs() + fine.abs()) * power_of_two(-50))
}
