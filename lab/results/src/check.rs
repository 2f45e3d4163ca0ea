//! What `check` found when it ran shaders on every runner.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fp64_lab_kernel::{Backend, Language};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Target, Verdict};

/// The outcome of checking some functions and entry points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// A row for each function on each runner.
    pub checked: Vec<Checked>,
    /// The first difference of each row that failed or had an error.
    pub differences: Vec<Difference>,
}

/// One function or entry point on one runner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    /// The shader.
    pub file: PathBuf,
    /// The function or entry point.
    pub function: String,
    /// Whether it is an entry point.
    pub is_entry_point: bool,
    /// The target's [`crate::Target::id`].
    pub runner: String,
    /// How it came out. It passes only if some result could be compared.
    pub verdict: Verdict,
    /// Inputs that the runner ran it on.
    pub inputs: usize,
    /// Inputs that were not run, because the language gives them no meaning.
    pub left_out: usize,
    /// Results that were compared.
    pub compared: usize,
    /// Results that could not be, because the language allows any value.
    pub indeterminate: usize,
    /// Why it was skipped, or what the error was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// Something that a runner did, and that the language forbids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The shader.
    pub file: PathBuf,
    /// The function or entry point.
    pub function: String,
    /// The line on which that starts.
    pub line: Option<usize>,
    /// The target's [`crate::Target::id`].
    pub runner: String,
    /// What went wrong.
    pub symptom: Symptom,
    /// The tool at fault, as far as the other runners tell.
    pub blame: String,
    /// The number of the first input that shows it.
    pub case: Option<usize>,
    /// That input's scalars, by name. Only the start of a large buffer is listed.
    pub input: BTreeMap<String, Value>,
    /// The name of the first result that is wrong.
    pub output: Option<String>,
    /// What the language allows there: a number, or the least and the greatest.
    pub right: Value,
    /// What the runner gave.
    pub got: Value,
    /// What the tool said, if it gave no answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// How a runner went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Symptom {
    /// It gave a value that the language does not allow.
    WrongValue,
    /// A translator or a compiler refused the shader.
    Refused,
    /// A translator, a compiler or a driver panicked or died.
    Crashed,
    /// The time limit passed.
    TimedOut,
}

impl Check {
    /// Adds another's rows and differences.
    pub fn extend(&mut self, other: Self) {
        self.checked.extend(other.checked);
        self.differences.extend(other.differences);
    }
}

/// The outcome of checking generated programs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Generated {
    /// How many there were.
    pub programs: u32,
    /// What they were made from.
    pub seed: u32,
    /// How they came out.
    pub verdicts: Verdicts,
    /// For each target, how many programs it skipped for each reason.
    pub skipped: BTreeMap<String, BTreeMap<String, usize>>,
    /// The causes of their differences, new ones first.
    pub causes: Vec<FoundCause>,
}

/// For each runner, how many functions had each verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Verdicts(pub BTreeMap<String, BTreeMap<String, usize>>);

/// One cause of differences in generated programs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FoundCause {
    /// The name of its file.
    pub name: String,
    /// Whether neither the built-in suite nor the project knows it.
    pub is_new: bool,
    /// The tool at fault.
    pub tool: String,
    /// What goes wrong.
    pub summary: String,
    /// The runners that show it.
    pub runners: Vec<String>,
    /// The number of each program that has it.
    pub programs: Vec<u64>,
    /// The smallest shader that shows it.
    pub shader: String,
    /// That shader's difference, if the cause is new.
    pub difference: Option<Difference>,
}

impl Verdicts {
    /// Counts each function once for each runner, by the worst that any of its variants gave.
    pub fn count(&mut self, rows: &[Checked]) {
        let runner = |row: &Checked| row.runner.split(':').next().unwrap_or_default().to_owned();
        let is_same = |a: &Checked, b: &Checked| {
            (&a.file, &a.function, runner(a)) == (&b.file, &b.function, runner(b))
        };
        for variants in rows.chunk_by(is_same) {
            let has = |verdict: &Verdict| variants.iter().any(|row| row.verdict == *verdict);
            let worst = [Verdict::Fail, Verdict::Error, Verdict::Pass].into_iter().find(has);
            let counts = self.0.entry(runner(&variants[0])).or_default();
            *counts.entry(worst.unwrap_or(Verdict::Skipped).to_string()).or_default() += 1;
        }
    }

    /// Whether a runner gave anything but `skipped`.
    pub fn has_judged(&self, runner: &str) -> bool {
        let mut names = self.0.get(runner).into_iter().flat_map(BTreeMap::keys);
        names.any(|name| *name != Verdict::Skipped.to_string())
    }
}

impl Generated {
    /// Counts one program's rows.
    pub fn count(&mut self, rows: &[Checked]) {
        self.verdicts.count(rows);
        for row in rows.iter().filter(|row| row.verdict == Verdict::Skipped) {
            let reasons = self.skipped.entry(row.runner.clone()).or_default();
            *reasons.entry(row.message.clone().unwrap_or_default()).or_default() += 1;
        }
    }
}

/// A reduced shader, with all that a bug report needs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reduction {
    /// The shader.
    pub shader: String,
    /// Its language.
    pub language: Language,
    /// The tokens in the shader before and after.
    pub tokens: [usize; 2],
    /// What goes wrong with it.
    pub difference: Difference,
    /// The runner that goes wrong, with its versions.
    pub target: Option<Target>,
    /// How it comes out on every runner.
    pub checked: Vec<Checked>,
    /// The code that the runner's compiler is given.
    pub code: Option<(Backend, String)>,
    /// The known fault that it seems to be.
    pub known: Option<String>,
    /// What an author can do about that fault.
    pub workaround: Option<String>,
}
