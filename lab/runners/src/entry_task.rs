//! An entry point's job, with the work on it that several runners need done once.

use std::sync::Arc;

use fp64_lab_kernel::EntryJob;
use fp64_lab_translate::Shader;

/// An entry point's job, and its source as the built-in naga read it.
pub struct EntryTask {
    /// The job.
    pub job: EntryJob,
    /// The job's source. The entry points of one file share it.
    pub shader: Arc<Shader>,
}
