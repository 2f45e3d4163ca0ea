//! Turns the DXIL that DXC writes into a program for the evaluator, by way of SPIR-V.
//!
//! DXIL is LLVM's assembly language, with calls to `dx.op` functions for all that is particular to
//! shaders. This reads DXC's disassembly of it at shader model 6.6. Each instruction runs as it is
//! written, with Direct3D's meaning: the freedom that a `fast` flag leaves to the driver is not used.

mod buffers;
mod flow;
mod instructions;
mod listing;
mod math;
mod memory;
mod order;
mod resources;
mod shader;
mod stage;
mod textures;
mod tokens;

use fp64_lab_evaluator::Program;
use fp64_lab_kernel::{EntryJob, Fault, Place};

use self::shader::translate;

/// Why a disassembly cannot be run. Neither reason is DXC's fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It holds something that is not translated.
    #[error("DXC wrote `{0}`, which the lab cannot run; use the dx12-dxc runner")]
    Uncovered(String),
    /// The evaluator refused the translation.
    #[error(transparent)]
    Evaluator(#[from] fp64_lab_evaluator::Error),
}

impl Error {
    fn quoting(text: &str) -> Self {
        Self::Uncovered(text.trim().to_owned())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Uncovered(_) => Self::Uncovered(error.to_string()),
            Error::Evaluator(error) => error.into(),
        }
    }
}

/// Translates the disassembly of a kernel's compute shader.
///
/// A resource's binding is its register, and its group is its space.
pub fn lower(disassembly: &str) -> Result<Program, Error> {
    Ok(Program::lower(&translate(disassembly, false)?)?)
}

/// Translates the disassembly of a job's entry point, which may be of any stage.
pub fn lower_entry_point(disassembly: &str, job: &EntryJob) -> Result<Program, Error> {
    let has_two_sources = job.outputs.iter().any(|port| port.place == Place::SecondBlendSource);
    Ok(Program::lower_entry_point(&translate(disassembly, has_two_sources)?)?)
}
