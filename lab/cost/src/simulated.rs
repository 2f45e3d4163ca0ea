//! What the budget needs of a simulation of FXC.

use crate::{FxcCounts, FxcLimit, Model, Prediction, Route, Simulation, Work};

/// FXC's work on some HLSL, and what it is predicted to refuse.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Simulated {
    /// The translator that wrote the HLSL.
    pub route: Route,
    /// The work.
    pub counts: FxcCounts,
    /// The kinds of refusal, each once.
    pub limits: Vec<FxcLimit>,
}

impl Simulated {
    /// The part of a simulation that a verdict rests on.
    pub fn new(route: Route, simulation: &Simulation) -> Self {
        let mut limits = Vec::new();
        for refusal in &simulation.refusals {
            if !limits.contains(&refusal.limit) {
                limits.push(refusal.limit.clone());
            }
        }
        Self { route, counts: simulation.counts.clone(), limits }
    }

    /// The CPU time that FXC is predicted to take.
    pub fn time(&self) -> Prediction {
        Model::built_in().predict(self.route, &self.counts)
    }

    /// The operations that unrolling makes, if it makes more than the `inlined` HLSL has.
    ///
    /// Otherwise a size is that of the translator's own text, so that a change in the text shows.
    pub(crate) fn unrolled(&self, inlined: u64) -> Option<&Work> {
        Some(&self.counts.emitted).filter(|work| self.counts.turns > 0 && work.size() > inlined)
    }
}
