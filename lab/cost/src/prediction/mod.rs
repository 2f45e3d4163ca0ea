//! Predicts FXC's time from counts, with weights that are fitted to real runs.

pub mod corpus;
mod fit;
mod generated;
mod specimen;
mod terms;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub use self::fit::{Accuracy, Sample};
pub use self::terms::Term;
use crate::Cost;

/// A prediction of FXC's CPU time, with the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The FXC that was timed, and what it ran on.
    pub timed_on: String,
    /// Seconds for each unit of each term.
    pub weights: BTreeMap<Term, f64>,
    /// How well it predicts the shaders that it was fitted to.
    pub fitted: Accuracy,
    /// How well it predicts the shaders that were held out.
    pub held_out: Accuracy,
    /// Chains of inlined twoSums, which are all held out.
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

    /// The CPU seconds that FXC would take on HLSL of this cost.
    pub fn predict(&self, cost: &Cost) -> Prediction {
        let seconds = predict(&self.weights, cost);
        Prediction { seconds, low: rounded(seconds / 2.0), high: rounded(seconds * 2.0) }
    }
}

fn predict(weights: &BTreeMap<Term, f64>, cost: &Cost) -> f64 {
    rounded(weights.iter().map(|(term, weight)| weight * term.value(cost)).sum())
}

/// Three significant digits, which is more than any timing has.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
