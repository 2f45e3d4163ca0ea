//! Plans, executes and judges the lab's runs.
//!
//! A *flavor* is a library of emulated doubles, a *probe* is a calculation with known results, and a
//! *runner* is one way to compile and run a shader. A run gives one *cell* for each flavor, probe and
//! runner. It goes through these modules in order:
//!
//! 1. [`lab`] reads the [`config`] and starts no work. Its [`settings`] say how to run: the time
//!    limit, the workers, the cache and retries.
//! 2. A [`selection`] says what to run. It is an argument, so one lab serves any number of runs.
//! 3. [`plan`] lists the jobs. Each is one of the `trials` for one flavor: a kernel, its inputs, and
//!    the probes that its output answers.
//! 4. [`execute`] gives each runner the jobs whose cells are not in the `cache`. It batches small
//!    jobs, and does not wait for time-outs that are certain.
//! 5. [`judge`] turns each output into cells as it arrives, and at the end holds the cells against
//!    the baseline.
//!
//! ```
//! use fp64_lab_engine::execute::execute;
//! use fp64_lab_engine::judge;
//! use fp64_lab_engine::lab::Lab;
//! use fp64_lab_engine::plan::Plan;
//! use fp64_lab_engine::selection::Selection;
//! use fp64_lab_engine::settings::{Policy, Settings};
//! use fp64_lab_results::Verdict;
//!
//! let lab = Lab::open(Settings::default())?;
//! let selection = Selection {
//!     flavors: vec!["fenced".into(), "f32".into()],
//!     probes: vec!["cancelling-product".into()],
//!     runners: vec!["strict".parse()?],
//!     ..Selection::default()
//! };
//! let plan = Plan::new(&lab, &selection)?;
//!
//! let policy = Policy { no_cache: true, ..Policy::default() };
//! let mut results = execute(&lab, &plan, &lab.runners(&selection)?, policy)?;
//! judge::assess(&lab, &selection, &mut results)?;
//!
//! let verdict = |flavor| {
//!     results.cells.iter().find(|cell| cell.subject.is_flavor(flavor)).map(|cell| cell.verdict)
//! };
//! assert_eq!(verdict("fenced"), Some(Verdict::Pass));
//! // Plain `f32` is the control. It must fail, which shows that the probe can see.
//! assert_eq!(verdict("f32"), Some(Verdict::Fail));
//! assert!(!results.has_regressions());
//! # anyhow::Ok(())
//! ```
//!
//! `strict` and `fast-math` run in the caller's process. The other runners start workers from the
//! current program, so they need the `fp64-lab` binary.
//!
//! The [`stages`] need no runner: translation, snapshots, cost and audit. They read each flavor,
//! and each [`shader`] of the user's own.
//! [`page`] writes a plan as HTML in place of step 4, and gives the outputs that a browser saved to
//! the same judge. The folder `commands` has a module for each command, such as [`run`], which puts
//! the stages in front of the five steps.

mod cache;
mod commands;
pub mod config;
pub mod execute;
pub mod judge;
pub mod lab;
pub mod notes;
pub mod page;
pub mod plan;
mod progress;
pub mod reports;
pub mod results_file;
pub mod selection;
pub mod settings;
pub mod shader;
pub mod shader_input;
pub mod shader_spec;
pub mod stages;
mod trials;

pub use commands::{
    accept, audit, bench, calibrate, call, check, costs, emit, eval, harden, join, knowledge,
    replay, run, upstream,
};
