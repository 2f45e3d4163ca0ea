//! The GitHub workflows that fp64-lab hands to a repository, and the jobs that they run.

mod error;
mod job;
mod nightly;
mod pin;
mod previous;
mod pull_request;
mod starter;
mod toml_text;

pub use error::Error;
pub use job::{Job, Purpose, check_night};
pub use nightly::{Generate, JobSpec, Nightly};
pub use pin::{Pin, address};
pub use previous::{NIGHT_ARTIFACT, previous_run};
pub use pull_request::PullRequest;
pub use starter::{FILES, RECORDS, configuration};
pub use toml_text::{list, quoted};
