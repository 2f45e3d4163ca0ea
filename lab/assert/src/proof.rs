//! Asserts that fast-math cannot change a function.

use fp64_lab_audit::text::{COLUMNS, Detail, Digest, list_text, paragraph};
use fp64_lab_audit::{Audited, Query, Refusal, Verdict};

use crate::failure::{Cause, Failure};
use crate::shader::{ONLY_WGSL, Shader};
use crate::threads::on_deep_stacks;

impl Shader {
    /// Panics unless a function or entry point is proved immune to fast-math, with all it calls.
    #[track_caller]
    pub fn assert_proved(&self, function: &str) {
        if let Err(failure) = self.check_proved(function) {
            failure.raise();
        }
    }

    /// Panics unless every function and entry point is proved.
    #[track_caller]
    pub fn assert_all_proved(&self) {
        if let Err(failure) = self.check_all_proved() {
            failure.raise();
        }
    }

    /// A function's proof, with what it assumes.
    ///
    /// ```
    /// # use fp64_lab_assert::{Cause, Shader, Verdict};
    /// let failure = Shader::file("shaders/plain.wgsl").check_proved("two_sum").unwrap_err();
    /// assert_eq!(failure.cause, Cause::Unproved(Verdict::Broken));
    /// ```
    pub fn check_proved(&self, function: &str) -> Result<Audited, Failure> {
        self.prove(Some(function))
    }

    /// The proof of every function and entry point, with what it assumes.
    pub fn check_all_proved(&self) -> Result<Audited, Failure> {
        self.prove(None)
    }

    fn prove(&self, function: Option<&str>) -> Result<Audited, Failure> {
        let no_glsl = |_: &str, _| Err(Refusal { line: None, message: ONLY_WGSL.to_owned() });
        let query = Query { function, ..Query::default() };
        let audit = || Ok(Audited::file(self.checked()?, Vec::new(), query, &no_glsl, drop)?);
        let audited = on_deep_stacks(audit)?;
        let Audited { name, audit, .. } = &audited;
        if audit.verdict == Verdict::Proved {
            return Ok(audited);
        }
        let mut unproved =
            Vec::from_iter(audit.functions.iter().filter(|one| one.verdict != Verdict::Proved));
        unproved.sort_by_key(|one| std::cmp::Reverse(one.verdict));
        let unproved: Vec<String> =
            unproved.iter().map(|one| format!("`{}` is {}", one.name, one.verdict)).collect();
        let unproved = list_text(&unproved, ", ", 2 * COLUMNS);
        let only = function.map(|function| format!("--function={function}"));
        let options = Vec::from_iter(only.as_deref().into_iter().chain(["--in-place"]));
        let report = format!(
            "{}\n{}\
             To add the fences that a proof needs, and list what no fence can mend:\n{}",
            paragraph(&format!("{name} is not proved immune to fast-math: {unproved}")),
            Digest::of(&audit.findings, Detail::Obstacles).text(),
            self.command("harden", &options),
        );
        Err(Failure::new(Cause::Unproved(audit.verdict), &report))
    }
}
