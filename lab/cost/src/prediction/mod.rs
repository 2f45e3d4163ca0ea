//! Predicts FXC's time from the counts of its simulation, with weights that are fitted to real runs.
//!
//! `terms` says what the time is a sum of. `corpus` writes shaders to time, and a [`Sample`] is one
//! that was timed. `weights` fits the sum to samples, and `fit` scores it on projects it has not seen.

mod accuracy;
mod aggregates;
pub mod corpus;
mod filters;
mod fit;
mod generated;
mod sample;
mod specimen;
mod terms;
mod weights;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

pub use self::accuracy::Accuracy;
use self::sample::GENERATED;
pub use self::sample::{Outcome, Run, Sample};
use self::terms::Term;
use crate::{FxcCounts, Route};

/// A prediction of FXC's CPU time, with the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The FXC that was timed, and what it ran on.
    pub timed_on: String,
    /// The shaders that were timed on a busy machine, and so are too slow.
    #[serde(default)]
    pub busy: usize,
    /// Seconds for each unit of each term, by the term's name.
    pub weights: BTreeMap<String, f64>,
    /// The factors that give a prediction's low and high bounds.
    #[serde(default)]
    pub range: [f64; 2],
    /// How well it predicts the shaders that it was fitted to.
    pub fitted: Accuracy,
    /// How well it predicts the projects that no fit sees.
    pub held_out: Accuracy,
    /// How well each project is predicted by a fit that leaves it out.
    #[serde(default)]
    pub projects: BTreeMap<String, Accuracy>,
    /// Chains of inlined twoSums.
    pub ceiling: Vec<CeilingPoint>,
}

/// The CPU seconds that FXC is expected to take on one shader.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The likeliest time.
    pub seconds: f64,
    /// One shader in twenty is quicker than this.
    pub low: f64,
    /// One shader in twenty is slower than this.
    pub high: f64,
}

impl Prediction {
    fn new(seconds: f64, range: [f64; 2]) -> Self {
        let [low, high] = range.map(|factor| rounded(seconds * factor));
        Self { seconds, low, high }
    }
}

/// FXC's real and predicted time on one chain of twoSums.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CeilingPoint {
    /// The library whose twoSum it is.
    #[serde(rename = "flavor")]
    pub library: String,
    /// The calls in the chain.
    pub calls: u32,
    /// Its size.
    pub inlined_size: u64,
    /// The CPU time that FXC took.
    pub measured_seconds: f64,
    /// Whether FXC finished. If it was stopped, the measured time is a lower bound.
    pub finished: bool,
    /// The time that the model gives.
    pub predicted_seconds: f64,
}

impl Model {
    /// The model that `fp64-lab calibrate` last wrote to this crate's `calibration` folder.
    pub fn built_in() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../calibration/model.json"))
                .expect("`calibrate` wrote it, and a test reads it")
        });
        &MODEL
    }

    /// The CPU time that FXC would take on HLSL that came by `route`.
    pub fn predict(&self, route: Route, counts: &FxcCounts) -> Prediction {
        Prediction::new(predict(&self.weights, route, counts), self.range)
    }
}

fn predict(weights: &BTreeMap<String, f64>, route: Route, counts: &FxcCounts) -> f64 {
    let seconds = |term: &Term| Some(weights.get(term.name())? * term.value(route, counts));
    rounded(Term::VARIANTS.iter().filter_map(seconds).sum())
}

/// Three significant digits, which is more than any timing has.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
