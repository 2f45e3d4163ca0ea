//! Asserts that fast-math cannot change a function.

use fp64_lab_audit::{Audited, Refusal, Verdict, findings_text};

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
        let audited =
            on_deep_stacks(|| Ok(Audited::file(self.checked()?, function, None, &no_glsl, drop)?))?;
        let Audited { name, audit, .. } = &audited;
        if audit.verdict == Verdict::Proved {
            return Ok(audited);
        }
        let unproved = audit.functions.iter().filter(|one| one.verdict != Verdict::Proved);
        let unproved: Vec<String> =
            unproved.map(|one| format!("`{}` is {}", one.name, one.verdict)).collect();
        let only = function.map(|function| format!("--function={function}"));
        let options = Vec::from_iter(only.as_deref().into_iter().chain(["--in-place"]));
        let report = format!(
            "{name} is not proved immune to fast-math: {}\n\n{}\
             To add the fences that a proof needs, and list what no fence can mend:\n{}",
            unproved.join(", "),
            findings_text(&audit.findings),
            self.command("harden", &options),
        );
        Err(Failure::new(Cause::Unproved(audit.verdict), &report))
    }
}
