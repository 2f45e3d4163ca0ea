//! Lowers SPIR-V to scalar form and runs it bit-exactly on the CPU.
//!
//! [`Program::lower`] gives the form that [`ir`] describes, and [`run`] runs it over a job's lanes.
//! [`Program::lower_entry_point`] keeps all that a whole entry point can do. [`run_entry`] runs that
//! form, and [`expect_case`] and [`expect_lanes`] say what the language allows it to give.
//!
//! Results are the same bits on every machine: transcendental functions come from `libm`, and
//! arithmetic that gives a NaN gives the positive quiet NaN with no payload.

mod allowed;
mod domain;
mod error;
mod execute;
mod expected;
pub mod ir;
pub mod limits;
mod lockstep;
mod lower;
mod semantics;

pub use allowed::Allowances;
pub use domain::Domain;
pub use error::Error;
pub use execute::run;
pub use expected::{Allowed, Expected, Undefined};
pub use ir::Program;
pub use lockstep::{expect_case, expect_lanes, run_entry};
pub use lower::Functions;
pub use semantics::{Fma, LongShift, Semantics, Subnormals};
