//! What comes back for a job, from a runner or from a saved page.

use fp64_lab_kernel::{Fault, Job, UNWRITTEN};
use fp64_lab_results::Cause;

/// A job's output words, or why there are none.
pub type Output = Result<Vec<u32>, (Cause, String)>;

/// Takes a runner's words only if there are as many as are due, and the kernel wrote some.
pub fn checked(job: &Job, outcome: Result<Vec<u32>, Fault>) -> Output {
    let due = job.output_len();
    match outcome {
        Ok(words) if words.iter().all(|word| *word == UNWRITTEN) && !words.is_empty() => {
            Err((Cause::Failed, "the runner wrote no output".to_owned()))
        }
        Ok(words) if words.len() == due => Ok(words),
        Ok(words) => {
            Err((Cause::Failed, format!("the runner gave {} words, not {due}", words.len())))
        }
        Err(Fault::Unsupported(why)) => Err((Cause::Unsupported, why)),
        Err(fault @ Fault::TimedOut(_)) => Err((Cause::TimedOut, fault.to_string())),
        Err(fault) => Err((Cause::Failed, fault.to_string())),
    }
}
