//! Models fast-math, and proves code immune to it or finds a witness.
//!
//! The two halves share no rules. The proof accepts only a short table of forms, and never
//! runs anything. The model rewrites what it can see through, and runs the result: on a
//! job for [`run_fast_math`], and on seeded inputs for the witnesses of [`Subject::audit`].

mod allowance;
mod flavor;
mod graph;
pub mod harden;
mod inputs;
mod leaks;
mod model;
mod proof;
mod search;
mod subject;
mod trace;
mod unit;
mod verdict;
mod worst;

pub use proof::Context;
pub use search::Replay;
pub use subject::Subject;
pub use unit::{Unit, Work};
pub use worst::run_fast_math;
