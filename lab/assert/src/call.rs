//! Asserts that compilers and devices agree on a function's result.
//!
//! Runners keep drivers and compilers in worker processes, which a test's binary cannot be, and
//! they link their own wgpu. So this runs the installed `fp64-lab call`, and reads its JSON.

use std::path::PathBuf;
use std::process::Command;

use fp64_lab_source::{ShaderFile, command_line};
use serde::Deserialize;
use serde_json::Value;

use crate::failure::{Cause, Failure};
use crate::shader::Shader;

/// The environment variable that names the program, if it is not on the `PATH`.
const PROGRAM_VARIABLE: &str = "FP64_LAB";
/// The runner that every other is compared with.
const REFERENCE: &str = "strict";

/// One call of a shader's function, to be made on several runners.
#[derive(Clone, Debug)]
#[must_use = "nothing runs until `assert_agree` or `check_agree`"]
pub struct Call {
    shader: Shader,
    function: String,
    arguments: Vec<String>,
    uniforms: Vec<String>,
    program: PathBuf,
}

#[derive(Deserialize)]
struct Answer {
    results: Vec<Row>,
}

/// What one variant of a runner gave: values, or else a message.
#[derive(Deserialize)]
struct Row {
    runner: String,
    variant: Option<String>,
    evidence: String,
    #[serde(default)]
    values: Vec<Value>,
    #[serde(default)]
    written: Vec<Value>,
    same_as_strict: Option<bool>,
    message: Option<String>,
}

impl Shader {
    /// A call of `function`, with one argument for each parameter. Write a vector as `"1,2"`.
    pub fn call(&self, function: &str, arguments: &[&str]) -> Call {
        Call {
            shader: self.clone(),
            function: function.to_owned(),
            arguments: arguments.iter().map(|&argument| argument.to_owned()).collect(),
            uniforms: Vec::new(),
            program: std::env::var_os(PROGRAM_VARIABLE).unwrap_or("fp64-lab".into()).into(),
        }
    }
}

impl Call {
    /// The same, with a value for a uniform that the function reads, as in `("view.zoom", "2")`.
    pub fn set(mut self, uniform: &str, value: &str) -> Self {
        self.uniforms.push(format!("--set={uniform}={value}"));
        self
    }

    /// The same, run by this `fp64-lab` and not by the one in `FP64_LAB` or on the `PATH`.
    pub fn program(self, program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..self }
    }

    /// Panics unless every variant of each named runner gives the same bits as the reference.
    ///
    /// A runner that is missing, or that cannot run the function, fails the assertion.
    #[track_caller]
    pub fn assert_agree(&self, runners: &[&str]) {
        if let Err(failure) = self.check_agree(runners) {
            failure.raise();
        }
    }

    /// The variants that ran, such as `vulkan:llvmpipe-compute`, if all agree with the reference.
    pub fn check_agree(&self, runners: &[&str]) -> Result<Vec<String>, Failure> {
        let rows = self.run(runners)?;
        let name = |runner: &&str| runner.split(':').next().unwrap_or_default().to_owned();
        let mut names = runners.iter().map(name);
        if let Some(absent) = names.find(|name| rows.iter().all(|row| row.runner != *name)) {
            return Err(Failure::unchecked(format!("runner `{absent}` gave no answer")));
        }
        if rows.iter().all(|row| row.runner == REFERENCE) {
            return Err(Failure::unchecked(format!(
                "name a runner to compare with `{REFERENCE}`; `fp64-lab runners` lists them"
            )));
        }
        let (cause, what) = if rows.iter().any(|row| row.same_as_strict == Some(false)) {
            (Cause::Differs, "runners disagree on")
        } else if rows.iter().any(|row| row.same_as_strict.is_none()) {
            (Cause::Unchecked, "not every runner ran")
        } else {
            return Ok(rows.iter().map(Row::id).collect());
        };
        let Self { shader, function, arguments, .. } = self;
        let mut report = format!(
            "{what} {function}({}) in {}\n{}\nTo run it again:\n    {}\n",
            arguments.join("; "),
            shader.file.path.display(),
            rows.iter().map(Row::line).collect::<String>(),
            command_line(self.words(&shader.file, runners).iter().map(String::as_str)),
        );
        if cause == Cause::Differs {
            report += "To find the line that a compiler may rewrite:\n";
            report += &shader.command("audit", &[&format!("--function={function}")]);
        }
        Err(Failure::new(cause, &report))
    }

    fn words(&self, file: &ShaderFile, runners: &[&str]) -> Vec<String> {
        let mut of_file = file.arguments();
        let path = of_file.remove(0);
        let runners = [REFERENCE].iter().chain(runners).map(|runner| format!("--runner={runner}"));
        let options = runners.chain(of_file).chain(self.uniforms.clone());
        let operands = ["--".to_owned(), path, self.function.clone()];
        ["call".to_owned()]
            .into_iter()
            .chain(options)
            .chain(operands)
            .chain(self.arguments.clone())
            .collect()
    }

    fn run(&self, runners: &[&str]) -> Result<Vec<Row>, Failure> {
        let mut file = self.shader.checked()?.clone();
        let unsaved = |why| Failure::unchecked(format!("cannot write a temporary file: {why}"));
        let folder = tempfile::tempdir().map_err(unsaved)?;
        if let Some(text) = &file.text {
            let name = file.path.file_name().unwrap_or("shader".as_ref());
            file.path = folder.path().join(name).with_extension("wgsl");
            std::fs::write(&file.path, text).map_err(unsaved)?;
        }
        let mut words = self.words(&file, runners);
        words.insert(1, "--format=json".to_owned());
        let program = self.program.display();
        let output = Command::new(&self.program).args(words).output().map_err(|why| {
            Failure::unchecked(format!(
                "cannot run `{program}`: {why}; install the fp64-lab program, and put it on the \
                 PATH or name it in {PROGRAM_VARIABLE}"
            ))
        })?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let why = format!("`{program} call` failed ({})\n{complaint}", output.status);
            return Err(Failure::unchecked(why));
        }
        let answer = serde_json::from_slice::<Answer>(&output.stdout);
        let unread =
            |why| Failure::unchecked(format!("cannot read the answer of `{program}`: {why}"));
        Ok(answer.map_err(unread)?.results)
    }
}

impl Row {
    fn id(&self) -> String {
        let variant = self.variant.as_ref().map(|variant| format!(":{variant}"));
        format!("{}{}", self.runner, variant.unwrap_or_default())
    }

    fn line(&self) -> String {
        let list =
            |values: &[Value]| values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
        let mut values = list(&self.values);
        if !self.written.is_empty() && self.written != self.values {
            values += &format!("; through pointers {}", list(&self.written));
        }
        let (outcome, detail) = match (&self.message, self.same_as_strict) {
            (Some(message), _) => ("NOT RUN", message),
            (None, Some(true)) => ("same", &values),
            (None, Some(false)) => ("DIFFERS", &values),
            (None, None) => ("no reference", &values),
        };
        format!("  {outcome:7}  {} ({}): {detail}\n", self.id(), self.evidence)
    }
}
