//! Remez's exchange algorithm, on a grid, for the least worst relative error.

use crate::{Real, real};

/// The points at which the error is sampled. With a dozen peaks, none is missed by a hundredth.
const STEPS: u32 = 400;

/// Exchanges converge quadratically, so a fit that needs more has gone wrong.
const MOST_EXCHANGES: usize = 20;

/// A polynomial that is exactly 1 at zero, so that `exp(0)`, `cos(0)` and tiny sines are exact.
pub struct Fit {
    /// From the constant term up, in units of 2^-56.
    pub coefficients: Vec<i64>,
    pub interval: (f64, f64),
    /// -log2 of the worst relative error on the grid, with the coefficients as they are rounded.
    pub bits: f64,
}

/// A point of the grid and the function's value there.
struct Sample {
    w: Real,
    value: Real,
}

impl Fit {
    /// Fits a function that tends to 1 at zero, and is never called there.
    pub fn new(function: impl Fn(&Real) -> Real, interval: (f64, f64), degree: usize) -> Self {
        let samples: Vec<Sample> =
            grid(interval).map(|w| Sample { value: function(&w), w }).collect();
        let mut reference: Vec<usize> =
            (0..=degree).map(|i| (samples.len() - 1) * (2 * i + 1) / (2 * degree + 2)).collect();
        for _ in 0..MOST_EXCHANGES {
            let terms = levelled(reference.iter().map(|i| &samples[*i]), degree);
            let next = peaks(&errors(&terms, &samples), degree + 1);
            if next == reference {
                return Self::rounded(&terms, &samples, interval);
            }
            reference = next;
        }
        panic!("a fit of degree {degree} on {interval:?} does not converge");
    }

    fn rounded(terms: &[Real], samples: &[Sample], interval: (f64, f64)) -> Self {
        let units: Vec<Real> = terms.iter().map(|term| (term.clone() << 56).round()).collect();
        let terms: Vec<Real> = units.iter().map(|count| count.clone() >> 56).collect();
        let worst = errors(&terms, samples).into_iter().map(f64::abs).fold(0.0, f64::max);
        let units = units.iter().map(|count| i64::try_from(count.to_int().value()).unwrap());
        let coefficients = std::iter::once(1 << 56).chain(units).collect();
        Self { coefficients, interval, bits: -worst.log2() }
    }
}

/// Points that crowd towards the ends, as the peaks do. Zero, which has no error, is left out.
fn grid((low, high): (f64, f64)) -> impl Iterator<Item = Real> {
    let shares = (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    let points = shares.map(move |s| low + (high - low) * s * s * (3.0 - 2.0 * s));
    points.filter(|w| w.abs() > 1e-9).map(real)
}

/// The sign of `w`. Every error changes sign at zero, and that must not count as an alternation.
fn side(sample: &Sample) -> Real {
    real(sample.w.to_f64().value().signum())
}

/// The relative error at each sample of the polynomial whose terms, from `w` up, are these.
fn errors(terms: &[Real], samples: &[Sample]) -> Vec<f64> {
    let error = |sample: &Sample| {
        let sum = terms.iter().rev().fold(real(0.0), |sum, term| (sum + term) * &sample.w);
        ((sum + real(1.0) - &sample.value) / &sample.value * side(sample)).to_f64().value()
    };
    samples.iter().map(error).collect()
}

/// The terms whose errors at the reference are of one size and alternate in sign.
fn levelled<'a>(reference: impl Iterator<Item = &'a Sample>, degree: usize) -> Vec<Real> {
    let equation = |(sample, sign): (&Sample, f64)| {
        let powers = std::iter::successors(Some(sample.w.clone()), |p| Some(p * &sample.w));
        let level = &sample.value * side(sample) * real(sign);
        powers.take(degree).chain([level, &sample.value - real(1.0)]).collect()
    };
    let mut terms = solve(reference.zip([1.0, -1.0].into_iter().cycle()).map(equation).collect());
    terms.truncate(degree);
    terms
}

/// Gauss-Jordan elimination of rows that end with their right-hand sides.
fn solve(mut rows: Vec<Vec<Real>>) -> Vec<Real> {
    for column in 0..rows.len() {
        let pivot: Vec<Real> = rows[column].iter().map(|x| x / &rows[column][column]).collect();
        for row in &mut rows {
            let factor = row[column].clone();
            for (x, p) in row.iter_mut().zip(&pivot) {
                *x -= &factor * p;
            }
        }
        rows[column] = pivot;
    }
    rows.into_iter().filter_map(|mut row| row.pop()).collect()
}

/// The peak of each run of errors of one sign. The smaller end is dropped until `count` are left.
fn peaks(errors: &[f64], count: usize) -> Vec<usize> {
    let indices: Vec<usize> = (0..errors.len()).collect();
    let by_size = |a: &usize, b: &usize| errors[*a].abs().total_cmp(&errors[*b].abs());
    let runs = indices.chunk_by(|a, b| (errors[*a] > 0.0) == (errors[*b] > 0.0));
    let mut peaks: Vec<usize> =
        runs.filter_map(|run| run.iter().copied().max_by(by_size)).collect();
    while peaks.len() > count {
        let last = peaks.len() - 1;
        peaks.remove(if by_size(&peaks[0], &peaks[last]).is_lt() { 0 } else { last });
    }
    peaks
}
