//! What a real compiler made of a shader, which overrules what was predicted of it.

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use crate::{Advice, Breakdown, FxcLimit, LoopShare, Remedy};

/// FXC may also unroll a loop and then drop most of it, but not in less time than this.
const QUICK_SECONDS: f64 = 1.0;

/// What Microsoft's compilers made of one shader's HLSL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "outcome")]
pub enum Measurement {
    /// FXC compiled it.
    Compiled {
        /// Its CPU time. Of several runs it is the quickest, since a busy machine only ever adds to it.
        seconds: f64,
        /// The size of FXC's output, which is what a driver compiles next.
        instructions: Option<u64>,
    },
    /// FXC or DXC gave no code.
    Refused {
        /// The compiler and its version.
        compiler: String,
        /// Its first error.
        reason: String,
    },
    /// FXC was stopped once it had used the whole budget.
    Stopped {
        /// The CPU time that it needs more than.
        seconds: f64,
    },
    /// FXC had not finished at the time limit, so nothing shows that it is within the budget.
    TimedOut {
        /// The time limit.
        limit_seconds: u64,
    },
}

impl Measurement {
    /// The code of FXC's error, such as `X3511`, if it refused the shader with one.
    pub fn refusal_code(&self) -> Option<&str> {
        let Self::Refused { reason, .. } = self else { return None };
        let (_, rest) = reason.split_once("error ")?;
        rest.split(':').next().filter(|code| code.starts_with('X'))
    }
}

impl Breakdown {
    /// Drops what FXC's answer belies, and advises on a refusal that was not predicted.
    pub fn overrule(&mut self, measurement: &Measurement, hlsl: &str) {
        let code = match measurement {
            &Measurement::Compiled { seconds, instructions } => {
                // Quick, small output shows that FXC kept a loop that it was predicted to unroll.
                let output = instructions.filter(|_| seconds < QUICK_SECONDS);
                let was_kept = |it: &LoopShare| output.is_some_and(|size| size < it.total / 4);
                self.loops.retain(|it| !was_kept(it));
                self.advice
                    .retain(|it| !matches!(&it.remedy, Remedy::KeepLoop(it) if was_kept(it)));
                None
            }
            Measurement::Refused { .. } => measurement.refusal_code(),
            Measurement::Stopped { .. } | Measurement::TimedOut { .. } => return,
        };
        let cure_of =
            |code: &str| FxcLimit::iter().find(|it| it.code() == code).map(|it| it.cure());
        self.advice.retain_mut(|advice| match (&mut advice.remedy, code) {
            // FXC has two codes for some faults. The line that was predicted holds for either.
            (Remedy::Refusal { code: predicted, message }, Some(code)) => {
                let is_same = cure_of(predicted) == cure_of(code);
                (*message, *predicted) = (message.replace(&*predicted, code), code.to_owned());
                is_same
            }
            (remedy, _) => !matches!(remedy, Remedy::Refusal { .. }),
        });
        let (Some(code), Measurement::Refused { reason, .. }) = (code, measurement) else { return };
        if self.advice.iter().any(Advice::is_refusal) {
            return;
        }
        // The HLSL has no map to the source, but its functions keep their names.
        let (statement, written) = blamed(reason, hlsl).unwrap_or_default();
        let named = self.functions.iter().filter(|it| it.declared.is_some());
        let written = written.strip_prefix("f_").unwrap_or(written);
        let function =
            named.filter(|it| written.starts_with(&it.name)).max_by_key(|it| it.name.len());
        let place = function.map(|it| format!(" in `{}`", it.name)).unwrap_or_default();
        let quoted = Some(statement).filter(|it| !it.is_empty());
        let quoted = quoted.map(|it| format!(", at the HLSL `{it:.80}`")).unwrap_or_default();
        let cure = cure_of(code).map(|cure| format!(" To cure it, {cure}.")).unwrap_or_default();
        let message = format!("FXC stops with {code}{place}{quoted}.{cure}");
        let remedy = Remedy::Refusal { code: code.to_owned(), message };
        let location = function.and_then(|it| it.declared.clone());
        self.advice.insert(0, Advice { remedy, location, after: None });
    }
}

/// The line that an error such as `shader.hlsl(26,5-37): error` points at, and its function's name.
fn blamed<'a>(error: &str, hlsl: &'a str) -> Option<(&'a str, &'a str)> {
    let number = error.strip_prefix("shader.hlsl(")?.split([',', ')']).next()?.parse().ok()?;
    let lines: Vec<&str> = hlsl.lines().take(number).collect();
    // naga indents all that is in a function. ANGLE does not, but only its headings end in `)`.
    let is_heading = |line: &&&str| {
        let first = line.split([' ', '(']).next().unwrap_or_default();
        line.starts_with(char::is_alphabetic)
            && line.ends_with(')')
            && !["if", "for", "while", "switch", "else", "LOOP", "FLATTEN"].contains(&first)
    };
    let heading = lines.iter().rev().find(is_heading).and_then(|line| line.split('(').next());
    let name = heading.and_then(|heading| heading.rsplit(' ').next());
    Some((lines.last()?.trim(), name.unwrap_or_default()))
}
