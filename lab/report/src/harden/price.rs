//! What fencing only the harm costs, beside doing nothing and fencing everything.

use serde::Serialize;

use crate::terminal;

/// What one version of a shader costs. A count that could not be made is `None`.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Price {
    /// The fences that were written into it.
    pub fences: Option<usize>,
    /// The operations of all its entry points, or of all a library's functions, as `cost` counts them.
    pub inlined_operations: Option<u64>,
    /// Whether its fences were chosen with only a few of the proofs that `harden` would run.
    pub is_estimate: bool,
}

/// The three versions of a shader.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Prices {
    /// As it was.
    pub before: Price,
    /// With only its harm fenced.
    pub only_harmful: Price,
    /// With every fence that a proof would need.
    pub everything: Price,
}

impl Price {
    fn plus(self, other: Self) -> Self {
        let operations = self.inlined_operations.zip(other.inlined_operations);
        Self {
            fences: self.fences.zip(other.fences).map(|(a, b)| a + b),
            inlined_operations: operations.map(|(a, b)| a.saturating_add(b)),
            is_estimate: self.is_estimate || other.is_estimate,
        }
    }
}

impl Prices {
    /// What two shaders cost together.
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            before: self.before.plus(other.before),
            only_harmful: self.only_harmful.plus(other.only_harmful),
            everything: self.everything.plus(other.everything),
        }
    }

    pub(super) fn table(&self) -> String {
        let uncounted = || "not counted".to_owned();
        let row = |(name, Price { fences, inlined_operations, is_estimate }): (&str, Price)| {
            let operations = match (inlined_operations, self.before.inlined_operations) {
                (Some(now), Some(before @ 1..)) if now > before => {
                    format!("{now} (+{:.0}%)", (now - before) as f64 * 100.0 / before as f64)
                }
                (now, _) => now.map_or_else(uncounted, |now| now.to_string()),
            };
            let name = if is_estimate { format!("{name} (estimate)") } else { name.to_owned() };
            [name, fences.map_or_else(uncounted, |it| it.to_string()), operations]
        };
        let versions = [
            ("as it was", self.before),
            ("with its harm fenced", self.only_harmful),
            ("if everything were fenced", self.everything),
        ];
        terminal::table(["cost", "new fences", "inlined operations"], versions.map(row))
    }
}
