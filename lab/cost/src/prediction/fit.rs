//! Fits a model to timed shaders, and scores it on projects that the fit has not seen.

use std::collections::BTreeSet;

use rayon::prelude::*;
use strum::VariantArray;

use super::accuracy::SCORED_SECONDS;
use super::{
    Accuracy, CeilingPoint, GENERATED, Model, Outcome, Prediction, Sample, Term, predict, rounded,
    weights,
};
use crate::Error;

/// No fit sees these projects. They were chosen before they were timed, and no term came from them.
const HELD_OUT: [&str; 2] = ["cesium", "playcanvas"];
/// The part of the shaders that is left outside the range, at each end.
const TAIL: f64 = 0.05;

impl Model {
    /// Fits a model to the projects that are not held out, and scores it.
    pub fn fit(timed_on: String, samples: &[Sample]) -> Result<Self, Error> {
        let fitted = Vec::from_iter(samples.iter().filter(|it| is_fitted(it)));
        if fitted.len() < Term::VARIANTS.len() {
            return Err(Error::TooFewSamples);
        }
        let (weights, unseen) = (weights::fit(&fitted), unseen_seconds(samples));
        let range = range(&unseen).ok_or(Error::TooFewSamples)?;
        let score = |is_chosen: &dyn Fn(&str) -> bool| {
            let chosen = unseen.iter().filter(|(sample, _)| is_chosen(&sample.project));
            Accuracy::of(chosen.map(|(it, seconds)| (Prediction::new(*seconds, range), &it.run)))
        };
        let of_project = |project: &str| (project.to_owned(), score(&|other| other == project));
        let predicted =
            |it: &Sample| Prediction::new(predict(&weights, it.route, &it.counts), range);
        let point = |sample: &Sample| {
            Some(CeilingPoint {
                library: sample.name.split_once('/')?.0.to_owned(),
                calls: sample.two_sums?,
                inlined_size: sample.counts.emitted.size(),
                measured_seconds: rounded(sample.run.seconds),
                finished: sample.run.outcome == Outcome::Compiled,
                predicted_seconds: predicted(sample).seconds,
            })
        };
        let mut ceiling: Vec<_> = samples.iter().filter_map(point).collect();
        ceiling.sort_by(|a, b| (&a.library, a.calls).cmp(&(&b.library, b.calls)));
        Ok(Self {
            timed_on,
            range,
            busy: samples.iter().filter(|sample| sample.run.was_busy).count(),
            fitted: Accuracy::of(fitted.iter().map(|it| (predicted(it), &it.run))),
            held_out: score(&|project| HELD_OUT.contains(&project)),
            projects: projects(samples).into_iter().map(of_project).collect(),
            weights,
            ceiling,
        })
    }

    /// Predicts each sample of a real project, with weights that are fitted without that project.
    pub fn predict_unseen<'a>(&self, samples: &'a [Sample]) -> Vec<(&'a Sample, Prediction)> {
        let unseen = unseen_seconds(samples).into_iter();
        unseen.map(|(sample, seconds)| (sample, Prediction::new(seconds, self.range))).collect()
    }
}

fn is_fitted(sample: &Sample) -> bool {
    let is_timed = sample.run.outcome != Outcome::Refused && sample.run.seconds > 0.0;
    is_timed && !HELD_OUT.contains(&&*sample.project)
}

fn projects(samples: &[Sample]) -> BTreeSet<&str> {
    samples.iter().map(|sample| &*sample.project).filter(|project| *project != GENERATED).collect()
}

fn unseen_seconds(samples: &[Sample]) -> Vec<(&Sample, f64)> {
    let of_project = |project: &str| {
        let (own, mut others): (Vec<_>, Vec<_>) =
            samples.iter().partition(|it| it.project == project);
        others.retain(|sample| is_fitted(sample));
        let weights = weights::fit(&others);
        Vec::from_iter(
            own.into_iter().map(|sample| (sample, predict(&weights, sample.route, &sample.counts))),
        )
    };
    projects(samples).into_par_iter().flat_map(of_project).collect()
}

/// The factors between which most times lie, over their predictions from the other projects.
fn range(unseen: &[(&Sample, f64)]) -> Option<[f64; 2]> {
    let counts = |(sample, predicted): &&(&Sample, f64)| match sample.run.outcome {
        _ if !is_fitted(sample) => false,
        Outcome::Stopped => sample.run.seconds > *predicted,
        _ => sample.run.seconds.max(*predicted) > SCORED_SECONDS,
    };
    let ratios = unseen.iter().filter(counts).map(|(it, predicted)| it.run.seconds / predicted);
    let mut ratios: Vec<f64> = ratios.collect();
    ratios.sort_by(f64::total_cmp);
    let outside = (ratios.len() as f64 * TAIL) as usize;
    let (low, high) = (ratios.get(outside)?, ratios.iter().nth_back(outside)?);
    Some([rounded(low.min(1.0)), rounded(high.max(1.0))])
}
