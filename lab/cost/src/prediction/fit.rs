//! Fits the weights to timed shaders, and scores them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::specimen::Origin;
use super::{CeilingPoint, Model, Term, predict, rounded};
use crate::{Cost, Error};

/// Enough for every weight to settle to the digits that are kept.
const ROUNDS: usize = 5_000;
/// Each round moves a weight's logarithm by this much of its scaled gradient.
const STEP: f64 = 0.5;
/// A term that adds less than this to every prediction is dropped.
const NEGLIGIBLE_SECONDS: f64 = 1e-6;

/// One real run of FXC.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The shader's name in the corpus.
    pub name: String,
    /// What kind of shader it is.
    pub origin: Origin,
    /// Whether the fit must not see it.
    pub held_out: bool,
    /// A hash of the HLSL, by which a later calibration knows that the timing still holds.
    pub digest: String,
    /// The CPU time that FXC took.
    pub seconds: f64,
    /// The instruction slots in its output, unless it was stopped at the time limit.
    pub slots: Option<u64>,
    /// The temporary registers in its output.
    pub temporaries: Option<u64>,
    /// The HLSL's static counts.
    pub cost: Cost,
}

impl Sample {
    fn finished(&self) -> bool {
        self.slots.is_some()
    }
}

/// How well predictions match the runs that finished.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// The shaders.
    pub shaders: usize,
    /// Those predicted within a factor of two.
    pub within_2x: usize,
    /// The largest factor between a prediction and its measurement.
    pub worst_factor: f64,
    /// Spearman's rank correlation.
    pub rank_correlation: f64,
}

impl Model {
    /// Fits a model to the samples that are not held out, and scores it on both kinds.
    pub fn fit(timed_on: String, samples: &[Sample]) -> Result<Self, Error> {
        let usable = samples.iter().filter(|sample| sample.finished() && sample.seconds > 0.0);
        let (held_out, fitted): (Vec<_>, Vec<_>) = usable.partition(|sample| sample.held_out);
        if fitted.len() < Term::VARIANTS.len() || held_out.len() < 2 {
            return Err(Error::TooFewSamples);
        }
        let weights = weights(&fitted);
        let point = |sample: &Sample| {
            let Origin::TwoSums { library, calls } = sample.origin.clone() else { return None };
            Some(CeilingPoint {
                library,
                calls,
                inlined_size: sample.cost.unrolled.size(),
                measured_seconds: rounded(sample.seconds),
                finished: sample.finished(),
                predicted_seconds: predict(&weights, &sample.cost),
            })
        };
        let mut ceiling: Vec<_> = samples.iter().filter_map(point).collect();
        ceiling.sort_by(|a, b| (&a.library, a.calls).cmp(&(&b.library, b.calls)));
        let [fitted, held_out] = [fitted, held_out].map(|samples| {
            let pair = |sample: &&Sample| (predict(&weights, &sample.cost), sample.seconds);
            Accuracy::of(&samples.iter().map(pair).collect::<Vec<_>>())
        });
        Ok(Self { timed_on, weights, fitted, held_out, ceiling })
    }
}

/// Least squares on the logarithm of time, by descent on the logarithm of each weight.
fn weights(samples: &[&Sample]) -> BTreeMap<Term, f64> {
    let values = |sample: &&Sample| Term::VARIANTS.iter().map(|t| t.value(&sample.cost)).collect();
    let rows: Vec<Vec<f64>> = samples.iter().map(values).collect();
    let largest = |term| rows.iter().map(|row: &Vec<f64>| row[term]).fold(1.0, f64::max);
    let mut weights: Vec<f64> = (0..Term::VARIANTS.len()).map(|term| 1.0 / largest(term)).collect();
    for _ in 0..ROUNDS {
        // For each term, its share of each prediction, and that share times the error.
        let mut sums = vec![(f64::MIN_POSITIVE, 0.0); weights.len()];
        for (row, sample) in rows.iter().zip(samples) {
            let parts = || row.iter().zip(&weights).map(|(value, weight)| value * weight);
            let predicted: f64 = parts().sum();
            let error = (sample.seconds / predicted).ln();
            for ((shares, errors), part) in sums.iter_mut().zip(parts()) {
                *shares += part / predicted;
                *errors += part / predicted * error;
            }
        }
        for (weight, (shares, errors)) in weights.iter_mut().zip(sums) {
            *weight *= (STEP * errors / shares).exp();
        }
    }
    let matters = |(term, weight): &(usize, f64)| weight * largest(*term) > NEGLIGIBLE_SECONDS;
    let kept = weights.into_iter().enumerate().filter(matters);
    kept.map(|(term, weight)| (Term::VARIANTS[term], rounded(weight))).collect()
}

impl Accuracy {
    /// Scores pairs of a predicted and a measured time.
    pub fn of(pairs: &[(f64, f64)]) -> Self {
        let factors = || pairs.iter().map(|(a, b)| (a / b).max(b / a));
        let (predicted, measured): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
        let (x, y) = (centred_ranks(&predicted), centred_ranks(&measured));
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let scale = (dot(&x, &x) * dot(&y, &y)).sqrt().max(f64::MIN_POSITIVE);
        Self {
            shaders: pairs.len(),
            within_2x: factors().filter(|factor| *factor <= 2.0).count(),
            worst_factor: rounded(factors().fold(1.0, f64::max)),
            rank_correlation: rounded(dot(&x, &y) / scale),
        }
    }
}

/// Twice each value's distance from the middle rank. Ties share a rank.
fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let rank = |value: &f64| {
        let signs = values.iter().map(|other| f64::from(value > other) - f64::from(value < other));
        signs.sum()
    };
    values.iter().map(rank).collect()
}
