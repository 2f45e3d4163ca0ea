//! What a user can change to make a shader cheaper, and what that would save.

use std::cmp::Reverse;
use std::fmt;

use fp64_lab_source::Location;
use serde::{Deserialize, Serialize};

use crate::{CallShare, FunctionShare, LoopShare, units};

/// Below this size no compiler is slow, so there is nothing to advise.
pub(crate) const SMALL: u64 = 200;
/// Advice is given only about at least this fraction of the size: one tenth.
pub(crate) const NOTABLE: u64 = 10;
/// A quarter of the size is worth naming before anything that is called only once.
const LARGE: u64 = 4;
/// The groups of calls that are advised on.
const CALLS_ADVISED: usize = 2;

/// A change to the user's code. It displays as a few sentences, which start with the place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// What to change.
    #[serde(flatten)]
    pub remedy: Remedy,
    /// The user's line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// What the shader would cost afterwards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<After>,
}

/// A kind of change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "advice")]
pub enum Remedy {
    /// FXC gives no code until something is rewritten.
    Refusal {
        /// FXC's code for the error, such as `X3511`.
        code: String,
        /// What is wrong, and its cure.
        message: String,
    },
    /// FXC unrolls a loop that it could be made to keep.
    #[serde(alias = "forced-unroll", alias = "chosen-unroll")]
    KeepLoop(LoopShare),
    /// One function, with all that it calls, is much of the shader.
    Shrink(FunctionShare),
    /// Several calls could be one.
    CallInLoop {
        /// The calls.
        calls: CallShare,
        /// The size that all but one of them add.
        saving: u64,
    },
}

/// The cost of a shader with one change made. None of it is measured.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct After {
    /// Its size.
    pub inlined_size: u64,
    /// For HLSL, the CPU time that FXC is predicted to take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fxc_predicted_seconds: Option<f64>,
    /// The times between which most such shaders fall.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fxc_predicted_range: Option<[f64; 2]>,
}

impl Advice {
    /// Whether it is about something that FXC refuses.
    pub fn is_refusal(&self) -> bool {
        matches!(self.remedy, Remedy::Refusal { .. })
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Location { file, line, .. }) = &self.location {
            write!(out, "{}:{line}: ", file.display())?;
        }
        let then = match &self.remedy {
            Remedy::Refusal { message, .. } => return write!(out, "{message}"),
            Remedy::KeepLoop(share) => {
                write!(out, "{share}")?;
                "As a loop"
            }
            Remedy::Shrink(FunctionShare { name, copies, total, inclusive, .. }) => {
                // Results that are older than `inclusive` have only the total.
                write!(out, "`{name}` makes {} operations", inclusive.max(total))?;
                match copies {
                    1 => write!(out, ". Simplify it, or leave it out where it is not needed.")?,
                    _ => write!(out, " in {copies} copies. Simplify it, or call it less often.")?,
                }
                "Without it"
            }
            Remedy::CallInLoop { calls: CallShare { caller, callee, sites, .. }, .. } => {
                let times = if *sites == 2 { "twice".to_owned() } else { format!("{sites} times") };
                write!(
                    out,
                    "`{caller}` calls `{callee}` {times}, and each call is a copy. Make one \
                     call, in a loop or outside the branches."
                )?;
                "With one"
            }
        };
        let Some(after) = self.after else { return Ok(()) };
        write!(out, " {then}: {} operations", after.inlined_size)?;
        if let Some(seconds) = after.fxc_predicted_seconds {
            write!(out, ", FXC {}", units::predicted(seconds, after.fxc_predicted_range))?;
        }
        write!(out, ".")
    }
}

impl fmt::Display for LoopShare {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, iterations, reason, cure, .. } = self;
        let times = iterations.map(|turns| format!(" {turns} times")).unwrap_or_default();
        write!(out, "FXC unrolls a loop in `{function}`{times}")?;
        if reason.is_empty() {
            return write!(out, ".");
        }
        write!(out, ": {reason}{}. To keep it a loop, {cure}.", self.lines_at_fault())
    }
}

impl LoopShare {
    /// Its causes, as in ` (lines 8 and 30)`.
    pub fn lines_at_fault(&self) -> String {
        lines(self.starts.as_ref(), &self.causes).map(|it| format!(" ({it})")).unwrap_or_default()
    }
}

/// Some places, as in `lines 8 and 30`. One that is not in the file of `near` is named with its own.
pub(crate) fn lines(near: Option<&Location>, places: &[Location]) -> Option<String> {
    let line = |at: &Location| match near.is_some_and(|near| near.file == at.file) {
        true => at.line.to_string(),
        false => format!("{} of {}", at.line, at.file.display()),
    };
    let mut lines: Vec<String> = places.iter().map(line).collect();
    lines.dedup();
    let plural = if lines.len() > 1 { "s" } else { "" };
    (!lines.is_empty()).then(|| format!("line{plural} {}", lines.join(" and ")))
}

/// The user's function that it would help most to change, of a shader with `size` operations.
///
/// The largest function is always the entry point, and the most copied one is a helper that everything
/// rests on. Between them lies the one whose copies after the first add the most, callees included.
/// Of a wrapper and the one function that it calls, that is the wrapper, which is the name that its
/// callers know. If little is copied, it is the innermost function that holds half of the shader, or
/// else the largest.
pub(crate) fn costliest(size: u64, callers_first: &[FunctionShare]) -> Option<&FunctionShare> {
    let is_whole = |share: &FunctionShare| share.copies == 1 && share.inclusive > size - size / 5;
    let own = callers_first.iter().filter(|share| !is_whole(share));
    let notable = own.filter(|share| size >= SMALL && share.inclusive >= size / NOTABLE);
    let repeats = |share: &&FunctionShare| share.inclusive - share.inclusive / share.copies;
    let repeated = notable.clone().filter(|it| it.copies > 1 && it.inclusive >= size / LARGE);
    let halves = notable.clone().filter(|share| share.inclusive >= size / 2);
    (repeated.min_by_key(|share| Reverse(repeats(share))))
        .or_else(|| halves.min_by_key(|share| share.inclusive))
        .or_else(|| notable.min_by_key(|share| Reverse(share.inclusive)))
}

/// The groups of calls that it would help most to make into one call, with what each would save.
pub(crate) fn repeated_calls<'a>(
    size: u64,
    calls: impl Iterator<Item = &'a CallShare>,
) -> Vec<(&'a CallShare, u64)> {
    // Two calls are seldom worth a loop.
    let fraction = |calls: &CallShare| if calls.sites > 2 { NOTABLE } else { LARGE };
    let mut repeated: Vec<_> = (calls.map(|it| (it, it.total - it.total / it.sites)))
        .filter(|(calls, saving)| size >= SMALL && *saving >= size / fraction(calls))
        .collect();
    repeated.sort_by_key(|(_, saving)| Reverse(*saving));
    repeated.truncate(CALLS_ADVISED);
    repeated
}
