//! What a few timed runs amount to.

use serde::Serialize;

/// The time of one operation, with the whole device at work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Speed {
    /// In the median run.
    pub picoseconds: f64,
    /// The slowest run less the quickest, as a share of the median.
    pub spread: f64,
}

impl Speed {
    /// The speed of runs that each did `operations`, unless they took no time.
    pub fn of(seconds: &[f64], operations: u64) -> Option<Self> {
        let mut sorted = seconds.to_vec();
        sorted.sort_by(f64::total_cmp);
        let (quickest, slowest) = (sorted.first()?, sorted.last()?);
        let median = sorted[sorted.len() / 2].midpoint(sorted[(sorted.len() - 1) / 2]);
        (median > 0.0).then(|| Self {
            picoseconds: median * 1e12 / operations as f64,
            spread: (slowest - quickest) / median,
        })
    }
}

impl std::fmt::Display for Speed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (time, unit) = match self.picoseconds {
            ..1e3 => (self.picoseconds, "ps"),
            ..1e6 => (self.picoseconds / 1e3, "ns"),
            _ => (self.picoseconds / 1e6, "µs"),
        };
        write!(out, "{time:.2} {unit}")
    }
}
