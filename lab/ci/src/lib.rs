//! Sets a repository up for GitHub's workflows, and carries out their steps.
//!
//! Each step prints the ordinary commands that it runs, so a log can be replayed on any machine.

pub mod base;
mod conclude;
mod findings;
mod folders;
mod generate;
mod github;
mod init;
mod invoke;
mod job;
mod plan;
mod programs;
mod recall;
mod trunk;

pub use conclude::{NightOutcome, conclude};
pub use github::annotate;
pub use init::{Setup, SetupOutcome};
pub use invoke::Log;
pub use job::{JobOutcome, needs, run_job};
pub use plan::plan;
pub use recall::recall;
