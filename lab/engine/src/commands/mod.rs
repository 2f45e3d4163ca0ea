//! What each command does with the steps and the stages. The command line only parses and prints.

pub mod accept;
pub mod audit;
pub mod bench;
pub mod calibrate;
pub mod call;
pub mod check;
pub mod costs;
pub mod emit;
pub mod eval;
pub(crate) mod glsl_call;
pub mod harden;
pub mod join;
pub mod knowledge;
pub mod replay;
pub mod run;
pub mod upstream;
