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

/// The step in which Windows counts processor time.
const CPU_TICK: Duration = Duration::from_millis(16);
/// A compiler was waiting for a processor if it took this many times its CPU time on the clock.
const WAITING_RATIO: f64 = 1.3;

impl Timing {
    /// Whether other programs were running. They share the caches, and add even to CPU time.
    pub fn had_to_wait(self) -> bool {
        self.wall > self.cpu.mul_f64(WAITING_RATIO)
    }

    /// The processor time of one run. The clock is finer, and is as good unless the machine was busy.
    pub fn busy(self) -> Duration {
        self.wall.min(self.cpu + CPU_TICK)
    }
}

impl std::ops::Add for Timing {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cpu: self.cpu + other.cpu, wall: self.wall + other.wall }
    }
}
