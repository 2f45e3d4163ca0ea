//! Scores predictions against what FXC took.

use serde::{Deserialize, Serialize};

use super::{Outcome, Prediction, Run, rounded};

/// Quicker shaders are not scored. Nobody waits for them, and they are most of any corpus.
pub(super) const SCORED_SECONDS: f64 = 0.1;

/// How well predictions match the runs that took over 0.1 s.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// The shaders. One on which FXC was stopped counts only if that shows a miss.
    pub shaders: usize,
    /// Those predicted within a factor of two.
    pub within_2x: usize,
    /// Those whose time is in the predicted range.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_range: Option<usize>,
    /// The largest factor between a prediction and its measurement.
    pub worst_factor: f64,
    /// Spearman's rank correlation.
    pub rank_correlation: f64,
}

impl Accuracy {
    /// Scores each prediction against its run.
    pub fn of<'a>(pairs: impl IntoIterator<Item = (Prediction, &'a Run)>) -> Self {
        let is_scored = |(predicted, run): &(Prediction, &Run)| match run.outcome {
            Outcome::Compiled => run.seconds > SCORED_SECONDS,
            Outcome::Stopped => run.seconds > 2.0 * predicted.seconds,
            Outcome::Refused => false,
        };
        let scored = pairs.into_iter().filter(is_scored);
        let pairs: Vec<_> = scored.map(|(predicted, run)| (predicted, run.seconds)).collect();
        let (predicted, measured): (Vec<f64>, Vec<f64>) =
            pairs.iter().map(|(predicted, measured)| (predicted.seconds, measured)).unzip();
        let factors = || predicted.iter().zip(&measured).map(|(a, b)| (a / b).max(b / a));
        let in_range = pairs.iter().filter(|(it, measured)| (it.low..=it.high).contains(measured));
        let (x, y) = (centred_ranks(&predicted), centred_ranks(&measured));
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let scale = (dot(&x, &x) * dot(&y, &y)).sqrt().max(f64::MIN_POSITIVE);
        Self {
            shaders: pairs.len(),
            within_2x: factors().filter(|factor| *factor <= 2.0).count(),
            in_range: Some(in_range.count()),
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
