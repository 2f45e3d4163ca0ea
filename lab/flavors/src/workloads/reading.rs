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

    /// The precision that plain arithmetic would need to do as well, from 0 to 53 bits.
    pub fn bits(&self) -> f64 {
        if self.error.is_finite() { (self.scale / self.error).log2().clamp(0.0, 53.0) } else { 0.0 }
    }
}
