//! Probes, exact arithmetic and the judge.
//!
//! A [`ProbeSpec`] is TOML. It expands to [`Probe`]s, each of which has its [`Cases`]: input
//! words and exact results. [`Cases::judge`] holds a runner's result words against a flavor's
//! [`Claim`]. [`contracts`] has the inputs and right results for the rest of a library.

mod arithmetic;
mod ball;
mod block;
mod bounds;
mod cases;
mod claim;
pub mod contracts;
mod control;
mod digest;
mod domain;
mod elementary;
mod error;
mod exact;
mod expr;
mod format;
mod inherited;
mod judge;
mod judgement;
mod number;
mod op;
mod parser;
mod probe;
mod random;
mod solve;
mod spec;
mod sweep;
mod tally;
mod tolerance;
mod tree;
mod value;

pub use cases::Cases;
pub use claim::{Claim, DEFAULT_BITS, PairContract, RelativeTo};
pub use digest::digest;
pub use domain::Domain;
pub use error::{Error, Result};
pub use expr::{Expr, Input, Operand, Step};
pub use format::{Format, Subnormals};
pub use judge::Criteria;
pub use judgement::{Judgement, Reason, Sample, Unjudged};
pub use number::hex;
pub use op::Op;
pub use probe::{Probe, ProbeKind};
pub use solve::Method;
pub use spec::{Demand, Distribution, Inputs, ProbeSpec, Sweep, Trees, Written, built_in};
pub use tally::Tally;
