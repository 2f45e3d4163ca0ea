//! Everything that can turn a kernel into numbers.
//!
//! A runner is a translator, a compiler and an executor. Its [`Row`] holds all that the lab knows
//! about it, and the table in `table/mod.rs` lists the rows by [`RunnerName`].

mod allowance;
mod compilers;
mod counting;
mod device_job;
mod entry_task;
mod row;
mod runner;
mod selector;
mod statistics;
mod table;
mod task;
mod tools;
mod translator;
mod worker;

pub use allowance::Allowance;
pub use compilers::{Compilers, serve_compilers};
pub use entry_task::EntryTask;
pub use row::{Compiler, Executor, FrontEnd, Row, System};
pub use runner::{EntryOutcome, OTHER_STAGE, Outcome, Runner};
pub use selector::{Selector, SelectorError};
pub use statistics::{BackendCompiler, serve_drivers};
pub use table::RunnerName;
pub use task::{Task, verbatim};
pub use tools::Tools;
pub use translator::{BuiltTranslator, Translator};
pub use worker::{WorkerCommand, Workers};
