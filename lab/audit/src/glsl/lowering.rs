//! Makes programs of a compiled GLSL shader's units.

use std::ops::Range;

use fp64_lab_evaluator::Functions;
use fp64_lab_glsl::{Folded, Glsl, Spread, Uses};
use fp64_lab_source::Diagnostic;
use rayon::prelude::*;

use super::plan::Planned;
use crate::allowance::{Allowance, check_inlined};
use crate::{Context, Rule, Unit};

/// The doubts that are kept for a unit. One is enough to withhold its proof.
const MAX_DOUBTS: usize = 64;
const REDUCED: &str =
    "a driver may keep this `mediump` or `lowp` constant in 16 bits; declare it `highp`";
const NOT_WORKED_OUT: &str = "a compiler may fold this constant in double or in single precision, \
    and the lab cannot tell whether that changes it; write the number that you mean";

/// A compiled shader.
pub struct Lowering<'a> {
    glsl: &'a Glsl,
    module: &'a Functions<'a>,
    uses: Uses<'a>,
    folded: Vec<Folded>,
    allowance: Allowance,
}

impl<'a> Lowering<'a> {
    pub fn new(glsl: &'a Glsl, module: &'a Functions<'a>) -> Self {
        Self {
            glsl,
            module,
            uses: glsl.uses(),
            folded: glsl.folded(),
            allowance: Allowance::default(),
        }
    }

    /// Gives units their programs. `is_fenced` says that other units have fences.
    pub fn units(&self, planned: Vec<Planned>, is_fenced: bool) -> Result<Vec<Unit>, Diagnostic> {
        let callers = planned.iter().filter_map(|planned| planned.caller.as_deref());
        check_inlined(callers.map(|caller| self.module.inlined_size(caller) as u64))?;
        let lowered = planned.into_par_iter().map(|Planned { mut unit, caller, stood_in }| {
            unit.program = match (&caller, unit.context) {
                (Some(caller), _) => self.allowance.spend(|| self.module.callee(caller)),
                (None, Context::EntryPoint) => self.allowance.spend(|| self.module.entry_point()),
                (None, Context::Called) => unit.program,
            };
            self.note_what_glslang_hides(&mut unit);
            (unit, stood_in)
        });
        let (mut units, stood_in): (Vec<Unit>, Vec<_>) = lowered.unzip();
        self.allowance.check()?;
        // A caller may pass the texture that holds a fence word, which a stand-in would hide.
        if is_fenced || units.par_iter().any(|unit| !unit.fence_words().is_empty()) {
            for (unit, why) in units.iter_mut().zip(stood_in) {
                if let Some(why) = why {
                    unit.program = Err(why.into());
                }
            }
        }
        Ok(units)
    }

    /// The code that sets a library's globals, which may copy a fence word for other code to test.
    pub fn initialisers(&self) -> Option<Unit> {
        let first = self.glsl.initialisers().next().filter(|_| self.glsl.main().is_none())?;
        let program = self.allowance.spend(|| self.module.callee("main"));
        Some(Unit { program, span: Some(first), ..Unit::new("(globals)", Context::Called) })
    }

    /// The SPIR-V is of one choice of the drivers' macros, and has its constants folded in one way.
    fn note_what_glslang_hides(&self, unit: &mut Unit) {
        let glsl = self.glsl;
        unit.doubts.extend(
            glsl.driver_tests.iter().take(MAX_DOUBTS).map(|test| (Rule::Unfollowed, test.clone())),
        );
        if self.folded.is_empty() {
            return;
        }
        let set_first = glsl.initialisers().filter(|_| unit.context == Context::EntryPoint);
        let whole = 0..glsl.text().len();
        for span in self.uses.reached(set_first.chain([unit.span.clone().unwrap_or(whole)])) {
            for &Folded { at, spread } in self.folded_within(span) {
                let (rule, message) = match spread {
                    Spread::LastBits => {
                        unit.folded.push(glsl.tokens[at].start);
                        continue;
                    }
                    Spread::Reduced => (Rule::Precision, REDUCED.to_owned()),
                    Spread::Unknown => (Rule::Unfollowed, NOT_WORKED_OUT.to_owned()),
                    Spread::Wide(double, single) => {
                        let message = format!(
                            "this constant is {double:?} if a compiler folds it in double \
                             precision, and {single:?} if in single; write the number that you mean"
                        );
                        (Rule::Unfollowed, message)
                    }
                };
                if unit.doubts.len() < MAX_DOUBTS {
                    unit.doubts.push((rule, glsl.at_token(at, message)));
                }
            }
        }
    }

    fn folded_within(&self, span: Range<usize>) -> &[Folded] {
        let place = |offset| self.folded.partition_point(|x| self.glsl.tokens[x.at].start < offset);
        &self.folded[place(span.start)..place(span.end)]
    }
}
