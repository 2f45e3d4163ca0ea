//! An entry point's job, with the work on it that several runners need done once.

use std::sync::{Arc, OnceLock};

use fp64_lab_evaluator::Program;
use fp64_lab_kernel::{EntryJob, Fault};
use fp64_lab_translate::Shader;

use crate::task::once;

/// An entry point's job, and its source as the built-in naga read it.
pub struct EntryTask {
    /// The job.
    pub job: EntryJob,
    /// The job's source. The entry points of one file share it.
    pub shader: Arc<Shader>,
    reference: OnceLock<Result<Program, Fault>>,
    program: OnceLock<Result<Program, Fault>>,
}

impl EntryTask {
    /// A task on which nothing has been done yet.
    pub fn new(job: EntryJob, shader: Arc<Shader>) -> Self {
        Self { job, shader, reference: OnceLock::new(), program: OnceLock::new() }
    }

    /// The program from which [`fp64_lab_evaluator::expect_case`] tells what the language allows.
    pub fn reference(&self) -> Result<&Program, Fault> {
        once(&self.reference, || {
            Ok(Program::lower_entry_point(
                &self.shader.spirv_for_reference(&self.job.entry_point)?,
            )?)
        })
    }

    /// The built-in naga's SPIR-V, with wgpu's options, in the evaluator's form.
    pub fn program(&self) -> Result<&Program, Fault> {
        once(&self.program, || {
            let spirv = self.shader.spirv_for_analysis(&self.job.entry_point)?;
            Ok(Program::lower_entry_point(&fp64_lab_translate::with_ieee_inequality(&spirv))?)
        })
    }
}
