//! How ANGLE calls FXC, which for a shader that FXC refuses is more than once.

use crate::options::{IEEE_STRICTNESS, OPTIMIZATION_LEVEL2, SKIP_OPTIMIZATION, SKIP_VALIDATION};
use crate::{Compiled, Error, Timing};

/// What ANGLE's translator writes in a shader that calls `isnan`.
const ASKS_FOR_STRICTNESS: &str = "#define ANGLE_REQUIRES_IEEE_STRICT_COMPILING";
/// Turns on the `[loop]` and `[flatten]` that the translator puts around derivatives.
const ATTRIBUTES: &str = "#define ANGLE_ENABLE_LOOP_FLATTEN 1\n#line 1\n";
/// The errors for which ANGLE turns them off again.
const LOOP_ERRORS: [&str; 3] = ["X3504", "X3531", "X4014"];
/// What it adds to its flags, in turn, while FXC refuses.
const FALLBACKS: [u32; 3] = [0, SKIP_VALIDATION, SKIP_OPTIMIZATION];

/// Compiles by calling `attempt` with HLSL and flags. The time is that of all attempts.
pub(crate) fn compile(
    hlsl: &str,
    attempt: impl Fn(&str, u32) -> Result<Compiled, Error>,
) -> Result<Compiled, Error> {
    let strictness = if hlsl.contains(ASKS_FOR_STRICTNESS) { IEEE_STRICTNESS } else { 0 };
    let (mut attributes, mut fallback, mut spent) = (ATTRIBUTES, 0, Timing::default());
    loop {
        let flags = OPTIMIZATION_LEVEL2 | strictness | FALLBACKS[fallback];
        let (code, message) = match attempt(&[attributes, hlsl].concat(), flags) {
            Ok(compiled) => return Ok(Compiled { time: spent + compiled.time, ..compiled }),
            Err(Error::Refused { code, message, time }) => {
                spent = spent + time;
                (code, message)
            }
            Err(Error::Stopped(cpu)) => return Err(Error::Stopped(spent.cpu + cpu)),
            Err(other) => return Err(other),
        };
        if !attributes.is_empty() && code.as_deref().is_some_and(|it| LOOP_ERRORS.contains(&it)) {
            attributes = "";
        } else if fallback + 1 < FALLBACKS.len() {
            fallback += 1;
        } else {
            return Err(Error::Refused { code, message, time: spent });
        }
    }
}
