//! What comes back for a job, from a runner or from a saved page.

use fp64_lab_kernel::{Fault, Job, UNWRITTEN};
use fp64_lab_results::Cause;

/// A job's output words, or why there are none.
pub type Output = Result<Vec<u32>, (Cause, String)>;

/// Takes a runner's words only if there are as many as are due, and the kernel wrote some.
pub fn checked(job: &Job, outcome: Result<Vec<u32>, Fault>) -> Output {
    let (due, stride, used) = (job.output_len(), job.output_stride(), job.kernel.output_words);
    // A runner may fill the padding after a lane's words by itself.
    let is_unwritten = |lane: &[u32]| lane.iter().take(used).all(|word| *word == UNWRITTEN);
    match outcome {
        Ok(words) if used > 0 && !words.is_empty() && words.chunks(stride).all(is_unwritten) => {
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
