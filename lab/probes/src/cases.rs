//! A probe's inputs as they are represented, with the exact value of every step.

use std::borrow::Cow;

use crate::ball::two_sum;
use crate::bounds::Underflow;
use crate::{Claim, Demand, Expr, Format, Step, Subnormals, digest};

/// A probe's inputs and exact results. One serves every flavor and runner of its format.
#[derive(Clone, Debug)]
pub struct Cases {
    pub(crate) expr: Expr,
    pub(crate) format: Format,
    pub(crate) demands: Vec<Demand>,
    pub(crate) words: Vec<u32>,
    /// Each step's nearest double in each case, or NaN in a case that has no result. The last is
    /// the result's, so an expression that is only an input has one too.
    pub(crate) steps: Vec<Vec<f64>>,
    /// For each step that jumps, how far each case is from the jump.
    pub(crate) margins: Vec<Vec<f64>>,
    /// What the result's nearest double leaves out.
    pub(crate) tails: Vec<f64>,
    /// A bound on the error of each tail.
    pub(crate) radii: Vec<Radius>,
    /// What each error is measured against, unless that is the result itself.
    pub(crate) scales: Option<Vec<f64>>,
    /// The span of all inputs and steps.
    pub(crate) span: Span,
    /// Whether any input has a word that a device may flush.
    pub(crate) has_subnormals: bool,
}

impl Cases {
    /// How many cases there are.
    #[expect(clippy::len_without_is_empty, reason = "a probe has at least one case")]
    pub fn len(&self) -> usize {
        self.words.len() / (2 * self.expr.inputs().len())
    }

    /// How the words are to be read.
    pub fn format(&self) -> Format {
        self.format
    }

    /// A case's input: two words for each slot.
    pub fn words(&self, case: usize) -> &[u32] {
        let stride = 2 * self.expr.inputs().len();
        &self.words[case * stride..][..stride]
    }

    /// Each case's input in turn.
    pub fn lanes(&self) -> impl Iterator<Item = &[u32]> {
        self.words.chunks_exact(2 * self.expr.inputs().len())
    }

    /// The double nearest to a case's exact result, or NaN where it has none.
    pub fn expected(&self, case: usize) -> f64 {
        self.results()[case]
    }

    /// Each variable's name, with text that gives exactly its words in this case.
    pub fn inputs(&self, case: usize) -> Vec<(String, String)> {
        let slots = self.expr.inputs().iter().zip(self.words(case).as_chunks().0);
        slots
            .filter_map(|(input, words)| Some((input.name()?.to_owned(), self.format.text(*words))))
            .collect()
    }

    /// The [`digest`] of all the input words.
    pub fn digest(&self) -> String {
        digest(self.words.iter().copied())
    }

    pub(crate) fn results(&self) -> &[f64] {
        &self.steps[self.steps.len() - 1]
    }

    /// The double nearest to an input or a step, and for an input what that leaves out.
    pub(crate) fn value(&self, case: usize, node: usize) -> [f64; 2] {
        match self.words(case).as_chunks().0.get(node) {
            Some(words) => {
                let [high, low] = self.format.terms(*words);
                two_sum(high, low).into()
            }
            None => [self.steps[node - self.expr.inputs().len()][case], 0.0],
        }
    }

    /// Values whose magnitudes the errors are measured against.
    ///
    /// Those of a longer expression allow for cancellation under any claim.
    pub(crate) fn scales(&self, claim: &Claim) -> Cow<'_, [f64]> {
        match self.expr.steps() {
            [step] if claim.is_relative_to_operands(step.op) => {
                let [a, b, _] = self.expr.operand_nodes(step);
                let size = |words: &[u32], slot: usize| {
                    self.format.decode([words[2 * slot], words[2 * slot + 1]]).abs()
                };
                self.lanes().map(|words| size(words, a) + size(words, b)).collect()
            }
            [step] if step.op.is_function() => {
                (0..self.len()).map(|case| self.function_scale(claim, step, case)).collect()
            }
            _ => self.scales.as_deref().unwrap_or(self.results()).into(),
        }
    }

    /// The result's magnitude, or the larger one whose relative error would cover what else the
    /// claim allows: an absolute term, and the loss of a small operand's words where they flush.
    ///
    /// An absolute term adds 1 at most. A loose one would otherwise show an `f32` as 53 bits.
    fn function_scale(&self, claim: &Claim, step: &Step, case: usize) -> f64 {
        let (op, result) = (step.op, self.expected(case));
        let scale = result.abs() + (claim.absolute_error(op) / claim.relative_error(op)).min(1.0);
        if claim.subnormals == Subnormals::Kept {
            return scale;
        }
        let taper = Underflow::new(self.format, claim.subnormals).taper;
        let operands = self.expr.operand_nodes(step).map(|node| self.value(case, node)[0]);
        let slopes = operands.into_iter().zip(op.slopes(operands, result));
        let small = slopes.filter(|(operand, _)| *operand != 0.0 && operand.abs() < taper);
        small.map(|(_, slope)| taper * slope.abs()).fold(scale, f64::max)
    }

    /// The span of one case's inputs and steps.
    pub(crate) fn span_of(&self, case: usize) -> Span {
        let inputs = self.words(case).as_chunks().0.iter().map(|words| self.format.decode(*words));
        Span::EMPTY.with(inputs).with(self.steps.iter().map(|column| column[case]))
    }
}

/// A bound on an error, as the top 16 bits of a double. One that is a little wide only sends a
/// case to big numbers a little sooner.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Radius(u16);

impl Radius {
    const DROPPED_BITS: u32 = u64::BITS - u16::BITS;

    #[inline]
    pub(crate) fn at_least(radius: f64) -> Self {
        Self(radius.to_bits().div_ceil(1 << Self::DROPPED_BITS) as u16)
    }

    #[inline]
    pub(crate) fn get(self) -> f64 {
        f64::from_bits(u64::from(self.0) << Self::DROPPED_BITS)
    }
}

/// The least and greatest of some magnitudes, leaving out zeros and NaN. It holds their bits,
/// which order as they do and which vector loops can compare.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    least: u64,
    most: u64,
}

impl Span {
    pub(crate) const EMPTY: Self = Self { least: f64::INFINITY.to_bits(), most: 0 };

    #[inline(always)]
    pub(crate) fn with(mut self, values: impl Iterator<Item = f64>) -> Self {
        for value in values {
            let (bits, counts) = (value.abs().to_bits(), value.abs() > 0.0);
            self.least = self.least.min(if counts { bits } else { Self::EMPTY.least });
            self.most = self.most.max(if counts { bits } else { Self::EMPTY.most });
        }
        self
    }

    pub(crate) fn is_within(self, (least, most): (f64, f64)) -> bool {
        least <= f64::from_bits(self.least) && f64::from_bits(self.most) <= most
    }
}

/// How much of a value is lost if its subnormal terms are read as zero.
#[inline]
pub(crate) fn flushable([high, low]: [f64; 2], smallest_normal: f64) -> f64 {
    let lost = |term: f64| if term.abs() < smallest_normal { term.abs() } else { 0.0 };
    lost(high) + lost(low)
}
