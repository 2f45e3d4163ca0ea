//! One lane of a workload, beside its exact result.

/// What a lane gave, and what it was allowed to give.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// The lane.
    pub lane: usize,
    /// The exact result.
    pub expected: f64,
    /// What came back.
    pub value: f64,
    /// The distance between the two; infinite where they cannot be compared.
    pub error: f64,
    /// The distance that the arithmetic's error bounds allow.
    pub tolerance: f64,
    /// The distance that a relative error of 1 in the workload's values would cause.
    pub scale: f64,
}

impl Reading {
    /// Whether it is within tolerance. A NaN is not.
    pub fn passed(&self) -> bool {
        self.error <= self.tolerance
    }

    /// The relative error with which plain arithmetic would do as well, from 2⁻⁵³ to 1.
    pub fn relative_error(&self) -> f64 {
        let relative = self.error / self.scale;
        if self.error.is_finite() { relative.clamp(f64::EPSILON / 2.0, 1.0) } else { 1.0 }
    }
}
