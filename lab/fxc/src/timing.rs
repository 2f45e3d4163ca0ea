//! The time that one compilation took.

use std::time::Duration;

/// How long the call to the compiler took, without starting it or disassembling its output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// Processor time, which the system counts in steps of 10 to 16 ms.
    pub cpu: Duration,
    /// Time on the clock.
    pub wall: Duration,
}

impl std::ops::Add for Timing {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cpu: self.cpu + other.cpu, wall: self.wall + other.wall }
    }
}
