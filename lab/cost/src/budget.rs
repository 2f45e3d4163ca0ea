//! What a shader may cost, and how one compares.

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{Cost, FxcLimit, Measurement, OpClass, Prediction, Simulated, units};

/// What `[budget]` holds. docs/cost.md justifies the defaults.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// Inlined operations above which a shader is slow to compile, on any back end.
    pub slow_size: u64,
    /// Inlined operations above which it is over budget.
    pub max_size: u64,
    /// Seconds in FXC above which HLSL is slow.
    pub slow_fxc_seconds: Seconds,
    /// Seconds in FXC above which it is over budget.
    pub max_fxc_seconds: Seconds,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            slow_size: 3_000,
            max_size: 6_000,
            slow_fxc_seconds: Seconds(1.0),
            max_fxc_seconds: Seconds(10.0),
        }
    }
}

/// A positive, finite time. A budget of NaN would pass everything.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub f64);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let is_valid = seconds.is_finite() && seconds > 0.0;
        is_valid.then_some(Self(seconds)).ok_or("expected a number of seconds above 0")
    }
}

/// How a cost compares with the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum CostVerdict {
    /// Users will not notice it.
    Ok,
    /// Users will wait for it.
    Slow,
    /// It is over the budget, or over one of FXC's hard limits.
    OverBudget,
}

impl CostVerdict {
    fn of<T: PartialOrd>(cost: T, slow: T, most: T) -> Self {
        if cost > most {
            Self::OverBudget
        } else if cost > slow {
            Self::Slow
        } else {
            Self::Ok
        }
    }
}

/// One shader's cost on one back end, held against the budget.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// Operations after inlining and, in HLSL, the unrolling that FXC does.
    pub inlined_size: u64,
    /// How it compares with the budget.
    pub verdict: CostVerdict,
    /// The rest.
    #[serde(flatten)]
    pub counts: Counts,
}

/// What is known of a shader besides its size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// Conditional jumps after inlining.
    pub branches: u64,
    /// Loops after inlining.
    pub loops: u64,
    /// The deepest nesting of both.
    pub nesting: u64,
    /// An estimate of the four-component registers that are live at once. MSL has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temporaries: Option<u64>,
    /// For HLSL, the CPU time that FXC is predicted to take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fxc_predicted_seconds: Option<f64>,
    /// The times between which most such shaders fall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fxc_predicted_range: Option<[f64; 2]>,
    /// For HLSL, the hard limits that it is over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fxc_limits: Vec<FxcLimit>,
    /// What the real compilers made of the HLSL, if they were run. The verdict then follows this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured: Option<Measurement>,
    /// The verdict that it had before it was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted_verdict: Option<CostVerdict>,
    /// The hard limits that it was predicted to be over, before FXC compiled it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub predicted_limits: Vec<FxcLimit>,
}

impl Counts {
    /// Whether a compiler refuses the shader, as measured or else as predicted.
    pub fn is_refused(&self) -> bool {
        !self.fxc_limits.is_empty() || matches!(self.measured, Some(Measurement::Refused { .. }))
    }

    /// FXC's time, with whether it is measured or predicted: `2.1 s measured`.
    pub fn fxc_time(&self) -> Option<String> {
        Some(match &self.measured {
            Some(Measurement::Compiled { seconds, .. }) => {
                format!("{} measured", units::seconds(*seconds))
            }
            Some(Measurement::Stopped { seconds }) => {
                format!("over {} measured", units::seconds(*seconds))
            }
            Some(Measurement::TimedOut { limit_seconds }) => {
                format!("timed out at {limit_seconds} s")
            }
            Some(Measurement::Refused { .. }) => "refusal measured".to_owned(),
            None if self.is_refused() => "refusal predicted".to_owned(),
            None => units::predicted(self.fxc_predicted_seconds?, self.fxc_predicted_range),
        })
    }

    /// Ends a sentence about a size that is over budget.
    pub fn excess(&self) -> String {
        match (&self.measured, self.fxc_limits.first()) {
            (Some(Measurement::Refused { compiler, reason }), _) => {
                format!("; {compiler} refused it: {reason}")
            }
            (_, Some(limit)) => format!("; FXC is predicted to refuse it with {}", limit.code()),
            (Some(Measurement::TimedOut { limit_seconds }), _) => {
                format!("; FXC had not finished at the --time-limit of {limit_seconds} s")
            }
            _ => {
                let time = self.fxc_time().map(|time| format!(" and takes FXC {time}"));
                time.unwrap_or_default() + ", which is over budget"
            }
        }
    }
}

impl Budget {
    /// Holds a cost against this budget. HLSL that FXC would be given also has `fxc`.
    pub fn estimate(&self, cost: &Cost, fxc: Option<&Simulated>) -> Estimate {
        let work = fxc.and_then(|fxc| fxc.unrolled(cost.inlined.size())).unwrap_or(&cost.inlined);
        let time = fxc.map(Simulated::time);
        let fxc_limits = fxc.map(|fxc| fxc.limits.clone()).unwrap_or_default();
        let by_size = self.of_size(work.size());
        let by_fxc = match time {
            _ if !fxc_limits.is_empty() => CostVerdict::OverBudget,
            Some(time) => self.of_prediction(time),
            None => CostVerdict::Ok,
        };
        let counts = Counts {
            branches: work.count(OpClass::Branch),
            loops: work.count(OpClass::Loop),
            nesting: fxc.map_or(cost.nesting, |fxc| fxc.counts.nesting),
            temporaries: fxc.map(|fxc| fxc.counts.temporaries).or(cost.temporaries),
            fxc_predicted_seconds: time.map(|time| time.seconds),
            fxc_predicted_range: time.map(|time| [time.low, time.high]),
            fxc_limits,
            ..Counts::default()
        };
        Estimate { inlined_size: work.size(), verdict: by_size.max(by_fxc), counts }
    }

    /// Replaces the `verdict` that was predicted for HLSL of `size` operations with the measured one.
    pub fn overrule(
        &self,
        size: u64,
        verdict: &mut CostVerdict,
        counts: &mut Counts,
        measurement: Measurement,
    ) {
        let predicted = *verdict;
        *verdict = match measurement {
            Measurement::Refused { .. }
            | Measurement::Stopped { .. }
            | Measurement::TimedOut { .. } => CostVerdict::OverBudget,
            Measurement::Compiled { seconds, instructions } => {
                counts.predicted_limits = std::mem::take(&mut counts.fxc_limits);
                // One vector operation may take several instructions, and the budget counts it once.
                let size = instructions.map_or(size, |instructions| instructions.min(size));
                self.of_size(size).max(self.of_fxc_seconds(seconds))
            }
        };
        (counts.predicted_verdict, counts.measured) = (Some(predicted), Some(measurement));
    }

    pub(crate) fn of_size(&self, size: u64) -> CostVerdict {
        CostVerdict::of(size, self.slow_size, self.max_size)
    }

    /// A prediction is `ok` only if its whole range is, and over budget only if its likeliest time is.
    fn of_prediction(&self, time: Prediction) -> CostVerdict {
        self.of_fxc_seconds(time.seconds).max(self.of_fxc_seconds(time.high).min(CostVerdict::Slow))
    }

    pub(crate) fn of_fxc_seconds(&self, seconds: f64) -> CostVerdict {
        CostVerdict::of(seconds, self.slow_fxc_seconds.0, self.max_fxc_seconds.0)
    }
}
