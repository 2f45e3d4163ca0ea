//! The benchmark's kernels, and the choice of a flavor for a device.
//!
//! A [`Chain`] is what `bench` times. [`Knowledge`] of flavors and of their results becomes a
//! [`Decision`]: plain data, in which `recommend`, the page and applications look a device up.

mod chain;
mod decision;
mod knowledge;
mod observation;
mod situation;
mod speed;

pub use chain::{Chain, Operation, Repeated};
pub use decision::{Candidate, Decision, Finding, Rule, Strength};
pub use knowledge::Knowledge;
pub use observation::{Observations, Outcome};
pub use situation::{Query, Situation, Stack};
pub use speed::Speed;
