//! Other translators: builds of another naga and wgpu, their history, and external commands.
//!
//! A [`Cache`] holds the lab's own clone and one target folder. Nothing here writes to the user's
//! checkout or repository.

mod bisect;
mod build;
mod cache;
mod cargo;
mod error;
mod external;
mod foreign;
mod git;
mod history;
mod inventory;
mod marks;
mod new_fields;
mod package;

pub use bisect::Mark;
pub use build::Build;
pub use cache::Cache;
pub use error::{Error, Unusable};
pub use external::{External, Resources};
pub use history::{Commit, PUBLIC_REPOSITORY};
pub use package::Scope;
