//! Models fast-math, and proves code immune to it or finds a witness.
//!
//! The two halves share no rules. The proof accepts only a short table of forms, and never
//! runs anything. The model rewrites what it can see through, and runs the result: on a
//! job for [`run_fast_math`], and on seeded inputs for the witnesses of [`Subject::audit`].

mod allowance;
mod audited;
mod callers;
mod causes;
mod glsl;
mod graph;
mod guards;
pub mod harden;
mod harm;
mod inputs;
mod kernels;
mod leaks;
mod model;
mod names;
mod numbers;
mod outcome;
mod pairs;
mod proof;
mod realistic;
mod search;
mod subject;
pub mod text;
mod trace;
mod unfollowed;
mod unit;
mod verdict;
mod words;
mod worst;

pub use audited::{Audited, IdleRange, Query};
pub use fp64_lab_glsl::{Compile, Refusal};
pub use kernels::{Bound, Callee};
pub use outcome::{
    Assumption, Audit, Cause, Condition, Finding, Function, Harm, Premise, Rule, Verdict, Witness,
};
pub use proof::Context;
pub use realistic::{Realistic, Row};
pub use search::Replay;
pub use subject::Subject;
pub use unfollowed::Unfollowed;
pub use unit::{Unit, Work};
pub use worst::run_fast_math;
