//! Runs a program over a job.
//!
//! [`specialize`] folds in what the job fixes, [`schedule`] lists the instructions that remain,
//! [`allocate`] gives them registers, and [`machine`] runs them on one batch of lanes at a time.

mod allocate;
mod bindings;
mod code;
mod machine;
mod registers;
mod schedule;
mod specialize;

use fp64_lab_kernel::Job;
use rayon::prelude::*;

use self::{bindings::Bindings, machine::Machine, registers::LANES};
use crate::{Error, Program, Semantics};

/// Invocations that a thread takes at a time.
const SHARE: usize = 4 * LANES;

/// Runs a compute or fragment program on every lane of `job`, on rayon's current thread pool.
pub fn run(program: &Program, job: &Job, semantics: Semantics) -> Result<Vec<u32>, Error> {
    let bindings = Bindings::new(program, job)?;
    if program.interface.is_lockstep {
        return crate::lockstep::run_kernel(program, job, semantics);
    }
    let program = specialize::specialize(&semantics.spell_out(program), &bindings);
    let executable = allocate::allocate(schedule::schedule(&program, &bindings)?)?;

    let mut output = vec![0; job.output_len()];
    output.par_chunks_mut(SHARE * bindings.output_stride).enumerate().try_for_each_init(
        || Machine::new(&executable, &bindings),
        |machine, (share, output)| machine.run(share * SHARE, output),
    )?;
    Ok(output)
}
