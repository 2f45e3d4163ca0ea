//! Runs any entry point, with the invocations of a workgroup or a draw in lockstep.
//!
//! It is slower than the [lane machine](crate::run), and has all that the latter lacks: shared
//! memory, atomics, textures, derivatives and small types. It computes in a [`Domain`](crate::Domain),
//! so the same code gives a compiler's bits and the reference's sets of allowed values.
//!
//! [`plan`] lists the steps, [`machine`] follows them, and [`operation`] runs each. [`entry`] and
//! [`lanes`] give it the two kinds of job.

mod atomic;
mod entry;
mod image;
mod lanes;
mod machine;
mod memory;
mod operation;
pub(crate) mod plain;
mod plan;
mod races;
mod sampling;

use fp64_lab_kernel::{Answer, Case, EntryJob, Job, Language, UNWRITTEN};

use self::machine::{Halt, Role};
use self::{entry::run_case, plain::Plain, plan::Plan};
use crate::allowed::Allowances;
use crate::{Allowed, Error, Expected, Program, Semantics, Undefined};

/// Runs every case of `job` on a program from [`Program::lower_entry_point`].
///
/// What nothing has written holds a pattern that is not zero, and a race is an error.
pub fn run_entry(
    program: &Program,
    job: &EntryJob,
    semantics: Semantics,
) -> Result<Vec<Answer>, Error> {
    let program = semantics.spell_out(program);
    let plan = Plan::new(&program);
    let answers =
        job.cases.iter().map(|case| match run_case(&plan, &Plain, Role::Compiled, job, case) {
            Ok(Answer { contents, outputs }) => Ok(Answer {
                contents: contents.into_iter().map(words).collect(),
                outputs: outputs.into_iter().map(|output| output.map(words)).collect(),
            }),
            Err(Halt::Error(error)) => Err(error),
            Err(Halt::Undefined(why)) => Err(Error::Mismatch(why.to_string())),
        });
    answers.collect()
}

/// [`crate::run`] for a program that the lane machine cannot run.
pub fn run_kernel(program: &Program, job: &Job, semantics: Semantics) -> Result<Vec<u32>, Error> {
    let program = semantics.spell_out(program);
    let lanes = lanes::run_lanes(&Plan::new(&program), &Plain, Role::Compiled, job)?;
    Ok(lanes.into_iter().flatten().flat_map(words).collect())
}

/// What `language` allows one case to give, or why it leaves the case undefined.
pub fn expect_case(
    program: &Program,
    job: &EntryJob,
    case: &Case,
    language: Language,
) -> Result<Result<Answer<Expected>, Undefined>, Error> {
    match run_case(&Plan::new(program), &Allowances::new(language), Role::Reference, job, case) {
        Ok(answer) => Ok(Ok(answer)),
        Err(Halt::Undefined(why)) => Ok(Err(why)),
        Err(Halt::Error(error)) => Err(error),
    }
}

/// What `language` allows of each lane's output words, or why it leaves that lane undefined.
pub fn expect_lanes(
    program: &Program,
    job: &Job,
    language: Language,
) -> Result<Vec<Result<Vec<Expected>, Undefined>>, Error> {
    let mut lanes =
        lanes::run_lanes(&Plan::new(program), &Allowances::new(language), Role::Reference, job)?;
    lanes.iter_mut().flatten().for_each(|words| words.truncate(job.kernel.output_words));
    Ok(lanes)
}

/// The words of a run on plain bits, where each has one choice.
fn words(only: Vec<Expected>) -> Vec<u32> {
    let bits = |allowed| if let Allowed::Bits(bits) = allowed { bits } else { UNWRITTEN };
    let word = |expected| match expected {
        Expected::Word(word) => bits(word),
        Expected::Halves([low, high]) => bits(low) | bits(high) << 16,
    };
    only.into_iter().map(word).collect()
}
