//! Fits the seconds that each unit of each term costs.

use std::collections::BTreeMap;

use strum::VariantArray;

use super::{Outcome, Sample, Term, rounded};

/// Enough for every weight to settle to the digits that are kept.
const ROUNDS: usize = 120;
/// An error of more than this factor pulls no harder than this one does, as in Huber's loss.
const ROBUST_FACTOR: f64 = 1.5;
/// Marquardt's damping, which keeps a round from overshooting where two terms are much alike.
const DAMPING: f64 = 0.02;
/// A term that is less than this part of every prediction is dropped.
const NEGLIGIBLE_SHARE: f64 = 0.01;

/// Minimises the error in the logarithm of time, by Gauss and Newton's method.
///
/// It moves the logarithm of each weight, so that none can turn negative.
pub(super) fn fit(samples: &[&Sample]) -> BTreeMap<String, f64> {
    let values = |sample: &&Sample| {
        Term::VARIANTS.iter().map(|t| t.value(sample.route, &sample.counts)).collect()
    };
    let rows: Vec<Vec<f64>> = samples.iter().map(values).collect();
    // Each term starts at the weight with which it would overstate no shader.
    let start = |term: usize| {
        let limits = rows.iter().zip(samples).map(|(row, sample)| sample.run.seconds / row[term]);
        limits.fold(1.0, f64::min)
    };
    let mut weights: Vec<f64> = (0..Term::VARIANTS.len()).map(start).collect();
    for _ in 0..ROUNDS {
        let steps = solve(normal_equations(&rows, samples, &weights));
        for (weight, step) in weights.iter_mut().zip(steps) {
            *weight *= step.clamp(-1.0, 1.0).exp();
        }
    }
    let matters =
        |term: &usize| rows.iter().any(|row| shares(row, &weights).0[*term] > NEGLIGIBLE_SHARE);
    let kept = (0..weights.len()).filter(matters);
    kept.map(|term| (Term::VARIANTS[term].name().to_owned(), rounded(weights[term]))).collect()
}

/// Each term's part of one prediction, and that prediction.
fn shares(row: &[f64], weights: &[f64]) -> (Vec<f64>, f64) {
    let parts = || row.iter().zip(weights).map(|(value, weight)| value * weight);
    let predicted: f64 = parts().sum();
    (parts().map(|part| part / predicted).collect(), predicted)
}

/// One equation for each term's step, with its right-hand side last.
fn normal_equations(rows: &[Vec<f64>], samples: &[&Sample], weights: &[f64]) -> Vec<Vec<f64>> {
    let mut equations = vec![vec![0.0; weights.len() + 1]; weights.len()];
    for (row, sample) in rows.iter().zip(samples) {
        let (mut shares, predicted) = shares(row, weights);
        let error = (sample.run.seconds / predicted).ln();
        // A run that was stopped says nothing against a higher prediction.
        if sample.run.outcome == Outcome::Stopped && error < 0.0 {
            continue;
        }
        let pull = sample.importance() * (ROBUST_FACTOR.ln() / error.abs()).min(1.0);
        shares.push(error);
        for (equation, share) in equations.iter_mut().zip(&shares).filter(|it| *it.1 > 0.0) {
            for (sum, other) in equation.iter_mut().zip(&shares) {
                *sum += pull * share * other;
            }
        }
    }
    for (term, equation) in equations.iter_mut().enumerate() {
        equation[term] += DAMPING * equation[term].sqrt() + f64::EPSILON;
    }
    equations
}

/// Gauss and Jordan's elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut equations: Vec<Vec<f64>>) -> Vec<f64> {
    let size = equations.len();
    for term in 0..size {
        let pivot: Vec<f64> = equations[term].iter().map(|it| it / equations[term][term]).collect();
        for equation in &mut equations {
            let factor = equation[term];
            equation.iter_mut().zip(&pivot).for_each(|(it, pivot)| *it -= factor * pivot);
        }
        equations[term] = pivot;
    }
    equations.iter().map(|equation| equation[size]).collect()
}
