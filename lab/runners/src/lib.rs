//! Everything that can turn a kernel into numbers.
//!
//! A runner is one file that implements [`Runner`], and one line in [`RunnerName`].

mod chromium;
mod compilers;
mod device;
mod fast_math;
mod fxc;
mod khronos;
mod msl_llvm;
mod registry;
mod runner;
mod strict;
mod task;
mod translator;
mod worker;

pub use compilers::{Compilers, serve_compilers};
pub use registry::{RunnerName, Selector};
pub use runner::{Outcome, Runner, Tools};
pub use task::{Task, contain_panic, verbatim};
pub use translator::{BuiltTranslator, Translator};
pub use worker::{Allowance, WorkerCommand, Workers};
